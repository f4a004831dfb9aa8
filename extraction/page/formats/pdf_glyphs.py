"""The characters on a page of a PDF: where each stands, and how it looks."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from ctypes import addressof, c_double, create_string_buffer
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import PdfPage, raw

UNKNOWN = "\ufffd"
_BOLD_FONT = re.compile(rb"(?i)bold|black|heavy|demi(?!l)|-medi(?:ital)?$|(?:cm|sf|cmss)bx|-W[6-9]")
# Ligatures, and the radicals that many fonts give for the kanji of the same shape.
_STAND_IN = re.compile("[\ufb00-\ufb06\u2e80-\u2fdf]")
_RADICALS = str.maketrans("⻑⻄⻘⻝⻤⻩⻫⻭⻯⻲⺠⻨黑戶靑", "長西青食鬼黄斉歯竜亀民麦黒戸青")
# Calibri's ligatures have no code point, and come out as the letters that have their glyphs' numbers.
_LIGATURES = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "Ō": "ft", "\uf001": "fi", "\uf002": "fl"}
# Only within a word: "Ōsaka" and a formula's "Ʃ" are meant.
_LIGATURE = re.compile("(?<=[A-Za-z])[ƩƫƞŌ](?=[a-z])|(?<=[a-z])[ƟƩƫŌ\uf001\uf002]|[Ɵ\uf001\uf002](?=[a-z])")
_MARKS = {"´": "\u0301", "`": "\u0300", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "¸": "\u0327"}


class Look(NamedTuple):
    bold: bool = False
    struck: bool = False
    raised: bool = False
    href: str = ""


@dataclass(slots=True)
class Glyph:
    """Measured along its own direction of writing, with `base` growing down the page."""

    text: str
    left: float
    right: float
    base: float
    size: float
    look: Look
    spaced: bool = False
    """A space was typed before it."""


def text_of(glyphs: list[Glyph]) -> str:
    return "".join(" " * glyph.spaced + glyph.text for glyph in glyphs).lstrip()


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point of the page, as a reader of text at that angle sees it."""
    if not angle:
        return x, -y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def read_glyphs(page: PdfPage) -> dict[int, list[Glyph]]:
    """The page's glyphs by the angle of their writing, each list in the order drawn."""
    text_page = page.get_textpage()
    handle, by_angle = text_page.raw, defaultdict(list)
    left, bottom, right, top = page.get_bbox()
    box, x, y, spaced = raw.FS_RECTF(), c_double(), c_double(), False
    styles: dict[int, tuple[int, float, Look]] = {}
    for index, text in _characters(handle):
        if text.isspace():
            spaced = spaced or (text != "\u3000" and not raw.FPDFText_IsGenerated(handle, index))
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        owner = raw.FPDFText_GetTextObject(handle, index)
        if not (owner and left - 9 <= x.value <= right and bottom <= y.value <= top):
            continue
        if (key := addressof(owner.contents)) not in styles:
            styles[key] = _style(handle, index, owner)
        angle, size, look = styles[key]
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        start, base = turned(x.value, y.value, angle)
        end = max(turned(box.left, box.bottom, angle)[0], turned(box.right, box.top, angle)[0])
        if angle % 180 > 90:
            end = max(turned(box.left, box.top, angle)[0], turned(box.right, box.bottom, angle)[0])
        if 0.5 < size < 2000:
            by_angle[angle].append(Glyph(text, start, max(start, end), base, size, look, spaced))
        spaced = False
    if _is_vertical(by_angle.get(0, [])):
        by_angle[270] += map(_laid_down, by_angle.pop(0))
    return {angle: _with_accents(_without_shadows(glyphs)) for angle, glyphs in by_angle.items()}


