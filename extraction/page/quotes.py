"""Finds a quotation again in a page that may have changed, by its words and those around it."""

import re

from rapidfuzz.distance import Postfix, Prefix

from extraction.page.document import Span

CONTEXT = 40
_MAX_OCCURRENCES = 500
_EDGE = 200


def context_of(text: str, span: Span) -> tuple[str, str]:
    return text[max(span.start - CONTEXT, 0) : span.start], text[span.end : span.end + CONTEXT]


def find_quote(text: str, quote: str, before: str = "", after: str = "") -> Span | None:
    """Returns the occurrence whose surroundings agree most."""
    spans = occurrences(text, quote)
    return max(spans, key=lambda span: _agreement(context_of(text, span), before, after), default=None)


def occurrences(text: str, quote: str) -> list[Span]:
    """Returns the places where the text has the words. White space and letter case do not count."""
    letters = "".join(quote.split())
    if not letters:
        return []
    spans = []
    # "1 May" is not in "11 May", nor "Ann" in "Anna".
    opening, closing = (_word_class(letter) for letter in (letters[0], letters[-1]))
    pattern = (opening and f"(?<!{opening})") + _loosely(letters[:_EDGE])
    pattern += f"(?!{closing})" if closing and len(letters) <= _EDGE else ""
    for match in re.finditer(pattern, text, re.I):
        end = match.end() if len(letters) <= _EDGE else _end_of(text, match.start(), letters)
        spans += [Span(match.start(), end)] if end else []
        if len(spans) == _MAX_OCCURRENCES:
            break
    return spans


def _word_class(letter: str) -> str:
    """What would make the letter part of a longer number or word. Japanese has no spaces to tell by."""
    return r"\d" if letter.isdecimal() else "[a-z]" if letter.isascii() and letter.isalpha() else ""


def _loosely(letters: str) -> str:
    return r"\s*".join(map(re.escape, letters))


def _end_of(text: str, start: int, letters: str) -> int | None:
    positions = [match.end() for _, match in zip(letters, re.compile(r"\S").finditer(text, start), strict=False)]
    return positions[-1] if "".join(text[start : positions[-1]].split()).lower() == letters.lower() else None


def _agreement(context: tuple[str, str], before: str, after: str) -> int:
    first, second, third, fourth = ("".join(text.split()) for text in (context[0], before, context[1], after))
    return Postfix.similarity(first, second) + Prefix.similarity(third, fourth)
