"""A stored page as its frame shows it: its own layout, none of its scripts, and its labels as links.

It runs in a worker process, so what it needs from Django arrives as `Surroundings`.
"""

import re
import secrets
from dataclasses import dataclass

from extraction.learn.anchors import strongest
from extraction.page.document import Span
from extraction.page.layout import Layout
from extraction.page.links import find_links
from extraction.page.markup import Element, Markup
from extraction.page.style import Cascade
from extraction.page.stylesheets import sheets_in_order
from portal.collect.discovery.expectations import Expectations
from portal.store.reader import RawPage
from portal.web.frame import sanitising
from portal.web.frame.marks import Mark, apply_marks
from portal.web.frame.resources import Resources

SANDBOX = "allow-scripts allow-popups allow-popups-to-escape-sandbox"
# Classes that a page's script takes off once it has loaded.
_UNTIL_LOADED = re.compile(r"(?<!\S)(?:is-)?(?:pre-?load(?:ing)?|loading|no-js)(?!\S)")


@dataclass
class Frame:
    html: str
    policy: str


@dataclass
class Surroundings:
    own_hosts: list[str]
    loads_assets: bool
    css: str
    script: str
    embedded: str
    """This and the next two are sentences in the reader's language."""
    should_lead_to: str
    fits_poorly: str


def render_frame(
    raw: RawPage,
    labels: list[tuple[int, Span, str]],
    highlight: Span | None,
    expectations: Expectations,
    portal: Surroundings,
) -> Frame:
    """Returns the frame's HTML and policy. Each of `labels` is an id for the parent page, a span and a title."""
    markup = raw.markup()
    layout = Layout(markup, Cascade(markup, raw.sheets))
    resources = Resources(markup.base_url, raw.url, portal.own_hosts, loads_assets=portal.loads_assets)
    styles = [
        sanitising.style_element(
            resources.css(sheet.css, sheet.url),
            next((media for media in reversed(sheet.media) if not media.startswith("layer")), ""),
        )
        for sheet in sheets_in_order(markup, raw.sheets)
    ]
    links = find_links(markup)
    for element_id, element in enumerate(markup.elements):
        sanitising.disarm(element)
        if element.tag in ("iframe", "frame"):
            _as_link(element, portal)
        resources.rewrite(element)
        element.set(f"{sanitising.OWN_PREFIX}node", str(element_id))
        if element.tag in ("a", "area") and not element.get("href", "#").startswith("#"):
            element.set("target", "_blank")
    for link in (link for link in links if not link.embedded):
        _describe_link(
            markup.elements[link.element_id],
            list(strongest(expectations.of(link.text), 5)),
            expectations.fits_poorly(link),
            portal,
        )
    for element in layout.revealed:
        element.attrib.pop("hidden", "")
        element.set("style", f"{element.get('style', '')};display:block!important")
    marks = [Mark(highlight, "mp-mark")] if highlight else []
    marks += [
        Mark(
            span,
            "mp-link",
            {f"{sanitising.OWN_PREFIX}link": str(number), "title": title},
            {"role": "link", "tabindex": "0"},
        )
        for number, span, title in labels
    ]
    apply_marks(markup, layout.document, marks)
    return _assemble(markup, styles, resources, portal)


def _as_link(frame: Element, portal: Surroundings) -> None:
    address = frame.get("src", "")
    is_shown = "none" not in frame.get("style", "") and frame.get("width") not in ("0", "1")
    frame.tag, frame.text = (
        "a",
        portal.embedded % {"name": frame.get("title") or address[:80]} if address and is_shown else "",
    )
    frame.attrib.pop("src", "")
    frame.set("href", address)
    if frame.text:
        frame.set(f"{sanitising.OWN_PREFIX}embedded", "")


def _describe_link(anchor: Element, expected: list[str], fits_poorly: bool, portal: Surroundings) -> None:
    notes = [
        anchor.get("title", ""),
        portal.should_lead_to % {"words": ", ".join(expected)} if expected else "",
    ]
    if fits_poorly:
        anchor.set(f"{sanitising.OWN_PREFIX}misfit", "")
        notes.append(portal.fits_poorly)
    if any(notes):
        anchor.set("title", "\n".join(filter(None, notes)))


def _assemble(markup: Markup, styles: list[str], resources: Resources, portal: Surroundings) -> Frame:
    root, body = markup.root, markup.root[-1]
    body = next((child for child in root if child.tag in ("body", "div")), body)
    for element in (root, body):
        element.set("class", _UNTIL_LOADED.sub("", element.get("class", "")))
    nonce, css = secrets.token_urlsafe(16), "".join(styles)
    html = (
        f'{markup.doctype}<html{sanitising.root_attributes(root)}><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">{css}'
        f'<style>{portal.css}</style><script nonce="{nonce}">{portal.script}</script></head>'
        f"<body{sanitising.root_attributes(body)}>{sanitising.clean_inside(body, css)}</body></html>"
    )
    hosts = " ".join(f"https://{host} https://*.{host}" for host in resources.hosts)
    policy = (
        f"sandbox {SANDBOX}; default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; "
        f"img-src data: {hosts}; font-src data: {hosts}; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    )
    return Frame(html, policy)
