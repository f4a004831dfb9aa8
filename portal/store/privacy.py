"""What someone who is not signed in may see. Whatever is not allowed here needs sign-in.

Web pages, HTML files and the catalogues are public. Of any other source, only the name, and the dates, places,
amounts and topics that were read from it.
"""

import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from itertools import dropwhile, takewhile

from django.conf import settings
from django.db.models import Q

from extraction.fields.field import Origin
from extraction.labels.dictionary import Role
from extraction.page.phrases import is_prose, without_asides
from extraction.page.words import fold, width
from extraction.values.choices import Choice
from extraction.values.kinds import Value
from extraction.values.quantities import Quantity
from portal.core.addresses import without_folders
from portal.store.facts import Fact, GivenBy
from portal.store.models import Field, Record
from portal.store.wording import value_with_time

VISIBLE_RECORDS = Q(status=Record.Status.LISTED) | Q(status=Record.Status.LIST, is_public=True)
VISIBLE_PAGES = Q(snapshot__is_public=True)
VISIBLE_WORDS = Q(is_public=True)
# A choice may have been listed from a private document's words.
VISIBLE_FIELDS = VISIBLE_WORDS | (Q(value__isnull=False) & ~Q(value__has_key="choice")) | Q(role=Role.LIST)
_LONGEST_TOPIC = 80
_END_OF_LIST = re.compile(r"(?i)--|p\.? ?s\b|追伸|.*[.!?]$")
_REMARK = re.compile(r" -+ |[※←⇐]|<-|<=")


def mark_public(record: Record, fields: Iterable[Field], public_pages: set[int]) -> None:
    """Marks the fields whose words anyone may read. A kept value's copy, and what a person typed, may be private."""
    for field in fields:
        is_on_page = isinstance(field.origin, Origin) and not field.is_kept and field.page_id in public_pages
        is_listed = field.origin in (GivenBy.CCF_DEADLINES, GivenBy.AI_DEADLINES)
        field.is_public = record.is_public or is_on_page or is_listed


def public_words(field: Field) -> str:
    """Returns what a stranger may find the field by."""
    if field.is_public or field.role == Role.LIST:
        return field.text if field.is_public else _topics(field.text)
    return town_of(field)


def town_of(field: Field) -> str:
    return getattr(field.value, "city", None) or ""


def redact(record: Record) -> Record:
    """Returns the record with only what is public left in it. It was loaded with its visible pages and fields."""
    record.notes = record.in_charge = ""
    if not record.is_public:
        record.source = record.site = next((page.source for page in record.pages.all()), "")
        record.terms, record.problem, record.link_problem = record.public_terms, None, None
        for field in record.fields.all():
            field.beside = _bare(field.beside)
            if not field.is_public:
                _strip(field)
    for field in record.fields.all():
        if field.origin == GivenBy.CORRECTION and field.value and not field.page_id:
            # Whoever typed it may have added a remark.
            field.text = value_with_time(field.value)
    for change in record.changes.all():
        # It outlives the copy that it came from.
        change.round_name = ""
        if change.attribute:
            change.old, change.new = _bare(change.old), _bare(change.new)
    for each in (record, *record.pages.all()) if settings.PORTAL_URL else ():
        each.source = without_folders(each.source)  # type: ignore[attr-defined]
    return record


def _strip(field: Field) -> None:
    field.label, field.round_name, field.page_id, field.position = "", "", None, None
    field.value = _unlisted(field.value)
    field.text = value_with_time(field.value) if field.value else _topics(field.text)
    if not field.round.isdecimal():
        # It is made of the label's words.
        field.round = f"{zlib.crc32(field.round.encode()):x}"


def _topics(text: str) -> str:
    """A list's short items, without the remarks on them and the sentences after them."""
    items = (without_asides(_REMARK.split(line)[0] or line) for line in fold(text).splitlines())
    listed = takewhile(lambda item: not _END_OF_LIST.match(item), dropwhile(is_prose, items))
    return "\n".join(item for item in listed if not is_prose(item) and width(item) <= _LONGEST_TOPIC)


def _bare(fact: Fact | None) -> Fact | None:
    value = _unlisted(fact.value) if fact else None
    return fact and replace(fact, value=value, text=value_with_time(value) if value else "—")


def _unlisted(value: Value | None) -> Value | None:
    """The value without what its attribute lists: a choice, or an amount's qualifier."""
    if isinstance(value, Quantity):
        return replace(value, qualifier=None)
    return None if isinstance(value, Choice) else value
