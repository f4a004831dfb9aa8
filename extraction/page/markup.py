"""Bytes to an element tree, as a browser would build it. The only module that knows the HTML parser."""

import re
import unicodedata
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin

import turbohtml
import turbohtml.detect
from lxml import etree

Element = etree._Element

MAX_DEPTH = 400
MAX_ELEMENTS = 300_000

_is_xml_name = lru_cache(maxsize=1024)(re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*").fullmatch)
_NOT_IN_DOCTYPE = re.compile("[^A-Za-z0-9 ./:-]")
_COMBINING = re.compile("[\u0300-\u036f\u3099\u309a]")
_DECOMPOSED = re.compile(f".{_COMBINING.pattern}+")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class TooDeepError(ValueError):
    """Elements nest deeper than MAX_DEPTH."""


class TooManyElementsError(ValueError):
    """The page has more than MAX_ELEMENTS."""


def decode(data: bytes) -> str:
    """Text other than HTML, in the encoding that its bytes suggest."""
    return data.decode(turbohtml.detect.detect(data).codec or "utf-8", "replace").removeprefix("\ufeff")


def is_encoding(label: str) -> bool:
    try:
        return bool(turbohtml.parse(b"", encoding=label).encoding)
    except (LookupError, ValueError):
        return False


def join_url(base: str, reference: str) -> str:
    """The absolute form of a reference, or nothing where it is malformed, as `http://[` is."""
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        return ""


class Markup:
    """A parsed page. An element's id is its index in `elements`, and is the same on every parse."""

    def __init__(self, body: bytes, *, url: str = "", encoding: str | None = None, only: str = "") -> None:
        """With `only`, a selector, the tree holds just the elements that match, which is far quicker."""
        # With scripting on, a tag left open in <noscript> cannot swallow the page.
        self._parsed = turbohtml.parse(
            body,
            encoding=encoding,
            detect_encoding=True,
            positions=False,
            scripting=True,
            allow_declarative_shadow_roots=False,
        )
        self.elements: list[Element] = []
        self._ids: dict[turbohtml.Element, int] = {}
        assert self._parsed.root is not None
        self.root = etree.Element("html") if only else self._convert(self._parsed.root, None, 0)
        for found in self._parsed.select(only) if only else ():
            self._convert(found, self.root, 1)
        self.url = url
        base = self.root.find(".//base[@href]")
        self.base_url = url if base is None else join_url(url, base.get("href", "")) or url

    def select(self, selector: str) -> list[int]:
        """Ids of the elements that match; none for a selector that a browser would reject too."""
        try:
            return [self._ids[found] for found in self._parsed.select(selector) if found in self._ids]
        except turbohtml.SelectorSyntaxError:
            return []

    @property
    def doctype(self) -> str:
        """The page's doctype, cleaned. It decides whether a browser lays the page out in quirks mode."""
        found = next((child for child in self._parsed.children if isinstance(child, turbohtml.Doctype)), None)
        if found is None:
            return ""
        if not found.public_id:
            return "<!DOCTYPE html>"
        ids = (f'"{_NOT_IN_DOCTYPE.sub("", part)}"' for part in (found.public_id, found.system_id) if part)
        return f"<!DOCTYPE html PUBLIC {' '.join(ids)}>"

    def json_ld(self) -> list[Any]:
        return self._parsed.json_ld()

    def _convert(self, source: turbohtml.Element, parent: Element | None, depth: int) -> Element:
        if depth > MAX_DEPTH:
            raise TooDeepError
        if len(self.elements) >= MAX_ELEMENTS:
            raise TooManyElementsError
        # Word's <o:p> is not an XML name; browsers show an unknown element as they show a span.
        tag = source.tag if _is_xml_name(source.tag) else "span"
        element = etree.Element(tag) if parent is None else etree.SubElement(parent, tag)
        for name, value in source.attrs.items():
            if _is_xml_name(name):
                element.set(name, _xml_text(" ".join(value) if isinstance(value, list) else value or ""))
        self._ids[source] = len(self.elements)
        self.elements.append(element)
        last: Element | None = None
        texts: list[str] = []
        for child in source.children:
            if isinstance(child, turbohtml.Text):
                texts.append(child.text)
            elif isinstance(child, turbohtml.Element):
                if texts:
                    _attach(texts, element, last)
                last = self._convert(child, element, depth + 1)
        if texts:
            _attach(texts, element, last)
        return element


def _attach(texts: list[str], parent: Element, last_child: Element | None) -> None:
    text = "".join(texts)
    if text.strip(" \t\n"):
        text = _xml_text(text)
        # Text pasted on a Mac may have its accents and voicing marks apart.
        if not text.isascii() and _COMBINING.search(text):
            text = _DECOMPOSED.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)
    if last_child is None:
        parent.text = text
    else:
        last_child.tail = text
    texts.clear()


def _xml_text(text: str) -> str:
    return text if text.isprintable() else _NOT_XML.sub("", text).replace("\f", " ")
