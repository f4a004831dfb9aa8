"""Lays corrections over a record's found fields."""

from extraction.labels.dictionary import Entry
from extraction.page.document import Span
from extraction.page.quotes import find_quote
from extraction.values.dates import DateValue
from extraction.values.kinds import Value
from portal.core import clock
from portal.store.choosing import Slot
from portal.store.claims import value_as
from portal.store.facts import Fact, GivenBy, fact_of, same_fact
from portal.store.models import Change, Contents, Correction, Field, Record
from portal.store.rules import Rules
from portal.store.signals import correction_overtaken

SAME_ROUND_DAYS = 60


def corrections_in_force(record: Record, fields: dict[Slot, Field], known: Rules) -> dict[Slot, Correction]:
    """The latest for each field. `fields` are the found ones."""
    own: dict[Slot, Correction] = {}
    inherited: dict[Slot, Correction] = {}
    for correction in record.corrections.filter(undone_at=None, is_proposal=False):
        if survivor := known.aliases.get(correction.attribute):
            # Its attribute was since merged. It applies only to a blank, or to the value that it corrected.
            rivals = {slot: field for slot, field in fields.items() if slot[0] == survivor}
            slots = [slot for slot, field in rivals.items() if same_fact(fact_of(field), correction.found_then)]
            inherited |= dict.fromkeys(slots[:1] if rivals else [(survivor, correction.round)], correction)
        else:
            own[_slot_of(correction, fields)] = correction
    return {
        slot: correction
        for slot, correction in (inherited | own).items()
        if (entry := known.dictionary.by_key.get(slot[0])) and entry.enabled
    }


def apply_corrections(record: Record, fields: dict[Slot, Field], known: Rules, *, source_changed: bool) -> set[Slot]:
    """Returns the fields that someone has said are rightly blank."""
    blank = set()
    for slot, correction in corrections_in_force(record, fields, known).items():
        entry, found = known.dictionary.by_key[slot[0]], fields.get(slot)
        said = Fact(correction.text, value_as(entry, correction.text, correction.value))
        if correction.confirms and found and same_fact(fact_of(found), said):
            found.confidence, found.beside = 1, None
            continue
        # One that knows its place in the page stands in, as a correction does, until the page gives another value.
        if correction.confirms and not correction.context:
            continue
        page_text = _page_text(correction)
        place = find_quote(page_text, correction.text, *(correction.context or ())) if page_text else None
        now = fact_of(found) if found else None
        if source_changed and correction.confirms and now and not same_fact(now, correction.found_last):
            correction.undone_at = clock.now()
            correction.save(update_fields=["undone_at"])
            continue
        if source_changed:
            _note_if_overtaken(correction, said, now, lost_place=bool(page_text) and not place)
        if now != correction.found_last:
            correction.found_last = now
            correction.save(update_fields=["found_last"])
        if correction.text:
            fields[slot] = _corrected_field(entry, slot, correction, said, found, place)
        # Calling a value wrong says nothing of the one that the page gives later.
        elif not correction.overtaken:
            fields.pop(slot, None)
            blank.add(slot)
    return blank


def nearest_round(fields: dict[Slot, Field], key: str, value: Value | None) -> Slot | None:
    """The attribute's field whose date could have been moved to this one."""
    gaps = {
        slot: value.distance(field.value)
        for slot, field in fields.items()
        if slot[0] == key and isinstance(value, DateValue)
    }
    return min((slot for slot, gap in gaps.items() if gap <= SAME_ROUND_DAYS), key=gaps.__getitem__, default=None)


def _slot_of(correction: Correction, fields: dict[Slot, Field]) -> Slot:
    """A page may come to name its rounds, or put one before. The correction stays with the value that it corrected."""
    own, then = (correction.attribute, correction.round), correction.found_then
    if then is None or (own in fields and same_fact(fact_of(fields[own]), then)):
        return own
    same = (slot for slot, field in fields.items() if slot[0] == own[0] and same_fact(fact_of(field), then))
    return next(same, None) or (own if own in fields else nearest_round(fields, own[0], then.value) or own)


def _page_text(correction: Correction) -> str | None:
    texts = Contents.objects.filter(page=correction.page_id).values_list("text", flat=True)
    return texts.first() if correction.context else None


def _note_if_overtaken(correction: Correction, said: Fact, now: Fact | None, *, lost_place: bool) -> None:
    """A value that only an edit of the dictionary changed was already found last time."""
    agrees = same_fact(now, said) if said.text else now is None
    was_overtaken, has_moved = correction.overtaken, not same_fact(now, correction.found_last)
    differs = (was_overtaken or has_moved) and not same_fact(now, correction.found_then)
    correction.overtaken = not agrees and (lost_place or differs)
    correction.save(update_fields=["overtaken"])
    if has_moved:
        slot = {"record": correction.record, "attribute": correction.attribute, "round": correction.round}
        Change.objects.create(**slot, old=correction.found_last, new=now, cause=Change.Cause.HIDDEN)
    if correction.overtaken and (has_moved or not was_overtaken):
        correction_overtaken.send(Correction, correction=correction)


def _corrected_field(
    entry: Entry, slot: Slot, correction: Correction, said: Fact, found: Field | None, place: Span | None
) -> Field:
    return Field(
        attribute=entry.key,
        round=slot[1],
        round_name=found.round_name if found else "",
        page_id=correction.page_id if place else None,
        position=place.start if place else found.position if found else None,
        label=found.label if found else "",
        text=said.text,
        value=said.value,
        origin=GivenBy.CORRECTION,
        confidence=0.5 if correction.overtaken else 1,
        beside=found and fact_of(found, GivenBy.PAGE),
    )
