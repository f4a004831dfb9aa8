"""Finds towns in Latin script, each with how certain it is that the words mean that town."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import simplemma

from extraction.page.words import STOP_WORDS
from extraction.values import gazetteer
from extraction.values.date_grammar import MONTHS
from extraction.values.gazetteer import Region, Town
from extraction.values.zones import ZONE_AREA

_WORD = re.compile(r"(?:[A-Z]\.){2,}|[A-Za-zÀ-țḀ-ỹʻ][A-Za-zÀ-țḀ-ỹʻ'’]*(?:(?<=\bSt)\.)?")
_INSTITUTION = re.compile(r"\s+(?:Univ|Institute|College|State|Tech|Hotel|Conv|Conf|Cent|Campus|Polytech|Normal)", re.I)
_NOT_A_TOWN = re.compile(r"\s+(?:Street|St\b|Road|Rd\b|Ave|Hall\b|Room|Building|Auditorium|Time\b|Blvd|Square)", re.I)
_BEFORE_NAME = re.compile(r"\b[a-z]+ (?:in|to) $|[,(|] ?$")
_AFTER_NAME = re.compile(r" ?(?:[.,;)|]|$)| (?:on|from|between|for|this|in)\b")
_IN_ZONE = re.compile(f"{ZONE_AREA}$")
# Towns whose names, where a place is expected, nearly always mean something else.
_EVERYDAY = """university college center centre central hall city town park campus institute hotel venue
virtual online hybrid main north south east west asia europe america pacific atlantic island union science annual
room tba street downtown hilton marriott sheraton plaza lake beach garden royal summit
spring summer autumn fall winter"""
_EVERYDAY_WORDS = STOP_WORDS | set(MONTHS) | {month[:3] for month in MONTHS} | set(_EVERYDAY.split())
_WELL_KNOWN_POPULATION = 50_000
# How many times larger than its namesakes a town must be. Less will do in a university's or a hall's name.
_LEAD = 2.5
_LONGEST_NAME_WORDS = 5
# These are also the codes of states and countries.
_NEVER_NAMES = _EVERYDAY_WORDS - {"in", "or", "on", "me", "us"}
_NOT_IN_NAME = re.compile(r"[^\w .'’ʻ-]|\d| - |[a-z]{3}\. ")


class Certainty(IntEnum):
    """How certain it is that some words name a town, from least to most."""

    REGION = 1
    """A prefecture, which its capital stands for, or a district. Believed only where a place is expected."""
    PART_OF_NAME = 2
    """Kyoto University; 軽井沢ホール."""
    ALONE = 3
    """A well-known town with no state or country: Kyoto."""
    QUALIFIED = 4
    """With its state or country, or with 市, 町 or 村."""


class TownMention(NamedTuple):
    start: int
    end: int
    town: Town
    certainty: Certainty


class _Name(NamedTuple):
    start: int
    end: int
    towns: tuple[Town, ...]
    regions: list[Region]


def whole_text_town(text: str) -> list[TownMention]:
    """Where a place is expected and the text is nothing but a name, a small town or a common word will do."""
    name = text.strip(" .")
    towns = sorted(gazetteer.towns_named(name), key=prominence, reverse=True) if 3 < len(name) < 40 else []
    if (
        not towns
        or name.lower() in _EVERYDAY_WORDS
        or not name[0].isupper()
        or gazetteer.regions_named(name)
        or _has_large_namesake(towns)
    ):
        return []
    return [TownMention(0, len(text), towns[0], Certainty.ALONE)]


def find_countries(text: str) -> list[str]:
    names = (name for name in _latin_names(text) if name.end - name.start > 2 or text[name.start] == "U")
    return [name.regions[0].country for name in names if len({region.country for region in name.regions}) == 1]


def is_country(text: str) -> bool:
    """Whether the text is a country's name and nothing more."""
    text = text.strip(" .")
    return bool(find_countries(text)) and [(name.start, name.end) for name in _latin_names(text)] == [(0, len(text))]


def _latin_names(text: str) -> Iterator[_Name]:
    """The longest known names, left to right."""
    words = list(_WORD.finditer(text))
    position = 0
    for index, first in enumerate(words):
        if first.start() < position or not first[0][0].isupper():
            continue
        after = text[first.end() : first.end() + 1]
        is_alone = not gazetteer.may_open_longer_name(first[0]) if after == " " else after in ",:;)"
        for last in reversed(words[index : index + (1 if is_alone else _LONGEST_NAME_WORDS)]):
            name = text[first.start() : last.end()]
            if _NOT_IN_NAME.search(name) or name.lower() in _NEVER_NAMES:
                continue
            area = gazetteer.area_named(name)
            towns = gazetteer.towns_named(name) if len(name) > 2 and last[0] not in STOP_WORDS else ()
            # In capitals, another spelling of a town is likelier an acronym.
            if towns and name.isupper() and len(name) > 3:
                towns = tuple(town for town in towns if not town.by_other_name)
            regions = gazetteer.regions_named(name)
            if area or towns or regions:
                position = last.end()
                yield _Name(first.start(), position, (*towns, area) if area else towns, regions)
                break


