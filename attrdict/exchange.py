"""A dictionary as CSV. Starters are in the same format."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from attrdict.building import free_key
from attrdict.editing import MergeError, derivation_fault, save_edited
from attrdict.models import Attribute, Theme, lines
from attrdict.signals import dictionary_editing
from attrdict.spreadsheets import RowError, as_typed, read_rows, write_rows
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
    "refused_names",
    "default_names",
    "stage",
    "longest_days",
    "within_days",
    "model",
    "name_words",
    "days_before",
    "counted_from",
    "choices",
    "slots",
    "excused_by",
    "in_summary",
    "description",
)
_OPTIONAL_NUMBERS = ("stage", "longest_days", "within_days", "days_before")
_NAMES = ("names", "refused_names", "default_names", "name_words")
_FLAGS = ("enabled", "is_deadline", "in_summary")
_NEVER_EMPTY = ("kind", "role", "precedence", *_FLAGS)
_MEASURES = ("weight", "page_count")
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "on", "はい", "○"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "off", "いいえ", "×"), False
)
_TOTAL = re.compile(r"(?i)(?:(?:grand|sub)[ -]?)?totals?:?|sum|[合総小]?計")
_NUMBER = re.compile(r"[\d.,\s]*")


class DictionaryFileError(ValueError):
    """The file cannot be imported; nothing was changed."""


def export_csv(theme: Theme) -> bytes:
    attributes = theme.attributes.select_related("merged_into").order_by("precedence", "-weight", "pk")
    rows = ([*_cells(each).values(), *(getattr(each, column) for column in _MEASURES)] for each in attributes)
    return b"".join(write_rows([(*COLUMNS, *_MEASURES), *rows]))


@transaction.atomic
def import_csv(theme: Theme, data: bytes) -> int:
    """Adds and updates by key, and removes nothing. Returns how many attributes changed."""
    dictionary_editing.send(Theme, theme=theme)
    existing = {attribute.key: attribute for attribute in theme.attributes.select_related("merged_into")}
    stored = set(existing)
    changed: dict[str, Attribute] = {}
    line_of: dict[str, int] = {}
    merges: dict[str, tuple[int, str]] = {}
    seen: dict[str, dict[str, str]] = {}
    for order, (line, row) in enumerate(_rows(data), 1):
        title = row.get("title") or row.get("key") or next(iter(_names(row.get("names", ""))), "")
        key = row.get("key") or free_key(title, ())
        key = key if key in existing else key.lower()
        if key not in existing and _is_total(row):
            continue
        if seen.setdefault(key, row) != row:
            raise DictionaryFileError(_("Line %(line)s: the key “%(key)s” is used twice.") % {"line": line, "key": key})
        attribute = existing.setdefault(key, Attribute(theme=theme, key=key, title=title, precedence=10 * order))
        edits = _edits(attribute, row)
        if edits or attribute.pk is None:
            if "merged_into" in edits:
                merges[key] = line, str(edits.pop("merged_into"))
            changed[key], line_of[key] = _filled(attribute, edits, line), line
    # A row may be merged into one further down, which needs an id first.
    save_edited(*(attribute for attribute in changed.values() if attribute.pk is None))
    for key, (line, target) in merges.items():
        existing[key].merged_into = existing.get(target) or existing.get(target.lower())
        if target and not existing[key].merged_into:
            message = _("Line %(line)s: “%(key)s” is not an attribute that others can be merged into.")
            raise DictionaryFileError(message % {"line": line, "key": target})
    try:
        save_edited(*(attribute for key, attribute in changed.items() if key in merges or key in stored))
    except MergeError as error:
        raise _bad_cell(merges[error.attribute.key][0], "merged_into", str(error)) from error
    for key, attribute in changed.items():
        if fault := derivation_fault(attribute):
            raise _bad_cell(line_of[key], "days_before", fault)
    return len(changed)


def read_starter(data: bytes) -> dict[str, dict[str, object]]:
    """Returns each key's values, as the model takes them."""
    starter = {}
    for order, (_line, row) in enumerate(_rows(data), 1):
        key = row.pop("key")
        values = {column: _value(column, cell) for column, cell in row.items() if cell or column not in _NEVER_EMPTY}
        starter[key] = {"precedence": 10 * order} | values
    return starter


