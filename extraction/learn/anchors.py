"""Metadata for anchor text (Chiba, Suzuki, Kawagoe): the words that a link's target is expected to hold."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from extraction.page.words import fold, nouns

LEAST_ASSOCIATION = 1.0
TARGET_WORDS = 120
_PROMINENCE = 6.0
# A link's own words count for this much, and what other links have taught for the rest.
_OWN_WORDS = 0.8

Weights = dict[str, float]


class PageWords(NamedTuple):
    counts: Mapping[str, float]
    prominence: Mapping[str, float]


def link_words(text: str) -> frozenset[str]:
    return frozenset(nouns(fold(text)))


class AnchorModel:
    """Learned from distinct (words, target) pairs, so that a menu repeated on every page counts once."""

    def __init__(
        self,
        links: Iterable[tuple[frozenset[str], Hashable]],
        pages: Mapping[Hashable, PageWords],
        sites: Mapping[Hashable, Hashable],
    ) -> None:
        self._links = {link for link in links if link[0]}
        counts = _without_boilerplate({page: words.counts for page, words in pages.items()}, sites)
        prominence = _without_boilerplate({page: words.prominence for page, words in pages.items()}, sites)
        frequency = Counter(word for own in counts.values() for word in own)
        rarity = {word: math.log(2 + len(pages) / count) for word, count in frequency.items()}
        self.profiles: dict[Hashable, Weights] = {}
        """Normalised tf-idf."""
        self._presence: dict[Hashable, Weights] = {}
        for page, own in counts.items():
            self._presence[page] = {word: min(math.log1p(count) / 10, 0.3) for word, count in own.items()}
            for word, amount in prominence[page].items():
                self._presence[page][word] = self._presence[page].get(word, 0) + amount
            weights = {word: math.log1p(count) * rarity[word] for word, count in own.items()}
            for word in weights.keys() & prominence[page].keys():
                weights[word] *= 1 + _PROMINENCE * prominence[page][word]
            self.profiles[page] = _unit(strongest(weights, TARGET_WORDS))
        self._targets: dict[str, list[Hashable]] = defaultdict(list)
        self._links_to_word: Counter[str] = Counter()
        for words, target in self._links:
            self._links_to_word.update(self.profiles[target].keys())
            for word in words:
                self._targets[word].append(target)

    def expected(self, words: frozenset[str], *, without: Hashable = None) -> Weights:
        """Returns the words that a link's nouns lead one to expect. `without` leaves out the links to one target."""
        total: Weights = defaultdict(float)
        for word in words:
            targets = [target for target in self._targets.get(word, ()) if target != without]
            together = Counter(other for target in targets for other in self.profiles[target])
            for target in targets:
                for other, weight in self.profiles[target].items():
                    lift = together[other] * len(self._links) / (len(targets) * self._links_to_word[other])
                    if (association := math.log2(lift)) > LEAST_ASSOCIATION:
                        total[other] += association * weight
        return total

    def fit(self, words: frozenset[str], target: Hashable, rivals: Iterable[Hashable]) -> float:
        """From 0 to 1: how well the target holds the link's own and expected words, beside its site's best page."""
        expected = _unit(self.expected(words, without=target))
        pages = {target, *rivals}
        taught = {
            page: sum(weight * expected.get(word, 0) for word, weight in self.profiles[page].items()) for page in pages
        }
        named = {page: sum(self._presence[page].get(word, 0) for word in words) / max(len(words), 1) for page in pages}
        # Where no page holds any of the words, a share stays at one half.
        shares = [
            (scores[target] + doubt) / (max(scores.values()) + 2 * doubt)
            for scores, doubt in ((named, 0.03), (taught, 0.02))
        ]
        return _OWN_WORDS * shares[0] + (1 - _OWN_WORDS) * shares[1]

    @cached_property
    def vocabulary(self) -> list[str]:
        return sorted(self._targets, key=lambda word: -len(self._targets[word]))


def strongest(weights: Weights, most: int) -> Weights:
    return {word: weights[word] for word in sorted(weights, key=lambda word: (-weights[word], word))[:most]}


def _without_boilerplate(
    by_page: Mapping[Hashable, Mapping[str, float]], sites: Mapping[Hashable, Hashable]
) -> dict[Hashable, Weights]:
    """Returns each page's amounts less its site's usual ones, since the paper saw boilerplate rise to the top."""
    by_site = defaultdict(list)
    for page, amounts in by_page.items():
        by_site[sites[page]].append(amounts)
    usual = {site: _medians(members) if len(members) > 2 else {} for site, members in by_site.items()}
    return {
        page: {word: more for word, amount in amounts.items() if (more := amount - usual[sites[page]].get(word, 0)) > 0}
        for page, amounts in by_page.items()
    }


def _medians(members: list[Mapping[str, float]]) -> Weights:
    amounts: dict[str, list[float]] = defaultdict(list)
    for member in members:
        for word, amount in member.items():
            amounts[word].append(amount)
    middle = len(members) // 2
    return {word: sorted(found, reverse=True)[middle] for word, found in amounts.items() if len(found) > middle}


def _unit(weights: Weights) -> Weights:
    length = math.sqrt(sum(weight * weight for weight in weights.values())) or 1
    return {word: weight / length for word, weight in weights.items()}
