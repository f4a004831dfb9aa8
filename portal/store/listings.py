"""What the catalogues say of a series as a whole: its subjects, ranks and acceptance rates. Every edition has them."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any

from attrdict.models import Theme
from portal.store.facts import GivenBy
from portal.store.models import Edition, Record
from portal.store.resolving import resolve_fields

RATE_YEARS = 5


class Listings:
    """A theme's. They are loaded when first asked for, and not again."""

    def __init__(self, theme: Theme) -> None:
        self.theme = theme

    def details(self, series: str) -> dict[str, Any]:
        """Returns the values of the columns that a record takes from the series with this id."""
        editions = self._editions.get(series, []) if series else []
        return {
            "listed_tags": list(dict.fromkeys(each.subject for each in editions if each.subject)),
            "listed_ranks": next((each.ranks for each in editions if each.ranks), []),
            "acceptance": self._rates.get(series, [])[:RATE_YEARS] if editions else [],
        }

    @cached_property
    def _editions(self) -> dict[str, list[Edition]]:
        """By series: ccf-deadlines' first, since it has ranks and subjects for more series, and then the latest."""
        found = defaultdict(list)
        stored = self.theme.editions.defer("link", "event", "days")
        for each in sorted(stored, key=lambda each: (each.origin != GivenBy.CCF_DEADLINES, -each.year)):
            found[each.series].append(each)
        return found

    @cached_property
    def _rates(self) -> dict[str, list[dict[str, Any]]]:
        """By series, the latest first. They come with a title alone, so one that two series have is of neither."""
        whole, joint = defaultdict(set), defaultdict(set)
        for series, editions in self._editions.items():
            for title in {title_of(each.own_id) for each in editions}:
                whole[letters_of(title)].add(series)
                for part in parts_of(title):
                    joint[part].add(series)
        found = defaultdict(list)
        for rate in self.theme.acceptances.order_by("-year").values("title", "year", "rate", "accepted", "submitted"):
            if len(named := whole[rate["title"]] or joint[rate["title"]]) == 1:
                found[min(named)].append({name: value for name, value in rate.items() if name != "title"})
        return found


def take_details(record: Record, details: dict[str, Any]) -> None:
    """Stores what its series gives the record, if that has changed."""
    if any(getattr(record, name) != value for name, value in details.items()):
        Record.objects.filter(pk=record.pk).update(**details)
        vars(record).update(details)
        resolve_fields(record)


def title_of(series: str) -> str:
    return series.split("/", 1 + series.startswith("ccf"))[-1]


def letters_of(title: str) -> str:
    return re.sub(r"^(?:acm|ieee) (?=\w{3})|\W", "", title.lower())


def parts_of(title: str) -> set[str]:
    """Returns the letters of each series in a joint meeting's title, such as "MAP & GEO"; of any other title, none."""
    return {letters_of(part.strip()) for part in re.split(" & |[/-]", title)} - {"", letters_of(title)}
