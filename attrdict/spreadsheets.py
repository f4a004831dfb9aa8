"""Reading and writing CSV as people and Excel do."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

_FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r")


def read_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Rows that are not empty, each with the line that it ends on."""
    # Fixed-width exports pad with NUL, which PostgreSQL cannot store.
    reader = csv.reader(io.StringIO(text.replace("\0", ""), newline=None), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if any(cells := [_as_typed(cell.strip()) for cell in row]):
            yield reader.line_num, cells


def write_rows(rows: Iterable[Iterable[Any]]) -> Iterator[bytes]:
    """UTF-8 with the mark that makes Japanese Excel read it so. No cell becomes a formula."""
    yield "\ufeff".encode()
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_as_text, row))
        yield line.getvalue().encode()


def _as_text(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and (
        cell.startswith(_FORMULA_STARTS) or cell.lstrip().startswith(_FORMULA_STARTS)
    )
    return f"'{cell}" if is_formula else cell


def _as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell
