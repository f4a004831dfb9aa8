"""Recognises a reply that is not the page that was asked for."""

import re
import unicodedata
from enum import StrEnum
from itertools import accumulate

from extraction.page.document import Block, Document
from extraction.page.links import Link
from extraction.page.markup import Markup
from extraction.page.script_signs import says_loading

_BLOCKED = re.compile(
    r"(?i)just a moment\.\.\.|checking your browser|verify(?:ing)? (?:that )?you are (?:a )?human|attention required!"
    r"|access denied|are you a robot|not a bot|complete the (?:captcha"
    r"|security check)|アクセスが(?:拒否|制限)されました"
)
_PARKED = re.compile(
    r"(?i)domain(?: name)?(?: \S+)? (?:is|may be|might be) (?:now |currently )?(?:available |listed |up )?for "
    r"(?:sale|purchase|auction)"
    r"|(?:buy|purchase|get|bid on|renew|(?:inquire|enquire) about|offer (?:on|for)) this domain"
    r"|\w\.[a-z]{2,20} (?:(?:is|may be) (?:available |up )?for (?:sale|purchase)|has expired|is parked)"
    r"|(?:this (?:web ?)?site is|premium domain|^domain(?: name)?) for sale"
    r"|domain(?: name| registration)?(?: \S+)? (?:has|is) (?:been )?(?:expired|parked|suspended|pending renewal)"
    r"|(?:this|^) ?domain(?: name)? expired|parked (?:free|domain|by)|(?:page|site) is parked|^domain parking$"
    r"|domain(?: name)? (?:has|was|is) (?:just |recently |been |already ){1,3}registered"
    r"|(?:this|^|hosting) ?(?:account|(?:web ?)?site|blog) (?:has been |is |has )?(?:temporarily |archived or )?"
    r"(?:suspended|expired|deactivated|disabled)|account has been suspended"
    r"|(?:この|本|当)ドメイン.{0,30}(?:販売|売り出|売却|購入|取得されて|有効期限|期限切れ|失効|オークション)"
    r"|ドメイン名?[はがの]?(?:有効期限|期限切れ|失効|販売中|パーキング)"
    r"|(?:アカウント|この(?:ウェブ)?サイト)は.{0,12}(?:凍結|停止され)"
)
_SERVER_DEFAULT = re.compile(
    r"(?i)welcome to (?:nginx|openresty|centos|xampp)|apache2? .{0,20}(?:default|test) page|^it works!?$"
    r"|test page for the .{0,20}server|http server test page|^iis\d* windows(?: server)?$|^caddy works"
    r"|(?:web server's|domain|plesk) default page|default (?:web ?site|server) page|successfully installed tomcat"
    r"|future home of something|no (?:web ?)?site (?:is )?(?:configured )?at this address"
    r"|domain is(?:n't| not) (?:yet )?(?:connected|configured|linked) "
    r"|サーバー?.{0,10}(?:初期|デフォルト)ページ|ホームページがアップロードされていません|^無効なURLです"
)
_PAGE = r"(?:(?:web ?)?(?:page|site)|url|file|content|resource|document|article|post|blog)"
_ASKED_FOR = r"(?:that )?you(?:'re|'ve| are| were| have)? (?:looking for|requested|(?:trying|tried) to \w+)"
_GONE = re.compile(
    rf"(?i)^\W*(?:(?:oops|sorry|error|404)\W+){{0,3}}{_PAGE} (?:not found|does(?:n't| not) exist)"
    rf"|\b(?:this|that|the|requested) {_PAGE}(?: {_ASKED_FOR}| /\S*)? "
    r"(?:(?:can't|cannot|can not|couldn't|could not) be (?:found|located)|(?:was|is)(?:n't| not) found"
    r"|does(?:n't| not) (?:seem to |appear to )?exist|no longer exists|is no longer available"
    r"|(?:has|may have|might have) been (?:moved or )?(?:removed|deleted))"
    r"|(?:can't|cannot|couldn't|could not|unable to) (?:seem to )?(?:find|locate) "
    rf"(?:(?:this|that|the|the requested) {_PAGE}\b|what you(?:'re| are| were) looking for(?!\?))"
    r"|nothing was found at this location|there isn't a .{0,20}site here|requested url was not found"
    r"|(?:ページ|記事|ファイル|コンテンツ|URL|サイト)[はがを]?[、, ]?(?:見つかりません|みつかりません|見つけられません"
    r"|見つけることができません|見当たりません|存在しません|存在しないか|削除されました)"
    r"|(?:お探しの|指定された|ご指定の|アクセスしようとした)(?:ページ|記事|URL).{0,40}(?:見つかりません|削除|ありません)"
    r"|この(?:ウェブ)?(?:ページ|サイト)[はの].{0,12}(?:(?:公開|掲載)[をは]?終了|閉鎖)"
)
_MAINTENANCE = re.compile(
    r"(?i)(?:down|closed|offline|unavailable) (?:for|due to) (?:\w+ ){0,2}maintenance"
    r"|(?:(?:site|server|page|is|are|we're|currently) (?:under|undergoing|performing|doing|in)|^under(?:going)?) "
    r"(?:(?:some|scheduled|planned|routine|essential|emergency|system) ){0,2}maintenance(?! (?:of|and|research)\b)"
    r"|maintenance (?:is )?in progress|(?:(?:site|server|page|service)(?: is)?|^) ?(?:temporarily|currently) "
    r"(?:unavailable|offline|down)|error establishing a database connection|bandwidth limit exceeded"
    r"|メンテナンス(?:作業)?(?:中|を(?:行って|実施して|実施中))|(?:メンテナンス|保守作業|停電).{0,40}(?:停止|休止)(?:して|中)"
    r"|(?:ただいま|ただ今|只今|現在|一時的に).{0,20}(?:サイト|ページ|サービス).{0,6}(?:利用|閲覧)(?:いただけ|でき)ません"
)
# These count only as the whole of a title or a heading: "Software Maintenance" and "404: Lost Links" are subjects.
_GONE_HEADLINE = re.compile(
    r"(?i)(?:(?:oops|sorry|error|http|エラー)\W*){0,2}(?:(?:404|410)\W*(?:error|エラー)?\W*(?:not found|gone)?"
    r"|not(?:hing)? found(?:\W*404)?|nothing here|page unavailable|見つかりません(?:でした)?|ページ未検出)"
)
_MAINTENANCE_HEADLINE = re.compile(
    r"(?i)(?:(?:web ?)?site |scheduled |server )?maintenance(?: mode| notice)?|we(?:'ll| will) be (?:right )?back"
    r"(?: soon| shortly)?|(?:error )?(?:50[234]\W*)?(?:service unavailable|bad gateway|gateway time-?out)"
    r"|(?:サーバー?|システム|サイト)?メンテナンス(?:のお知らせ)?"
)
_ANOTHER_SYSTEM = re.compile(
    r"(?i)(?:submission|registration|payment|booking) (?:system|site|server|page|form)"
    r"|(?:投稿|申し?込み?|登録|決済)(?:システム|サイト|ページ|フォーム)"
)
_SIGN_IN = re.compile(r"(?i)\b(?:(?:sign|log)[ -]?[io]n|sso)\b|ログイン|ログオン|サインイン")
# These are subjects of meetings too, so they count only over a box for a password.
_AUTHENTICATION = re.compile("(?i)authenticat|認証")
_TITLE_PARTS = re.compile(r" [-–—·•»:] |::|\|")
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?i)(?:enable|requires?|need|turn on)\W+(?:\w+\W+){0,3}javascript|javascript.{0,12}有効"
)
_SHORT_PAGE = 1500
# An error page says so at once. Further down, it is a broken widget or an item of news.
_OPENING = 300


class ErrorPage(StrEnum):
    BLOCKED = "blocked"
    SIGN_IN = "sign-in"
    PARKED = "parked"
    GONE = "gone"
    MAINTENANCE = "maintenance"
    NEEDS_SCRIPTS = "needs scripts"
    EMPTY = "empty"


_SENTENCES = (
    (ErrorPage.PARKED, _PARKED),
    (ErrorPage.PARKED, _SERVER_DEFAULT),
    (ErrorPage.GONE, _GONE),
    (ErrorPage.MAINTENANCE, _MAINTENANCE),
)
_HEADLINES = ((ErrorPage.GONE, _GONE_HEADLINE), (ErrorPage.MAINTENANCE, _MAINTENANCE_HEADLINE))


def find_error_page(markup: Markup, document: Document, links: list[Link]) -> ErrorPage | None:
    """The kind of error page, if any. A long text is none, since an article may quote "Access denied"."""
    is_short = len(document.text) <= _SHORT_PAGE
    words = f"{document.title}\n{document.text}"
    if is_short and _BLOCKED.search(words):
        return ErrorPage.BLOCKED
    # A parking service may say so only in a link or a footer.
    if is_short and any(_PARKED.search(_plain(line)) for line in words.splitlines()):
        return ErrorPage.PARKED
    if (content := _short_content(document)) is None:
        return None
    if _asks_to_sign_in(markup, document, content):
        return ErrorPage.SIGN_IN
    if (stated := _stated_error(document, content)) or not is_short:
        return stated
    has_scripts = next(markup.root.iter("script"), None) is not None
    if has_scripts and _only_says_loading(document):
        return ErrorPage.NEEDS_SCRIPTS
    if any(link.embedded for link in links) or any(
        link.text for link in links if not _ASKS_FOR_SCRIPTS.search(link.text)
    ):
        return None
    if has_scripts and (len(document.text) < 40 or (len(document.text) < 200 and _ASKS_FOR_SCRIPTS.search(words))):
        return ErrorPage.NEEDS_SCRIPTS
    return None if document.text.strip() else ErrorPage.EMPTY


def _only_says_loading(document: Document) -> bool:
    """Whether that is all there is between headings and menus. A preloader only covers a page that is there."""
    own = [b for b in document.blocks if not (b.heading_level or b.node.chrome or document.is_linked(b.span))]
    nodes = (each for block in own for each in (block.node, block.node.parent) if each)
    names = (each.attributes.get(name, "") for each in nodes for name in ("id", "class"))
    return (
        bool(own)
        and all(says_loading(document.words_of(block.span)) for block in own)
        and not any(re.search("(?i)load|spin|splash", name) for name in names)
    )


def _asks_to_sign_in(markup: Markup, document: Document, content: list[Block]) -> bool:
    """Whether a form for signing in is all that the page is for. A society's home page may have one at its side."""
    types = {box.get("type", "text").lower() for box in markup.root.iter("input")}
    if not types & {"password", "email", "text"}:
        return False
    length = sum(block.span.length for block in content)
    headlines = [document.title, *(document.words_of(block.span) for block in content if block.heading_level == 1)]
    named = _plain(" ".join(headlines[:2]))
    is_for_password = "password" in types and (length <= _OPENING or _AUTHENTICATION.search(named))
    return bool(_SIGN_IN.search(named) or is_for_password)


def _stated_error(document: Document, content: list[Block]) -> ErrorPage | None:
    """What the title and the opening words say, whatever menus and footers lie around them."""
    length = sum(block.span.length for block in content)
    titles = [_plain(part) for part in _TITLE_PARTS.split(_plain(document.title))]
    lengths_before = accumulate((block.span.length for block in content), initial=0)
    opening = [block for block, before in zip(content, lengths_before, strict=False) if before <= _OPENING]
    # The first heading may be the site's name, and the second the page's.
    headings = [block for block in content if 0 < block.heading_level <= 2][:2]
    headlines = titles + [_plain(document.words_of(block.span)) for block in headings]
    lines = [_plain(document.words_of(block.span)) for block in opening]
    # A call's own site is up when it says that its submission system is down.
    lines = [line for line in lines if not _ANOTHER_SYSTEM.search(line)]
    for error_page, pattern in _SENTENCES:
        if any(map(pattern.search, headlines + lines)):
            return error_page
    # Beside more than a short message, a heading "404" is a talk or a room.
    named = headlines + lines[:1] if length <= _OPENING else titles[:1]
    for error_page, pattern in _HEADLINES:
        if any(pattern.fullmatch(headline.strip(" .!。")) for headline in named):
            return error_page
    return None


def _short_content(document: Document) -> list[Block] | None:
    """The lines outside menus and footers, or None if they are too long for an error page."""
    content, length = [], 0
    for block in document.blocks:
        # A line that is all link belongs to a menu, marked up as one or not.
        if not block.node.chrome and (block.heading_level or not document.is_linked(block.span)):
            content.append(block)
            if (length := length + block.span.length) > _SHORT_PAGE:
                return None
    return content


def _plain(words: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", words[:_SHORT_PAGE]).replace("’", "'").split())
