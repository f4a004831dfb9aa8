"""A page's stylesheets: which it asks for, and the few rules in them that change how its text reads.

A full CSS tokeniser costs several times the rest of reading a page, so rules are cut at their braces.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from extraction.page.markup import Element, Markup, join_url

SCREEN_WIDTH = 1280
MAX_IMPORT_DEPTH = 4
_SHEETS_KEPT = 512

_PROPERTY = re.compile(
    r";\s*(font-size|font-weight|font|text-decoration|text-decoration-line|display|white-space|float"
    r"|position|opacity|visibility|--[\w-]+)\s*:([^;]*)"
)
# An escaped quote opens no string: each of many would be followed to the end of the line.
_STRING = r"""(?<!\\)"(?:[^"\\\n]|\\.)*+"|(?<!\\)'(?:[^'\\\n]|\\.)*+'"""
_COMMENT = re.compile(rf"((?:[^\"'/<-]++|-(?!->)|{_STRING}|/(?!\*))++)|/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_UP_TO_BRACE = rf"((?:[^{{}}\"']++|{_STRING}|[\"'])*+)"
# A whole rule with no rules inside it, or else the text up to one brace.
_PIECE = re.compile(rf"{_UP_TO_BRACE}(?:\{{{_UP_TO_BRACE}\}}|([{{}}]|\Z))")
_IMPORT = re.compile(
    r"""@import\s*(?:url\(\s*)?(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"');]+))\s*\)?([^;{}\n]*);?""",
    re.I,
)
_TOP_LEVEL_COMMA = re.compile(r"(?:[^,\\(\[]++|\\.|\([^()]*\)|\[[^\]]*+\]?|[^,])+")
_STATE_OR_PSEUDO_ELEMENT = re.compile(r"::|:(?:hover|focus|active|visited|target|before|after|first-l|-)")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\]]{0,500}+\]")
_CLASS_OR_ID = re.compile(r"[.#](?:[\w-]++|\\.)+")
_PSEUDO_CLASS = re.compile(r":(?!not|where|is)")
_TAG = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")
_WIDTH = re.compile(r"(min|max)-width\s*:\s*([\d.]+)(px|r?em)|width\s*([<>])=?\s*([\d.]+)(px|r?em)")

Declarations = dict[str, tuple[str, bool]]
"""Property to its value, and whether that is !important."""


@dataclass(frozen=True, slots=True)
class Sheet:
    css: str
    url: str
    media: tuple[str, ...] = ()


class Rule(NamedTuple):
    selector: str
    needs: frozenset[str]
    """Classes and ids without which the selector cannot match."""
    declarations: Declarations

    @property
    def specificity(self) -> tuple[int, int, int]:
        selector = self.selector
        classes = selector.count(".") + selector.count("[") + len(_PSEUDO_CLASS.findall(selector))
        tags = len(_TAG.findall(_outside_arguments(selector)))
        return (0, 0, 0) if selector.startswith(":where(") else (selector.count("#"), classes, tags)


def linked_sheet_urls(markup: Markup) -> list[str]:
    """The stylesheets that the page itself names, by <link> or by @import in a <style>."""
    urls = []
    for element in markup.root.iter("link", "style"):
        if element.tag == "style":
            urls += imported_urls(element.text or "", markup.base_url)
        elif _is_sheet_link(element):
            urls.append(join_url(markup.base_url, element.get("href", "")))
    return [url for url in dict.fromkeys(urls) if url]


def imported_urls(css: str, base_url: str) -> list[str]:
    return [url for url, _ in _imports(css, base_url)]


def sheets_in_order(markup: Markup, stored: Mapping[str, str]) -> list[Sheet]:
    """Every sheet that applies, imports before their importer, with the @import rules taken out."""
    sheets: list[Sheet] = []
    seen: set[str] = set()

    def add(css: str, url: str, media: tuple[str, ...]) -> None:
        for imported, condition in _imports(css, url):
            add_stored(imported, (*media, condition))
        sheets.append(Sheet(_without_imports(css), url, tuple(filter(None, media))))

    def add_stored(url: str, media: tuple[str, ...]) -> None:
        if url in stored and url not in seen and len(media) <= MAX_IMPORT_DEPTH + 1:
            seen.add(url)
            add(stored[url], url, media)

    for element in markup.root.iter("link", "style"):
        # <link media=print onload="this.media='all'"> is a way to load a screen sheet late.
        media = "" if element.get("onload") else element.get("media", "").strip()
        if element.tag == "style":
            add(element.text or "", markup.base_url, (media,))
        elif _is_sheet_link(element):
            add_stored(join_url(markup.base_url, element.get("href", "")), (media,))
    return sheets


@lru_cache(maxsize=_SHEETS_KEPT)
def holds_on_screen(media: str) -> bool:
    """Whether a media query list holds in a desktop window with the light theme."""
    return any(_query_holds(query.strip()) for query in media.lower().split(","))


def parse_declarations(block: str) -> Declarations:
    found: Declarations = {}
    for name, value in _PROPERTY.findall(f";{block.lower()}"):
        value, _, priority = value.partition("!")
        found["text-decoration" if name == "text-decoration-line" else name] = value.strip(), bool(priority)
    return found


@lru_cache(maxsize=_SHEETS_KEPT)
def parse_rules(css: str) -> tuple[Rule, ...]:
    rules = []
    for selectors, block in _style_blocks(css):
        if declarations := parse_declarations(block):
            for selector in _TOP_LEVEL_COMMA.findall(selectors):
                if not _STATE_OR_PSEUDO_ELEMENT.search(selector):
                    rules.append(_rule(selector.strip(), declarations))
    return tuple(rules)


def _is_sheet_link(element: Element) -> bool:
    relations = element.get("rel", "").lower().split()
    preloaded = "preload" in relations and element.get("as") == "style"
    return bool(element.get("href")) and "alternate" not in relations and ("stylesheet" in relations or preloaded)


@lru_cache(maxsize=_SHEETS_KEPT)
def _without_comments(css: str) -> str:
    has_comment = "/*" in css or "<!--" in css or "-->" in css
    return _COMMENT.sub(lambda match: match[1] or "", css) if has_comment else css


@lru_cache(maxsize=_SHEETS_KEPT)
def _without_imports(css: str) -> str:
    return _IMPORT.sub("", _without_comments(css)) if "@import" in css else _without_comments(css)


def _imports(css: str, base_url: str) -> Iterator[tuple[str, str]]:
    if "@import" in css:
        for match in _IMPORT.finditer(_without_comments(css)):
            yield join_url(base_url, match[1] or match[2] or match[3] or ""), match[4].strip()


def _style_blocks(css: str) -> Iterator[tuple[str, str]]:
    """Selectors and declarations of the rules that apply on a desktop screen."""
    # For each open block: its prelude, whether it applies, and whether rules directly inside it do.
    open_blocks = [("@", True, True)]
    for text, block, brace in _PIECE.findall(css):
        if brace != "}":
            prelude = text.rpartition(";")[2].strip()
            is_at_rule, applies = prelude.startswith("@"), open_blocks[-1][2]
            if brace:
                open_blocks.append((prelude, applies, applies and is_at_rule and _at_rule_applies(prelude)))
            elif block and applies and not is_at_rule:
                yield prelude, block
        elif len(open_blocks) > 1:
            prelude, applies, _ = open_blocks.pop()
            if applies and not prelude.startswith("@"):
                yield prelude, text


def _at_rule_applies(prelude: str) -> bool:
    if prelude.startswith("@media"):
        return holds_on_screen(prelude.removeprefix("@media"))
    return prelude.startswith(("@layer", "@supports (", "@supports("))


def _query_holds(query: str) -> bool:
    if query.startswith("not "):
        return not _query_holds(query[4:])
    if re.search(r"print|speech|handheld|dark|portrait|reduce|max-(?:device|height)|-ms-|forced", query):
        return False
    for bound, number, unit, sign, other_number, other_unit in _WIDTH.findall(query):
        digits = re.match(r"\d*", number or other_number)
        pixels = int(digits[0][:6] or 0 if digits else 0) * (1 if "px" in (unit, other_unit) else 16)
        if (pixels > SCREEN_WIDTH) if bound == "min" or sign == ">" else (pixels < SCREEN_WIDTH):
            return False
    return True


def _rule(selector: str, declarations: Declarations) -> Rule:
    names = _CLASS_OR_ID.findall(_outside_arguments(selector))
    return Rule(selector, frozenset([name.replace("\\", "") for name in names]), declarations)


def _outside_arguments(selector: str) -> str:
    if "\\" in selector:
        return selector.partition(":not")[0]
    return _ARGUMENTS.sub("", _ARGUMENTS.sub("", selector)) if "(" in selector or "[" in selector else selector
