"""Chooses a record's fields: corrections over its pages, and its pages over imported lists."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q

from extraction.fields.called_off import CalledOff
from extraction.fields.names import MAX_LENGTH
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.values.approximate import Approximate
from extraction.values.dates import DateValue
from extraction.values.editions import read_name
from extraction.values.kinds import Kind
from extraction.values.places import Place
from extraction.values.quantities import Quantity
from extraction.values.texts import sum_of, vector_from_bytes, vector_of
from portal.core import clock
from portal.store import rules
from portal.store.changes import state_of
from portal.store.choosing import Slot, found_fields
from portal.store.corrections import apply_corrections
from portal.store.derived_dates import derived_dates
from portal.store.event_ids import carried_ids
from portal.store.facts import GivenBy
from portal.store.models import Change, Contents, Field, Page, Record, Snapshot
from portal.store.privacy import mark_public, public_words, town_of
from portal.store.rules import Rules

FIRST_ROUND = "1"
# More than all missing attributes together, so that Review lists doubtful values first.
_DOUBT_FIRST = 10
_DOUBT_LAST = 0.05
_ENTERED = ["status", "series", "given_name", "denied_call_off", "listed_name", "link_problem"]
_TAGS = ["listed_tags", "given_tags", "dropped_tags"]
_HISTORY = ["name", "last_told", "change_cause", "changed_at", "event_ids", "revision"]
_DERIVED = [
    "series_key",
    "tags",
    "called_off",
    "terms",
    "is_public",
    "public_terms",
    "checked_at",
    "problem",
    "doubt",
    "stale",
    *_HISTORY,
]


@transaction.atomic(savepoint=False)
def resolve_fields(record: Record, cause: str = "") -> None:
    """Works the record's fields out anew. `cause` says why they may differ; with none, it was only read again."""
    revision = rules.next_revision(record.theme)
    known = rules.published(record.theme)
    # The caller's copy may be from before the lock.
    record.refresh_from_db(fields=[*_ENTERED, *_TAGS, *_HISTORY, "checked_at", "called_off"])
    former, pages = list(Field.objects.filter(record=record)), list(record.pages.all())
    before, former_name = state_of(record.called_off, former), record.name
    fields = {} if record.status == Record.Status.LIST else found_fields(record, pages, known)
    blank = apply_corrections(record, fields, known, source_changed=cause not in ("", Change.Cause.BACKFILL))
    fields |= derived_dates(fields, blank, known.dictionary)
    Field.objects.filter(record=record).delete()
    terms = {page: bytes(own) for page, own in Contents.objects.filter(page__in=pages).values_list("page", "terms")}
    private = set(Snapshot.objects.filter(page__in=pages, is_public=False).values_list("pk", flat=True))
    record.is_public = (
        not private and not record.statements.filter(Q(origin=GivenBy.HAND) | Q(is_private=True)).exists()
    )
    public = {page.pk for page in pages if page.snapshot_id not in private}
    mark_public(record, fields.values(), public)
    _save_fields(record, fields, known, {field.text: bytes(field.terms) for field in former})
    record.event_ids = carried_ids(record, former, fields.values())
    _describe(record, pages, list(fields.values()), {key for key, _ in blank}, known)
    _index_words(record, list(fields.values()), terms, public)
    if state_of(record.called_off, fields.values()) != before:
        if cause != Change.Cause.BACKFILL or record.last_told is None:
            record.change_cause = cause or record.change_cause
        record.last_told, record.changed_at = before if record.last_told is None else record.last_told, clock.now()
    elif record.name != former_name:
        record.changed_at = clock.now()
    record.change_cause = "" if record.last_told is None else record.change_cause
    _save_record(record, revision)


def resolve_new(page: Page, known: Rules, terms: bytes, field_terms: dict[str, bytes]) -> None:
    """Does what `resolve_fields` does for a record that was just made, which has nothing else to look up."""
    record = page.record
    fields = {} if record.status == Record.Status.LIST else found_fields(record, [page], known, is_new=True)
    fields |= derived_dates(fields, set(), known.dictionary)
    record.is_public = bool(page.snapshot and page.snapshot.is_public)
    mark_public(record, fields.values(), set())
    _save_fields(record, fields, known, field_terms)
    _describe(record, [page], list(fields.values()), set(), known)
    _index_words(record, list(fields.values()), {page.pk: terms}, set())
    _save_record(record, rules.next_revision(page.theme, pages=1))


def _save_fields(record: Record, fields: dict[Slot, Field], known: Rules, terms_by_text: dict[str, bytes]) -> None:
    keys = {key: order for order, key in enumerate(dict.fromkeys(key for key, _ in fields))}
    ordered = sorted(fields.values(), key=lambda field: keys[field.attribute])
    for order, field in enumerate(ordered):
        entry = known.dictionary.by_key[field.attribute]
        field.record, field.theme_id, field.order, field.role = record, record.theme_id, order, entry.role
        fill_ranking_columns(entry, field, terms_by_text.get(field.text))
    Field.objects.bulk_create(ordered)


