"""Texts cut into the pieces that a sentence model reads."""

import re
from collections.abc import Iterable, Iterator

from extraction.page.words import fold, width

# In columns: about 80 tokens of English or 100 of Japanese, which fit the model's window.
PASSAGE = 360
MOST_LINES = 60
_BULLET = re.compile(r"^\W*(?:\d{1,2}[.)]\s)?\W*")
# A stop inside "e.g. maps" or "3.5" ends nothing.
_SENTENCE_END = re.compile(r"(?<=。)|(?<=[.!?;])\s+(?=[^a-z])")
_WORD = re.compile(r"\s?(?:[!-~]{1,40}|\S)")


def topic_lines(texts: Iterable[str]) -> list[str]:
    """The distinct lines without their bullets; of a very long list, an even sample."""
    bare = (_BULLET.sub("", line).rstrip(" ;,.。、") for text in texts for line in fold(text).splitlines())
    lines = list(dict.fromkeys(piece for line in bare if any(map(str.isalpha, line)) for piece in passages(line)))
    count = min(len(lines), MOST_LINES)
    return [lines[number * len(lines) // count] for number in range(count)]


def passages(text: str) -> list[str]:
    """Runs of whole sentences that fit the model's window. Line breaks, as in text from a PDF, mean nothing."""
    sentences = _SENTENCE_END.split(" ".join(fold(text).split()))
    pieces = (piece for sentence in sentences for piece in _packed(_WORD.findall(sentence), ""))
    return list(_packed(pieces, " "))


def _packed(parts: Iterable[str], between: str) -> Iterator[str]:
    run: list[str] = []
    used = 0
    for part in parts:
        if run and used + width(part) > PASSAGE:
            yield between.join(run).strip()
            run, used = [], 0
        run.append(part)
        used += width(part) + len(between)
    if run:
        yield between.join(run).strip()
