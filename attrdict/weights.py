"""Document frequency weighted by font size and boldness: the paper's lists of nouns, and ours of whole labels."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from extraction.labels.candidates import MAX_EXAMPLE, Candidate
from extraction.page.words import fold, label_words, width
from extraction.values.kinds import Kind
from extraction.values.quantities import read_quantity

PAPER_LIST_LENGTH = 30
KEPT_EXAMPLES = 50
_SHORT, _MOST_CHOICES = 20, 8


@lru_cache(maxsize=20_000)
def unit_of(text: str) -> str:
    """The unit of a value's first number: one that is read, or else the word after it. "time" for a time of day."""
    if re.match(r"\D{0,6}\d\d?:\d\d", text := fold(text)[:40]):
        return "time"
    counted = re.match(r"\D{0,6}\d[\d,.]* ?([^\W\d]{1,8})", text)
    return getattr(read_quantity(text), "unit", "") or "".join(label_words(counted[1])[:1] if counted else ())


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


@dataclass(eq=False)
class Usage:
    """How a theme's pages use one label, or a group of labels."""

    pages: set[int] = field(default_factory=set)
    best_by_site: dict[str, Candidate] = field(default_factory=dict)
    spellings: Counter[str] = field(default_factory=Counter)
    examples: Counter[str] = field(default_factory=Counter)
    by_site: dict[str, Counter[str]] = field(default_factory=dict)
    """The first few values on each site."""
    by_page: dict[int, str] = field(default_factory=dict)
    """The same values, by page."""

    def add(self, page: int, site: str, candidate: Candidate) -> None:
        self.pages.add(page)
        self.spellings[candidate.text] += 1
        self._count_site(site, candidate)
        if candidate.example in self.examples or len(self.examples) < KEPT_EXAMPLES:
            self.examples[candidate.example] += 1
        values = self.by_site.setdefault(site, Counter())
        if values.total() < KEPT_EXAMPLES:
            values[candidate.example] += 1
            self.by_page[page] = candidate.example

    def absorb(self, other: "Usage") -> None:
        self.pages |= other.pages
        self.by_page = other.by_page | self.by_page
        self.spellings += other.spellings
        self.examples += other.examples
        self.by_site |= {site: values + self.by_site.get(site, Counter()) for site, values in other.by_site.items()}
        for site, candidate in other.best_by_site.items():
            self._count_site(site, candidate)

    def _count_site(self, site: str, candidate: Candidate) -> None:
        if site not in self.best_by_site or candidate.layout > self.best_by_site[site].layout:
            self.best_by_site[site] = candidate

    def mean(self, measure: str) -> float:
        return sum(getattr(candidate, measure) for candidate in self.best_by_site.values()) / len(self.best_by_site)

    @property
    def name(self) -> str:
        """Its commonest spelling. A slot has one only if the same words nearly always stand before it, or a colon."""
        name = min(self.spellings, key=lambda text: (-self.spellings[text], text.isupper(), len(text), text))
        is_fixed = self.spellings[name] >= max(2 - name.endswith(":"), 0.95 * self.spellings.total())
        return name if not self.slot else name.rstrip(":") if is_fixed else ""

    @property
    def unit(self) -> str:
        """What most of its values count in, such as "JPY" or "year"."""
        units = Counter(map(unit_of, islice(self.examples, 20)))
        return next((unit for unit, times in units.most_common(1) if 2 * times >= units.total()), "")

    @property
    def kind(self) -> Kind:
        """The commonest typed kind if two values in five have it, since many places and amounts fail to be read."""
        kinds = Counter(candidate.kind for candidate in self.best_by_site.values())
        typed = max((kind for kind in Kind if kind != Kind.TEXT), key=kinds.__getitem__)
        return typed if kinds[typed] >= max(0.4 * kinds.total(), min(2, kinds.total())) else Kind.TEXT

    @property
    def is_boilerplate(self) -> bool:
        """Whether the same words follow it on most pages, as in "Share: tell your friends"."""
        (text, times), total = self.examples.most_common(1)[0], self.examples.total()
        return total > 1 and (times == total or (times > 0.6 * total and width(text) > _SHORT))

    @property
    def slot(self) -> str:
        """Its slot, if it is no label."""
        return next((each.key for each in islice(self.best_by_site.values(), 1) if each.is_slot), "")

    @property
    def short_values(self) -> list[str]:
        """Its short values, commonest first."""
        return [text for text, _ in self.examples.most_common() if 0 < width(text) <= _SHORT]

    @property
    def choices(self) -> list[str]:
        """Its values, commonest first, if they are a few short texts that recur."""
        values, total = self.short_values, self.examples.total()
        is_few = 1 < len(values) <= min(_MOST_CHOICES, total / 3) and len(values) == len(self.examples)
        return values if is_few and self.kind == Kind.TEXT else []

    def merit(self, pages: int, sites: int) -> float:
        """How good a column it makes: well filled, short, near the name, and not the same in every row."""
        total = self.examples.total()
        whole = ((text, times) for text, times in self.examples.items() if 0 < len(text) < MAX_EXAMPLE - 5)
        short = sum(times / (1 + (width(text) / _SHORT / 3) ** 2) for text, times in whole) + 0.05 * total
        telling = min(2 * (1 - max(self.examples.values()) / total), 1) if total > 1 else 1
        filled = (len(self.pages) / pages * len(self.best_by_site) / sites) ** 0.5
        is_labelled = not all(each.is_slot for each in self.best_by_site.values())
        prominence = self.mean("nearness") ** 0.4 * (1 if is_labelled else 0.8)
        return filled**1.5 * short / total * (0.4 + 0.6 * telling) * prominence

    def weights(self, vocabulary: int, *, by_site: bool) -> tuple[float, float, float]:
        """Returns its weight, and those by size (WS) and boldness (WB). Layout counts too: a label may be small."""
        frequency = document_frequency(len(self.best_by_site if by_site else self.pages), vocabulary)
        size, bold = frequency * self.mean("size"), frequency * self.mean("bold")
        return (frequency + (size + bold) / 2) * self.mean("layout"), size, bold
