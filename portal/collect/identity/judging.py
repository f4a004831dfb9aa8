"""Whether a source tells of a given call. Every way into the portal asks `judge`, and adds no condition."""

import math
from dataclasses import replace
from enum import Enum, auto

from extraction.labels.dictionary import Dictionary
from extraction.page.words import label_words
from extraction.values.dates import EXTENSION_DAYS, DateValue
from extraction.values.editions import Name, is_mentioned, names_other_edition
from extraction.values.kinds import Kind
from extraction.values.texts import inner_product
from portal.collect.identity.profiles import Profile

# With no edition in the names, events further apart than this are two editions, not one that was put off.
POSTPONEMENT_DAYS = 200
NEXT_YEAR_DAYS = 300
# Of word vectors: a redesign keeps most words, and two calls of one field share about a third.
SAME_TEXT = 0.65


class Verdict(Enum):
    SAME = auto()
    OTHER_EDITION = auto()
    OTHER = auto()
    UNSURE = auto()
    """Nothing speaks against it, and too little for it."""


class Tie(Enum):
    """What connects the source with the call, besides its words. The closer it is, the less the words need say."""

    NONE = auto()
    HOST = auto()
    OFFERED = auto()
    """A mail or a row links to it, as they may to a hotel."""
    LINKED = auto()
    """The call's site does."""
    NEAR = auto()
    """It does so within its own folder, where a shared host has nobody else's calls."""
    EMBEDDED = auto()
    LISTED = auto()
    """A list gives it as the call's own address."""
    REDIRECT = auto()
    ADDRESS = auto()
    """It is where the call was."""


def judge(known: Profile, new: Profile, dictionary: Dictionary, tie: Tie = Tie.NONE) -> Verdict:
    if tie in (Tie.ADDRESS, Tie.REDIRECT):
        return _judge_copy(known, new, tie)
    signs = _Signs(known, new)
    if is_other_edition(known, new, same_address=False):
        return signs.of_other_edition
    # A link's own words say which track it leads to.
    is_linked = tie in (Tie.LINKED, Tie.NEAR, Tie.EMBEDDED)
    is_apart = signs.is_elsewhere or (not is_linked and _is_other_track(known, new, dictionary))
    is_rival = signs.names is Verdict.UNSURE and not (signs.is_name_part or signs.same_event) and signs.gap < math.inf
    is_other = signs.names is Verdict.OTHER or bool(signs.gap and (is_apart or is_rival))
    has_sign = signs.names is Verdict.SAME or share_a_date(known, new) or new.deadlines
    if tie is Tie.LISTED or (tie is Tie.OFFERED and has_sign):
        # Lists have their own short names.
        return Verdict.OTHER if is_other and not _is_still_there(known, new, signs) else Verdict.SAME
    if is_other:
        return Verdict.SAME if tie is Tie.EMBEDDED and not known.has_facts else Verdict.OTHER
    if tie in (Tie.NEAR, Tie.EMBEDDED) or (is_linked and signs.is_name_part):
        return Verdict.SAME
    if signs.names is not Verdict.SAME:
        # Workshops of one conference share their dates and a template, so dates alone speak only for a nameless page.
        return Verdict.SAME if signs.gap == 0 and signs.is_name_part else Verdict.UNSURE
    # Two meetings may share an acronym and a year, but hardly a date. A message need only not contradict its call.
    is_message = (known.opening or new.opening) and (
        not signs.is_other_day or (signs.same_place and signs.is_name_part)
    )
    is_neighbour = tie is not Tie.NONE and (signs.same_event or _share_edition(known.name, new.name))
    return Verdict.SAME if is_message or is_neighbour or share_a_date(known, new) else Verdict.UNSURE


class _Signs:
    """What two profiles have in common, and what sets them apart."""

    def __init__(self, known: Profile, new: Profile) -> None:
        self.is_name_part = known.name.words <= new.name.words or new.name.words <= known.name.words
        self.gap = least_gap(known.deadlines, new.deadlines)
        self.same_event = bool(known.event and new.event and known.event.start == new.event.start)
        self.same_place = bool(known.place and known.place.agrees(new.place))
        self.same_text = inner_product(known.words, new.words) >= SAME_TEXT
        has_news = any(each.has_news and each.opening for each in (known, new))
        self.is_other_day = bool(known.event and new.event and not (self.same_event or has_news))
        self.is_elsewhere = self.is_other_day and bool(known.place and new.place) and not self.same_place
        self.names = compare_names(known.name, new.name)
        if self.names is Verdict.UNSURE and (_names_its_call(new, known) or _names_its_call(known, new)):
            self.names = Verdict.SAME
        is_guest = known.name.is_guest != new.name.is_guest and not (known.name.theme and new.name.theme)
        if is_guest and self.gap and known.event and new.event and not (known.event.agrees(new.event) or has_news):
            self.names = Verdict.OTHER
        is_like = self.names is Verdict.UNSURE and (self.is_name_part or self.same_text) and new.has_facts
        self.of_other_edition = Verdict.OTHER_EDITION if is_like or self.names is Verdict.SAME else Verdict.OTHER


