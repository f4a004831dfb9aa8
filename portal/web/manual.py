"""The manual as web pages. A portal may be offline, so it serves README.md and docs/ itself."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.urls import reverse
from markdown_it import MarkdownIt
from markdown_it.token import Token

# Both lie beside static/, in a checkout and in a wheel.
ROOT = Path(settings.STATICFILES_DIRS[0]).parent
DOCS = ROOT / "docs"
FRONT_PAGE = "README"

# By a screen's URL name, its help page and the anchor of an English heading. Other screens link to the guide.
HELP_FOR = {
    "home": "guide#find-calls-that-suit-you",
    "theme": "guide#find-calls-that-suit-you",
    "viewer": "guide#read-a-call",
    "merged": "guide#compare-calls",
    "similar": "guide#compare-calls",
    "add": "guide#add-calls",
    "add_by_hand": "guide#add-calls",
    "jobs": "guide#add-calls",
    "job": "guide#add-calls",
    "aside": "guide#add-calls",
    "new_theme": "walk-through-subject",
    "watching": "guide#keep-up-with-deadlines",
    "review": "guide#correct-a-value",
    "record_pages": "records#mending-by-hand",
    "catalogues": "planning#the-catalogue",
    "compare": "planning#compare",
    "venues": "walk-through-plan",
    "plans": "planning#a-plan",
    "plan": "planning#a-plan",
    "second_reader": "second-reader",
    "account": "guide#your-account",
    "invite": "deployment#members",
    "sign_in": "troubleshooting#i-cannot-sign-in",
    "auth_user_changelist": "deployment#who-sees-what",
    "attrdict_theme_changelist": "dictionary",
    "attrdict_attribute_changelist": "dictionary",
    "attrdict_attribute_change": "dictionary#how-a-label-finds-its-attribute",
    "teach_grownvalue_changelist": "dictionary#growing-values",
}

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@dataclass(frozen=True)
class ManualPage:
    title: str
    html: str
    language: str


def help_address(url_name: str | None) -> str:
    """Returns the address of a screen's help."""
    name, mark, anchor = HELP_FOR.get(url_name or "", "guide").partition("#")
    return _address(name) + mark + anchor


def read_page(name: str, language: str) -> ManualPage | None:
    """Returns the page in that language if it has been translated, else in English. None if there is no such page."""
    original = _file(name, "en")
    path = next((each for each in (_file(name, language), original) if each.is_file()), None)
    if path is None:
        return None
    tokens = _MARKDOWN.parse(path.read_text("utf-8"))
    headings = _headings(tokens)
    for (opening, _words), anchor in zip(headings, _anchors(tokens), strict=True):
        opening.attrSet("id", anchor)
    if path != original and original.is_file():
        _add_english_anchors(tokens, _anchors(_MARKDOWN.parse(original.read_text("utf-8"))))
    for token in tokens:
        if token.type in ("table_open", "fence"):
            # What scrolls sideways on a phone must be in reach of a keyboard.
            token.attrSet("tabindex", "0")
        _turn_links_into_addresses(token.children or [], path)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return ManualPage(_text(headings[0][1]) if headings else name, html, _language_of(path))


def _file(name: str, language: str) -> Path:
    if language != "en":
        return DOCS / language / f"{name}.md"
    return (ROOT if name == FRONT_PAGE else DOCS) / f"{name}.md"


def _language_of(path: Path) -> str:
    return "ja" if path.parent == DOCS / "ja" else "en"


def _address(name: str) -> str:
    return reverse("help") if name == FRONT_PAGE else reverse("help", args=[name])


def _headings(tokens: list[Token]) -> list[tuple[Token, Token]]:
    """Returns each heading's opening tag and its words."""
    return [(token, tokens[at + 1]) for at, token in enumerate(tokens) if token.type == "heading_open"]


def _text(words: Token) -> str:
    return "".join(child.content for child in words.children or [])


def _anchors(tokens: list[Token]) -> list[str]:
    """Returns the headings' anchors as GitHub makes them, so that the same links work in both places."""
    plain = [re.sub(r"[^\w -]", "", _text(words).lower()).replace(" ", "-") for _, words in _headings(tokens)]
    return [f"{each}-{before}" if (before := plain[:at].count(each)) else each for at, each in enumerate(plain)]


def _add_english_anchors(translation: list[Token], english: list[str]) -> None:
    """Gives a translation with as many headings the original's anchors too, since screens link to those."""
    headings, own = _headings(translation), _anchors(translation)
    if len(headings) == len(english):
        for (_opening, words), anchor in zip(headings, english, strict=True):
            if anchor not in own:
                marker = [Token("span_open", "span", 1, attrs={"id": anchor}), Token("span_close", "span", -1)]
                words.children = [*marker, *(words.children or [])]


def _turn_links_into_addresses(words: list[Token], page: Path) -> None:
    """Makes links between files lead to the portal's pages. A link to a file that is not served becomes plain words."""
    is_dead = False
    for token in words:
        if token.type == "image":
            token.attrSet("src", _served_at(str(token.attrs["src"]), page) or "")
        elif token.type == "link_open":
            address = _served_at(str(token.attrs["href"]), page)
            token.attrSet("href", address or "")
            token.hidden = is_dead = address is None
        elif token.type == "link_close":
            token.hidden = is_dead


def _served_at(link: str, page: Path) -> str | None:
    parts = urlsplit(link)
    if parts.scheme or not parts.path:
        return link
    target = (page.parent / unquote(parts.path)).resolve()
    if target.suffix in (".png", ".csv", ".html") and target.is_relative_to(DOCS):
        return reverse("help_file", args=[target.relative_to(DOCS).as_posix()])
    language = _language_of(target)
    if target != _file(target.stem, language):
        return None
    # A link to or from a translation means that very file, whatever the browser prefers.
    query = f"?language={language}" if "ja" in (language, _language_of(page)) else ""
    return _address(target.stem) + query + (f"#{parts.fragment}" if parts.fragment else "")
