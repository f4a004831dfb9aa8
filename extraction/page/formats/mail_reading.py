"""A mail's bytes as a Letter: its subject, date and parts, with nobody's address."""

import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import collapse_rfc2231_value
from html import escape, unescape
from mimetypes import MimeTypes
from typing import NamedTuple

from extraction.page.formats import Format, Refusal, RefusedError, format_of
from extraction.page.formats.forwarded import ADDRESS_MARK, Headers, find_headers, quoted_lines
from extraction.page.formats.text import text_of

_DEEPEST = 20
_ADDRESS = re.compile(
    r"(?ai)(?:mailto:)?(?<![\w.+=%-])[\w.+=-]++(?:[@＠]|%40|&#0*64;|&#x40;| ?[\[(]at[\])] ?)[a-z\d-]++(?:\.[a-z\d-]++)+"
)
_ENCODED_WORDS = re.compile(r"=\?[^?\s]++\?[bBqQ]\?[^?]*+\?=(?:\s*+=\?[^?\s]++\?[bBqQ]\?[^?]*+\?=)*+")
_TAG = re.compile(r"<[^<>]*+>")
_LINE_END = re.compile(r"(?i)(?=<(?:br|/?p|/?div|/?tr)\b)")
_BOX_TAG = re.compile(r"(?i)<(?!(?:br|/?a)\b)[^<>]*+>")
# Thunderbird sets the headers of a forwarded mail in a table.
_LOST_IN_TEXT = re.compile(rb"(?i)<(?:s|strike|del|table(?![^<>]{0,80}headers))\b|line-through")
# These tell only who the sender is.
_IDENTITY = re.compile("signature|vcard|pgp-keys")


class Part(NamedTuple):
    media_type: str
    name: str
    """Empty for the body."""
    content: "str | bytes | Letter"


class Letter(NamedTuple):
    subject: str
    sent: str
    parts: list[Part]


def read_letter(body: bytes, encoding: str = "", depth: int = 0) -> Letter:
    try:
        return _letter(message_from_bytes(body.lstrip(b"\xef\xbb\xbf \t\r\n")), encoding, depth)
    except RefusedError:
        raise
    # The library fails at parameters that misuse RFC 2231, such as "charset*=a; charset*0=b".
    except (RecursionError, TypeError, ValueError):
        raise RefusedError(Refusal.DAMAGED) from None


def replace_headers(html: str, *, keep: bool) -> tuple[str, list[Headers]]:
    """The HTML without the forwarded headers in it, and those. With `keep`, their subject and date stay."""
    pieces, shown, found = _headers_in(html)
    for headers in found:
        first = shown[headers.start]
        for index in shown[headers.start : headers.end]:
            pieces[index] = "".join(_BOX_TAG.findall(pieces[index]))
        if keep:
            pieces[first] += "".join(f"<br>{escape(line)}" for line in headers.without_people())
    return "".join(pieces), found


def cut_at_headers(html: str) -> list[tuple[str, str, str]]:
    """Each message's subject, date and HTML. With no headers, a message is cut where it begins to quote."""
    pieces, shown, found = _headers_in(html)
    if not found:
        return [("", "", piece) for piece in re.split(r"(?i)(?=<blockquote)", html, maxsplit=1)]
    ends = [*(shown[headers.start] for headers in found), len(pieces)]
    bodies = ("".join(pieces[shown[each.end - 1] + 1 : end]) for each, end in zip(found, ends[1:], strict=True))
    quoted = ((each.subject, each.sent, body) for each, body in zip(found, bodies, strict=True))
    return [("", "", "".join(pieces[: ends[0]])), *quoted]


def _headers_in(html: str) -> tuple[list[str], list[int], list[Headers]]:
    """The HTML's lines, the indexes of those that show, and the headers among these."""
    pieces = _LINE_END.split(html)
    texts = [" ".join(unescape(_TAG.sub("", piece)).split()) for piece in pieces]
    breaks = [piece[:3].lower() == "<br" for piece in [*pieces, ""]]
    shown = [index for index, text in enumerate(texts) if text or (breaks[index] and breaks[index + 1])]
    return pieces, shown, list(find_headers([texts[index] for index in shown]))


def _letter(message: Message, encoding: str, depth: int) -> Letter:
    raw = {name.lower(): value for name, value in message.raw_items()}
    subject, sent = _header(raw.get("subject", "")), _header(raw.get("date") or raw.get("sent", ""))
    return Letter(subject, sent, list(_parts(message, encoding, depth)))


def _header(raw: str) -> str:
    text = _ENCODED_WORDS.sub(_decoded_words, text_of(raw.encode(errors="surrogateescape"), ""))
    return _ADDRESS.sub(ADDRESS_MARK, " ".join(text.split()))


def _decoded_words(match: re.Match[str]) -> str:
    try:
        words = decode_header(match[0][:5000])
    except (HeaderParseError, ValueError):
        return match[0]
    return "".join(word if isinstance(word, str) else text_of(word, charset or "") for word, charset in words)


