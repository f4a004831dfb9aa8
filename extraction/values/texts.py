"""Texts as vectors of words, and how alike two are."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from extraction.page.words import fold, nouns

DIMENSIONS = 2**22
TERM = np.dtype([("index", "<i4"), ("weight", "<f4")])
Vector = NDArray[np.void]
# What is left of "第12回", "2027年3月" or "12th" says nothing of a subject.
_COUNTING_WORDS = frozenset([*"第回年月日時分号件名", "年度", "曜日", "令和", "平成", "st", "nd", "rd", "th"])


@lru_cache(maxsize=100_000)
def term_index(word: str) -> int:
    """The word's hash. Hashing needs no shared vocabulary, so a new page changes no other page's vector."""
    return zlib.crc32(word.encode()) % DIMENSIONS


def vector_of(text: str) -> Vector:
    """Logarithmic word counts, of length 1. Rarity weighs the query's side only, for the same reason."""
    indices, counts = np.unique(list(map(term_index, nouns(fold(text)))), return_counts=True)
    vector = np.empty(len(indices), TERM)
    vector["index"], vector["weight"] = indices, 1 + np.log(counts)
    vector["weight"] /= np.linalg.norm(vector["weight"]) or 1
    return vector


def vector_from_bytes(data: bytes | memoryview) -> Vector:
    return np.frombuffer(data, dtype=TERM)


def sum_of(vectors: list[Vector]) -> Vector:
    """The sum of the vectors, scaled to length 1."""
    terms = np.concatenate([np.empty(0, TERM), *vectors])
    indices, positions = np.unique(terms["index"], return_inverse=True)
    weights = np.bincount(positions, terms["weight"])
    total = np.empty(len(indices), TERM)
    total["index"], total["weight"] = indices, weights / (np.linalg.norm(weights) or 1)
    return total


def inner_product(first: Vector, second: Vector) -> float:
    _shared, here, there = np.intersect1d(first["index"], second["index"], assume_unique=True, return_indices=True)
    return float(first["weight"][here] @ second["weight"][there])


def shared_words(text: str, other: Vector, weights: dict[int, float], most: int = 4) -> list[str]:
    """The words of a text that do most to make it like the other."""
    theirs = dict(zip(other["index"].tolist(), other["weight"].tolist(), strict=True))
    scores = {
        word: weights.get(index := term_index(word), 0) * theirs.get(index, 0)
        for word in nouns(fold(text))
        if not word.isdigit() and word not in _COUNTING_WORDS
    }
    return [word for word in sorted(scores, key=lambda word: -scores[word])[:most] if scores[word] > 0]
