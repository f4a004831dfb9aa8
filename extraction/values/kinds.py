"""The kinds of value."""

from enum import StrEnum
from typing import Any

from extraction.values.dates import read_date
from extraction.values.places import read_place
from extraction.values.quantities import read_quantity

_LONGEST = 600


class Kind(StrEnum):
    TEXT = "text"
    DATE = "date"
    PLACE = "place"
    QUANTITY = "quantity"


def read_value(kind: Kind, text: str) -> dict[str, Any] | None:
    """The value of a text that stands alone."""
    if kind == Kind.DATE:
        return read_date(text[:_LONGEST])
    if kind == Kind.PLACE:
        return read_place(text[:_LONGEST])
    return read_quantity(text[:_LONGEST]) if kind == Kind.QUANTITY else None
