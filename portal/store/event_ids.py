"""The ids of a record's dates, by which calendars and plans know a date again after it has changed."""

from collections.abc import Iterable
from itertools import product

from extraction.labels.dictionary import Role
from portal.store.estimates import Estimate
from portal.store.models import Field, Record


def event_id(record: Record, field: Field) -> str:
    """From its attribute and round, unless it has taken over the id of an estimate or came from another round."""
    return record.event_ids.get(_slot(field)) or f"{record.uid}/{_slot(field)}"


def carried_ids(record: Record, former: Iterable[Field], fields: Iterable[Field]) -> dict[str, str]:
    """The record's `event_ids` once its fields replace the former. Round 2 is the first when round 1 is dropped."""
    old, new = ([f for f in each if f.role == Role.MAIN and f.number] for each in (former, fields))
    ids = dict(record.event_ids)
    for key in {field.attribute for field in new}:
        before, after = ([field for field in each if field.attribute == key] for each in (old, new))
        kept = _matched(record, before, after)
        for field in after:
            own = event_id(record, field)
            ids[_slot(field)] = kept.get(field.round) or (f"{own}/{record.revision}" if own in kept.values() else own)
    return {slot: own for slot, own in ids.items() if own != f"{record.uid}/{slot}"}


def inherited_ids(rounds: list[list[Field]], estimates: list[Estimate]) -> dict[str, str]:
    """The ids that a newly announced edition's rounds take over, each from the nearest estimate."""
    ids: dict[str, str] = {}
    pairs = sorted(product(rounds, estimates), key=lambda p: abs((p[0][-1].number or 0) - p[1].start.toordinal()))
    for deadlines, estimate in pairs:
        if _slot(deadlines[-1]) not in ids and estimate.id not in ids.values():
            ids |= {_slot(deadlines[0]): estimate.first_id} | {_slot(deadlines[-1]): estimate.id}
    return ids


def _matched(record: Record, before: list[Field], after: list[Field]) -> dict[str, str]:
    """By round, the id of the former field with the same day; else of the same round, or else the nearest."""

    def unlikeness(pair: tuple[Field, Field]) -> tuple[bool, bool, float]:
        days = abs((pair[0].number or 0) - (pair[1].number or 0))
        return bool(days), len(before) == len(after) and pair[0].round != pair[1].round, days

    kept: dict[str, str] = {}
    for old, new in sorted(product(before, after), key=unlikeness):
        if new.round not in kept and event_id(record, old) not in kept.values():
            kept[new.round] = event_id(record, old)
    return kept


def _slot(field: Field) -> str:
    return f"{field.attribute}/{field.round}"
