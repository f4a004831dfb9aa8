"""One of an attribute's listed values. docs/dictionary.md gives the format of the list."""

import math
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple, Self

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


class _Option(NamedTuple):
    """One line of the list. Its phrases are in the form that `_tokens` gives."""

    choice: Choice
    names: list[str]
    wanted: list[list[str]]
    """The cue's parts. A text must hold a phrase of each."""
    barred: list[str]
    """The phrases after "-". One of them rules out the names too."""


def read_choice(text: str, lines: tuple[str, ...]) -> Choice | None:
    """The listed value that the text holds, or None if it holds none or several.

    Words within a longer match do not count, so "non-archival" is not also "archival".
    """
    options, plain, tokens = _options(lines), _plain(text), _tokens(text)
    if same := [option.choice for option in options if _plain(option.choice.name) == plain]:
        return same[0]
    found = {(option.choice, *span) for option in options for span in _matches(tokens, option)}
    longest = {
        choice
        for choice, start, end in found
        if not any(first <= start and end <= last and last - first > end - start for _, first, last in found)
    }
    return longest.pop() if len(longest) == 1 else None


def listed_choices(lines: tuple[str, ...]) -> list[Choice]:
    """The values, in the order of the list."""
    return list(dict.fromkeys(option.choice for option in _options(lines)))


@lru_cache(maxsize=256)
def telling_letters(lines: tuple[str, ...]) -> frozenset[str]:
    """Runs of letters for a quick first search: a text in lower case holds no listed value unless it has one."""
    wanted = (phrase for option in _options(lines) for part in (option.names, *option.wanted) for phrase in part)
    words = (re.findall(r"[a-z]+|[^\W\da-z]+|\d+", phrase) for phrase in wanted)
    return frozenset(max(each, key=len) for each in words if each)


def choice_line(text: str) -> str:
    """The line that lists a text as a value, with nothing in it that would begin a title or words."""
    return re.sub(r" ?([/:]) ", r"\1", " ".join(fold(text).split()))


@lru_cache(maxsize=256)
def _options(lines: tuple[str, ...]) -> list[_Option]:
    """An option for each line. A value may have several lines, of which the first names it."""
    named: dict[str, Choice] = {}
    options = []
    for line in lines:
        head, _, cue = fold(line).partition(": ")
        name, *titles = map(str.strip, head.split(" / ", 2))
        if name:
            choice = named.setdefault(_plain(name), Choice(name, *reversed(titles)))
            parts = list(filter(None, map(str.strip, cue.split("+"))))
            wanted = [_phrases(*part.split("|")) for part in parts if part[0] != "-"]
            barred = [phrase for part in parts if part[0] == "-" for phrase in _phrases(*part.split("|"))]
            options.append(_Option(choice, _phrases(choice.name, choice.title, choice.title_ja), wanted, barred))
    return options


def _phrases(*texts: str) -> list[str]:
    return [tokens for tokens in map(_tokens, texts) if tokens.strip()]


def _matches(tokens: str, option: _Option) -> list[tuple[int, int]]:
    """Where the value's name, its title or its cue stands."""
    holds = tokens.__contains__
    if not any(map(holds, chain(option.names, *option.wanted[:1]))):
        return []
    is_cued = all(any(map(holds, part)) for part in option.wanted)
    found = list(filter(holds, chain(option.names, *option.wanted) if is_cued else option.names))
    if not found or any(map(holds, option.barred)):
        return []
    return [match.span(1) for phrase in found for match in re.finditer(f"(?=({re.escape(phrase)}))", tokens)]


@lru_cache(maxsize=4096)
def _tokens(text: str) -> str:
    """Its words between spaces, without punctuation or a plural's s."""
    words = [word for word in _TOKEN.findall(_plain(text)) if word.isalnum() or unicodedata.category(word[0])[0] != "P"]
    return f" {' '.join([word.removesuffix('s') if len(word) > 3 else word for word in words])} "


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    return choice_line(text).casefold()
