"""Wrapper by edit distance (Tsuboshima, Ohwada): from one item that a person points at, the items like it.

The paper compares tag paths, and so takes a record's other fields too. Here, elements with near paths are sorted
into kinds by their classes; a kind that shares records with the example is another field, and one that stands in
its place in other records is the same field.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from rapidfuzz.distance import Levenshtein

from extraction.page.document import Document, Node
from extraction.page.words import fold

PAPER_DISTANCE = 3
# Insertion, deletion, substitution.
_COSTS = (2, 2, 1)
# Classes such as "active", "odd" and "post-1234" differ between items of one list, so they are ignored.
_STATE_OR_ID_CLASS = re.compile(
    r"(?i)\d{3,}|^(?:is-|has-|tag-|category-)|(?:odd|even|first|last|active|selected|current|alt|alternate)(?:row)?$"
)
_MAX_FIELDS_A_RECORD = 8

Signature = tuple[str, frozenset[str]]
"""An element's tag and classes."""
SignaturePath = tuple[Signature, ...]
"""The signatures of an element and its ancestors, from the element up. Equal paths are one kind of element."""
SavedPath = list[tuple[str, list[str], int]]
"""Tag, classes and place among like siblings, from the element up. It outlasts changes to the page."""


def path_distance(first: Sequence[str], second: Sequence[str]) -> int:
    return Levenshtein.distance(first, second, weights=_COSTS)


def like_by_paper(document: Document, example: Node) -> list[Node]:
    """Elements of the same tag whose tag paths lie within distance 3."""
    own = _tags(example)
    same_tag = (node for node in document.nodes if node.tag == example.tag and node.end > node.start)
    return [node for node in same_tag if path_distance(own, _tags(node)) <= PAPER_DISTANCE]


def node_with_text(document: Document, text: str) -> Node | None:
    """The first element with that text: the innermost, where several nest."""
    wanted = _letters(text)
    nodes = [
        node
        for node in document.nodes
        if len(wanted) <= node.span.length <= 3 * len(text) + 40 and _letters(document.words_of(node.span)) == wanted
    ]
    if not nodes:
        holding = [
            node
            for node in document.nodes
            if len(wanted) <= node.span.length < 10 * len(text) + 200
            and wanted in _letters(document.words_of(node.span))
        ]
        nodes = [node for node in holding if not any(child in holding for child in node.children)]
    return [node for node in nodes if node.start < nodes[0].end][-1] if nodes and wanted else None


class Wrapper:
    def __init__(self, document: Document) -> None:
        self.document = document
        uses = Counter(name for node in document.nodes for name in node.attributes.get("class", "").split())
        self._signatures: dict[Node, Signature] = {}
        for node in document.nodes:
            classes = [name for name in node.attributes.get("class", "").split() if not _STATE_OR_ID_CLASS.search(name)]
            # A class used only once, as "kobe" in class="card kobe", is an id and not a kind.
            self._signatures[node] = node.tag, frozenset([name for name in classes if uses[name] > 1] or classes[:1])

    def pick(self, wanted: Sequence[Node], unwanted: Sequence[Node] = ()) -> list[Node]:
        """In page order. Each wanted element adds its kind, and each unwanted one drops its kind."""
        picked = {node for example in wanted for node in self._like(example)}
        for node in unwanted:
            picked -= self._of_kind(node, picked, wanted) - set(wanted)
        return sorted(
            (node for node in picked if not picked.intersection(list(node.lineage())[1:])), key=lambda node: node.id
        )

    def save(self, node: Node) -> SavedPath:
        return [(each.tag, sorted(self._signatures[each][1]), self._ordinals[each]) for each in node.lineage()]

    def find_saved(self, path: SavedPath) -> Node | None:
        """The element that stands most nearly where the saved one stood, if its near ancestors look the same."""

        def likeness(node: Node) -> tuple[int, int]:
            pairs = list(zip(self.save(node), path, strict=False))
            return sum(own[:2] == tuple(saved[:2]) for own, saved in pairs), sum(
                own[2] == saved[2] for own, saved in pairs
            )

        tags = [step[0] for step in reversed(path)]
        near = [
            node
            for node in self.document.nodes
            if node.tag == path[0][0] and node.end > node.start and path_distance(_tags(node), tags) <= PAPER_DISTANCE
        ]
        best = max(near, key=likeness, default=None)
        return best if best and likeness(best)[0] >= len(path) - 2 else None

    @cached_property
    def _ordinals(self) -> dict[Node, int]:
        """A cell's column; any other element's place among siblings that look the same."""
        ordinals = {}
        seen: Counter[tuple[Node | None, object]] = Counter()
        for node in self.document.nodes:
            is_cell = node.tag in ("td", "th")
            group = node.parent, "cell" if is_cell else self._signatures[node]
            ordinals[node] = seen[group]
            span = node.attributes.get("colspan", "")[:3]
            seen[group] += int(span) if is_cell and span.isdecimal() else 1
        return ordinals

    def _kind(self, node: Node) -> SignaturePath:
        return tuple(self._signatures[each] for each in node.lineage())

    def _like(self, example: Node) -> list[Node]:
        kinds: dict[SignaturePath, list[Node]] = defaultdict(list)
        for node in self.document.nodes:
            if node.tag == example.tag and (node.end > node.start or node is example):
                kinds[self._kind(node)].append(node)
        own_kind = self._kind(example)
        level = self._column_level(example, kinds[own_kind])

        def in_column(nodes: list[Node]) -> list[Node]:
            return [
                node
                for node in nodes
                if level is None or self._ordinals[_up(node, level)] == self._ordinals[_up(example, level)]
            ]

        own = in_column(kinds.pop(own_kind))
        holders = Counter(each for node in own for each in node.lineage())
        height = _record_height(example, holders, len(own))
        picked = list(own)
        for kind, nodes in sorted(kinds.items(), key=lambda item: _differences(item[0], own_kind)):
            nodes = in_column(nodes)
            shared = sum(holders[_up(node, height)] > 0 for node in nodes)
            if shared <= 0.2 * len(nodes) and _is_variant(kind, own_kind, height):
                picked += nodes
                holders.update(_up(node, height) for node in nodes)
        return [node for node in picked if node is example or not self._is_column_head(node, example)]

    def _column_level(self, example: Node, own: list[Node]) -> int | None:
        """How far above the example is the element whose place among its siblings tells fields apart."""
        has_class = False
        for level, node in enumerate(list(example.lineage())[:4]):
            places = Counter(holder for holder, _ in {(_up(other, level + 1), _up(other, level)) for other in own})
            count = places[_up(node, 1)]
            if node.tag in ("td", "th"):
                # A timetable has the same classed card in every column.
                return (
                    None
                    if (has_class and count > 1)
                    or (has_class and len({self._ordinals[_up(other, level)] for other in own}) > 1)
                    else level
                )
            if count > 1:
                is_regular = len(places) > 2 and sum(other == count for other in places.values()) >= 0.9 * len(places)
                is_item = node.tag in ("li", "tr", "article") or has_class or self._signatures[node][1]
                return level if is_regular and count <= _MAX_FIELDS_A_RECORD and not is_item else None
            has_class = has_class or bool(self._signatures[node][1])
        return None

    def _is_column_head(self, node: Node, example: Node) -> bool:
        row = node.closest("tr")
        is_top = row is not None and row.parent is not None and row.parent.children[0] is row
        return is_top and self.document.is_bold(node.span) and not self.document.is_bold(example.span)

    def _of_kind(self, wrong: Node, picked: set[Node], wanted: Sequence[Node]) -> set[Node]:
        """By its classes if they differ from the wanted ones'; else by its column; else by its branch of the page."""
        kind = self._kind(wrong)
        same = {node for node in picked if self._kind(node) == kind}
        twins = [node for node in wanted if self._kind(node) == kind]
        if not twins:
            return same
        shared = {each for twin in twins for each in twin.lineage()}
        branch = [each for each in wrong.lineage() if each not in shared]
        for level, each in enumerate(branch[:-1] or branch):
            siblings = {_up(node, level) for node in same if _up(node, level + 1) is each.parent}
            differs = all(self._ordinals[_up(twin, level)] != self._ordinals[each] for twin in twins)
            if differs and len(siblings) <= _MAX_FIELDS_A_RECORD and each.tag not in ("li", "tr"):
                return {node for node in same if self._ordinals[_up(node, level)] == self._ordinals[each]}
        return {node for node in same if branch and branch[-1] in node.lineage()}


