"""BootCross's templates, and an index that matches any number of them in one pass over a page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extraction.learn.tokens import Tokens, is_tag, text_tokens
from extraction.page.words import fold

Words = tuple[str, ...]


class Template(NamedTuple):
    attribute: str
    left: Words
    right: Words
    header: Words = ()

    def __str__(self) -> str:
        left, right = (" ".join(token.partition(" ")[2] for token in side) for side in (self.left, self.right))
        return f"{left} ◯ {right}" + (f" [{' '.join(self.header)}]" if self.header else "")


def value_words(text: str) -> Words:
    """Returns the text's tokens without their parts of speech, which MeCab assigns by context."""
    return tuple(token.partition(" ")[2] for token, _, _ in text_tokens(fold(text)))


def words_at(page: Tokens, first: int, stop: int) -> Words:
    return tuple(token.partition(" ")[2] for token in page.words[first:stop])


class TemplateIndex:
    """By left side and then by right side, so that a position costs one look-up, however many templates there are."""

    def __init__(self, templates: Iterable[Template], longest: int) -> None:
        self._longest = longest
        self._by_left: dict[Words, dict[Words, list[Template]]] = defaultdict(lambda: defaultdict(list))
        for template in templates:
            self._by_left[template.left][template.right].append(template)
        self._last_words = {left[-1] for left in self._by_left}
        self._left_sizes = sorted({len(left) for left in self._by_left})
        self._right_sizes = sorted({len(right) for rights in self._by_left.values() for right in rights})

    def matches(self, page: Tokens) -> Iterator[tuple[Template, int, int]]:
        """Each template with the first token of a value and the one after it. A value holds no tag."""
        words = page.words
        starts = [index for index, word in enumerate(words[:-1], 1) if word in self._last_words]
        for first in (index for index in starts if not is_tag(words[index])):
            for size in self._left_sizes:
                if first >= size and (rights := self._by_left.get(tuple(words[first - size : first]))):
                    yield from self._with_right_side(page, first, rights)

    def _with_right_side(
        self, page: Tokens, first: int, rights: dict[Words, list[Template]]
    ) -> Iterator[tuple[Template, int, int]]:
        used = set()
        for stop in range(first + 1, min(first + self._longest + 1, len(page.words))):
            for right in (tuple(page.words[stop : stop + size]) for size in self._right_sizes):
                if right in rights and right not in used:
                    used.add(right)
                    yield from ((each, first, stop) for each in rights[right] if _has_header(page, first, each.header))
            if is_tag(page.words[stop]):
                return


class ValueIndex:
    """Known values by their first word."""

    def __init__(self, values: Iterable[Words]) -> None:
        self._values = set(filter(None, values))
        self._sizes: dict[str, set[int]] = defaultdict(set)
        for value in self._values:
            self._sizes[value[0]].add(len(value))

    def occurrences(self, page: Tokens) -> Iterator[tuple[Words, int, int]]:
        """Yields the longest known value at each position, left to right, with its first token and the one after it."""
        plain, position = words_at(page, 0, len(page.words)), 0
        for first in [index for index, word in enumerate(plain) if word in self._sizes]:
            for size in sorted(self._sizes[plain[first]], reverse=True) if first >= position else ():
                if (value := plain[first : first + size]) in self._values:
                    position = first + len(value)
                    yield value, first, position
                    break


def _has_header(page: Tokens, first: int, header: Words) -> bool:
    return not header or any(set(header) <= set(nouns) for nouns in headers_over(page, first))


def headers_over(page: Tokens, first: int) -> list[Words]:
    return [nouns for start, end, nouns in page.headers if start <= page.starts[first] < end]
