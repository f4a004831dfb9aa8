"""A claim is one source saying one value at one time. This gathers a record's; `choosing` reads them in time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import IntEnum
from typing import NamedTuple

from extraction.fields.field import Field as Found
from extraction.fields.field import Origin
from extraction.labels.announcements import News
from extraction.labels.dictionary import Dictionary, Entry
from extraction.values.approximate import Approximate
from extraction.values.choices import listed_choices, read_choice
from extraction.values.dates import DateValue, is_undecided, read_date
from extraction.values.kinds import Kind, Value, is_definite, read_value
from extraction.values.places import Place
from extraction.values.quantities import Quantity
from portal.store.facts import FACT_KINDS, GivenBy, fact_of, same_fact
from portal.store.models import Page, Record, Snapshot, Statement

# A value with a label of its own is at least this sure; one from a sentence is not.
SURE = 0.78
_LISTED_CONFIDENCE = 0.8
_KINDS: dict[type, Kind] = {DateValue: Kind.DATE, Approximate: Kind.DATE, Place: Kind.PLACE, Quantity: Kind.QUANTITY}


class Standing(IntEnum):
    """Whose word counts when neither is known to be the later."""

    CATALOGUE = 0
    ROW = 1
    FILE = 2
    SITE = 3


class Copy(NamedTuple):
    snapshot: int
    taken_at: datetime | None
    found: list[Found]


revisers: list[Callable[[list[Copy], Dictionary], list[Copy]]] = []
"""Other packages' readings. Each takes a page's copies, oldest first, and returns them with its own say."""


@dataclass(eq=False, slots=True)
class Claim:
    found: Found
    source: Page | GivenBy
    standing: Standing
    said: datetime | None = None
    """A mail's date, or when a page was seen to change to it. A page's first copy does not tell."""
    seen: datetime | None = None
    """When the portal came to know it."""
    is_change: bool = False
    is_kept: bool = False
    """Its page has since fallen silent, which withdraws nothing."""
    is_withdrawn: bool = False
    """Its page has since said something else."""

    @property
    def page(self) -> Page | None:
        return self.source if isinstance(self.source, Page) else None

    @property
    def origin(self) -> Origin | GivenBy:
        return self.source if isinstance(self.source, GivenBy) else self.found.origin

    @property
    def value(self) -> Value | None:
        """None for a whole country and for "mid-April", as for "TBA"."""
        return self.found.value if is_definite(self.found.value) else None

    @property
    def day(self) -> date | None:
        return self.found.value.last_day if isinstance(self.found.value, DateValue) else None


def claims_of(record: Record, pages: list[Page], dictionary: Dictionary, *, is_new: bool) -> dict[str, list[Claim]]:
    """Returns the claims by attribute. A record that `is_new` has no earlier copies or statements to look up."""
    copies: dict[int, list[Snapshot]] = defaultdict(list)
    stored = Snapshot.objects.filter(page__in=pages, state=Snapshot.State.ACCEPTED).only("page", "found", "taken_at")
    for copy in () if is_new else stored:
        copies[copy.page_id].append(copy)
    claims = [claim for page in pages for claim in _said_by_page(page, copies[page.pk], dictionary)]
    claims += [] if is_new else [_stated(each, dictionary) for each in record.statements.all()]
    # In the order of today's pages.
    by_key: dict[str, list[Claim]] = {found.attribute: [] for page in pages for found in page.found}
    for claim in [_completed(claim, claims, dictionary) for claim in claims]:
        if (entry := dictionary.by_key.get(claim.found.attribute)) and entry.enabled:
            by_key.setdefault(entry.key, []).append(claim)
    for key in (key for key, own in by_key.items() if own and dictionary.by_key[key].kind in FACT_KINDS):
        # Whatever this edition says, even "no limit", ends last time's standing in.
        said = [claim for claim in by_key[key] if claim.source != GivenBy.EARLIER_EDITION]
        by_key[key] = said if any(not claim.is_withdrawn for claim in said) else by_key[key]
    return {key: own for key, own in by_key.items() if own}


def revised(copies: list[Copy], dictionary: Dictionary) -> list[Copy]:
    for revise in revisers:
        copies = revise(copies, dictionary)
    return copies


def value_as(entry: Entry, text: str, value: Value | None) -> Value | None:
    """Returns the value, or its text read again if the attribute's kind or its list of values has changed since."""
    fits = _KINDS.get(type(value)) == entry.kind or value in listed_choices(entry.choices)
    if fits and isinstance(value, Quantity) and entry.choices and not value.qualifier:
        return replace(value, qualifier=read_choice(text[:600], entry.choices))
    return value if fits else read_value(entry.kind, text, entry.choices)


