"""How far each record is from what was asked for, and why, in words."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from numpy.typing import NDArray

from extraction.labels.dictionary import Entry, Role
from extraction.values.choices import listed_choices
from extraction.values.kinds import Kind
from extraction.values.places import Place, is_located, kilometres
from extraction.values.texts import Vector, shared_words, sum_of, vector_from_bytes, vector_of
from portal.meaning.lines import topics_of
from portal.meaning.scopes import scopes_of
from portal.ranking import meanings
from portal.ranking.index import Index, Mask, Scores, fields_of, valued_fields
from portal.ranking.postings import likeness
from portal.ranking.rounds import Rounds, round_title
from portal.ranking.venues import Fit
from portal.store.models import Contents, Field, Record
from portal.store.wording import amount_in_words

# Farther than any two towns: an online meeting comes after every place, but before a blank.
_ONLINE_KM = 30_000
# More than the logarithms of any two amounts differ by.
_UNIT_APART = 2000
# What a text on another subject scores by the few of its words that some record has.
_CHANCE_LIKENESS = 0.15


@dataclass
class Ranking:
    distance: Scores
    """By record id. Less is closer; infinite where the value is missing or undecided."""
    reason: Callable[[Record], str] = lambda record: ""
    reference: Field | None = None
    """The pinned record's field that the others are compared with."""
    fits: Mask | None = None
    """Which records fit well, where the measure can tell."""
    caveat: str = ""
    """Why the order is not the one that was asked for, if it is not."""


def by_attribute(rounds: Rounds, entry: Entry, pinned: Record | None = None, clicked: str | None = None) -> Ranking:
    """Ranks by closeness to the pinned record's value, in the round clicked if any; with none, by the values alone."""
    index = rounds.index
    caveat = _("Your page has no such value to compare with, so the rows are in plain order.") if pinned else ""
    if entry.kind == Kind.TEXT:
        own = fields_of(pinned, entry.key) if pinned else []
        text, vector = "\n".join(field.text for field in own), sum_of([vector_from_bytes(f.terms) for f in own])
        meaning = meanings.of_records(index, [pinned]) if pinned and entry.role == Role.LIST else None
        ranking = by_meaning(index, meaning, lambda: by_words(index, entry.key, text, vector))
        return replace(ranking, caveat=caveat if meaning is None and not len(vector) else "")
    own = valued_fields(pinned, entry.key, entry.kind) if pinned else []
    own = [field for field in own if entry.kind != Kind.PLACE or is_located(field.value)]
    usual = rounds.current_field(entry, pinned) if pinned and entry.kind == Kind.DATE else next(iter(own), None)
    reference = next((field for field in own if field.round == clicked), usual)
    if entry.kind == Kind.DATE:
        ranking = _by_date(rounds, entry, reference)
    elif entry.kind == Kind.PLACE:
        ranking = by_place(index, entry.key, reference.value if reference else None)
    elif entry.kind == Kind.CHOICE:
        ranking = _by_choice(index, entry, reference)
    else:
        ranking = _by_amount(index, entry.key, reference)
    return replace(ranking, reference=reference, caveat="" if reference else caveat)


def by_place(index: Index, key: str, place: Place | None) -> Ranking:
    column = index.column(key, Kind.PLACE)
    has_point = ~np.isnan(column["number"])
    if place and place.has_point:
        km = kilometres(place.lat, place.lon, column["number"], column["second"])
        away = np.where(has_point, km, np.where(column["online"], _ONLINE_KM, np.inf))
    else:
        away = np.where(column["online"], has_point * 1.0, np.where(has_point, 2, np.inf))

    def reason(record: Record) -> str:
        values = [field.value for field in fields_of(record, key) if isinstance(field.value, Place)]
        points = [(value.lat, value.lon) for value in values if value.has_point]
        if points and place and place.has_point:
            km = min(kilometres(place.lat, place.lon, *point) for point in points)
            return _("same town") if km < 0.5 else f"{km:,.0f} km"
        return _("online") if any(value.online for value in values) else ""

    return Ranking(index.least(column["record"], away), reason)


