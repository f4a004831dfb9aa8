"""Chooses a record's fields: corrections over its pages, and its pages over imported lists."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from extraction.fields.field import Origin
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.page.quotes import find_quote
from extraction.values.dates import DateValue
from extraction.values.editions import read_name
from extraction.values.kinds import Kind
from extraction.values.places import Place
from extraction.values.quantities import Quantity
from extraction.values.texts import sum_of, vector_from_bytes, vector_of
from portal.core.problems import Message
from portal.store import rules
from portal.store.evidence import Slot, found_fields
from portal.store.facts import GivenBy, fact_of, same_fact
from portal.store.models import Change, Contents, Correction, Field, Page, Record, ThemeCounter
from portal.store.rules import Rules
from portal.store.signals import correction_overtaken

FIRST_ROUND = "1"


@transaction.atomic(savepoint=False)
def resolve_fields(record: Record, *, page_changed: bool = False, only_known: bool = False) -> None:
    """With `page_changed`, values that differ are news; with `only_known`, only those that had a value before."""
    counter = rules.lock(record.theme)
    known = rules.published(record.theme)
    record.refresh_from_db(fields=["given_name", "listed_name", "link_problem", "tags"])
    pages = list(record.pages.all())
    fields = found_fields(record, pages, known)
    if page_changed:
        _note_changes(record, fields, known.dictionary, only_known)
    _apply_corrections(record, fields, known, page_changed)
    Field.objects.filter(record=record).delete()
    terms = Contents.objects.filter(page__in=pages).values_list("terms", flat=True)
    _save(record, pages, fields, list(terms), known, counter)


def resolve_new(page: Page, terms: bytes) -> None:
    """A record that was just made for a page has nothing else to look up."""
    record, known = page.record, rules.published(page.theme)
    _save(record, [page], found_fields(record, [page], known, is_new=True), [terms], known, rules.lock(page.theme))


def record_problem(record: Record, pages: Iterable[Page]) -> Message | None:
    return next((page.problem for page in pages if page.problem), record.link_problem)


def _save(
    record: Record, pages: list[Page], fields: dict[Slot, Field], terms: list[Any], known: Rules, counter: ThemeCounter
) -> None:
    ordered = [
        field for key in dict.fromkeys(key for key, _ in fields) for (other, _), field in fields.items() if other == key
    ]
    for order, field in enumerate(ordered):
        field.record, field.theme_id, field.order = record, record.theme_id, order
        fill_ranking_columns(known.dictionary.by_key[field.attribute], field)
    Field.objects.bulk_create(ordered)
    found_name = record.found_name(pages)
    record.name, record.series_key = record.given_name or found_name, read_name(found_name).series_key
    vectors = list(map(vector_from_bytes, terms))
    stated = " ".join([record.name, *record.tags, *(field.text for field in ordered if not field.page_id)])
    record.terms = sum_of([*vectors, *vectors, vector_of(stated)]).tobytes()
    record.checked_at = max((page.checked_at for page in pages), default=record.checked_at)
    record.problem = record_problem(record, pages)
    record.doubt, record.stale = _doubt(ordered, known.dictionary) if pages else 0, False
    counter.revision = record.revision = counter.revision + 1
    counter.save(update_fields=["revision"])
    record.save(update_fields=["name", "series_key", "terms", "checked_at", "problem", "doubt", "stale", "revision"])


def _note_changes(record: Record, fields: dict[Slot, Field], dictionary: Dictionary, only_known: bool) -> None:
    before = {
        (field.attribute, field.round): field.beside if field.origin == GivenBy.CORRECTION else fact_of(field)
        for field in record.fields.all()
    }
    corrected = {
        (each.attribute, each.round): each.found_then for each in record.corrections.filter(undone_at=None, text="")
    }
    before = corrected | before
    has_roles = bool(dictionary.with_role(Role.MAIN))
    for (key, round_name), field in fields.items():
        old = before.get((key, round_name))
        matters = dictionary.by_key[key].role in (Role.MAIN, Role.HEADLINE) or not has_roles
        was_known = any(same_fact(fact, fact_of(field)) for (other, _), fact in before.items() if other == key)
        if matters and field.value and not was_known and ((old and old.value) or not only_known):
            Change.objects.create(record=record, attribute=key, round=round_name, old=old, new=fact_of(field))


def _apply_corrections(record: Record, fields: dict[Slot, Field], known: Rules, page_changed: bool) -> None:
    latest: dict[Slot, Correction] = {}
    for correction in record.corrections.filter(undone_at=None):
        latest[known.aliases.get(correction.attribute, correction.attribute), correction.round] = correction
    for slot, correction in latest.items():
        entry, found = known.dictionary.by_key.get(slot[0]), fields.get(slot)
        if not entry or not entry.enabled:
            continue
        text = (
            Contents.objects.filter(page=correction.page_id).values_list("text", flat=True).first()
            if correction.context
            else None
        )
        place = find_quote(text, correction.text, *(correction.context or ())) if text else None
        if (
            page_changed
            and not correction.overtaken
            and _is_overtaken(correction, found, lost_place=bool(text) and not place)
        ):
            correction.overtaken = True
            correction.save(update_fields=["overtaken"])
            correction_overtaken.send(Correction, correction=correction)
        if correction.text:
            fields[slot] = Field(
                attribute=entry.key,
                round=correction.round,
                round_name=found.round_name if found else "",
                page_id=correction.page_id if place else None,
                position=place.start if place else found.position if found else None,
                label=found.label if found else "",
                text=correction.text,
                value=correction.value,
                origin=GivenBy.CORRECTION,
                confidence=0.5 if correction.overtaken else 1,
                beside=found and fact_of(found, GivenBy.PAGE),
            )
        # Calling a value wrong says nothing of the one that the page gives later.
        elif not correction.overtaken:
            fields.pop(slot, None)


def _is_overtaken(correction: Correction, found: Field | None, *, lost_place: bool) -> bool:
    now = fact_of(found) if found else None
    agrees = bool(now) and same_fact(now, fact_of(correction))
    return not agrees and (lost_place or not same_fact(now, correction.found_then))


def _doubt(fields: list[Field], dictionary: Dictionary) -> float:
    """Unsure values teach most, then missing main ones."""
    surest: dict[str, float] = {}
    for field in fields:
        if field.value or dictionary.by_key[field.attribute].kind == Kind.TEXT:
            surest[field.attribute] = max(surest.get(field.attribute, 0), field.confidence)
    unsure = sum(1.5 * (1 - field.confidence) + 0.3 for field in fields if is_doubtful(field, dictionary))
    return round(unsure + 0.5 * len(missing_attributes(set(surest), dictionary)), 2)


def is_doubtful(field: Field, dictionary: Dictionary) -> bool:
    entry = dictionary.by_key.get(field.attribute)
    matters = entry and (
        entry.role in (Role.MAIN, Role.HEADLINE) or field.origin in (Origin.LEARNER, Origin.GROWN, GivenBy.CORRECTION)
    )
    return bool(matters) and field.confidence < 0.72


def missing_attributes(present: set[str], dictionary: Dictionary) -> list[Entry]:
    """The headline attributes that are not there, and a deadline if there is none."""
    deadlines = [entry for entry in dictionary.entries if entry.is_deadline and entry.enabled]
    wanted = [
        *([] if present & {entry.key for entry in deadlines} else deadlines[-1:]),
        *dictionary.with_role(Role.HEADLINE),
    ]
    return [entry for entry in wanted if entry.key not in present]


def fill_ranking_columns(entry: Entry, field: Field) -> None:
    match field.value:
        case DateValue() as period:
            field.number, field.second_number = period.last_day.toordinal(), period.start.toordinal()
            field.instant = period.utc.timestamp() if period.utc else None
        case Place() as place:
            field.number, field.second_number = place.lat, place.lon
            field.unit, field.online = place.country or "", place.online
        case Quantity() as quantity:
            field.number, field.unit = quantity.amount, quantity.unit or ""
    if entry.kind == Kind.TEXT:
        field.terms = vector_of(field.text).tobytes()
