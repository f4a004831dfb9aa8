"""A dictionary as CSV. Starters are in the same format."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from attrdict.building import free_key
from attrdict.editing import save_edited
from attrdict.models import Attribute, Theme, lines
from attrdict.spreadsheets import read_rows, write_rows
from extraction.page.markup import decode
from extraction.page.words import fold

MAX_BYTES = 5_000_000
MAX_ROWS = 2_000
COLUMNS = (
    "key",
    "title",
    "title_ja",
    "kind",
    "role",
    "names",
    "cues",
    "sentence_cues",
    "link_cues",
    "seeds",
    "enabled",
    "is_deadline",
    "precedence",
    "merged_into",
)
_CHOICES = ("kind", "role", "enabled", "is_deadline", "precedence")
_MEASURES = ("weight", "page_count")
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "on", "はい", "○"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "off", "いいえ", "×"), False
)


class DictionaryFileError(ValueError):
    """The file cannot be imported; nothing was changed."""


def export_csv(theme: Theme) -> bytes:
    def cell(attribute: Attribute, column: str) -> object:
        value = getattr(attribute, column)
        if column == "merged_into":
            return value.key if value else ""
        return ("yes" if value else "no") if isinstance(value, bool) else value

    attributes = theme.attributes.select_related("merged_into").order_by("precedence", "-weight", "pk")
    columns = (*COLUMNS, *_MEASURES)
    return b"".join(
        write_rows([columns, *([cell(attribute, column) for column in columns] for attribute in attributes)])
    )


@transaction.atomic
def import_csv(theme: Theme, data: bytes, *, origin: str = Attribute.Origin.ENTERED) -> int:
    """Adds and updates by key, and removes nothing. Returns how many attributes changed."""
    existing = {attribute.key: attribute for attribute in theme.attributes.all()}
    changed: dict[str, Attribute] = {}
    merges: dict[str, tuple[int, str]] = {}
    seen: dict[str, dict[str, str]] = {}
    for order, (line, row) in enumerate(_rows(data), 1):
        title = row.get("title") or row.get("key") or next(iter(_names(row.get("names", ""))), "")
        key = row.get("key") or free_key(title, ())
        key = key if key in existing else key.lower()
        if seen.setdefault(key, row) != row:
            raise DictionaryFileError(_("Line %(line)s: the key “%(key)s” is used twice.") % {"line": line, "key": key})
        attribute = existing.setdefault(
            key, Attribute(theme=theme, key=key, title=title, origin=origin, precedence=10 * order)
        )
        before = [getattr(attribute, column) for column in COLUMNS]
        _fill(attribute, row, line)
        if attribute.pk is None or before != [getattr(attribute, column) for column in COLUMNS]:
            changed[key] = attribute
        if "merged_into" in row:
            merges[key] = line, row["merged_into"]
    save_edited(*changed.values())
    return len(changed.keys() | _apply_merges(existing, merges))


def _apply_merges(existing: dict[str, Attribute], merges: dict[str, tuple[int, str]]) -> set[str]:
    changed = []
    for key, (line, target_key) in merges.items():
        target = existing.get(target_key)
        target_is_merged = merges[target_key][1] if target_key in merges else target and target.merged_into_id
        if target_key and (target is None or target_is_merged):
            message = _("Line %(line)s: “%(key)s” is not an attribute that others can be merged into.")
            raise DictionaryFileError(message % {"line": line, "key": target_key})
        if existing[key].merged_into != target:
            existing[key].merged_into = target
            changed.append(existing[key])
    save_edited(*changed)
    return {attribute.key for attribute in changed}


def _rows(data: bytes) -> Iterator[tuple[int, dict[str, str]]]:
    if len(data) > MAX_BYTES:
        raise DictionaryFileError(_("The file is larger than 5 MB, which is the limit."))
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DictionaryFileError(_("This is an Excel workbook. Save it as CSV, and import that."))
    try:
        header, rows = _under_header(decode(data))
        for count, (line, cells) in enumerate(rows):
            if count == MAX_ROWS:
                raise DictionaryFileError(_("The file has more than 2,000 rows, which is the limit."))
            if any(cells[len(header) :]):
                raise DictionaryFileError(
                    _(
                        "Line %(line)s has more cells than the header. "
                        "Put quotes around a cell that holds the separator."
                    )
                    % {"line": line}
                )
            row = dict(zip(header, cells, strict=False))
            if [_column(cell) for cell in cells] != header and not cells[0].startswith("#"):
                yield line, {column: cell for column, cell in row.items() if column in COLUMNS}
    except csv.Error as error:
        raise DictionaryFileError(_("The file is not valid CSV: %(cause)s") % {"cause": error}) from error


def _under_header(text: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The header is the early row with the most known columns, under whichever separator gives it."""
    best: tuple[int, str, int, list[str]] = (0, ",", 0, [])
    for delimiter in ",;\t|":
        for number, (_line, cells) in enumerate(islice(read_rows(text[:20_000], delimiter), 20), 1):
            header = [_column(cell) for cell in cells]
            known = len(set(header) & set(COLUMNS))
            if known > best[0] and {"key", "title", "names"} & set(header):
                best = known, delimiter, number, header
    _known, delimiter, number, header = best
    if not header:
        raise DictionaryFileError(_("No header row was found. It needs a column named key, title or names."))
    return header, islice(read_rows(text, delimiter), number, None)


def _column(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", fold(cell).strip().lower())
    return {"attribute": "key", "name": "names", "titleja": "title_ja"}.get(name, name)


def _names(cell: str) -> tuple[str, ...]:
    return lines(re.sub("[;；]", "\n", cell))


def _fill(attribute: Attribute, row: dict[str, str], line: int) -> None:
    for column, cell in row.items():
        value: object = "\n".join(_names(cell) if column == "names" else lines(cell))
        if column in ("key", "merged_into") or (not cell and column in ("title", *_CHOICES)):
            continue
        if column in _CHOICES:
            word = fold(cell).lower()
            value = _YES_OR_NO.get(word, cell) if column in ("enabled", "is_deadline") else word.removesuffix(".0")
        setattr(attribute, column, value)
    try:
        attribute.clean_fields(exclude=["examples"])
    except ValidationError as error:
        column, messages = next(iter(error.message_dict.items()))
        message = _("Line %(line)s, column %(column)s: %(cause)s")
        raise DictionaryFileError(message % {"line": line, "column": column, "cause": messages[0]}) from error