def _names_its_call(note: Profile, call: Profile) -> bool:
    """Whether a note's opening names the call. A whole call is no note: it may name its host or its forerunner."""
    return bool(note.opening and (note.has_news or not note.event)) and is_mentioned(call.name, note.opening)


def _judge_copy(whole: Profile, new: Profile, tie: Tie) -> Verdict:
    """Returns the verdict on a new copy at a call's own address, where the question is whether it is still there."""

    def verdict_for(known: Profile) -> Verdict:
        signs = _Signs(known, new)
        if is_other_edition(known, new, same_address=True):
            return signs.of_other_edition
        # A workshop's address leads to its host once its site is gone, and the two share their days and town.
        is_host = tie is Tie.REDIRECT and signs.names is Verdict.OTHER and (signs.gap or not signs.same_text)
        return Verdict.SAME if not is_host and _is_still_there(known, new, signs) else Verdict.OTHER

    own = whole.page or whole
    # A sub-page has its edition and its event from the record.
    name = own.name if own.name.has_edition else whole.name
    verdict = verdict_for(replace(own, name=name, event=own.event or whole.event))
    if verdict is Verdict.OTHER and not own.name.has_edition:
        verdict = verdict_for(own)
    if verdict is Verdict.SAME and own.event == whole.event and _is_notice(whole, new):
        return Verdict.OTHER
    # "Coming soon" has nothing to lose to the call that follows it.
    is_call = new.deadlines and (new.event or new.name.has_edition)
    is_gain = not whole.has_facts and not whole.name.has_edition and (is_call or not own.name.words)
    return Verdict.SAME if is_gain else verdict


def _is_still_there(known: Profile, new: Profile, signs: _Signs) -> bool:
    if known.deadlines and not new.deadlines:
        # A notice may bear the call's name, and a host's home page its dates.
        has_banner = signs.same_event or signs.same_place or new.has_news
        return not _is_notice(known, new) and (signs.same_text or (signs.names is Verdict.SAME and has_banner))
    # Any two calls may share a day or a town, so a new name needs a date and one sign more.
    agreeing = sum((signs.gap == 0, signs.same_event, signs.same_place, signs.same_text, signs.is_name_part))
    is_renamed = (signs.gap == 0 or signs.same_event) and agreeing > 1
    is_edited = signs.same_text or (signs.is_name_part and signs.gap <= EXTENSION_DAYS)
    return signs.names is Verdict.SAME or is_renamed or (signs.names is Verdict.UNSURE and is_edited)


def _is_notice(known: Profile, new: Profile) -> bool:
    """Whether the new page is a notice, as of an outage: its one date falls before the call's deadlines."""
    if not (known.deadlines and known.event and new.event) or new.deadlines or known.event.agrees(new.event):
        return False
    return new.event.last_day < max(each.last_day for each in known.deadlines)


def share_a_date(first: Profile, second: Profile) -> bool:
    return least_gap(first.deadlines, second.deadlines) == 0 or bool(first.event and first.event.agrees(second.event))


def least_gap(first: tuple[DateValue, ...], second: tuple[DateValue, ...]) -> float:
    """Returns the fewest days between two of the dates. A date that the other says it replaces is none away."""
    pairs = ((one, other) for one in first for other in second)
    gaps = (0 if a.last_day in b.replaces or b.last_day in a.replaces else a.distance(b) for a, b in pairs)
    return min(gaps, default=math.inf)


