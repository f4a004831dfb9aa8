"""Takes a name apart into what stays the same in a series, and what tells its editions apart."""

import re
from dataclasses import dataclass
from functools import lru_cache

from extraction.page.words import fold, has_japanese, nouns
from extraction.values.date_grammar import era_year, full_year
from extraction.values.numerals import ORDINAL_WORDS, kanji_number, ordinal_number

_SEASONS = {"fall": "autumn", "春": "spring", "夏": "summer", "秋": "autumn", "冬": "winter"}

_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?!\d)(?:年度?)?|'(\d\d)\b|(令和|平成)(\d\d?|元)年度?")
# "Second call", its initials, and "2nd round" count notices, not editions.
_NUMBER = re.compile(
    rf"第 ?(?P<japanese>\d{{1,4}}|[〇一二三四五六七八九十百]{{1,6}}) ?回"
    r"|(?:#|\bvol\. ?|\bno\. ?)(?P<marked>\d{1,4})\b"
    rf"|\b(?:(?P<digits>\d{{1,3}})(?:st|nd|rd|th)|(?P<words>{ORDINAL_WORDS}))"
    r"\b(?! (?:call|(?-i:C[Ff][A-Z]\b)|round|cycle|announce|circular|deadline|language))",
    re.I,
)
# 秋田 and 春日 are towns.
_SEASON = re.compile(
    r"(?i)\b(spring|summer|autumn|fall|winter)\b"
    r"|([春夏秋冬])(?:季|期|の|(?=\w会|研究|\W|$))|(?<!\d)(\d\d?月)(?! ?\d)"
)
# "5G" and "6G" differ, though `nouns` keeps no digit.
_WITH_DIGITS = re.compile(r"\b(?:[A-Za-z]++\d|\d++[A-Za-z])\w*", re.A)
_CAPITALS = r"(?<![A-Za-z0-9])(?=[\w+&-]*?[A-Z][\w+&-]*?[A-Z])([A-Za-z0-9][A-Za-z0-9+&-]{0,24}?[A-Za-z+])"
_SHORT_NAME = re.compile(rf"{_CAPITALS}(?:[ -]?(?:19|20|')?\d\d(?![\w/])|:|$|\))", re.A)
_THEME = re.compile(r"(?i)\w on (?:the )?([^(:|@]+?)(?: at | with |[(:|@]|$)|[「『]([^」』]{1,150})[」』]")
_HOST = re.compile(rf"(?:\bat|\bwith|@) ?(?:the )?(?:[A-Z]+ )?{_CAPITALS}[ -]?(?:19|20|')\d\d", re.A)


@dataclass(frozen=True)
class Name:
    short: str
    """An acronym in lower case, such as "mapconf" of "MapConf 2027"."""
    words: frozenset[str]
    is_japanese: bool
    year: int | None
    number: int | None
    season: str
    """Or a month, as in 3月研究会."""
    host: str
    """The acronym of the meeting that it is held at."""
    leads_with_short: bool
    theme: frozenset[str]
    """What the meeting is about, where the name says so: "Workshop on Clay", 「粘土」."""
    is_guest: bool
    """The acronym may be its host's, as in "MapConf 2027 Workshop on Clay"."""

    @property
    def has_edition(self) -> bool:
        return bool(self.year or self.number or self.season)

    @property
    def series_key(self) -> str:
        """The same for most names of one series."""
        return (self.short or " ".join(sorted(self.words)))[:200]


@lru_cache(maxsize=4096)
def read_name(text: str) -> Name:
    text = fold(text[:300])
    year, number, season, host = (pattern.search(text) for pattern in (_YEAR, _NUMBER, _SEASON, _HOST))
    text = text.replace(host[1], " ") if host else text
    short = _SHORT_NAME.search(text)
    rest = _SEASON.sub(" ", _NUMBER.sub(" ", _YEAR.sub(" ", text)))
    season_word = (season[1] or season[2] or season[3]).lower() if season else ""
    return Name(
        short=_acronym(short),
        host=_acronym(host),
        leads_with_short=bool(short and not nouns(text[: short.start()])),
        words=frozenset([*nouns(_WITH_DIGITS.sub(" ", rest)), *_WITH_DIGITS.findall(rest.lower())]),
        theme=frozenset(nouns(about[about.lastindex or 0]) if (about := _THEME.search(rest)) else ()),
        is_guest=bool(short and re.match(r"(?: [A-Za-z]+){1,2} on ", text[short.end() :])),
        is_japanese=has_japanese(rest),
        year=_year(year) if year else None,
        number=_number(number) if number else None,
        season=_SEASONS.get(season_word, season_word),
    )


def names_other_edition(first: Name, second: Name) -> bool:
    marks = ((first.number, second.number), (first.season, second.season), (first.year, second.year))
    return any(one and other and one != other for one, other in marks)


def is_mentioned(name: Name, text: str) -> bool:
    """Whether running text holds the acronym, or most of the name's words, and no other number than the name's."""
    text = fold(text)
    numbers = {_number(found) for found in _NUMBER.finditer(text)}
    if name.number and numbers and name.number not in numbers:
        return False
    if name.short:
        words = re.findall("[A-Za-z]+", re.sub("[-&]", "", text))
        return name.short in (word.lower() for word in words if not word.islower())
    shared = len(name.words.intersection(nouns(text)))
    return shared > 1 and shared >= 0.7 * len(name.words)


def _acronym(match: re.Match[str] | None) -> str:
    return re.sub(r"[-&]", "", match[1].lower()) if match else ""


def _year(match: re.Match[str]) -> int:
    return era_year(match[3], match[4]) if match[3] else full_year(match[1] or match[2])


def _number(match: re.Match[str]) -> int:
    if match["words"]:
        return ordinal_number(match["words"])
    return kanji_number(match["japanese"] or match["marked"] or match["digits"])
