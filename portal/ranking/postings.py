"""Which records hold which words, and their likeness to a text."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from extraction.values.texts import TERM, Vector

# A text's other words are too common to change the order much, and cost most of the time.
QUERY_WORDS = 60


@dataclass
class Postings:
    """One segment's records by words. The entries of `words[n]` lie from `starts[n]` to `starts[n + 1]`."""

    ids: NDArray[np.int64]
    words: NDArray[Any]
    starts: NDArray[np.int32]
    rows: NDArray[np.int16]
    """For each entry, its record's place in `ids`."""
    weights: NDArray[Any]

    @classmethod
    def of(cls, vectors: dict[int, Vector]) -> Self:
        vectors = {record: vector for record, vector in vectors.items() if len(vector)}
        terms = np.concatenate([np.empty(0, TERM), *vectors.values()])
        rows = np.repeat(np.arange(len(vectors), dtype=np.int16), [len(vector) for vector in vectors.values()])
        order = np.argsort(terms["index"])
        words, starts = np.unique(terms["index"][order], return_index=True)
        bounds = np.append(starts, len(order)).astype(np.int32)
        return cls(np.array(list(vectors), np.int64), words, bounds, rows[order], terms["weight"][order])

    def sizes(self, columns: NDArray[np.intp]) -> NDArray[np.int32]:
        """Returns how many records hold each of the words."""
        return self.starts[columns + 1] - self.starts[columns]

    def entries(self, columns: NDArray[np.intp]) -> NDArray[np.intp]:
        """Returns the places of the words' entries, one word after another."""
        sizes = self.sizes(columns)
        return np.repeat(self.starts[columns] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())

    def locate(self, words: NDArray[Any]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Which of the words occur here, and their columns."""
        columns = np.searchsorted(self.words, words)
        present = columns < len(self.words)
        present[present] = self.words[columns[present]] == words[present]
        return present, columns[present]


@dataclass
class Likeness:
    scores: NDArray[np.float64]
    """By record id, from 0 to 1; NaN for a record with no words."""
    weights: dict[int, float]
    """Of the words worth giving as a reason: not those that nearly every record has."""
    unknown: float
    """The share of the text's words that no record has."""


def likeness(segments: list[Postings], text: Vector, size: int) -> Likeness:
    """The inner product with the text's vector, whose words are weighted by their rarity."""
    words, frequency = np.ascontiguousarray(text["index"]), np.zeros(len(text))
    for segment in segments:
        present, columns = segment.locate(words)
        frequency[present] += segment.sizes(columns)
    total = sum(len(segment.ids) for segment in segments)
    weights = text["weight"] * np.log((total + 2) / (frequency + 1)) * (frequency > 0)
    # Words that only the text's own record holds match nothing, so they must not crowd out the others.
    kept = np.sort(np.lexsort((-weights, frequency < 2))[:QUERY_WORDS])
    words, weights = words[kept], weights[kept] / (np.linalg.norm(weights[kept]) or 1)
    telling = frequency[kept] < max(0.9 * total, 3)
    scores = np.full(size, np.nan)
    for segment in segments:
        present, columns = segment.locate(words)
        known, entries = segment.ids < size, segment.entries(columns)
        products = segment.weights[entries] * np.repeat(weights[present], segment.sizes(columns))
        scores[segment.ids[known]] = np.bincount(segment.rows[entries], products, len(segment.ids))[known]
    reasons = dict(zip(words[telling].tolist(), weights[telling].tolist(), strict=True))
    return Likeness(scores, reasons, np.count_nonzero(frequency == 0) / (len(text) or 1))


def holding_all(segments: list[Postings], text: Vector) -> NDArray[np.int64]:
    """Ids of the records that hold every word of the text."""
    found = [np.empty(0, np.int64)]
    for segment in segments:
        present, columns = segment.locate(np.ascontiguousarray(text["index"]))
        if len(text) and present.all():
            counts = np.bincount(segment.rows[segment.entries(columns)], minlength=len(segment.ids))
            found.append(segment.ids[counts == len(text)])
    return np.concatenate(found)
