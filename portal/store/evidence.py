"""What a record's pages and lists say, before corrections: the best evidence wins, and a rival is shown beside it."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from django.conf import settings

from extraction.fields.field import Field as Found
from extraction.labels.dictionary import Entry, Role, label_key
from extraction.page.words import fold
from extraction.values.dates import DateValue, is_undecided
from extraction.values.editions import read_name
from extraction.values.kinds import Kind, Value, read_value
from extraction.values.places import Place, is_located, names_a_spot
from extraction.values.quantities import Quantity
from extraction.values.rounds import round_key
from portal.store.facts import GivenBy, fact_of, same_fact
from portal.store.models import Field, Geocoded, Page, Record, Snapshot, Statement
from portal.store.rules import Rules

# A value with a label of its own is at least this sure; one from a sentence is not.
SURE = 0.78
_WORTH_OF_AGREEMENT = 0.05
_KINDS = {DateValue: Kind.DATE, Place: Kind.PLACE, Quantity: Kind.QUANTITY}

Slot = tuple[str, str]
"""An attribute's key and a round."""


@dataclass(eq=False)
class Answer:
    """What one page says of one attribute."""

    page: Page
    found: list[Found]
    changed_at: float = 0
    """When the page came to say this, if it said something else before."""
    is_kept: bool = False

    @property
    def valued(self) -> list[Found]:
        return [each for each in self.found if isinstance(each.value, DateValue) or _is_firm(each)]

    @property
    def confidence(self) -> float:
        return max((each.confidence for each in self.valued), default=0)

    @property
    def breadth(self) -> int:
        """Between equals, the page that says most is the call itself."""
        return len({each.attribute for each in self.page.found if each.value})

    def holds(self, other: "Answer") -> bool:
        """Whether it gives every value that the other gives."""
        return bool(other.valued) and all(
            any(same_fact(fact_of(own), fact_of(each)) for own in self.valued) for each in other.valued
        )


def found_fields(record: Record, pages: list[Page], known: Rules, *, is_new: bool = False) -> dict[Slot, Field]:
    """Unsaved fields. A record that `is_new` has no earlier copies or statements to look up."""
    answers = _answers(pages, known, [] if is_new else _copies(pages))
    year = read_name(record.found_name(pages)).year
    stated: dict[str, list[Statement]] = defaultdict(list)
    for statement in () if is_new else record.statements.all():
        stated[known.aliases.get(statement.attribute, statement.attribute)].append(statement)
    fields: dict[Slot, Field] = {}
    for key in dict.fromkeys([*answers, *stated]):
        entry = known.dictionary.by_key.get(key)
        if entry and entry.enabled:
            chosen = _with_statements(
                entry, _best_answer(entry, answers[key], year) if key in answers else [], stated[key]
            )
            for field in chosen:
                field.value = value_as(entry.kind, field.text, field.value) if field.value else None
            number_rounds(entry, chosen)
            for field in chosen if settings.GEOCODER and entry.kind == Kind.PLACE else ():
                field.value = _geocoded(field) or field.value
            fields |= {(key, field.round): field for field in chosen}
    return fields


def _geocoded(field: Field) -> Place | None:
    """The geocoder's point, in the country that the text names."""
    if is_located(field.value) or not names_a_spot(field.text):
        return None
    point = Geocoded.objects.filter(pk=Geocoded.key_of(field.text)).values_list("value", flat=True).first()
    return replace(point, country=getattr(field.value, "country", None)) if isinstance(point, Place) else None


def value_as(kind: Kind, text: str, value: Value | None) -> Value | None:
    """The value, or its text read again if the attribute's kind has changed since."""
    return value if value and _KINDS[type(value)] == kind else read_value(kind, text)


def _copies(pages: list[Page]) -> list[Snapshot]:
    return list(
        Snapshot.objects.filter(page__in=pages, state=Snapshot.State.ACCEPTED).only("page", "found", "taken_at")
    )


