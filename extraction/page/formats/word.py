"""A Word file (.docx) as a page."""

import re
from html import unescape

import mammoth

from extraction.page.formats import Refusal, RefusedError
from extraction.page.formats.archive import packed, text_parts
from extraction.page.formats.word_runs import as_shown
from extraction.page.formats.writing import page_of

# mammoth takes over 30 times as much memory.
MAX_UNPACKED = 10_000_000
_STYLES = "p[style-name='Title'] => h1:fresh\np[style-name='Subtitle'] => h2:fresh"
_BLOCK = re.compile(r"</(?:p|h\d|li)>|<br />")


def to_html(body: bytes, encoding: str) -> str:
    try:
        html = mammoth.convert_to_html(
            packed(as_shown(text_parts(body, MAX_UNPACKED))),
            style_map=_STYLES,
            convert_image=lambda image: [],
            # A file's own style map could write any tag.
            include_embedded_style_map=False,
            external_file_access=False,
        ).value
    except (RefusedError, MemoryError):
        raise
    # mammoth has no error of its own: a broken file fails in zipfile, zlib, expat or any lookup.
    except Exception as error:
        raise RefusedError(Refusal.DAMAGED) from error
    lines = (unescape(re.sub(r"<[^<>]*>", "", block)).strip() for block in _BLOCK.split(html))
    if not (first := next(filter(None, lines), "")):
        raise RefusedError(Refusal.SCAN)
    return page_of(html, first if len(first) < 160 else "")
