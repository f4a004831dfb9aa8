"""A page's lines in reading order: columns one after another, and tables row by row."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from extraction.page.formats.pdf_lines import BULLET, Line, joined, rows_of

_Band = list[Line]
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(rf"(?i)\d ?[月/]|\d[.-]\d|(?:19|20)\d\d|{_MONTH}\S{{0,80}}+ \d|\d\S{{0,80}}+ {_MONTH}")
# Deeper than any real nesting of columns.
_MAX_DEPTH = 60


@dataclass
class Table:
    rows: list[list[list[Line]]]
    """Each cell's lines."""


def arrange(lines: list[Line], margin: float = 0, depth: int = 0) -> list[Line | Table]:
    if not lines:
        return []
    margin = margin or max(line.right for line in lines)
    bands = _bands(lines)
    gutter = _tallest_gutter(bands) if depth < _MAX_DEPTH else None
    if gutter is None:
        return list(_stacked(lines, margin))
    start, end, x = gutter
    parts = arrange(_flat(bands[:start]), margin, depth + 1)
    sections = _sections(bands[start:end], x)
    rest = _rest_of_list(sections[-1], bands[end:], x)
    several = sum(all(_sides(section, x)) for section in sections) > 1
    rows: list[list[Line]] = []
    for section in sections:
        if found := _table_rows(section, x, several):
            rows += found
            continue
        parts += _table(rows, margin)
        rows = []
        left, right = _sides(section, x)
        if section is sections[-1]:
            left, end = left + _flat(rest), end + len(rest)
        for side in (left, right):
            parts += arrange(side, 0 if left and right else margin, depth + 1)
    return parts + _table(rows, margin) + arrange(_flat(bands[end:]), margin, depth + 1)


def _flat(bands: list[_Band]) -> list[Line]:
    return [line for band in bands for line in band]


def _sides(lines: list[Line], x: float) -> tuple[list[Line], list[Line]]:
    return [line for line in lines if line.left < x], [line for line in lines if line.left >= x]


def _stacked(lines: list[Line], margin: float = 0) -> list[Line]:
    stacked = [joined(row, spaced=True) for row in rows_of(lines)]
    for line in stacked:
        line.margin = margin or max(other.right for other in stacked)
    return stacked


def _bands(lines: list[Line]) -> list[_Band]:
    """The lines in groups, cut wherever white runs right across the page."""
    bands: list[_Band] = []
    bottom = float("-inf")
    for line in sorted(lines, key=lambda line: line.top):
        if line.top >= bottom:
            bands.append([])
        bands[-1].append(line)
        bottom = max(bottom, line.bottom)
    return bands


def _gaps(lines: list[Line]) -> list[tuple[float, float]]:
    """The stretches from left to right that no line covers, the two outer ones included."""
    gaps, edge = [], float("-inf")
    for line in sorted(lines, key=lambda line: line.left):
        if line.left > edge:
            gaps.append((edge, line.left))
        edge = max(edge, line.right)
    return [*gaps, (edge, float("inf"))]


def _tallest_gutter(bands: list[_Band]) -> tuple[int, int, float] | None:
    """The bands that a strip of white parts, as a slice, and the strip's place."""
    gaps = [_gaps(band) for band in bands]
    best, most = None, 0.0
    for seed, band in enumerate(bands):
        least = 0.15 * min(line.size for line in band)
        for left, right in gaps[seed][1:-1]:
            if best and best[0] <= seed < best[1] and left < best[2] < right:
                continue
            ends = []
            for step in (1, -1):
                at = seed
                while 0 <= at + step < len(bands):
                    shared = ((max(left, a), min(right, b)) for a, b in gaps[at + step])
                    a, b = max(shared, key=lambda gap: gap[1] - gap[0])
                    if b - a < least:
                        break
                    left, right, at = a, b, at + step
                ends.append(at)
            x = (left + right) / 2
            sides = _sides(_flat(bands[ends[1] : ends[0] + 1]), x)
            height = min(sum(line.size for line in side) for side in sides)
            if height > most:
                best, most = (*_trimmed(bands, ends[1], ends[0] + 1, x), x), height
    return best


def _trimmed(bands: list[_Band], start: int, end: int, x: float) -> tuple[int, int]:
    """The slice of bands without a short heading above or below the columns, which leaves their gutter free too."""

    def white_above(at: int) -> float:
        if not 0 < at < len(bands):
            return 2.5 * bands[min(at, len(bands) - 1)][0].size
        return min(line.top for line in bands[at]) - max(line.bottom for line in bands[at - 1])

    left, right = ([at for at in range(start, end) if _sides(bands[at], x)[side]] for side in (0, 1))
    first, last = sorted((max(left[0], right[0]), min(left[-1], right[-1])))
    return max(range(start, first + 1), key=white_above), max(range(end, last, -1), key=white_above)


