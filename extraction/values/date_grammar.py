"""Finds dates in one line of folded text. A missing year is inferred later, from the rest of the page."""

import re
from bisect import bisect_right
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches

from extraction.values.numerals import ORDINAL_WORDS, kanji_number, ordinal_number
from extraction.values.zones import TIME, ZONE, Zone, minutes_of, surer_zone, zone_of

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = _MONTH_NAMES.split()
_MONTH_NUMBER = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
MONTH_NAME = f"(?:{'|'.join(MONTHS)}|sept|{'|'.join(_MONTH_NUMBER)})"
"""A pattern for a month's name in lower case, whole or shortened."""
_WEEKDAYS = {"mon": 0, "tue": 1, "wed": 2, "thu": 3, "fri": 4, "sat": 5, "sun": 6}
_WEEKDAYS |= {letter: number % 7 for number, letter in enumerate("月火水木金土日㈪㈫㈬㈭㈮㈯㈰")}
_ERAS = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925}

_MONTH = rf"(?<![a-z])(?P<month>{MONTH_NAME})(?![a-z])(?:\.(?=,? {{0,20}}\d))?"
_ORDINAL = r"(?:\s?(?:st|nd|rd|th)(?![a-z]))?"
_DAY = rf"(?P<day>[0-3]?\d)(?!\d|[x?][x?]){_ORDINAL}"
_YEAR = r"(?P<year>(?:19|20)\d\d|'\d\d)(?!\d|:\d)"
_THEN_YEAR = rf"(?:[\s,.-]{{0,40}}?(?:of )?{_YEAR})?"
# "May 5 pm" and "March 23:59" hold no day.
_NO_TIME = r"(?!:\d\d|\s?[ap]\.?m\b|\.\d\d\s?[ap]m)"
_JAPANESE_YEAR = r"(?:(?:(?P<era>令和|平成|昭和)\s*(?P<reign>元|\d\d?)|(?P<year>(?:19|20)\d\d))\s*+"
_JAPANESE_YEAR += r"(?:\([^()]{2,8}\))?\s*+年\s*+(?:\([^()]{2,8}\))?\s*+)"
_ENGLISH_WEEKDAY = (
    r"(?<![a-z])(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thur?s?|fri|sat|sun)(?![a-z])\.?"
)
_WEEKDAY = (
    rf"(?:{_ENGLISH_WEEKDAY}|(?<=[(\[])\s*[月火水木金土日](?:曜日?)?(?:[・,、/]?祝日?)?(?=\s*[)\]])"
    r"|[月火水木金土日]曜日?|[㈪-㈰])"
)
_TO = r"(?:-{1,2}|[~▶►]|\bto\b|\bthrough\b|\bthru\b|\buntil\b|\btill\b|から|より|ー)"
_AND = r"(?:,? ?\band\b|&|,|、|・|と|および|及び|/|\+)"
# Not within a time, a version or an address; but a label's colon or leader dots may touch a date.
_OWN_NUMBER = r"(?<!\d)(?<!\d[:.])"
_ALONE = r"(?<![\w/=])(?<!\w[.-])(?<!\d:)"
# What may stand between a first day and the next: "10日 13:00-17:00, 11日" and "10日午後から12日".
_REST_OF_DAY = r"(?:\s?(?:[-~]\s?\d\d?:\d\d|午[前後]|[朝昼夜頃]|夕方|ごろ|過ぎ)){0,3}"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.I | re.A)


