"""Words that were typed onto a finished PDF: its FreeText annotations (ISO 32000, 12.5.6.6)."""

import re
from collections.abc import Iterator
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from itertools import islice
from typing import Any

from pypdfium2 import PdfPage, raw

from extraction.page.formats.pdf_glyphs import Glyph, Look
from extraction.page.formats.pdf_marks import Box, annotations_of, box_around
from extraction.page.words import width

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_MAX_NOTES, _MAX_BYTES = 100, 10_000
# Anything longer is a remark, and no new wording.
_LONGEST_CORRECTION = 80


def add_notes(glyphs: list[Glyph], page: PdfPage, angle: int) -> None:
    """Adds the notes to the glyphs: right after the struck words that one is near, or else where it was typed."""
    struck = [glyph for glyph in glyphs if glyph.look.struck]
    for box, text, size in islice(_notes(page, angle), _MAX_NOTES):
        nearest = min(struck, key=lambda glyph: _distance(glyph, box), default=None)
        if nearest and _distance(nearest, box) < 2 and len(text) <= _LONGEST_CORRECTION:
            at = next(index for index, glyph in enumerate(glyphs) if glyph is nearest) + 1
            while at < len(glyphs) and glyphs[at].look.struck and abs(glyphs[at].base - nearest.base) < 1:
                at += 1
            last = glyphs[at - 1]
            # It takes no room, since the line may go on.
            glyphs.insert(at, Glyph(" ".join(text.split()), last.right, last.right, last.base, last.size, Look(), True))
            continue
        for number, line in enumerate(text.splitlines()):
            if words := " ".join(line.split()):
                right = min(box.right, box.left + size * width(words) / 2)
                glyphs.append(Glyph(words, box.left, right, box.top + size * (1 + 1.2 * number), size, Look()))


def _distance(glyph: Glyph, box: Box) -> float:
    """How far a note is from a glyph, in lines. Sideways counts for little, as a note may stand in the margin."""
    middle = glyph.base - 0.3 * glyph.size
    across = max(box.left - glyph.right, glyph.left - box.right, 0)
    down = max(box.top - middle, middle - box.bottom, 0)
    return (down + across / 15 + abs(middle - (box.top + box.bottom) / 2) / 10) / glyph.size


def _notes(page: PdfPage, angle: int) -> Iterator[tuple[Box, str, float]]:
    """Each note's box, its words, and the size of its letters."""
    rect = raw.FS_RECTF()
    for kind, note in annotations_of(page):
        is_shown = kind == raw.FPDF_ANNOT_FREETEXT and not raw.FPDFAnnot_GetFlags(note) & _UNSEEN
        if is_shown and raw.FPDFAnnot_GetRect(note, rect) and (text := _string(note, b"Contents")):
            box = box_around([(rect.left, rect.top), (rect.right, rect.bottom)], angle)
            stated = re.search(r"(?<![\d.])([1-9]\d?(?:\.\d+)?) Tf", _string(note, b"DA"))
            yield box, text, float(stated[1]) if stated else 10


def _string(note: Any, key: bytes) -> str:
    """One of a note's strings. It is empty if too long, since PDFium then leaves the buffer as it is."""
    buffer = create_string_buffer(_MAX_BYTES)
    raw.FPDFAnnot_GetStringValue(note, key, cast(buffer, POINTER(c_ushort)), len(buffer))
    text = buffer.raw.decode("utf-16-le", "replace").partition("\0")[0]
    return "".join(letter for letter in text if letter.isprintable() or letter.isspace()).strip()
