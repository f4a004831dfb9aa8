"""The lines that stand for a record, and their vectors."""

import hashlib
from collections.abc import Iterable

import numpy as np

from extraction.labels.dictionary import Role
from extraction.values.encoder import Floats
from extraction.values.passages import PASSAGE, passages, topic_lines
from portal.meaning import language_model
from portal.meaning.models import Line
from portal.meaning.scopes import Scope
from portal.store.models import Contents, Record

OPENING_PASSAGES = 4
_STORED = np.dtype("<f2")


def topics_of(record: Record, scope: Scope | None) -> list[str]:
    """Returns its topics and its series'. A catalogue gives the series' name as a topic, which the scope replaces."""
    own = topic_lines(field.text for field in record.fields.all() if field.role == Role.LIST)
    return [*(line for line in own if line not in record.listed_name), *scope.english] if scope else own


def lines_of(record: Record, scope: Scope | None) -> list[str]:
    """Its name, and its topics or else the opening of its first public page."""
    return [*passages(record.name)[:1], *(topics_of(record, scope) or _opening(record))] or [""]


def _opening(record: Record) -> list[str]:
    """Returns a public page's first passages. Anyone may rank by the vector, and a mail may open privately."""
    public = Contents.objects.filter(page__record=record, page__snapshot__is_public=True)
    text = public.order_by("pk").values_list("text", flat=True).first() or ""
    return passages(text[: PASSAGE * OPENING_PASSAGES])[:OPENING_PASSAGES]


def stored_vectors(lines: Iterable[str]) -> dict[str, Floats]:
    """Returns the vectors of those lines that have been embedded."""
    model = language_model.fingerprint()
    by_digest = {_digest(model, line): line for line in lines}
    return {by_digest[digest]: unpack(row.vector) for digest, row in Line.objects.in_bulk(list(by_digest)).items()}


def embed_lines(lines: set[str]) -> dict[str, Floats]:
    """Returns the vectors of all the lines, and stores those that are new."""
    model, vectors = language_model.fingerprint(), stored_vectors(lines)
    if new := sorted(lines - set(vectors)):
        packed = dict(zip(new, map(pack, language_model.encoder().encode(new)), strict=True))
        rows = [Line(digest=_digest(model, line), vector=vector) for line, vector in packed.items()]
        Line.objects.bulk_create(rows, ignore_conflicts=True)
        vectors |= {line: unpack(vector) for line, vector in packed.items()}
    return vectors


def pack(vector: Floats) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpack(data: bytes | memoryview) -> Floats:
    return np.frombuffer(data, _STORED).astype(np.float32)


def _digest(model: str, line: str) -> str:
    return hashlib.blake2b(f"{model}{line}".encode(), digest_size=16).hexdigest()
