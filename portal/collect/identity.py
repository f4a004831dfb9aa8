"""Whether a page tells of a given call. Every way into the portal asks `judge`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from extraction.labels.dictionary import Dictionary, Role
from extraction.page.words import label_words, nouns
from extraction.values.dates import DateValue
from extraction.values.editions import Name, read_name
from extraction.values.kinds import Kind
from extraction.values.places import Place
from extraction.values.texts import Vector, inner_product, sum_of

# A deadline that moves further than this was not merely extended.
EXTENSION_DAYS = 60
# With no edition in the names, events further apart than this are two editions, not one that was put off.
POSTPONEMENT_DAYS = 200
NEXT_YEAR_DAYS = 300
# A deadline is most often extended just after it has passed.
GRACE_DAYS = 14
# Of word vectors: a redesign keeps most words, and two calls of one field share about a third.
SAME_TEXT = 0.65


class Verdict(Enum):
    SAME = auto()
    OTHER_EDITION = auto()
    OTHER = auto()
    UNSURE = auto()
    """Nothing speaks against it, and too little for it."""


@dataclass(frozen=True)
class Profile:
    """What a page, a record or a row of a list says of itself."""

    name: Name
    title: str = ""
    is_called_off: bool = False
    year: int | None = None
    deadlines: tuple[DateValue, ...] = ()
    event: DateValue | None = None
    place: Place | None = None
    words: Vector = field(default_factory=lambda: sum_of([]))

    @property
    def has_facts(self) -> bool:
        return bool(self.deadlines or self.event or self.place)


def profile(name: str, fields: Iterable[Any], dictionary: Dictionary, **more: Any) -> Profile:
    """`fields` have an `attribute` and a `value`."""
    headlines = {entry.key for entry in dictionary.with_role(Role.HEADLINE)}
    values = [(each.attribute, each.value) for each in fields if each.value]
    shown = [value for key, value in values if key in headlines]
    read = read_name(name)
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


def judge(
    known: Profile, page: Profile, dictionary: Dictionary, *, same_address: bool = False, is_linked: bool = False
) -> Verdict:
    """At a call's own address the question is whether the call is still there; elsewhere, whether this is it too."""
    signs = _Signs(known, page)
    if is_other_edition(known, page, same_address=same_address):
        is_like = signs.is_name_part or signs.same_text
        is_series = signs.names is Verdict.SAME or (signs.names is Verdict.UNSURE and is_like and page.has_facts)
        return Verdict.OTHER_EDITION if is_series else Verdict.OTHER
    if same_address:
        return Verdict.SAME if _is_still_there(known, page, signs) else Verdict.OTHER
    is_elsewhere = (
        known.event and page.event and known.place and page.place and not (signs.same_event or signs.same_place)
    )
    # A link's own words say which track it leads to.
    is_other_track = not is_linked and _is_other_track(known, page, dictionary)
    is_rival = (
        signs.names is Verdict.UNSURE and not signs.is_name_part and 0 < signs.gap < math.inf and not signs.same_event
    )
    if signs.names is Verdict.OTHER or is_rival or (signs.gap and (is_elsewhere or is_other_track)):
        return Verdict.OTHER
    if signs.names is Verdict.SAME:
        is_same = signs.gap == 0 or signs.same_event or _share_edition(known.name, page.name)
    else:
        # Workshops of one conference share their dates and a template, so dates alone speak only for a nameless page.
        is_same = signs.gap == 0 and signs.is_name_part
    return Verdict.SAME if is_same else Verdict.UNSURE


class _Signs:
    def __init__(self, known: Profile, page: Profile) -> None:
        self.names = compare_names(known.name, page.name)
        self.is_name_part = known.name.words <= page.name.words or page.name.words <= known.name.words
        self.gap = least_gap(known.deadlines, page.deadlines)
        self.same_event = bool(known.event and page.event and known.event.start == page.event.start)
        self.same_place = bool(known.place and known.place.agrees(page.place))
        self.same_text = inner_product(known.words, page.words) >= SAME_TEXT


def _is_still_there(known: Profile, page: Profile, signs: _Signs) -> bool:
    if known.deadlines and not page.deadlines:
        # A notice may bear the call's name, and a host's home page its dates.
        has_banner = signs.same_event or signs.same_place or page.is_called_off
        return not is_notice(known, page) and (signs.same_text or (signs.names is Verdict.SAME and has_banner))
    # Any two calls may share a day or a town, so a new name needs a date and one sign more.
    agreeing = sum((signs.gap == 0, signs.same_event, signs.same_place, signs.same_text, signs.is_name_part))
    is_renamed = (signs.gap == 0 or signs.same_event) and agreeing > 1
    is_edited = signs.names is Verdict.UNSURE and (
        signs.same_text or (signs.is_name_part and signs.gap <= EXTENSION_DAYS)
    )
    return signs.names is Verdict.SAME or is_renamed or is_edited


