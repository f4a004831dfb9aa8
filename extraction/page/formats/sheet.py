"""A CSV file or a workbook as a page: a table for each visible sheet. A row keeps its number in `data-row`."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from html import escape, unescape
from itertools import groupby, islice
from operator import itemgetter

from extraction.page.formats import Refusal, RefusedError, is_workbook
from extraction.page.formats.sheet_cells import Position, Value, xls_sheets, zipped_sheets
from extraction.page.formats.sheet_strikes import AS_CELL, STRUCK, html_of
from extraction.page.formats.text import text_of
from extraction.page.formats.writing import page_of

MAX_CELLS = 200_000
FAR_ROWS, FAR_COLUMNS = 1000, 50
_SEPARATORS = "\t,;|"
# Only HTML's own names: "<TBA>" and "<a new name>" are words.
_TAG = re.compile(
    r"(?i)<(/?)(a|b|i|u|s|p|br|em|del|div|sub|sup|font|mark|span|small|strike|strong)"
    r"""(?:\s++[\w-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++))*+\s*+/?>"""
)
_BOLD = re.compile(r"\*\*([^*\s][^*]*+)\*\*")
# With its semicolon, or an address's "&copy=1" would be one.
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[\da-fA-F]{2,5});")

Cells = dict[Position, str]


def to_html(body: bytes, encoding: str) -> str:
    if is_workbook(body):
        return page_of(_workbook(body))
    # A byte order mark outranks what a server says.
    is_marked = body.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"))
    text = text_of(body, "" if is_marked else encoding)
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text), skipinitialspace=True)
        return page_of(_table(enumerate(([_cell_html(cell) for cell in row] for row in rows), 1)))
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
        tables = []
        for sheet in zipped_sheets(body) if body.startswith(b"PK") else xls_sheets(body):
            if cells := _cells(sheet.values):
                _add_links(cells, sheet.links)
                _fill_merged(cells, sheet.merged)
                tables.append(f"<h2>{escape(sheet.name)}</h2>{_table(_rows(cells))}")
        return "".join(tables)
    except (RefusedError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    # calamine panics at some cells, such as a date of -1e99, and a panic is no Exception.
    except BaseException as error:
        raise RefusedError(Refusal.DAMAGED) from error


def _cells(values: Iterable[Value]) -> Cells:
    """The text of each filled cell that is no stray."""
    cells: Cells = {}
    for (top, left, height, width), value, is_struck in values:
        if text := _cell_html(value, is_struck=is_struck):
            _fill(cells, range(top, top + height), range(left, left + width), text)
    rows, columns = _strays((row for row, _ in cells), FAR_ROWS), _strays((column for _, column in cells), FAR_COLUMNS)
    return {(row, column): text for (row, column), text in cells.items() if row not in rows and column not in columns}


def _fill(cells: Cells, rows: range, columns: range, text: str) -> None:
    if len(cells) + len(rows) * len(columns) > MAX_CELLS:
        raise RefusedError(Refusal.TOO_LONG)
    cells.update(((row, column), text) for row in rows for column in columns)


def _strays(lines: Iterable[int], far: int) -> set[int]:
    """Given each cell's row, the rows that hold one cell and lie far past the rest. Likewise for columns."""
    counts, strays = Counter(lines), set()
    last = min(counts, default=0)
    for line in sorted(counts):
        if counts[line] == 1 and line - last > far:
            strays.add(line)
        else:
            last = line
    return strays


def _add_links(cells: Cells, links: dict[Position, str]) -> None:
    for position, address in links.items():
        if position in cells and address.startswith(("http://", "https://")):
            cells[position] = f'<a href="{escape(address)}">{cells[position]}</a>'


def _fill_merged(cells: Cells, merged: list[tuple[Position, Position]]) -> None:
    """Copies a cell that is merged downwards into each of its rows."""
    last, _ = max(cells)
    for (top, left), (bottom, _) in merged:
        if text := cells.get((top, left)):
            _fill(cells, range(top + 1, min(bottom, last) + 1), range(left, left + 1), text)


def _rows(cells: Cells) -> Iterator[tuple[int, list[str]]]:
    for row, positions in groupby(sorted(cells), itemgetter(0)):
        _, last = max(positions)
        if last >= MAX_CELLS:
            raise RefusedError(Refusal.TOO_LONG)
        yield row + 1, [cells.get((row, column), "") for column in range(last + 1)]


def _cell_html(value: object, *, is_struck: bool = False) -> str:
    if isinstance(value, datetime):
        value = value.date() if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    return html_of(_without_markup(str(value).strip()), is_struck=is_struck)


def _without_markup(text: str) -> str:
    """The words of a cell that was exported from a web page or a wiki, with marks where they are struck."""

    def replaced(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name in ("s", "del", "strike"):
            return AS_CELL if tag[1] else STRUCK
        return "\n" if name in ("br", "p", "div") else ""

    text = _BOLD.sub(r"\1", _TAG.sub(replaced, text))
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def _table(rows: Iterable[tuple[int, list[str]]]) -> str:
    lines, size = [], 0
    for number, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
        if (size := size + len(cells)) > MAX_CELLS:
            raise RefusedError(Refusal.TOO_LONG)
        if cells:
            lines.append(f'<tr data-row="{number}"><td>{"<td>".join(cells)}')
    return f"<table>{''.join(lines)}</table>"
