"""Chooses a record's fields: corrections over its pages, and its pages over imported lists."""

from collections import defaultdict
from datetime import date
from typing import Any

from django.conf import settings
from django.db import transaction

from extraction.fields.field import Field as Found
from extraction.fields.field import Origin
from extraction.labels.dictionary import Dictionary, Entry, Role, label_key
from extraction.page.quotes import find_quote
from extraction.page.words import fold
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind
from extraction.values.places import Place, is_located
from extraction.values.quantities import Quantity
from extraction.values.rounds import round_key
from extraction.values.texts import sum_of, vector_from_bytes, vector_of
from portal.store import rules
from portal.store.facts import GivenBy, fact_of, same_fact
from portal.store.models import Change, Contents, Correction, Field, Geocoded, Page, Record, Statement, ThemeCounter
from portal.store.rules import Rules
from portal.store.signals import correction_overtaken

# A value with a label of its own is at least this sure; one from a sentence is not.
SURE = 0.78
FIRST_ROUND = "1"

Slot = tuple[str, str]
"""An attribute's key and a round."""


@transaction.atomic(savepoint=False)
def resolve_fields(record: Record, *, page_changed: bool = False, only_known: bool = False) -> None:
    """With `page_changed`, values that differ are news; with `only_known`, only those that had a value before."""
    counter = rules.lock(record.theme)
    known = rules.published(record.theme)
    pages = list(record.pages.all())
    fields = found_fields(record, pages, list(record.statements.all()), known)
    if page_changed:
        _note_changes(record, fields, known.dictionary, only_known)
    _apply_corrections(record, fields, known, page_changed)
    Field.objects.filter(record=record).delete()
    terms = Contents.objects.filter(page__in=pages).values_list("terms", flat=True)
    _save(record, pages, fields, list(terms), known, counter)


def resolve_new(page: Page, terms: bytes, known: Rules, counter: ThemeCounter) -> None:
    """A record that was just made for a page has nothing else to look up."""
    _save(page.record, [page], found_fields(page.record, [page], [], known), [terms], known, counter)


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
    if not record.series:
        record.name = next((page.name for page in pages if page.name), "") or record.name
    vectors = list(map(vector_from_bytes, terms))
    stated = " ".join([record.name, *record.tags, *(field.text for field in ordered if not field.page_id)])
    record.terms = sum_of([*vectors, *vectors, vector_of(stated)]).tobytes()
    record.checked_at = max((page.checked_at for page in pages), default=None)
    record.problem = next((page.problem for page in pages if page.problem), None if pages else record.problem)
    record.doubt, record.stale = _doubt(ordered, known.dictionary) if pages else 0, False
    counter.revision = record.revision = counter.revision + 1
    counter.save(update_fields=["revision"])
    record.save(update_fields=["name", "terms", "checked_at", "problem", "doubt", "stale", "revision"])


def found_fields(record: Record, pages: list[Page], statements: list[Statement], known: Rules) -> dict[Slot, Field]:
    """Unsaved fields, before corrections."""
    by_page: dict[str, dict[Page, list[Found]]] = defaultdict(lambda: defaultdict(list))
    for page in pages:
        for found in page.found:
            by_page[known.aliases.get(found.attribute, found.attribute)][page].append(found)
    stated: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        stated[known.aliases.get(statement.attribute, statement.attribute)].append(statement)
    fields: dict[Slot, Field] = {}
    for key in (*by_page, *(key for key in stated if key not in by_page)):
        entry = known.dictionary.by_key.get(key)
        if entry and entry.enabled:
            chosen = _with_statements(
                entry,
                _from_best_page(entry, by_page[key]) if key in by_page else [],
                stated.get(key, []),
            )
            number_rounds(entry, chosen)
            for field in chosen if settings.GEOCODER and entry.kind == Kind.PLACE else ():
                if not is_located(field.value) and (
                    answer := Geocoded.objects.filter(pk=Geocoded.key_of(field.text)).exclude(value=None).first()
                ):
                    field.value = answer.value
            fields |= {(key, field.round): field for field in chosen}
    return fields


def unsaved_field(found: Found, page: Page | None = None) -> Field:
    spans = [*found.label_spans, found.span]
    return Field(
        page=page,
        attribute=found.attribute,
        round_name=found.round,
        position=spans[0][0] if spans[0] else None,
        label=found.label or "",
        text=found.text,
        value=found.value,
        origin=found.origin,
        confidence=found.confidence,
    )


def _from_best_page(entry: Entry, by_page: dict[Page, list[Found]]) -> list[Field]:
    def merit(page: Page) -> tuple[object, ...]:
        found = by_page[page]
        if entry.kind == Kind.TEXT:
            return (max(each.text.count("\n") for each in found) > 2,) if entry.role == Role.LIST else ()
        valued = [each for each in found if (is_located(each.value) if entry.kind == Kind.PLACE else each.value)]
        # An extension is often announced on one page and forgotten on the others.
        extended = any(isinstance(each.value, DateValue) and each.value.replaces for each in valued)
        is_sure = any(each.confidence >= SURE for each in valued)
        return bool(valued), is_sure, extended, len(valued) if entry.role == Role.MAIN else 0

    page = max(by_page, key=merit)
    fields = [unsaved_field(found, page) for found in by_page[page]]
    for field in fields:
        field.attribute = entry.key
    return fields


def _with_statements(entry: Entry, fields: list[Field], statements: list[Statement]) -> list[Field]:
    stated = [
        Field(attribute=entry.key, text=s.text, value=s.value, origin=s.origin, confidence=0.8) for s in statements
    ]
    has_value = any(
        is_located(f.value) if entry.kind == Kind.PLACE else f.value or entry.kind == Kind.TEXT for f in fields
    )
    if not has_value:
        return stated or fields
    if entry.kind == Kind.TEXT:
        return fields
    for field in fields:
        if stated and (value := field.value):
            nearest = min(stated, key=lambda other: value.distance(other.value))
            stated.remove(nearest)
            if nearest.value and not same_fact(fact_of(field), fact_of(nearest)):
                field.beside = fact_of(nearest, GivenBy(nearest.origin))
    # A page may show only its current round; the list's other rounds still count.
    others = [field for field in stated if field.value and entry.role == Role.MAIN]
    return (
        sorted([*fields, *others], key=lambda field: field.value.start if field.value else date.min)
        if others and entry.kind == Kind.DATE
        else fields
    )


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


def number_rounds(entry: Entry, fields: list[Field]) -> None:
    """Give each of an attribute's fields a name that outlasts a change of its value or of the page's design."""
    taken: set[str] = set()
    for number, field in enumerate(fields, 1):
        by_label = entry.role in (Role.SIDE, Role.ANY) and entry.kind == Kind.DATE and len(fields) > 1
        name = (
            round_key(fold(field.round_name))
            or (label_key(field.label)[:120] if by_label and number > 1 else "")
            or str(number)
        )
        field.round = name if name not in taken else f"{name}-{number}"
        taken.add(field.round)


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
