"""A mail as a page: its subject, body and attachments. And the same mail as it is stored."""

from base64 import encodebytes
from functools import lru_cache
from hashlib import sha256
from html import escape
from urllib.parse import quote

from lxml import etree

from extraction.page import formats
from extraction.page.formats.forwarded import UNDATED, plain_subject
from extraction.page.formats.mail_reading import Letter, Part, read_letter, replace_headers
from extraction.page.formats.text import Written, write
from extraction.page.markup import Markup, TooDeepError, TooManyElementsError


def to_html(body: bytes, encoding: str) -> str:
    return letter_html(read_letter(body, encoding))


def letter_html(letter: Letter) -> str:
    return _written(letter, "").page()


def without_addresses(body: bytes) -> bytes:
    """The mail with only its subject, date, body and attachments. Attachments that are no text stay as they are."""
    return letter_bytes(read_letter(body))


def refuse_unread_file(letter: Letter) -> None:
    """Raises RefusedError if the letter is only a file that cannot be read, such as a scan."""
    for part in letter.parts:
        if isinstance(part.content, bytes):
            _written_content(part.content, part.media_type, "")


def _written(letter: Letter, outer_subject: str) -> Written:
    subject = plain_subject(letter.subject)
    parts = [_written_part(part, subject or outer_subject) for part in letter.parts]
    tag = "h2" if outer_subject else "h1"
    heading = f"<{tag} {UNDATED}>{escape(subject)}</{tag}>" if subject not in ("", outer_subject) else ""
    # Each part is a section, so that its last heading does not govern the next part.
    return Written(
        heading + "<hr>".join(f"<section>{part.html}</section>" for part in parts if part.html),
        subject or next((part.title for part in parts if part.title), ""),
        [day for day in (letter.sent, *(day for part in parts for day in part.sent)) if day],
    )


def _written_part(part: Part, subject: str) -> Written:
    if isinstance(part.content, Letter):
        return _written(part.content, subject)
    name = f"<nav {UNDATED}>📎 {escape(part.name)}</nav>" if part.name else ""
    try:
        written = _written_content(part.content, part.media_type, subject if isinstance(part.content, str) else "")
    except (formats.RefusedError, TooDeepError, TooManyElementsError):
        written = Written("", "", [])
    return written._replace(html=name + written.html)


# A mail's files are written for the whole mail, and again for each message.
@lru_cache(maxsize=4)
def _written_content(content: str | bytes, media_type: str, subject: str) -> Written:
    if isinstance(content, bytes):
        return _body_of(formats.to_html(content, _attached_format(content, media_type)))
    if media_type == "text/plain":
        return write(content, subject)
    if media_type == "text/html":
        html, found = replace_headers(content, keep=False)
        return _body_of(html)._replace(sent=[headers.sent for headers in found])
    return _body_of(formats.to_html(content.encode(), _attached_format(content.encode(), media_type), "utf-8"))


def _attached_format(content: bytes, media_type: str) -> formats.Format:
    """An attachment's format. HTML is refused: `format_of` answers that for unknown bytes, such as a calendar's."""
    form = formats.format_of(content, media_type)
    if form in (formats.Format.HTML, formats.Format.MAIL):
        raise formats.RefusedError(formats.Refusal.UNKNOWN)
    return form


def _body_of(html: str) -> Written:
    """A page's body, without what would restyle or redirect the page that it is put into."""
    root = Markup(html.encode(errors="replace"), encoding="utf-8").root
    title, body = root.findtext("head/title") or "", root.find("body")
    if body is None:
        return Written("", title, [])
    etree.strip_elements(body, "style", "script", "link", "meta", "base", "title", with_tail=False)
    body.tag = "div"
    return Written(etree.tostring(body, method="html", encoding="unicode", with_tail=False), title, [])


def letter_bytes(letter: Letter) -> bytes:
    parts = [_part_bytes(part) for part in letter.parts]
    # The library's boundaries are random. No part can hold its own hash.
    boundary = sha256(b"".join(parts)).hexdigest()[:32]
    head = f"Subject: {letter.subject}\nDate: {letter.sent}\nMIME-Version: 1.0\n"
    head += f'Content-Type: multipart/mixed; boundary="{boundary}"\n'
    line = f"\n--{boundary}".encode()
    return head.encode() + b"".join(line + b"\n" + part for part in parts) + line + b"--\n"


def _part_bytes(part: Part) -> bytes:
    head = f"Content-Disposition: attachment; filename*=utf-8''{quote(part.name, safe='')}\n" if part.name else ""
    head += f"Content-Type: {quote(part.media_type, safe='/+')}"
    if isinstance(part.content, Letter):
        return f"{head}\n\n".encode() + letter_bytes(part.content)
    if isinstance(part.content, str):
        return f"{head}; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n{part.content}".encode()
    return f"{head}\nContent-Transfer-Encoding: base64\n\n".encode() + encodebytes(part.content)
