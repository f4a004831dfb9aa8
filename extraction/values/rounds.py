"""Words that say which of a series a date belongs to."""

import re
from datetime import date, timedelta

from extraction.values.date_grammar import MONTHS

_SEASON = "spring|summer|fall|autumn|winter"
_ORDINAL = rf"first|second|third|fourth|last|\d(?:st|nd|rd|th)|{_SEASON}|early|late"
_NUMBERS = ("first|one|一|i|a", "second|two|二|ii|b", "third|three|三|iii|c", "fourth|four|四|iv")

ROUND = re.compile(
    rf"(?i)\b(?:(?:{_ORDINAL}|{'|'.join(MONTHS)})(?: \w+)?[ -](?:round|cycle|wave|call|window)"
    r"|(?:round|cycle|wave)[ -]#?(?:\d|i+|one|two|three|[a-c])"
    rf"|(?:{_SEASON})(?= \d{{4}}$|$| (?:\w+ )?(?:dead|submi))|(?:first|second|third)(?= (?:dead|submission))|r\d)\b"
    r"|第?[一二三1-3]次|第[一二三1-3](?:期|ラウンド)|[春夏秋冬]季?(?=締|募)"
)


def round_key(words: str) -> str:
    """The same for "Round 2", "second cycle" and 第二次."""
    words = words.casefold()
    for number, spellings in enumerate(_NUMBERS, 1):
        if re.search(rf"(?<![a-z\d])(?:{spellings}|r?{number}(?:st|nd|rd|th)?)(?![a-z\d])", words):
            return str(number)
    return re.sub(r"round|cycle|wave|call|window|\W", "", words)[:40]


def monthly_days(words: str, start: date, end: date) -> list[date]:
    """Each day of "the 10th of every month, from 10 February to 10 May"; none for any other range."""
    if start.day != end.day or start == end or not re.search(r"(?i)(?:every|each) month|monthly|毎月", words):
        return []
    days = (start + timedelta(days=number) for number in range((end - start).days + 1))
    return [day for day in days if day.day == start.day]
