"""A PDF as a page: glyphs, then lines, then columns and tables, then paragraphs."""

import re
import threading
from collections import Counter
from contextlib import closing

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, raw

from extraction.page.formats import Refusal, RefusedError
from extraction.page.formats.pdf_columns import arrange
from extraction.page.formats.pdf_glyphs import UNKNOWN, read_glyphs
from extraction.page.formats.pdf_html import Writer
from extraction.page.formats.pdf_lines import Line, find_lines, rows_of
from extraction.page.formats.pdf_marks import mark, read_shapes
from extraction.page.formats.pdf_notes import add_notes
from extraction.page.formats.writing import page_of

MAX_PAGES = 100
# A scan may carry a stamp or a page number as text.
_MIN_LETTERS = 10
_PAGE_NUMBER = re.compile(r"(?i)[-–— (]*(?:page |p\. ?)?(\d{1,3})(?: ?(?:/|of) ?(\d{1,3}))?[-–— )]*(?:ページ|頁)?")
# PDFium allows one thread at a time.
_LOCK = threading.Lock()


def to_html(body: bytes, encoding: str) -> str:
    pages, stated_title = _read(body)
    text = "".join(line.text for page in pages for lines in page for line in lines)
    if sum(map(str.isalpha, text)) < max(_MIN_LETTERS, text.count(UNKNOWN)):
        raise RefusedError(Refusal.SCAN)
    pages = [page for page in pages if page]
    repeated = _repeated_lines([page[0] for page in pages])
    kept = [[line for line in lines if line not in repeated] for page in pages for lines in page]
    writer = Writer([line for lines in kept for line in lines])
    parts = [part for lines in kept for part in arrange(lines)]
    html = writer.write(parts)
    return page_of(html, stated_title if _is_true_title(stated_title, text) else writer.heading)


def _read(body: bytes) -> tuple[list[list[list[Line]]], str]:
    """The lines of each page, and the title in the metadata."""
    try:
        with _LOCK, closing(PdfDocument(body)) as document:
            if len(document) > MAX_PAGES:
                raise RefusedError(Refusal.TOO_LONG)
            return [_lines(page) for page in document], _stated_title(document)
    except PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise RefusedError(Refusal.LOCKED if locked else Refusal.DAMAGED) from error


def _stated_title(document: PdfDocument) -> str:
    try:
        return document.get_metadata_value("Title")
    except UnicodeError:
        return ""


def _lines(page: PdfPage) -> list[list[Line]]:
    """The page's lines, as a list for each direction of writing, the main one first."""
    directions: list[list[Line]] = []
    with closing(page):
        for angle, glyphs in sorted(read_glyphs(page).items(), key=lambda item: -len(item[1])):
            shapes = read_shapes(page, angle) if angle % 90 == 0 else []
            mark(glyphs, shapes, page, angle)
            if not directions:
                add_notes(glyphs, page, angle)
            directions.append(find_lines(glyphs, shapes))
    return [lines for lines in directions if lines]


def _repeated_lines(pages: list[list[Line]]) -> set[Line]:
    """Page numbers, and running headers and footers. The first of those stays: it may alone name the meeting."""
    dropped, keyed = set(), []
    for number, lines in enumerate(pages, 1):
        rows = rows_of(lines)
        for line in (line for row in rows[:2] + rows[2:][-2:] for line in row):
            found = _PAGE_NUMBER.fullmatch(line.text)
            outermost = line in rows[0] or line in rows[-1]
            # "1/15" is a date.
            if found and outermost and int(found[1]) == number and int(found[2] or len(pages)) == len(pages):
                dropped.add(line)
            else:
                words = re.sub(rf"(?i)^{number} |(?<!\d){number}(?: ?(?:/|of) ?{len(pages)})?$", "", line.text)
                keyed.append((line, (words, round(line.base / 4))))
    counts, seen = Counter(key for _, key in keyed), set()
    for line, key in keyed:
        if key in seen and counts[key] >= len(pages) // 2:
            dropped.add(line)
        seen.add(key)
    return dropped


def _is_true_title(title: str, text: str) -> bool:
    """Whether the text has the words of the metadata's title, which is often a file's name or last year's title."""
    words = re.findall(r"[^\W_]+", title.lower())
    if re.search(r"^[a-z]+:\S|\.[a-z]{3,5}$", title) or len(title) < 6:
        return False
    return bool(words) and all(word in text.lower() for word in words)
