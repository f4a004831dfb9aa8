"""When a page is worth a browser, and whether what the browser showed is worth keeping."""

from django.db.models import Q

from attrdict.models import Theme
from extraction.fields.field import Field as Found
from extraction.labels.dictionary import Dictionary
from extraction.page.formats import Format
from extraction.page.links import route_of
from extraction.page.script_signs import loads_content
from portal.core.addresses import clean_url, page_key
from portal.fetch.browser import MARK
from portal.jobs.parsers import Parsers
from portal.store.models import Page
from portal.store.reader import ParsedPage, RawPage


def has_scripts(raw: RawPage) -> bool:
    return raw.format is Format.HTML and b"<script" in raw.body.lower().replace(b"\0", b"")


def rendered_page(theme: Theme, *urls: str) -> Page | None:
    """The stored page at one of these addresses, if its copy came from a browser."""
    keys = {page_key(clean_url(url)) for url in urls}
    pages = theme.pages.filter(Q(fetch_key__in=keys) | Q(key__in=keys), retired=False).select_related("snapshot")
    return next((page for page in pages if page.snapshot and page.snapshot.body.endswith(MARK)), None)


def lacks_leading_values(parsed: ParsedPage, dictionary: Dictionary) -> bool:
    """Deadlines decide, where a theme has any: a banner may give the days and place while the rest is loaded."""
    leading = set(dictionary.leading_keys)
    deciding = leading & set(dictionary.deadline_keys) or leading
    return not any(found.value and found.attribute in deciding for found in parsed.findings.fields)


def may_show_more(raw: RawPage, parsers: Parsers, *, is_lacking: bool) -> bool:
    """Only scripts can show a route, whatever its shell holds."""
    return bool(route_of(raw.url)) or (is_lacking and parsers.run(loads_content, raw.body, raw.encoding))


def tells_more(rendered: ParsedPage, plain: ParsedPage) -> bool:
    if loses_values(rendered.findings.fields, plain):
        return True
    has_new_words = not set(rendered.text.split()) <= set(plain.text.split())
    has_new_links = not {link.url for link in rendered.links} <= {link.url for link in plain.links}
    return (has_new_words or has_new_links) and not loses_values(plain.findings.fields, rendered)


def loses_values(known: list[Found], parsed: ParsedPage) -> bool:
    """A label that is left without its date is a loss too."""
    kept = {
        (found.attribute, has_value) for found in parsed.findings.fields for has_value in (False, bool(found.value))
    }
    return any((found.attribute, bool(found.value)) not in kept for found in known)
