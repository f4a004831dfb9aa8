"""The filled cells of a workbook's sheets, in memory that grows with their number and not with their distance.

calamine holds the whole rectangle around a sheet's cells: gigabytes, if one lies in a far corner. So the XML is first
rewritten as a list of two columns: where a cell lies ("row column height width", from 0, then 1 or 0 for whether it is
struck and whether it shows a month), and the cell itself.
An .xls has no XML, and is read with xlrd, whose rows end at their last cell.
"""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

import xlrd
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from extraction.page.formats import Refusal, RefusedError
from extraction.page.formats.archive import packed, text_parts
from extraction.page.formats.sheet_months import as_month, is_month_format, ods_month_styles, xlsx_month_styles
from extraction.page.formats.sheet_strikes import (
    CLEAR,
    STRUCK,
    attribute,
    ods_strikes,
    struck_xlsx_styles,
    with_marked_runs,
    with_marked_spans,
)

# An .ods takes over 100 bytes for a cell.
MAX_UNPACKED = 40_000_000
# Hidden sheets, and formulas that give nothing, are listed too.
_MAX_LISTED = 500_000
_ATTRIBUTES = rb"""((?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'))*+)\s*+(/?)>"""
_XLSX_TAG = re.compile(rb"<((?:[\w.-]++:)?)(row|c)" + _ATTRIBUTES)
_XLSX_POSITION = re.compile(rb"""\sr\s*+=\s*+["']([A-Za-z]{0,3})(\d++)["']""")
_MAX_COLUMNS = 16_384
_ODS_TAG = re.compile(rb"<table:(table-row|table-column|table-cell|covered-table-cell|table)" + _ATTRIBUTES)
_ODS_REPEATS = re.compile(rb"""\stable:number-(?:rows|columns)-repeated\s*+=\s*+["'](\d++)["']""")

Position = tuple[int, int]


class Value(NamedTuple):
    area: tuple[int, int, int, int]
    """Row, column, height and width."""
    content: object
    is_struck: bool = False


class VisibleSheet(NamedTuple):
    name: str
    values: Iterator[Value]
    merged: list[tuple[Position, Position]]
    """The first and the last cell of each range."""
    links: dict[Position, str]


def zipped_sheets(body: bytes) -> Iterator[VisibleSheet]:
    """The sheets of an .xlsx, .xlsb or .ods."""
    parts = text_parts(body, MAX_UNPACKED)
    is_xlsx, is_ods = "xl/workbook.xml" in parts, "content.xml" in parts
    if is_xlsx:
        styles = parts.get("xl/styles.xml", b"")
        struck, months = struck_xlsx_styles(styles), xlsx_month_styles(styles)
        parts = {name: _listed_xlsx(with_marked_runs(xml), struck, months) for name, xml in parts.items()}
    elif is_ods:
        styled = parts.get("styles.xml", b""), parts["content.xml"]
        strikes, months = ods_strikes(*styled), ods_month_styles(*styled)
        parts = {name: _listed_ods(with_marked_spans(xml, strikes), strikes, months) for name, xml in parts.items()}
    try:
        book = CalamineWorkbook.from_filelike(packed(parts))
    except PasswordError as error:
        raise RefusedError(Refusal.LOCKED) from error
    for each in book.sheets_metadata:
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet:
            # Only xlsx gives the addresses behind its cells, and ods does not give its merged cells.
            sheet = book.get_sheet_by_name(each.name, load_merged_cells=not is_ods, load_hyperlinks=is_xlsx)
            values = _listed_values(sheet) if is_xlsx or is_ods else _xlsb_values(sheet)
            links = {link.range[0]: link.target or "" for link in sheet.hyperlinks} if is_xlsx else {}
            yield VisibleSheet(each.name, values, [] if is_ods else sheet.merged_cell_ranges, links)


