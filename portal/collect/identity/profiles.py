"""What a page, a record or a row of a list says of itself."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from extraction.fields.findings import Findings
from extraction.labels.dictionary import Dictionary, Role
from extraction.page.words import nouns
from extraction.values.dates import DateValue
from extraction.values.editions import Name, read_name
from extraction.values.places import Place
from extraction.values.texts import Vector, sum_of, vector_from_bytes
from portal.store import rules
from portal.store.choosing import found_fields
from portal.store.models import Page, Record

_OPENING = 1200


@dataclass(frozen=True)
class Profile:
    name: Name
    title: str = ""
    is_called_off: bool = False
    has_news: bool = False
    year: int | None = None
    deadlines: tuple[DateValue, ...] = ()
    event: DateValue | None = None
    place: Place | None = None
    words: Vector = field(default_factory=lambda: sum_of([]))
    opening: str = ""
    """How it begins, if a person handed it in. A note may name its call only there, and repeat none of its dates."""
    page: "Profile | None" = None
    """Of a record, the page that was at the address in question."""

    @property
    def has_facts(self) -> bool:
        return bool(self.deadlines or self.event or self.place)


def profile(name: str, fields: Iterable[Any], dictionary: Dictionary, **more: Any) -> Profile:
    """Returns the profile of a name and its fields, which have an `attribute` and a `value`."""
    headlines = {entry.key for entry in dictionary.with_role(Role.HEADLINE)}
    values = [(each.attribute, each.value) for each in fields if each.value]
    shown, read = [value for key, value in values if key in headlines], read_name(name)
    # For want of a name, a sub-page is called by its opening words. Those say nothing of whose it is.
    is_guess = more.get("title") and not (
        read.has_edition or read.short or read.words & read_name(more["title"]).words - _kind_words(dictionary)
    )
    return Profile(
        name=read_name("") if is_guess else read,
        deadlines=tuple(v for key, v in values if key in dictionary.deadline_keys and isinstance(v, DateValue)),
        event=next((value for value in shown if isinstance(value, DateValue)), None),
        place=next((value for value in shown if isinstance(value, Place) and value.is_located), None),
        **more,
    )


def page_profile(found: Findings, dictionary: Dictionary, terms: bytes = b"", handed_text: str = "") -> Profile:
    """Returns a page's profile. A message's subject, and the year of its writing, say nothing of its call."""
    return profile(
        found.name,
        found.fields,
        dictionary,
        title=found.name if handed_text else found.title,
        year=None if handed_text else found.year,
        words=vector_from_bytes(terms),
        is_called_off=bool(found.called_off),
        has_news=bool(found.called_off) or any(each.news for each in found.fields),
        opening=handed_text[:_OPENING],
    )


def record_profile(record: Record, at: Page | None = None) -> Profile:
    """Returns its profile by its pages and its list. Corrections are left out: a page would not agree with them."""
    pages, known = list(record.pages.all()), rules.published(record.theme)
    name, is_handed = record.found_name(pages) or record.name, all(p.is_document and not p.fetch_url for p in pages)
    whole = profile(
        name,
        found_fields(record, pages, known).values(),
        known.dictionary,
        title=pages[0].title if pages and not is_handed else name,
        year=next((page.year for page in pages if page.year and not is_handed), None),
        words=vector_from_bytes(record.terms),
        has_news=any(page.called_off or any(each.news for each in page.found) for page in pages),
        opening=pages[0].contents.text[:_OPENING] if pages and is_handed else "",
    )
    if at is None:
        return whole
    words = vector_from_bytes(at.contents.terms)
    return replace(whole, page=profile(at.name, at.found, known.dictionary, title=at.title, year=at.year, words=words))


@lru_cache(maxsize=8)
def _kind_words(dictionary: Dictionary) -> frozenset[str]:
    """Words for the kind of page, such as "call" and "papers"."""
    return frozenset(nouns(" ".join(name for entry in dictionary.with_role(Role.TITLE) for name in entry.names)))
