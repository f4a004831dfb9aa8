"""Making, confirming, proposing and undoing corrections."""

import re
from dataclasses import dataclass
from itertools import count, islice, zip_longest

from django.contrib.auth.models import User
from django.db import transaction

from attrdict.editing import resolve
from attrdict.models import Attribute
from extraction.fields.field import Origin
from extraction.labels.dictionary import Role
from extraction.page.document import Span
from extraction.page.quotes import context_of, find_quote
from extraction.values.dates import is_undecided
from extraction.values.kinds import Kind, Value, read_value
from extraction.values.places import read_typed_place
from portal.accounts.models import Notice
from portal.accounts.users import CURATE
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.parsers import shared_parsers
from portal.store import rules
from portal.store.choosing import found_fields
from portal.store.corrections import corrections_in_force, nearest_round
from portal.store.facts import GivenBy, fact_of, same_fact
from portal.store.models import Correction, Page, Record
from portal.store.resolving import FIRST_ROUND, resolve_fields
from portal.store.snapshots import raw_of
from portal.teach.pointing import describe

MAX_TEXT = 20_000
BLANK = "blank"


@dataclass(frozen=True)
class Said:
    """What a person says that a field is. With no text, they say that it is wrong, or rightly blank."""

    text: str = ""
    value: Value | None = None
    page: Page | None = None
    context: tuple[str, str] | None = None
    label: str = ""
    confirms: bool = False


def read_words(
    kind: Kind,
    text: str,
    page: Page | None,
    *,
    around: tuple[str, str] = ("", ""),
    is_pointed: bool = False,
    letters_before_click: int | None = None,
) -> Said:
    """Returns what a person's words say. Those that were pointed at get the page's year and zone; typed ones do not."""
    if len(text) > MAX_TEXT:
        raise ProblemError(Problem.VALUE_TOO_LONG)
    text, page_text = text.strip(), page.contents.text if page else ""
    span, value = find_quote(page_text, text, *around), _typed_value(kind, text)
    label = ""
    if page and span:
        at = None if letters_before_click is None else _offset_after(page_text, span, letters_before_click)
        pointed = shared_parsers().run(describe, raw_of(page), span, rules.published(page.theme).packed, at)
        label = pointed.label[:200]
        if kind == Kind.DATE and pointed.date_span and (is_pointed or value is None):
            if pointed.has_several_dates:
                raise ProblemError(Problem.SEVERAL_DATES, text=text[:60])
            # A click on a whole line means the date in it.
            span, value = pointed.date_span, pointed.date
            is_pointed = True
        text = page_text[span.start : span.end] if is_pointed else text
    if kind == Kind.DATE and text and value is None and not is_undecided(text):
        raise ProblemError(Problem.NOT_A_DATE, text=text[:60])
    return Said(text, value, page, span and context_of(page_text, span), label)


@transaction.atomic
def correct(
    record: Record, attribute: Attribute, said: Said, *, author: User | None, round_key: str = ""
) -> Correction:
    """Stores a correction, unless it says the same again. A member's against a curator's is only proposed."""
    rules.lock(record.theme)
    known = rules.published(record.theme)
    found = found_fields(record, list(record.pages.all()), known)
    round_key = round_key or _round_meant(record, attribute, said)
    slot = attribute.key, round_key
    current = corrections_in_force(record, found, known).get(slot)
    is_curator = author is None or author.has_perm(CURATE)
    found_now = fact_of(found[slot]) if slot in found else None
    has_lapsed = current and (current.confirms or not current.text) and not same_fact(found_now, current.found_then)
    is_proposal = bool(current and current.by_curator and not is_curator and not has_lapsed)
    proposals = record.corrections.filter(attribute=attribute.key, round=round_key, is_proposal=True, undone_at=None)
    last = proposals.filter(author=author).last() if is_proposal else current
    words = author, said.text, said.value, said.confirms
    if last and not last.overtaken and (last.author, last.text, last.value, last.confirms) == words:
        return last
    proposals.filter(author=author).update(undone_at=clock.now())
    correction = Correction.objects.create(
        record=record,
        attribute=attribute.key,
        round=round_key,
        found_then=found_now,
        author=author,
        by_curator=is_curator,
        is_proposal=is_proposal,
        **vars(said),
    )
    if is_proposal and current and current.author and current.author != author:
        Notice.objects.create(user=current.author, record=record, kind=Notice.Kind.PROPOSAL, about=correction.pk)
    resolve_fields(record)
    return correction


