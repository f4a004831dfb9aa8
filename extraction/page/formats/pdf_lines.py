"""Glyphs into lines. A line ends at any wide gap, so it never reaches into the next column or cell."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, median_low

from extraction.page.formats.pdf_glyphs import UNKNOWN, Glyph, Look, text_of
from extraction.page.formats.pdf_marks import Box

JAPANESE = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]")
BULLET = re.compile(r"[•◦▪▫‣⁃∙·˙・･●○➢➤►▶✓✔❖] ?|[-–—*∗] (?=\D)(?!.*[-*]$)")
NUMBER = re.compile(r"[(（]?(?:\d{1,2}|[a-z])(?:[)）]|[.．](?![\d.a-z]))|[①-⑳]")
_SIGN = re.compile(r"[^\w(（]|o")


@dataclass(eq=False)
class Line:
    glyphs: list[Glyph]
    order: int
    """Its place in the order of drawing."""
    margin: float = 0
    """The right edge of its column."""

    def __post_init__(self) -> None:
        usual = sorted(self.glyphs, key=lambda glyph: glyph.size)[len(self.glyphs) // 2]
        self.size, self.base = usual.size, usual.base
        self.left, self.right = self.glyphs[0].left, self.glyphs[-1].right
        self.top, self.bottom = self.base - 0.75 * self.size, self.base + 0.15 * self.size
        self.text = text_of(self.glyphs)


def find_lines(glyphs: list[Glyph], shapes: list[Box]) -> list[Line]:
    walls = [box for box in shapes if box.right - box.left < 2 and box.bottom - box.top > 6]
    dots = [box for box in shapes if 0.8 < (box.right - box.left) / (box.bottom - box.top + 0.01) < 1.25]
    runs: list[list[Glyph]] = []
    for glyph in glyphs:
        if runs and _follows(runs[-1][-1], glyph, walls, 1.5 if glyph.spaced else 0.8):
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    rows = []
    for row in rows_of(Line(run, order) for order, run in enumerate(runs)):
        groups = [[row[0]]]
        for before, run in pairwise(row):
            if _follows(before.glyphs[-1], run.glyphs[0], walls, _reach(before, run)):
                groups[-1].append(run)
            else:
                groups.append([run])
        rows.append([joined(group) for group in groups])
    for at in [*range(len(rows)), *reversed(range(len(rows)))]:
        nearby = [pair for row in rows[max(at - 2, 0) : at + 3] for pair in pairwise(row)]
        rows[at] = [cell for line in rows[at] for cell in _cut_like(line, nearby)]
    lines = [_finished(line, dots) for row in rows for line in row]
    return [line for line in lines if line.text.strip(UNKNOWN + "• ")]


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines on one baseline, from the top and from the left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.base):
        if rows and line.base - rows[-1][0].base < 0.45 * min(line.size, rows[-1][0].size) + 0.5:
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]


def joined(row: list[Line], *, spaced: bool = False) -> Line:
    for line in row[1:] if spaced else ():
        line.glyphs[0].spaced = True
    glyphs = [glyph for line in row for glyph in line.glyphs]
    return Line(glyphs, max(line.order for line in row)) if len(row) > 1 else row[0]


def _follows(before: Glyph, glyph: Glyph, walls: list[Box], reach: float) -> bool:
    size, gap = max(before.size, glyph.size), glyph.left - before.right
    if abs(glyph.base - before.base) > 0.55 * size or glyph.left < before.left - 0.3 * size:
        return False
    return gap < 0.1 * size or (
        gap < reach * min(size, 1.5 * min(before.size, glyph.size))
        and not any(before.right < wall.left < glyph.left and wall.top < glyph.base - 2 < wall.bottom for wall in walls)
    )


def _reach(run: Line, following: Line) -> float:
    """The widest gap, in ems, within one line. It is wide after a bullet, and inside a label like 日　時."""
    spread = len(run.text) == 1 and JAPANESE.match(run.text) and re.match(r"\w(?:$| ?[:：])", following.text)
    return 3.5 if spread or _SIGN.fullmatch(run.text) or NUMBER.fullmatch(run.text) else 0.5


def _cut_like(line: Line, nearby: list[tuple[Line, Line]]) -> list[Line]:
    """The line, cut where nearby rows start their values. A table's longest label all but touches its value."""
    for label, value in nearby:
        if abs(label.left - line.left) < 1 and abs(value.base - line.base) < 3 * line.size:
            for at, (before, glyph) in enumerate(pairwise(line.glyphs), 1):
                if abs(glyph.left - value.left) < 0.15 and glyph.left - before.right > 0.15 * line.size:
                    return [Line(line.glyphs[:at], line.order), *_cut_like(Line(line.glyphs[at:], line.order), nearby)]
    return [line]


def _finished(line: Line, dots: list[Box]) -> Line:
    """The line with its spaces, superscripts and bullet settled."""
    glyphs, first = line.glyphs, line.glyphs[0]
    gaps = [(glyph.left - before.right) / max(glyph.size, before.size) for before, glyph in pairwise(glyphs)]
    # The letters of a heading may be set wide apart.
    tracking = max(median_low(gaps), 0) if len(gaps) > 3 else 0
    for (before, glyph), gap in zip(pairwise(glyphs), gaps, strict=True):
        japanese = bool(JAPANESE.match(before.text)) + bool(JAPANESE.match(glyph.text))
        if japanese:
            spread = japanese == 2 and before is first and before.text.isalpha()
            glyph.spaced = not spread and (gap > tracking + 0.2 or (glyph.spaced and gap > 0.1))
        else:
            after_ordinal = before.look.raised and before.text.islower() and glyph.text.isupper()
            glyph.spaced = gap > tracking + 0.11 or (glyph.spaced and gap > -0.2) or after_ordinal
        if glyph.size < 0.85 * line.size and line.base - glyph.base > 0.2 * line.size:
            glyph.look = glyph.look._replace(raised=True)
    # Symbol fonts give their bullets no meaning, or that of a letter.
    if first.text == UNKNOWN or (first.text in "o§Øü" and gaps and gaps[0] > 0.45 > median(gaps)):
        first.text = "•"
    elif any(_is_bullet(dot, line) for dot in dots):
        glyphs = [Glyph("•", line.left - line.size, line.left, line.base, line.size, Look()), *glyphs]
    return Line(glyphs, line.order)


def _is_bullet(dot: Box, line: Line) -> bool:
    return (
        line.top < dot.top < dot.bottom < line.bottom
        and 0 < line.left - dot.right < 1.5 * line.size
        and 0.15 < (dot.right - dot.left) / line.size < 0.5
    )
