"""Which of a workbook's cells show a month and no day. Typing "April 2027" stores 1 April, in such a format."""

import re
from datetime import date, datetime, time, timedelta

from lxml import etree

from extraction.page.formats.sheet_strikes import attribute

SERIAL_ZERO = date(1899, 12, 30)
"""Spreadsheets count days from here."""
# mmm-yy, and twice yyyy年m月. A file gives only the number of a built-in format.
_BUILT_IN = ("17", "34", "55")
_LITERAL = re.compile(r'"[^"]*+"|\[[^\[\]]*+\]|\\.')
_ODS_FORMAT = re.compile(rb"<number:date-style\s([^<>]*+)>((?:<(?!/?number:date-style)[^<>]*+>|[^<>])*+)")
_ODS_STYLE = re.compile(rb"<style:style\s[^<>]*+>")


def is_month_format(number: str, code: str) -> bool:
    """Whether an Excel number format, such as yyyy/mm, has a month and a year but no day or time."""
    letters = set(_LITERAL.sub("", code).partition(";")[0].lower())
    is_coded = "m" in letters and bool(letters & set("ye")) and not letters & set("dhs")
    return is_coded if code else number in _BUILT_IN


def xlsx_month_styles(xml: bytes) -> set[bytes]:
    """The numbers of the cell formats that show a month."""
    if not xml:
        return set()
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    formats = [each.get("numFmtId", "") for each in root.iterfind("{*}cellXfs/{*}xf")]
    months = {number for number in set(formats) if is_month_format(number, codes.get(number, ""))}
    return {b"%d" % style for style, number in enumerate(formats) if number in months}


def ods_month_styles(*parts: bytes) -> set[bytes]:
    """The names of the cell styles that show a month."""
    formats = {
        attribute(attributes, b"style:name")
        for xml in parts
        for attributes, fields in _ODS_FORMAT.findall(xml)
        if b"<number:month" in fields and b"<number:year" in fields and b"<number:day" not in fields
    }
    styles = (style for xml in parts for style in _ODS_STYLE.findall(xml) if formats)
    return {
        attribute(style, b"style:name") for style in styles if attribute(style, b"style:data-style-name") in formats
    }


def as_month(value: object) -> object:
    """The first of a month as "2027-04". Any other day was typed in full, and stays."""
    day = value.date() if isinstance(value, datetime) and value.time() == time() else value
    # calamine does not know that the Japanese built-in formats are dates.
    if isinstance(value, int | float) and 30_000 <= value < 60_000:
        day = SERIAL_ZERO + timedelta(value)
    return f"{day:%Y-%m}" if type(day) is date and day.day == 1 else value
