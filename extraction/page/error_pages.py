"""Recognises a reply that is not the page that was asked for."""

import re
from enum import StrEnum

from extraction.page.document import Document
from extraction.page.links import Link
from extraction.page.markup import Markup

_BLOCKED = re.compile(
    r"(?i)just a moment\.\.\.|checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human|attention required!"
    r"|access denied|are you a robot|not a bot|complete the (?:captcha"
    r"|security check)|アクセスが(?:拒否|制限)されました"
)
_PARKED = re.compile(
    r"(?i)domain(?: name)?(?: \S+)? (?:is|may be) for sale|buy this domain"
    r"|domain(?: name)? (?:has|is) (?:expired|parked)"
    r"|parked (?:free|domain|by)|account (?:has been )?suspended"
    r"|このドメインは.{0,30}(?:販売|売り出|取得されて|有効期限)"
    r"|welcome to nginx|apache2? .{0,20}default page"
)
_GONE = re.compile(r"(?i)^\W*(?:error )?404\b|^(?:page|site|file) not found|ページが見つかりません")
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?i)(?:enable|requires?|need|turn on)\W+(?:\w+\W+){0,3}javascript|javascript.{0,12}有効"
)
_SHORT_PAGE = 1500


class ErrorPage(StrEnum):
    BLOCKED = "blocked"
    PARKED = "parked"
    GONE = "gone"
    NEEDS_SCRIPTS = "needs scripts"
    EMPTY = "empty"


def find_error_page(markup: Markup, document: Document, links: list[Link]) -> ErrorPage | None:
    """The kind of error page, if any. Long pages are skipped, since an article may quote "Access denied"."""
    if len(document.text) > _SHORT_PAGE:
        return None
    words = f"{document.title}\n{document.text}"
    for error_page, pattern in ((ErrorPage.BLOCKED, _BLOCKED), (ErrorPage.PARKED, _PARKED), (ErrorPage.GONE, _GONE)):
        if pattern.search(words):
            return error_page
    if any(link.embedded for link in links) or any(
        link.text for link in links if not _ASKS_FOR_SCRIPTS.search(link.text)
    ):
        return None
    has_scripts = next(markup.root.iter("script"), None) is not None
    if has_scripts and (len(document.text) < 40 or (len(document.text) < 200 and _ASKS_FOR_SCRIPTS.search(words))):
        return ErrorPage.NEEDS_SCRIPTS
    return None if document.text.strip() else ErrorPage.EMPTY
