"""Whether a cue could hold anywhere on a page, told without reading the page again."""

import re
from collections.abc import Iterable

import numpy as np

from extraction.labels.cues import Cue
from extraction.page.words import fold, nouns
from extraction.values.texts import Vector, term_index

_KANA_AND_SPACES = re.compile(r"[ぁ-ゖ\s]")


class CueReach:
    """It may say yes for a page that no cue touches, but never no for one that a cue does."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._cues = [[phrases for mark, phrases in Cue(source).parts if not mark] for source in sources]
        words = {word for cue in self._cues for part in cue for lemmas, _ in part for word in lemmas.split()}
        # A page's vector has only its nouns, so any other word may be there.
        self._indexes = {word: term_index(word) for word in words if nouns(word) == [word]}

    def touches(self, text: str, terms: Vector) -> bool:
        lowered = fold(text).lower().replace("〆", "締切")
        counted = set(terms["index"][np.isin(terms["index"], list(self._indexes.values()))].tolist())

        def has(word: str) -> bool:
            if word not in self._indexes or self._indexes[word] in counted or word in lowered:
                return True
            # Japanese is cut into other words in a label than in running text.
            return not word.isascii() and all(letter in lowered for letter in _KANA_AND_SPACES.sub("", word))

        def may_hold(lemmas: str, letters: str) -> bool:
            return all(map(has, lemmas.split())) if lemmas else all(piece in lowered for piece in letters.split())

        return any(all(any(may_hold(*phrase) for phrase in part) for part in cue) for cue in self._cues)