_MONTH_FIRST = _pattern(
    rf"(?:(?P<early>(?:19|20)\d\d)[,.] ?)?{_MONTH}[\s,-]{{0,40}}(?:the )?{_DAY}{_NO_TIME}{_THEN_YEAR}"
)
_DAY_FIRST = _pattern(
    rf"{_OWN_NUMBER}{_DAY}(?:[./-]|\s{{0,40}}(?:(?:day )?of )?)\s?{_MONTH}(?:/(?=\d{{4}}))?{_THEN_YEAR}"
)
_MISSPELT = _pattern(rf"\b(?P<month>[a-z]{{5,10}})\.? {_DAY}(?=(?: ?- ?\d\d?)?,? (?:19|20)\d\d){_THEN_YEAR}")
_JAPANESE = _pattern(
    rf"{_JAPANESE_YEAR}?(?<!\d)(?P<month>[01]?\d)\s*(?:月|(?<=\d)/(?=\d\d?日))\s*(?P<day>[0-3]?\d)"
    r"(?:\s*日|(?=\s*(?:\([月火水木金土日]|(?:[-~,、・]\s*\d\d?){1,4}\s*日)))"
)
_MONTH_END = _pattern(rf"{_JAPANESE_YEAR}?(?<!\d)(?P<month>0?[1-9]|1[012])\s*月\s*末日")
_END_OF_MONTH = _pattern(rf"\b(?:end of (?=\w+,? \d{{4}})|last day of ){_MONTH}{_THEN_YEAR}")
# A page that was made from a template may still say 202X.
_BLANK_YEAR = r"(?:20[\dx?][x?]|yyyy|xxxx)"
_BLANK_YEAR_AFTER = _pattern(rf"(?:\s?-\s?\d\d?)?[\s,]{{1,3}}{_BLANK_YEAR}")
_BLANK_YEAR_BEFORE = _pattern(rf"{_BLANK_YEAR}\s?[年/]\s?$")
_YEAR_FIRST = _pattern(
    rf"{_ALONE}(?:(?P<year>(?:19|20)\d\d)|(?P<era>[RH])(?P<reign>\d\d?))\s?(?P<mark>[-/.]|年|(?<= )(?=\d\d?[/.]\d))\s?"
    r"(?P<month>[01]?\d)\s?[-/.]\s?(?P<day>[0-3]?\d)(?![\d/]\w)(?!\d)"
)
_YEAR_LAST = _pattern(
    rf"(?<![\w/=]){_OWN_NUMBER}(?P<month>[0-3]?\d)(?P<mark>[-/.]|\. )(?P<day>[0-3]?\d)(?P=mark)"
    r"(?P<year>(?:19|20)\d\d|(?<=/)\d\d)(?![\d/]|\.\d)"
)
_SLASHED = _pattern(rf"{_ALONE}(?P<month>[01]?\d)(?P<mark>[/.])(?P<day>[0-3]?\d)(?![\w/\"%]|\.\d)")
_ANY_YEAR = r"(?:(?:\d{4}|(?:令和|平成)\s*(?:元|\d\d?))\s*年\s*)"
_VAGUE = _pattern(
    r"\b(?:TB[ADC]|T\.B\.[ADC]\.?|to be (?:announced|determined|decided|confirmed)|coming soon)(?![a-z])|未定|調整中"
    rf"|(?:\b(?:early|mid|late|end of|beginning of)[ -]{_MONTH.replace('?P<month>', '?:')}(?:,? \d{{4}})?)"
    rf"|{_MONTH},? {_YEAR}"
    rf"|{_ANY_YEAR}?(?<!\d)[01]?\d\s*月\s*(?:[上中下初]旬(?:[~か-][中下]旬)?|末日?|頃|ごろ)|{_ANY_YEAR}[01]?\d\s*月"
)
_UNDECIDED = _pattern(r"t\.?b|to be|coming|未定|調整中")
_UP_TO = _pattern(r" ?(?:[~-]|から|か|to|or|until) ?")
_MONTH_STEM = re.compile("|".join(_MONTH_NUMBER))
_DIGIT = re.compile(r"\d")
_DAY_AND_YEAR = re.compile(r"\d(?:\s?[A-Za-z]{2})?,? (?:19|20)\d\d")
_JOINED_DIGITS = re.compile(r"\d\s?[-/.]\s?\d")
# A search is several times quicker when every branch opens with a plain letter.
_VAGUE_WORD = re.compile(
    r"early[ -]|mid[ -]|late[ -]|end of[ -]|beginning of[ -]|t\.?b|to be [adc]|soon"
    r"|旬|末|頃|未|調|ごろ|年\s*\d+\s*月(?!\s*\d+\s*日)"
)
_MONTH_AND_YEAR = re.compile(rf"(?:{_MONTH_STEM.pattern})[a-z.,]{{0,40}}+ [\d']\d\d")

