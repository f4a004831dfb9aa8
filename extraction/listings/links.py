"""The address of a row's own page."""

import re
from collections.abc import Callable

from extraction.page.document import Document, Span
from extraction.page.markup import join_url

ADDRESS = re.compile(r"(?i)(?:https?://|www\.)[!-~]+")


def own_link(
    document: Document, name: Span | None, others: list[Span], is_venue: Callable[[Span], bool] = lambda _: False
) -> str:
    """The name's link; else the only one of the other parts, a venue's aside."""
    if name and (links := _links(document, name)):
        return links[0]
    found = {link for span in others for link in _links(document, span) if not is_venue(span)}
    return found.pop() if len(found) == 1 else ""


def _links(document: Document, span: Span) -> list[str]:
    anchors = (run.node.closest("a") for run in document.runs_in(span) if run.linked and span.length)
    hrefs = [anchor.attributes.get("href", "").strip() for anchor in anchors if anchor]
    links = [join_url(document.base_url, href) for href in hrefs if href and not href.startswith("#")]
    typed = (found.rstrip(").,") for found in ADDRESS.findall(document.folded_of(span)))
    links = links or [found if "://" in found else f"https://{found}" for found in typed]
    # Only a page that is a file itself may lead to one.
    schemes = ("http://", "https://", *(["file:"] if document.base_url.startswith("file:") else []))
    return [link for link in links if link.lower().startswith(schemes)]
