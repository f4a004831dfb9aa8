"""Reads the place that a text names, and how far apart two are."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np

from extraction.page.words import fold
from extraction.values.dates import is_undecided
from extraction.values.japanese_towns import japanese_towns
from extraction.values.place_names import (
    Certainty,
    TownMention,
    find_countries,
    is_country,
    latin_towns,
    whole_text_town,
)

EARTH_RADIUS_KM = 6371.0
SAME_PLACE_KM = 40
# As from a city's centre to its wards. Osaka and Kobe are 28 km apart.
SAME_TOWN_KM = 15

ONLINE = re.compile(
    r"(?i)\b(?:on-?line(?! (?:submi|regist|form|system|proceed|learn"
    r"|social|algo|book))|virtual(?:ly)?(?! reality| mach)"
    r"|zoom|webex|remotely|cyberspace)\b|オンライン(?!.{0,2}(?:申|登録|投稿|フォーム))|バーチャル開催|(?:web|リモート|遠隔)開催",
    re.A,
)
# Under a label such as "Venue", a platform's name means that the meeting is online.
_PLATFORM = re.compile(
    r"(?i)youtube|discord|gather\.?town|microsoft teams|google meet|ovice|\bremo\b"
    r"|webinar|ウェビナー|(?:web|ウェブ)会議|バーチャル|リモート|遠隔|インターネット上|メタバース|VR空間"
)
_ADDRESS = re.compile(r"〒|\d-\d|\d丁目|\d{4,}|^\d+ \w|\(.+[市区町村]\)|^\W*(?:住所|所在地)")
_MUNICIPALITY = re.compile("[市区町村]")
_WALK = re.compile(r"駅.{0,12}(?:徒歩|直結|すぐ)|最寄")
_HYBRID = re.compile(r"(?i)\bhybrid\b|ハイブリッド|ハイフレックス|併用|同時配信")
_IN_PERSON = re.compile(r"(?i)\bin[- ]person\b|\bon-?site\b|\bphysical|現地|対面")
_BOTH_WAYS = re.compile(
    r"(?i)\bhybrid (?:format|mode|event)\b(?! of)|(?:format|mode):\s?hybrid|\bwill be hybrid\b"
    r"|\b(?:in[- ]person|on-?site) (?:and|or) (?:online|virtual|remote)"
    r"|ハイブリッド(?:開催|形式|方式|で開)|(?:形式|形態|方式):?\s?ハイブリッド|(?:現地|対面)(?:と|および|\+|・)オンライン"
)
# Each of its matches holds one of these, which are far quicker to look for in a whole page.
_BOTH_WAYS_HINTS = ("hybrid", "person and", "person or", "site and", "site or", "ハイブリッド", "オンライン")
_DENIED = re.compile(r"(?i)cancel|\bnot?\b|中止|見送|断念|ません|なし")
_MOVED_ONLINE = re.compile(
    r"(?i)(?:fully|entirely|purely|completely|moved|moves|goes|now|went) (?:to )?(?:an? )?(?:online|virtual)"
    r"|(?:online|virtual)[ -]only|originally|formerly|instead of"
    r"|完全オンライン|当初|オンライン(?:開催)?(?:[にへ]変更|のみ)"
)
_NOT_ONLINE = re.compile(
    r"(?i)\b(?:no|not|without) (?:\w+ ){0,3}(?:online|virtual|hybrid|remote)|(?:ありません|行いません)"
    # A meeting that may go online is not online yet.
    r"|\b(?:possibly|(?-i:may)|might) (?:[a-z]+ ){0,3}(?:online|virtual)"
    r"|オンライン[^。]{0,16}(?:可能性|場合[がも]あ|検討)"
)


@dataclass(frozen=True, slots=True)
class Place:
    """A hybrid meeting has coordinates and is online. A country alone has no coordinates."""

    city: str | None
    country: str | None
    lat: float | None
    lon: float | None
    online: bool = False

    @property
    def has_point(self) -> bool:
        return self.lat is not None and self.lon is not None

    @property
    def is_located(self) -> bool:
        return self.has_point or self.online

    def distance(self, other: object) -> float:
        """Kilometres between the two; infinite unless both are places with coordinates."""
        if isinstance(other, Place) and self.has_point and other.has_point:
            return float(kilometres(self.lat, self.lon, other.lat, other.lon))
        return math.inf

    def agrees(self, other: object) -> bool:
        """Whether both are within SAME_PLACE_KM or, lacking coordinates, equal."""
        return self == other or self.distance(other) < SAME_PLACE_KM

    def is_same_town(self, other: Self) -> bool:
        return self.agrees(other) and (self.city == other.city or self.distance(other) < SAME_TOWN_KM)

    def to_json(self) -> dict[str, Any]:
        return {"city": self.city, "country": self.country, "lat": self.lat, "lon": self.lon, "online": self.online}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(data.get("city"), data.get("country"), data["lat"], data["lon"], data.get("online", False))


ONLINE_ONLY = Place(None, None, None, None, online=True)


def read_place(text: str, *, at_least: Certainty = Certainty.REGION) -> Place | None:
    """The place that a text names. Towns less certain than `at_least` are ignored."""
    text = fold(text)
    named = best_town(text, at_least)
    hybrid = bool(_HYBRID.search(text))
    remote = ONLINE.search(text) or (at_least == Certainty.REGION and _PLATFORM.search(text))
    online = (hybrid or bool(remote)) and not _NOT_ONLINE.search(text)
    if named and not (online and _MOVED_ONLINE.search(text)):
        town = named.town
        return Place(town.name, town.country, town.lat, town.lon, online=online)
    if online and not hybrid and not _IN_PERSON.search(text):
        return ONLINE_ONLY
    countries = find_countries(text) if at_least == Certainty.REGION else []
    return Place(None, countries[-1], None, None) if countries else None


def names_a_spot(text: str) -> bool:
    """Whether to ask a geocoder, which finds some point for anything: for "TBD", and for a whole country."""
    return not is_undecided(text) and not is_country(fold(text))


def read_address(line: str) -> Place | None:
    """The place of a line that is a street address, or a walk from a station."""
    is_walk = _WALK.search(line)
    if len(line) >= 100 or not (is_walk or _ADDRESS.search(line)):
        return None
    place = read_place(line, at_least=Certainty.REGION if is_walk or "〒" in line else Certainty.QUALIFIED)
    return place if place and place.has_point else None


def read_hybrid_place(value: str, line: str) -> Place | None:
    """The town of a line such as "On-site: Kobe", when the venue's own value says online or hybrid."""
    if not (ONLINE.search(value) or _HYBRID.search(value)) or _MOVED_ONLINE.search(value):
        return None
    is_hall = len(line) < 100 and _IN_PERSON.match(line.lstrip("・-*( ")) and not _DENIED.search(line)
    place = read_place(line) if is_hall else None
    return replace(place, online=True) if place and place.has_point else None


