"""A pick as plain data, and finding its list in a later copy of the page.

Items come and go, and the lists around them move up. So a pick also names the sections that it left out, by their
headings and ids. A pattern of release 0.1 has only `wanted` and `unwanted`.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from extraction.learn.likeness import letters_of, up
from extraction.learn.wrapper import PAPER_DISTANCE, Wrapper, path_distance, tags_of
from extraction.page.document import Block, Document, Node

# "Past (12)" is still "Past" when it has grown.
_COUNT = re.compile(r"\(\d{1,3}\D{0,10}\)")
_MAX_CHANGED_STEPS = 2

SavedPath = list[list[Any]]
"""Tag, classes and place among like siblings, from the element up, as JSON gives them back."""


class Pattern(TypedDict):
    wanted: list[SavedPath]
    unwanted: list[SavedPath]
    inside: NotRequired[list[str]]
    """Sections that held picked items, and none that were left out."""
    outside: NotRequired[list[str]]
    """Sections that held like items, and none that were picked."""
    texts: NotRequired[list[str]]
    """Items that were dropped one by one. Their places will be others' tomorrow."""


class SavedPicks:
    def __init__(self, wrapper: Wrapper) -> None:
        self._wrapper, self._shapes = wrapper, wrapper.shapes
        self._sections = _Sections(wrapper.shapes.document)

    def save(self, wanted: Sequence[Node], unwanted: Sequence[Node]) -> Pattern:
        picked, like = self._wrapper.pick(wanted, unwanted), set(self._wrapper.pick(wanted))
        lists = {node.closest("table", "ul", "ol", "dl") for node in picked} - {None}
        kept = set(map(self._shapes.text, picked))
        alone = [
            node
            for node in unwanted
            if node.closest("table", "ul", "ol", "dl") in lists
            and self._shapes.text(node) not in kept
            and self._wrapper.dropped_with(node, like, wanted) == {node}
        ]
        paths = [self._path(node) for node in wanted]
        left = like.union(*map(self._near, paths)).difference(picked)
        inside = {name for node in picked for name in self._sections.around(node)}
        return Pattern(
            wanted=paths,
            unwanted=[self._path(node) for node in unwanted if node not in alone],
            inside=sorted(inside.difference(*map(self._sections.around, unwanted))),
            outside=sorted({name for node in left for name in self._sections.outermost(node, inside)}),
            texts=[self._shapes.text(node) for node in alone],
        )

    def find(self, pattern: Pattern) -> list[Node]:
        """The list's items; none if it is empty or gone, or cannot be told from what was dropped."""
        outside = set(pattern.get("outside", ()))
        wanted = [
            (path, node) for path in pattern["wanted"] if (node := self._best(path, pattern["unwanted"], outside))
        ]
        unwanted = []
        for path in pattern["unwanted"]:
            node = self._best(path, pattern["wanted"], set())
            if node is None:
                continue
            rivals = [(saved, found) for saved, found in wanted if self._have_merged(saved, found, path, node)]
            if not rivals:
                unwanted.append(node)
            wanted = [each for each in wanted if each not in rivals or self._is_in_place(*each, path, pattern)]
        return [
            node
            for node in self._wrapper.pick([node for _, node in wanted], unwanted)
            if outside.isdisjoint(self._sections.around(node))
            and self._shapes.text(node) not in pattern.get("texts", ())
        ]

    def _path(self, node: Node) -> SavedPath:
        shapes = self._shapes
        return [[each.tag, sorted(shapes.signatures[each][1]), shapes.ordinals[each]] for each in node.lineage()]

    def _near(self, path: SavedPath) -> list[Node]:
        """The elements that could be taken for the saved one."""
        tags = [step[0] for step in reversed(path)]
        return [
            node
            for kind, nodes in self._shapes.kinds.items()
            if nodes
            and kind[0][0] == path[0][0]
            and path_distance(tags_of(nodes[0]), tags) <= PAPER_DISTANCE
            and self._changes(nodes[0], path) <= _MAX_CHANGED_STEPS
            for node in nodes
        ]

    def _changes(self, node: Node, path: SavedPath) -> int:
        pairs = zip(self._shapes.paths[node], path, strict=False)
        return len(path) - sum(own == (saved[0], frozenset(saved[1])) for own, saved in pairs)

    def _best(self, path: SavedPath, rivals: list[SavedPath], outside: set[str]) -> Node | None:
        """The element that stands most nearly where the saved one stood, and is no more like a rival."""

        def distance(node: Node) -> tuple[int, list[bool]]:
            moved = [self._shapes.ordinals[each] != step[2] for each, step in zip(node.lineage(), path, strict=False)]
            # Which table it is in counts for more than which row.
            return self._changes(node, path), moved[::-1]

        near = (
            node
            for node in self._near(path)
            if outside.isdisjoint(self._sections.around(node))
            and all(self._changes(node, path) <= self._changes(node, rival) for rival in rivals)
        )
        return min(near, key=distance, default=None)

    def _have_merged(self, path: SavedPath, node: Node, other_path: SavedPath, other: Node) -> bool:
        """Whether two clicks that lay in different branches are now found in one."""
        level = _fork(path, other_path)
        return node is other or (level is not None and up(node, level) is up(other, level))

    def _is_in_place(self, path: SavedPath, node: Node, dropped: SavedPath, pattern: Pattern) -> bool:
        """Whether the one branch that still has items is the wanted one."""
        if not set(pattern.get("inside", ())).isdisjoint(self._sections.around(node)):
            return True
        level = _fork(path, dropped)
        if level is None:
            return self._changes(node, path) == 0
        branch, ordinals = up(node, level), self._shapes.ordinals
        # If the dropped one's element is gone too, either may have moved up.
        places = {ordinals[each] for each in up(branch, 1).children if each.tag == branch.tag}
        return branch.tag in ("li", "tr") or (ordinals[branch] == path[level][2] and dropped[level][2] in places)