def latin_towns(text: str) -> Iterator[TownMention]:
    """Each town that the text names. Namesakes are told apart by the state or country after them, or else by size."""
    names = list(_latin_names(text))
    for index, name in enumerate(names):
        if (
            not name.towns
            or _NOT_A_TOWN.match(text, name.end)
            or _IN_ZONE.search(text, max(name.start - 12, 0), name.start)
        ):
            continue
        qualifiers = _qualifiers(text, name, names[index + 1 : index + 5])
        towns = [
            town
            for town in name.towns
            if all(any(region.holds(town) for region in qualifier.regions) for qualifier in qualifiers)
        ]
        # In "Austin, Texas, USA", Texas is no town; but Singapore, New York and Washington, DC are.
        if name.regions and not any(region.state for qualifier in qualifiers for region in qualifier.regions):
            towns = [
                town
                for town in towns
                if town.population > 400_000 or not town.population or _lies_in_namesake_region(town, name)
            ]
            if index and name in _qualifiers(text, names[index - 1], [name]) and _lies_in(names[index - 1], name):
                continue
        if not towns:
            continue
        towns.sort(key=prominence, reverse=True)
        in_name = _INSTITUTION.match(text, name.end) or re.search(
            r"(?i)\b(?:(?:university|institute) of|hotel|royal) $", text[: name.start][-20:]
        )
        if qualifiers and not in_name:
            far = re.search(
                r"[a-z]", re.sub(r"(?i)city|island", "", text[name.end : qualifiers[0].start].partition(",")[0])
            )
            if not far or _is_unambiguous(text, name, towns):
                yield TownMention(
                    name.start, qualifiers[-1].end, towns[0], Certainty.ALONE if far else Certainty.QUALIFIED
                )
        elif _is_unambiguous(text, name, towns, 1.5 if in_name else _LEAD) or (
            qualifiers and towns[0].population > 10_000
        ):
            yield TownMention(name.start, name.end, towns[0], Certainty.PART_OF_NAME if in_name else Certainty.ALONE)


def _qualifiers(text: str, name: _Name, following: list[_Name]) -> list[_Name]:
    """The state and country after a name, across at most a province or a postcode."""
    found: list[_Name] = []
    position = name.end
    for other in following:
        gap = text[position : other.start]
        is_code = other.end - other.start <= 3 and text[other.start] != "U"
        if len(gap) > (3 if is_code and not gap.endswith(", ") else 45) or re.search(
            r"[;|\n]|\b(?!de\b|of\b|the\b|di\b)[a-z]{2,}", gap
        ):
            break
        # "Amsterdam, NL" and "Berlin, DE" give a country's code, not Newfoundland and Delaware.
        regions = [*other.regions, Region(text[other.start : other.end])] if is_code else other.regions
        if other.regions:
            found.append(other._replace(regions=regions))
            position = other.end
            if not any(region.state for region in other.regions):
                break
    return found


def _lies_in(name: _Name, region_name: _Name) -> bool:
    return any(region.holds(town) for town in name.towns for region in region_name.regions)


def _lies_in_namesake_region(town: Town, name: _Name) -> bool:
    return town.population > 20_000 and any(region.holds(town) for region in name.regions)


def prominence(town: Town) -> float:
    """How well known a town is, in inhabitants. An area has no count, and ranks as a middling city."""
    return town.population * (0.1 if town.by_other_name else 1) if town.population or town.state else 200_000


def _has_large_namesake(towns: list[Town], lead: float = _LEAD) -> bool:
    largest = towns[0]
    rivals = [town for town in towns if town.degrees_from(largest.lat, largest.lon) > 1]
    return bool(rivals) and prominence(rivals[0]) * lead > prominence(largest)


def _is_unambiguous(text: str, name: _Name, towns: list[Town], lead: float = _LEAD) -> bool:
    """Whether a name with no country can only mean its largest town. Cambridge, Reading and Male cannot."""
    largest = towns[0]
    if _has_large_namesake(towns, lead):
        return False
    word = text[name.start : name.end]
    # In "held in Cork on 2 May" and "Town Hall, Cork" only a name has a capital.
    is_set_apart = (_BEFORE_NAME.search(text[: name.start][-20:]) and _AFTER_NAME.match(text, name.end)) or (
        not name.start and re.match(", [A-Z]", text[name.end :])
    )
    if prominence(largest) < 500_000 and word.isascii() and _is_common_word(word) and not is_set_apart:
        return False
    return prominence(largest) >= (_WELL_KNOWN_POPULATION if not largest.by_other_name else 15_000)


def _is_common_word(name: str) -> bool:
    """The lemmatiser gives proper names back with their capital."""
    return simplemma.is_known(name.lower(), "en") and simplemma.lemmatize(name.lower(), "en").islower()