def xls_sheets(body: bytes) -> Iterator[VisibleSheet]:
    try:
        # Merged ranges come only with formatting_info.
        book = xlrd.open_workbook(
            file_contents=body, logfile=io.StringIO(), ragged_rows=True, formatting_info=True, on_demand=True
        )
    except xlrd.XLRDError as error:
        raise RefusedError(Refusal.LOCKED if "encrypted" in str(error) else Refusal.DAMAGED) from error
    for number, sheet in enumerate(book):
        if not sheet.visibility:
            merged = [((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in sheet.merged_cells]
            yield VisibleSheet(sheet.name, _xls_values(sheet, book), merged, {})
        book.unload_sheet(number)


def _listed_xlsx(xml: bytes, struck_styles: set[bytes], month_styles: set[bytes]) -> bytes:
    """A part of an .xlsx with its cells as a list. Links and merged ranges keep their own positions."""
    row, column, count = -1, -1, 0

    def listed(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column, count
        prefix, name, attributes, is_empty = tag.groups()
        # A row or a cell that states no position follows the one before.
        position = _XLSX_POSITION.search(attributes)
        if name == b"row":
            row, column = int(position[2]) - 1 if position else row + 1, -1
            return tag[0]
        row, column = (int(position[2]) - 1, _column(position[1])) if position else (row, column + 1)
        if is_empty:
            return b""
        if (count := count + 1) > _MAX_LISTED:
            raise RefusedError(Refusal.TOO_LONG)
        style = attribute(attributes, b"s") if struck_styles or month_styles else b""
        numbers = count, row, column, style in struck_styles, style in month_styles
        where = b'<c r="A%d" t="str"><v>%d %d 1 1 %d %d</v></c>' % numbers
        return b'%b<%bc r="B%d"%b>' % (where, prefix, count, _XLSX_POSITION.sub(b"", attributes))

    return _XLSX_TAG.sub(listed, xml)


def _listed_ods(xml: bytes, strikes: dict[bytes, bool], month_styles: set[bytes]) -> bytes:
    """A part of an .ods with its cells as a list. A repeated cell is listed once."""
    row = height = column = count = 0
    # A cell with no style has that of its column.
    column_styles: list[bytes] = []

    def listed(tag: re.Match[bytes]) -> bytes:
        nonlocal row, height, column, count
        name, attributes, is_empty = tag.groups()
        repeats = int(stated[1]) if (stated := _ODS_REPEATS.search(attributes)) else 1
        single = _ODS_REPEATS.sub(b"", tag[0])
        if name == b"table":
            row = height = 0
            column_styles.clear()
        elif name == b"table-column":
            style = attribute(attributes, b"table:default-cell-style-name")
            column_styles.extend([style] * min(repeats, _MAX_COLUMNS - len(column_styles)))
        elif name == b"table-row":
            row, height, column = row + height, repeats, 0
        else:
            left, column = column, column + repeats
            if is_empty and b"office:value" not in attributes:
                return b""
            if (count := count + 1) > _MAX_LISTED:
                raise RefusedError(Refusal.TOO_LONG)
            style = attribute(attributes, b"table:style-name") or b"".join(column_styles[left : left + 1])
            numbers = row, left, height, repeats, strikes.get(style, False), style in month_styles
            where = b'<table:table-cell office:string-value="%d %d %d %d %d %d"/>' % numbers
            return b"</table:table-row><table:table-row>" + where + single
        return single

    return _ODS_TAG.sub(listed, xml)


def _listed_values(sheet: CalamineSheet) -> Iterator[Value]:
    for where, *values in sheet.to_python():
        if where and values:
            row, column, height, width, is_struck, is_month = map(int, str(where).split())
            yield Value((row, column, height, width), as_month(values[0]) if is_month else values[0], bool(is_struck))


def _xlsb_values(sheet: CalamineSheet) -> Iterator[Value]:
    """The cells of an .xlsb. It is not rewritten, so its rectangle is limited."""
    if sheet.total_height * sheet.total_width > 10 * _MAX_LISTED:
        raise RefusedError(Refusal.TOO_LONG)
    for row, values in enumerate(sheet.to_python(skip_empty_area=False)):
        yield from (Value((row, column, 1, 1), value) for column, value in enumerate(values))


def _xls_values(sheet: xlrd.sheet.Sheet, book: xlrd.Book) -> Iterator[Value]:
    codes = {number: each.format_str or "" for number, each in book.format_map.items()}
    looks = [
        (_is_struck_font(book, each.font_index), is_month_format(str(each.format_key), codes.get(each.format_key, "")))
        for each in book.xf_list
    ]
    for row in range(sheet.nrows):
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if kind == xlrd.XL_CELL_DATE:
                # A date-styled 20270305 is past the year 9999, and stays a number.
                with suppress(OverflowError):
                    moment = xlrd.xldate_as_datetime(value, book.datemode)
                    value = moment.time() if 0 <= value < 1 else moment
            if value != "" and kind != xlrd.XL_CELL_ERROR:
                for start, font in reversed(sheet.rich_text_runlist_map.get((row, column), ())):
                    value = value[:start] + (STRUCK if _is_struck_font(book, font) else CLEAR) + value[start:]
                style = sheet.cell_xf_index(row, column)
                is_struck, is_month = looks[style] if style < len(looks) else (False, False)
                value = as_month(value) if is_month else value
                yield Value((row, column, 1, 1), bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value, is_struck)


def _is_struck_font(book: xlrd.Book, number: int) -> bool:
    return number < len(book.font_list) and bool(book.font_list[number].struck_out)


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters.upper(), 0) - 1
