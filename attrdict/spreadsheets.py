"""Reading and writing CSV as people and Excel do."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

_FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r")


class RowError(ValueError):
    """A row that is not CSV."""

    def __init__(self, line: int) -> None:
        super().__init__(line)
        self.line = line


def read_rows(text: str, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Rows that are not empty, each with the line that it starts on. Raises RowError."""
    # Fixed-width exports pad with NUL, which PostgreSQL cannot store.
    file = io.StringIO(text.replace("\0", ""), newline=None)
    # Unless it is strict, a quote that is never closed swallows the rows after it.
    reader, line = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict), 1
    try:
        for row in reader:
            if any(cells := [as_typed(cell.strip()) for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise RowError(line) from error


def write_rows(rows: Iterable[Iterable[Any]]) -> Iterator[bytes]:
    """Yields UTF-8, after the mark that makes Japanese Excel read it so. No cell becomes a formula."""
    yield "\ufeff".encode()
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_as_text, row))
        yield line.getvalue().encode()


def _as_text(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and any(each.startswith(_FORMULA_STARTS) for each in (cell, cell.lstrip()))
    return f"'{cell}" if is_formula else cell


def as_typed(cell: str) -> str:
    """Returns the cell without the apostrophe that `write_rows` puts before a formula's sign."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
