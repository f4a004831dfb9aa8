"""Fields from a page's schema.org data. A property's words are looked up as a label: recipeIngredient, ingredient."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from extraction.fields.field import Field, Origin
from extraction.labels.dictionary import Dictionary
from extraction.page.document import Document
from extraction.page.json_ld import property_words, subject_items
from extraction.values.choices import read_choice
from extraction.values.dates import read_date
from extraction.values.kinds import Kind, Value
from extraction.values.places import ONLINE_ONLY, read_place
from extraction.values.quantities import Quantity, read_quantity

_DURATION = re.compile(r"P(?:(\d{1,4})D)?T?(?:(\d{1,4})H)?(?:(\d{1,6})M)?(?:\d+S)?")
_ADDRESS_PARTS = ("name", "text", "address", "streetAddress", "addressLocality", "addressRegion", "addressCountry")


def schema_fields(document: Document, dictionary: Dictionary) -> Iterator[Field]:
    for item in subject_items(document.json_ld):
        for name, content in item.items():
            words = property_words(name)
            entry = dictionary.named(" ".join(words)) or (
                dictionary.named(words[-1]) if len(words) == 2 and words[-1] not in ("Date", "Time") else None
            )
            text = _text(content)
            if not entry or not text or name in ("name", "description") or name.startswith("@"):
                continue
            if name == "startDate":
                days = (_local_day(_text(item.get(key)), item) for key in ("startDate", "endDate"))
                text = " to ".join(filter(None, days))
            value = _value(entry.kind, text, content) or read_choice(text[:400], entry.choices)
            if value or entry.kind in (Kind.TEXT, Kind.CHOICE):
                yield Field(entry.key, text, value, origin=Origin.SCHEMA_ORG, confidence=0.68)


def _local_day(text: str, item: dict[str, Any]) -> str:
    """A time in UTC may fall on another day at the place, whose longitude tells nearly enough."""
    place = read_place(_text(item.get("location"))[:400])
    with suppress(ValueError, OverflowError):
        if place and place.lon and text.endswith(("Z", "+00:00")) and "T00:00" not in text:
            return str((datetime.fromisoformat(text) + timedelta(hours=place.lon / 15)).date())
    return text[:10]


def _text(content: Any) -> str:
    if isinstance(content, dict):
        return ", ".join(dict.fromkeys(filter(None, (_text(content.get(part)) for part in _ADDRESS_PARTS))))
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    text = html.unescape(str(content)) if isinstance(content, str | int | float) else ""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _value(kind: Kind, text: str, content: Any) -> Value | None:
    if kind == Kind.DATE:
        return read_date(text)
    if kind == Kind.PLACE:
        is_virtual = isinstance(content, dict) and content.get("@type") == "VirtualLocation"
        return ONLINE_ONLY if is_virtual else read_place(text[:400])
    if kind == Kind.QUANTITY and (duration := _DURATION.fullmatch(text)):
        days, hours, minutes = (int(part or 0) for part in duration.groups())
        return Quantity((days * 24 + hours) * 60 + minutes, "minute")
    return read_quantity(text[:400]) if kind == Kind.QUANTITY else None
