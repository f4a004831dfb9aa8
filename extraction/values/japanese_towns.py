"""Finds towns in Japanese text: by municipality or prefecture, or else by institution, district or postcode."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from extraction.page.words import Word, split_words
from extraction.values import gazetteer
from extraction.values.gazetteer import Town
from extraction.values.place_names import Certainty, TownMention, prominence

_WIDE_LETTER = re.compile("[\u3000-\uffff]")
_POSTCODE = re.compile(r"〒 ?(\d{3})-?(\d\d)\d\d")
_BRANCH = re.compile(r"(?:[^\s(、,]{0,5}?|\(\w{1,4}\))(?:キャンパス|校舎|オフィス|サテライト|事業所|分室)")
_HALL = re.compile(r"[^\s県府]{0,9}?(?:ホール|センター|会館|会議場|ホテル|プラザ|メッセ)")
_LONGEST_NAME_WORDS = 9
# About 80 km. Further off, 吉田キャンパス is named after a district, not after the town of 吉田.
_BRANCH_DEGREES = 0.9


def japanese_towns(text: str) -> list[TownMention]:
    # An institution in Latin letters is found only in capitals, as "JAIST" is, or among Japanese words.
    if not (text.isupper() or _WIDE_LETTER.search(text)):
        return []
    words = list(split_words(text))
    official = list(_official_names(text, words))
    prefectures = {name for *_, name in official if name in gazetteer.prefectures()}
    localities = [named for named in _localities(text, words) if not prefectures or named.town.state in prefectures]
    # 千葉工業大学 is not in 千葉: a longer name hides those within it.
    towns = [
        named
        for named in _municipalities(text, official, words, prefectures)
        if not any(other.start <= named.start < named.end <= other.end > named.end for other in localities)
    ]
    taken = [(start, end) for start, end, name in official if len(name) > 1]
    towns += [named for named in localities if not any(s <= named.start and named.end <= e for s, e in taken)]
    if not prefectures:
        taken += [(named.start, named.end) for named in localities]
        towns += _abroad(text, [word for word in words if not any(s <= word.start < e for s, e in taken)])
    towns.sort(key=lambda named: named.start)
    return [_as_branch(text, named, towns[0].town) for named in towns]


def _as_branch(text: str, named: TownMention, first: Town) -> TownMention:
    """The town, made more certain if it names a campus: 東京大学 柏キャンパス is in 柏, not in 東京."""
    if named.certainty >= Certainty.ALONE or text.endswith("大学", 0, named.end) or not _BRANCH.match(text, named.end):
        return named
    is_near = named.town.state == first.state or named.town.degrees_from(first.lat, first.lon) < _BRANCH_DEGREES
    return named._replace(certainty=Certainty.ALONE) if is_near or _is_well_known(named.town) else named


def _is_well_known(town: Town) -> bool:
    is_capital = town in gazetteer.municipalities().get(gazetteer.prefectures().get(town.state, ""), [])
    return is_capital or any(each.population > 300_000 for each in gazetteer.towns_named(town.name))


@cache
def _names_by_first_character() -> dict[str, tuple[str, ...]]:
    """Longest first."""
    stems = {name[:-1] for name in (*gazetteer.municipalities(), *gazetteer.prefectures()) if len(name) > 1}
    names = {*gazetteer.municipalities(), *gazetteer.prefectures(), *gazetteer.japanese_landmarks(), *stems}
    ordered = sorted(names - {"北海"}, key=lambda name: (name[0], -len(name)))
    return {first: tuple(group) for first, group in groupby(ordered, lambda name: name[0])}


def _official_names(text: str, words: list[Word]) -> Iterator[tuple[int, int, str]]:
    end, ends = 0, {word.end for word in words}
    by_first = _names_by_first_character()
    for start in [word.start for word in words if text[word.start] in by_first]:
        names = by_first[text[start]]
        if start < end or not text.startswith(names, start):
            continue
        name = next(name for name in names if text.startswith(name, start))
        if start + len(name) in ends or not name.isascii():
            end = start + len(name)
            yield start, end, name


def _municipalities(
    text: str, matches: list[tuple[int, int, str]], words: list[Word], stated: set[str]
) -> Iterator[TownMention]:
    proper, ends = {word.start for word in words if word.part == "name"}, {word.end for word in words}
    for start, end, name in matches:
        landmark = gazetteer.japanese_landmarks().get(name)
        is_full = name in gazetteer.municipalities()
        # 中央 and 大学 are also towns, but MeCab knows when they are not names. 柏 and 堺 are surnames too.
        if len(name) == 1 and not _BRANCH.match(text, end, end + 5):
            continue
        if not (is_full or landmark or name in stated or (start in proper and end in ends)):
            continue
        prefecture = next((p for p in gazetteer.prefectures() if name in (p, p[:-1])), None)
        if prefecture:
            full_names = [gazetteer.prefectures()[prefecture]]
        else:
            full_names = [landmark or name] if landmark or is_full else [name + suffix for suffix in "市区町村"]
        towns = [town for full in full_names for town in gazetteer.municipalities().get(full, [])]
        towns = [town for town in towns if not stated or town.state in stated]
        # A city outranks a village of the same name; two cities stay in doubt.
        cities = [town for town in towns if town in gazetteer.municipalities().get(full_names[0], [])]
        if len(towns := cities or towns) == 1:
            certainty = Certainty.QUALIFIED if is_full else Certainty.PART_OF_NAME
            # 岡山国際会議場 is in the town of that name, and 岡山県立大学 need not be.
            is_hall = full_names[0] == f"{name}市" and _HALL.match(text, end)
            is_loose = (prefecture and not is_hall) or text.startswith("空港", end)
            yield TownMention(start, end, towns[0], Certainty.REGION if is_loose else certainty)


def _localities(text: str, words: list[Word]) -> Iterator[TownMention]:
    for code in _POSTCODE.finditer(text):
        if town := gazetteer.locality(f"〒{code[1]}") or gazetteer.locality(f"〒{code[1]}{code[2]}"):
            yield TownMention(code.start(), code.end(), town, Certainty.PART_OF_NAME)
    position = 0
    for index, first in enumerate(words):
        longest = None
        for last in words[index : index + _LONGEST_NAME_WORDS] if first.start >= position else ():
            name = gazetteer.locality_key(text[first.start : last.end])
            if not gazetteer.begins_locality(name):
                break
            if town := gazetteer.locality(name):
                # A district's name alone is often a person's too.
                certainty = Certainty.REGION if last is first else Certainty.PART_OF_NAME
                longest = TownMention(first.start, last.end, town, certainty)
        if longest:
            position = longest.end
            yield longest


def _abroad(text: str, words: list[Word]) -> Iterator[TownMention]:
    for word in (word for word in words if word.part == "name"):
        town = max(gazetteer.towns_named(text[word.start : word.end]), key=prominence, default=None)
        # Many Japanese names are also those of Chinese towns.
        if town and (town.population >= 2_000_000 or text[word.start] <= "ヿ"):
            yield TownMention(word.start, word.end, town, Certainty.PART_OF_NAME)