@transaction.atomic
def confirm(record: Record, attribute: Attribute, *, author: User, round_key: str, seen: str) -> Correction:
    """Stores that the field is right. A found value that is confirmed still follows its page.

    `seen` is the `digest` of the field that the person was shown, or BLANK. Raises a problem if it is another now.
    """
    rules.lock(record.theme)
    fields = record.fields.filter(round=round_key or FIRST_ROUND)
    field = fields.filter(attribute=attribute.key).first()
    if seen != (field.digest if field else BLANK):
        raise ProblemError(Problem.VALUE_CHANGED)
    if field and field.origin == GivenBy.DERIVED and (source := resolve(record.theme, attribute.counted_from)):
        # Its doubt is its source's, and it must go on following that.
        attribute, field = source, fields.filter(attribute=source.key).first()
    if field is None:
        return correct(record, attribute, Said(page=record.pages.first()), author=author, round_key=round_key)
    # A quoted value must outlast the trust in whatever quoted it, so its place is kept.
    text = field.page.contents.text if field.page and field.origin == Origin.QUOTE else ""
    context = (span := find_quote(text, field.text)) and context_of(text, span)
    said = Said(field.text, field.value, field.page, context, confirms=field.origin != GivenBy.CORRECTION)
    return correct(record, attribute, said, author=author, round_key=round_key)


def state_values(page: Page, attribute: Attribute, texts: list[str]) -> None:
    """Makes these the page's only values for the attribute. Saying the same again changes nothing."""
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
        correct(record, attribute, _read_lesson(Kind(attribute.kind), text, page), author=None, round_key=round_key)


@transaction.atomic
def undo(correction: Correction) -> None:
    """Undoes a correction, so that an earlier one of its field holds again, or declines a proposal."""
    rules.lock(correction.record.theme)
    Correction.objects.filter(pk=correction.pk, undone_at=None).update(undone_at=clock.now())
    resolve_fields(correction.record)


@transaction.atomic
def accept(proposal: Correction) -> None:
    rules.lock(proposal.record.theme)
    waiting = Correction.objects.filter(pk=proposal.pk, is_proposal=True, undone_at=None)
    waiting.update(is_proposal=False, by_curator=True, made_at=clock.now())
    resolve_fields(proposal.record)


@transaction.atomic
def keep(correction: Correction) -> None:
    """Stores that the person has seen the page's new value, and stands by theirs."""
    record = correction.record
    rules.lock(record.theme)
    known = rules.published(record.theme)
    found = found_fields(record, list(record.pages.all()), known)
    slots = (slot for slot, each in corrections_in_force(record, found, known).items() if each == correction)
    now = found.get(next(slots, (correction.attribute, correction.round)))
    correction.found_then, correction.overtaken = now and fact_of(now), False
    if correction.page and correction.context and not find_quote(correction.page.contents.text, correction.text):
        correction.context = None
    correction.save(update_fields=["found_then", "overtaken", "context"])
    resolve_fields(record)


def _round_meant(record: Record, attribute: Attribute, said: Said) -> str:
    fields = {(each.attribute, each.round): each for each in record.fields.filter(attribute=attribute.key)}
    if len(fields) > 1 and attribute.role == Role.MAIN:
        if slot := nearest_round(fields, attribute.key, said.value):
            return slot[1]
        raise ProblemError(Problem.SEVERAL_ROUNDS, title=attribute)
    return next((name for _, name in fields), FIRST_ROUND)


def _read_lesson(kind: Kind, text: str, page: Page) -> Said:
    """Returns what a lesson's quote of its page says. Only a date needs the page parsed, for its year and zone."""
    span = find_quote(page.contents.text, text)
    if span and kind != Kind.DATE:
        words = page.contents.text[span.start : span.end]
        return Said(words, _typed_value(kind, words), page, context_of(page.contents.text, span))
    return read_words(kind, text, page, is_pointed=True)


def _typed_value(kind: Kind, text: str) -> Value | None:
    return read_typed_place(text[:600]) if kind == Kind.PLACE else read_value(kind, text)


def _offset_after(text: str, span: Span, letters: int) -> int:
    """Returns the offset after so many letters. A browser and our layout agree on everything but white space."""
    ends = [match.end() for match in islice(re.compile(r"\S").finditer(text, *span), letters)]
    return ends[-1] if ends else span.start
