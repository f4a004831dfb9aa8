"""Chooses a record's fields from its claims. The latest news wins, and sources that just differ leave a doubt."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

from django.conf import settings

from extraction.fields.field import LEAST_CONFIDENCE
from extraction.fields.field import Field as Found
from extraction.labels.announcements import News
from extraction.labels.dictionary import Entry, Role, label_key
from extraction.page.words import fold
from extraction.values.approximate import Approximate
from extraction.values.dates import EXTENSION_DAYS, DateValue, is_undecided
from extraction.values.editions import read_name
from extraction.values.kinds import Kind, Value
from extraction.values.places import Place, is_located, names_a_spot
from extraction.values.rounds import round_key
from portal.store.claims import SURE, Claim, Standing, claims_of, value_as
from portal.store.facts import GivenBy, fact_of, same_fact
from portal.store.models import Field, Geocoded, Page, Record
from portal.store.rules import Rules

Slot = tuple[str, str]
"""An attribute's key and a round."""

# 23:59 and the midnight after it are one deadline.
_SAME_INSTANT = timedelta(minutes=2)
_ANYWHERE_ON_EARTH = timedelta(hours=12, minutes=1)


def found_fields(record: Record, pages: list[Page], known: Rules, *, is_new: bool = False) -> dict[Slot, Field]:
    """Returns unsaved fields, before corrections."""
    year, fields = read_name(record.found_name(pages)).year, {}
    has_moved_on = any(page.retired for page in pages)
    for key, claims in claims_of(record, pages, known.dictionary, is_new=is_new).items():
        entry = known.dictionary.by_key[key]
        if key in known.dictionary.leading_keys:
            rounds = _rounds(entry, _of_this_edition(entry, claims, year, has_moved_on))
            chosen = [_field_of_round(entry, claims) for claims in rounds]
        else:
            chosen = [unsaved_field(claim.found, entry, claim) for claim in _fullest(entry, claims)]
        for number, field in enumerate(chosen, 1):
            field.value = field.value and value_as(entry, field.text, field.value)
            field.value = (settings.GEOCODER and entry.kind == Kind.PLACE and _geocoded(field)) or field.value
            name = _round_id(entry, field, number)
            field.round = f"{name}-{number}" if (key, name) in fields else name
            fields[key, field.round] = field
    return fields


def unsaved_field(found: Found, entry: Entry, claim: Claim | None = None) -> Field:
    is_kept, spans = bool(claim and claim.is_kept), [*found.label_spans, found.span]
    return Field(
        page=claim.page if claim else None,
        attribute=entry.key,
        role=entry.role,
        round_name=found.round,
        position=spans[0][0] if spans[0] and not is_kept else None,
        label=found.label or "",
        text=found.text,
        value=found.value,
        origin=claim.origin if claim else found.origin,
        confidence=found.confidence,
        is_kept=is_kept,
        beside=found.rival and fact_of(found.rival, GivenBy.OTHER_READING),
    )


@dataclass(eq=False)
class _Version:
    """One value, with every claim of it."""

    claims: list[Claim]

    @cached_property
    def best(self) -> Claim:
        return max(self.claims, key=_merit)

    @cached_property
    def news(self) -> set[News]:
        return {claim.found.news for claim in self.claims if claim.found.news and not claim.is_withdrawn}

    @cached_property
    def said(self) -> datetime | None:
        """When it was last news. To repeat a value is none, and only its own page can take a date back to "TBA"."""
        dated = [
            claim for claim in self.claims if claim.said and (claim.is_change or (claim.value and _is_sure(claim)))
        ]
        news = [claim.said for claim in dated if claim.said and (claim.is_change or claim.found.news is News.CHANGED)]
        first = min((claim.said for claim in dated if claim.said), default=None)
        return max(news, default=None) or (None if self.seen and first and self.seen < first else first)

    @cached_property
    def seen(self) -> datetime | None:
        """When a source with no date was first seen to say it."""
        return min((claim.seen for claim in self.claims if claim.seen and not claim.said), default=None)

    def quotes(self, other: "_Version") -> bool:
        """Whether it says that it replaces the other."""
        values = (claim.value for claim in self.claims if not claim.is_withdrawn)
        return any(isinstance(value, DateValue) and other.best.day in value.replaces for value in values)

    def replaces(self, other: "_Version") -> bool:
        own, theirs = self.best, other.best
        is_announced = News.CHANGED in self.news or any(claim.is_change for claim in self.claims)
        if not (own.value or is_undecided(own.found.text[:200])) or not (is_announced or _differ(own, theirs)):
            return False
        days = (own.day - theirs.day).days if own.day and theirs.day else 0
        # A reminder may be out of date, and so may one of an extension.
        if not is_announced and (other.quotes(self) or (self.news and days < 0)):
            return False
        # Whoever passes a call on may set an earlier deadline of their own.
        is_lone = own.page and sum(each.has_own_value for each in own.page.found) == 1
        if not is_announced and is_lone and own.found.is_vague and days < 0:
            return False
        if self.said and other.said and self.said > other.said:
            return True
        if other.said and (self.said or self.seen or other.said) < other.said and other.replaces(self):
            return False
        is_later = bool(self.said and other.seen and not other.said and self.said > other.seen)
        is_extension = News.EXTENDED in self.news and 0 < days <= 2 * EXTENSION_DAYS
        is_change = News.CHANGED in self.news and bool(own.value) and not (other.news and not self.seen)
        return is_later or self.quotes(other) or (not other.quotes(self) and (is_extension or is_change))


