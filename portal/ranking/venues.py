"""How well a text's words fit each series' scope. tools/weigh_venues.py chooses the weights."""

import math
import re
from collections import Counter, defaultdict
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from extraction.page.words import fold, nouns
from extraction.values.texts import vector_of
from portal.meaning.scopes import Scope, all_scopes, scopes_of
from portal.ranking.index import Index, Mask, Scores
from portal.ranking.postings import Postings, likeness

_SUBJECT_WEIGHT = 3
_RANK_WEIGHT = 0.05
_RANKS = {"CCF A": 1, "CCF B": 0.5}
_DISTANCE_WEIGHT = 0.5
_FITS_ABOVE = 0.21
_PAIR_FACTOR = 1.5
# Letters, so that "optimize" and "optimization" are one.
_STEM = 6

Terms = dict[tuple[str, ...], float]


class Fit:
    """How one abstract fits. The arrays have a value for each of `ids`, the listed records that have a scope."""

    def __init__(self, index: Index, abstract: str) -> None:
        listed = index.listed()
        self.scopes = {pk: scope for pk, scope in scopes_of(index.theme).items() if pk < index.size and listed[pk]}
        self.ids = np.array(list(self.scopes), np.int64)
        self._index, self._abstract, self._terms = index, abstract, _terms(abstract)

    @cached_property
    def words(self) -> Scores:
        """The likeness to its series' topics, on the scale of a call's own."""
        scores = likeness(_postings(), vector_of(self._abstract), len(all_scopes())).scores
        by_scope = dict(zip(all_scopes(), scores, strict=True))
        return np.array([by_scope[scope] for scope in self.scopes.values()])

    @cached_property
    def subject(self) -> Scores:
        """The likeness to all the topics of its series' subject."""
        own = _subjects().weighted(self._terms)
        by_subject = {
            subject: sum(weight * terms.get(term, 0) for term, weight in own.items())
            for subject, terms in _subjects().vectors.items()
        }
        return np.array([by_subject[scope.subject] for scope in self.scopes.values()])

    @cached_property
    def rank(self) -> Scores:
        marked = self._index.marked()
        return np.sum([each * np.isin(self.ids, marked.get(("rank", name), ())) for name, each in _RANKS.items()], 0)

    @property
    def is_good(self) -> Mask:
        return (self.words + _SUBJECT_WEIGHT * self.subject) * self.trust > _FITS_ABOVE

    @property
    def trust(self) -> float:
        """How surely the abstract is of the field: one that is shares most words with the scopes, or two in a row."""
        known = _subjects().rarity
        words = [term in known for term in self._terms.elements() if len(term) == 1]
        has_pair = any(len(term) == 2 and term in known for term in self._terms)
        return math.sqrt(sum(words) / (len(words) or 1)) * (_PAIR_FACTOR if has_pair else 1)

    def reordered(self, distance: Scores) -> Scores:
        """The same distances, dealt out by the whole fit, so that series still stand fairly among other calls."""
        fit = self.words + _SUBJECT_WEIGHT * self.subject + _RANK_WEIGHT * self.rank
        dealt = np.empty(len(distance))
        dealt[np.argsort(_DISTANCE_WEIGHT * distance - fit, kind="stable")] = np.sort(distance)
        return dealt

    def matching(self, topics: list[str]) -> str:
        """The one or two of the topics that the abstract has most of."""

        def score(topic: str) -> float:
            terms = _terms(topic)
            return len(terms.keys() & self._terms.keys()) ** 2 / (len(terms) or 1)

        best = sorted(((score(topic), topic) for topic in dict.fromkeys(topics)), key=lambda pair: -pair[0])[:2]
        return " · ".join(topic for each, topic in best if each > best[0][0] / 2)


def with_words(index: Index, text: str) -> list[int]:
    """Ids of the records whose scope, with its subject's name, holds every word of the text."""
    wanted = set(nouns(fold(text)))
    return [pk for pk, scope in scopes_of(index.theme).items() if wanted and wanted <= _words_of(scope)]


class _Subjects:
    """Each subject as the TF-IDF vector of its own topics and all its series'."""

    def __init__(self) -> None:
        counts: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for scope in all_scopes():
            counts[scope.subject].update(_terms(";".join(scope.topics)))
        frequency = Counter(term for terms in counts.values() for term in terms)
        self.rarity = {term: 1 + math.log((len(counts) + 1) / (count + 1)) for term, count in frequency.items()}
        self.vectors = {subject: self.weighted(terms) for subject, terms in counts.items()}

    def weighted(self, terms: Counter[tuple[str, ...]]) -> Terms:
        vector = {term: (1 + math.log(n)) * self.rarity[term] for term, n in terms.items() if term in self.rarity}
        length = math.hypot(*vector.values())
        return {term: weight / length for term, weight in vector.items()}


_subjects = cache(_Subjects)


@cache
def _postings() -> list[Postings]:
    texts = {number: "; ".join(scope.topics) for number, scope in enumerate(all_scopes()) if scope.titles}
    return [Postings.of({number: vector_of(text) for number, text in texts.items()})]


@cache
def _words_of(scope: Scope) -> set[str]:
    subject = next(each for each in all_scopes() if each.subject == scope.subject and not each.titles)
    return set(nouns(fold("; ".join([*scope.topics, subject.english[0], subject.japanese[0]]))))


def _terms(text: str) -> Counter[tuple[str, ...]]:
    """The stems of its words, and each two in a row within a clause."""
    terms: Counter[tuple[str, ...]] = Counter()
    for clause in re.split("[;.,。、]", fold(text)):
        stems = [word[:_STEM] for word in nouns(clause)]
        terms.update([*((stem,) for stem in stems), *pairwise(stems)])
    return terms
