"""A table's cells on their grid, with row and column spans laid out."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from extraction.page.document import Node

MAX_SPAN = 50


@dataclass(eq=False)
class Grid:
    rows: list[dict[int, Node]] = field(default_factory=list)
    """Each row's cells by column; a spanning cell stands in every slot that it covers."""
    places: dict[Node, tuple[int, int]] = field(default_factory=dict)

    def left_of(self, cell: Node) -> list[Node]:
        """The filled cells to its left, nearest first."""
        row, column = self.places[cell]
        return _filled([self.rows[row].get(other) for other in range(column - 1, max(column - MAX_SPAN, -1), -1)], cell)

    def right_of(self, cell: Node) -> list[Node]:
        row, column = self.places[cell]
        end = min(column + MAX_SPAN, self._width)
        return _filled([self.rows[row].get(other) for other in range(column + 1, end)], cell)

    def below(self, cell: Node) -> Node | None:
        row, column = self.places[cell]
        cells = _filled([cells.get(column) for cells in self.rows[row + 1 : row + 3]], cell)
        return cells[0] if cells else None

    def column_heads(self, cell: Node) -> list[Node]:
        """The column's cells in the first row and any heading rows after it, nearest first."""
        row, column = self.places[cell]
        return _filled([cells.get(column) for cells in reversed(self.rows[: min(row, self.head_rows)])], cell)

    def band_above(self, cell: Node) -> Node | None:
        """The nearest row above that is one cell, and so heads the rows under it."""
        return self._bands[self.places[cell][0]]

    def is_head(self, cell: Node) -> bool:
        return self.places[cell][0] < self.head_rows

    @cached_property
    def head_rows(self) -> int:
        """How many rows stand above the first row of values. A lone title over the table is no head."""
        rows = [_filled(list(cells.values())) for cells in self.rows[:4]]
        for number, cells in enumerate(rows[1:], 1):
            if len(cells) > 1 and any(cell.tag == "td" for cell in cells):
                return number if len(rows[0]) > 1 or number > 1 else 0
        return 1

    @cached_property
    def _width(self) -> int:
        return 1 + max(max(cells, default=0) for cells in self.rows)

    @cached_property
    def _bands(self) -> list[Node | None]:
        bands: list[Node | None] = []
        latest = None
        for cells in self.rows:
            filled = _filled(list(cells.values()))
            bands.append(latest)
            latest = filled[0] if len(filled) == 1 else latest
        return bands


class Grids:
    """The grid of each table, made when first asked for."""

    def __init__(self) -> None:
        self._by_table: dict[Node, Grid] = {}

    def of(self, cell: Node) -> Grid | None:
        table = cell.closest("table")
        if table is None:
            return None
        if table not in self._by_table:
            self._by_table[table] = _lay_out(table)
        return self._by_table[table] if cell in self._by_table[table].places else None


def _lay_out(table: Node) -> Grid:
    rows = [row for part in table.children for row in (part, *part.children) if row.tag == "tr"]
    slots: dict[int, dict[int, Node]] = defaultdict(dict)
    grid = Grid()
    for number, row in enumerate(rows):
        column = 0
        for cell in (child for child in row.children if child.tag in ("td", "th")):
            while column in slots[number]:
                column += 1
            grid.places[cell] = number, column
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            for covered in range(number, number + down):
                slots[covered].update(dict.fromkeys(range(column, column + across), cell))
            column += across
    grid.rows = [slots[number] for number in range(len(rows))]
    return grid


def _span(cell: Node, name: str) -> int:
    value = cell.attributes.get(name, "").strip()[:4]
    return min(max(int(value), 1), MAX_SPAN) if value.isdecimal() else 1


def _filled(cells: list[Node | None], without: Node | None = None) -> list[Node]:
    return [cell for cell in dict.fromkeys(cells) if cell and cell is not without and cell.end > cell.start]
