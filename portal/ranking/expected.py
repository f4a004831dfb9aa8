"""Which series have no open call but are expected to, and when. Only a series' latest record stands for it."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from portal.ranking.index import Index, Scores
from portal.store.estimates import estimates_in
from portal.store.models import Record

_ROW = np.dtype([("record", "i4"), ("start", "f8"), ("latest", "f8"), ("closes", "f8")])


def expected_days(index: Index, today: date) -> Scores:
    """By record id, the ordinal of the day that `estimates.current_estimate` gives; infinite with none."""

    def rows(start: int, end: int) -> Iterator[tuple[int, int, int, int]]:
        records = index.theme.records.filter(pk__gte=start, pk__lt=end, status=Record.Status.LISTED)
        for pk, outlook in records.filter(outlook__isnull=False).values_list("pk", "outlook"):
            assert outlook
            closes = date.fromisoformat(outlook["closes"]).toordinal()
            for each in estimates_in(outlook) if outlook["latest"] == pk else ():
                yield pk, each.start.toordinal(), each.latest.toordinal(), closes

    table = index.part(
        "estimates",
        lambda *ids: np.array(list(rows(*ids)), _ROW),
        lambda parts: np.concatenate([np.empty(0, _ROW), *parts]),
    )
    current = table[(table["latest"] >= today.toordinal()) & (table["closes"] < today.toordinal())]
    return index.least(current["record"], current["start"])