def rows_of(columns: list[list[Node]]) -> list[list[list[Node]]]:
    """Each row's items, column by column. The column with most records makes the rows."""
    main_column = max(
        columns,
        key=lambda items: (
            len({item.parent for item in items}) if len({item.parent for item in items}) > 1 else len(items)
        ),
    )
    holders = Counter(each for item in main_column for each in item.lineage())
    row_of = {each: number for number, item in enumerate(main_column) for each in item.lineage() if holders[each] == 1}
    rows: list[list[list[Node]]] = [[[] for _ in columns] for _ in main_column]
    starts = [item.id for item in main_column]
    for place, items in enumerate(columns):
        leads = bool(items and main_column) and items[0].id < main_column[0].id
        for item in items:
            number = next((row_of[each] for each in item.lineage() if each in row_of), None)
            if number is None:
                # With no element around a record, as in a definition list, order decides.
                number = (
                    min(bisect_left(starts, item.id), len(main_column) - 1)
                    if leads
                    else max(bisect_left(starts, item.id) - 1, 0)
                )
            rows[number][place].append(item)
    return rows


def _up(node: Node, levels: int) -> Node:
    for _ in range(levels):
        node = node.parent or node
    return node


def _record_height(example: Node, holders: Counter[Node], count: int) -> int:
    """How far up the example's record is: the largest element around it that holds no other of its kind."""
    lineage = list(example.lineage())
    if count == 1:
        return next(
            (
                level
                for level, node in enumerate(lineage)
                if node.parent and sum(s.tag == node.tag for s in node.parent.children) > 2
            ),
            0,
        )
    return sum(holders[node] == 1 for node in lineage) - 1


def _differences(first: SignaturePath, second: SignaturePath) -> int:
    return sum(one != other for one, other in zip(first, second, strict=False)) + abs(len(first) - len(second))


def _is_variant(kind: SignaturePath, own: SignaturePath, height: int) -> bool:
    shared = next((level for level, (one, other) in enumerate(zip(kind, own, strict=False)) if one != other), len(own))
    # The same well-marked card in another wrapper, as a sponsored result is.
    if sum(bool(classes) for _, classes in own[:shared]) >= 3:
        return True
    if path_distance([tag for tag, _ in kind], [tag for tag, _ in own]) > 0:
        return (
            shared > height
            and any(classes for _, classes in own[:shared])
            and path_distance([tag for tag, _ in kind], [tag for tag, _ in own]) <= PAPER_DISTANCE
            and shared > 1
        )
    changed = [level for level, (one, other) in enumerate(zip(kind, own, strict=True)) if one != other]
    unrelated = [level for level in changed if not kind[level][1] & own[level][1]]
    return len(unrelated) <= 1 and all(
        level <= height + 1 and (level <= height or any(classes for _, classes in own[:level])) for level in unrelated
    )


def _tags(node: Node) -> list[str]:
    return [each.tag for each in node.lineage()][::-1]


def _letters(text: str) -> str:
    return "".join(fold(text).casefold().split())
