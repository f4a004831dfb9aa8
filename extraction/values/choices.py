"""One of an attribute's listed values. docs/dictionary.md gives the format of the list."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from extraction.page.words import fold

# A number or a Latin word is one token, so "2" is not in "12". Japanese has no spaces, so each letter is one.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[a-zß-öø-ɏ]+|\S")


@dataclass(frozen=True)
class Choice:
    name: str
    title_ja: str = ""
    title: str = ""
    """In English, where the name would not do: "archival" for "yes"."""

    def agrees(self, other: object) -> bool:
        return isinstance(other, Choice) and self.name == other.name

    def distance(self, other: object) -> float:
        return 0 if self.agrees(other) else math.inf

    def to_json(self) -> dict[str, Any]:
        titles = {"title": self.title, "title_ja": self.title_ja}
        return {"choice": self.name} | {key: title for key, title in titles.items() if title}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(data["choice"], data.get("title_ja", ""), data.get("title", ""))


def read_choice(text: str, lines: tuple[str, ...]) -> Choice | None:
    """The listed value that the text holds, or None if it holds none or several.

    Words within a longer match do not count, so "non-archival" is not also "archival".
    """
    options, tokens = _options(lines), _tokens(text)
    if same := [choice for choice, _ in options if _plain(choice.name) == _plain(text)]:
        return same[0]
    found = {(choice, *span) for choice, cue in options for span in _matches(tokens, choice, cue)}
    longest = {
        choice
        for choice, start, end in found
        if not any(first <= start and end <= last and last - first > end - start for _, first, last in found)
    }
    return longest.pop() if len(longest) == 1 else None


def listed_choices(lines: tuple[str, ...]) -> list[Choice]:
    """The values, in the order of the list."""
    return list(dict.fromkeys(choice for choice, _ in _options(lines)))


@lru_cache(maxsize=256)
def telling_letters(lines: tuple[str, ...]) -> frozenset[str]:
    """A text in lower case holds a listed value only if it has one of these runs of letters."""
    wanted = (
        phrase
        for choice, cue in _options(lines)
        for part in (f"{choice.name}|{choice.title}|{choice.title_ja}", *cue.split("+"))
        if not part.strip().startswith("-")
        for phrase in part.split("|")
    )
    words = (re.findall(r"[a-z]+|[^\W\da-z]+|\d+", _plain(phrase)) for phrase in wanted)
    return frozenset(max(each, key=len).removesuffix("s") for each in words if each)


def choice_line(text: str) -> str:
    """The line that lists a text as a value, with nothing in it that would begin a title or words."""
    return re.sub(r" ?([/:]) ", r"\1", " ".join(fold(text).split()))


@lru_cache(maxsize=256)
def _options(lines: tuple[str, ...]) -> list[tuple[Choice, str]]:
    """Each line's value and cue. A value may have several lines, of which the first names it."""
    named: dict[str, Choice] = {}
    options = []
    for line in lines:
        head, _, cue = fold(line).partition(": ")
        name, *titles = map(str.strip, head.split(" / ", 2))
        if name:
            options.append((named.setdefault(_plain(name), Choice(name, *reversed(titles))), cue))
    return options


def _matches(tokens: str, choice: Choice, cue: str) -> list[tuple[int, int]]:
    """Where the value's name, its title or its cue stands. A part of the cue after "-" rules out all three."""
    wanted = []
    for part in filter(None, map(str.strip, cue.split("+"))):
        spans = list(_spans(tokens, *part.split("|")))
        if not part.startswith("-"):
            wanted.append(spans)
        elif spans:
            return []
    cued = [span for spans in wanted for span in spans] if all(wanted) else []
    return [*_spans(tokens, choice.name, choice.title, choice.title_ja), *cued]


def _spans(tokens: str, *phrases: str) -> Iterator[tuple[int, int]]:
    for phrase in map(_tokens, phrases):
        if phrase in tokens and phrase.strip():
            yield from (match.span(1) for match in re.finditer(f"(?=({re.escape(phrase)}))", tokens))


@lru_cache(maxsize=4096)
def _tokens(text: str) -> str:
    """Its words between spaces, without punctuation or a plural's s."""
    words = (word for word in _TOKEN.findall(_plain(text)) if not unicodedata.category(word[0]).startswith("P"))
    return f" {' '.join(word.removesuffix('s') if len(word) > 3 else word for word in words)} "


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    return choice_line(text).casefold()