_KANJI_DAY = re.compile("月 ?[〇一二三四五六七八九十]{1,3}日")
_KANJI_NUMBER = re.compile("[〇○零一二三四五六七八九十]{1,4}(?=[月日時分年])")
_DAY_IN_WORDS = _pattern(rf"\b{ORDINAL_WORDS}(?= (?:day )?of {_MONTH})")
# "予定の方は" and "expected attendance" go on to say something else.
_PROVISIONAL = r"(?:tentative(?:ly)?|provisional|TBC|to be confirmed|subject to change|予定|暫定|仮)"
_TENTATIVE_AFTER = _pattern(
    rf"[\s,*※-]*+(?:頃|ごろ|を)?\s*+[(\[【]?\s*+{_PROVISIONAL}(?= *(?:[)\]】.,。、;]|です|して|$))"
)
_TENTATIVE_BEFORE = _pattern(rf"(?:[(\[【]{_PROVISIONAL}[)\]】]|\btentative(?:ly)?\b[a-z -]{{0,30}})[\s:]*$")

_WEEKDAY_BEFORE = _pattern(rf"({_ENGLISH_WEEKDAY}),?\s*(?:the )?$")
_WEEKDAY_AFTER = _pattern(_WEEKDAY)
_YEAR_AFTER = re.compile(f"{_YEAR}(?![年/.-])")
_TIME_BEFORE = re.compile(rf"(?:{TIME.pattern})(?P<rest>[^\d;]{{0,28}})$", re.I)
_BEFORE_DETAIL = _pattern(r"[\s,.]*(?:[(\[@·|]|-(?= ))?\s*(?:at |by |until |before |T(?=\d))?")
_CLOSING = re.compile(r"\s*[)\]]")
_FIRST_DAY = _pattern(
    rf"(?<!/){_OWN_NUMBER}{_DAY}\.?\s*(?:\(\w+\)\s*)?(?:(?P<to>{_TO})|{_AND})\s*(?:{_ENGLISH_WEEKDAY},? )?$"
)
_LAST_DAY = _pattern(
    rf"{_REST_OF_DAY}\s*(?:(?P<to>{_TO})|(?P<or>\bor\b|または)|{_AND}|(?=\d\d?日))\s*"
    rf"(?:{_ENGLISH_WEEKDAY},? )?(?:the )?{_DAY}"
    rf"(?P<unit>\s*日(?!間))?{_NO_TIME}(?!\s*(?:[月時分名件:/%]|日間|pages?|days?|words?))(?:\s*\({_WEEKDAY}\))?{_THEN_YEAR}"
)
_BETWEEN = _pattern(
    rf"{_REST_OF_DAY}\s*(?:\(?[^\x00-\x7f]{{1,8}}\)\s*|, (?=to |through ))?(?:(?P<to>{_TO})|{_AND})\s*(?:the |翌)?"
)
_MOVED_FROM = re.compile(
    r"(?i)\b(?:extend|postpon|mov|chang|reschedul|shift|correct|revis|advanc|forward|back)\w*"
    r"(?: the(?: \w+){1,3})? from $"
)
_MOVED_TO = re.compile(r"(?:に|まで|へと?)(?:延[長期ば]|変更|訂正|繰り?[上下]げ|前倒し|早め)")


@dataclass(frozen=True, slots=True)
class Day:
    year: int | None
    month: int
    day: int
    weekday: int | None = None
    either_order: bool = False
    """Written in digits such that day and month could be the other way round."""


@dataclass(frozen=True, slots=True)
class WrittenDate:
    """A date or a range as written. `first` is None for "TBA" and "late October"."""

    start: int
    end: int
    first: Day | None
    last: Day | None = None
    minutes: int | None = None
    zone: Zone | None = None
    tentative: bool = False
    is_rough: bool = False
    """It has a month but no day."""


@dataclass(slots=True)
class _Draft:
    """A WrittenDate that is still taking in the words around it."""

    start: int
    end: int
    first: Day | None
    last: Day | None = None
    minutes: int | None = None
    zone: Zone | None = None


