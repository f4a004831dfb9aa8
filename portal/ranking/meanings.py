"""Closeness by meaning. Each function gives None where the model cannot tell, and words then decide."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from extraction.values.encoder import Floats, unit
from extraction.values.passages import passages
from portal.core.problems import ProblemError
from portal.meaning import language_model
from portal.meaning.lines import stored_vectors
from portal.ranking.index import Index, Scores
from portal.ranking.subjects import Subjects, subjects_of
from portal.store.models import Record

# These three are measured: see docs/meaning.md.
GOOD_BELOW = 0.55
# The usual likeness of unrelated things, from which a word score rises on the model's scale.
_UNRELATED_TO_TEXT = 0.2
_UNRELATED_TO_RECORD = 0.5
_WORDS_SLOPE = 2.5
_SECOND_REASON_WITHIN = 0.1


@dataclass
class Meaning:
    """What was asked for."""

    vector: Floats
    subjects: Subjects
    unrelated: float
    """Its usual likeness to a record on another subject."""

    def distance(self, size: int) -> Scores:
        """Returns the distances by record id, with NaN for a record that is not embedded yet."""
        return 1 - self.subjects.likeness(self.vector, size)

    def from_words(self, distance: Scores) -> Scores:
        """Distances by words on this scale, so that records which are not embedded yet stand among the others."""
        return np.where(np.isinf(distance), np.inf, (1 - self.unrelated) * (1 - np.tanh(_WORDS_SLOPE * (1 - distance))))

    def closest_topics(self, topics: list[str]) -> str:
        """Returns the closest one or two. One that ends in a colon only leads in to the others."""
        lines = stored_vectors(line for line in topics if not line.endswith(":"))
        best = sorted(((float(vector @ self.vector), line) for line, vector in lines.items()), reverse=True)[:2]
        return " · ".join(line for score, line in best if score > best[0][0] - _SECOND_REASON_WITHIN)


def of_text(index: Index, text: str) -> Meaning | None:
    if not (subjects := _subjects(index)) or not any(map(str.isalpha, text)):
        return None
    try:
        return Meaning(_embedded(text, language_model.fingerprint()), subjects, _UNRELATED_TO_TEXT)
    except ProblemError:
        return None


def of_records(index: Index, records: Iterable[Record]) -> Meaning | None:
    """Returns the mean meaning of those that are embedded. A record that is given twice counts twice."""
    if not (subjects := _subjects(index)):
        return None
    vectors = [unit(vector) for record in records if (vector := subjects.of(record.pk)) is not None]
    return Meaning(unit(np.mean(vectors, axis=0)), subjects, _UNRELATED_TO_RECORD) if vectors else None


def _subjects(index: Index) -> Subjects | None:
    try:
        subjects = subjects_of(index, language_model.fingerprint()) if language_model.is_ready() else None
    except ProblemError:
        return None
    return subjects if subjects and subjects.blocks else None


@lru_cache(maxsize=256)
def _embedded(text: str, _model: str) -> Floats:
    """Returns the text's vector. It is cached, because each filter and each further page asks again."""
    return unit(language_model.encoder().encode(passages(text)).mean(axis=0))
