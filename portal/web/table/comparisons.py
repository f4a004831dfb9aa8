"""A few calls side by side, one fact a line. The page and its exports show the same lines."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind
from extraction.values.places import Place
from portal.ranking import closeness
from portal.ranking.query import DEADLINE, Query
from portal.ranking.selection import Selection
from portal.store import wording
from portal.store.estimates import is_edition_of
from portal.store.facts import FACT_KINDS
from portal.store.models import Record
from portal.store.records import record_json
from portal.web.subjects import tag_in_words
from portal.web.table import cells
from portal.web.table.columns import Head
from portal.web.table.rows import Row, row_of


@dataclass
class Item:
    """One value in a cell."""

    text: str
    marks: list[str] = field(default_factory=list)
    """What must go wherever the value goes, such as "estimate"."""
    notes: list[str] = field(default_factory=list)
    view: str | None = None
    """The address of its words."""

    def __str__(self) -> str:
        return " ".join([self.text, *(f"({each})" for each in (*self.marks, *self.notes))])


@dataclass
class Line:
    key: str
    title: str
    cells: list[list[Item]]


class Comparison:
    """`records` were loaded by the selection, so they hold only what its reader may see. `near` may give a place."""

    def __init__(self, selection: Selection, records: list[Record], near: Query) -> None:
        self.selection = selection
        heads = [Head(DEADLINE, _("Next deadline"), "deadline")] if selection.query.offers_deadline else []
        self.calls = [row_of(selection, record, heads, is_starred=False) for record in records]
        self.origin: Place | None = near.get("near") or selection.home
        self.origin_name = near.data["near"] if near.get("near") else wording.value_in_words(self.origin)
        self.lines = [line for line in self._lines() if any(line.cells)]

    def to_json(self) -> dict[str, Any]:
        return {
            "calls": [record_json(call.record) | {"title": call.name} for call in self.calls],
            "rows": list(map(asdict, self.lines)),
        }

    def csv_rows(self) -> Iterator[list[str]]:
        yield [_("Name"), *(call.name for call in self.calls)]
        for line in self.lines:
            yield [line.title, *("\n".join(map(str, cell)) for cell in line.cells)]
        yield [_("Source"), *(call.record.source for call in self.calls)]

    def _lines(self) -> Iterator[Line]:
        calls, dictionary = self.calls, self.selection.dictionary
        entries = [dictionary.by_key[key] for key in cells.in_order(dictionary, self.selection.attributes)]
        entries = [entry for entry in entries if entry.role != Role.SIDE]
        yield Line("called_off", _("Cancelled or postponed"), [_called_off(call) for call in calls])
        yield Line("next_deadline", _("Next deadline"), [_next_deadline(call) for call in calls])
        for entry in entries:
            if entry.kind == Kind.DATE and (entry.is_deadline or entry.is_leading or not dictionary.leading_keys):
                yield self._line(entry.key)
        yield Line("ranks", _("Rank"), [list(map(Item, call.record.ranks)) for call in calls])
        rates = [[Item(wording.acceptance_in_words(year)) for year in call.record.acceptance] for call in calls]
        yield Line("acceptance", _("Acceptance rate"), rates)
        yield Line("tags", _("Subject"), [[Item(tag_in_words(tag)) for tag in call.record.tags] for call in calls])
        yield from (self._line(entry.key) for entry in entries if entry.kind in FACT_KINDS)
        for key in (entry.key for entry in entries if entry.kind == Kind.PLACE):
            yield (places := self._line(key))
            if self.origin:
                yield self._distances(places, self.origin)

    def _line(self, key: str) -> Line:
        def items(call: Row) -> list[Item]:
            shown = cells.cell(call.record, key, self.selection.deadlines)
            return [_item(each, is_past=_stands_for_next(call)) for each in shown]

        return Line(key, str(self.selection.attributes[key]), list(map(items, self.calls)))

    def _distances(self, places: Line, origin: Place) -> Line:
        """Returns the line of distances, each with its place's marks, since it is no surer than that."""
        distance = closeness.by_place(self.selection.index, places.key, origin).reason
        found = [
            [Item(words, items[0].marks)] if items and (words := distance(call.record)) else []
            for call, items in zip(self.calls, places.cells, strict=True)
        ]
        return Line(f"distance.{places.key}", _("Distance from %(place)s") % {"place": self.origin_name}, found)


def _stands_for_next(call: Row) -> bool:
    return bool(call.estimate and not is_edition_of(call.record.outlook, call.estimate))


def _called_off(call: Row) -> list[Item]:
    is_off = call.record.called_off and not call.estimate
    return [Item(wording.called_off_in_words(call.record.called_off))] if is_off else []


def _next_deadline(call: Row) -> list[Item]:
    if call.estimate:
        words, span = wording.estimate_in_words(call.estimate), wording.range_in_words(call.estimate)
        first = _("first step by %(day)s") % {"day": wording.about_in_words(call.estimate.first)}
        return [Item(words, [_("estimate")], [span, *[first] * bool(call.estimate.lead)])]
    if not (shown := next((cell.shown for cell in call.cells), None)):
        return []
    item = _item(shown, is_past=False)
    item.notes = list(filter(None, (shown.title, shown.countdown, shown.warning)))
    return [item]


def _item(shown: cells.Shown, *, is_past: bool) -> Item:
    own = shown.field
    marks = list(dict.fromkeys([*wording.marks_of(own), *[_("last time")] * is_past]))
    # Of several amounts, only the words say which is whose.
    notes = [own.round_name, shown.words if own.unit and not isinstance(own.value, Place) else ""]
    notes += [] if own.is_lent else shown.flags
    text = wording.value_with_time(own.value) if own.value else ""
    return Item(text or shown.main, marks, list(filter(None, notes)), shown.href)