def is_notice(known: Profile, page: Profile) -> bool:
    """Its one date falls before the call's deadlines, as that of an outage does."""
    if not (known.deadlines and known.event and page.event) or page.deadlines or known.event.agrees(page.event):
        return False
    return page.event.last_day < max(each.last_day for each in known.deadlines)


def share_a_date(first: Profile, second: Profile) -> bool:
    return least_gap(first.deadlines, second.deadlines) == 0 or bool(first.event and first.event.agrees(second.event))


def compare_names(first: Name, second: Name) -> Verdict:
    """Whether they are of one series, whatever the edition."""
    fewer, more = sorted((first.words, second.words), key=len)
    if (first.host and first.host == second.short) or (second.host and second.host == first.short):
        return Verdict.OTHER
    if first.short and second.short:
        # An acronym at the end may be a journal's or a society's, which has many calls.
        is_own = fewer <= more or first.leads_with_short or second.leads_with_short
        return Verdict.OTHER if first.short != second.short else Verdict.SAME if is_own else Verdict.UNSURE
    # One word, such as 研究会 or "Home", is part of too many names.
    has_short = {first.short, second.short} & fewer & more
    if fewer and (fewer == more or has_short or (len(fewer) > 1 and fewer <= more)):
        return Verdict.SAME
    # An acronym and a full name, or a name and its translation, have no word in common.
    is_comparable = first.is_japanese == second.is_japanese and not (first.short or second.short)
    is_unlike = bool(fewer) and len(fewer & more) <= len(fewer) / 2 and first.has_edition and second.has_edition
    return Verdict.OTHER if is_comparable and is_unlike else Verdict.UNSURE


def names_other_edition(first: Name, second: Name) -> bool:
    marks = ((first.number, second.number), (first.season, second.season), (first.year, second.year))
    return any(one and other and one != other for one, other in marks)


def is_other_edition(known: Profile, page: Profile, *, same_address: bool) -> bool:
    first, second = known.name, page.name
    if first.season and second.season and first.season != second.season:
        return True
    # A joint meeting has two numbers, and a page may give either.
    if first.number and second.number and first.number != second.number:
        return same_address or not share_a_date(known, page)
    apart = known.event.distance(page.event) if known.event and page.event else None
    # A title may be left over from last year, and 2026年度 runs into 2027, so the later year counts.
    years = [
        max(each.name.year or 0, each.event.start.year if each.event else each.year or 0) for each in (known, page)
    ]
    if all(years) and years[0] != years[1] and not (first.year and first.year == second.year):
        if first.year and second.year:
            return True
        if not share_a_date(known, page) and (apart is None or apart > POSTPONEMENT_DAYS):
            return True
    gap = least_gap(known.deadlines, page.deadlines)
    is_named_edition = (first.number and second.number) or (
        same_address and first.short and first.year and first.year == second.year
    )
    if is_named_edition or gap == 0:
        return False
    if apart is None:
        # A sub-page may give nothing but its deadlines.
        is_after = known.event and all(each.last_day > known.event.last_day for each in page.deadlines)
        return not _share_edition(first, second) and (EXTENSION_DAYS if is_after else NEXT_YEAR_DAYS) < gap < math.inf
    earlier, later = sorted((known, page), key=lambda each: each.event.start if each.event else 0)
    assert earlier.event
    # No one calls for papers to an event that is over.
    if (
        apart
        and earlier.deadlines
        and later.deadlines
        and min(each.last_day for each in later.deadlines) > earlier.event.last_day
    ):
        return True
    return not same_address and apart > EXTENSION_DAYS and EXTENSION_DAYS < gap < math.inf


@lru_cache(maxsize=8)
def _kind_words(dictionary: Dictionary) -> frozenset[str]:
    """Words for the kind of page, such as "call" and "papers"."""
    return frozenset(nouns(" ".join(name for entry in dictionary.with_role(Role.TITLE) for name in entry.names)))


def _share_edition(first: Name, second: Name) -> bool:
    return bool((first.number and first.number == second.number) or (first.year and first.year == second.year))


def least_gap(first: tuple[DateValue, ...], second: tuple[DateValue, ...]) -> float:
    return min((one.distance(other) for one in first for other in second), default=math.inf)


def _is_other_track(known: Profile, page: Profile, dictionary: Dictionary) -> bool:
    """As "MapConf 2027: Call for Posters" is, beside "MapConf 2027"."""
    for one, other in ((known, page), (page, known)):
        shared = {*label_words(other.title), *other.name.words}
        own = " ".join(word for word in label_words(one.title) if word not in shared)
        if one.deadlines and dictionary.side_for(own, Kind.DATE):
            return True
    return False
