"""Calls that are no web pages. Each format is written out as HTML, and read like a page from there."""

import re
from enum import StrEnum
from importlib import import_module

_MAIL_HEADER = re.compile(rb"(?im)^(from|to|cc|subject|date|message-id|received|mime-version|content-type):[ \t]")
_HTML = re.compile(rb"(?i)<(?:!doctype html|html|body)\b")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BINARY = (_ZIP, b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x1f\x8b", b"bplist")


class Format(StrEnum):
    """Its value is stored, and names the module that reads it."""

    HTML = "html"
    TEXT = "text"
    MAIL = "mail"
    PDF = "pdf"
    WORD = "word"
    SHEET = "sheet"


class Refusal(StrEnum):
    SCAN = "scan"
    LOCKED = "locked"
    DAMAGED = "damaged"
    TOO_LONG = "too long"
    OLD_WORD = "old Word"
    OUTLOOK = "Outlook"
    WEB_ARCHIVE = "web archive"
    UNKNOWN = "unknown"


class RefusedError(ValueError):
    """Its one argument is the Refusal."""


def format_of(body: bytes, media_type: str) -> Format:
    """A file's format, by its bytes where they show it, since servers and file names are often wrong."""
    if b"%PDF-" in body[:1024] and (media_type == "application/pdf" or body.lstrip().startswith(b"%PDF-")):
        return Format.PDF
    if body.startswith(_OLD_OFFICE):
        return _old_office_format(body)
    if body.startswith(_ZIP) and b"word/document" in body:
        return Format.WORD
    if body.startswith(_ZIP) and (b"xl/workbook" in body or b"opendocument.spreadsheet" in body[:200]):
        return Format.SHEET
    if body.startswith(_BINARY) or not re.search("^text/|^message/|html|xml|octet-stream|ms-excel", media_type):
        raise RefusedError(Refusal.UNKNOWN)
    if body.startswith(b"From: <Saved by") or media_type == "multipart/related":
        raise RefusedError(Refusal.WEB_ARCHIVE)
    if media_type == "message/rfc822" or _starts_as_mail(body):
        return Format.MAIL
    if _HTML.search(body[:1000]):
        return Format.HTML
    if media_type in ("text/csv", "text/tab-separated-values"):
        return Format.SHEET
    return Format.TEXT if media_type in ("text/plain", "text/markdown") else Format.HTML


def is_workbook(body: bytes) -> bool:
    """Whether a sheet is a file of an office program, and not CSV."""
    return body.startswith((_ZIP, _OLD_OFFICE))


def to_html(body: bytes, form: Format, encoding: str = "") -> str:
    # Imported on first use: the libraries would slow the start of every process.
    return import_module(f"{__name__}.{form}").to_html(body, encoding)


def _starts_as_mail(body: bytes) -> bool:
    head = re.split(rb"\n\s*\n", body[:20_000].lstrip(b"\xef\xbb\xbf \r\n"), maxsplit=1)[0]
    names = {name.lower() for name in _MAIL_HEADER.findall(head)}
    return bool(re.match(rb"[\w-]+:|From ", head)) and b"subject" in names and bool(names & {b"from", b"to", b"date"})


def _old_office_format(body: bytes) -> Format:
    """The format of a file in Office's old container, which also wraps a locked file of a newer Office."""
    # First, since a message holds its attachments' streams too.
    if "__substg1.0_".encode("utf-16-le") in body:
        raise RefusedError(Refusal.OUTLOOK)
    if "EncryptedPackage".encode("utf-16-le") in body:
        raise RefusedError(Refusal.LOCKED)
    if "WordDocument".encode("utf-16-le") in body:
        raise RefusedError(Refusal.OLD_WORD)
    if "Workbook".encode("utf-16-le") in body:
        return Format.SHEET
    raise RefusedError(Refusal.UNKNOWN)
