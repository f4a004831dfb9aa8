"""Rewrites what mammoth would drop or misread in a Word file into what it reads (ECMA-376 part 1, 17.3, 17.16)."""

import re

from lxml import etree

from extraction.page.markup import Element

_STORY = re.compile(r"word/(?:document|footnotes|endnotes)\d*\.xml")
_OFF = ("0", "false", "off")
_LOOKS = ("vanish", "strike", "dstrike")
# Furigana from older versions of Word: EQ \* jc2 \o\ad(\s\up 9(かなざわ),金沢)
_RUBY_FIELD = re.compile(r"\s*EQ\b.*?\\s\\up ?\d+\([^()]*\)[,;]([^()]*)\)\s*")

Looks = dict[str, bool]


def as_shown(parts: dict[str, bytes]) -> dict[str, bytes]:
    """The parts with the words that a reader of the printed file sees, and one kind of strike."""
    styles = _styles(_parsed(parts["word/styles.xml"])) if "word/styles.xml" in parts else {}
    return {name: _rewritten(xml, styles) if _STORY.fullmatch(name) else xml for name, xml in parts.items()}


def _parsed(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def _rewritten(xml: bytes, styles: dict[str, Looks]) -> bytes:
    root = _parsed(xml)
    for field in list(root.iter(_name(root, "fldSimple"))):
        _spell_out(field)
    _add_bases_of_ruby_fields(root)
    for run in list(root.iter(_name(root, "r"))):
        _apply_looks(run, styles)
    for ruby in list(root.iter(_name(root, "ruby"))):
        # A base holds runs, so the run around it becomes a mere wrapper.
        etree.strip_elements(ruby, _name(root, "rt"), _name(root, "rubyPr"))
    wrappers = ("ruby", "rubyBase", "fldSimple", "customXml", "dir", "bdo")
    etree.strip_tags(root, *(_name(root, name) for name in wrappers))
    return etree.tostring(root, encoding="utf-8")


def _name(beside: Element, local: str) -> str:
    """A tag's name in the namespace of another element, since strict and transitional files differ in theirs."""
    return f"{{{etree.QName(beside).namespace}}}{local}"


def _value(element: Element, *path: str) -> str | None:
    """The `val` of a descendant: "" if it has none, and None if there is no such element."""
    found = element.find("/".join(_name(element, step) for step in path))
    return None if found is None else found.get(_name(element, "val"), "")


def _own_looks(holder: Element) -> Looks:
    return {look: value not in _OFF for look in _LOOKS if (value := _value(holder, "rPr", look)) is not None}


def _styles(root: Element) -> dict[str, Looks]:
    """Each style's looks by its id, with those that it inherits."""
    by_id = {style.get(_name(root, "styleId"), ""): style for style in root.iter(_name(root, "style"))}

    def looks(key: str | None, depth: int) -> Looks:
        if key is None or key not in by_id or not depth:
            return {}
        return looks(_value(by_id[key], "basedOn"), depth - 1) | _own_looks(by_id[key])

    # The depth ends a circle of styles.
    return {key: looks(key, 10) for key in by_id}


def _apply_looks(run: Element, styles: dict[str, Looks]) -> None:
    paragraph = next(run.iterancestors(_name(run, "p")), run)
    outer = styles.get(_value(paragraph, "pPr", "pStyle") or "", {})
    inner = styles.get(_value(run, "rPr", "rStyle") or "", {})
    # Between styles these two are toggles: set by both, they are off.
    toggled = {look: outer.get(look, False) != inner.get(look, False) for look in ("vanish", "strike")}
    looks = outer | inner | toggled | _own_looks(run)
    if looks["vanish"]:
        # A field's marks stay, so that its end still finds its beginning.
        run[:] = [child for child in run if child.tag in (_name(run, "fldChar"), _name(run, "instrText"))]
    elif looks["strike"] or looks.get("dstrike"):
        if (properties := run.find(_name(run, "rPr"))) is None:
            properties = etree.SubElement(run, _name(run, "rPr"))
        etree.strip_elements(properties, _name(run, "strike"))
        etree.SubElement(properties, _name(run, "strike"))


def _run(beside: Element, child: str, text: str = "", **attributes: str) -> Element:
    run = etree.Element(_name(beside, "r"))
    named = {_name(beside, name): value for name, value in attributes.items()}
    etree.SubElement(run, _name(beside, child), named).text = text
    return run


def _spell_out(field: Element) -> None:
    """A simple field as a complex one, whose result and link mammoth keeps."""
    begin, separate, end = (_run(field, "fldChar", fldCharType=kind) for kind in ("begin", "separate", "end"))
    field[:] = [begin, _run(field, "instrText", field.get(_name(field, "instr"), "")), separate, *field, end]


def _add_bases_of_ruby_fields(root: Element) -> None:
    """Writes out the words of each furigana field. Such a field has no result: they are in its code alone."""
    code = ""
    for mark in list(root.iter(_name(root, "fldChar"), _name(root, "instrText"))):
        if mark.tag == _name(root, "instrText"):
            code = (code + (mark.text or ""))[:500]
            continue
        if mark.get(_name(root, "fldCharType")) == "end" and (ruby := _RUBY_FIELD.fullmatch(code)):
            mark.addnext(_run(root, "t", ruby[1])[0])
        code = ""