def find_dates(text: str, *, japanese: bool = False) -> list[WrittenDate]:
    if not text.isascii() and _KANJI_DAY.search(text):
        return _dates_in_digits(text, _KANJI_NUMBER, kanji_number, japanese=True)
    if " of " in text and _DAY_IN_WORDS.search(text):
        return _dates_in_digits(text, _DAY_IN_WORDS, ordinal_number, japanese=japanese)
    if "同月" in text and (month := re.search(r"(\d\d?月)[^月]*同月", text)):
        return _dates_in_digits(text, re.compile("同月"), lambda _: month[1], japanese=True)
    found: list[_Draft] = []
    for point in _single_days(text, japanese):
        if found and point.start < found[-1].end:
            continue
        floor = found[-1].end if found else 0
        _take_leading_weekday(text, point, floor)
        _take_details(text, point)
        if not (found and _join(text, found[-1], point)):
            _take_first_days(text, point, floor)
            _take_leading_time(text, point, floor)
            found.append(point)
        if not _DAY_FIRST.match(text, _skip_between(text, found[-1].end)):
            _take_last_days(text, found[-1])
    return _finished(text, found)


def _finished(text: str, exact: list[_Draft]) -> list[WrittenDate]:
    """The drafts as dates, together with those between them that have no day, such as "TBA" and "late May"."""
    found, lowered = list(exact), text.lower()
    for match in _VAGUE.finditer(text) if _VAGUE_WORD.search(lowered) or _MONTH_AND_YEAR.search(lowered) else ():
        following = bisect_right(exact, match.start(), key=lambda date: date.end)
        if following == len(exact) or exact[following].start >= match.end():
            found.append(_Draft(match.start(), match.end(), None))
    dates: list[WrittenDate] = []
    for each in sorted(found, key=lambda date: date.start):
        is_rough = not each.first and each not in exact and not _UNDECIDED.match(text, each.start)
        # A period that ends in "mid-March" has no last day, whatever its first.
        is_end = is_rough and dates and not dates[-1].last and _UP_TO.fullmatch(text, dates[-1].end, each.start)
        start = dates.pop().start if is_end and not _MOVED_FROM.search(text[: dates[-1].start][-60:]) else each.start
        details = each.minutes, each.zone, _is_tentative(text, each), is_rough
        dates.append(WrittenDate(start, each.end, each.first, each.last, *details))
    return dates


def _dates_in_digits(
    text: str, words: re.Pattern[str], number_of: Callable[[str], object], *, japanese: bool
) -> list[WrittenDate]:
    """The dates of a line such as 十月二十三日 or "the first of May", read in digits, with the line's own offsets."""
    digits, offsets, position = "", [], 0
    for match in words.finditer(text):
        number = str(number_of(match[0]))
        digits += text[position : match.start()] + number
        offsets += [*range(position, match.start()), *[match.start()] * len(number)]
        position = match.end()
    offsets += range(position, len(text) + 1)
    dates = find_dates(digits + text[position:], japanese=japanese)
    return [replace(date, start=offsets[date.start], end=offsets[date.end]) for date in dates]


def _is_tentative(text: str, date: _Draft) -> bool:
    before = _TENTATIVE_BEFORE.search(text, max(date.start - 48, 0), date.start)
    return bool(before or _TENTATIVE_AFTER.match(text, date.end))


def _single_days(text: str, japanese: bool) -> list[_Draft]:
    """Every day that any pattern finds, in order and the longest first. They may overlap."""
    points: list[_Draft] = []
    if not _DIGIT.search(text):
        return points
    # Most lines can be ruled out for most patterns by a far cheaper search.
    has_month, in_digits = _MONTH_STEM.search(text.lower()), _JOINED_DIGITS.search(text)
    for pattern, is_possible in (
        (_JAPANESE, "月" in text or "日" in text),
        (_MONTH_END, "末日" in text),
        (_END_OF_MONTH, has_month and ("nd of " in text or "t day of " in text)),
        (_YEAR_FIRST, in_digits),
        (_YEAR_LAST, in_digits),
        (_MONTH_FIRST, has_month),
        (_DAY_FIRST, has_month),
        (_MISSPELT, _DAY_AND_YEAR.search(text)),
        (_SLASHED, in_digits),
    ):
        for match in pattern.finditer(text) if is_possible else ():
            if (day := _day_of(match, japanese)) and (day.year or not _has_blank_year(match)):
                points.append(_Draft(match.start(), match.end(), day))
    return sorted(points, key=lambda point: (point.start, -point.end))


def _has_blank_year(match: re.Match[str]) -> bool:
    text, start = match.string, match.start()
    return bool(_BLANK_YEAR_AFTER.match(text, match.end()) or _BLANK_YEAR_BEFORE.search(text, max(start - 7, 0), start))


