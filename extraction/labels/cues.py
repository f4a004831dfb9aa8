"""The cue language, which docs/dictionary.md describes: whether a cue holds in a text."""

import re
from functools import lru_cache

from extraction.page.phrases import without_asides
from extraction.page.words import fold, label_words

_HIRAGANA = "".join(map(chr, range(0x3041, 0x3097)))
_POSITIVE = ("", "=")


@lru_cache(maxsize=20_000)
def spelled(text: str) -> str:
    """The text as cues see it: lemmas between spaces."""
    return f" {' '.join(label_words(fold(text)))} "


@lru_cache(maxsize=256)
def _is_on_page(letters: str, page: str) -> bool:
    """Whether the page has the letters. Cached, because every label of a long page asks the same."""
    return letters in page


def _stem(phrase: str) -> str:
    return phrase.split()[0][:3] if phrase.isascii() else phrase.rstrip(_HIRAGANA) or phrase[:1]


class Cue:
    """Parts joined by + must all hold; a part is phrases joined by |, after - (absent), @ (on the page) or = (only)."""

    def __init__(self, source: str) -> None:
        self.parts = []
        for part in filter(None, map(str.strip, fold(source).split("+"))):
            mark = part[: len(part) - len(part.lstrip("-@="))]
            phrases = [self._phrase(phrase.strip()) for phrase in part.removeprefix(mark).split("|") if phrase.strip()]
            if phrases:
                self.parts.append((mark, phrases))
        self._is_positive = any(mark in _POSITIVE for mark, _ in self.parts)

    @property
    def stems(self) -> list[list[str]]:
        """For each wanted part, the runs of letters of which a text must have one."""
        wanted = (phrases for mark, phrases in self.parts if not mark)
        return [[_stem(text) if lemmas else text for lemmas, text in phrases] for phrases in wanted]

    @staticmethod
    def _phrase(text: str) -> tuple[str, str]:
        """The lemmas, and the letters: a particle such as までに has no lemma in a label."""
        lemmas = spelled(text.strip('"'))
        literal = text.startswith('"') or not lemmas.strip()
        return ("" if literal else lemmas), text.strip('"').lower()

    @property
    def index_terms(self) -> tuple[set[str], set[str]]:
        """A text holds the cue only if it has one of these words, or one of these runs of letters."""
        choices = (
            ({lemmas.split()[0] for lemmas, _ in phrases if lemmas}, {text for lemmas, text in phrases if not lemmas})
            for mark, phrases in self.parts
            if mark in _POSITIVE
        )
        return min(choices, key=lambda choice: (len(choice[1]), len(choice[0])), default=(set(), set()))

    def holds(self, text: str, page: str) -> bool:
        """Whether it holds in the text. `page` is the whole page in lower case."""
        letters, words = text.lower(), ""
        for mark, phrases in self.parts:
            if "@" in mark:
                found = any(_is_on_page(literal, page) for _, literal in phrases)
            elif "=" in mark:
                allowed = {word for lemmas, _ in phrases for word in lemmas.split()}
                found = allowed.issuperset(spelled(without_asides(text)).split())
            else:
                # The loop is written out because it runs thousands of times a page. Tagging waits until it is needed.
                for lemmas, literal in phrases:
                    if lemmas and not words:
                        words = spelled(text)
                    found = lemmas in words if lemmas else literal in letters
                    if found:
                        break
            if found == ("-" in mark):
                return False
        return self._is_positive


@lru_cache(maxsize=64)
def stem_patterns(sources: tuple[str, ...]) -> tuple[re.Pattern[str], list[list[re.Pattern[str]]]]:
    """One pattern for the stems of all these cues' first parts, and each cue's patterns for its parts."""
    cues = [[re.compile("|".join(map(re.escape, part))) for part in Cue(source).stems] for source in sources]
    return re.compile("|".join(parts[0].pattern if parts else "" for parts in cues)), cues
