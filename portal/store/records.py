"""A record as JSON, as docs/commands.md gives it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db.models import Prefetch
from django.urls import reverse

from extraction.values.choices import Choice
from portal.core import clock
from portal.store import privacy
from portal.store.estimates import current_estimate
from portal.store.models import Field, Page, Record


def load_records(ids: Iterable[int], *, for_stranger: bool = False) -> Iterator[Record]:
    """Records in the given order, with their fields, changes and pages' sources, a few hundred at a time."""
    remaining = iter(ids)
    pages, fields = Page.objects.only("record", "source", "fetch_url", "listed_on"), Field.objects.all()
    if for_stranger:
        pages, fields = pages.filter(privacy.VISIBLE_PAGES), fields.filter(privacy.VISIBLE_FIELDS)
    while batch := [int(pk) for pk in islice(remaining, 300)]:
        records = Record.objects.filter(pk__in=batch).prefetch_related(
            Prefetch("fields", fields), "changes", Prefetch("pages", pages)
        )
        by_id = {record.pk: privacy.redact(record) if for_stranger else record for record in records}
        yield from (by_id[pk] for pk in batch if pk in by_id)


def record_json(record: Record) -> dict[str, Any]:
    sources = {page.pk: page.source for page in record.pages.all()}
    return {
        "source": record.source,
        "name": record.name,
        "view": record.get_absolute_url(),
        "ranks": record.ranks,
        "tags": record.tags,
        "acceptance": record.acceptance,
        "called_off": record.called_off or None,
        "checked": record.checked_at and record.checked_at.isoformat(timespec="seconds"),
        "problem": record.problem and str(record.problem),
        "estimate": estimate_json(record),
        "fields": [
            field_json(
                field,
                sources.get(field.page_id or 0, record.source),
                reverse("merged", args=[record.pk, field.attribute]),
            )
            for field in record.fields.all()
        ],
    }


def estimate_json(record: Record) -> dict[str, Any] | None:
    estimate = current_estimate(record.outlook, clock.today())
    return estimate.to_json() | {"basis": record.outlook["basis"]} if estimate and record.outlook else None


def field_json(field: Field, source: str, merged: str | None) -> dict[str, Any]:
    # The title is stored only to be shown.
    value = Choice(field.value.name) if isinstance(field.value, Choice) else field.value
    return (
        {
            "attribute": field.attribute,
            "label": field.label or None,
            "text": field.text,
            "source": source,
            "merged": merged,
            "value": value and value.to_json(),
            "origin": field.origin,
            "confidence": field.confidence,
        }
        | ({"round": field.round_name} if field.round_name else {})
        | ({"doubtful": True} if field.is_doubtful else {})
        | ({"kept": True} if field.is_kept else {})
        | ({"beside": field.beside.to_json()} if field.beside else {})
    )