def _answers(pages: list[Page], known: Rules, copies: list[Snapshot]) -> dict[str, list[Answer]]:
    def by_key(found: list[Found]) -> dict[str, list[Found]]:
        groups = defaultdict(list)
        for each in found:
            groups[known.aliases.get(each.attribute, each.attribute)].append(each)
        return groups

    def says_something(key: str, found: list[Found]) -> bool:
        """The word "Closed" in place of a date says nothing of the date, but "TBA" does."""
        is_date = known.dictionary.by_key[key].kind == Kind.DATE
        return any(each.value or not is_date or is_undecided(each.text[:200]) for each in found)

    answers: dict[str, list[Answer]] = defaultdict(list)
    for page in pages:
        history = [
            (copy.taken_at.timestamp(), by_key(page.found if copy.pk == page.snapshot_id else copy.found))
            for copy in copies
            if copy.page_id == page.pk
        ]
        current = by_key(page.found)
        for key, found in current.items():
            changes = [at for (_, old), (at, new) in pairwise(history) if _differ(old.get(key, []), new.get(key, []))]
            answers[key].append(Answer(page, found, changed_at=max(changes, default=0)))
        for key in known.dictionary.leading_keys if len(history) > 1 else ():
            said = [old[key] for _, old in history if says_something(key, old.get(key, []))]
            if said and not says_something(key, current.get(key, [])):
                answers[key] = [each for each in answers[key] if each.page is not page]
                answers[key].append(Answer(page, said[-1], is_kept=True))
    return answers


def _differ(old: list[Found], new: list[Found]) -> bool:
    return len(old) != len(new) or not all(map(same_fact, map(fact_of, old), map(fact_of, new)))


def _last_day(found: list[Found]) -> int:
    return max((each.value.last_day.toordinal() for each in found if isinstance(each.value, DateValue)), default=0)


def _is_firm(found: Found) -> bool:
    return bool(found.value) and getattr(found.value, "is_located", True)


def _best_answer(entry: Entry, answers: list[Answer], year: int | None) -> list[Field]:
    def merit(answer: Answer) -> tuple[object, ...]:
        if entry.kind == Kind.TEXT:
            return entry.role == Role.LIST and any(
                each.text.count("\n") > 2 for each in answer.found
            ), answer.changed_at
        # An extension is often announced on one page and forgotten on the others.
        is_extended = any(isinstance(each.value, DateValue) and each.value.replaces for each in answer.valued)
        support = answer.confidence + _WORTH_OF_AGREEMENT * min(sum(other.holds(answer) for other in answers), 4)
        # A date that has just become "TBA" outranks the stale one of another page.
        counts = bool(answer.valued) or (entry.kind == Kind.DATE and answer.changed_at > 0 and is_open(answer))
        is_live = not answer.is_kept and not answer.page.is_gone
        return (
            counts,
            not is_left_over(answer),
            is_live,
            answer.changed_at * (not is_behind(answer)),
            answer.confidence >= SURE,
            is_extended,
            standing(answer),
            round(support, 2),
            answer.breadth,
        )

    def is_behind(answer: Answer) -> bool:
        """A list may be the first to tell of an extension, but does not overrule the call's own page otherwise."""
        own = [each for other in answers if not other.page.listed_on_id for each in other.valued]
        if not (answer.page.listed_on_id and own):
            return False
        return entry.role != Role.MAIN or _last_day(answer.valued) <= _last_day(own)

    def standing(answer: Answer) -> tuple[int, int]:
        """The call's own pages before lists. Of mails and files, the later deadline; of lists, the later list."""
        if answer.page.listed_on_id:
            return 0, answer.page.pk
        is_dated_copy = entry.role == Role.MAIN and answer.page.is_document and not answer.page.fetch_url
        return (1, _last_day(answer.valued)) if is_dated_copy else (2, 0)

    def is_left_over(answer: Answer) -> bool:
        """From the earlier edition's site that this one was copied from."""
        days = [each.value.last_day for each in answer.found if isinstance(each.value, DateValue)]
        return bool(year and days) and max(days).year < (year or 0) - (entry.role != Role.HEADLINE)

    def is_open(answer: Answer) -> bool:
        return any(each.confidence >= SURE and is_undecided(each.text[:200]) for each in answer.found)

    best = max(answers, key=merit)
    # A home page may show only the current round.
    if entry.role == Role.MAIN:
        fuller = (each for each in answers if each.holds(best) and each.confidence >= SURE and not each.is_kept)
        best = max([best, *fuller], key=lambda answer: len(answer.valued))
    fields = [unsaved_field(found, entry, best.page) for found in best.found]
    for field in fields:
        field.is_kept = best.is_kept
        if best.is_kept:
            field.position = None
    if entry.role in (Role.MAIN, Role.HEADLINE):
        _note_rivals(
            fields, [each for each in answers if each is not best and not (each.is_kept or is_left_over(each))]
        )
    return fields


