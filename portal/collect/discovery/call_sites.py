"""A mail or a PDF often links to its call's site, which can be checked daily where the document cannot."""

import re

from extraction.values.editions import read_name
from portal.collect.discovery.anchors import links_of
from portal.core.addresses import key_of_link
from portal.store.models import Page, Record

MAX_OFFERED = 3
_NOT_A_SITE = re.compile(r"(?i)listinfo|unsubscribe|mailman|/maps?\b|\.(?:zip|docx?|tex|cls|sty|png|jpe?g)$")


def offered_sites(record: Record, pages: list[Page]) -> list[str]:
    """The documents' links, those with the call's name or year first. None once the record has a page to check."""
    if any(page.fetch_url for page in pages):
        return []
    links = (link.url for page in pages if page.is_document for link in links_of(page))
    urls = {key: url for url in links if url.startswith("http") and (key := key_of_link(url))}.values()
    name = read_name(record.name)

    def likeness(url: str) -> tuple[bool, ...]:
        # A submission system names the call in its query.
        letters = re.sub(r"\W", "", url.partition("?")[0].lower())
        return bool(name.short) and name.short in letters, str(name.year or name.number) in letters

    wanted = (url for url in urls if not _NOT_A_SITE.search(url) and "//upload.invalid/" not in url)
    return sorted(wanted, key=likeness, reverse=True)[:MAX_OFFERED]
