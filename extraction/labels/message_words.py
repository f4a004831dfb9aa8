"""Tells what names a meeting from what a message says of it, as in 【締切延長】第12回 棚田研究会のお知らせ."""

import re
from functools import lru_cache
from itertools import takewhile

from extraction.labels.dictionary import Dictionary, Role
from extraction.page.words import Word, fold, has_japanese, label_words, split_words
from extraction.values.date_grammar import find_dates

# Only a stretch with one of these is cut off.
_MESSAGE_WORDS = frozenset(
    label_words(
        """extend extended extension deadline reminder correction erratum update updated announcement notice cancel
        cancelled canceled cancellation postponed postponement rescheduled change changed moved revised subject
        re fw fwd
        件名、題名、再送、再掲、訂正、変更、延長、延期、中止、締切、期限、お知らせ、ご案内、ご連絡、リマインド、リマインダー、転送"""
    )
)
_FILLERS = frozenset(
    label_words(
        """final last second third st nd rd th new urgent important firm approaching soon week day left open close due
        date venue now one two friendly gentle further brought forward earlier
        再、再々、重要、至急、最終、間近、開催、お詫び、お願い、日程、会場、会期、周知、報、前倒し、繰り上げ、迫る、関する"""
    )
)
_SEPARATOR = re.compile(r"[:|/\]】)]|\s[-–—]\s|\b(?:for|of|to)\b(?: the\b)?")


def without_message_words(name: str, dictionary: Dictionary) -> str:
    """Returns the name without the words of a message at either end. It is empty if there are no others."""
    text = fold(name).replace("〆", "締")
    for date in find_dates(text):
        text = text[: date.start] + " " * (date.end - date.start) + text[date.end :] if date.first else text
    words, known = list(split_words(text)), _vocabulary(dictionary)

    def is_filler(word: Word) -> bool:
        is_count = word.part == "number" and word.end - word.start == 1 and text[word.end : word.end + 1] != "回"
        return word.lemma in known or word.part == "function" or is_count

    opening, closing = (list(takewhile(is_filler, each)) for each in (words, reversed(words)))
    if len(opening) == len(words):
        return "" if _has_message_word(words) else name
    # "Climate Change" ends a name, and "MapConf 2027 deadline change" does not.
    closing.reverse()
    while closing and not _may_cut_before(text, words[len(words) - len(closing) - 1], closing):
        closing.pop(0)
    end = words[len(words) - len(closing) - 1].end if _has_message_word(closing) else len(name)
    cuts = [cut.end() for cut in _SEPARATOR.finditer(text, 0, words[len(opening)].start)]
    start = cuts[-1] if cuts and _has_message_word([word for word in opening if word.end <= cuts[-1]]) else 0
    closed = re.match(r"\s*[)」』】\]]", text[end:])
    return name[start : end + (closed.end() if closed else 0)].strip()


def _has_message_word(words: list[Word]) -> bool:
    return any(word.lemma in _MESSAGE_WORDS for word in words)


def _may_cut_before(text: str, last: Word, closing: list[Word]) -> bool:
    own, gap = text[last.start : last.end], text[last.end : closing[0].start]
    is_plain_word = own.isalpha() and own[1:].islower() and not has_japanese(own)
    if last.part == "verb":
        return False
    return not is_plain_word or bool(gap.strip()) or "deadline" in (word.lemma for word in closing[:3])


@lru_cache(maxsize=8)
def _vocabulary(dictionary: Dictionary) -> frozenset[str]:
    """With the theme's own words for the kind of page, and for its main dates."""
    names = (name for entry in dictionary.entries if entry.role in (Role.TITLE, Role.MAIN) for name in entry.names)
    return _MESSAGE_WORDS | _FILLERS | {word for name in names for word in label_words(name)}