def _day_of(match: re.Match[str], japanese: bool) -> Day | None:
    parts = match.groupdict()
    if match.re in (_MONTH_END, _END_OF_MONTH):
        year, month = _year_of(parts), month_number(parts["month"])
        return Day(year, month, monthrange(year or 1, month)[1]) if year or month != 2 else None
    year, day, name = _year_of(parts), int(parts["day"]), parts["month"]
    following = match.string[match.end() : match.end() + 16]
    if match.re is _MISSPELT:
        close = name.lower() not in MONTHS and get_close_matches(name.lower(), MONTHS, n=1, cutoff=0.8)
        return Day(year, MONTHS.index(close[0]) + 1, day) if close else None
    if not name.isdigit():
        # "all 3 may submit"; and in "Round 1 March 3, 2027" the day is the 3rd.
        if name in ("may", "march", "mar", "dec") and not year:
            return None
        if match.re is _DAY_FIRST and not year and re.match(rf" ?\d\d?(?!\d){_NO_TIME}", following, re.I):
            return None
        return Day(year, month_number(name), day) if 1 <= day <= 31 else None
    month = int(name)
    # "1/2" and "1.5" are numbers unless a weekday follows, or a Japanese page sets the first where a date stands.
    is_number = not japanese or parts.get("mark") == "." or re.match(r"\s?[個本枚杯量程カ株片袋丁]", following)
    has_year = parts.get("mark") == "/" and day > 12 and re.match(r",? 20\d\d\b", following)
    if match.re is _SLASHED and is_number and not has_year and not re.match(rf"\s*[(\[]?{_WEEKDAY}", following, re.I):
        return None
    if match.re is _YEAR_LAST and month > 12:
        month, day = day, month
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    return Day(year, month, day, either_order=match.re is _YEAR_LAST and day <= 12 and day != month)


def _year_of(parts: dict[str, str]) -> int | None:
    if parts.get("era"):
        return era_year(parts["era"], parts["reign"])
    digits = (parts.get("year") or parts.get("early") or "").lstrip("'")
    return full_year(digits) if digits else None


def month_number(name: str) -> int:
    """The number of a month that is written in digits or by its English name."""
    return _MONTH_NUMBER.get(name[:3].lower()) or int(name)


def era_year(era: str, reign: str) -> int:
    return _ERAS[era.upper()] + (1 if reign == "元" else int(reign))


def full_year(digits: str) -> int:
    return int(digits) + (0 if len(digits) > 2 else 1900 if digits >= "70" else 2000)


def _weekday_number(text: str) -> int:
    text = text.strip().lower()
    return _WEEKDAYS[text[:3] if text.isascii() else text[0]]


def _take_leading_weekday(text: str, date: _Draft, floor: int) -> None:
    if date.first and (match := _WEEKDAY_BEFORE.search(text, max(floor, date.start - 16), date.start)):
        date.start, date.first = match.start(), replace(date.first, weekday=_weekday_number(match[1]))


def _take_details(text: str, date: _Draft) -> None:
    """Extend the date over a weekday, time, zone or year after it, in any order: "5 May (Fri) 17:00 JST 2027"."""
    position = date.end
    while lead := _BEFORE_DETAIL.match(text, position):
        day = date.last or date.first
        assert day
        if (match := _WEEKDAY_AFTER.match(text, lead.end())) and day.weekday is None and "." not in lead[0]:
            # In "3 May, Friday 7 May" the weekday is the next date's.
            if "(" not in lead[0] and re.match(r",? (?:\d\d?(?![\d:])|[A-Z][a-z]+\.? \d)", text[match.end() :][:16]):
                return
            day = replace(day, weekday=_weekday_number(match[0]))
        elif match := TIME.match(text, lead.end()):
            date.minutes = minutes_of(match) if date.minutes is None else date.minutes
        elif (match := ZONE.match(text, lead.end())) and (zone := zone_of(match)):
            date.zone = surer_zone(date.zone, zone)
        elif day.year is None and "." not in lead[0] and (match := _YEAR_AFTER.match(text, lead.end())):
            day = replace(day, year=_year_of(match.groupdict()))
        else:
            return
        date.first, date.last = (date.first, day) if date.last else (day, None)
        position = match.end()
        taken = text[date.start : position]
        if taken.count("(") + taken.count("[") > taken.count(")") + taken.count("]"):
            position = closing.end() if (closing := _CLOSING.match(text, position)) else position
        date.end = position


