"""Plain text as a page, with its headings, lists and tables."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import NamedTuple

from extraction.page.formats.forwarded import SENT_META, UNDATED, find_headers, plain_subject, quoted_lines
from extraction.page.formats.text_headings import bare, find_headings, find_title
from extraction.page.formats.text_lines import Line, lines_of
from extraction.page.formats.writing import page_of
from extraction.page.markup import decode
from extraction.page.words import has_japanese

_URL = re.compile(r"(https?://[!#-;=?-~]+)")
_DEEPEST_LIST = 6


class Written(NamedTuple):
    html: str
    title: str
    sent: list[str]
    """The dates of the mails that it holds, as they are written."""

    def page(self) -> str:
        return page_of(self.html, self.title, {SENT_META: " | ".join(self.sent)} if self.sent else None)


def to_html(body: bytes, encoding: str) -> str:
    return write(text_of(body, encoding)).page()


def text_of(body: bytes, encoding: str) -> str:
    """The bytes as text. An encoding that is unknown, or that the bytes do not fit, is ignored."""
    # ISO-2022-JP is valid in every other encoding, and any bytes are valid Latin-1.
    if b"\x1b$" in body and body.isascii():
        # The pieces of a folded header each end in ASCII, and two switches in a row are an error.
        return decode(body.replace(b"\x1b(B\x1b", b"\x1b"))
    is_latin = re.fullmatch(r"(?i)iso-?8859-1|latin-?1", encoding)
    for codec in ("utf-8-sig", "cp1252" if is_latin else encoding) if b"\0" not in body else (encoding,):
        try:
            return body.decode(codec).encode(errors="replace").decode()
        except (LookupError, ValueError):
            continue
    return decode(body)


def write(text: str, subject: str = "") -> Written:
    """The text as the HTML of a page's body. Under a mail's `subject`, its own title is a lesser heading."""
    raw = [line for _, line in quoted_lines(text)]
    found = list(find_headers(raw))
    lines: list[Line] = []
    subjects: dict[Line, str] = {}
    position = 0
    for headers in found:
        lines += [*lines_of(raw[position : headers.start]), Line("")]
        quoted_subject, position = plain_subject(headers.subject), headers.end
        if quoted_subject not in ("", subject):
            lines += [line := Line(quoted_subject), Line("")]
            subjects[line] = quoted_subject
    lines += lines_of(raw[position:])
    headings = find_headings(lines) | subjects
    title = find_title(lines, headings)
    headings |= {line: bare(line) for line in title[:1]}
    tagged = {}
    for line, words in headings.items():
        tag = "h1" if line in title[:1] and not subject else "h2"
        tagged[line] = f"<{tag}{f' {UNDATED}' * (line in subjects)}>{_inline(words)}</{tag}>"
    html = "\n".join(_blocks(lines, tagged))
    return Written(html, " | ".join(map(bare, title)), [headers.sent for headers in found if headers.sent])


def _blocks(lines: list[Line], headings: dict[Line, str]) -> Iterator[str]:
    kinds = _kinds(lines, headings)
    for kind, pairs in groupby(zip(kinds, lines, strict=True), lambda pair: pair[0]):
        group = [line for _, line in pairs if line.text]
        if kind == "heading":
            yield from (headings[line] for line in group)
        elif kind == "rule":
            yield "<hr>"
        elif kind == "list":
            yield _list(group)
        elif kind == "table":
            yield _table(group)
        elif kind == "text":
            yield f"<p>{'<br>'.join(_inline(line.text) for line in group)}</p>"


def _kinds(lines: list[Line], headings: dict[Line, str]) -> list[str]:
    kinds: list[str] = []
    padded = [Line(""), *lines, Line("")]
    opener = padded[0]
    for before, line, after in zip(padded, lines, padded[2:], strict=False):
        previous = kinds[-1] if kinds else ""
        if line in headings:
            kind = "heading"
        elif line.is_rule:
            kind = "" if before in headings or after in headings else "rule"
        elif not line.text:
            kind = "list" if previous == "list" and after.marker and after not in headings else ""
        elif line.has_leader or (
            line.cells and not line.marker and any(n.cells and not n.marker for n in (before, after))
        ):
            kind, opener = "table", line
        elif line.marker:
            kind, opener = "list", line
        else:
            kind = previous if previous in ("list", "table") and line.indent > opener.indent else "text"
        kinds.append(kind)
    return kinds


def _list(lines: list[Line]) -> str:
    parts: list[str] = []
    indents: list[int] = []
    for line in lines:
        if not line.marker:
            parts.append(f"<br>{_inline(line.text)}")
            continue
        # One column more or less is a slip, or the width of "10." against "9.".
        while len(indents) > 1 and line.indent < indents[-1] - 1:
            indents.pop()
            parts.append("</ul>")
        if not indents or (line.indent > indents[-1] + 1 and len(indents) < _DEEPEST_LIST):
            indents.append(line.indent)
            parts.append("<ul>")
        # The text may refer to an item by its number, so that stays as written.
        if line.is_numbered:
            parts.append(f'<li style="list-style:none">{_inline(line.text)}')
        else:
            parts.append(f"<li>{_inline(line.text[len(line.marker) :])}")
    return "".join(parts) + "</ul>" * len(indents)


def _table(lines: list[Line]) -> str:
    parts = []
    for line in lines:
        number = line.marker if line.is_numbered else ""
        if line.cells:
            parts.append(f"<tr><td>{escape(number)}{'<td>'.join(map(_inline, line.cells))}")
        else:
            parts.append(f"<br>{_inline(line.text)}")
    return f"<table>{''.join(parts)}</table>"


def _inline(text: str) -> str:
    # A wide gap may be all that parts a label from its value, and HTML would close it.
    parts = _URL.split(re.sub(" {2,}", "\u3000" if has_japanese(text) else " \xa0", text))
    return "".join(_link(part) if index % 2 else escape(part, quote=False) for index, part in enumerate(parts))


def _link(text: str) -> str:
    """An address as a link. Punctuation after it is the sentence's, but for a bracket that the address opened."""
    url = text.rstrip(".,;:!?'*]" if "(" in text else ".,;:!?'*])")
    return f'<a href="{escape(url)}">{escape(url)}</a>{escape(text[len(url) :])}'
