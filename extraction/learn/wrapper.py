"""Wrapper by edit distance (Tsuboshima, Ohwada): from one item that a person points at, the items like it.

The paper compares whole tag paths, and so takes a record's other fields too. Here a path is cut at the record. The
part inside says which field an element is, and the part outside only where its list stands. The more two records
have in common, the more either part may differ.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from extraction.learn.likeness import (
    Look,
    Shapes,
    Signature,
    letters_of,
    path_cost,
    prefix_costs,
    shared_parts,
    stands_apart,
    step_cost,
    up,
)
from extraction.learn.slots import MAX_FIELDS_A_RECORD, Slots
from extraction.page.document import Document, Node

PAPER_DISTANCE = 3
# Insertion, deletion, substitution.
_COSTS = (2, 2, 1)
# A record may gain or lose this many wrappers around the item.
_MAX_WRAPPERS = 3
# Paths that cost less differ only in related classes.
_SLIGHT = 0.5
_ITEM_TAGS = ("li", "tr", "dt", "dd", "article")


def path_distance(first: Sequence[str], second: Sequence[str]) -> int:
    return Levenshtein.distance(first, second, weights=_COSTS)


def like_by_paper(document: Document, example: Node) -> list[Node]:
    """Elements of the same tag whose tag paths lie within distance 3."""
    own = tags_of(example)
    same_tag = (node for node in document.nodes if node.tag == example.tag and node.end > node.start)
    return [node for node in same_tag if path_distance(own, tags_of(node)) <= PAPER_DISTANCE]


def node_with_text(document: Document, text: str) -> Node | None:
    """The first element with that text: the innermost, where several nest."""
    wanted = letters_of(text)
    nodes = [
        node
        for node in document.nodes
        if len(wanted) <= node.span.length <= 3 * len(text) + 40 and letters_of(document.words_of(node.span)) == wanted
    ]
    if not nodes:
        holding = [
            node
            for node in document.nodes
            if len(wanted) <= node.span.length < 10 * len(text) + 200
            and wanted in letters_of(document.words_of(node.span))
        ]
        nodes = [node for node in holding if not any(child in holding for child in node.children)]
    return [node for node in nodes if node.start < nodes[0].end][-1] if nodes and wanted else None


def tags_of(node: Node) -> list[str]:
    return [each.tag for each in node.lineage()][::-1]


class Wrapper:
    def __init__(self, document: Document) -> None:
        self.shapes = Shapes(document)
        self._slots = Slots(self.shapes)

    def pick(self, wanted: Sequence[Node], unwanted: Sequence[Node] = ()) -> list[Node]:
        """Returns the items in page order. Each wanted element adds its kind, and each unwanted one drops its kind."""
        picked = {node for example in wanted for node in self._like(example)}
        for node in unwanted:
            picked -= self.dropped_with(node, picked, wanted) - set(wanted)
        return sorted(
            (node for node in picked if not picked.intersection(list(node.lineage())[1:])), key=lambda node: node.id
        )

    def dropped_with(self, wrong: Node, picked: set[Node], wanted: Sequence[Node]) -> set[Node]:
        """Returns what goes with a wrong element: those of its classes if they differ, else of its column or branch."""
        paths, ordinals = self.shapes.paths, self.shapes.ordinals
        same = {node for node in picked if paths[node] == paths[wrong]}
        twins = [node for node in wanted if paths[node] == paths[wrong]]
        shared = {each for node in twins or wanted for each in node.lineage()}
        branch = [each for each in wrong.lineage() if each not in shared]
        in_branch = {node for node in picked if branch and branch[-1] in node.lineage()}
        if not twins:
            return same | in_branch
        for level, each in enumerate(branch[:-1] or branch):
            siblings = {up(node, level) for node in same if up(node, level + 1) is each.parent}
            differs = all(ordinals[up(twin, level)] != ordinals[each] for twin in twins)
            if differs and len(siblings) <= MAX_FIELDS_A_RECORD and each.tag not in ("li", "tr"):
                return {node for node in same if ordinals[up(node, level)] == ordinals[each]}
        return in_branch

    def _like(self, example: Node) -> list[Node]:
        nodes = self._slots.narrow(example, self._same_field(example))
        # The only bold name of a list is still one of its names.
        if len(nodes) == 1 and example.parent and example.parent.span == example.span:
            wider, around = self._like(example.parent), example.closest("table", "ul", "ol", "dl")
            if sum(node.closest("table", "ul", "ol", "dl") is around for node in wider) > 1:
                return wider
        return self._without_adverts(example, nodes + self._unlinked(example, nodes))

    def _same_field(self, example: Node) -> list[Node]:
        """The example's kind, and the kinds that stand in its place in other records."""
        paths, kinds = self.shapes.paths, self.shapes.kinds
        beside = self._slots.other_cells(example, [example, *kinds[paths[example]]])

        def eligible(nodes: list[Node]) -> list[Node]:
            return [node for node in nodes if node.chrome == example.chrome and node.closest("td", "th") not in beside]

        near = (eligible(nodes) for path, nodes in kinds.items() if _may_replace(path[0], paths[example][0]))
        # This leaves out the example's own kind, and the cell of an outer table that holds it.
        around = {paths[node] for node in example.lineage()}
        others = [_Group(self.shapes, nodes) for nodes in near if nodes and paths[nodes[0]] not in around]
        own = eligible(kinds[paths[example]])
        groups = [_Group(self.shapes, own if example in own else [*own, example])]
        others.sort(key=lambda other: (path_cost(other.path, groups[0].path), -len(other.nodes)))
        taken = set(groups[0].records)
        for other in others:
            # The larger group shows better what a record is: the example may be the odd one out.
            model = max(groups, key=lambda group: len(group.nodes))
            if len(other.nodes) > len(model.nodes):
                found = other.records if other.records_of(model) else []
            else:
                found = model.records_of(other)
            if found and sum(not taken.isdisjoint(node.lineage()) for node in other.nodes) <= 0.2 * len(other.nodes):
                groups.append(other)
                taken.update(found)
        return [node for group in groups for node in group.nodes]

    def _unlinked(self, example: Node, nodes: list[Node]) -> list[Node]:
        """Returns the few items that have no link, in a list of links."""
        link = example.closest("a")
        if link is None or link.parent is None or link.span != example.span:
            return []
        holders = {each for node in nodes for each in node.lineage()}
        kind = self.shapes.kinds[self.shapes.paths[link.parent]]
        spans = {node.span for node in nodes}
        filled = [node for node in kind if node.span in spans]
        if link.parent not in filled or len(filled) < 0.8 * len(holders.intersection(kind)):
            return []
        group, look = _Group(self.shapes, filled), self.shapes.look(filled)
        lists = {record.parent for record in group.records}
        bare = [
            node
            for node in self._slots.narrow(link.parent, kind)
            if node not in holders
            and up(node, group.height + 1) in lists
            and up(node, group.height) not in holders
            and self.shapes.look([node])._replace(linked=look.linked).is_like(look)
        ]
        return bare if len(bare) < len(filled) else []

    def _without_adverts(self, example: Node, nodes: list[Node]) -> list[Node]:
        holders, around = _holders(nodes), set(example.lineage())
        adverts = {node for node in nodes if self.shapes.is_advert(node, _record(node, holders), around)}
        # Whoever clicks an advert wants those too, and a name that most items bear does not mark adverts.
        is_advert = self.shapes.is_advert(example, _record(example, holders), {n for n in around if holders[n] > 1})
        return nodes if is_advert or len(adverts) > len(nodes) / 2 else [node for node in nodes if node not in adverts]


