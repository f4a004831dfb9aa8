"""Whether a page tells of a given call. Every way into the portal asks `judge`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from extraction.labels.dictionary import Dictionary, Role
from extraction.page.words import label_words
from extraction.values.dates import DateValue
from extraction.values.editions import Name, read_name
from extraction.values.kinds import Kind
from extraction.values.places import Place
from extraction.values.texts import Vector, inner_product, sum_of

# A deadline that moves further than this was not merely extended.
EXTENSION_DAYS = 60
# With no edition in the names, events further apart than this are two editions, not one that was put off.
POSTPONEMENT_DAYS = 200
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
    return Profile(
        name=read_name(name),
        deadlines=tuple(v for key, v in values if key in dictionary.deadline_keys and isinstance(v, DateValue)),
        event=next((value for value in shown if isinstance(value, DateValue)), None),
        place=next((value for value in shown if isinstance(value, Place) and value.is_located), None),
        **more,
    )


def judge(
    known: Profile, page: Profile, dictionary: Dictionary, *, same_address: bool = False, is_linked: bool = False
) -> Verdict:
    """At a call's own address the question is whether the call is still there; elsewhere, whether this is it too."""
    names = compare_names(known.name, page.name)
    is_same_text = inner_product(known.words, page.words) >= SAME_TEXT
    if is_other_edition(known, page, same_address=same_address):
        is_series = names is Verdict.SAME or (names is Verdict.UNSURE and is_same_text and page.has_facts)
        return Verdict.OTHER_EDITION if is_series else Verdict.OTHER
    gap = _least_gap(known.deadlines, page.deadlines)
    same_event = bool(known.event and page.event and known.event.start == page.event.start)
    same_place = bool(known.place and known.place.agrees(page.place))
    if same_address:
        if known.deadlines and not page.deadlines:
            # A notice may bear the call's name, and a host's home page its dates.
            is_same = is_same_text or (
                same_event or same_place or page.is_called_off if names is Verdict.SAME else False
            )
        else:
            is_renamed = gap == 0 or same_event or (same_place and gap <= EXTENSION_DAYS)
            is_same = names is Verdict.SAME or is_renamed or (is_same_text and names is Verdict.UNSURE)
        return Verdict.SAME if is_same else Verdict.OTHER
    is_elsewhere = known.event and page.event and not same_event and known.place and page.place and not same_place
    # A link's own words say which track it leads to.
    is_other_track = not is_linked and _is_other_track(known, page, dictionary)
    if names is Verdict.OTHER or (gap and (is_elsewhere or is_other_track)):
        return Verdict.OTHER
    if names is Verdict.SAME:
        is_same = gap == 0 or same_event or _share_edition(known.name, page.name)
    else:
        # Workshops of one conference share their dates and a template, so dates alone speak only for a nameless page.
        is_part = known.name.words <= page.name.words or page.name.words <= known.name.words
        is_same = gap == 0 and is_part
    return Verdict.SAME if is_same else Verdict.UNSURE


def share_a_date(first: Profile, second: Profile) -> bool:
    return _least_gap(first.deadlines, second.deadlines) == 0 or bool(first.event and first.event.agrees(second.event))


def compare_names(first: Name, second: Name) -> Verdict:
    """Whether they are of one series, whatever the edition."""
    if first.short and second.short:
        return Verdict.SAME if first.short == second.short else Verdict.OTHER
    fewer, more = sorted((first.words, second.words), key=len)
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
    if apart is None or (first.number and second.number) or _least_gap(known.deadlines, page.deadlines) == 0:
        return False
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
    is_far = bool(known.deadlines and page.deadlines) and _least_gap(known.deadlines, page.deadlines) > EXTENSION_DAYS
    return not same_address and apart > EXTENSION_DAYS and is_far


def _share_edition(first: Name, second: Name) -> bool:
    return bool((first.number and first.number == second.number) or (first.year and first.year == second.year))


def _least_gap(first: tuple[DateValue, ...], second: tuple[DateValue, ...]) -> float:
    return min((one.distance(other) for one in first for other in second), default=math.inf)


def _is_other_track(known: Profile, page: Profile, dictionary: Dictionary) -> bool:
    """As "MapConf 2027: Call for Posters" is, beside "MapConf 2027"."""
    for one, other in ((known, page), (page, known)):
        shared = {*label_words(other.title), *other.name.words}
        own = " ".join(word for word in label_words(one.title) if word not in shared)
        if one.deadlines and dictionary.side_for(own, Kind.DATE):
            return True
    return False