def says_hybrid(text: str) -> bool:
    """Whether a text says that people may come either in person or online."""
    lowered = text.lower()
    if not any(word in lowered for word in _BOTH_WAYS_HINTS):
        return False
    return any(not _DENIED.search(text, max(m.start() - 20, 0), m.end() + 12) for m in _BOTH_WAYS.finditer(text))


def read_typed_place(text: str) -> Place | None:
    """The place that a person typed, in any letter case: "osaka", "cambridge, uk"."""
    capitalised = re.sub(r"\b[a-z]{2,3}$", lambda code: code[0].upper(), text.lower()) if "," in text else text
    found = (
        read_place(spelling)
        for spelling in (text, re.sub(r"\b[a-z]", lambda letter: letter[0].upper(), capitalised), text.title())
    )
    return max(filter(None, found), key=is_located, default=None)


def best_town(text: str, at_least: Certainty = Certainty.REGION) -> TownMention | None:
    """The town that the text names most certainly, and no less so than `at_least`."""
    # Tagging Japanese is slow, and only a municipality's full name is qualified.
    found = _towns_in(text, at_least < Certainty.QUALIFIED or bool(_MUNICIPALITY.search(text)))
    towns = [named for named in found if named.certainty >= at_least]
    towns = towns or (whole_text_town(text) if at_least == Certainty.REGION else [])
    if len(towns) < 2:
        return towns[0] if towns else None
    best = max(towns, key=lambda named: named.certainty)
    # In "Clayton, Melbourne, Australia" both are qualified by one country; the better known one is the answer.
    alike = [named for named in towns if named.certainty == best.certainty and named.end == best.end]
    return max(alike, key=lambda named: named.town.population) if _all_near(alike) else _first_of_some_size(alike)


def is_located(value: object) -> bool:
    """Whether a value of any kind, or None, is a place with coordinates or an online one."""
    return isinstance(value, Place) and value.is_located


def kilometres(lat: Any, lon: Any, other_lat: Any, other_lon: Any) -> Any:
    """Great-circle distance, for numbers or whole arrays."""
    lat, lon, other_lat, other_lon = map(np.radians, (lat, lon, other_lat, other_lon))
    chord = np.sin((other_lat - lat) / 2) ** 2 + np.cos(lat) * np.cos(other_lat) * np.sin((other_lon - lon) / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(chord, 1)))


@lru_cache(maxsize=512)
def _towns_in(text: str, in_japanese_too: bool) -> list[TownMention]:
    japanese = japanese_towns(text) if in_japanese_too else []
    return sorted([*latin_towns(text), *japanese], key=lambda named: named.start)


def _all_near(towns: list[TownMention]) -> bool:
    first, *others = (named.town for named in towns)
    return all(kilometres(first.lat, first.lon, other.lat, other.lon) < SAME_PLACE_KM for other in others)


def _first_of_some_size(towns: list[TownMention]) -> TownMention:
    """The first town of some size. A tiny town early in an address is more likely the name of the hall."""
    return next((named for named in towns if named.town.population > 15_000), towns[0])
