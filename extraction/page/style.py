"""The size, weight, strike and display of each element, from tags, <font>, inline styles and stylesheets."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple, cast

from extraction.page.markup import Markup
from extraction.page.stylesheets import Declarations, holds_on_screen, parse_declarations, parse_rules, sheets_in_order

DEFAULT_SIZE = 16.0

_BLOCKS = """address article aside blockquote body button caption center dd details dialog dir div dl dt fieldset
figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main marquee menu nav ol p
plaintext pre section summary table tbody td tfoot th thead tr ul xmp"""
_NEVER_TEXT = """head script style template noscript title iframe object select textarea svg canvas video audio
datalist noembed rt rp"""
_DISPLAY = dict.fromkeys(_BLOCKS.split(), "block")
_NOT_SHOWN = frozenset(_NEVER_TEXT.split())
_SCALE = {"h1": 2.0, "h2": 1.5, "h3": 1.17, "h5": 0.83, "h6": 0.67, "big": 1.2, "small": 0.83, "sub": 0.83, "sup": 0.83}
_BOLD = {"b", "strong", "th", "h1", "h2", "h3", "h4", "h5", "h6"}
_FONT_TAG_SIZES = (10.0, 13.0, 16.0, 18.0, 24.0, 32.0, 48.0)
_NAMED_SIZES = {"xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24, "xx-large": 32}
_PIXELS = {"px": 1.0, "pt": 4 / 3, "pc": 16.0, "in": 96.0, "cm": 37.8, "mm": 3.78, "vw": 12.8, "vh": 8.0, "": 1.0}
_LENGTH = re.compile(r"(?<![\w.])(\d{1,4}(?:\.\d+)?|\.\d+)(px|pt|pc|in|cm|mm|vw|vh|rem|em|%|$)")
_FONT_SIZE = re.compile(r"(?<![\d.])[\d.]++(?:px|pt|r?em|%)|(?:xx?-)?(?:small|large)|medium")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,([^()]*))?\)")


class Style(NamedTuple):
    size: float = DEFAULT_SIZE
    bold: bool = False
    struck: bool = False
    keeps_lines: bool = False
    display: str = "block"
    """block, inline, spaced (an inline box), flex (a block whose children are blocks) or none."""


class Cascade:
    """What the page's CSS declares for each element."""

    def __init__(self, markup: Markup, stored_sheets: Mapping[str, str]) -> None:
        self._declared: dict[int, dict[str, str]] = {}
        self._variables: dict[str, str] = {}
        self._root_size = DEFAULT_SIZE
        self._computed: dict[tuple[str, Style, int], Style] = {}
        # Elements that the same blocks apply to share one table, and so one entry of `_computed`.
        tables: dict[tuple[int, ...], dict[str, str]] = {}
        for element_id, blocks in sorted(_matching_declarations(markup, stored_sheets).items()):
            if (key := tuple(map(id, blocks))) not in tables:
                tables[key] = _winning(blocks)
            self._declared[element_id] = tables[key]
        # Custom properties are nearly always set once, near the root, so one table serves the page.
        for table in reversed(tables.values()):
            self._variables |= {name: value for name, value in table.items() if name[0] == "-"}

    def compute(self, element_id: int, tag: str, attributes: dict[str, str], parent: Style) -> Style:
        declared = self._declared.get(element_id)
        if tag in ("html", "font", "dialog") or "hidden" in attributes:
            return self._compute(declared, tag, attributes, parent)
        # Most elements are like an earlier one in all that decides their style.
        key = tag, parent, id(declared)
        if (style := self._computed.get(key)) is None:
            style = self._computed[key] = self._compute(declared, tag, attributes, parent)
        return style

    def _compute(self, declared: dict[str, str] | None, tag: str, attributes: dict[str, str], parent: Style) -> Style:
        if tag in _NOT_SHOWN:
            return parent._replace(display="none")
        size = _font_tag_size(attributes, parent.size) if tag == "font" else parent.size * _SCALE.get(tag, 1.0)
        bold = parent.bold or tag in _BOLD
        struck = parent.struck or tag in ("s", "strike", "del")
        keeps_lines = parent.keeps_lines or tag in ("pre", "xmp", "listing", "plaintext")
        closed = "hidden" in attributes or (tag == "dialog" and "open" not in attributes)
        display = "none" if closed else _DISPLAY.get(tag, "inline")
        if declared:
            size = self._size(self._value(declared, "font-size"), parent.size) or size
            bold = _is_bold(self._value(declared, "font-weight"), inherited=parent.bold, default=bold)
            struck = struck or "line-through" in declared.get("text-decoration", "")
            if "white-space" in declared:
                keeps_lines = declared["white-space"].startswith(("pre", "break-spaces"))
            display = "none" if closed else _display(self._value(declared, "display"), display)
            if display in ("inline", "spaced") and declared.get("float") in ("left", "right"):
                display = "spaced"
        if parent.display == "flex" and display in ("inline", "spaced"):
            display = "block"
        if tag == "html":
            self._root_size = size
        return Style(size, bold, struck, keeps_lines, display)

    def _value(self, declared: dict[str, str], name: str) -> str:
        value = declared.get(name, "")
        for _ in range(3):
            if "var(" not in value or len(value) > 500:
                break
            value = _VARIABLE.sub(lambda match: self._variables.get(match[1], match[2] or "").strip(), value)
        return value

    def _size(self, value: str, inherited: float) -> float | None:
        if value in _NAMED_SIZES:
            return _NAMED_SIZES[value]
        if relative := {"inherit": 1.0, "larger": 1.2, "smaller": 0.83}.get(value):
            return inherited * relative
        units = _PIXELS | {"em": inherited, "%": inherited / 100, "rem": self._root_size}
        lengths = [float(number) * units[unit] for number, unit in _LENGTH.findall(value)]
        if not lengths:
            return None
        # On a desktop, clamp() is near its upper bound, and calc() is nearly always a sum.
        return min(
            lengths[-1] if value.startswith("clamp") else min(lengths) if value[:3] == "min" else sum(lengths), 200
        )


