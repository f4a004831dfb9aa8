"""Reads fees, lengths, durations, servings and measures, and how close two are."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from extraction.values.choices import Choice

_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"
)
_WORD_NUMBERS = {word: number for number, word in enumerate(_NUMBER_WORDS.split(), 1)}
# A unit may come twice, once for screen readers: "1 hour hr 15 minutes mins".
_UNITS = {
    "page": r"(?:(?:full|content|printed|or fewer|or less|[AB][45]|[a-z]+-(?:column|spaced)),? ){0,2}"
    r"pages?\b|pp\b(?!\.? ?\d)|ページ|頁|枚",
    "word": r"words?\b|語",
    "character": r"characters?\b|文?字",
    "m2": r"m[2²]|㎡|平米|sq\.? ?m\b",
    "km": r"km\b(?!/)",
    "kg": r"kg\b",
    "minute": r"min(?:ute)?s?\b(?: min(?:ute)?s?\b)?|m\b(?<=\dm)|分",
    "hour": r"h(?:ou)?rs?\b(?: h(?:ou)?rs?\b)?|h(?![a-z])|時間",
    "serving": r"servings?\b|portions?\b|人分|人前",
    "person": r"people\b|persons?\b|participants?\b|名|人",
    "kcal": r"k?cal(?:ories)?\b",
    "JPY": r"円|yen\b|JPY\b",
    "USD": r"USD\b|(?:US )?dollars?\b|\$",
    "EUR": r"EUR\b|euros?\b|€",
    "GBP": r"GBP\b",
    "CNY": r"CNY\b|RMB\b",
    "INR": r"INR\b",
}
_SIGNS = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "\\": "JPY", "₹": "INR", "RMB": "CNY"}
_SIGNS |= {"A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "HK$": "HKD", "NT$": "TWD", "S$": "SGD", "R$": "BRL"}
# Europe writes 1.200,50 for 1,200.50; three digits after a mark are always thousands.
_NUMBER = (
    r"[1-9]\d{0,2}(?:[,.]\d{3}){1,3}(?:[,.]\d\d)?(?!\d)"
    r"|(?:\d{1,3} )?\d/\d(?!\d)|\d{1,9}(?:[.,]\d\d?)?(?![\d.,]?\d)"
)
_SCALES = {"千": 10**3, "万": 10**4, "百万": 10**6, "千万": 10**7, "億": 10**8}
_SCALES |= {"k": 10**3, "m": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
_AFTER = "|".join(f"(?P<{unit}>{pattern})" for unit, pattern in _UNITS.items())
_QUANTITY = re.compile(
    # A code says whose sign follows it: "RMB ¥3200", "AUD $500".
    r"(?<![A-Za-z])(?:(?P<sign>(?-i:USD|EUR|GBP|JPY|CNY|RMB|INR|AUD|CAD|SGD|CHF|KRW|HKD|NZD|TWD|SEK|NOK|DKK"
    rf"|(?:US|AU?|CA?|HK|NT|S|R)\$)|[$€£¥₹\\])\s?[$¥]?(?P<price>{_NUMBER})"
    r"(?P<times>(?:k|m|bn| [mb]illion)\b|万)?(?: (?P<code>(?-i:USD|AUD|CAD|NZD|SGD|HKD))\b(?! ?[$\d]))?"
    rf"|(?<![\d.,:/])(?<!ty-)(?P<higher>\d{{1,4}}[億万])?(?P<number>{_NUMBER}|{'|'.join(_WORD_NUMBERS)})"
    rf"(?P<scale>[百千]?万|[千億]| [mb]illion)?\)?[ -]?(?:{_AFTER}))",
    re.I,
)
_LIMIT = re.compile(r"(?i)(?:(?:\bup to|\bat most|\bbetween|最大|最高|上限) ?)?(?:\d[\d,.]{0,12}万? ?(?:[-~]|to) ?)?$")
_RATE = re.compile(r"(?i)(?: ?(?:/| per | a )(?:year|annum|month|week|day)\b|/[年月件]|以内|以下|まで|程度)?")
# For text in lower case after a space: re.I, or a lookbehind in first place, would make it several times slower.
_ANY_NUMBER = re.compile(rf"[^a-z](?:(?<=\d)|{'|'.join(_WORD_NUMBERS)})")
_LONGEST_SIGN = len("RMB ¥")
_FREE = re.compile(r"(?i)^\W*(?:free\b|no (?:fee|charge)|none\b|なし)|無料|free of charge")
_FREE_IN_SENTENCE = re.compile(
    r"(?i)無料|free of charge|(?:^|(?<=: )|(?<=is )|(?<=are )|(?<=for ))free(?![ -](?!for)\w)"
)
_UNDECIDED = re.compile(r"\W*(?:TB[ADC]|未定)")
_ABOUT = r"(?i:about |approx\.? |約)?"
_BARE = re.compile(rf"\W*(?<![.−-]){_ABOUT}(?:\d+\s?(?:-|~|to)\s?)?({_NUMBER})\W*")
# These count only as a whole value: "200 g" is a weight, but "200 g flour" is an ingredient.
_MEASURES = "mg g t lb oz ml l cc mm cm in W kW Wh kWh V mAh Hz kHz MHz GHz MB GB TB dB rpm km/h mph °C %"
_SPELLINGS = {"lbs": "lb", "mL": "ml", "L": "l"}
# "1.375" may be a fraction or thousands, so it is not read.
_SIGNED = r"[−-]?(?:[1-9]\d{0,2}(?:,\d{3}){1,3}(?:\.\d\d?)?|\d{1,9}(?:[.,]\d\d?)?|\.\d\d?)"
_MEASURED = re.compile(
    rf"\s*{_ABOUT}(?:{_SIGNED} ?(?:-|~|〜|to) ?)?({_SIGNED}) ?({'|'.join([*_MEASURES.split(), *_SPELLINGS])})\W*"
)


@dataclass(frozen=True, slots=True)
class Quantity:
    amount: float
    """An int when it is whole, and otherwise rounded to two places."""
    unit: str | None
    qualifier: Choice | None = None
    """What the amount leaves out or takes in, such as "+ tax": one of its attribute's listed values."""

    def __post_init__(self) -> None:
        is_whole = float(self.amount).is_integer()
        object.__setattr__(self, "amount", int(self.amount) if is_whole else round(self.amount, 2))

    def distance(self, other: object) -> float:
        """The difference in amount. Yen and dollars are infinitely far apart, but a bare number goes with any unit."""
        if isinstance(other, Quantity) and (self.unit == other.unit or not self.unit or not other.unit):
            return abs(self.amount - other.amount)
        return math.inf

    def agrees(self, other: object) -> bool:
        if not isinstance(other, Quantity) or (self.amount, self.unit) != (other.amount, other.unit):
            return False
        return not (self.qualifier and other.qualifier) or self.qualifier.agrees(other.qualifier)

    def to_json(self) -> dict[str, Any]:
        qualifier = {"qualifier": self.qualifier.to_json()} if self.qualifier else {}
        return {"amount": self.amount, "unit": self.unit} | qualifier

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            data["amount"], data.get("unit"), Choice.from_json(data["qualifier"]) if "qualifier" in data else None
        )


