"""Document frequency weighted by font size and boldness: the paper's lists of nouns, and ours of whole labels."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from extraction.labels.candidates import Candidate
from extraction.values.kinds import Kind

PAPER_LIST_LENGTH = 30
_KEPT_EXAMPLES = 50


def document_frequency(documents: int, vocabulary: int) -> float:
    return math.log(documents + 1) / math.log(max(vocabulary, 2))


def paper_lists(pages: Iterable[Mapping[str, Sequence[float]]]) -> dict[str, list[tuple[str, float]]]:
    """The top 30 nouns by WS, and the top 30 by WB among the top 60 by WS."""
    totals: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0, 0])
    for words in pages:
        for word, counts in words.items():
            totals[word] = [total + more for total, more in zip(totals[word], (1, *counts), strict=True)]
    by_size, by_boldness = {}, {}
    for word, (page_count, times, size, bold) in totals.items():
        frequency = document_frequency(int(page_count), len(totals))
        by_size[word], by_boldness[word] = frequency * size / times, frequency * bold / times
    largest = sorted(by_size, key=lambda word: (-by_size[word], word))[: 2 * PAPER_LIST_LENGTH]
    boldest = sorted(largest, key=lambda word: -by_boldness[word])
    return {
        "WS": [(word, by_size[word]) for word in largest[:PAPER_LIST_LENGTH]],
        "WB": [(word, by_boldness[word]) for word in boldest[:PAPER_LIST_LENGTH]],
    }


@dataclass
class Usage:
    """How a theme's pages use one label, or a group of labels."""

    pages: set[int] = field(default_factory=set)
    best_by_site: dict[str, Candidate] = field(default_factory=dict)
    spellings: Counter[str] = field(default_factory=Counter)
    examples: Counter[str] = field(default_factory=Counter)

    def add(self, page: int, site: str, candidate: Candidate) -> None:
        self.pages.add(page)
        self.spellings[candidate.text] += 1
        self._count_site(site, candidate)
        if candidate.example in self.examples or len(self.examples) < _KEPT_EXAMPLES:
            self.examples[candidate.example] += 1

    def absorb(self, other: "Usage") -> None:
        self.pages |= other.pages
        self.spellings += other.spellings
        self.examples += other.examples
        for site, candidate in other.best_by_site.items():
            self._count_site(site, candidate)

    def _count_site(self, site: str, candidate: Candidate) -> None:
        if site not in self.best_by_site or candidate.layout > self.best_by_site[site].layout:
            self.best_by_site[site] = candidate

    def mean(self, measure: str) -> float:
        return sum(getattr(candidate, measure) for candidate in self.best_by_site.values()) / len(self.best_by_site)

    @property
    def name(self) -> str:
        return min(self.spellings, key=lambda text: (-self.spellings[text], text.isupper(), text))

    @property
    def kind(self) -> Kind:
        """The commonest typed kind if two values in five have it, since many places and amounts fail to be read."""
        kinds = Counter(candidate.kind for candidate in self.best_by_site.values())
        typed = max((kind for kind in Kind if kind != Kind.TEXT), key=kinds.__getitem__)
        return typed if kinds[typed] >= max(0.4 * kinds.total(), min(2, kinds.total())) else Kind.TEXT

    @property
    def is_boilerplate(self) -> bool:
        """Whether the same words follow it on most pages, as in "Share: tell your friends"."""
        return self.examples.total() > 1 and max(self.examples.values()) > 0.6 * self.examples.total()

    def weights(self, vocabulary: int, *, by_site: bool) -> tuple[float, float, float]:
        """The whole weight, WS and WB. A label that leads a value needs no large type, so layout scales both."""
        frequency = document_frequency(len(self.best_by_site if by_site else self.pages), vocabulary)
        size, bold = frequency * self.mean("size"), frequency * self.mean("bold")
        return (frequency + (size + bold) / 2) * self.mean("layout"), size, bold