def by_words(index: Index, key: str | None, text: str, vector: Vector) -> Ranking:
    """Ranks by the words that an attribute's texts share with the vector; with no key, by whole pages'."""
    alike = likeness(index.postings(key), vector, index.size)
    own_words = shared_words(text, vector, alike.weights, most=len(alike.weights))

    def reason(record: Record) -> str:
        theirs = [record.terms] if key is None else [field.terms for field in fields_of(record, key)]
        return ", ".join(shared_words(" ".join(own_words), sum_of(list(map(vector_from_bytes, theirs))), alike.weights))

    fits = alike.scores * np.sqrt(1 - alike.unknown) > _CHANCE_LIKENESS * alike.unknown
    return Ranking(np.nan_to_num(1 - alike.scores, nan=np.inf), reason, fits=fits)


def by_meaning(index: Index, meaning: meanings.Meaning | None, words: Callable[[], Ranking]) -> Ranking:
    """Ranks by meaning. Words rank the records that are not embedded yet, and with no meaning all of them."""
    if meaning is None:
        return words()
    distance = meaning.distance(index.size)
    is_waiting = np.isnan(distance)
    rest = words() if (is_waiting & index.listed()).any() else Ranking(np.full(index.size, np.inf))
    distance = np.where(is_waiting, meaning.from_words(rest.distance), distance)
    scopes = scopes_of(index.theme)

    def reason(record: Record) -> str:
        if meaning.subjects.of(record.pk) is None:
            return rest.reason(record)
        return meaning.closest_topics(topics_of(record, scopes.get(record.pk)))

    return Ranking(distance, reason, fits=distance < meanings.GOOD_BELOW)


def by_page(index: Index, record: Record) -> Ranking:
    def words() -> Ranking:
        texts = Contents.objects.filter(page__in=list(record.pages.all())).values_list("text", flat=True)
        return by_words(index, None, "\n".join([record.name, *texts]), vector_from_bytes(record.terms))

    return by_meaning(index, meanings.of_records(index, [record]), words)


def by_abstract(index: Index, key: str | None, abstract: str) -> Ranking:
    """Ranks by fit to an abstract. A series stands by its scope, and its call's topics can only bring it closer."""
    fit, meaning = Fit(index, abstract), meanings.of_text(index, abstract)
    is_own = (index.given_by_call(key) if key else index.mask([]))[fit.ids]

    def matching(record: Record) -> str:
        scope = fit.scopes.get(record.pk)
        return fit.matching([*topics_of(record, scope), *(scope.japanese if scope else ())])

    def words() -> Ranking:
        calls = _by_abstract_words(index, key, abstract)
        if fit.scopes:
            calls.distance[fit.ids] = np.minimum(1 - fit.words, np.where(is_own, calls.distance[fit.ids], np.inf))
        return replace(calls, reason=lambda record: matching(record) or calls.reason(record))

    ranking = by_meaning(index, meaning, words)
    if not fit.scopes or ranking.fits is None:
        return ranking
    alone, fits_alone = ranking.distance[fit.ids], ranking.fits[fit.ids]
    ranking.distance[fit.ids] = np.minimum(fit.reordered(alone), np.where(is_own, alone, np.inf))
    ranking.fits[fit.ids] = fit.is_good | (is_own & fits_alone)
    return replace(
        ranking, reason=lambda record: (record.pk in fit.scopes and matching(record)) or ranking.reason(record)
    )


def _by_abstract_words(index: Index, key: str | None, abstract: str) -> Ranking:
    """Ranks by topics, or by the whole page where that is closer."""
    whole = by_words(index, None, abstract, vector_of(abstract))
    topics = by_words(index, key, abstract, vector_of(abstract)) if key else whole

    def on_page(record: Record) -> str:
        return (words := whole.reason(record)) and _("its page mentions: %(words)s") % {"words": words}

    return Ranking(
        np.minimum(topics.distance, whole.distance),
        lambda record: topics.reason(record) or on_page(record),
        fits=np.any(np.array([topics.fits, whole.fits]), axis=0),
    )


