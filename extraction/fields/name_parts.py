"""The texts that may name a page, and what is cut off them first."""

import re
from functools import lru_cache

from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.message_words import without_message_words
from extraction.labels.reading import Reading
from extraction.page.document import Span
from extraction.page.words import fold, has_japanese, label_words
from extraction.values.date_grammar import find_dates
from extraction.values.kinds import Kind
from extraction.values.place_names import Certainty
from extraction.values.places import best_town

LONGEST_LINE = 150
"""A longer line names nothing."""

BETWEEN_PARTS = re.compile(r"(?<!\s)\s++(?:[-–—|·•»/]+|::)\s+|(?:(?<!\s)\s++)?[|｜]\s*")
ORDINAL = r"第\s*[\d一二三四五六七八九十]+\s*回"
_NUMBERED = re.compile(rf"(?<!\d)(?:19|20)\d\d(?!\d)|['’]\d\d|{ORDINAL}|\d年度|\d(?:st|nd|rd|th)\b|\D\d\d?$")
# What is left of "第1回サーキュラー" and "2nd announcement" counts the notices, not the editions.
_NOTICE_NUMBER = re.compile(r"(?i)第[1-3一二三][回報次]?|1st|2nd|3rd|first|second|third|final")
_ASIDE = re.compile(r"(?<!\s)\s*+[(（【]([^()（）【】]+)[)）】]$")
_BRACKETED = re.compile(r"^[「『【]([^」』】]+)[」』】]$")
# What follows 特集「地図」 in a heading says what is asked for.
_AFTER_QUOTED = re.compile(r"(?<=.「)([^「」]+」)[^「」\d]*(?:募集|公募|お願い)[^「」]*$")
_EDGES = " :：-–—|,、・"


def headlines(reading: Reading) -> list[str]:
    """The banner's prominent lines, largest first."""
    document = reading.document
    lines = [b for b in document.blocks_in(Span(0, reading.banner_end + 200)) if b.span.length <= LONGEST_LINE]
    prominent = [
        b
        for b in lines
        if b.heading_level in (1, 2) or document.relative_size(b.span) >= 1.3 or document.is_bold(b.span)
    ]
    prominent.sort(key=lambda block: -round(document.relative_size(block.span), 1))
    found = []
    for block in prominent[:5]:
        # 第12回 often has a line to itself.
        size = 2 if re.fullmatch(ORDINAL, document.folded_of(block.span)) else 1
        found.append(" ".join(document.words_of(b.span) for b in document.blocks[block.index : block.index + size]))
    return found


def cleaned(texts: list[str], dictionary: Dictionary) -> list[str]:
    """The distinct names among the texts, each without the words for the kind of page."""
    return list(dict.fromkeys(filter(None, (_name_in(text, dictionary) for text in texts if text))))


@lru_cache(maxsize=16)
def _name_in(text: str, dictionary: Dictionary) -> str:
    """The name in a text, or "" if it has none. Cached, because a page's title and headings repeat one another."""
    generic = _pattern_at_either_end(dictionary)
    name = _AFTER_QUOTED.sub(r"\1", _without_date(" ".join(text.split()).rstrip("。！!")))
    if (aside := _ASIDE.search(name)) and not generic.sub("", aside[1]):
        name = name[: aside.start()]
    opening, _, rest = name.partition(": ")
    name = rest if rest and is_title(dictionary.match(opening, [Kind.TEXT])) else name
    for _ in range(3):
        longer, name = name, _BRACKETED.sub(r"\1", name)
        name = without_message_words(name, dictionary) if dictionary.leading_keys else name
        name = generic.sub("", name).strip(_EDGES)
        if name == longer:
            break
    name = re.sub("^【[^】]+】", "", _BRACKETED.sub(r"\1", _without_label(name, dictionary)))
    return name if _can_be_name(name, dictionary) else ""


def _can_be_name(name: str, dictionary: Dictionary) -> bool:
    """Whether it has words, and is not a sentence, a file's name, a label, a place or a date."""
    is_sentence = name.endswith(("ました", "ます", "です", "ください"))
    if is_sentence or not re.search(r"[^\W\d]\w|\d[A-Z]", name) or re.fullmatch(r"\w++\.\w+|\w[^\W_]*+_\w+", name):
        return False
    if _NOTICE_NUMBER.fullmatch(fold(name)) or dictionary.named(name):
        return False
    matched = dictionary.match(head := _head(name), [Kind.TEXT])
    if matched and (matched.role == Role.TITLE or (len(label_words(head)) < 3 and not is_numbered(name))):
        return False
    town = best_town(name, Certainty.QUALIFIED)
    # A month may number an edition, as in "2027年3月 地図研究会"; a day does not.
    is_date = any(
        d.end - d.start > (len(name) / 3 if d.first or name.isascii() else len(name) - 4) or (town and not d.start)
        for d in find_dates(fold(name))
    )
    return not (is_date or (town and town.end - town.start > len(name) - 4))


@lru_cache(maxsize=8)
def _pattern_at_either_end(dictionary: Dictionary) -> re.Pattern[str]:
    """Matches the words for the kind of page, where they open or close a name."""
    names = (name for entry in dictionary.with_role(Role.TITLE) for name in entry.names)
    longest_first = sorted(names, key=len, reverse=True)
    each = (rf"\b{re.escape(name)}s?\b" if name.isascii() else f"の?{re.escape(name)}" for name in longest_first)
    words = "|".join(each) or "$^"
    return re.compile(rf"(?i)^(?:{words})(?: (?:for|of|to)\b)?|(?:{words})$")


def _without_date(name: str) -> str:
    """The name without a date at either end, if the rest still has an edition: "MapConf 2027, 3 May"."""
    for date in find_dates(fold(name)):
        before, after = name[: date.start].rstrip(f"{_EDGES}(（【["), name[date.end :].lstrip(f"{_EDGES})）】]")
        if not (before and after) and is_numbered(before or after):
            return before or after
    return name


def _head(name: str) -> str:
    """The last noun of a Japanese phrase, which says what it is: 募集 for 発表プログラム募集について."""
    words = (
        label_words(re.sub("に?ついて$|の(?:お願い|お知らせ|ご?案内)$", "", name)) if has_japanese(name[-1:]) else ()
    )
    return words[-1] if words else name


def _without_label(name: str, dictionary: Dictionary) -> str:
    """The name without a label at its end, as in 「第3回 地図研究会」 発表申込について."""
    parts = re.fullmatch(r"(.+[\s\d」』])([^\s\d」』]{1,14})", name)
    is_label = parts and has_japanese(parts[2]) and dictionary.match(_head(parts[2]), [Kind.TEXT])
    is_whole = (
        parts
        and not parts[2].startswith("回")
        and is_numbered(parts[1])
        and len(label_words(parts[1])) > 1 + 2 * ("回" in parts[1])
    )
    return parts[1].strip(_EDGES) if parts and is_label and is_whole else name


def is_numbered(name: str) -> bool:
    """Whether it says which edition it is, by a year or a number."""
    return bool(_NUMBERED.search(fold(name)))


def is_title(entry: Entry | None) -> bool:
    return entry is not None and entry.role == Role.TITLE


def letters_of(text: str) -> str:
    """The text as names are compared: its letters and digits in lower case, with years cut to two digits."""
    return re.sub(r"\W|(?:19|20)(?=\d\d)", "", text).lower()
