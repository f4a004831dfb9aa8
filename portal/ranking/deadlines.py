"""Every listed record's chances as arrays: which calls are open, and when each next closes."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import groupby
from operator import itemgetter

import numpy as np
from django.db.models import BooleanField, ExpressionWrapper, Q
from django.utils import timezone
from numpy.typing import NDArray

from extraction.fields.called_off import CalledOff
from extraction.values.kinds import Kind
from portal.ranking.chances import end_of_day
from portal.ranking.index import Column, Index, Mask, Scores
from portal.store.estimates import estimates_in
from portal.store.series import Steps, in_rounds

# A row for each real deadline, and for each estimate's first step. `closes` is an estimate's series' last real day.
_ROW = np.dtype(
    [("record", "i4"), ("round", "i8"), ("day", "f8"), ("number", "f8"), ("instant", "f8"), ("closes", "f8")]
)


class Deadlines:
    """Rounds are numbered as `own_chances` orders them, the real and the estimated each from 0."""

    def __init__(self, index: Index, steps: Steps, now: datetime) -> None:
        self.index, self.keys, self.now, self.today = index, steps.deadlines, now, timezone.localdate(now).toordinal()
        self._rows = rows = index.part(("chances", *self.keys), self._load, _joined)
        self._ends, self._is_real = ends_of(rows, now), np.isnan(rows["closes"])
        self._is_coming = (self._ends > now.timestamp()) & ~(rows["closes"] >= self.today)
        has_deadline, takes_more = self._having(self._is_real), self._having(self._is_real & self._is_coming)
        event = index.column(steps.event, Kind.DATE)
        is_before_event = index.mask(event["record"][event["second"] > self.today])
        self.is_dated = (has_deadline | index.mask(event["record"])) & bool(self.keys)
        self.is_ahead = takes_more | (~has_deadline & is_before_event) | (not self.keys)
        """With no deadline known, a call is ahead until its event. A theme with no deadlines is all ahead."""
        self.is_open = self.is_ahead & ~index.mask(index.marked().get(("called_off", CalledOff.CANCELLED), ()))
        self.is_expected = self._having(~self._is_real & self._is_coming) & ~(takes_more & self.is_open)
        """It is the latest record of a series that has no real deadline ahead, but an estimate."""

    def rounds(self, estimated: Mask) -> Column:
        """A row for each round: `number` is its next step's day, and `at` when that ends.

        The `estimated` records have their estimates. A passed round has no day, but a closed call keeps its last.
        """
        kept = np.isin(self._rows["record"], np.flatnonzero(estimated)) != self._is_real
        records, rounds, days = (self._rows[name][kept] for name in ("record", "round", "day"))
        ends, is_coming = self._ends[kept], self._is_coming[kept]
        counts = np.zeros(records.max(initial=0) + 1, np.int64)
        np.maximum.at(counts, records, rounds + 1)
        firsts, last = np.cumsum(counts) - counts, np.full(len(counts), -np.inf)
        np.maximum.at(last, records, ends)
        places, shown = firsts[records] + rounds, is_coming | (ends == last[records])
        # An approximate deadline whose earliest day has passed may be any day now.
        days = np.where(is_coming & (days < self._rows["number"][kept]), np.maximum(days, self.today), days)
        ends = np.where(days < self._rows["number"][kept], end_of_day(days, self.now), ends)
        number, at = np.full(counts.sum(), np.nan), np.full(counts.sum(), np.inf)
        np.fmin.at(number, places[shown], days[shown])
        np.fmin.at(at, places[is_coming], ends[is_coming])
        owners = np.repeat(np.arange(len(counts)), counts)
        rounds = np.arange(len(owners)) - firsts[owners]
        return {"record": owners, "round": rounds, "rounds": counts[owners], "number": number, "at": at}

    def _having(self, rows: Mask) -> Mask:
        return self.index.mask(self._rows["record"][rows])

    def _load(self, start: int, end: int) -> NDArray[np.void]:
        return np.array([*self._real(start, end), *self._estimated(start, end)], _ROW)

    def _real(self, start: int, end: int) -> Iterator[tuple[float, ...]]:
        fields = self.index.fields(None, start, end).filter(attribute__in=self.keys, value__has_key="start")
        is_rough = ExpressionWrapper(Q(value__has_key="approximate"), BooleanField())
        rows = fields.values_list("record", "number", "second_number", "instant", is_rough, "attribute")
        for record, group in groupby(rows, itemgetter(0)):
            own = list(group)
            kinds = [[row for row in own if row[-1] == key] for key in self.keys]
            for number, steps in enumerate(in_rounds(kinds, lambda row: date.fromordinal(int(row[1])))):
                for _record, last, first, instant, rough, _key in steps:
                    yield record, number, first if rough else last, last, instant or np.nan, np.nan

    def _estimated(self, start: int, end: int) -> Iterator[tuple[float, ...]]:
        for pk, outlook in self.index.records(start, end).filter(outlook__isnull=False).values_list("pk", "outlook"):
            if outlook and outlook["latest"] == pk:
                closes = date.fromisoformat(outlook["closes"]).toordinal()
                for number, each in enumerate(estimates_in(outlook)):
                    yield pk, number, each.first.toordinal(), each.first.toordinal(), np.nan, closes


def next_rounds(size: int, rounds: Column, is_wanted: Mask) -> tuple[Scores, NDArray[np.int64]]:
    """By record id, when its next step ends, and of which round: a wanted open one, any open one, or the last."""
    order = np.lexsort((-rounds["round"], rounds["at"], ~is_wanted | np.isinf(rounds["at"]), rounds["record"]))
    best = order[(rounds["round"] == 0) & (rounds["record"] < size)]
    at, numbers = np.full(size, np.inf), np.full(size, -1)
    at[rounds["record"][best]], numbers[rounds["record"][best]] = rounds["at"][best], rounds["round"][best]
    return at, numbers


def ends_of(column: Column, now: datetime) -> Scores:
    """When each of a column's dates ends."""
    return np.where(np.isnan(column["instant"]), end_of_day(column["number"], now), column["instant"])


def _joined(segments: list[NDArray[np.void]]) -> Column:
    rows = np.concatenate([np.empty(0, _ROW), *segments])
    return {name: np.ascontiguousarray(rows[name]) for name in _ROW.names or ()}