def _cells(attribute: Attribute) -> dict[str, Any]:
    """Returns its row for an export. A merged attribute has its survivor's kind, and is off while that is."""
    cells = {column: getattr(attribute, column) for column in COLUMNS}
    survivor = attribute.survivor
    # A semicolon parts names, and punctuation makes no difference to a label.
    return cells | {
        **{column: re.sub("[;；]", ",", cells[column]) for column in _NAMES},
        **{column: "" for column in _OPTIONAL_NUMBERS if cells[column] is None},
        "kind": survivor.kind,
        "enabled": "yes" if attribute.enabled and survivor.enabled else "no",
        "is_deadline": "yes" if attribute.is_deadline else "no",
        "in_summary": "yes" if attribute.in_summary else "no",
        "merged_into": survivor.key if attribute.merged_into else "",
    }


def _edits(attribute: Attribute, row: dict[str, str]) -> dict[str, object]:
    """Returns the row's values that differ from what an export would say. An empty title or kind says nothing."""
    exported = _cells(attribute)
    return {
        column: _value(column, cell)
        for column, cell in row.items()
        if column != "key"
        and (cell or column not in ("title", *_NEVER_EMPTY))
        and _value(column, cell) != _value(column, str(exported[column]))
    }


def _value(column: str, cell: str) -> object:
    if column in _FLAGS:
        return _YES_OR_NO.get(fold(cell).lower(), cell)
    if column in _OPTIONAL_NUMBERS:
        return fold(cell).removesuffix(".0") or None
    if column in _NEVER_EMPTY:
        return fold(cell).lower().removesuffix(".0")
    return "\n".join(_names(as_typed(cell)) if column in _NAMES else lines(as_typed(cell)))


def _is_total(row: dict[str, str]) -> bool:
    """Whether it is a spreadsheet's sum: one such word, and otherwise only numbers."""
    words = [fold(cell) for cell in row.values() if not _NUMBER.fullmatch(cell)]
    return len(row) > 1 and len(words) == 1 and bool(_TOTAL.fullmatch(words[0]))


def _rows(data: bytes) -> Iterator[tuple[int, dict[str, str]]]:
    if len(data) > MAX_BYTES:
        raise DictionaryFileError(_("The file is larger than 5 MB, which is the limit."))
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DictionaryFileError(_("This is an Excel workbook. Save it as CSV, and import that."))
    try:
        header, rows = _header_and_rows(decode(data))
        for count, (line, cells) in enumerate(rows):
            if count == MAX_ROWS:
                raise DictionaryFileError(_("The file has more than 2,000 rows, which is the limit."))
            if any(cells[len(header) :]):
                message = _(
                    "Line %(line)s has more cells than the header. Put quotes around a cell that holds the separator."
                )
                raise DictionaryFileError(message % {"line": line})
            row = dict(zip(header, cells, strict=False))
            if [_column(cell) for cell in cells] != header and not cells[0].startswith("#"):
                yield line, {column: cell for column, cell in row.items() if column in COLUMNS}
    except RowError as error:
        message = _("Line %(line)s: a quote is not closed, or its cell goes on after it. Double a quote within a cell.")
        raise DictionaryFileError(message % {"line": error.line}) from error


def _header_and_rows(text: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """Returns the header and the rows below. It is the early row with the most known columns, by any separator."""
    best: tuple[int, str, int, list[str]] = (0, ",", 0, [])
    for delimiter in ",;\t|":
        for number, (_line, cells) in enumerate(islice(read_rows(text[:20_000], delimiter, strict=False), 20), 1):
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


def _filled(attribute: Attribute, values: dict[str, object], line: int) -> Attribute:
    for column, value in values.items():
        setattr(attribute, column, value)
    try:
        attribute.clean_fields(exclude=["examples"])
    except ValidationError as error:
        column, messages = next(iter(error.message_dict.items()))
        raise _bad_cell(line, column, messages[0]) from error
    return attribute


def _bad_cell(line: int, column: str, cause: str) -> DictionaryFileError:
    message = _("Line %(line)s, column %(column)s: %(cause)s")
    return DictionaryFileError(message % {"line": line, "column": column, "cause": cause})