def _take_leading_time(text: str, date: _Draft, floor: int) -> None:
    """Extends the date over a time before it, as in "5 pm EDT on 15 September"."""
    match = _TIME_BEFORE.search(text, max(floor, date.start - 44), date.start) if date.minutes is None else None
    if match and not re.sub(r"\bon\b|[\s,()]", "", ZONE.sub("", match["rest"])):
        named = ZONE.search(match["rest"])
        date.start, date.minutes = match.start() + match[0].startswith(" "), minutes_of(match)
        date.zone = date.zone or (zone_of(named) if named else None)


def _take_first_days(text: str, date: _Draft, floor: int) -> None:
    """Extends the date over the days before it, as in "10-13 November" and "12, 13 and 14 May"."""
    while date.first and text[date.start].isalnum() and not _MONTH_FIRST.match(text, date.start):
        match = _FIRST_DAY.search(text, max(floor, date.start - 28), date.start)
        if not match:
            return
        # In digits, only "7-9/6/2027" opens with a first day; it also says that the day comes first.
        if not re.search("[A-Za-z]{3}", text[date.start : date.end]):
            digits = _YEAR_LAST.match(text, date.start)
            if not (digits and match["to"] and " " not in match[0] and int(digits["day"]) <= 12):
                return
            date.first = Day(date.first.year, int(digits["day"]), int(digits["month"]))
        day = int(match["day"])
        # "Round 1 - 15 May" numbers a round.
        numbered = re.search(r"(?i)(?:round|cycle|phase|stage|day|track|call|wave|#)\s?$", text[: match.start()][-8:])
        numbered = numbered if not _WEEKDAY_BEFORE.search(text[: match.start()][-16:]) else None
        is_range = match["to"] or day == date.first.day - 1 or text[: match.start()].lower().endswith("between ")
        if numbered or not 1 <= day < date.first.day or not is_range:
            return
        date.last = date.last or date.first
        date.start, date.first = match.start(), replace(date.first, day=day, weekday=None)
        _take_leading_weekday(text, date, floor)


def _take_last_days(text: str, date: _Draft) -> None:
    """Extends the date over the days after it, as in "October 14-16, 2027" and "1日(月)～3日(水)"."""
    while date.first and (match := _LAST_DAY.match(text, date.end)):
        previous, day = date.last or date.first, int(match["day"])
        if (date.minutes is not None and not match["unit"]) or not 1 <= day <= 31:
            return
        if match["or"]:
            date.end, date.first, date.last = match.end(), None, None
            return
        is_range = match["to"] or day == previous.day + 1 or text[: date.start].lower().endswith("between ")
        if not is_range or day == previous.day:
            return
        # "June 30 - 2" ends in July, but "June 12 - 2 talks" does not.
        if day < previous.day and (previous.day < 25 or day > 7):
            return
        month = previous.month if day > previous.day else previous.month % 12 + 1
        year = _year_of(match.groupdict()) or (previous.year and previous.year + (month < previous.month))
        date.end, date.last, date.minutes = match.end(), Day(year, month, day), None
        _take_details(text, date)


def _skip_between(text: str, position: int) -> int:
    match = _BETWEEN.match(text, position)
    return match.end() if match else position


def _join(text: str, date: _Draft, point: _Draft) -> bool:
    """Make `point` the end of `date`, if they are a range or neighbouring days in a list."""
    match = _BETWEEN.fullmatch(text, date.end, point.start)
    previous, day = date.last or date.first, point.first
    if not (match and previous and day):
        return False
    next_day = (day.month, day.day) == (previous.month, previous.day + 1) or (
        previous.day >= 30 and (day.month, day.day) == (previous.month % 12 + 1, 1)
    )
    is_period = (match["to"] and not date.last) or text[: date.start].lower().endswith("between ")
    # "extended from 3 May to 10 May" is two dates.
    moved = _MOVED_FROM.search(text[max(date.start - 60, 0) : date.start])
    if match["to"] in ("から", "より"):
        moved = _MOVED_TO.match(text, point.end)
    if moved or not (is_period or next_day):
        return False
    date.end, date.last, date.minutes, date.zone = point.end, day, point.minutes, point.zone or date.zone
    return True