def _field_of_round(entry: Entry, claims: list[Claim]) -> Field:
    """Returns one round's field: the latest value, in doubt if another source still differs."""
    versions: list[_Version] = []
    for claim in sorted(claims, key=_merit, reverse=True):
        same = (
            version
            for version in versions
            if all(same_fact(fact_of(claim.found), fact_of(c.found)) for c in version.claims)
        )
        if (version := next(same, None)) is None:
            versions.append(version := _Version([]))
        version.claims.append(claim)
    standing = [version for version in versions if not version.best.is_withdrawn]
    latest = [
        version
        for version in standing
        if not any(other.replaces(version) for other in standing if other is not version)
    ]
    winner = max(latest or standing, key=lambda version: _merit(version.best, len(version.claims)))
    best, field = winner.best, unsaved_field(winner.best.found, entry, winner.best)
    field.round_name = field.round_name or next((claim.found.round for claim in claims if claim.page), "")
    for version in standing:
        if _is_sure(version.best) and not version.best.is_kept and _differ(best, version.best):
            if version in (latest or standing) and not (version.best.page and version.best.page.is_gone):
                field.confidence = LEAST_CONFIDENCE
            elif isinstance(field.value, DateValue) and version.best.day and version.best.page and best.found.news:
                field.value = replace(field.value, replaces=tuple(sorted({*field.value.replaces, version.best.day})))
            if not (winner.quotes(version) or field.beside or (version.best.found.said and version not in latest)):
                rival = version.best.source
                field.beside = fact_of(version.best.found, rival if isinstance(rival, GivenBy) else GivenBy.PAGE)
    return field


def _merit(claim: Claim, support: int = 1) -> tuple[object, ...]:
    """Returns a sort key for claims of which none is known to be the later. The order of arrival plays no part."""
    page, found = claim.page, claim.found
    return (
        not claim.is_withdrawn,
        bool(claim.value),
        bool(page),
        _is_sure(claim),
        claim.is_change or bool(getattr(found.value, "replaces", ())),
        claim.standing,
        bool(page and not claim.is_kept and not page.is_gone),
        claim.source == GivenBy.CCF_DEADLINES,
        # Of two files, the one with the later deadline is more often the newer; of two lists, the one that came later.
        claim.day if claim.standing is Standing.FILE and claim.day else date.min,
        page.pk if page and claim.standing is Standing.ROW else 0,
        round(found.confidence + 0.05 * min(support, 4), 2),
        sum(bool(each.value) for each in page.found) if page else 0,
        -found.said.timestamp() if found.said else 0,
    )


def _is_sure(claim: Claim) -> bool:
    return claim.found.confidence >= SURE or bool(claim.found.news and claim.value)


