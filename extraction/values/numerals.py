"""Numbers that are written in words: "twenty-third", 二十三."""

import re

_WORDS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_ORDINALS = {word: number for number, word in enumerate(_WORDS.split(), 1)} | {"thirtieth": 30, "fortieth": 40}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_KANJI_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")

ORDINAL_WORDS = f"(?:(?:{'|'.join(_TENS)})[ -])?(?:{'|'.join(_ORDINALS)})"
"""A pattern for what `ordinal_number` reads."""


def ordinal_number(words: str) -> int:
    *tens, last = re.split("[ -]", words.lower())
    return sum(_TENS.get(word, 0) for word in tens) + _ORDINALS[last]


def kanji_number(written: str) -> int:
    """Reads 二十三, 二〇二七 and plain digits."""
    total = digits = 0
    for letter in written.translate(_KANJI_DIGITS):
        if letter.isdecimal():
            digits = 10 * digits + int(letter)
        else:
            total, digits = total + (digits or 1) * (10 if letter == "十" else 100), 0
    return total + digits
