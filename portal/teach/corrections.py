"""Making and undoing corrections."""

from itertools import count, islice, zip_longest

from django.contrib.auth.models import User
from django.db import transaction

from attrdict.models import Attribute
from extraction.page.document import Span
from extraction.page.quotes import context_of, find_quote
from extraction.values.dates import is_undecided, read_date
from extraction.values.kinds import Kind, Value
from extraction.values.places import read_typed_place
from extraction.values.quantities import read_quantity
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.parsers import shared_parsers
from portal.store import rules
from portal.store.evidence import found_fields
from portal.store.facts import fact_of
from portal.store.models import Correction, Page, Record
from portal.store.resolving import FIRST_ROUND, resolve_fields
from portal.store.snapshots import raw_of
from portal.teach.pointing import Pointed, describe

MAX_TEXT = 20_000


def locate(page: Page, text: str, before: str = "", after: str = "") -> Span | None:
    return find_quote(page.contents.text, text, before, after)


@transaction.atomic
def correct(
    record: Record,
    attribute: Attribute,
    text: str,
    *,
    author: User | None,
    round_key: str = FIRST_ROUND,
    page: Page | None = None,
    span: Span | None = None,
    pointed: Pointed | None = None,
) -> Correction:
    """With no text, it says that the field is wrong. With a span, the text is the page's own there."""
    if len(text) > MAX_TEXT:
        raise ProblemError(Problem.VALUE_TOO_LONG)
    rules.lock(record.theme)
    found = found_fields(record, list(record.pages.all()), rules.published(record.theme))
    before = found.get((attribute.key, round_key))
    page_text = page.contents.text if page and span else ""
    text = page_text[span.start : span.end] if page_text and span else text.strip()
    correction = Correction.objects.create(
        record=record,
        attribute=attribute.key,
        round=round_key,
        text=text,
        value=_value(Kind(attribute.kind), text, pointed) if text else None,
        page=page,
        context=context_of(page_text, span) if span else None,
        found_then=before and fact_of(before),
        author=author,
        label=pointed.label[:200] if pointed else "",
    )
    resolve_fields(record)
    return correction


def state_values(page: Page, attribute: Attribute, texts: list[str]) -> None:
    """These are all of the page's values for the attribute. Saying the same again changes nothing."""
    record = page.record
    earlier = record.corrections.filter(attribute=attribute.key, undone_at=None)
    if earlier and [correction.text for correction in earlier if correction.text] == texts:
        return
    earlier.update(undone_at=clock.now())
    resolve_fields(record)
    rounds = list(record.fields.filter(attribute=attribute.key).values_list("round", flat=True))
    free = (name for name in map(str, count(1)) if name not in rounds)
    rounds += list(islice(free, max(max(len(texts), 1) - len(rounds), 0)))
    for round_key, text in zip_longest(rounds, texts, fillvalue=""):
        span = locate(page, text)
        pointed = point_at(page, span) if span and attribute.kind == Kind.DATE else None
        correct(record, attribute, text, author=None, round_key=round_key, page=page, span=span, pointed=pointed)


def point_at(page: Page, span: Span) -> Pointed:
    return shared_parsers().run(describe, raw_of(page), span, rules.published(page.theme).dictionary.entries)


@transaction.atomic
def undo(correction: Correction) -> None:
    """An earlier correction of the same field comes back into force."""
    Correction.objects.filter(pk=correction.pk, undone_at=None).update(undone_at=clock.now())
    resolve_fields(correction.record)


@transaction.atomic
def keep(correction: Correction) -> None:
    """The person has seen the page's new value, and stands by theirs."""
    record = correction.record
    found = found_fields(record, list(record.pages.all()), rules.published(record.theme))
    now = found.get((correction.attribute, correction.round))
    correction.found_then, correction.overtaken = now and fact_of(now), False
    if correction.page and correction.context and not locate(correction.page, correction.text):
        correction.context = None
    correction.save()
    resolve_fields(record)


def _value(kind: Kind, text: str, pointed: Pointed | None) -> Value | None:
    if kind == Kind.TEXT:
        return None
    if kind == Kind.DATE:
        # On the page, a date has the page's year and zone; typed, it has only its own.
        value = (pointed and pointed.date) or read_date(text[:300])
        if value is None and not is_undecided(text):
            raise ProblemError(
                Problem.NOT_A_DATE,
                text=text[:60],
            )
        return value
    return read_typed_place(text[:600]) if kind == Kind.PLACE else read_quantity(text[:600])
