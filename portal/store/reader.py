"""What runs in the worker processes: bytes in, plain data out. Nothing here touches Django."""

import gc
import json
import multiprocessing
import os
import re
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from importlib import import_module

from extraction.fields.findings import Findings, read_findings
from extraction.fields.grown import Vocabulary
from extraction.fields.names import find_name
from extraction.labels.candidates import (
    Candidate,
    count_words,
    find_candidates,
    find_template_candidates,
    prominent_words,
)
from extraction.labels.dictionary import Dictionary, entry_from_json
from extraction.labels.reading import Reading
from extraction.labels.scorer import load_scorers
from extraction.learn.model import Model
from extraction.learn.tokens import Tokens, tokenise
from extraction.learn.units import Unit, find_units
from extraction.listings.finding import Sheet, find_rows, sheet_rows
from extraction.listings.rows import Row
from extraction.listings.threads import Message, Thread
from extraction.page.document import Document
from extraction.page.error_pages import ErrorPage, find_error_page
from extraction.page.formats import Format, RefusedError, to_html
from extraction.page.formats.mail import letter_bytes, letter_html, without_addresses
from extraction.page.formats.mail_reading import Letter, Part, read_letter, without_people
from extraction.page.formats.text import text_of
from extraction.page.layout import lay_out
from extraction.page.links import Link, find_links, find_refresh
from extraction.page.markup import Markup
from extraction.page.stylesheets import linked_sheet_urls
from extraction.values.texts import vector_of

# Raise it when a page's findings would differ: stored pages are then read again.
VERSION = 7
MAX_MEMORY = 4 << 30


@dataclass(frozen=True)
class RawPage:
    """A page or a document as it arrived, with its stylesheets by address."""

    body: bytes
    url: str
    encoding: str = ""
    sheets: dict[str, str] = field(default_factory=dict)
    format: Format = Format.HTML

    def markup(self, only: str = "") -> Markup:
        if self.format is not Format.HTML:
            return _markup_of(to_html(self.body, self.format, self.encoding), self.url)
        return Markup(self.body, url=self.url, encoding=self.encoding or None, only=only)

    def document(self) -> Document:
        return lay_out(self.markup(), self.sheets)


@dataclass
class ParsedPage:
    """All that is derived from one snapshot."""

    findings: Findings
    text: str
    candidates: list[Candidate]
    words: dict[str, tuple[int, float, int]]
    prominence: dict[str, float]
    terms: bytes
    field_terms: dict[str, bytes]
    """For each text among the findings."""
    links: list[Link]
    refresh: str
    error_page: ErrorPage | None
    rows: list[Row]
    """The meetings of a page that lists several."""
    sheet: Sheet | None
    body: bytes | None
    """What is stored in place of a mail: the same without its addresses."""
    messages: list[Message]
    """Those of a mail or a text that holds several."""
    unread_file: RefusedError | None


def collect_garbage_seldom() -> None:
    """A page is many small objects that die together; the default looks at them again and again."""
    gc.set_threshold(100_000, 5, 20)


def start_worker() -> None:
    """A worker must not outlive a parent that was killed."""

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    collect_garbage_seldom()
    if sys.platform == "linux":
        # Requests, and the thread that holds a theme's lock, go first.
        os.nice(5)
        # A small file may unpack to gigabytes.
        resource = import_module("resource")
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    threading.Thread(target=leave_with_parent, daemon=True).start()


def pasted_to_keep(body: bytes) -> bytes:
    """Pasted text is mostly a mail, in whatever shape the mail program showed it."""
    # Its source needs the headers that say how its parts are encoded.
    if re.match(rb"\s*+(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+)+?(?i:content-type|content-transfer-encoding):", body):
        return without_addresses(body)
    return without_people(body.decode()).encode()


def sheet_urls(raw: RawPage) -> list[str]:
    return linked_sheet_urls(raw.markup(only="base, link, style"))