def _characters(handle: Any) -> Iterator[tuple[int, str]]:
    codes = [raw.FPDFText_GetUnicode(handle, index) for index in range(raw.FPDFText_CountChars(handle))]
    unmapped, high = _unmapped(handle, codes), 0
    letters = "".join(chr(code) if code < 0x110000 else UNKNOWN for code in codes)
    ligatures = {match.start() for match in _LIGATURE.finditer(letters)} - unmapped
    for index, code in enumerate(codes):
        if 0xD800 <= code < 0xDC00:
            high = code
            continue
        if 0xDC00 <= code < 0xE000:
            code = 0x10000 + (high - 0xD800) * 0x400 + code - 0xDC00 if high else 0
        high = 0
        text = chr(code) if code < 0x110000 else UNKNOWN
        if index in ligatures:
            text = _LIGATURES[text]
        elif code == 0xAD or (code == 2 and raw.FPDFText_IsHyphen(handle, index)):
            text = "-"
        elif index in unmapped or not (text.isprintable() or text.isspace()):
            text = "" if unicodedata.category(text) == "Cf" else UNKNOWN
        elif code > 0x2E00 and _STAND_IN.match(text):
            text = unicodedata.normalize("NFKC", text).translate(_RADICALS)
        if text:
            yield index, text


def _unmapped(handle: Any, codes: list[int]) -> set[int]:
    """Where the font names no character. Old TeX's fonts name none, yet their codes are plainly ASCII."""
    unmapped = {index for index in range(len(codes)) if raw.FPDFText_HasUnicodeMapError(handle, index) == 1}
    guess = "".join(chr(code) if index in unmapped and code < 127 else " " for index, code in enumerate(codes))
    if len(re.findall(r"\b(?:the|and|of|for)\b", guess)) < 3:
        return unmapped
    return {index for index in unmapped if codes[index] >= 127}


def _style(handle: Any, index: int, owner: Any) -> tuple[int, float, Look]:
    """The angle, size and look of a text object."""
    matrix, name = raw.FS_MATRIX(), create_string_buffer(200)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    size = raw.FPDFText_GetFontSize(handle, index)
    height = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    bold = (
        bool(_BOLD_FONT.search(name.value))
        or raw.FPDFText_GetFontWeight(handle, index) >= 600
        # Japanese fonts with no bold face are outlined instead.
        or raw.FPDFTextObj_GetTextRenderMode(owner) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    )
    angle = math.degrees(math.atan2(matrix.b * size, matrix.a * size))
    return round(angle) % 360 if math.isfinite(angle) else 0, abs(size) * height, Look(bold)


def _is_vertical(glyphs: list[Glyph]) -> bool:
    """Whether the text is written downwards: most characters stand under the one before."""
    steps = [(abs(b.left - a.left) / a.size, (b.base - a.base) / a.size) for a, b in pairwise(glyphs)]
    return sum(across < 0.3 and 0.7 < down < 1.5 for across, down in steps) > len(steps) / 2


def _laid_down(glyph: Glyph) -> Glyph:
    """An upright character of a vertical line, measured as if the line were turned text."""
    start, base = glyph.base - 0.88 * glyph.size, 0.35 * glyph.size - (glyph.left + glyph.right) / 2
    text = unicodedata.normalize("NFKC", glyph.text) if "\ufe10" <= glyph.text <= "\ufe48" else glyph.text
    return Glyph(text, start, start + glyph.size, base, glyph.size, glyph.look)


def _without_shadows(glyphs: list[Glyph]) -> list[Glyph]:
    """The glyphs without those that are drawn again, a little apart, for a shadow or for boldness."""
    kept: list[Glyph] = []
    seen: dict[tuple[str, float], list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        reach, row = 0.16 * glyph.size, glyph.base // 8
        near = (other for step in (-1, 0, 1) for other in seen.get((glyph.text, row + step), ()))
        twin = next((o for o in near if abs(o.left - glyph.left) < reach and abs(o.base - glyph.base) < reach), None)
        # The letters of the ligature "ff" stand in one place too.
        if twin is None or (twin is kept[-1] and twin.base == glyph.base and glyph.text in "ftl"):
            kept.append(glyph)
            seen[glyph.text, row].append(glyph)
    return kept


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """The glyphs with each accent joined to its letter. TeX draws the two apart."""
    kept: list[Glyph] = []
    for glyph in glyphs:
        if kept and kept[-1].text in _MARKS and glyph.left < (kept[-1].left + kept[-1].right) / 2 < glyph.right:
            accent = kept.pop()
            glyph.text = unicodedata.normalize("NFC", glyph.text.replace("ı", "i") + _MARKS[accent.text])
            glyph.spaced = accent.spaced
        kept.append(glyph)
    return kept
