"""A record as a row: two lines to take in at a glance, and all the rest to open under them."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind
from portal.ranking.chances import ends_at
from portal.ranking.index import fields_of
from portal.ranking.selection import Selection
from portal.store import names, wording
from portal.store.estimates import Estimate, is_edition_of
from portal.store.models import Field, Record
from portal.web.table import cells
from portal.web.table.cells import Shown
from portal.web.table.columns import Head, is_next_deadline


@dataclass
class Cell:
    head: Head
    shown: Shown | None = None
    more: int = 0
    """How many other values the opened row has."""
    estimate: Estimate | None = None
    is_of_last_edition: bool = False


@dataclass
class Row:
    record: Record
    name: str
    why: str
    is_pinned: bool
    is_starred: bool
    is_closed: bool
    can_plan: bool
    estimate: Estimate | None
    cells: list[Cell] = field(default_factory=list)
    summary: list[Cell] = field(default_factory=list)
    details: list[tuple[str, list[Shown]]] = field(default_factory=list)


def row_of(selection: Selection, record: Record, heads: list[Head], *, is_starred: bool) -> Row:
    is_pinned, is_indexed = record is selection.pinned, record.pk < selection.index.size
    status = selection.open_status
    estimate = None if is_pinned else selection.estimate_of(record)
    row = Row(
        record,
        names.next_name(record, estimate) if estimate else names.short_name(record),
        why=selection.round_title if is_pinned else selection.ranking.reason(record),
        is_pinned=is_pinned,
        is_starred=is_starred,
        is_closed=is_indexed and status.is_dated[record.pk] and not status.is_open[record.pk] and not estimate,
        can_plan=is_indexed and selection.has_plans and bool(selection.is_live[record.pk]),
        estimate=estimate,
    )
    is_past = bool(estimate and not is_edition_of(record.outlook, estimate))
    for head in heads:
        if is_next_deadline(selection, head.key):
            row.cells.append(Cell(head, estimate=estimate) if estimate else _next_deadline(selection, record, head))
        else:
            row.cells.append(_cell(selection, record, head))
            row.cells[-1].is_of_last_edition = is_past and head.kind != Kind.TEXT
    entries = [entry for entry in selection.dictionary.entries if entry.key in selection.attributes]
    for entry in entries:
        if (attribute := selection.attributes[entry.key]).in_summary:
            cell = _cell(selection, record, Head(entry.key, str(attribute), entry.kind))
            row.summary += [cell] if cell.shown and (cell.shown.field.value or entry.kind == Kind.TEXT) else []
    leading = [entry.key for entry in entries if entry.role == Role.LIST or entry.is_leading or entry.is_weighed]
    for key in cells.in_order(
        selection.dictionary, {*leading, *(head.key for head in heads)} & selection.attributes.keys()
    ):
        if shown := cells.cell(record, key, selection.deadlines):
            row.details.append((str(selection.attributes[key]), shown))
    return row


def _cell(selection: Selection, record: Record, head: Head) -> Cell:
    """The round that the row is ranked by, or else its current one."""
    entry, fields = selection.dictionary.by_key[head.key], [each for each in fields_of(record, head.key) if each.text]
    if not fields:
        return Cell(head)
    current = selection.rounds.current_field(entry, record) if entry.kind == Kind.DATE else None
    if record is selection.pinned and head.key == selection.key:
        current = selection.ranking.reference or current
    shown = cells.show(record, current or fields[0], is_deadline=head.key in selection.deadlines)
    shown.title = shown.field.round_name or (shown.field.label if entry.role == Role.SIDE else "")
    shown.warning = _earlier_step(selection, record, shown.field) if head.key in selection.deadlines else ""
    return Cell(head, shown, more=len(fields) - 1 if entry.kind != Kind.TEXT else 0)


def _next_deadline(selection: Selection, record: Record, head: Head) -> Cell:
    """The next one, or else the last."""

    def end_of(item: Field) -> float:
        return ends_at(item, selection.now) or 0

    fields = [item for key in selection.deadlines for item in fields_of(record, key) if item.text]
    dated = sorted((item for item in fields if item.number), key=end_of)
    coming = [item for item in dated if end_of(item) > selection.now.timestamp()]
    if not (chosen := next(iter(coming or dated[::-1] or fields), None)):
        return Cell(head)
    shown = cells.show(record, chosen, is_deadline=True)
    shown.title = f"{selection.attributes.get(chosen.attribute, '')} {chosen.round_name}".strip()
    shown.warning = _earlier_step(selection, record, chosen)
    return Cell(head, shown, more=max(len(coming) - 1, 0))


def _earlier_step(selection: Selection, record: Record, deadline: Field) -> str:
    """A warning for an open deadline whose round closes sooner, or has closed: its countdown alone would mislead."""
    now, end = selection.now, ends_at(deadline, selection.now)
    if not end or end <= now.timestamp():
        return ""
    others = (item for key in selection.deadlines if key != deadline.attribute for item in fields_of(record, key))
    earlier = [
        (at, item) for item in others if item.round == deadline.round and (at := ends_at(item, now)) and at < end
    ]
    if not earlier:
        return ""
    at, first = min(earlier, key=lambda pair: pair[0])
    title = selection.attributes.get(first.attribute, "")
    if at <= now.timestamp():
        return _("%(title)s has passed") % {"title": title}
    return f"{title}: {wording.field_in_words(first)}"
