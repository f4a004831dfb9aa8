"""Lays an element tree out as a Document."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import cast

from extraction.page.document import Block, Document, Node, Run, SourcePosition
from extraction.page.markup import Element, Markup
from extraction.page.reveal import is_revealed, text_length
from extraction.page.style import Cascade, Style
from extraction.page.words import UNSEEN

_SPACES = re.compile(r"[\t\r\n][ \t\r\n]*| [ \t\r\n]+")
_INVISIBLE = " \t\r\n\xa0\u3000\u200b\ufeff"
# A line break in the source between two Japanese characters is not a space to a reader.
_JAPANESE_WRAP = re.compile(r"(?<=[\u3001-\u9fff，．]) *\n[ \t\r\n]*(?=[\u3001-\u9fff])")
_UNSEEN = re.compile(f"[{UNSEEN}]")
# Plain text is struck out by a stroke after each character.
_STROKED = re.compile("((?:.\u0336)+)")
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_HEADING_TAGS = (*_HEADING_LEVELS, "th", "dt")
_CHROME_TAGS = {"nav": "nav", "footer": "footer", "aside": "aside"}
_CHROME_ROLES = {"navigation": "nav", "menu": "nav", "contentinfo": "footer", "complementary": "aside"}
_CHROME_NAME = re.compile(
    r"(?:^| )(?:site|main|page|global|top|g)?[_-]?"
    r"(?:(?P<nav>nav|navbar|navi|navigation|menu|breadcrumbs?|toc|dropdown-menu)|(?P<footer>footer|copyright)"
    r"|(?P<aside>sidebar|comments|comment-list))(?= |$)"
)


def lay_out(markup: Markup, sheets: Mapping[str, str] | None = None) -> Document:
    """`sheets` holds the text of linked stylesheets, by absolute URL."""
    return Layout(markup, Cascade(markup, sheets or {})).document


class Layout:
    """One walk over the tree. `revealed` lists hidden elements that were read as shown."""

    def __init__(self, markup: Markup, cascade: Cascade) -> None:
        self.revealed: list[Element] = []
        self._cascade = cascade
        self._ids = {element: element_id for element_id, element in enumerate(markup.elements)}
        self._page_length = text_length(markup.root)
        links = markup.root.iter("a", "button")
        self._jumps = {href[1:] for link in links if (href := link.get("href", "")).startswith("#")}
        self._parts: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []
        self._nodes: list[Node] = []
        self._runs: list[Run] = []
        self._after_gap = True
        self._unstarted: list[Node] = []
        self._boxes: list[Node] = []
        self._visit(markup.root, None, Style(), linked=False)
        title = markup.root.find("head/title")
        metas = markup.root.iter("meta")
        self.document = Document(
            text="".join(self._parts),
            blocks=self._blocks,
            nodes=self._nodes,
            title=" ".join(_UNSEEN.sub("", title.text or "").split()) if title is not None else "",
            meta={(m.get("property") or m.get("name") or "").lower(): m.get("content", "").strip() for m in metas},
            json_ld=markup.json_ld(),
            base_url=markup.base_url,
        )

    def _visit(self, element: Element, parent: Node | None, inherited: Style, *, linked: bool) -> None:
        element_id, tag = self._ids[element], str(element.tag)
        attributes = cast("dict[str, str]", dict(element.items()))
        style = self._cascade.compute(element_id, tag, attributes, inherited)
        if style.display == "none":
            if tag in ("head", "script", "style", "noscript") or not is_revealed(
                element, self._page_length, self._jumps
            ):
                return
            self.revealed.append(element)
            style = style._replace(display="block")
        if tag == "br":
            self._break_line()
            return
        node = Node(element_id, tag, attributes, parent, self._length)
        if parent:
            parent.children.append(node)
            node.chrome, node.heading_level = parent.chrome, _HEADING_LEVELS.get(tag, parent.heading_level)
        if not node.chrome and (attributes or tag in _CHROME_TAGS):
            node.chrome = self._chrome(element, attributes)
        self._nodes.append(node)
        is_box = style.display in ("block", "flex") or parent is None
        if is_box:
            self._end_paragraph()
            self._boxes.append(node)
        elif style.display == "spaced":
            self._add_space()
        self._unstarted.append(node)
        linked = linked or (tag == "a" and "href" in attributes)
        text = _heading_alt_text(element) if tag == "img" else element.text
        if text:
            self._write(text, node, style, linked, element_id, in_tail=False)
        for child in element:
            self._visit(child, node, style, linked=linked)
            if tail := child.tail:
                self._write(tail, node, style, linked, self._ids[child], in_tail=True)
        if is_box:
            self._end_paragraph()
            self._boxes.pop()
        elif style.display == "spaced":
            self._add_space()
        if self._unstarted and self._unstarted[-1] is node:
            self._unstarted.pop()
            node.end = node.start = self._length
        else:
            node.end = max(self._runs[-1].end if self._runs else self._blocks[-1].end, node.start)

    def _end_paragraph(self) -> None:
        if self._runs:
            self._end_line()
        self._after_gap = True

    def _break_line(self) -> None:
        is_blank = not self._runs
        if self._runs:
            self._end_line()
        self._after_gap = is_blank

    def _add_space(self) -> None:
        if self._runs and not self._parts[-1].endswith(" "):
            self._parts[-1] += " "
            self._length += 1
            self._runs[-1].end += 1

    def _chrome(self, element: Element, attributes: dict[str, str]) -> str:
        """Which part of the site's frame the element is, such as "nav", or "" if it is content."""
        kind = _CHROME_TAGS.get(str(element.tag)) or _CHROME_ROLES.get(attributes.get("role", ""))
        named = None if kind else _chrome_named(attributes.get("class", ""), attributes.get("id", ""))
        if not (kind := kind or named):
            return ""
        length = text_length(element)
        # A box of class "menu" with few links may hold the dates, so it counts only as an aside.
        if named == "nav" and sum(map(text_length, element.iter("a"))) < 0.3 * length:
            kind = "aside"
        # An unclosed <nav> swallows the page.
        return kind if length < 0.6 * self._page_length else ""

    def _write(self, raw: str, node: Node, style: Style, linked: bool, element_id: int, in_tail: bool) -> None:
        if not style.keeps_lines and "\u0336" not in raw:
            if self._runs or not raw.isspace():
                self._add_run(raw, node, style, linked, SourcePosition(element_id, in_tail, 0))
            return
        offset = 0
        for number, line in enumerate(raw.split("\n") if style.keeps_lines else [raw]):
            if number:
                self._break_line()
            for index, piece in enumerate(_STROKED.split(line) if "\u0336" in line else [line]):
                own = style._replace(struck=True) if index % 2 else style
                self._add_run(piece, node, own, linked, SourcePosition(element_id, in_tail, offset))
                offset += len(piece)
            offset += 1

    def _add_run(self, text: str, node: Node, style: Style, linked: bool, origin: SourcePosition) -> None:
        text = text if text.isascii() else _UNSEEN.sub("", text)
        text = text.replace("\t", "  ") if style.keeps_lines else _collapsed(text)
        if not self._runs:
            text = text.lstrip() if text.strip(_INVISIBLE) else ""
        elif not style.keeps_lines and self._parts[-1].endswith(" "):
            text = text.lstrip(" ")
        if text:
            while self._unstarted:
                self._unstarted.pop().start = self._length
            self._runs.append(Run(self._length, self._length + len(text), style, node, linked, origin))
            self._parts.append(text)
            self._length += len(text)

    def _end_line(self) -> None:
        start = self._runs[0].start
        line = "".join(self._parts[-len(self._runs) :])
        end = start + len(line.rstrip(_INVISIBLE))
        self._blocks.append(Block(len(self._blocks), start, end, self._boxes[-1], self._runs, self._after_gap))
        self._parts.append("\n")
        self._length += 1
        self._runs = []


def _heading_alt_text(image: Element) -> str:
    """The alt text of an image that is a heading's only content, as in <h2><img alt="Venue"></h2>."""
    alt = image.get("alt", "")
    heading = next(image.iterancestors(*_HEADING_TAGS), None) if 1 < len(alt) < 80 else None
    return alt if heading is not None and not text_length(heading) else ""


def _collapsed(line: str) -> str:
    if line.isprintable() and "  " not in line:
        return line
    return _SPACES.sub(" ", line if line.isascii() or "\n" not in line else _JAPANESE_WRAP.sub("", line))


@lru_cache(maxsize=4096)
def _chrome_named(classes: str, own_id: str) -> str | None:
    named = _CHROME_NAME.search(f"{classes} {own_id}".lower())
    return named.lastgroup if named else None