def compare_names(first: Name, second: Name) -> Verdict:
    """Whether they are of one series, whatever the edition."""
    fewer, more = sorted((first.words, second.words), key=len)
    is_comparable = first.is_japanese == second.is_japanese
    narrow, wide = sorted((each.theme - {each.short} for each in (first, second)), key=len)
    has_other_theme = is_comparable and not narrow <= wide and len(narrow & wide) <= len(narrow) / 2
    if has_other_theme or (first.host and first.host == second.short) or (second.host and second.host == first.short):
        return Verdict.OTHER
    if is_comparable and not narrow <= wide:
        return Verdict.UNSURE
    if first.short and second.short:
        # An acronym at the end may be a journal's or a society's, which has many calls.
        is_own = fewer <= more or first.leads_with_short or second.leads_with_short
        return Verdict.OTHER if first.short != second.short else Verdict.SAME if is_own else Verdict.UNSURE
    # One word, such as 研究会 or "Home", is part of too many names.
    has_short = {first.short, second.short} & fewer & more
    if fewer and (fewer == more or has_short or (len(fewer) > 1 and fewer <= more)):
        return Verdict.SAME
    # An acronym and a full name, or a name and its translation, have no word in common.
    is_unlike = bool(fewer) and len(fewer & more) <= len(fewer) / 2 and first.has_edition and second.has_edition
    return Verdict.OTHER if is_comparable and is_unlike and not (first.short or second.short) else Verdict.UNSURE


def are_named_apart(first: Name, second: Name) -> bool:
    """Whether the names alone make `judge` say no, unless a link or an address ties the two."""
    return (
        all(each.short or each.has_edition for each in (first, second))
        and compare_names(first, second) is Verdict.OTHER
    )


def is_other_edition(known: Profile, new: Profile, *, same_address: bool) -> bool:
    first, second = known.name, new.name
    if first.season and second.season and first.season != second.season:
        return True
    # A joint meeting has two numbers, and a page may give either.
    if first.number and second.number and first.number != second.number:
        return same_address or not share_a_date(known, new)
    apart = known.event.distance(new.event) if known.event and new.event else None
    gap = least_gap(known.deadlines, new.deadlines)
    # A title may be left over from last year, and 2026年度 runs into 2027, so the later year counts.
    years = [max(each.name.year or 0, each.event.start.year if each.event else each.year or 0) for each in (known, new)]
    if all(years) and years[0] != years[1] and not (first.year and first.year == second.year):
        is_far = apart > POSTPONEMENT_DAYS if apart is not None else not (new.opening and first.number == second.number)
        if (first.year and second.year) or (is_far and not share_a_date(known, new)):
            return True
    is_one_year = first.year and first.year == second.year and ((same_address and first.short) or new.has_news)
    if (first.number and second.number) or is_one_year or gap == 0:
        return False
    if apart is None:
        # A sub-page may give nothing but its deadlines.
        is_after = known.event and all(each.last_day > known.event.last_day for each in new.deadlines)
        return not _share_edition(first, second) and (EXTENSION_DAYS if is_after else NEXT_YEAR_DAYS) < gap < math.inf
    earlier, later = sorted((known, new), key=lambda each: each.event.start if each.event else 0)
    assert earlier.event
    # No one calls for papers to an event that is over.
    opens = min((each.last_day for each in later.deadlines), default=earlier.event.start)
    is_next = bool(apart and earlier.deadlines and opens > earlier.event.last_day)
    return is_next or (not same_address and apart > EXTENSION_DAYS and EXTENSION_DAYS < gap < math.inf)


def is_later_edition(known: Profile, new: Profile, dictionary: Dictionary) -> bool:
    return names_later_edition(known.name, new.name) and judge(known, new, dictionary) is Verdict.OTHER_EDITION


def names_later_edition(own: Name, other: Name) -> bool:
    return any(was and now and now > was for was, now in ((own.year, other.year), (own.number, other.number)))


def are_two_calls(first: Profile, second: Profile) -> bool:
    """Whether two messages of one mail surely tell of different meetings."""
    names, signs = compare_names(first.name, second.name), _Signs(first, second)
    is_unlike = names is Verdict.UNSURE and signs.is_other_day and bool(signs.gap)
    return names is Verdict.OTHER or is_unlike or signs.is_elsewhere or names_other_edition(first.name, second.name)


def _share_edition(first: Name, second: Name) -> bool:
    return bool((first.number and first.number == second.number) or (first.year and first.year == second.year))


def _is_other_track(known: Profile, new: Profile, dictionary: Dictionary) -> bool:
    """Whether either title names a side track, as "MapConf 2027: Call for Posters" does beside "MapConf 2027"."""
    for one, other in ((known, new), (new, known)):
        shared = {*label_words(other.title), *other.name.words, *one.name.theme}
        own = " ".join(word for word in label_words(one.title) if word not in shared)
        if one.deadlines and dictionary.side_for(own, Kind.DATE):
            return True
    return False
