"""Bring the Japanese catalogue in line with the source, and compile it. It needs no gettext tools.

    uv run python tools/messages.py

Messages that still lack a translation are listed; fill them in portal/locale/ja/LC_MESSAGES/django.po.
"""

import io
import re
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
PO_FILE = ROOT / "portal" / "locale" / "ja" / "LC_MESSAGES" / "django.po"
KEYWORDS = {**DEFAULT_KEYWORDS, "gettext_noop": None, "gettext_lazy": None}


def source_catalog() -> Catalog:
    """Every message of the source, with the translations that the .po file has for them."""
    with PO_FILE.open("rb") as file:
        known = read_po(file)
    catalog = Catalog(
        "ja",
        project="My Portal Viewer",
        header_comment="",
        creation_date=known.creation_date,
        revision_date=known.revision_date,
        fuzzy=False,
        msgid_bugs_address=" ",
        last_translator="My Portal Viewer",
        language_team="My Portal Viewer",
    )
    sources = [
        path.read_text("utf-8") for package in ("attrdict", "portal") for path in sorted((ROOT / package).rglob("*.py"))
    ]
    templates = [templatize(path.read_text("utf-8")) for path in sorted((ROOT / "templates").rglob("*.html"))]
    # A templatized page keeps its indentation, which is not Python's.
    for text in (*sources, *(re.sub(r"(?m)^\s+", "", template) for template in templates)):
        for _, message, *_ in extract("python", io.BytesIO(text.encode()), KEYWORDS):
            translated = known.get(message if isinstance(message, str) else message[0])
            catalog.add(message, translated.string if translated else "")
    return catalog


def compiled(catalog: Catalog) -> bytes:
    buffer = io.BytesIO()
    write_mo(buffer, catalog)
    return buffer.getvalue()


def main() -> None:
    catalog = source_catalog()
    with PO_FILE.open("wb") as file:
        write_po(file, catalog, width=0, no_location=True)
    PO_FILE.with_suffix(".mo").write_bytes(compiled(catalog))
    for message in catalog:
        if message.id and not any(message.string or ()):
            print(message.id)


if __name__ == "__main__":
    main()
