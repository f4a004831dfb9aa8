"""Cuts a line into the phrases that labels and sentences are made of."""

import re
from functools import lru_cache

from extraction.page.document import Document, Span
from extraction.page.words import has_japanese, width

MAX_LABEL_WIDTH = 90
# Several finders ask about the same lines of one page.
_TEXTS_A_PAGE = 1024

_BULLET = re.compile(
    r"(?:[^\w(]|_|\([^()]*\)\s*:|[①-⑳ⓐ-ⓩ]|\(\w\)|\d\d?(?:\.\d)?[.)](?!\d)|[IVX]{1,4}\.\s|[a-ho]\)|o\s\s)*+"
)
_TRAILING = " \n:;,.-=*_>|/~·•…、。→⇒】]」』》〉>■□◆◇●○★☆#¶!"
_ASIDE = re.compile(r"\((?:[^()]++|\([^()]*\))*+\)?|\[[^\[\]]*\]")
_ASIDE_OR_TAG = re.compile(rf"{_ASIDE.pattern}|(?<=[^\s【]{{2}}) ?【[^【】]*】?$")
# "Sept. 25", "Dr. Sato" and "e.g. this" do not end sentences.
_SENTENCE_END = re.compile(
    r"[。!?.](?:(?<!\.)|(?<=[\u3040-\u9fff)]\.)"
    r"|(?<![A-Z][a-z]\.)(?<![A-Z][a-z]{2}\.)(?<!Sept\.)(?<!Prof\.)(?<!\.\w\.)(?<! [A-Z]\.)(?=\s+[A-Z]))"
)
# For a text after a space. A search skips quickly to the ends of words, as it would not with "\b" in first place.
_ENGLISH_VERB = re.compile(
    r"\W(?:(?:is|are|was|were|will|must|should|has|have|can|may be|we|you|please)\b"
    r"|(?<=^ )(?:We|Please|You|Submit \w+|Send) )"
)
_JAPANESE_CLAUSE = re.compile(
    r"ます|ました|です|ください|下さい|でした|ません|である|[。]|(?<=[^ぁ-ん])[はがを][、,\s]|[はがを]$|^[はをのでに](?![ぁ-ん]{2})"
)


def trimmed(document: Document, span: Span) -> Span:
    """The span without the bullet or number before it and the punctuation after it."""
    text = document.folded_of(span)
    bullet = _BULLET.match(text)
    start = bullet.end() if bullet else 0
    kept = text[start:].rstrip(_TRAILING + "(")
    while kept.endswith(")") and kept.count(")") > kept.count("("):
        kept = kept[:-1].rstrip(_TRAILING)
    return span if len(kept) == span.end - span.start else Span(span.start + start, span.start + start + len(kept))


def stripped(document: Document, span: Span) -> Span:
    """The span without the separator that follows a label, and without outer space."""
    text = document.folded_of(span)
    rest = text.lstrip(" \n:】]」=→⇒…|")
    rest = re.sub(r"^(?:[-.]+\s|\.{2,})\s*", "", rest) if "\n" not in rest else rest
    start = span.end - len(rest)
    return Span(start, start + len(rest.rstrip()))


@lru_cache(maxsize=_TEXTS_A_PAGE)
def without_asides(text: str) -> str:
    if "【" in text:
        text = _ASIDE_OR_TAG.sub(" ", text)
    elif "(" in text or "[" in text:
        text = _ASIDE.sub(" ", text)
    return " ".join(text.split())


@lru_cache(maxsize=_TEXTS_A_PAGE)
def is_prose(text: str) -> bool:
    """Whether words are a clause, and not a name for something."""
    text = without_asides(text)
    # No character is wider than two columns.
    if 2 * len(text) > MAX_LABEL_WIDTH and width(text) > MAX_LABEL_WIDTH:
        return True
    return bool(_JAPANESE_CLAUSE.search(text) if has_japanese(text) else _ENGLISH_VERB.search(f" {text}"))


def sentences(document: Document, span: Span) -> list[Span]:
    if not (first := _SENTENCE_END.search(document.folded, span.start, span.end)) or first.end() == span.end:
        return [span] if span.start < span.end else []
    ends = [match.end() for match in _SENTENCE_END.finditer(document.folded, first.start(), span.end)]
    return [Span(start, end) for start, end in zip([span.start, *ends], [*ends, span.end], strict=True) if start < end]


@lru_cache(maxsize=1)
def paragraphs(document: Document) -> list[Span]:
    """Blocks, with the lines of a hard-wrapped paragraph put together again."""
    found: list[Span] = []
    for block in document.blocks:
        previous = document.blocks[block.index - 1]
        if (
            found
            and not block.after_gap
            and _continues_on_next_line(document.folded_of(previous.span), document.folded_of(block.span))
        ):
            found[-1] = Span(found[-1].start, block.end)
        else:
            found.append(block.span)
    return found


def _continues_on_next_line(line: str, following: str) -> bool:
    # No Japanese sentence ends in a comma or a particle, however short its line.
    if line.endswith(("、", "までに", "方は", "ので")) or (line[-1] == "," and "ぁ" <= line[-2:-1] <= "ん"):
        return following[0].isalnum()
    if width(line) < 48 or line[-1] in ".。:)" or not following[0].isalnum():
        return False
    if has_japanese(line):
        return len(re.findall("[ぁ-ん]", line)) > 5 and ":" not in following[:12]
    return following[0].islower() or (bool(re.search(r"(?:\b[a-z]+|,)$", line)) and ": " not in following[:50])