class _Group:
    """Elements of one kind, and the records that hold them."""

    def __init__(self, shapes: Shapes, nodes: list[Node]) -> None:
        self.shapes, self.nodes, self.path = shapes, nodes, shapes.paths[nodes[0]]

    @cached_property
    def height(self) -> int:
        """How far up the records are: the largest elements that hold one of the kind each, or that repeat."""
        lineage = list(self.nodes[0].lineage())
        if len(self.nodes) == 1:
            repeats = (node.parent and sum(s.tag == node.tag for s in node.parent.children) > 1 for node in lineage)
            return next((level for level, is_repeated in enumerate(repeats) if is_repeated), 0)
        holders = _holders(self.nodes)
        heights = sorted(sum(holders[each] == 1 for each in node.lineage()) - 1 for node in self.nodes)
        # An item that is alone in its container would make a record of the container.
        height = heights[len(heights) // 4]
        if lineage[height].tag in ("td", "th") and len(self.shapes.parts([lineage[height]])) < 2:
            return height + 1
        return next((level for level in range(height) if self._is_repeated(lineage[level])), height)

    def _is_repeated(self, node: Node) -> bool:
        parts, signatures = self.shapes.parts([node]), self.shapes.signatures
        twins = [each for each in up(node, 1).children if each is not node and signatures[each] == signatures[node]]
        return bool(twins) and shared_parts(parts, self.shapes.parts(twins)) >= max(3, 0.7 * len(parts))

    @cached_property
    def records(self) -> list[Node]:
        return [up(node, self.height) for node in self.nodes]

    @cached_property
    def parts(self) -> set[Signature]:
        return self.shapes.parts(self.records)

    @cached_property
    def look(self) -> Look:
        return self.shapes.look(self.nodes)

    def records_of(self, other: "_Group") -> list[Node]:
        """The other group's records, if it is the same field of like records. Else none."""
        inner = self.path[: self.height + 1]
        theirs = other.path[: len(inner) + _MAX_WRAPPERS]
        costs = prefix_costs(inner, theirs)
        named = sum(any(step_cost(step, each) < 1 for each in theirs) for step in inner if step[1])
        if min(costs[1:]) > _most_inside(named):
            return []
        outside = {length: path_cost(self.path[len(inner) :], other.path[length:]) for length in range(1, len(costs))}
        length = min(outside, key=lambda each: (costs[each] + outside[each], abs(each - len(inner))))
        own = set(self.records)
        if sum(not own.isdisjoint(node.lineage()) for node in other.nodes) > 0.2 * len(other.nodes):
            return []
        if outside[length] and stands_apart(self.nodes[0], other.nodes[0]):
            return []
        records = [up(node, length - 1) for node in other.nodes]
        return records if self._is_like(other, records, costs[length], outside[length], named) else []

    def _is_like(self, other: "_Group", records: list[Node], inside: float, outside: float, named: int) -> bool:
        """Whether it is the same field, by the costs of the paths' two parts and the `named` steps that agree."""
        if inside + outside < _SLIGHT:
            return True
        # The two items' own difference is in `inside` already.
        parts = {self.path[0] if part == other.path[0] else part for part in self.shapes.parts(records)}
        shared = shared_parts(self.parts, parts)
        fewer, more = sorted((len(self.parts), len(parts)))
        is_lead = len(records) == 1 and records[0].id < self.records[0].id and len(self.records) > 1
        has_same_name = bool(self.path[0][1]) and step_cost(self.path[0], other.path[0]) < 1
        if not (other.look.reads_like(self.look) or (named > 1 and (has_same_name or inside < _SLIGHT))):
            return False
        is_close = other.look.reads_like(self.look, times=1.6) and other.look.is_set_like(self.look)
        # Rows of one table may have any parts, since the column has been matched.
        if records[0].tag == "tr" and inside <= 1 and not outside and is_close and not self._alternates_with(records):
            return True
        if named > 1 or shared >= max(2 if is_lead else 3, 0.6 * fewer):
            # An advert borrows the list's classes, but has few of a record's parts.
            if shared < 0.4 * len(self.parts) and inside >= _SLIGHT:
                return False
            if outside < _SLIGHT:
                return inside <= (_most_inside(named) if has_same_name or is_lead or named > 3 else 1.9)
            if inside < _SLIGHT:
                return outside < 5 and shared >= 0.6 * fewer
            return outside < 2.5 and (inside < 3.5 if is_lead else inside < 2.5 and shared >= 0.6 * more)
        # With so little to go by, one thing may differ.
        if shared < 0.6 * more or inside + outside >= (2.5 if named or shared > 1 else 1.5):
            return False
        is_item = named or shared > 1 or records[0].tag == self.records[0].tag in _ITEM_TAGS
        if outside < _SLIGHT:
            has_same_tags = tags_of(other.nodes[0]) == tags_of(self.nodes[0])
            is_set_alike = other.look.is_set_like(self.look) or (is_lead and is_item)
            return bool((has_same_tags or is_item) and is_set_alike) and not self._alternates_with(records)
        is_in_same_list = up(records[0], 1).tag == up(self.records[0], 1).tag
        return bool(is_item) and inside < _SLIGHT and is_in_same_list and is_close

    def _alternates_with(self, records: list[Node]) -> bool:
        """Whether the two take turns, as titles and authors do where no element is around a record."""
        if len(records) < 2 or records[0].tag == "li" or len(self.parts) > 1:
            return False
        theirs = set(records)
        order = [node in theirs for node in sorted([*self.records, *records], key=lambda node: node.id)]
        return sum(one != other for one, other in pairwise(order)) >= 0.7 * len(order)


def _may_replace(first: Signature, second: Signature) -> bool:
    return step_cost(first, second) < 1 or step_cost((first[0], frozenset()), (second[0], frozenset())) < 1


def _most_inside(named: int) -> float:
    return 3 + named / 3


def _holders(nodes: Sequence[Node]) -> Counter[Node]:
    return Counter(each for node in nodes for each in node.lineage())


def _record(item: Node, holders: Counter[Node]) -> Node:
    """The largest element around the item that holds no other."""
    return [item, *(each for each in item.lineage() if holders[each] == 1)][-1]
