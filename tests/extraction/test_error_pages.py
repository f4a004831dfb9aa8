import pytest

from extraction.page.error_pages import ErrorPage, find_error_page
from extraction.page.layout import lay_out
from extraction.page.markup import Markup

MENU = "".join(f"<li><a href='/{number}'>Department of Subject {number}</a>" for number in range(80))
FOOTER = f"<footer>{'Lantern University, 1 Harbour Road. All rights reserved. ' * 20}</footer>"
ABOUT = f"<p>{'We invite papers on maps, charts and globes. ' * 9}</p>"

SAYINGS = {
    ErrorPage.GONE: [
        "Page not found",
        "Oops! That page can’t be found.",
        "Sorry, we couldn’t find that page.",
        "The page you’re looking for doesn’t exist.",
        "The page you requested could not be found.",
        "The requested URL /map27/ was not found on this server.",
        "This page is no longer available.",
        "It looks like nothing was found at this location.",
        "404",
        "Error 404: Not Found",
        "Nothing Found",
        "お探しのページは見つかりませんでした。",
        "指定されたＵＲＬは存在しません。",
        "お探しの記事は、移動または削除された可能性があります。",
        "このサイトは公開を終了しました。",
        "４０４エラー",
    ],
    ErrorPage.PARKED: [
        "lantern.example is for sale",
        "Buy this domain for $2,495",
        "The domain name lantern.example may be for sale.",
        "This domain expired on 4 March 2027.",
        "This domain has just been registered.",
        "This Account has been suspended.",
        "Website Expired",
        "このドメインは 98,000円 で販売中です",
        "ドメインの有効期限が切れています",
        "Welcome to nginx!",
        "It works!",
        "Apache2 Debian Default Page",
        "IIS Windows Server",
        "Web Server’s Default Page",
        "レンタルサーバーの初期ページ",
    ],
    ErrorPage.MAINTENANCE: [
        "Down for maintenance until 9 March 2027",
        "This site is undergoing scheduled maintenance.",
        "Briefly unavailable for scheduled maintenance.",
        "Under Maintenance",
        "Maintenance",
        "We’ll be back soon!",
        "Service Temporarily Unavailable",
        "503 Service Unavailable",
        "ただいまメンテナンス中です",
        "サーバ保守作業のため、2027年3月9日までサービスを停止しております。",
        "メンテナンスのお知らせ",
    ],
}


def error_of(html):
    markup = Markup(f"<meta charset=utf-8>{html}".encode(), url="https://lantern.example/")
    return find_error_page(markup, lay_out(markup, {}), [])


@pytest.mark.parametrize(("kind", "words"), [(kind, words) for kind in SAYINGS for words in SAYINGS[kind]])
@pytest.mark.parametrize(
    "page",
    [
        "<p>{}</p>",
        "<title>{} | Lantern University</title><p>Please try the <a href='/'>home page</a>.</p>",
        f"<title>Lantern</title><h1>Lantern University</h1><ul>{MENU}</ul><h2>{{}}</h2><p>Thank you.</p>{FOOTER}",
    ],
    ids=["bare", "title", "menus"],
)
def test_a_page_that_is_not_the_page(kind, words, page):
    assert error_of(page.format(words)) == kind


@pytest.mark.parametrize(
    "page",
    [
        "<title>Software Maintenance 2027</title><h1>Conference on Software Maintenance and Evolution</h1>",
        "<h1>Workshop on Advances in Maintenance</h1><p>Scheduling under maintenance constraints</p>",
        "<h1>第5回 メンテナンス研究会</h1><p>橋梁のメンテナンスに関する発表を募集します。</p>",
        "<title>404: A Talk on Lost Links</title><h1>404: A Talk on Lost Links</h1><p>Friday, in Oslo</p>",
        f"<title>Map Seminar</title><h1>404</h1>{ABOUT}",
        f"<title>Page Not Found: Workshop on Web Archives</title>{ABOUT * 5}",
        "<h1>Map Seminar</h1><p>Room</p><p>404</p>",
        "<h1>MAP 2027</h1><p>The submission site is temporarily unavailable.</p>" + ABOUT,
        "<h1>MAP 2027</h1><p>投稿システムは現在メンテナンス中です。</p>" + ABOUT,
        f"<h1>MAP 2027</h1>{ABOUT}<p>The page you requested could not be found.</p>",
        "<h1>MAP 2027</h1><p>Proceedings are for sale. Can't find what you're looking for? Write to us.</p>",
        "<h1>MAP 2027</h1><p>In Oslo.</p><aside><h2>Nothing found</h2></aside>",
        "<h1>MAP 2027</h1><ul><li><a href='/news'>メンテナンスのお知らせ</a></ul>",
        "<h1>ドメイン適応ワークショップ</h1><p>ドメイン適応の論文集を会場で販売します。</p>",
        f"<h1>Error pages</h1>{ABOUT * 5}<p>Access denied</p>",
    ],
    ids=lambda page: page[:40],
)
def test_a_call_may_use_the_same_words(page):
    assert error_of(page) is None


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        ("<title>Just a moment...</title>", ErrorPage.BLOCKED),
        ("<div id=app></div><script>start()</script>", ErrorPage.NEEDS_SCRIPTS),
        ("<p></p>", ErrorPage.EMPTY),
        ("<h1>lantern.example</h1><p><a href='/buy'>Buy this domain</a></p>", ErrorPage.PARKED),
        (f"<h1>lantern.example</h1>{ABOUT}<footer>This domain is for sale: $900</footer>", ErrorPage.PARKED),
        (f"<title>Page not found - Lantern</title><div>{ABOUT * 3}</div>", ErrorPage.GONE),
    ],
)
def test_other_layouts(page, kind):
    assert error_of(page) == kind
