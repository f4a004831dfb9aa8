"""Which of a list's rows is which, from one copy of the list to the next. Positions play no part."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from difflib import SequenceMatcher
from typing import NamedTuple

from extraction.labels.dictionary import Dictionary
from extraction.page.words import fold
from portal.collect.identity.judging import (
    Tie,
    Verdict,
    compare_names,
    is_other_edition,
    judge,
    least_gap,
    share_a_date,
)
from portal.collect.identity.profiles import Profile

# Less than a month, so that the next of a monthly series is not taken for an extension.
_EXTENSION_DAYS = 21
_RESPELT = 0.9


class Meeting(NamedTuple):
    """What a row says of its meeting."""

    name: str
    profile: Profile

    @property
    def days(self) -> list[date]:
        return [each.last_day for each in (self.profile.event, *self.profile.deadlines) if each]


def pair_rows(old: list[Meeting], new: list[Meeting], dictionary: Dictionary) -> dict[int, int]:
    """For each new row that goes on from an old one, the old one's index. The surest pairs are made first."""
    counts = Counter(row.name for row in old) | Counter(row.name for row in new)
    by_mark: dict[object, list[int]] = defaultdict(list)
    for index, row in enumerate(old):
        for mark in (row.name, *row.days):
            by_mark[mark].append(index)

    def kinship(was: Meeting, now: Meeting) -> int:
        if was.name != now.name:
            is_renamed = share_a_date(was.profile, now.profile) and (
                judge(was.profile, now.profile, dictionary, Tie.ADDRESS) is Verdict.SAME
            )
            return int(is_renamed and _are_named_alike(was, now))
        if was.days == now.days:
            return 4
        if share_a_date(was.profile, now.profile):
            return 3
        is_extended = (
            not now.profile.event and least_gap(was.profile.deadlines, now.profile.deadlines) <= _EXTENSION_DAYS
        )
        is_only_one = counts[now.name] == 1 and not is_other_edition(was.profile, now.profile, same_address=True)
        return 2 * (is_only_one or is_extended)

    pairs: dict[int, int] = {}
    for by_name in (True, False):
        taken = set(pairs.values())
        options = [
            (-kin, number, index)
            for number, row in enumerate(new)
            if number not in pairs
            for index in {index for mark in ([row.name] if by_name else row.days) for index in by_mark[mark]} - taken
            if (kin := kinship(old[index], row))
        ]
        for _, number, index in sorted(options):
            if number not in pairs and index not in taken:
                pairs[number] = index
                taken.add(index)
    return pairs


def _are_named_alike(was: Meeting, now: Meeting) -> bool:
    """The workshops of one conference share their days and their town, so those alone make no renaming."""
    old, new = was.profile.name, now.profile.name
    if old.short and new.short:
        return old.short == new.short
    return (
        compare_names(old, new) is Verdict.SAME
        or bool(old.number and old.number == new.number)
        or old.words <= new.words
        or new.words <= old.words
        or SequenceMatcher(None, was.name, now.name).ratio() >= _RESPELT
    )


def key_stem(name: str) -> str:
    return re.sub(r"\W+", "-", fold(name).lower())[:80].strip("-") or "row"


def new_keys(rows: list[Meeting], taken: Collection[str]) -> Iterator[str]:
    """A key for each row, from its name, and from its date too where the name is taken."""
    used = set(taken)
    for row in rows:
        key = stem = key_stem(row.name)
        if key in used and row.days:
            key = stem = f"{stem}-{row.days[0]}"
        number = 1
        while key in used:
            number += 1
            key = f"{stem}-{number}"
        used.add(key)
        yield key
