"""How alike elements are, for picking a list: by their paths, the parts of their records, and their text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from statistics import median
from typing import NamedTuple

from extraction.page.document import Document, Node
from extraction.page.words import fold

# Classes such as "active", "odd" and "post-1234" differ between items of one list, so they are ignored.
_STATE_OR_ID_CLASS = re.compile(
    r"(?i)\d{3,}|^(?:is-|has-|tag-|category-)|(?:odd|even|first|last|active|selected|current|alt|alternate)(?:row)?$"
)
# "row1" and "row2", "col-left" and "col-right", or "card" and "card--wide" are one class with a modifier.
_MODIFIER = re.compile(r"(?i)\d+|--.*|left|right")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Not "sponsor" or "promotion": a meeting's sponsors and a shop's offers are content.
_ADVERT_WORDS = frozenset({"ad", "ads", "adv", "advert", "advertisement", "promo", "promoted", "sponsored"})
_ADVERT_BADGE = re.compile(
    r"(?i)\W*(?:ad|pr|advert(?:isement)?|sponsored(?: links?)?|promoted|広告|スポンサーリンク)\W*"
)
_SIDE_WORDS = frozenset(
    {"side", "sidebar", "related", "recommend", "recommended", "popular", "ranking", "carousel", "footer", "nav"}
)
_TAG_FAMILY = {f"h{level}": "h" for level in range(1, 7)} | {"strong": "b", "em": "i"}
_SAMPLE, _MAX_PARTS = 40, 200

Signature = tuple[str, frozenset[str]]
"""An element's tag and classes."""
SignaturePath = tuple[Signature, ...]
"""The signatures of an element and its ancestors, from the element up. Equal paths are one kind of element."""


class Look(NamedTuple):
    """The typical text of some elements."""

    length: float
    digits: float
    bold: float
    linked: float

    def reads_like(self, other: "Look", times: float = 3) -> bool:
        shorter, longer = sorted((self.length, other.length))
        return longer + 4 <= times * (shorter + 4) and abs(self.digits - other.digits) < 0.3

    def is_set_like(self, other: "Look") -> bool:
        return abs(self.bold - other.bold) < 0.7 and abs(self.linked - other.linked) < 0.7

    def is_like(self, other: "Look") -> bool:
        return self.reads_like(other) and self.is_set_like(other)