def parse(raw: RawPage, packed_rules: str, site: str) -> ParsedPage:
    letter = _letter_of(raw)
    markup, reading, findings, thread = _read(raw, letter, packed_rules, site)
    document, links, dictionary = reading.document, find_links(markup), unpack_rules(packed_rules)[0]
    sheet = sheet_rows(reading, dictionary) if raw.format is Format.SHEET else None
    return ParsedPage(
        candidates=candidates_of(reading, dictionary, site),
        findings=findings,
        text=document.text,
        words=count_words(document),
        prominence=prominent_words(document),
        terms=vector_of(f"{document.title}\n{document.text}").tobytes(),
        field_terms={each.text: vector_of(each.text).tobytes() for each in findings.fields if not each.value},
        links=links,
        refresh=find_refresh(markup),
        error_page=find_error_page(markup, document, links),
        rows=sheet.rows if sheet else find_rows(reading, dictionary, findings),
        sheet=sheet,
        body=letter_bytes(letter) if letter and raw.format is Format.MAIL else None,
        messages=thread.messages() if thread else [],
        unread_file=thread.refusal() if thread else None,
    )


def candidates_of(reading: Reading, dictionary: Dictionary, site: str) -> list[Candidate]:
    """A theme with cues knows what it looks for, and learns nothing from templates."""
    if any(entry.cues for entry in dictionary.entries):
        return find_candidates(reading)
    return find_template_candidates(reading, find_name(reading, Dictionary(())), site)


def read(raw: RawPage, packed_rules: str, site: str) -> Findings:
    return _read(raw, _letter_of(raw), packed_rules, site)[2]


def read_calls(raw: RawPage, packed_rules: str, site: str) -> tuple[list[Findings], bool]:
    """The findings of each call on a page, and whether they are the rows of a list."""
    parsed = parse(raw, packed_rules, site)
    rows = [read(raw_of_row(row.html.encode(), raw.url), packed_rules, site) for row in parsed.rows]
    return rows or [parsed.findings], bool(rows)


def raw_of_row(html: bytes, list_url: str) -> RawPage:
    return RawPage(html, list_url, "utf-8")


def addresses_in_sheet(raw: RawPage, packed_rules: str) -> str | None:
    """A sheet as lines of text, unless its rows are calls."""
    document = raw.document()
    if sheet_rows(Reading(document), unpack_rules(packed_rules)[0]).rows:
        return None
    rows = (node for node in document.nodes if node.tag == "tr")
    return "\n".join("\t".join(" ".join(document.words_of(cell.span).split()) for cell in row.children) for row in rows)


def units_of(raw: RawPage, site: str) -> list[Unit]:
    return find_units(Reading(raw.document()), site)


def tokens_of(raw: RawPage) -> Tokens:
    return tokenise(Reading(raw.document()))


def _markup_of(html: str, url: str) -> Markup:
    return Markup(html.encode(errors="replace"), url=url, encoding="utf-8")


def _letter_of(raw: RawPage) -> Letter | None:
    if raw.format is Format.TEXT:
        return Letter("", "", [Part("text/plain", "", text_of(raw.body, raw.encoding))])
    return read_letter(raw.body, raw.encoding) if raw.format is Format.MAIL else None


def _read(
    raw: RawPage, letter: Letter | None, packed_rules: str, site: str
) -> tuple[Markup, Reading, Findings, Thread | None]:
    dictionary, model, vocabularies = unpack_rules(packed_rules)
    find = partial(read_findings, dictionary=dictionary, site=site, model=model, vocabularies=vocabularies)
    markup = _markup_of(letter_html(letter), raw.url) if letter and raw.format is Format.MAIL else raw.markup()
    reading = Reading(lay_out(markup, raw.sheets))
    if letter is None:
        return markup, reading, find(reading), None
    thread = Thread(letter, dictionary, lambda html: find(Reading(lay_out(_markup_of(html, ""), {}))))
    return markup, reading, thread.dated(find(reading), reading.document.text), thread


@lru_cache(maxsize=8)
def unpack_rules(packed_rules: str) -> tuple[Dictionary, Model | None, dict[str, Vocabulary]]:
    entries, learner, grown, weights = json.loads(packed_rules)
    vocabularies = {key: Vocabulary(key, data) for key, data in grown.items()}
    dictionary = Dictionary(map(entry_from_json, entries), load_scorers(weights))
    return dictionary, learner and Model.from_json(learner), vocabularies