def _describe(record: Record, pages: list[Page], fields: list[Field], blank: set[str], known: Rules) -> None:
    found_name = record.found_name(pages)
    # A catalogue's name goes on to describe the series.
    short_name = found_name.partition(": ")[0] if record.series else found_name
    # Everyone sees a name, so only a curator may take one from a private document.
    entry = known.dictionary.by_key.get(known.dictionary.name_key)
    own = (field for field in fields if entry and field.attribute == entry.key)
    texts = (field.text.strip() for field in own if field.is_public or (entry and entry.is_chosen_name))
    column_name = next(filter(None, texts), "").partition("\n")[0][:MAX_LENGTH]
    record.name, record.series_key = record.given_name or column_name or found_name, read_name(short_name).series_key
    kept_tags = (tag for tag in record.listed_tags if tag not in record.dropped_tags)
    record.tags = list(dict.fromkeys([*kept_tags, *record.given_tags]))
    record.called_off = _called_off(record, pages, fields)
    record.checked_at = max((page.checked_at for page in pages), default=record.checked_at)
    record.problem = next((page.problem for page in pages if page.problem), record.link_problem)
    record.doubt = _doubt(fields, blank, known.dictionary) if pages else 0


def _called_off(record: Record, pages: list[Page], fields: list[Field]) -> str:
    """Returns the latest cancellation or postponement, or "". New days end a postponement."""
    notices = [page for page in pages if page.called_off not in ("", record.denied_call_off)]
    new_days = {f.page_id for f in fields if f.role == Role.HEADLINE and getattr(f.value, "replaces", None)}
    if all(page.called_off == CalledOff.POSTPONED for page in notices):
        notices += [page for page in pages if notices and page.pk in new_days and page not in notices]
    latest = max(
        notices, key=lambda page: page.said_at or (page.snapshot and page.snapshot.taken_at) or 0, default=None
    )
    return latest.called_off if latest and latest.called_off != record.denied_call_off else ""


def _index_words(record: Record, fields: list[Field], terms: dict[int, bytes], public_pages: set[int]) -> None:
    """Sets the words that the record is found by. `terms` has each page's."""

    def summed(pages: Iterable[int], texts: Iterable[str]) -> bytes:
        vectors = [vector_from_bytes(terms[page]) for page in pages]
        return sum_of([*vectors, *vectors, vector_of(" ".join([record.name, *record.tags, *texts]))]).tobytes()

    # Whoever typed a correction may have added a remark.
    given = (field for field in fields if not field.page_id)
    texts = (town_of(each) if each.origin == GivenBy.CORRECTION and each.value else each.text for each in given)
    record.terms, record.public_terms = summed(terms, texts), b""
    if not record.is_public:
        shown = (field for field in fields if field.page_id not in public_pages)
        record.public_terms = summed(public_pages & terms.keys(), map(public_words, shown))


def _save_record(record: Record, revision: int) -> None:
    record.revision, record.stale = revision, False
    record.save(update_fields=_DERIVED)


def _doubt(fields: list[Field], blank: set[str], dictionary: Dictionary) -> float:
    """Returns how much a correction would teach: most for unsure values, then missing ones, then unsure facts."""
    present = {field.attribute for field in fields if field.value or field.terms or field.confidence == 1}
    unsure = sum(
        _DOUBT_LAST if dictionary.by_key[field.attribute].is_weighed else _DOUBT_FIRST + 1 - field.confidence
        for field in fields
        if field.is_doubtful
    )
    return round(unsure + 0.5 * len(missing_attributes(present | blank, fields, dictionary)), 2)


def missing_attributes(present: set[str], fields: Iterable[Field], dictionary: Dictionary) -> list[Entry]:
    """The headline attributes that are neither there nor excused by the fields, and a deadline if there is none."""
    present = present | dictionary.excused((field.attribute, field.value) for field in fields)
    deadlines = [entry for entry in dictionary.entries if entry.is_deadline and entry.enabled]
    wanted = [
        *([] if present & {entry.key for entry in deadlines} else deadlines[-1:]),
        *dictionary.with_role(Role.HEADLINE),
    ]
    return [entry for entry in wanted if entry.key not in present]


def fill_ranking_columns(entry: Entry, field: Field, terms: bytes | None = None) -> None:
    match field.value:
        case DateValue() as period:
            field.number, field.second_number = period.last_day.toordinal(), period.start.toordinal()
            field.instant = period.utc.timestamp() if period.utc else None
        case Approximate() as period:
            field.number, field.second_number = period.end.toordinal(), period.start.toordinal()
        case Place() as place:
            field.number, field.second_number = place.lat, place.lon
            field.unit, field.online = place.country or "", place.online
        case Quantity() as quantity:
            field.number, field.unit = quantity.amount, quantity.unit or ""
    if entry.kind == Kind.TEXT:
        field.terms = terms or vector_of(field.text).tobytes()
