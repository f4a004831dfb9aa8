"""Tells a line that the margin broke from one that its author ended, and mends the break."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from extraction.page.formats.pdf_glyphs import Glyph
from extraction.page.formats.pdf_lines import BULLET, JAPANESE, NUMBER, Line

_LABEL = re.compile(r"[^\s:：a-z][^:：.,。、]{0,45}(?:(?<!\d)：|:(?: |$))|[■□◆◇【※★☆]|https?:|www\.")
_OPEN_END = re.compile(r"(?:\b(?:a|an|the|of|on|in|at|to|by|for|and|or|with|from|is|be)|[&(（]|\w[-–])$")
_CLOSED_END = re.compile(r"[.!?:。．！？：]$")
_DATED_END = re.compile(r"\d(?:st|nd|rd|th|日)?(?: ?[(（][^()（）]*[)）]| [A-Z]\w+)?$")
_ADDRESS_END = re.compile(r"(?:https?:|www\.)\S{0,300}[-/._?=&]$")
_DAY = re.compile(r"\d\d?/\d\d?|\d\d? [A-Za-z.]{3,9}|[A-Za-z.]{3,9} \d\d?,?")
_WORD = re.compile(r"[^\W\d]+")

Paragraph = list[Line]


def paragraph_groups(lines: list[Line]) -> list[list[Paragraph]]:
    """Paragraphs, in groups that have no blank between them."""
    steps = [(line.base - above.base) / line.size for above, line in pairwise(lines)]
    usual = Counter(round(step, 1) for step in steps if 0.9 < step < 2.3).most_common(1)
    limit = max(1.18 * usual[0][0], 1.55) if usual else 1.55
    groups = [lines[:1]]
    for (above, line), step in zip(pairwise(lines), steps, strict=True):
        # A sentence may go on in the next column, or on the next page.
        goes_on = _is_mid_sentence(above, line) and (step < 2.3 or above.right > above.margin - 4 * above.size)
        alike = abs(line.size - above.size) < 0.08 * line.size
        if (alike and (0 < step < limit or goes_on)) or _is_year_under_day(above, line):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [_paragraphs(group) for group in groups if group]


def vocabulary_of(lines: list[Line]) -> set[str]:
    """The lines' whole words. One that is followed by a hyphen is also listed with it, as "camera-"."""
    # Either end of a line may hold half a word.
    text = " ".join(re.sub(r"^[a-z]+|\b\w+[-‐]$", "", line.text) for line in lines).lower()
    return {*_WORD.findall(text), *re.findall(r"(?<![^\W\d])[^\W\d]++-", text)}


def joined_glyphs(paragraph: Paragraph, vocabulary: set[str]) -> list[Glyph]:
    glyphs = list(paragraph[0].glyphs)
    for above, line in pairwise(paragraph):
        address = _ADDRESS_END.search(above.text) and re.match(r"[a-z\d]\S*[/.=]\w|\S+/", line.text)
        dashed = re.search(r"\S[-‐–]$", above.text)
        if not address and _is_hyphenated(above.text, line.text, vocabulary):
            glyphs.pop()
        tight = address or dashed or JAPANESE.match(above.text[-1]) or JAPANESE.match(line.text)
        glyphs += [replace(line.glyphs[0], spaced=not tight), *line.glyphs[1:]]
    return glyphs


def _is_hyphenated(above: str, below: str, vocabulary: set[str]) -> bool:
    """True of "sub-" and "mission", but not of "camera-" and "ready"."""
    head, tail = re.search(r"(?<![^\W\d])([^\W\d]++)[-‐]$", above), _WORD.match(below)
    if not (head and tail and tail[0].islower()):
        return False
    first, second = head[1].lower(), tail[0]
    compound = f"{first}-" in vocabulary or any(len(half) > 3 and half in vocabulary for half in (first, second))
    return first + second in vocabulary or not (compound or second in ("ready", "based", "blind", "reviewed"))


def _paragraphs(lines: list[Line]) -> list[Paragraph]:
    paragraphs = [lines[:1]]
    for at, (above, line) in enumerate(pairwise(lines)):
        edge = min(max(other.right for other in lines[max(at - 3, 0) : at + 4]), above.margin)
        if _is_wrapped(paragraphs[-1], line, edge):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _is_mid_sentence(above: Line, line: Line) -> bool:
    return line.text[0].islower() and not _CLOSED_END.search(above.text) and len(above.text) > 25


def _is_year_under_day(above: Line, line: Line) -> bool:
    """Whether the line is a year right under a day, as a poster sets a date in a tile."""
    under = 0 < line.top - above.top < 2 * above.size and above.left < line.right and line.left < above.right
    return under and bool(re.fullmatch(r"20\d\d", line.text) and _DAY.fullmatch(above.text))


def _is_wrapped(paragraph: Paragraph, line: Line, edge: float) -> bool:
    first, above = paragraph[0], paragraph[-1]
    if _is_year_under_day(above, line):
        return True
    if BULLET.match(line.text) or (NUMBER.match(line.text) and not _OPEN_END.search(above.text)):
        return False
    word = next((at for at, g in enumerate(line.glyphs) if at and (g.spaced or JAPANESE.match(g.text))), 0)
    needed = line.glyphs[word - 1].right - line.left + 1.2 * line.size
    marked = BULLET.match(first.text) or NUMBER.match(first.text)
    if _OPEN_END.search(above.text) and (above.right + 2 * needed > edge or not _LABEL.match(line.text)):
        return True
    if above.right + needed < edge or _is_beside_heading(above, line):
        return False
    if _LABEL.match(line.text) or (_DATED_END.search(above.text) and _is_dated_row(first, line)):
        return False
    if marked and 0.4 * line.size < line.left - first.left < 3.5 * line.size:
        return True
    if re.match(r"[a-z]\S*(?<!@)(?: |$)", line.text) and "@" not in line.text and not above.text.endswith(":"):
        return True
    if above.text.endswith((",", "、", "，")):
        return True
    indented = _CLOSED_END.search(above.text) and line.left > above.left + 0.7 * line.size
    # Beside a picture, a justified paragraph has a margin of its own.
    flush = len(paragraph) > 1 and abs(above.right - paragraph[-2].right) < 0.2 * line.size
    at_margin = flush or above.right + needed + 2 * line.size > above.margin
    wide = at_margin and above.right - above.left > 15 * above.size
    return wide and not indented and (len(paragraph) > 1 or _is_prose(above.text))


def _is_prose(text: str) -> bool:
    """Whether the text reads as a sentence, and not as a row of names or a topic."""
    words = text.split()
    return bool(re.search("[、。，．]|[ぁ-ん].*[ぁ-ん]", text)) or sum(map(str.islower, words)) > len(words) / 4


def _is_beside_heading(above: Line, line: Line) -> bool:
    if above.glyphs[-1].look.bold == line.glyphs[0].look.bold or line.text[0].islower():
        return False
    return any(all(glyph.look.bold for glyph in one.glyphs) for one in (above, line))


def _is_dated_row(first: Line, line: Line) -> bool:
    """Whether the line is a schedule's next row. The row above may have reached the margin only by its length."""
    return not line.text[0].islower() and bool(_DATED_END.search(line.text) or _LABEL.match(first.text))
