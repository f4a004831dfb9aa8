"""Completes a row's dates with what only the list around it says: year, month, and the order of day and month."""

import re
from datetime import date, timedelta
from functools import lru_cache

from extraction.labels.reading import Reading
from extraction.listings.rows import STRIKE, UNSTRIKE
from extraction.page.document import Document
from extraction.page.formats.sheet_months import SERIAL_ZERO
from extraction.page.words import fold, has_japanese
from extraction.values.date_grammar import MONTH_NAME, MONTHS, WrittenDate, find_dates, full_year
from extraction.values.dates import has_year, period_of
from extraction.values.editions import read_name

_YEAR = r"(?:(?:19|20)\d\d|(?:令和|平成)(?:\d\d?|元))(?: ?年度?)?"
PERIOD = re.compile(rf"(?i)(?=.)(?:{_YEAR})? ?(?:\d\d?月|{MONTH_NAME}\.?)?,? ?(?:{_YEAR})?")
"""A year or a month that stands by itself, over its rows."""
DAYS = re.compile(
    r"\d\d?(?:日|st|nd|rd|th)?(?: ?\(\w{1,3}\))?(?: ?[-~・] ?\d\d?(?:日|st|nd|rd|th)?(?: ?\(\w{1,3}\))?)?"
)
MONTH_IN = re.compile(rf"(?i)(?<!\d)(\d\d?)月|\b({MONTH_NAME})\b")
_SHORT_YEAR = re.compile(rf"(?i)\b(\d\d?)-({MONTH_NAME})-(\d\d)\b")
_NUMERIC = re.compile(r"(?<![\d/.-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<=/)\d\d)(?![\d/])")
_MIDNIGHT = re.compile(r"(?<=\d)[ T]0?0:00(?::00)?$")
# With a point the month has two digits, since a workbook's 2027.10 comes out as 2027.1.
_MONTH_IN_DIGITS = re.compile(r"(20\d\d)(?:[-/]|\.(?=\d\d))(0?[1-9]|1[012])|(0?[1-9]|1[012])[-/](20\d\d)")
_MONTH_AND_NUMBER = re.compile(rf"\b({'|'.join(month[:3].title() for month in MONTHS)})-(\d\d)\b(?!-)")


@lru_cache(maxsize=64)
def dates_in(text: str) -> list[WrittenDate]:
    """The text's dates that have a day. In a list "3/4" is one, but "(1/2)" counts rounds."""
    blanked = re.sub(rf"[{STRIKE}{UNSTRIKE}]|\([1-4]/[1-4]\)", lambda match: " " * len(match[0]), fold(text))
    return [each for each in find_dates(blanked, japanese=True) if each.first]


def respelled(text: str, reading: Reading) -> str:
    """A date's cell, without the spellings of spreadsheets, and with 03/04/2027 settled if the list can."""
    folded = fold(text)
    if re.fullmatch(r"[345]\d{4}", folded):
        return str(SERIAL_ZERO + timedelta(int(folded)))
    if packed := re.fullmatch(r"(20\d\d)([01]\d)([0-3]\d)", folded):
        return "-".join(packed.groups())
    if digits := _MONTH_IN_DIGITS.fullmatch(folded):
        year, month = digits[1] or digits[4], int(digits[2] or digits[3])
        return f"{year}年{month}月" if reading.document.japanese else f"{MONTHS[month - 1].title()} {year}"
    if (short := _MONTH_AND_NUMBER.fullmatch(folded)) and _numbers_are_years(reading.document):
        return f"{short[1]} 20{short[2]}"

    def settled(match: re.Match[str]) -> str:
        first, second = int(match[1]), int(match[3])
        day_first = first > 12 if max(first, second) > 12 else reading.date_context.day_first
        day, month = (first, second) if day_first else (second, first)
        return match[0] if day_first is None else f"{full_year(match[4])}-{month:02}-{day:02}"

    new = _SHORT_YEAR.sub(lambda match: f"{match[1]} {match[2]} {full_year(match[3])}", _MIDNIGHT.sub("", folded))
    new = _NUMERIC.sub(settled, new)
    return text if new == folded else new


@lru_cache(maxsize=1)
def _numbers_are_years(document: Document) -> bool:
    """Whether "Apr-27" is a month, as Excel exports one. It is if all such numbers are near years of the list."""
    years = {int(year) + step for year in re.findall(r"20(\d\d)(?!\d)", document.folded) for step in (-1, 0, 1)}
    return all(int(number) in years for _, number in _MONTH_AND_NUMBER.findall(document.folded))


def is_month(text: str) -> bool:
    """Whether the text is a date with no day and nothing more, such as "April 2027" or 4月下旬."""
    return any(each.is_rough and each.end - each.start == len(text) for each in find_dates(text))


def with_month(text: str, headings: list[str]) -> str:
    """Bare days, such as "4日(木)" or "4-6", with the month that stands over them."""
    months = (MONTH_IN.search(fold(heading)) for heading in headings)
    if not DAYS.fullmatch(fold(text)) or not (month := next(filter(None, months), None)):
        return text
    if month[2]:
        return f"{month[2].title()} {text}"
    days = re.sub(r"(\d+)(?![\d日])", r"\1日", fold(text))
    return f"{month[1]}月{days}"


def with_year(text: str, headings: list[str]) -> str:
    """Dates with no year, with that of the nearest heading which has one."""
    found = dates_in(text)
    if not found or any(map(has_year, found)):
        return text
    heading = next((heading for heading in headings if read_name(heading).year), "")
    year = read_name(heading).year
    for written in reversed(found):
        if year and written.first:
            # A Japanese business year runs from April to March.
            month = written.first.month
            period = period_of(written, near=date(year + ("年度" in heading and month < 4), month, 15))
            words = text[written.start : written.end]
            if period and words[0].isdigit() and (has_japanese(words) or "/" in fold(words)):
                text = f"{text[: written.start]}{period[0].year}年{text[written.start :]}"
            elif period:
                text = f"{text[: written.end]}, {period[1].year}{text[written.end :]}"
    return text
