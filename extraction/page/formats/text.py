"""Plain text as a page."""

from html import escape

from extraction.page.formats.writing import page_of
from extraction.page.markup import decode


def to_html(body: bytes, encoding: str) -> str:
    return page_of(f"<pre>{escape(body.decode(encoding, 'replace') if encoding else decode(body))}</pre>")