class Amount(NamedTuple):
    """An amount and where a text states it."""

    start: int
    end: int
    amount: float
    unit: str | None

    @property
    def is_money(self) -> bool:
        return bool(self.unit and self.unit.isupper())


def find_amounts(text: str) -> list[Amount]:
    """Amounts with units. Hours become minutes, and "1 hr 15 mins" is one amount."""
    amounts: list[Amount] = []
    # "İ" is two letters in lower case, which would shift the offsets.
    first = _ANY_NUMBER.search(f" {text}".replace("İ", "I").lower())
    for match in _QUANTITY.finditer(text, first.start() - 1 - _LONGEST_SIGN) if first else ():
        scale = _SCALES.get((match["times"] or match["scale"] or "").strip().lower(), 1)
        amount = _number(match["price"] or match["number"]) * scale
        if higher := match["higher"]:
            amount += int(higher[:-1]) * _SCALES[higher[-1]]
        unit = match["code"] or (_SIGNS.get(match["sign"], match["sign"]) if match["sign"] else match.lastgroup)
        previous = amounts[-1] if amounts else None
        if unit == "hour":
            amounts.append(Amount(*match.span(), amount * 60, "minute"))
        elif previous and unit == previous.unit == "minute" and _continues(text, previous, match.start(), amount):
            amounts[-1] = Amount(previous.start, match.end(), previous.amount + amount, unit)
        else:
            amounts.append(Amount(*match.span(), amount, unit))
    return amounts


def find_worded_amounts(text: str, start: int, end: int) -> list[Amount]:
    """The amounts in a part of the text, with words such as "up to" and "a year". A range gives its upper end."""
    worded: list[Amount] = []
    for amount in find_amounts(text[start:end]):
        first, last = start + amount.start, start + amount.end
        previous = worded[-1] if worded else Amount(start, start, 0, None)
        joint = text[previous.end : first].strip()
        is_range = joint in ("-", "~", "to", "から") or (joint == "and" and text[previous.start] in "bB")
        if is_range and previous.unit == amount.unit:
            first = worded.pop().start
        elif limit := _LIMIT.search(text, max(previous.end, first - 30), first):
            first = limit.start()
        rate = _RATE.match(text, last, end)
        worded.append(amount._replace(start=first, end=rate.end() if rate else last))
    return worded


def find_free(text: str, start: int, end: int) -> list[Amount]:
    """Where a part of the text says that something costs nothing, as amounts with no unit."""
    part = text[start:end]
    matches = _FREE_IN_SENTENCE.finditer(part) if "ree" in part or "無料" in part else ()
    return [Amount(start + match.start(), start + match.end(), 0, None) for match in matches]


def read_quantity(text: str) -> Quantity | None:
    """The first amount; of a range such as "4-6 pages", its upper end."""
    text = unicodedata.normalize("NFKC", re.sub("(?<=\\d)(?=[¼½¾⅓⅔])", " ", text)).replace("⁄", "/").replace("–", "-")
    amounts, free = find_amounts(text), _FREE.search(text)
    if free and not (amounts and amounts[0].start < free.start()):
        return Quantity(0, None)
    # "未定 (last year: 45,000円)"
    if amounts and not _UNDECIDED.match(text):
        return Quantity(amounts[0].amount, amounts[0].unit)
    if measured := _MEASURED.fullmatch(text):
        amount, unit = _number(measured[1].replace("−", "-")), _SPELLINGS.get(measured[2], measured[2])
        return Quantity(amount * 1000, "ml") if unit == "l" else Quantity(amount, unit)
    bare = _BARE.fullmatch(text)
    return Quantity(_number(bare[1]), None) if bare else None


def _continues(text: str, hours: Amount, start: int, minutes: float) -> bool:
    return hours.amount % 60 == 0 and minutes < 60 and text[hours.end : start].strip(" ,.") in ("", "and")


def _number(text: str) -> float:
    if text.lower() in _WORD_NUMBERS:
        return _WORD_NUMBERS[text.lower()]
    if "/" not in text:
        return float(re.sub(r"[,.](?=\d{3})", "", text).replace(",", "."))
    whole, _, fraction = text.rpartition(" ")
    return int(whole or 0) + int(fraction[0]) / max(int(fraction[2]), 1)
