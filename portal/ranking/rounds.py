"""Which of an attribute's several dates stands for a record, and what that round is called."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from extraction.labels.dictionary import Entry, Role
from extraction.values.kinds import Kind
from portal.ranking.deadlines import ends_of
from portal.ranking.index import Column, Index, Mask, column_of, fields_of, valued_fields
from portal.store.models import Field, Record

# Later than any date's timestamp.
_NEVER = 1e12


@dataclass(frozen=True)
class Rounds:
    """A record's current round is its next open one, or its last when all have passed.

    Attributes with the same number of dates in a record are taken to list the same rounds in the same order.
    """

    index: Index
    deadlines: list[str]
    now: datetime
    is_wanted: Callable[[str, Column], Mask]
    """Which of an attribute's rows are of a round that met the filters. Those come first."""

    def current(self, entry: Entry) -> Column:
        """The attribute's column, with one row a record."""
        rows = self._current_rows(entry, self._dates)
        return {name: self._dates(entry.key)[name][rows] for name in ("record", "number", "second")}

    def current_field(self, entry: Entry, record: Record) -> Field | None:
        """The same choice for one record, which need not be listed."""
        fields = valued_fields(record, entry.key, Kind.DATE)
        if len(fields) < 2:
            return next(iter(fields), None)
        return fields[self._current_rows(entry, lambda key: column_of(valued_fields(record, key, Kind.DATE)))[0]]

    def _dates(self, key: str) -> Column:
        return self.index.column(key, Kind.DATE)

    def _current_rows(self, entry: Entry, dates: Callable[[str], Column]) -> NDArray[np.intp]:
        column = dates(entry.key)
        several = np.flatnonzero(column["rounds"] > 1)
        ends = ends_of(column, self.now)[several]
        is_open = ends > self.now.timestamp()
        if entry.role == Role.MAIN and entry.key not in self.deadlines:
            # A notification that is still to come does not make its round open: the round's deadline does.
            is_paired, can_submit = self._by_deadline(column, several, list(map(dates, self.deadlines)))
            is_open = np.where(is_paired, can_submit, is_open)
        # Sorting leaves each record's rows where they are as a block, so its best takes the place of its first.
        is_unwanted = ~self.is_wanted(entry.key, column)[several]
        order = np.lexsort((np.where(is_open, ends, _NEVER - ends), is_unwanted, column["record"][several]))
        rows = np.arange(len(column["record"]))
        rows[several] = several[order]
        return rows[column["round"] == 0]

    def _by_deadline(self, column: Column, rows: NDArray[np.intp], deadlines: list[Column]) -> tuple[Mask, Mask]:
        """Which of the rows have a deadline of their own round, and which have one that is still to come."""
        is_paired, can_submit = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
        records, rounds, counts = (column[name][rows] for name in ("record", "round", "rounds"))
        for other in (other for other in deadlines if len(other["record"])):
            at = np.minimum(np.searchsorted(other["record"], records) + rounds, len(other["record"]) - 1)
            pairs = (other["record"][at] == records) & (other["rounds"][at] == counts)
            is_paired |= pairs
            can_submit |= pairs & (ends_of(other, self.now)[at] > self.now.timestamp())
        return is_paired, can_submit


def round_title(entry: Entry, record: Record, field: Field) -> str:
    """The page's name for the field's round, or else its number. Empty for an attribute's only field."""
    fields = fields_of(record, entry.key)
    if len(fields) < 2:
        return ""
    label = field.label if sum(other.label == field.label for other in fields) == 1 and entry.role != Role.MAIN else ""
    return field.round_name or label or _("Round %(number)s") % {"number": fields.index(field) + 1}