def _said_by_page(page: Page, copies: list[Snapshot], dictionary: Dictionary) -> Iterator[Claim]:
    standing = Standing.ROW if page.listed_on_id else Standing.SITE if page.fetch_url or page.retired else Standing.FILE
    earlier = [Copy(copy.pk, copy.taken_at, copy.found) for copy in copies if copy.pk != page.snapshot_id]
    taken_at = next((copy.taken_at for copy in copies if copy.pk == page.snapshot_id), None)
    said: dict[str, list[Claim]] = {}
    history = [*earlier, Copy(page.snapshot_id or 0, taken_at, page.found)]
    for number, (_, at, fields) in enumerate(revised(history, dictionary) if copies else history):
        by_key: dict[str, list[Found]] = defaultdict(list)
        for found in fields:
            key = dictionary.aliases.get(found.attribute, found.attribute)
            by_key[key].append(found if key == found.attribute else replace(found, attribute=key))
        for key, claims in list(said.items()):
            if key not in dictionary.leading_keys:
                said[key] = claims if key in by_key else []
            elif not any(_says_something(found, dictionary) for found in by_key.get(key, ())):
                said[key] = [replace(claim, is_kept=True) for claim in claims]
                by_key.pop(key, None)
        for key, own in by_key.items():
            was, said[key] = said.get(key, []), []
            for found in own:
                same = next((claim for claim in was if same_fact(fact_of(claim.found), fact_of(found))), None)
                new = Claim(found, page, standing, found.said or (at if number else None), at, is_change=number > 0)
                said[key].append(replace(same, found=found, is_kept=False) if same else new)
                was = [claim for claim in was if claim is not same]
            yield from (replace(claim, is_withdrawn=True) for claim in was)
    for claim in (claim for claims in said.values() for claim in claims):
        # A list may be the first to tell of an extension, but does not overrule the call's own page otherwise.
        if standing is Standing.ROW and claim.is_change:
            claim = replace(claim, found=replace(claim.found, news=News.EXTENDED), said=None, is_change=False)
        yield claim


def _says_something(found: Found, dictionary: Dictionary) -> bool:
    """The word "Closed" in place of a date says nothing of the date, but "TBA" does."""
    is_date = dictionary.by_key[found.attribute].kind == Kind.DATE
    return bool(found.value or found.news) or not is_date or is_undecided(found.text[:200])


def _stated(statement: Statement, dictionary: Dictionary) -> Claim:
    key = dictionary.aliases.get(statement.attribute, statement.attribute)
    entry = dictionary.by_key.get(key)
    value = value_as(entry, statement.text, statement.value) if entry else None
    found = Found(key, statement.text, value, label=statement.label, round=statement.round_name)
    found.confidence = _LISTED_CONFIDENCE
    return Claim(found, GivenBy(statement.origin), Standing.CATALOGUE)


def _completed(claim: Claim, claims: list[Claim], dictionary: Dictionary) -> Claim:
    """Returns a note's claim with what it leaves to the call: the year, and which deadline "the deadline" is."""
    found = claim.found
    if not (found.news or found.is_vague) or (found.value and not claim.day):
        return claim
    own = {each.found.attribute for each in claims if each.source == claim.source} - {found.attribute}
    dated = [
        (each.day, each.found.attribute)
        for each in claims
        if each.day and each.source != claim.source and not (each.found.news and each.found.is_vague)
        if each.found.attribute in dictionary.leading_keys and each.found.attribute not in own
    ]
    near = min((day for day, key in dated if key == found.attribute), default=min(dated, default=[None])[0])
    value = found.value or (found.news and near and read_date(found.text, near=near))
    if not isinstance(value, DateValue):
        return claim
    deadlines = [each for each in dated if each[1] in dictionary.deadline_keys]
    is_open = found.attribute in dictionary.deadline_keys and (
        found.is_vague or all(key != found.attribute for _, key in dated)
    )
    meant = [key for day, key in dated if day in value.replaces and found.news]
    meant = meant or [key for day, key in deadlines if is_open and day == value.last_day]
    if is_open and found.news and not meant:
        is_extension = found.news is News.EXTENDED
        moved = [each for each in deadlines if each[0] < value.last_day or not is_extension]
        meant = [key for _, key in sorted(moved, key=lambda each: abs(each[0] - value.last_day))[:1]]
    key = found.attribute if found.attribute in meant or not meant else min(meant)
    return replace(claim, found=replace(found, attribute=key, value=value))