def _fork(first: SavedPath, second: SavedPath) -> int | None:
    """For two elements of one kind, how far up their branches part."""
    if [(tag, classes) for tag, classes, _ in first] != [(tag, classes) for tag, classes, _ in second]:
        return None
    return max((level for level, step in enumerate(first) if step[2] != second[level][2]), default=0)


class _Sections:
    """Names the parts of a page by their headings, and by their ids with a "#" before them."""

    def __init__(self, document: Document) -> None:
        self._starts = [0]
        self._headings: list[list[str]] = [[]]
        opened: list[tuple[int, str]] = []
        for block in document.blocks:
            if level := _heading_level(document, block):
                name = _COUNT.sub("", letters_of(document.words_of(block.span)))[:80]
                opened = [*(each for each in opened if each[0] < level), (level, name)]
                self._starts.append(block.start)
                self._headings.append([name for _, name in opened])

    def around(self, node: Node) -> list[str]:
        return [name for names in self._names(node) for name in names]

    def outermost(self, node: Node, known: set[str]) -> list[str]:
        """The outermost heading and id that are not known. A "2026" under "Past" may come to stand elsewhere too."""
        return [name for names in self._names(node) for name in [each for each in names if each not in known][:1]]

    def _names(self, node: Node) -> tuple[list[str], list[str]]:
        ids = (each.attributes.get("id", "") for each in reversed(list(node.lineage())))
        # An id with a number, such as "row-3", passes from one item to another.
        named = [f"#{name[:80]}" for name in ids if name.isprintable() and name and not any(map(str.isdigit, name))]
        return self._headings[bisect_right(self._starts, node.start) - 1], named


def _heading_level(document: Document, block: Block) -> int:
    """0 for a line that heads nothing. A linked heading is an item's title."""
    if document.is_linked(block.span):
        return 0
    is_bold_line = block.node.closest("td", "th", "li", "dl") is None and document.is_bold(block.span)
    return block.heading_level or 7 * (is_bold_line or block.node.tag in ("caption", "summary", "legend"))
