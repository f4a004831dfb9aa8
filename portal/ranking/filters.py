"""Which records answer a query, and which fail to only because a value is blank."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import reduce
from operator import and_

import numpy as np
from django.contrib.auth.models import User

from extraction.labels.dictionary import Dictionary, Role
from extraction.values.choices import read_choice
from extraction.values.kinds import Kind
from extraction.values.places import kilometres
from extraction.values.texts import vector_of
from portal.accounts.models import Star
from portal.ranking.deadlines import Deadlines
from portal.ranking.index import Column, Index, Mask, value_key
from portal.ranking.postings import holding_all
from portal.ranking.query import DEADLINE, Query
from portal.ranking.venues import with_words

_MAX_ROUNDS = 62


@dataclass(frozen=True)
class Matches:
    sure: Mask
    possible: Mask
    """The sure ones, and those that might answer if their blanks were filled."""

    def __and__(self, other: "Matches") -> "Matches":
        return Matches(self.sure & other.sure, self.possible & other.possible)

    @property
    def blank(self) -> Mask:
        return self.possible & ~self.sure


@dataclass(frozen=True)
class Window:
    """Bounds on one date."""

    key: str
    column: Column
    inside: Mask
    """By row."""
    blank: Mask
    """By record."""
    has_rounds: bool


def matching(index: Index, query: Query, dictionary: Dictionary, user: User | None, windows: list[Window]) -> Matches:
    marked = _with_words_and_marks(index, query, user)
    tests = [*_in_place(index, query, dictionary), *_with_values(index, query, dictionary)]
    if windows:
        sure, possible = (_records_in_windows(index, windows, blanks_pass=each) for each in (False, True))
        tests.append(Matches(sure, possible))
    return reduce(and_, tests, Matches(marked, marked))


def place_key(dictionary: Dictionary) -> str | None:
    """The attribute that says where a record is."""
    places = [
        each for each in dictionary.entries if each.kind == Kind.PLACE and each.enabled and each.role != Role.SIDE
    ]
    return min(places, key=lambda entry: entry.role != Role.HEADLINE).key if places else None


def _with_words_and_marks(index: Index, query: Query, user: User | None) -> Mask:
    mask = index.listed()
    if words := query.get("q"):
        vector = vector_of(words)
        named = index.theme.records.filter(name__icontains=words).values_list("pk", flat=True)
        noted = [ids for text, ids in index.noted().items() if words.casefold() in text] if user else []
        found = holding_all(index.postings(None), vector) if len(vector) else list(named)
        mask &= index.mask(np.concatenate([found, with_words(index, words), *noted]))
    for kind in ("rank", "tag"):
        if wanted := query.get(kind):
            marked = index.marked()
            ids = [
                marked[other, name] for other, name in marked if (other, name.casefold()) == (kind, wanted.casefold())
            ]
            mask &= index.mask(np.concatenate([[], *ids]))
    if query.get("starred"):
        mask &= index.mask(list(Star.objects.filter(user=user).values_list("record", flat=True)) if user else [])
    return mask


def _by_rows(index: Index, column: Column, sure: Mask, possible: Mask) -> Matches:
    """Returns the rows' matches as their records'. One row is enough, and a record with no row is blank."""
    records = column["record"]
    return Matches(index.mask(records[sure]), index.mask(records[sure | possible]) | ~index.mask(records))


def _in_place(index: Index, query: Query, dictionary: Dictionary) -> Iterator[Matches]:
    """Yields the records near the place and in the country; or online, where that is asked for."""
    near, country, online = query.get("near"), query.get("country"), query.get("online")
    if not (near or country or online):
        return
    column = index.column(place_key(dictionary) or "", Kind.PLACE)
    no_point, no_country = np.isnan(column["number"]), column["unit"] == ""
    there = np.full(len(no_point), bool(near or country))
    # "Online" alone is an answer, not a blank.
    may_be_there = there & ~(column["online"] & no_point & no_country)
    if near:
        is_near = kilometres(near.lat, near.lon, column["number"], column["second"]) <= query.radius
        there, may_be_there = there & is_near, may_be_there & (is_near | no_point)
    if country:
        is_within = column["unit"] == country.upper()
        there, may_be_there = there & is_within, may_be_there & (is_within | no_country)
    yield _by_rows(index, column, there | (column["online"] & bool(online)), may_be_there)


def windows_of(query: Query, dictionary: Dictionary, deadlines: Deadlines, rounds: Column) -> Iterator[Window]:
    """The bounds that the query sets on dates. `rounds` is what `Deadlines.rounds` gives."""
    index = deadlines.index

    def inside(window: tuple[date | None, date | None], starts: np.ndarray, ends: np.ndarray) -> Mask:
        first, last = window
        return (ends >= (first.toordinal() if first else 0)) & (starts <= (last.toordinal() if last else np.inf))

    def dated(key: str) -> Mask:
        return index.mask(index.column(key, Kind.DATE)["record"])

    if query.deadline_bounds or query.get("due") is not None:
        blank = ~index.mask(rounds["record"])
        for key in deadlines.keys:
            # A round that is still "TBA" may fall inside. A later step of a dated round is not its next deadline.
            blank |= index.undecided(key) & dated(key)
        # A closed call keeps its last deadline, which is not due.
        days = np.where(np.isinf(rounds["at"]) & (query.get("due") is not None), np.nan, rounds["number"])
        yield Window(DEADLINE, rounds, inside(query.next_deadline_window(), days, days), blank, has_rounds=True)
    for key in (key for key, bounds in query.by_attribute.items() if {"from", "to"} & set(bounds)):
        column, role = index.column(key, Kind.DATE), dictionary.by_key[key].role
        # An event counts when any of its days does; a period's deadline is its end.
        starts = column["second" if role == Role.HEADLINE else "number"]
        blank = ~dated(key) | index.undecided(key)
        met = inside(query.window(key), starts, column["number"])
        yield Window(key, column, met, blank, has_rounds=role == Role.MAIN)


def in_windows(windows: list[Window], key: str, column: Column, *, has_rounds: bool) -> Mask:
    """Which of a date's rows met its own bounds, and are of a round that met the other dates'."""

    def codes(rows: Column) -> np.ndarray:
        return (rows["record"].astype(np.int64) << 32) + (rows["rounds"] << 16) + rows["round"]

    met = np.ones(len(column["record"]), bool)
    for window in (each for each in windows if each.key == key or (each.has_rounds and has_rounds)):
        is_paired = np.isin(codes(column), codes(window.column))
        met &= ~is_paired | np.isin(codes(column), codes(window.column)[window.inside])
    return met


def _records_in_windows(index: Index, windows: list[Window], *, blanks_pass: bool) -> Mask:
    """Returns the records that meet every bound. Where dates have as many rounds, one round must meet them all."""
    mask = np.ones(index.size, bool)
    earlier: list[tuple[np.ndarray, np.ndarray]] = []
    for window in windows:
        records, rounds = window.column["record"], np.minimum(window.column["round"], _MAX_ROUNDS)
        # One bit a round.
        satisfied = np.zeros(max(index.size, int(records.max(initial=0)) + 1), np.int64)
        np.bitwise_or.at(satisfied, records[window.inside], 1 << rounds[window.inside])
        satisfied = np.where(window.blank & blanks_pass, -1, satisfied[: index.size])
        if window.has_rounds:
            counts = np.bincount(records, minlength=index.size)[: index.size]
            for other_counts, other_satisfied in earlier:
                satisfied = np.where(counts == other_counts, satisfied & other_satisfied, satisfied)
            earlier.append((counts, satisfied))
        mask &= satisfied != 0
    return mask


def _with_values(index: Index, query: Query, dictionary: Dictionary) -> Iterator[Matches]:
    for key, bounds in query.by_attribute.items():
        if "is" in bounds and dictionary.by_key[key].kind == Kind.CHOICE:
            chosen, wanted = index.chosen(key), read_choice(query.get(f"is.{key}"), dictionary.by_key[key].choices)
            same = index.mask(chosen.get(wanted.name, ()) if wanted else ())
            yield Matches(same, same | ~index.mask(np.concatenate([[], *chosen.values()])))
        elif "is" in bounds:
            same = index.mask(index.valued(key).get(value_key(query.get(f"is.{key}")), ()))
            yield Matches(same, same | ~index.given(key))
        if {"min", "max"} & set(bounds):
            column, least, most = index.column(key, Kind.QUANTITY), query.get(f"min.{key}"), query.get(f"max.{key}")
            inside = column["number"] >= (-np.inf if least is None else least)
            inside &= column["number"] <= (np.inf if most is None else most)
            if unit := query.get(f"unit.{key}"):
                inside &= (column["unit"] == unit) | (column["unit"] == "")
            yield _by_rows(index, column, inside, inside)