def _differ(first: Claim, second: Claim) -> bool:
    """Whether both cannot be right. A town and its ward can, and so can one instant in two zones."""
    one, other = first.value, second.value
    if isinstance(rough := second.found.value, Approximate) and first.day:
        return not rough.start <= first.day <= rough.end
    if not (isinstance(one, DateValue) and isinstance(other, DateValue)):
        return bool(one and other and not one.agrees(other))
    if one.utc and other.utc:
        return abs(one.utc - other.utc) > _SAME_INSTANT
    inner, outer = sorted((one, other), key=lambda value: value.last_day - value.start)
    is_within = outer.start <= inner.start and inner.last_day <= outer.last_day
    return not (is_within and (inner.last_day == outer.last_day or not outer.utc)) and not _days(one) & _days(other)


def _days(value: DateValue) -> set[date]:
    return {value.last_day, *([(value.utc - _ANYWHERE_ON_EARTH).date()] if value.utc else [])}


def _of_this_edition(entry: Entry, claims: list[Claim], year: int | None, has_moved_on: bool) -> list[Claim]:
    """Returns the claims without last year's leftover dates, or next year's "TBA" once the site has moved on."""
    if has_moved_on and (undecided := {c.source for c in claims if c.is_change and not c.value and not c.is_withdrawn}):
        for source in undecided:
            own = [claim for claim in claims if claim.source == source and claim.value]
            if own:
                kept = [replace(c, is_withdrawn=False, is_kept=True) for c in own if c.seen == own[-1].seen]
                claims = [*(claim for claim in claims if claim.source != source), *kept]
    first_year = (year or 0) - (entry.role != Role.HEADLINE)
    current = [claim for claim in claims if not claim.day or claim.day.year >= first_year]
    return current if any(claim.value and not claim.is_withdrawn for claim in current) else claims


def _fullest(entry: Entry, claims: list[Claim]) -> list[Claim]:
    """Returns the claims of the one source that says most of the attribute."""
    by_source = defaultdict(list)
    for claim in claims:
        if not claim.is_withdrawn:
            by_source[claim.source].append(claim)

    def fullness(own: list[Claim]) -> tuple[object, ...]:
        first, valued = own[0], [claim for claim in own if claim.value]
        return (
            sum(map(_is_sure, valued)) if entry.role == Role.MAIN else bool(valued),
            bool(first.page),
            entry.role == Role.LIST and bool(first.page) and any(claim.found.text.count("\n") > 2 for claim in own),
            max((claim.said.timestamp() for claim in own if claim.said and claim.is_change), default=0),
            first.source == GivenBy.EARLIER_EDITION,
            first.standing,
            # Mails and catalogues come in any order.
            (len(valued), sum(len(claim.found.text) for claim in own))
            if first.found.said or not first.page
            else (0, 0),
            max(map(_merit, valued), default=()),
        )

    return max(by_source.values(), key=fullness, default=[])


def _rounds(entry: Entry, claims: list[Claim]) -> list[list[Claim]]:
    """Sorts the claims into the rounds of the fullest source, since a home page or a mail may tell of one alone."""
    heads = _fullest(entry, claims)
    if entry.role != Role.MAIN or len(heads) < 2:
        return [claims] if heads else []
    rounds = [[head] for head in heads]
    for claim in (claim for claim in claims if claim not in heads):
        min(rounds, key=lambda own: _distance(claim, own[0])).append(claim)
    return rounds


def _distance(claim: Claim, head: Claim) -> tuple[bool, bool, float]:
    own, theirs = (round_key(fold(each.found.round)) for each in (claim, head))
    value: Value | None = claim.value
    is_quoted = isinstance(value, DateValue) and head.day in value.replaces
    return not (own and own == theirs), not is_quoted, value.distance(head.value) if value else 0


def _geocoded(field: Field) -> Place | None:
    """Returns the geocoder's point, in the country that the text names."""
    if is_located(field.value) or not names_a_spot(field.text):
        return None
    point = Geocoded.objects.filter(pk=Geocoded.key_of(field.text)).values_list("value", flat=True).first()
    return replace(point, country=getattr(field.value, "country", None)) if isinstance(point, Place) else None


def _round_id(entry: Entry, field: Field, number: int) -> str:
    """Returns a name for one of an attribute's fields that outlasts a change of its value or of the page's design."""
    by_label = entry.role in (Role.SIDE, Role.ANY) and entry.kind == Kind.DATE and number > 1
    return round_key(fold(field.round_name)) or (label_key(field.label)[:120] if by_label else "") or str(number)
