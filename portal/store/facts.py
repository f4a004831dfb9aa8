"""Comparing fields across pages, lists, corrections and time."""

from datetime import date, datetime
from typing import Any

from extraction.labels.dictionary import Entry, Role, label_key
from extraction.page.words import fold
from extraction.values.kinds import Kind
from extraction.values.places import SAME_PLACE_KM, kilometres
from extraction.values.rounds import round_key
from extraction.values.texts import vector_of
from portal.store.models import Field

FIRST_ROUND = "1"

Fact = dict[str, Any]
"""A field's `text` and `value`."""


def fact_of(field: Field) -> Fact:
    return {"text": field.text, "value": field.value}


def same_fact(first: Fact | None, second: Fact | None) -> bool:
    """Whether two say the same, however they are worded."""
    if not first or not second:
        return not first and not second
    one, other = first["value"], second["value"]
    if not one or not other or one.keys() != other.keys():
        return not one and not other and first["text"].split() == second["text"].split()
    if "start" in one:
        instants = {one["utc"], other["utc"]} - {None}
        return (one["start"], one["end"]) == (other["start"], other["end"]) and len(instants) < 2
    if one.get("lat") is not None and other["lat"] is not None:
        return bool(kilometres(one["lat"], one["lon"], other["lat"], other["lon"]) < SAME_PLACE_KM)
    return bool(one == other)


def number_rounds(entry: Entry, fields: list[Field]) -> None:
    """Give each of an attribute's fields a name that outlasts a change of its value or of the page's design."""
    taken: set[str] = set()
    for number, field in enumerate(fields, 1):
        by_label = entry.role in (Role.SIDE, Role.ANY) and entry.kind == Kind.DATE and len(fields) > 1
        name = (
            round_key(fold(field.round_name))
            or (label_key(field.label)[:120] if by_label and number > 1 else "")
            or str(number)
        )
        field.round = name if name not in taken else f"{name}-{number}"
        taken.add(field.round)


def fill_ranking_columns(entry: Entry, field: Field) -> None:
    value = field.value or {}
    if "start" in value:
        field.number = date.fromisoformat(value["end"] or value["start"]).toordinal()
        field.second_number = date.fromisoformat(value["start"]).toordinal()
        field.instant = datetime.fromisoformat(value["utc"]).timestamp() if value["utc"] else None
    elif "lat" in value:
        field.number, field.second_number = value["lat"], value["lon"]
        field.unit, field.online = value["country"] or "", value["online"]
    elif "amount" in value:
        field.number, field.unit = value["amount"], value["unit"] or ""
    if entry.kind == Kind.TEXT:
        field.terms = vector_of(field.text).tobytes()
