"""What a PDF draws or lays over its text: strike-through lines, links, bullets and the walls of cells."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from ctypes import c_float, create_string_buffer
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, PdfPage, raw

from extraction.page.formats.pdf_glyphs import Glyph, turned

# A path of more is a picture.
_MAX_SEGMENTS = 400
_Points = list[tuple[float, float]]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def read_shapes(page: PdfPage, angle: int) -> list[Box]:
    """The box of each stroke or filled shape."""
    objects = (raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page)))
    return [box_around(points, angle) for one in objects for points in _outlines(one, PdfMatrix())]


def mark(glyphs: list[Glyph], shapes: list[Box], page: PdfPage, angle: int) -> None:
    """Gives the glyphs their strikes and links."""
    by_base = sorted(glyphs, key=lambda glyph: glyph.base)
    bases = [glyph.base for glyph in by_base]

    def near(box: Box) -> list[Glyph]:
        below = by_base[bisect_left(bases, box.top) : bisect_right(bases, box.bottom + 30)]
        return [glyph for glyph in below if box.left <= (glyph.left + glyph.right) / 2 <= box.right]

    for box in shapes:
        if box.bottom - box.top < min(4, (box.right - box.left) / 2):
            for glyph in _crossed(near(box), box):
                glyph.look = glyph.look._replace(struck=True)
    for box, href in _links_and_strikes(page, angle):
        for glyph in near(box):
            if box.top <= glyph.base - 0.3 * glyph.size <= box.bottom:
                glyph.look = glyph.look._replace(href=href) if href else glyph.look._replace(struck=True)


def _crossed(glyphs: list[Glyph], line: Box) -> list[Glyph]:
    """The glyphs that a line strikes out. A strike ends with its letters; a rule behind a heading runs on."""
    middle, thickness = (line.top + line.bottom) / 2, line.bottom - line.top
    crossed = [g for g in glyphs if 0.14 < (g.base - middle) / g.size < 0.55 and thickness < 0.2 * g.size]
    if not crossed:
        return []
    overhang = max(min(g.left for g in crossed) - line.left, line.right - max(g.right for g in crossed))
    return crossed if overhang < 2 * crossed[0].size else []


def _outlines(drawn: Any, outer: PdfMatrix) -> Iterator[_Points]:
    kind, own = raw.FPDFPageObj_GetType(drawn), raw.FS_MATRIX()
    if kind not in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM):
        return
    raw.FPDFPageObj_GetMatrix(drawn, own)
    matrix = PdfMatrix.from_raw(own).multiply(outer)
    if kind == raw.FPDF_PAGEOBJ_FORM:
        for index in range(raw.FPDFFormObj_CountObjects(drawn)):
            yield from _outlines(raw.FPDFFormObj_GetObject(drawn, index), matrix)
    elif (count := raw.FPDFPath_CountSegments(drawn)) <= _MAX_SEGMENTS:
        outlines: list[_Points] = []
        x, y = c_float(), c_float()
        for index in range(count):
            segment = raw.FPDFPath_GetPathSegment(drawn, index)
            if not outlines or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
                outlines.append([])
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            outlines[-1].append(matrix.on_point(x.value, y.value))
        yield from outlines


def annotations_of(page: PdfPage) -> Iterator[tuple[int, Any]]:
    """Each annotation's kind, and a handle that is closed when the next is asked for."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            yield raw.FPDFAnnot_GetSubtype(annotation), annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _links_and_strikes(page: PdfPage, angle: int) -> Iterator[tuple[Box, str]]:
    """Each link with its address, and each strike-out with none."""
    for kind, annotation in annotations_of(page):
        href = _address(page, annotation) if kind == raw.FPDF_ANNOT_LINK else ""
        if href or kind == raw.FPDF_ANNOT_STRIKEOUT:
            yield from ((box_around(points, angle), href) for points in _areas(annotation))


def _areas(annotation: Any) -> Iterator[_Points]:
    quad, rect = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFAnnot_CountAttachmentPoints(annotation)
    for index in range(count):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        yield [(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)]
    if not count and raw.FPDFAnnot_GetRect(annotation, rect):
        yield [(rect.left, rect.top), (rect.right, rect.bottom)]


def _address(page: PdfPage, annotation: Any) -> str:
    buffer = create_string_buffer(2048)
    if action := raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation)):
        raw.FPDFAction_GetURIPath(page.pdf, action, buffer, len(buffer))
    address = buffer.value.decode(errors="replace").strip()
    return address if re.match(r"(?i)https?://|mailto:", address) else ""


def box_around(points: _Points, angle: int) -> Box:
    xs, ys = zip(*(turned(x, y, angle) for x, y in points), strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))
