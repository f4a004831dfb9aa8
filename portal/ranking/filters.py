"""Which records answer a query."""

import numpy as np
from django.contrib.auth.models import User

from extraction.labels.dictionary import Dictionary, Role
from extraction.values.kinds import Kind
from extraction.values.places import kilometres
from extraction.values.texts import vector_of
from portal.accounts.models import Star
from portal.ranking.index import Index, Mask, value_key
from portal.ranking.postings import holding_all
from portal.ranking.query import DEFAULT_KM, Query

_MAX_ROUNDS = 62


def matching(index: Index, query: Query, dictionary: Dictionary, user: User | None) -> Mask:
    mask = index.listed()
    if words := query.get("q"):
        vector = vector_of(words)
        named = index.theme.records.filter(name__icontains=words).values_list("pk", flat=True)
        mask &= index.mask(holding_all(index.postings(None), vector) if len(vector) else list(named))
    for kind in ("rank", "tag"):
        if wanted := query.get(kind):
            ids = [
                ids
                for (other, name), ids in index.marked().items()
                if other == kind and name.casefold() == wanted.casefold()
            ]
            mask &= index.mask(np.concatenate([[], *ids]))
    if query.get("starred"):
        mask &= index.mask(list(Star.objects.filter(user=user).values_list("record", flat=True)) if user else [])
    return (
        mask & _in_place(index, query, dictionary) & _in_windows(index, query, dictionary) & _with_values(index, query)
    )


def place_key(dictionary: Dictionary) -> str | None:
    """The attribute that says where a record is."""
    places = [
        entry for entry in dictionary.entries if entry.kind == Kind.PLACE and entry.enabled and entry.role != Role.SIDE
    ]
    return min(places, key=lambda entry: entry.role != Role.HEADLINE).key if places else None


def _in_place(index: Index, query: Query, dictionary: Dictionary) -> Mask:
    """Near the place and in the country; or online, where that is asked for."""
    near, country, online = query.get("near"), query.get("country"), query.get("online")
    if not (near or country or online):
        return np.ones(index.size, bool)
    column = index.column(place_key(dictionary) or "")
    there = np.full(len(column["record"]), bool(near or country))
    if near:
        limit = DEFAULT_KM if query.get("km") is None else query.get("km")
        there &= kilometres(near.lat, near.lon, column["number"], column["second"]) <= limit
    if country:
        there &= column["unit"] == country.upper()
    return index.mask(column["record"][there | (column["online"] & bool(online))])


def _in_windows(index: Index, query: Query, dictionary: Dictionary) -> Mask:
    """Where attributes have the same number of rounds, one round must satisfy them all."""
    mask = np.ones(index.size, bool)
    earlier: list[tuple[np.ndarray, np.ndarray]] = []
    for key in (key for key, bounds in query.by_attribute.items() if {"from", "to"} & set(bounds)):
        column, entry = index.column(key), dictionary.by_key[key]
        first, last = query.get(f"from.{key}"), query.get(f"to.{key}")
        inside = column["number"] >= (first.toordinal() if first else 0)
        # An event counts when any of its days does; a period's deadline is its end.
        inside &= column["second" if entry.role == Role.HEADLINE else "number"] <= (
            last.toordinal() if last else np.inf
        )
        records = column["record"]
        mask &= index.mask(records[inside])
        if entry.role == Role.MAIN:
            rounds = np.minimum(np.arange(len(records)) - np.searchsorted(records, records), _MAX_ROUNDS)
            satisfied = np.zeros(max(index.size, int(records.max(initial=0)) + 1), np.int64)
            np.bitwise_or.at(satisfied, records[inside], 1 << rounds[inside])
            counts, satisfied = np.bincount(records, minlength=index.size)[: index.size], satisfied[: index.size]
            for other_counts, other_satisfied in earlier:
                satisfied = np.where(counts == other_counts, satisfied & other_satisfied, satisfied)
            mask &= satisfied != 0
            earlier.append((counts, satisfied))
    return mask


def _with_values(index: Index, query: Query) -> Mask:
    mask = np.ones(index.size, bool)
    for key, bounds in query.by_attribute.items():
        if "is" in bounds:
            mask &= index.mask(index.valued(key).get(value_key(query.get(f"is.{key}")), ()))
        if {"min", "max"} & set(bounds):
            column, least, most = index.column(key), query.get(f"min.{key}"), query.get(f"max.{key}")
            inside = (column["number"] >= (-np.inf if least is None else least)) & (
                column["number"] <= (np.inf if most is None else most)
            )
            if unit := query.get(f"unit.{key}"):
                inside &= (column["unit"] == unit) | (column["unit"] == "")
            mask &= index.mask(column["record"][inside])
    return mask