def _rest_of_list(section: list[Line], below: list[_Band], x: float) -> list[_Band]:
    """The items of a list that grows wider under a sidebar."""
    left, right = _sides(section, x)
    if not left or not BULLET.match(left[-1].text) or any(BULLET.match(line.text) for line in right[-2:]):
        return []
    last = left[-1]
    return list(takewhile(lambda band: BULLET.match(band[0].text) and abs(band[0].left - last.left) < 1, below))


def _sections(bands: list[_Band], x: float) -> list[list[Line]]:
    """The lines, cut where all above was drawn before all below: after a table's rows, but not within columns."""
    lines = _flat(bands)
    sections: list[list[Line]] = [[]]
    for at, band in enumerate(bands):
        if sections[-1] and max(o.order for o in sections[-1]) < min(o.order for o in _flat(bands[at:])):
            sections.append([])
        sections[-1] += band
    # Some programs draw columns row by row.
    if len(sections) > len(bands) / 2 > 1 and all(map(_is_running_text, _sides(lines, x))):
        return [lines]
    merged: list[list[Line]] = []
    for section in sections:
        while merged and _is_one_row(merged[-1], section, x):
            section = merged.pop() + section
        merged.append(section)
    return merged


def _is_one_row(upper: list[Line], lower: list[Line], x: float) -> bool:
    """Whether a cell or a column runs on from one section into the next."""
    (upper_left, upper_right), (left, right) = _sides(upper, x), _sides(lower, x)
    if not (upper_right or right) or not (upper_left or left):
        return True
    if min(line.top for line in lower) - max(line.bottom for line in upper) > 0.8 * lower[0].size:
        return False
    if not left or (upper_right and right) or not upper_left:
        return not left
    # A value may stand level with the middle of its label.
    middles = [side[0].base + side[-1].base for side in (upper_left + left, right or left)]
    centred = bool(right) and abs(middles[0] - middles[1]) < 0.3 * left[0].size
    return centred or (left[0].text[0].islower() and len(upper_left + left) < 4)


def _is_running_text(lines: list[Line]) -> bool:
    """Whether the lines are prose or a list, and no column of a table."""
    width = max(line.right for line in lines) - min(line.left for line in lines)
    full = sum(line.right - line.left > max(0.85 * width, 14 * line.size) for line in lines)
    listed = sum(bool(BULLET.match(line.text)) for line in lines)
    return max(full, listed) > len(lines) / 2 > sum(bool(_DATE.search(line.text)) for line in lines)


def _table_rows(section: list[Line], x: float, several: bool) -> list[list[Line]]:
    """The lines of each row; none where the section is columns."""
    left, right = (rows_of(side) for side in _sides(section, x))
    if not (left and right):
        return []
    rows = rows_of(section)
    pairs = [sides for row in rows if all(sides := _sides(row, x))]
    paired = sum(_is_pair(*sides) for sides in pairs)
    if paired >= max(2 + several, 0.6 * len(left), 0.6 * len(right)):
        return rows
    fewer, more = sorted((len(left), len(right)))
    return [section] if more == 1 or (several and fewer <= 2 and more <= 5) or (fewer == 1 and more <= 3) else []


def _is_pair(left: list[Line], right: list[Line]) -> bool:
    """Whether the two sides are a label and its value, either way round."""
    one, other = (" ".join(line.text for line in side) for side in (left, right))
    dates = [text for text in (one, other) if _DATE.search(text)]
    bare = len(dates) == 1 and len(dates[0]) < 45 and not re.search(r"\D[:：]", dates[0])
    return bare or one.endswith((":", "："))


def _table(rows: list[list[Line]], margin: float) -> list[Line | Table]:
    if not rows:
        return []
    lines = _flat(rows)
    gaps = _gaps(lines)[1:-1]
    widths = [(right - left) / lines[0].size for left, right in gaps]
    # The wide spaces of a justified line.
    even = len(widths) > 1 and max(widths) - min(widths) < 0.2
    if len(rows_of(lines)) == 1 and (even or max(widths, default=0) < 1.5):
        return list(_stacked(lines, margin))
    edges = [float("-inf"), *(right for _, right in gaps), float("inf")]
    cells = [[[line for line in row if a <= line.left < b] for a, b in pairwise(edges)] for row in rows]
    return [Table([[_stacked(cell) for cell in row] for row in cells])]
