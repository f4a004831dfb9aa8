"""Pages into the database and out again."""

import hashlib
import json
import zlib
from functools import lru_cache
from typing import Any

from extraction.page.formats import Format
from portal.store.models import Page, Snapshot, Stylesheet
from portal.store.reader import RawPage


def digest_of(raw: RawPage) -> str:
    sheets = json.dumps([raw.encoding, {url: _sheet_digest(css) for url, css in raw.sheets.items()}], sort_keys=True)
    return hashlib.sha256(raw.body + sheets.encode()).hexdigest()


def store_sheets(sheets: dict[str, str]) -> dict[str, str]:
    """Stores each once, and gives its digest in its place. Call it under a theme's lock, which pruning waits for."""
    digests = {name: _sheet_digest(css) for name, css in sheets.items()}
    if sheets:
        stored = set(Stylesheet.objects.filter(pk__in=digests.values()).values_list("pk", flat=True))
        new = {digest: sheets[name] for name, digest in digests.items() if digest not in stored}
        rows = [Stylesheet(digest, zlib.compress(css.encode())) for digest, css in new.items()]
        Stylesheet.objects.bulk_create(rows, ignore_conflicts=True)
    return digests


def take_snapshot(page: Page, raw: RawPage, **details: Any) -> Snapshot:
    return Snapshot.objects.create(
        page=page,
        url=raw.url,
        packed=zlib.compress(raw.body),
        encoding=raw.encoding,
        format=raw.format,
        sheets=store_sheets(raw.sheets),
        digest=digest_of(raw),
        **details,
    )


def raw_of(page: Page) -> RawPage:
    assert page.snapshot, "a page is stored with its first snapshot"
    return raw_of_snapshot(page.snapshot)


def raw_of_snapshot(snapshot: Snapshot) -> RawPage:
    sheets = {url: stored_sheet(digest) for url, digest in snapshot.sheets.items()}
    return RawPage(snapshot.body, snapshot.url, snapshot.encoding, sheets, Format(snapshot.format))


def _sheet_digest(css: str) -> str:
    return hashlib.sha256(css.encode()).hexdigest()


@lru_cache(maxsize=32)
def stored_sheet(digest: str) -> str:
    return zlib.decompress(Stylesheet.objects.get(pk=digest).packed).decode()
