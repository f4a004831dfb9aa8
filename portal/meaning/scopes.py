"""The topics that we ship for the catalogues' series, and which records have them."""

import csv
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from attrdict.models import Theme
from portal.store.facts import GivenBy
from portal.store.models import Record

_FILE = Path(__file__).parent / "data" / "scopes.tsv"
_SERIES_ID = re.compile(rf"(?:{GivenBy.CCF_DEADLINES}/(?P<subject>[^/]*)|{GivenBy.AI_DEADLINES})/(?P<title>.+)/\d+")


@dataclass(frozen=True, eq=False)
class Scope:
    subject: str
    titles: list[str]
    """Empty for the scope of a whole subject, whose first topic is its name."""
    english: list[str]
    japanese: list[str]

    @property
    def topics(self) -> list[str]:
        return [*self.english, *self.japanese]


@cache
def all_scopes() -> list[Scope]:
    _heads, *rows = csv.reader(_FILE.read_text("utf-8").splitlines(), delimiter="\t")
    return [Scope(subject, *(cell.split("; ") if cell else [] for cell in cells)) for subject, *cells in rows]


def scopes_of(theme: Theme) -> dict[int, Scope]:
    """Returns by record id the scopes of the catalogues' records, and of every other edition of their series."""
    # With the theme in the query, SQLite would read all its records.
    listed = Record.objects.filter(series__gt="").values_list("pk", "theme", "first_edition", "series")
    own = [(pk, first, scope) for pk, of, first, series in listed if of == theme.pk and (scope := _scope_of(series))]
    by_first = {first: scope for _, first, scope in own if first}
    editions = Record.objects.filter(first_edition__in=by_first).values_list("pk", "first_edition")
    return {pk: by_first[first] for pk, first in editions if first} | {pk: scope for pk, _, scope in own}


def _scope_of(series: str) -> Scope | None:
    """Returns the scope of a catalogue's series. The subject tells apart two of one title, such as FSE."""
    if not (named := _SERIES_ID.fullmatch(series)):
        return None
    namesakes = _by_title().get(_letters(named["title"]), [])
    return min(namesakes, key=lambda scope: scope.subject != named["subject"], default=None)


@cache
def _by_title() -> dict[str, list[Scope]]:
    found = defaultdict(list)
    for scope in all_scopes():
        for title in scope.titles:
            found[_letters(title)].append(scope)
    return found


def _letters(title: str) -> str:
    return re.sub(r"\W", "", title.lower())
