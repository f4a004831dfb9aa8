"""Metadata for anchor text (Chiba, Suzuki, Kawagoe): the words that a link's target is expected to hold."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property

from extraction.words import fold, nouns

LEAST_ASSOCIATION = 1.0
TARGET_WORDS = 120
_PROMINENCE = 6.0
# A link's own words count for this much beside what other links have taught.
_OWN_WORDS = 1.0

Weights = dict[str, float]
WordCounts = Mapping[str, Sequence[float]]
"""A page's words: occurrences, summed font size and bold occurrences."""


def link_words(text: str) -> frozenset[str]:
    return frozenset(nouns(fold(text)))


class AnchorModel:
    """Learned from distinct (words, target) pairs, so that a menu repeated on every page counts once."""

    def __init__(
        self,
        links: Iterable[tuple[frozenset[str], Hashable]],
        pages: Mapping[Hashable, WordCounts],
        sites: Mapping[Hashable, Hashable],
    ) -> None:
        self._links = {link for link in links if link[0]}
        self.profiles = _profiles(pages, sites)
        self._targets: dict[str, list[Hashable]] = defaultdict(list)
        self._links_to_word: Counter[str] = Counter()
        for words, target in self._links:
            self._links_to_word.update(self.profiles[target].keys())
            for word in words:
                self._targets[word].append(target)

    def expected(self, words: frozenset[str], *, without: Hashable = None) -> Weights:
        """The sum over the link's nouns. `without` leaves out the links to one target."""
        total: Weights = defaultdict(float)
        for word in words:
            targets = [target for target in self._targets.get(word, ()) if target != without]
            together = Counter(other for target in targets for other in self.profiles[target])
            for target in targets:
                for other, weight in self.profiles[target].items():
                    association = math.log2(
                        together[other] * len(self._links) / (len(targets) * self._links_to_word[other])
                    )
                    if association > LEAST_ASSOCIATION:
                        total[other] += association * weight
        return total

    def fit(self, words: frozenset[str], target: Hashable, rivals: Iterable[Hashable]) -> float:
        """From 0 to 1: how well the target holds the expected words, beside the best of its site's pages."""
        expected = _unit(self.expected(words, without=target))
        for word in words:
            expected[word] = expected.get(word, 0) + _OWN_WORDS / math.sqrt(len(words))
        scores = {
            page: sum(weight * expected.get(word, 0) for word, weight in self.profiles[page].items())
            for page in {target, *rivals}
        }
        # With nothing known of the words, the fit stays at one half.
        return (scores[target] + 0.01) / (max(scores.values()) + 0.02)

    @cached_property
    def vocabulary(self) -> list[str]:
        return sorted(self._targets, key=lambda word: -len(self._targets[word]))


def strongest(weights: Weights, most: int) -> Weights:
    return {word: weights[word] for word in sorted(weights, key=lambda word: (-weights[word], word))[:most]}


def _profiles(pages: Mapping[Hashable, WordCounts], sites: Mapping[Hashable, Hashable]) -> dict[Hashable, Weights]:
    """Normalised tf-idf. The paper saw boilerplate rise to the top, so what all of a site's pages say is taken off."""
    frequency = Counter(word for words in pages.values() for word in words)
    strengths = {page: _strengths(words) for page, words in pages.items()}
    by_site: dict[Hashable, list[Weights]] = defaultdict(list)
    for page, strength in strengths.items():
        by_site[sites[page]].append(strength)
    usual = {site: _medians(members) if len(members) > 2 else {} for site, members in by_site.items()}
    profiles = {}
    for page, strength in strengths.items():
        own = {word: amount - usual[sites[page]].get(word, 0) for word, amount in strength.items()}
        weights = {
            word: math.log1p(amount) * math.log(2 + len(pages) / frequency[word])
            for word, amount in own.items()
            if amount > 0
        }
        profiles[page] = _unit(strongest(weights, TARGET_WORDS))
    return profiles


def _strengths(words: WordCounts) -> Weights:
    """Occurrences, with large type counting for more."""
    sizes = sorted(size / times for times, size, _ in words.values())
    body = max(sizes[len(sizes) // 2], 1) if sizes else 1
    return {
        word: times + bold + _PROMINENCE * max(size / body - times, 0) ** 1.5
        for word, (times, size, bold) in words.items()
    }


def _medians(members: list[Weights]) -> Weights:
    amounts: dict[str, list[float]] = defaultdict(list)
    for member in members:
        for word, amount in member.items():
            amounts[word].append(amount)
    middle = len(members) // 2
    return {word: sorted(found, reverse=True)[middle] for word, found in amounts.items() if len(found) > middle}


def _unit(weights: Weights) -> Weights:
    length = math.sqrt(sum(weight * weight for weight in weights.values())) or 1
    return {word: weight / length for word, weight in weights.items()}
