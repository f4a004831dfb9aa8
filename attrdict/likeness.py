"""How likely two labels or slots are to give one fact: by their words, their values, and their meaning."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from attrdict.weights import Usage, unit_of
from extraction.learn.units import text_key
from extraction.page.words import fold, has_japanese, label_words
from extraction.values.date_grammar import find_dates
from extraction.values.kinds import Kind
from extraction.values.quantities import read_quantity

Meaning = Callable[[list[str]], Any]
"""Gives texts' vectors, of length one."""

# Each of these two is enough alone, where the labels or the values are much alike.
_LABEL_WEIGHT, _VALUE_WEIGHT = 1.3, 1.7
# Amounts of one unit and size are just enough for a score of 1. How they are written adds to that.
_TYPED_SHARE, _WRITTEN_SHARE = 0.62, 0.4
_ANY_TWO_DATES = 0.3
# The language model's cosine, below which two labels count as unrelated.
_UNRELATED_MEANING = 0.5

_SAYS_LITTLE = re.compile(r"(?i)(?:yes|no|none|n/?a|not \w+|あり|なし|[有無可]|不可|[\d,.-]*)[.)]?$")
# These only say what kind the value is: "Release date" is no "Review date".
_BARE_WORDS = frozenset({"date", "day", "time", "minut", "日", "日時", "時間", "数"})


def likeness(usages: Sequence[Usage], meaning: Meaning | None) -> Any:
    """Returns a matrix with a score for each pair. From 1 up, two are one fact if no page has both."""
    stems = {_stem(word) for each in usages for word in label_words(each.name)}
    words = _cosines(_label_terms(each, stems) for each in usages)
    values = _cosines(map(_value_terms, usages))
    values = np.maximum(values, _TYPED_SHARE * _cosines(map(_typed_terms, usages)) + _WRITTEN_SHARE * values)
    if meaning:
        vectors = meaning([each.name for each in usages])
        named = np.array([bool(each.name) for each in usages])
        related = (vectors @ vectors.T - _UNRELATED_MEANING) / (1 - _UNRELATED_MEANING)
        words = np.maximum(words, related * np.outer(named, named))
    is_date = np.array([each.kind == Kind.DATE for each in usages])
    return _LABEL_WEIGHT * words + _VALUE_WEIGHT * np.maximum(values, _ANY_TWO_DATES * np.outer(is_date, is_date))


def are_contrasted(one: Usage, other: Usage) -> bool:
    """Whether their words set two numbers or dates against each other: "Member price" and "Postage price".

    Only several sites that use each of them, and never both, show that they are one.
    """
    own, theirs = (set(map(_stem, label_words(each.name))) for each in (one, other))
    if Kind.TEXT in (one.kind, other.kind) or not (own & theirs and own - theirs and theirs - own):
        return False
    return own & theirs <= _BARE_WORDS or min(len(one.by_site), len(other.by_site)) < 2


def _cosines(terms: Iterable[Iterable[str]]) -> Any:
    """Returns the cosine of each pair of TF-IDF vectors. Loading scikit-learn for this would cost every job 100 MB."""
    counts = list(map(Counter, terms))
    frequency = Counter(term for own in counts for term in own)
    rarity = {term: 1 + math.log((len(counts) + 1) / (count + 1)) for term, count in frequency.items()}
    by_term: dict[str, dict[int, float]] = defaultdict(dict)
    for number, own in enumerate(counts):
        length = math.hypot(*(times * rarity[term] for term, times in own.items()))
        for term, times in own.items():
            by_term[term][number] = times * rarity[term] / length
    cosines = np.zeros((len(counts), len(counts)), np.float32)
    for shared in (each for each in by_term.values() if len(each) > 1):
        rows, weights = list(shared), np.fromiter(shared.values(), np.float32)
        cosines[np.ix_(rows, rows)] += np.outer(weights, weights)
    np.fill_diagonal(cosines, 1)
    return cosines


def _stem(lemma: str) -> str:
    """Returns one stem for "Serves" and "Servings", and one for "Director" and "Directed"."""
    return re.sub(r"(?<=[a-z]{4})(?:ing|ed|e)$", "", lemma)[:6]


def _sample(usage: Usage) -> list[str]:
    return list(usage.examples)[:20]


def _label_terms(usage: Usage, label_stems: set[str]) -> Iterator[str]:
    # "Yield: 4 servings" is also named by its unit.
    unit = [usage.unit] * 3 * (_stem(usage.unit) in label_stems)
    words = [word for word in (*label_words(usage.name), *unit) if _stem(word) not in _BARE_WORDS]
    yield from map(_stem, words)
    yield from (letter for word in words if has_japanese(word) for letter in re.findall("[\u3400-\u9fff]", word))


def _value_terms(usage: Usage) -> Iterator[str]:
    """Yields the words of its values, the shapes of their numbers with what stands beside them, and their sizes."""
    for text in map(fold, _sample(usage)) if usage.kind != Kind.DATE else ():
        # Any two counts look alike.
        if _SAYS_LITTLE.match(text):
            continue
        shape = re.sub(r"\d+(?:[,.]\d+)*", "9", text[:40].lower())
        yield from {word for word in label_words(text[:40]) if not word.isdigit()}
        yield from set(re.findall(r"(?=([^\w\s]9|9 ?(?:[a-z]+|[^\s9])))", shape))
        # Any two names look alike too.
        if re.search(r"[^\w\s]|\d", shape):
            yield "shape " + re.sub(r"(?:[a-z]+ ?)+|[^\x00-\x7f]+", "w", shape)[:12] + str(min(len(text) // 15, 3))
        if number := re.search(r"\d[\d,]*", text):
            yield f"size {round(2 * math.log10(int(number[0].replace(',', '')[:15]) + 1))} {number.start() > 3}"


def _typed_terms(usage: Usage) -> Iterator[str]:
    """Yields terms that agree for ¥5,000 and 6,000円, for times of day, for periods, and for days with no label."""
    if usage.kind == Kind.DATE:
        # A page has many single days, and only their labels tell them apart.
        is_period = (any(each.last for each in find_dates(fold(text), japanese=True)) for text in _sample(usage))
        yield from ("period" if each else "day" for each in is_period if each or usage.slot)
    for text in _sample(usage) if usage.kind != Kind.DATE else ():
        unit, number = unit_of(text), re.search(r"\d[\d,]{0,12}", fold(text))
        if unit and number and unit != "time":
            size = math.log10(abs(getattr(read_quantity(text[:40]), "amount", int(number[0].replace(",", "")))) + 1)
            yield from (f"{unit} {round(size + shift)} {shift}" for shift in (0, 0.25, 0.5, 0.75))
        elif unit or not _SAYS_LITTLE.match(text):
            yield unit or text_key(text)
