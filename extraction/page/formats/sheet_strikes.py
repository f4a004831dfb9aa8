"""Which of a workbook's cells, and which of a cell's words, are struck out. calamine gives no formatting.

So a mark is put into the text wherever its look changes, and travels with it.
"""

import re
from html import escape

from lxml import etree

from extraction.page.markup import Element

# Unicode keeps these for a program's own use.
STRUCK, CLEAR, AS_CELL = "\ufdd0", "\ufdd1", "\ufdd2"
_MARK = re.compile(f"([{STRUCK}{CLEAR}{AS_CELL}])")
_XLSX_RUN = re.compile(
    rb"<(?:\w++:)?r>\s*+(<(?:\w++:)?rPr>(?:<[^<>]*+(?<=/)>|\s)*+</[\w:]++>)?\s*+<(?:\w++:)?t\b[^<>/]*+>"
)
_XLSX_STRIKE = re.compile(rb"""<(?:\w++:)?strike\b(?!\s++val=["'](?:0|false))""")
_ODS_STYLE = re.compile(rb"<style:style\s([^<>]*+)(?<!/)>((?:<(?!/?style:style[\s>])[^<>]*+>|\s)*+)")
_ODS_SPAN = re.compile(rb"""<text:span\s++text:style-name=["']([^"'<>]*+)["']\s*+>|</text:span>""")


def struck_xlsx_styles(xml: bytes) -> set[bytes]:
    """The numbers of the cell formats whose font is struck."""
    if not _XLSX_STRIKE.search(xml):
        return set()
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    fonts = {str(number) for number, font in enumerate(root.iterfind("{*}fonts/{*}font")) if _is_struck(font)}
    formats = root.iterfind("{*}cellXfs/{*}xf")
    return {b"%d" % number for number, each in enumerate(formats) if each.get("fontId") in fonts}


def _is_struck(font: Element) -> bool:
    return any(strike.get("val") not in ("0", "false") for strike in font.iterfind("{*}strike"))


def with_marked_runs(xml: bytes) -> bytes:
    """A part of an .xlsx with a mark before each run. A run with no properties of its own has its cell's."""

    def marked(run: re.Match[bytes]) -> bytes:
        return run[0] + (AS_CELL if not run[1] else STRUCK if _XLSX_STRIKE.search(run[1]) else CLEAR).encode()

    return _XLSX_RUN.sub(marked, xml)


def ods_strikes(*parts: bytes) -> dict[bytes, bool]:
    """By name, whether each style that says so is struck. A parent comes before its children."""
    strikes: dict[bytes, bool] = {}
    for attributes, properties in (style for xml in parts for style in _ODS_STYLE.findall(xml)):
        name, parent = attribute(attributes, b"style:name"), attribute(attributes, b"style:parent-style-name")
        # LibreOffice may write only one of the two.
        if line := {attribute(properties, b"style:text-line-through-" + each) for each in (b"style", b"type")} - {b""}:
            strikes[name] = b"none" not in line
        elif parent in strikes:
            strikes[name] = strikes[parent]
    return strikes


def with_marked_spans(xml: bytes, strikes: dict[bytes, bool]) -> bytes:
    """A part of an .ods with a mark where each span opens or closes."""

    def marked(tag: re.Match[bytes]) -> bytes:
        return tag[0] + (AS_CELL if tag[1] not in strikes else STRUCK if strikes[tag[1]] else CLEAR).encode()

    return _ODS_SPAN.sub(marked, xml) if any(strikes.values()) else xml


def attribute(tag: bytes, name: bytes) -> bytes:
    found = re.search(rb"""(?<![\w:-])%b\s*+=\s*+["']([^"']*+)""" % name, tag)
    return found[1] if found else b""


def html_of(text: str, *, is_struck: bool) -> str:
    """A cell's marked text as HTML. `is_struck` is the look of the cell itself."""
    parts = _MARK.split(AS_CELL + text)
    html = ""
    for mark, words in zip(parts[1::2], parts[2::2], strict=True):
        is_out = words.strip() and (mark == STRUCK or (mark == AS_CELL and is_struck))
        html += f"<s>{escape(words)}</s>" if is_out else escape(words)
    return "<br>".join(html.replace("</s><s>", "").strip().splitlines())
