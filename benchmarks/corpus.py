"""Reads a corpus folder: NAME/labels.jsonl beside NAME/pages/ID.html."""

import html
import json
from functools import cache
from pathlib import Path
from typing import Any

from extraction.labels.reading import Reading
from extraction.learn.units import text_key
from extraction.page.layout import lay_out
from extraction.page.markup import Markup

Row = dict[str, Any]


def rows_of(corpus: Path, name: str, file: str = "labels.jsonl") -> list[Row]:
    rows = map(json.loads, (corpus / name / file).read_bytes().splitlines())
    return [row | {"file": str(corpus.resolve() / name / "pages" / f"{row['id']}.html")} for row in rows]


def reading_of(row: Row) -> Reading:
    path = Path(row["file"])
    markup = Markup(path.read_bytes(), url=path.as_uri())
    return Reading(lay_out(markup, _sheets(path.parent)))


def key_of(label: str) -> str:
    return text_key(html.unescape(label))


def f1(right: int, given: int, wanted: int) -> float:
    return 2 * right / max(given + wanted, 1)


def show(**figures: object) -> None:
    rounded = {name: round(value, 3) if isinstance(value, float) else value for name, value in figures.items()}
    print(json.dumps(rounded, ensure_ascii=False), flush=True)


@cache
def _sheets(folder: Path) -> dict[str, str]:
    return {path.as_uri(): path.read_text("utf-8", "replace") for path in folder.rglob("*.css")}
