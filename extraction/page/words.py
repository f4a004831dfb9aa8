"""Text to words: MeCab's lemmas for Japanese, simplemma's for English."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import MeCab
import simplemma
import unidic_lite

_STOP_WORDS = """a about above after again all also am an and any are as at be because been before being below between
both but by can could do does each either else etc for from further had has have he her here his how however i if in
into is it its just may me more most must my no nor not of off on once one only or other our out over own per please
shall she should so some such than that the their them then there these they this those through to too under until up
upon us very via was we well were what when where whether which while who whom whose why will with within without
would you your s"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
# These never tell labels apart: "Submission of the paper" is "Paper submission".
_IGNORED_IN_LABELS = frozenset({"a", "an", "the", "of", "for", "to", "and", "s", "our", "your"})

UNSEEN = "\xad\u0336\u200c-\u200f\u202a-\u202e\u2060\u2066-\u2069"
"""For a character class: joiners, direction marks, soft hyphens and overlaid strokes, which are no part of the text."""

_JAPANESE = "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff"
# A search skips quickly to a pattern's first character only if that is not repeated.
_JAPANESE_RUN = re.compile(f"[{_JAPANESE}][{_JAPANESE}]*")
_OTHER_WORD = re.compile(rf"[^\W\d_{_JAPANESE}]+|\d+")
_WORD = re.compile(rf"([{_JAPANESE}]{{1,500}})|({_OTHER_WORD.pattern})")
_ASCII_WORD = re.compile("[A-Za-z]+|[0-9]+")
_SPACED_OUT = re.compile(rf"(?<=[{_JAPANESE}])\s+(?=[{_JAPANESE}])")
_FOLD = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\xa0\u3000\u2002\u2003\u2009\u200a\u202f\u200b\ufeff‐‑‒–—―−─〜∼‘’“”､｡",
    "         --------~~''\"\"、。",
)
# Text pasted from a PDF has look-alikes: the radicals ⽉ and ⽇, and a vertical colon.
_FOLD |= {code: ord(unicodedata.normalize("NFKC", chr(code))) for code in (*range(0x2F00, 0x2FD6), 0xFE13, 0xFE55)}
_FOLD |= str.maketrans("⺠⻄⻑⻘⻝⻣⻤⻨⻩⻫⻭⻯⻲", "民西長青食骨鬼麦黄斉歯竜亀")
_FOLDED = re.compile(f"[{''.join(map(chr, _FOLD))}]")
# Reading MeCab's text is several times faster than walking its nodes from Python.
_MECAB_OUTPUT = r'-O "" -F "%m,%f[0],%f[1],%f[7]\n" -U "%m,%f[0],%f[1],\n" -E ""'
_taggers = threading.local()


class Word(NamedTuple):
    start: int
    end: int
    lemma: str
    part: str
    """noun, name (a Japanese proper noun), affix, verb, number or function."""


def fold(text: str) -> str:
    """One spelling for full-width forms, dashes and spaces. Unlike NFKC, it keeps every offset."""
    for letter in () if text.isascii() else set(_FOLDED.findall(text)):
        text = text.replace(letter, chr(_FOLD[ord(letter)]))
    return text


def has_japanese(text: str) -> bool:
    return not text.isascii() and bool(_JAPANESE_RUN.search(text))


def is_japanese(text: str) -> bool:
    return _japanese_length(text) > 0.08 * len(text)


def width(text: str) -> int:
    """Length in columns, so that one limit serves both languages."""
    return len(text) if text.isascii() else len(text) + _japanese_length(text)


def _japanese_length(text: str) -> int:
    return len("".join(_JAPANESE_RUN.findall(text)))


def split_words(text: str) -> Iterator[Word]:
    for match in _WORD.finditer(text):
        if match[1]:
            start = match.start()
            for length, (lemma, part) in zip(*_japanese_words(match[0]), strict=True):
                yield Word(start, start + length, lemma, part)
                start += length
        else:
            yield Word(match.start(), match.end(), *_english_word(match[0]))


def lemmas(text: str) -> list[tuple[str, str]]:
    """Each word's lemma and part. Several times faster than `split_words`, for having no offsets."""
    if text.isascii():
        return list(map(_english_word, _ASCII_WORD.findall(text)))
    if not _JAPANESE_RUN.search(text):
        return list(map(_english_word, _OTHER_WORD.findall(text)))
    found: list[tuple[str, str]] = []
    for japanese, other in _WORD.findall(text):
        found += _japanese_words(japanese)[1] if japanese else [_english_word(other)]
    return found


def nouns(text: str) -> list[str]:
    """The words that carry a text's subject, and years."""
    return [
        lemma
        for lemma, part in lemmas(text)
        if (part in ("noun", "name") and (len(lemma) > 1 or has_japanese(lemma)))
        or (part == "number" and len(lemma) == 4)
    ]


@lru_cache(maxsize=50_000)
def label_words(text: str) -> tuple[str, ...]:
    """A label's lemmas in order, without articles and particles. 日　時 reads as 日時."""
    if not text.isascii():
        text = _SPACED_OUT.sub("", unicodedata.normalize("NFKC", text)).replace("〆切", "締切").replace("〆", "締切")
    return tuple(
        lemma
        for lemma, part in lemmas(text)
        if lemma not in _IGNORED_IN_LABELS and not (part == "function" and has_japanese(lemma))
    )


@lru_cache(maxsize=100_000)
def _english_word(word: str) -> tuple[str, str]:
    word = unicodedata.normalize("NFKC", word).lower()
    if word.isdigit():
        return word, "number"
    if word in STOP_WORDS:
        return word, "function"
    return simplemma.lemmatize(word, lang="en").lower(), "noun"


@lru_cache(maxsize=20_000)
def _japanese_words(text: str) -> tuple[list[int], list[tuple[str, str]]]:
    """Each word's length, and each word's lemma and part."""
    if not hasattr(_taggers, "tagger"):
        _taggers.tagger = MeCab.Tagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}" {_MECAB_OUTPUT}')
    words = list(map(_japanese_word, _taggers.tagger.parse(text).splitlines()))
    return [length for length, _ in words], [word for _, word in words]


@lru_cache(maxsize=50_000)
def _japanese_word(line: str) -> tuple[int, tuple[str, str]]:
    surface, major, minor, lemma = line.split(",", 3)
    part = _japanese_part(major, minor)
    # A proper noun's lemma is its reading, and a loanword's ends in its source: トピック-topic.
    return len(surface), ((part != "name" and lemma.partition("-")[0]) or surface, part)


def _japanese_part(major: str, minor: str) -> str:
    if major == "名詞":
        return {"固有名詞": "name", "数詞": "number"}.get(minor, "noun")
    if major == "動詞":
        return "function" if minor == "非自立可能" else "verb"
    return {"接尾辞": "affix", "形状詞": "affix", "形容詞": "verb"}.get(major, "function")
