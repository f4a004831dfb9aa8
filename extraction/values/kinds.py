"""The kinds of value."""

from dataclasses import replace
from enum import StrEnum
from typing import Any

from extraction.values.approximate import Approximate, read_approximate
from extraction.values.choices import Choice, read_choice
from extraction.values.dates import DateValue, read_date
from extraction.values.places import Place, read_place
from extraction.values.quantities import Quantity, read_quantity

_LONGEST = 600

Value = DateValue | Approximate | Place | Quantity | Choice
"""A field of the kind TEXT has no value."""


class Kind(StrEnum):
    TEXT = "text"
    DATE = "date"
    PLACE = "place"
    QUANTITY = "quantity"
    CHOICE = "choice"


def read_value(kind: Kind, text: str, choices: tuple[str, ...] = ()) -> Value | None:
    """The value of a text that stands alone. `choices` are the attribute's listed values."""
    if kind == Kind.CHOICE:
        return read_choice(text[:_LONGEST], choices)
    if kind == Kind.DATE:
        return read_date(text[:_LONGEST]) or read_approximate(text[:_LONGEST])
    if kind == Kind.PLACE:
        return read_place(text[:_LONGEST])
    quantity = read_quantity(text[:_LONGEST]) if kind == Kind.QUANTITY else None
    return quantity and replace(quantity, qualifier=read_choice(text[:_LONGEST], choices))


def is_definite(value: Value | None) -> bool:
    """Whether a value can go in a calendar or on a map, if it is of that kind. "Mid-April" and "Japan" cannot."""
    return value.is_located if isinstance(value, Place) else bool(value) and not isinstance(value, Approximate)


def value_from_json(data: dict[str, Any] | None) -> Value | None:
    """The value whose `to_json` gave `data`. Stored values do not name their kind, so their keys tell it."""
    if not data:
        return None
    if "start" in data:
        return Approximate.from_json(data) if "approximate" in data else DateValue.from_json(data)
    if "lat" in data:
        return Place.from_json(data)
    if "amount" in data:
        return Quantity.from_json(data)
    if "choice" in data:
        return Choice.from_json(data)
    raise ValueError(f"No kind of value has the keys {sorted(data)}")


UNDATED = (Kind.TEXT, Kind.PLACE, Kind.QUANTITY, Kind.CHOICE)
"""The kinds that a label may have where its value is no date."""
