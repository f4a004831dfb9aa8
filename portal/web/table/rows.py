"""A record as a row: two lines to take in at a glance, and all the rest to open under them."""

from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind
from portal.ranking.chances import Chance, ends_at, own_chances
from portal.ranking.index import fields_of
from portal.ranking.selection import Selection
from portal.store import names, wording
from portal.store.estimates import Estimate
from portal.store.models import Field, Record
from portal.web.table import cells
from portal.web.table.cells import Shown
from portal.web.table.columns import Head, is_next_deadline, is_of_last_edition, repeats_name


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
    status = selection.status
    chance = selection.chance_of(record)
    estimate = chance.estimate if chance else None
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
    for head in heads:
        if is_next_deadline(selection, head.key):
            row.cells.append(_next_deadline(selection, record, chance, head))
        elif (estimate and is_of_last_edition(record, estimate, head.kind)) or _adds_nothing(selection, record, head):
            row.cells.append(Cell(head))
        else:
            row.cells.append(cell := _cell(selection, record, head))
            # The reason under the name may have named the clicked round already.
            if head.is_active and cell.shown and cell.shown.title in row.why.split(" · "):
                cell.shown.title = ""
    entries = [entry for entry in selection.dictionary.entries if entry.key in selection.attributes]
    for entry in entries:
        if (attribute := selection.attributes[entry.key]).in_summary:
            cell = _cell(selection, record, Head(entry.key, str(attribute), entry.kind))
            cell.is_of_last_edition = bool(estimate and is_of_last_edition(record, estimate, Kind.DATE))
            row.summary += [cell] if cell.shown and (cell.shown.field.value or entry.kind == Kind.TEXT) else []
    leading = [entry.key for entry in entries if entry.role == Role.LIST or entry.is_leading or entry.is_weighed]
    for key in cells.in_order(
        selection.dictionary, {*leading, *(head.key for head in heads)} & selection.attributes.keys()
    ):
        if shown := cells.cell(record, key, selection.deadlines):
            row.details.append((str(selection.attributes[key]), shown))
    return row


def _adds_nothing(selection: Selection, record: Record, head: Head) -> bool:
    """Whether the cell would only repeat the row's name, in a column that nobody asked for."""
    is_asked = head.is_active or head.is_filtered or selection.chosen_columns
    return not is_asked and all(repeats_name(record, each) for each in fields_of(record, head.key))


def _cell(selection: Selection, record: Record, head: Head) -> Cell:
    """Returns the cell for the round that the row is ranked by, or else for its current one."""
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


def _next_deadline(selection: Selection, record: Record, chance: Chance | None, head: Head) -> Cell:
    """Returns the cell for the chance's next step, or else its last. With no chance, it has the page's words."""
    if chance and chance.estimate:
        return Cell(head, estimate=chance.estimate)
    fields = [item for key in selection.deadlines for item in fields_of(record, key) if item.text]
    chosen = chance.next_step(selection.now) or chance.deadlines[-1] if chance else next(iter(fields), None)
    if not chosen:
        return Cell(head)
    shown = cells.show(record, chosen, is_deadline=True)
    shown.title = f"{selection.attributes.get(chosen.attribute, '')} {chosen.round_name}".strip()
    shown.warning = _earlier_step(selection, record, chosen)
    coming = [item for item in fields if item != chosen and ends_at(item, selection.now) > selection.now.timestamp()]
    return Cell(head, shown, more=len(coming))


def _earlier_step(selection: Selection, record: Record, deadline: Field) -> str:
    """Returns a warning if an open deadline's round has an earlier step, since its countdown alone would mislead."""
    now, chances = selection.now, own_chances(record, selection.steps)
    first = next((each.deadlines[0] for each in chances if deadline in each.deadlines), deadline)
    if not (ends_at(deadline, now) > max(now.timestamp(), ends_at(first, now))):
        return ""
    title = selection.attributes.get(first.attribute, "")
    if ends_at(first, now) <= now.timestamp():
        return _("%(title)s has passed") % {"title": title}
    return f"{title}: {wording.field_in_words(first)}"
