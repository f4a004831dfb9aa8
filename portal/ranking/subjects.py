"""A theme's vectors of meaning, held in memory and caught up with what any process has stored."""

import threading
from dataclasses import dataclass, field

import numpy as np

from extraction.values.encoder import Floats
from portal.meaning.lines import unpack
from portal.meaning.models import Subject
from portal.ranking.index import SEGMENT, Index, Scores


@dataclass
class Subjects:
    origin: object
    """The theme's token and the model's fingerprint."""
    revision: int = -1
    blocks: dict[int, Floats] = field(default_factory=dict)
    """By segment, a row for each id; NaN where there is no vector."""

    def of(self, record: int) -> Floats | None:
        block = self.blocks.get(record // SEGMENT)
        return None if block is None or np.isnan(block[record % SEGMENT, 0]) else block[record % SEGMENT]

    def likeness(self, vector: Floats, size: int) -> Scores:
        """By record id; NaN for a record with no vector."""
        scores = np.full(size + SEGMENT, np.nan)
        for segment, block in list(self.blocks.items()):
            if segment * SEGMENT < size:
                # BLAS would wake its threads for each block, which on a busy machine takes longer than the sums.
                scores[segment * SEGMENT : (segment + 1) * SEGMENT] = np.einsum("ij,j->i", block, vector)
        return scores[:size]


# Apart from the index's own parts: new vectors must not reload a segment's words and dates, nor the reverse.
_held: dict[int, Subjects] = {}
_lock = threading.Lock()


def subjects_of(index: Index, model: str) -> Subjects:
    theme, origin = index.theme, (index.store.token, model)
    with _lock:
        if theme.pk not in _held or _held[theme.pk].origin != origin:
            _held[theme.pk] = Subjects(origin)
        held = _held[theme.pk]
        newest = held.revision
        new = Subject.objects.filter(theme=theme, model=model, revision__gt=newest)
        for record, revision, packed in new.values_list("record", "revision", "vector").iterator():
            vector, (segment, row) = unpack(packed), divmod(record, SEGMENT)
            if segment not in held.blocks:
                held.blocks[segment] = np.full((SEGMENT, len(vector)), np.nan, np.float32)
            held.blocks[segment][row], newest = vector, max(newest, revision)
        held.revision = newest
        return held
