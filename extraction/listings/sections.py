"""Cuts a message that announces several meetings, one after another, at the lines that name them."""

import re
from itertools import pairwise

from extraction.page.words import fold, width
from extraction.values.date_grammar import find_dates
from extraction.values.editions import Name, names_other_edition, read_name

MAX_SECTIONS = 30
_SENTENCE = re.compile(r"[。、]|[a-z][.,]$|://|ます|です")


def sections_of(text: str) -> list[str]:
    """Returns the text from each line that names another meeting up to the next, or nothing if there is one at most.

    Whether each really is a call is for the reader of the sections to say.
    """
    lines, starts = text.split("\n"), []
    current: Name | None = None
    for number, (before, line) in enumerate(pairwise(["", *lines])):
        opens = not any(map(str.isalnum, before)) or not line.strip()[:1].isalpha()
        name = _meeting_named(fold(line).strip()) if opens else None
        if name and (current is None or _is_another(current, name)):
            starts.append(number)
            current = name
    sections = ["\n".join(lines[start:end]) for start, end in pairwise([*starts, None])]
    return sections if 1 < len(sections) <= MAX_SECTIONS else []


def _meeting_named(line: str) -> Name | None:
    if not 5 < width(line) <= 160 or _SENTENCE.search(line) or any(each.first for each in find_dates(line)):
        return None
    name = read_name(line)
    return name if name.words and (name.year or name.number) and not name.host else None


def _is_another(one: Name, other: Name) -> bool:
    return names_other_edition(one, other) or not (one.words <= other.words or other.words <= one.words)