def _note_rivals(fields: list[Field], others: list[Answer]) -> None:
    """A weak guess is no disagreement, and nor is the date that an extension says it replaced."""
    valued = [field for field in fields if field.value]
    replaced = {day for field in valued if isinstance(field.value, DateValue) for day in field.value.replaces}
    for rival in (each for answer in others for each in answer.valued if each.confidence >= SURE):
        value = rival.value
        assert value
        is_known = any(value.distance(field.value) == 0 or value.agrees(field.value) for field in valued)
        if valued and not is_known and not (isinstance(value, DateValue) and value.last_day in replaced):
            nearest = min(valued, key=lambda field: value.distance(field.value))
            nearest.beside = nearest.beside or fact_of(rival, GivenBy.PAGE)


def unsaved_field(found: Found, entry: Entry, page: Page | None = None) -> Field:
    spans = [*found.label_spans, found.span]
    return Field(
        page=page,
        attribute=entry.key,
        role=entry.role,
        round_name=found.round,
        position=spans[0][0] if spans[0] else None,
        label=found.label or "",
        text=found.text,
        value=found.value,
        origin=found.origin,
        confidence=found.confidence,
    )


def _with_statements(entry: Entry, fields: list[Field], statements: list[Statement]) -> list[Field]:
    stated = _fullest_list(entry, statements)
    has_value = any(
        is_located(f.value) if entry.kind == Kind.PLACE else f.value or entry.kind == Kind.TEXT for f in fields
    )
    if not has_value:
        return stated or fields
    if entry.kind == Kind.TEXT or entry.role == Role.SIDE:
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
        sorted(
            [*fields, *others], key=lambda field: field.value.start if isinstance(field.value, DateValue) else date.min
        )
        if others and entry.kind == Kind.DATE
        else fields
    )


def _fullest_list(entry: Entry, statements: list[Statement]) -> list[Field]:
    """What the list with the most values says. Where another list differs, that is shown beside."""
    lists: dict[str, list[Field]] = defaultdict(list)
    for each in statements:
        value = value_as(entry.kind, each.text, each.value)
        field = Field(attribute=entry.key, text=each.text, value=value, label=each.label, origin=each.origin)
        field.round_name, field.confidence = each.round_name, 0.8
        lists[each.origin].append(field)

    def fullness(origin: str) -> tuple[object, ...]:
        valued = sum(is_located(f.value) if entry.kind == Kind.PLACE else bool(f.value) for f in lists[origin])
        length = sum(len(field.text) for field in lists[origin]) if entry.kind == Kind.TEXT else 0
        return valued, origin == GivenBy.EARLIER_EDITION, length, origin == GivenBy.CCF_DEADLINES

    best, *others = [lists[origin] for origin in sorted(lists, key=fullness, reverse=True)] or [[]]
    for other in (other for other in others if len(other) == len(best) and entry.role in (Role.MAIN, Role.HEADLINE)):
        for field, rival in zip(best, other, strict=True):
            # Catalogues put one instant in different zones.
            if (
                field.value
                and rival.value
                and field.value.distance(rival.value) > (50 if entry.kind == Kind.PLACE else 1)
            ):
                field.beside = fact_of(rival, GivenBy(rival.origin))
    return best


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
