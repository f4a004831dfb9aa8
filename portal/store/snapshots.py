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


def take_snapshot(page: Page, raw: RawPage, **details: Any) -> Snapshot:
    sheets = {_sheet_digest(css): css for css in raw.sheets.values()}
    if sheets:
        stored = set(Stylesheet.objects.filter(pk__in=sheets).values_list("pk", flat=True))
        new = [
            Stylesheet(digest, zlib.compress(css.encode(), 3)) for digest, css in sheets.items() if digest not in stored
        ]
        Stylesheet.objects.bulk_create(new, ignore_conflicts=True)
    return Snapshot.objects.create(
        page=page,
        url=raw.url,
        packed=zlib.compress(raw.body, 3),
        encoding=raw.encoding,
        format=raw.format,
        sheets={url: _sheet_digest(css) for url, css in raw.sheets.items()},
        digest=digest_of(raw),
        **details,
    )


def raw_of(page: Page) -> RawPage:
    assert page.snapshot, "a page is stored with its first snapshot"
    return raw_of_snapshot(page.snapshot)


def raw_of_snapshot(snapshot: Snapshot) -> RawPage:
    sheets = {url: _sheet(digest) for url, digest in snapshot.sheets.items()}
    return RawPage(snapshot.body, snapshot.url, snapshot.encoding, sheets, Format(snapshot.format))


def _sheet_digest(css: str) -> str:
    return hashlib.sha256(css.encode()).hexdigest()


@lru_cache(maxsize=32)
def _sheet(digest: str) -> str:
    return zlib.decompress(Stylesheet.objects.get(pk=digest).packed).decode()