class Shapes:
    """What is compared of one page's elements."""

    def __init__(self, document: Document) -> None:
        self.document = document
        uses = Counter(name for node in document.nodes for name in node.attributes.get("class", "").split())
        self.signatures: dict[Node, Signature] = {}
        self.paths: dict[Node, SignaturePath] = {}
        self.kinds: dict[SignaturePath, list[Node]] = {}
        """The elements that hold text, in page order."""
        for node in document.nodes:
            classes = [name for name in node.attributes.get("class", "").split() if not _STATE_OR_ID_CLASS.search(name)]
            # A class used only once, as "kobe" in class="card kobe", is an id and not a kind.
            self.signatures[node] = node.tag, frozenset([name for name in classes if uses[name] > 1] or classes[:1])
            path = (self.signatures[node], *(self.paths[node.parent] if node.parent else ()))
            kind = self.kinds.setdefault(path, [])
            self.paths[node] = self.paths[kind[0]] if kind else path
            if node.end > node.start:
                kind.append(node)

    @cached_property
    def ordinals(self) -> dict[Node, int]:
        """A cell's place in its row; any other element's place among siblings that look the same."""
        ordinals = {}
        seen: Counter[tuple[Node | None, object]] = Counter()
        for node in self.document.nodes:
            is_cell = node.tag in ("td", "th")
            group = node.parent, "cell" if is_cell else self.signatures[node]
            ordinals[node] = seen[group]
            span = node.attributes.get("colspan", "")[:3]
            seen[group] += int(span) if is_cell and span.isdecimal() else 1
        return ordinals

    def text(self, node: Node) -> str:
        return letters_of(self.document.words_of(node.span))

    def look(self, nodes: Sequence[Node]) -> Look:
        sample = nodes[:: len(nodes) // _SAMPLE + 1]
        texts = [self.text(node) for node in sample]
        return Look(
            length=median(map(len, texts)),
            digits=median(sum(map(str.isdigit, text)) / (len(text) or 1) for text in texts),
            bold=sum(self.document.is_bold(node.span) for node in sample) / len(sample),
            linked=sum(self.document.is_linked(node.span) for node in sample) / len(sample),
        )

    def parts(self, records: Sequence[Node]) -> set[Signature]:
        """Returns the signatures that at least half of the records hold."""
        sample = records[:: len(records) // _SAMPLE + 1]
        counts: Counter[Signature] = Counter()
        for record in sample:
            counts.update({self.signatures[node] for node in _inside(record) if node.span.length or node.tag == "img"})
        return {part for part, count in counts.items() if 2 * count >= len(sample)}

    def is_advert(self, item: Node, record: Node, listed: set[Node]) -> bool:
        """Whether a class or a badge marks it so. `listed` is what lies around the example, and marks no one item."""
        if any(_name_words(node) & _ADVERT_WORDS for node in item.lineage() if node not in listed):
            return True
        # A table's cell may say "PR" of Puerto Rico, or of a committee's publicity chair.
        badges = (node for node in _inside(record) if node.span.length < 20 and node.tag not in ("td", "th"))
        return any("sponsored" in node.attributes.get("rel", "") for node in (item, *_inside(item))) or any(
            node.span != item.span and _ADVERT_BADGE.fullmatch(self.document.folded_of(node.span)) for node in badges
        )


def letters_of(text: str) -> str:
    return "".join(fold(text).casefold().split())


def up(node: Node, levels: int) -> Node:
    for _ in range(levels):
        node = node.parent or node
    return node


def stands_apart(first: Node, second: Node) -> bool:
    """Whether one lies in a box beside the content, such as "related", and the other in none of that name."""
    ours, theirs = set(first.lineage()), set(second.lineage())
    words = [
        {word for node in nodes for word in _name_words(node) & _SIDE_WORDS} for nodes in (ours - theirs, theirs - ours)
    ]
    return words[0] != words[1]


@lru_cache(maxsize=65536)
def step_cost(first: Signature, second: Signature) -> float:
    """Returns how two signatures differ: 0.1 for related classes, or else 1; and 1.5 for another tag, 0.5 if akin."""
    if first == second:
        return 0
    stems = [{_MODIFIER.sub("", name) for name in classes} for _, classes in (first, second)]
    classes = 0 if first[1] == second[1] else 0.1 if stems[0] & stems[1] else 1
    if _TAG_FAMILY.get(first[0], first[0]) == _TAG_FAMILY.get(second[0], second[0]):
        return classes + 0.5 * (first[0] != second[0])
    return classes + (0.5 if stems[0] & stems[1] else 1.5)


def prefix_costs(path: SignaturePath, other: SignaturePath) -> list[float]:
    """The edit distance from `path` to each beginning of `other`. A wrapper more or less costs 1."""
    costs = [float(length) for length in range(len(other) + 1)]
    for step in path:
        above, costs = costs, [costs[0] + 1]
        for place, other_step in enumerate(other):
            costs.append(min(above[place] + step_cost(step, other_step), above[place + 1] + 1, costs[-1] + 1))
    return costs


def path_cost(first: SignaturePath, second: SignaturePath) -> float:
    while first and second and first[-1] == second[-1]:
        first, second = first[:-1], second[:-1]
    return prefix_costs(first, second)[-1]


def shared_parts(first: set[Signature], second: set[Signature]) -> int:
    return min(
        sum(any(step_cost(part, other) < 1 for other in theirs) for part in ours)
        for ours, theirs in ((first, second), (second, first))
    )


def _inside(node: Node) -> Iterator[Node]:
    nodes = node.children[:_MAX_PARTS]
    for each in islice(nodes, _MAX_PARTS):
        yield each
        nodes += each.children[:_MAX_PARTS]


def _name_words(node: Node) -> frozenset[str]:
    return _words(f"{node.attributes.get('class', '')} {node.attributes.get('id', '')}")


@lru_cache(maxsize=4096)
def _words(names: str) -> frozenset[str]:
    # A generated name, such as "css-4ad7e", spells words by chance.
    plain = (part for part in re.split(r"[\s_-]+", names) if part.rstrip("0123456789").isalpha())
    return frozenset(word.lower() for part in plain for word in _NAME_WORD.findall(part))
