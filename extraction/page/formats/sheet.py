"""A CSV file or a workbook as a page: a table for each visible sheet. A row keeps its number in `data-row`."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, time
from html import escape
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from extraction.page.formats import Refusal, RefusedError
from extraction.page.formats.writing import page_of
from extraction.page.markup import decode

MAX_CELLS = 200_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = "\t,;|"


def to_html(body: bytes, encoding: str) -> str:
    if body.startswith(_WORKBOOKS):
        return page_of(_workbook(body))
    # A byte order mark outranks what a server says.
    is_marked = body.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"))
    text = body.decode(encoding, "replace") if encoding and not is_marked else decode(body)
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text), skipinitialspace=True)
        return page_of(_table([_written(cell) for cell in row] for row in rows))
    except csv.Error as error:
        raise RefusedError(Refusal.DAMAGED) from error


def _separator(text: str) -> str:
    """The one that cuts the most lines into the same number of cells. csv.Sniffer is misled by title rows."""
    if stated := re.match(r"sep=([\t,;|])", text):
        return stated[1]

    def evenness(separator: str) -> tuple[int, int]:
        rows = islice(csv.reader(io.StringIO(text[:50_000], newline=""), delimiter=separator), 200)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return max(_SEPARATORS, key=evenness)


def _workbook(body: bytes) -> str:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(body))
        shown = (s for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
        names = [sheet.name for sheet in shown if sheet.typ == SheetTypeEnum.WorkSheet]
        # Only xlsx gives the addresses behind its cells, and ods does not give its merged cells.
        has_links, has_merges = b"xl/workbook.xml" in body, b"opendocument.spreadsheet" not in body[:200]
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=has_merges, load_hyperlinks=has_links) for name in names
        ]
        return "".join(
            f"<h2>{escape(each.name)}</h2>{_table(_cells(each, has_links, has_merges))}" for each in sheets if each.end
        )
    except (RefusedError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise RefusedError(Refusal.LOCKED) from error
    # calamine panics at some cells, such as a date of -1e99, and a panic is no Exception.
    except BaseException as error:
        raise RefusedError(Refusal.DAMAGED) from error


def _cells(sheet: CalamineSheet, has_links: bool, has_merges: bool) -> list[list[str]]:
    if (sheet.total_height + 1) * (sheet.total_width + 1) > 25 * MAX_CELLS:
        raise RefusedError(Refusal.TOO_LONG)
    rows = [[_written(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    filled = {(row, column) for row, cells in enumerate(rows) for column, cell in enumerate(cells) if cell}
    for link in sheet.hyperlinks if has_links else ():
        (row, column), _ = link.range
        if (row, column) in filled and (link.target or "").startswith(("http://", "https://")):
            rows[row][column] = f'<a href="{escape(link.target or "")}">{rows[row][column]}</a>'
    # A cell that is merged downwards speaks for each of its rows.
    for (top, left), (bottom, _) in (has_merges and sheet.merged_cell_ranges) or ():
        for cells in rows[top + 1 : bottom + 1] if (top, left) in filled else ():
            cells[left] = rows[top][left]
    return rows


def _written(value: object) -> str:
    if isinstance(value, datetime):
        value = value.date() if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    return "<br>".join(map(escape, str(value).strip().splitlines()))


def _table(rows: Iterable[list[str]]) -> str:
    lines, size = [], 0
    for number, cells in enumerate(rows, 1):
        while cells and not cells[-1]:
            cells.pop()
        if (size := size + len(cells)) > MAX_CELLS:
            raise RefusedError(Refusal.TOO_LONG)
        if cells:
            lines.append(f'<tr data-row="{number}"><td>{"<td>".join(cells)}')
    return f"<table>{''.join(lines)}</table>"