def _matching_declarations(markup: Markup, stored_sheets: Mapping[str, str]) -> dict[int, list[Declarations]]:
    """Each element's declaration blocks, weakest first."""
    named: dict[str, list[int]] = defaultdict(list)
    inline: dict[int, str] = {}
    for element_id, element in enumerate(markup.elements):
        for attribute, value in cast("list[tuple[str, str]]", element.items()):
            if attribute == "class":
                for name in value.split():
                    named[f".{name}"].append(element_id)
            elif attribute == "id" and value:
                named[f"#{value}"].append(element_id)
            elif attribute == "style":
                inline[element_id] = value
    present = set(named)
    rules = [
        rule
        for sheet in sheets_in_order(markup, stored_sheets)
        if all(map(holds_on_screen, sheet.media))
        for rule in parse_rules(sheet.css)
        if rule.needs <= present
    ]
    blocks: dict[int, list[Declarations]] = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: rule.specificity):
        for element_id in named[rule.selector] if rule.selector in rule.needs else markup.select(rule.selector):
            blocks[element_id].append(rule.declarations)
    parsed = {style: parse_declarations(style) for style in set(inline.values())}
    for element_id, style in inline.items():
        blocks[element_id].append(parsed[style])
    return blocks


def _winning(blocks: list[Declarations]) -> dict[str, str]:
    """Each property's value: the last that is !important, or else the last."""
    declared = [each for block in blocks for each in _longhands(block).items()]
    return {name: value for name, (value, _) in sorted(declared, key=lambda each: each[1][1])}


def _longhands(block: Declarations) -> Declarations:
    if "font" not in block:
        return block
    font, important = block["font"]
    size = _FONT_SIZE.search(font)
    weight = "inherit" if font == "inherit" else "bold" if re.search(r"\b(?:bold|[6-9]00)\b", font) else "normal"
    return {"font-size": (size[0] if size else "inherit", important), "font-weight": (weight, important)} | block


def _font_tag_size(attributes: dict[str, str], inherited: float) -> float:
    match = re.match(r"\s*([+-]?)(\d)", attributes.get("size", ""))
    if not match:
        return inherited
    step = int(match[1] + match[2]) + (3 if match[1] else 0)
    return _FONT_TAG_SIZES[min(max(step, 1), 7) - 1]


def _is_bold(weight: str, *, inherited: bool, default: bool) -> bool:
    if re.fullmatch(r"[0-9]{3}", weight):
        return int(weight) >= 600
    return {"bold": True, "bolder": True, "normal": False, "lighter": False, "inherit": inherited}.get(weight, default)


def _display(value: str, default: str) -> str:
    if value in ("none", "inline"):
        return value
    if value.startswith("inline"):
        return "spaced"
    if value.endswith(("flex", "grid")):
        return "flex"
    return "block" if value.startswith(("block", "table", "list-item", "flow")) else default
