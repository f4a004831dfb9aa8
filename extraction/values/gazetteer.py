"""Offline tables of towns, states, countries and Japanese municipalities. Credits are in data/README.md."""

import gzip
import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from babel import Locale

DATA = Path(__file__).parent / "data"
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "ı": "i", "đ": "d", "æ": "ae", "'": "", "’": "", "ʻ": "", "・": ""})


class Town(NamedTuple):
    name: str
    country: str
    state: str
    lat: float
    lon: float
    population: int = 0
    by_other_name: bool = False

    def degrees_from(self, lat: float, lon: float) -> float:
        """A rough distance, enough to tell namesakes apart."""
        return abs(self.lat - lat) + abs(self.lon - lon)


class Region(NamedTuple):
    """A country, or a state within one."""

    country: str
    state: str = ""

    def holds(self, town: Town) -> bool:
        # Pages place Hong Kong and Macao in China, and Puerto Rico in the United States.
        parent = {"HK": "CN", "MO": "CN", "PR": "US"}.get(town.country)
        return self.country in (town.country, parent) and self.state in ("", town.state)


@lru_cache(maxsize=20_000)
def name_key(name: str) -> str:
    """One spelling for case, accents, hyphens and "St."."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold().translate(_LETTERS)))
    return re.sub(r"\bst\b", "saint", " ".join(re.findall(r"[\w\u3099\u309a]+", letters)))


@lru_cache(maxsize=20_000)
def towns_named(name: str) -> tuple[Town, ...]:
    return tuple(
        Town(own_name, country, state, float(lat), float(lon), int(population), bool(other))
        for _, own_name, country, state, lat, lon, population, other in _rows("towns", f"{name_key(name)}\t")
    )


@lru_cache(maxsize=20_000)
def may_open_longer_name(word: str) -> bool:
    """False if no town, area or region has a name of several words with this as its first."""
    if not (word.isascii() and word.isalpha()):
        return True
    return name_key(word) in _first_words() or any(_rows("towns", f"{name_key(word)} "))


@lru_cache(maxsize=20_000)
def locality_key(name: str) -> str:
    return re.sub(r"[\s・]", "", unicodedata.normalize("NFKC", name))


@lru_cache(maxsize=20_000)
def begins_locality(key: str) -> bool:
    return any(_rows("localities", key))


@lru_cache(maxsize=20_000)
def locality(key: str) -> Town | None:
    """The municipality of a Japanese institution, district or postcode prefix."""
    rows = _rows("localities", f"{key}\t")
    return next((town for _, name, state in rows for town in municipalities()[name] if town.state == state), None)


@lru_cache(maxsize=20_000)
def area_named(name: str) -> Town | None:
    return _areas().get(name_key(name))


@lru_cache(maxsize=20_000)
def regions_named(name: str) -> list[Region]:
    """Abbreviations count in capitals only: "IN" is Indiana and "In" is not."""
    return _regions().get(name.replace(".", ""), []) or _regions().get(name_key(name), [])


@cache
def municipalities() -> dict[str, list[Town]]:
    """By full name, such as 別府市. `state` is the prefecture."""
    names = list(prefectures())
    found = defaultdict(list)
    for line in (DATA / "municipalities.tsv").read_text("utf-8").splitlines():
        name, code, latin, lat, lon = line.split("\t")
        latin = "Tokyo" if name.endswith("区") else latin
        found[name].append(Town(latin, "JP", names[int(code) - 1], float(lat), float(lon)))
    return dict(found)


@lru_cache(maxsize=2000)
def japanese_name(town: str, lat: float, lon: float) -> str | None:
    """As in 兵庫県神戸市, for a town that was read in either script."""
    if town == "Tokyo":
        return "東京"
    near = (
        (each.degrees_from(lat, lon), each.state + name)
        for name, towns in municipalities().items()
        for each in towns
        if each.degrees_from(lat, lon) < 0.3 and name_key(each.name) == name_key(town)
    )
    return min(near, default=(0, None))[1]


@cache
def prefectures() -> dict[str, str]:
    """Each prefecture with the municipality that stands for it."""
    words = _tables()["prefectures"].split()
    return dict(zip(words[::2], words[1::2], strict=True))


@cache
def japanese_landmarks() -> dict[str, str]:
    return {name: town for town, names in _tables()["japanese_landmarks"].items() for name in names.split()}


def _rows(table: str, prefix: str) -> Iterator[list[str]]:
    lines, start = _sorted_lines(table), prefix.encode()
    index = bisect_left(lines, start)
    while index < len(lines) and lines[index].startswith(start):
        yield lines[index].decode().split("\t")
        index += 1


@cache
def _sorted_lines(table: str) -> list[bytes]:
    return gzip.decompress((DATA / f"{table}.tsv.gz").read_bytes()).split(b"\n")


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((DATA / "regions.toml").read_text("utf-8"))


@cache
def _areas() -> dict[str, Town]:
    areas = _tables()["areas"].items()
    return {name_key(name): Town(name, country, "", lat, lon) for name, (country, lat, lon) in areas}


@cache
def _first_words() -> set[str]:
    return {name_key(name.partition(" ")[0]) for name in (*_areas(), *_regions()) if " " in name}


@cache
def _regions() -> dict[str, list[Region]]:
    named = [
        (name, Region(code))
        for language in ("en", "ja")
        for code, name in Locale(language).territories.items()
        if code.isalpha() and code not in ("EU", "EZ", "UN", "ZZ", "QO", "XA", "XB")
    ]
    named += [(name, Region(code)) for code, names in _tables()["countries"].items() for name in names]
    for country, states in _tables()["states"].items():
        named += [(name, Region(country, state)) for state, names in states.items() for name in names]
    regions = defaultdict(list)
    for name, region in named:
        regions[name.replace(".", "") if name.isupper() else name_key(name)].append(region)
    return dict(regions)