def in_order(keys: Scores, ids: NDArray[Any], start: int, stop: int) -> list[int]:
    """A slice of the ids sorted by key, then by id, without sorting the rest."""
    if stop < len(ids):
        kept = keys <= np.partition(keys, stop - 1)[stop - 1]
        keys, ids = keys[kept], ids[kept]
    return ids[np.argsort(keys, kind="stable")[start:stop]].tolist()


def _by_date(rounds: Rounds, entry: Entry, reference: Field | None) -> Ranking:
    """Ranks by each record's current round. Events are compared by their first days, and all else by its last."""
    column, is_event = rounds.current(entry), entry.role == Role.HEADLINE

    def day(field: Field) -> int:
        return int((field.second_number if is_event else field.number) or 0)

    def reason(record: Record) -> str:
        if not (field := rounds.current_field(entry, record)):
            return ""
        gap = _gap_in_words(day(field) - day(reference)) if reference else ""
        return " · ".join(filter(None, (gap, round_title(entry, record, field))))

    away = np.abs(column["second" if is_event else "number"] - day(reference)) if reference else column["number"]
    return Ranking(rounds.index.least(column["record"], away), reason)


def _gap_in_words(days: int) -> str:
    if days > 0:
        return ngettext("%(count)s day later", "%(count)s days later", days) % {"count": f"{days:,}"}
    if days < 0:
        return ngettext("%(count)s day earlier", "%(count)s days earlier", -days) % {"count": f"{-days:,}"}
    return _("same day")


def _by_choice(index: Index, entry: Entry, reference: Field | None) -> Ranking:
    """Ranks the same value first, and then the others in the order of their list."""
    own, chosen = reference and reference.value, index.chosen(entry.key)
    distance = np.full(index.size, np.inf)
    for place, choice in enumerate(listed_choices(entry.choices), 1):
        having = index.mask(chosen.get(choice.name, ()))
        distance[having] = np.minimum(distance[having], 0 if choice.agrees(own) else place)

    def reason(record: Record) -> str:
        return _("the same") if own and any(own.agrees(field.value) for field in fields_of(record, entry.key)) else ""

    return Ranking(distance, reason)


def _by_unit_and_amount(index: Index, key: str) -> Ranking:
    """Ranks the commonest unit first, with the bare numbers. A record stands with the unit of its first amount."""
    column = index.column(key, Kind.QUANTITY)
    places = np.zeros(len(column["unit"]))
    for place, unit in enumerate(index.units(key, Kind.QUANTITY)):
        places[column["unit"] == unit] = place
    kept = places == places[np.arange(len(places)) - column["round"]]
    # On a logarithmic scale: a grant of ¥50,000,000 must not outweigh its unit, or being open or blank.
    distance = places * _UNIT_APART + np.arcsinh(column["number"])
    return Ranking(index.least(column["record"][kept], distance[kept]))


def _by_amount(index: Index, key: str, reference: Field | None) -> Ranking:
    """Ranks by the gap to the reference's amount. Yen and dollars are not compared; a bare number goes with any."""
    if reference is None:
        return _by_unit_and_amount(index, key)
    column = index.column(key, Kind.QUANTITY)
    amount = reference.number or 0
    comparable = (column["unit"] == reference.unit) | (column["unit"] == "") | (not reference.unit)

    def reason(record: Record) -> str:
        own = valued_fields(record, key, Kind.QUANTITY)
        own = [field for field in own if field.unit in (reference.unit, "") or not reference.unit]
        nearest = min(own, key=lambda field: abs((field.number or 0) - amount), default=None)
        if nearest is None:
            return ""
        gap = (nearest.number or 0) - amount
        words = amount_in_words(abs(gap), reference.unit or nearest.unit)
        template = _("%(amount)s more") if gap > 0 else _("%(amount)s less")
        return template % {"amount": words} if gap else _("the same")

    gaps = np.abs(column["number"] - amount)
    return Ranking(index.least(column["record"][comparable], np.log1p(gaps[comparable])), reason)
