"""Finds the stored page at an address, and the stored record of a call."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Q

from attrdict.models import Theme
from extraction.page.words import nouns
from extraction.values.editions import read_name
from portal.collect.identity.judging import Tie, Verdict, are_named_apart, judge, least_gap, share_a_date
from portal.collect.identity.profiles import Profile, record_profile
from portal.core.addresses import host_of, key_of_link
from portal.store import rules
from portal.store.models import Page, Record

# The latest records of one name, and of one site, that a new source is compared with.
MAX_COMPARED = 15
# The latest records whose names are looked for in a message's words.
MAX_SEARCHED = 5000
_NAMING = ("name", "series_key", "given_name", "series")
_NO_CALLS = (Record.Status.JOINED, Record.Status.LIST)


class Match(NamedTuple):
    same: Record | None = None
    maybe: Record | None = None
    """A namesake for a curator to look at, where the evidence is too little."""


def page_at(theme: Theme, url: str) -> Page | None:
    """The page that is checked at an address, or else was first found there."""
    key = key_of_link(url)
    return (key and (theme.pages.filter(retired=False, fetch_key=key).first() or page_with_key(theme, key))) or None


def page_with_key(theme: Theme, key: str) -> Page | None:
    return theme.pages.filter(retired=False, key=key).first()


def similar_records(
    theme: Theme, name: str, sites: Sequence[str] = (), opening: str = "", *, only_listed: bool = False
) -> list[Record]:
    """Returns those of the name or the sites, or whose name the opening may hold. Listed ones are a catalogue's."""
    records, key = theme.records.exclude(status__in=_NO_CALLS).order_by("-pk"), read_name(name).series_key
    searches = [Q(site=site) for site in dict.fromkeys(sites)] + [Q(series_key=key)] * bool(key)
    if opening:
        words = {*nouns(opening), *opening.lower().replace("-", "").split(), read_name(name).short}
        keys = ((pk, key.split()) for pk, key in records.values_list("pk", "series_key")[:MAX_SEARCHED])
        shares = sorted(((len(words.intersection(key)) / len(key), pk) for pk, key in keys if key), reverse=True)
        searches.append(Q(pk__in=[pk for share, pk in shares[:MAX_COMPARED] if share >= 0.5]))

    def may_match(own_name: str, own_key: str, given_name: str, series: str) -> bool:
        is_apart = own_key != key and not given_name and are_named_apart(read_name(own_name), read_name(name))
        return bool(series) or not (only_listed or is_apart)

    # Most are told apart by their names alone, so only the others are loaded.
    rows = (row for search in searches for row in records.filter(search).values_list("pk", *_NAMING)[:MAX_COMPARED])
    ids = [pk for pk, *naming in rows if may_match(*naming)]
    return sorted(records.filter(pk__in=ids), key=lambda record: ids.index(record.pk)) if ids else []


def best_match(
    new: Profile, records: Iterable[Record], sites: Sequence[str] = (), listed: Sequence[Record] = ()
) -> Match:
    """Returns the record of the call among them. For those in `listed`, a list gives the source's own address."""
    hosts, same, maybe = set(map(host_of, sites)), [], None
    for record in dict.fromkeys([*listed, *records]):
        if record.status in _NO_CALLS:
            continue
        known = record_profile(record)
        tie = Tie.LISTED if record in listed else Tie.HOST if host_of(record.site) in hosts else Tie.NONE
        verdict = judge(known, new, rules.published(record.theme).dictionary, tie)
        if verdict is Verdict.SAME and not new.opening:
            return Match(record)
        if verdict is Verdict.SAME:
            same.append((_closeness(known, new), record))
        elif verdict is Verdict.UNSURE and new.name.words and known.name.series_key == new.name.series_key:
            maybe = maybe or record
    same.sort(key=lambda each: each[0], reverse=True)
    # A note that fits two sister workshops equally is given to neither.
    if len(same) > 1 and same[0][0] == same[1][0]:
        return Match(maybe=same[0][1])
    return Match(same[0][1]) if same else Match(maybe=maybe)


def _closeness(known: Profile, new: Profile) -> tuple[object, ...]:
    words, year = set(nouns(new.opening)), known.name.year or (known.event and known.event.start.year) or 0
    named = len(known.name.words & words) - len(known.name.words - words) / 2
    return share_a_date(known, new), named, -least_gap(known.deadlines, new.deadlines), year, known.name.number or 0
