"""Model fields that are JSON, text or compressed bytes in the database, and typed objects in Python."""

import json
import zlib
from typing import Any

from django.db import models

from extraction.fields.field import Field as Found
from extraction.fields.field import Origin
from extraction.values.kinds import value_from_json
from portal.core.problems import Message
from portal.store.facts import Fact, GivenBy

_ORIGINS: dict[str, Origin | GivenBy] = {origin.value: origin for origin in (*Origin, *GivenBy)}


class _TypedJSONField(models.JSONField):
    def parse(self, data: Any) -> Any:
        raise NotImplementedError

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        data = super().from_db_value(value, expression, connection)
        return None if data is None else self.parse(data)

    def get_prep_value(self, value: Any) -> Any:
        return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.to_json() if hasattr(value, "to_json") else value


class ValueField(_TypedJSONField):
    parse = staticmethod(value_from_json)


class FactField(_TypedJSONField):
    parse = staticmethod(Fact.from_json)


class MessageField(_TypedJSONField):
    parse = staticmethod(Message.from_json)


class FoundField(_TypedJSONField):
    """What PackedFoundField was, for the migrations that name it."""

    def parse(self, data: Any) -> list[Found]:
        return list(map(Found.from_json, data))


class OriginField(models.CharField):
    def from_db_value(self, value: str, expression: Any, connection: Any) -> Origin | GivenBy:
        return _ORIGINS[value]


class PackedField(models.Field):
    """Bulky JSON that no query looks into, compressed."""

    def get_internal_type(self) -> str:
        return "BinaryField"

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return json.loads(zlib.decompress(value))

    def get_prep_value(self, value: Any) -> bytes:
        text = json.dumps(_plain(value), ensure_ascii=False, separators=(",", ":"))
        return zlib.compress(text.encode(errors="replace"))


class PackedBytesField(models.BinaryField):
    def from_db_value(self, value: Any, expression: Any, connection: Any) -> bytes:
        return zlib.decompress(value) if value else b""

    def get_prep_value(self, value: Any) -> bytes:
        return zlib.compress(value) if value else b""


class PackedFoundField(PackedField):
    """The fields that the finders chose on one page."""

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> list[Found]:
        return list(map(Found.from_json, super().from_db_value(value, expression, connection)))