def _parts(message: Message, encoding: str, depth: int) -> Iterator[Part]:
    media_type = message.get_content_type()
    if depth > _DEEPEST:
        raise RefusedError(Refusal.DAMAGED)
    if _IDENTITY.search(media_type):
        return
    if not message.is_multipart():
        yield _leaf(message, encoding, depth)
        return
    children = [child for child in message.get_payload() if isinstance(child, Message)]
    if media_type == "multipart/alternative":
        children = _best_alternative(children)
    for child in children:
        if message.get_content_maintype() == "message":
            yield Part("message/rfc822", "", _letter(child, encoding, depth + 1))
        else:
            yield from _parts(child, encoding, depth + 1)


def _best_alternative(children: list[Message]) -> list[Message]:
    """The plain text, unless it is a stub, or would lose a table, an attachment or the stroke through a date."""
    plain = next((child for child in children if child.get_content_type() == "text/plain"), None)
    rich = next((child for child in children if child.is_multipart() or child.get_content_subtype() == "html"), None)
    if plain is None or rich is None:
        return [child for child in (plain, rich) if child is not None] or children[:1]
    is_poor = rich.is_multipart() or len(_payload(plain)) < 200 or _LOST_IN_TEXT.search(_payload(rich))
    return [rich if is_poor else plain]


def _payload(message: Message) -> bytes:
    """A part's decoded bytes. A pasted mail is decoded already, whatever its headers say."""
    transfer = str(message.get("content-transfer-encoding", "")).strip().lower()
    bare = Message()
    bare.set_payload(vars(message)["_payload"])
    raw = bare.get_payload(decode=True)
    raw = raw if isinstance(raw, bytes) else b""
    is_base64 = transfer == "base64" and re.match(rb"\s*+[A-Za-z\d+/=]*+[ \t]*+(?:[\r\n]|$)", raw)
    if is_base64 or (transfer == "quoted-printable" and (raw.isascii() or re.search(rb"=\r?\n", raw))):
        bare["content-transfer-encoding"] = transfer
        raw = bare.get_payload(decode=True)
    return raw if isinstance(raw, bytes) else b""


def _leaf(message: Message, encoding: str, depth: int) -> Part:
    data, name, media_type = _payload(message), _file_name(message), message.get_content_type()
    if media_type == "application/octet-stream" and name.lower().endswith((".txt", ".csv", ".htm", ".html", ".eml")):
        media_type = MimeTypes().guess_type(name.lower())[0] or media_type
    # What was pasted may have lost its boundaries.
    media_type = "text/plain" if media_type.startswith("multipart/") else media_type
    if name and _is_mail(data, media_type):
        return Part("message/rfc822", "", read_letter(data, encoding, depth + 1))
    if not media_type.startswith("text/"):
        return Part(media_type, name, data)
    text = text_of(data, message.get_content_charset() or encoding).replace("\r\n", "\n").replace("\0", "")
    if str(message.get_param("format")).lower() == "flowed":
        text = _unflowed(text, str(message.get_param("delsp")).lower() == "yes")
    text = _ADDRESS.sub(ADDRESS_MARK, text)
    if media_type == "text/html":
        text = replace_headers(text, keep=True)[0]
    elif media_type == "text/plain":
        text = without_people(text)
    return Part(media_type, name, text)


def _file_name(message: Message) -> str:
    # The library would replace the bytes of a name that is not encoded.
    bare = Message()
    for key, value in message.raw_items():
        if key.lower() in ("content-type", "content-disposition"):
            bare[key] = text_of(value[:5000].encode(errors="surrogateescape"), "")
    try:
        return _header(collapse_rfc2231_value(bare.get_filename("")))
    except (TypeError, ValueError):
        return ""


def _is_mail(data: bytes, media_type: str) -> bool:
    try:
        return format_of(data, media_type) is Format.MAIL
    except RefusedError:
        return False


def _unflowed(text: str, drops_space: bool) -> str:
    """The text with RFC 3676's soft breaks undone: a line that ends in a space goes on in the next of its depth."""
    parts: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or not words:
            parts.append("\n" + ">" * depth + " " * bool(depth))
        open_depth = depth if words.endswith(" ") and words.strip() not in ("", "--") else None
        parts.append(words[:-1] if drops_space and open_depth is not None else words)
    return "".join(parts)[1:]


def without_people(text: str) -> str:
    """The text without mail addresses, and with only the subject and date of each forwarded header."""
    lines, kept, position = quoted_lines(_ADDRESS.sub(ADDRESS_MARK, text)), [], 0
    for headers in find_headers([line for _, line in lines]):
        gap = [""] if any(line for _, line in lines[headers.end : headers.end + 1]) else []
        depth = lines[headers.start][0]
        kept += [*lines[position : headers.start], *((depth, line) for line in [*headers.without_people(), *gap])]
        position = headers.end
    return "\n".join(f"{'>' * depth} {line}" if depth and line else line for depth, line in [*kept, *lines[position:]])
