"""Finds proper names, such as an organisation's, by their capitals and by the words that end them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from extraction.page.words import STOP_WORDS, fold, has_japanese, lemmas

_CAPITAL = r"(?:(?:[A-Z]\.){1,3}|[A-Z][A-Za-zÀ-ž'-]{1,30})"
_CAPITALS = rf"{_CAPITAL}(?: (?:and |& )?{_CAPITAL}){{0,5}}"
_LETTERS = "[A-Za-z0-9ァ-ヿ㐀-鿿々]"
_LEADING = re.compile(rf"(?i:(?:{'|'.join(sorted(STOP_WORDS - {'us'}))}) )*")


def find_names(text: str, endings: tuple[str, ...]) -> Iterator[tuple[int, int, bool]]:
    """Each name's start and end, and whether it has one of the endings. A Japanese name needs one."""
    for match in _pattern(endings).finditer(text):
        if match["japanese"]:
            # Kana before a name are part of it, unless they are grammar: このたび.
            kana = match["kana"] or ""
            start = match.start() if kana and lemmas(kana)[0][1] != "function" else match.start("japanese")
            stem = text[start : match.start("ending")]
            # 当財団 and 国際学会 name nobody.
            if len(stem) > 2 or any(part == "name" for _, part in lemmas(stem)):
                yield start, match.end(), True
        elif leading := _LEADING.match(match[0]):
            name = match[0][leading.end() :]
            if name not in endings and name.lower() not in STOP_WORDS:
                yield match.start() + leading.end(), match.end(), bool(match["english"])


@lru_cache(maxsize=32)
def _pattern(endings: tuple[str, ...]) -> re.Pattern[str]:
    japanese, english = (
        "|".join(re.escape(fold(word)) for word in endings if has_japanese(word) == is_japanese) or "(?!)"
        for is_japanese in (True, False)
    )
    return re.compile(
        # In 公益財団法人 the ending only tells the legal form.
        rf"(?:(?<!\w)(?P<kana>[ぁ-ん]{{2,6}}))?(?<!{_LETTERS})"
        rf"(?P<japanese>(?:{_LETTERS}{{2,8}}法人[ぁ-ん]{{2,6}})?(?:{_LETTERS}|(?<={_LETTERS})・){{0,30}}"
        rf"(?P<ending>{japanese})(?!法人))"
        rf"|\b(?P<english>(?:{_CAPITALS} )?(?:{english})\b(?: (?:of|for) (?:the )?{_CAPITALS}){{0,2}})"
        rf"|\b{_CAPITALS}\b"
    )
