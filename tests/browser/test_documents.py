from playwright.sync_api import expect

from tests.browser.conftest import paste
from tests.documents import two_column_call
from tests.support import call_page

MAIL = """差出人: 事務局 <office@chizu.example>
件名: [chizu-ml 812] 第7回 地図情報研究会 発表募集
送信日時: 2031年1月8日 10:15

各位

第7回 地図情報研究会の発表を募集します。皆様のご応募を
お待ちしております。

■ 開催日：4月17日(木)
■ 会　場：金沢市文化ホール
■ 発表申込締切：2月21日(金)
"""
DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.querySelector("main").dispatchEvent(new DragEvent("dragenter", { dataTransfer, bubbles: true }));
  document.elementFromPoint(600, 400).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_pasted_mail_and_a_dropped_pdf_get_linked_labels(page):
    frame = paste(page, MAIL)
    expect(page.locator(".side h1")).to_have_text("第7回 地図情報研究会")
    expect(page.locator(".found").first).to_contain_text("21 Feb 2031")
    expect(frame.get_by_role("link", name="発表申込締切")).to_be_visible()
    expect(frame.locator("body")).not_to_contain_text("office@")

    page.evaluate(DROP, ["call.pdf", list(two_column_call())])
    expect(page.locator(".side h1")).to_contain_text("WOLP 2031")
    expect(page.locator(".found").first).to_contain_text("Lisbon")
    frame.get_by_role("link", name="Paper deadline").click()
    expect(page.locator(".pinned")).to_contain_text("3 May 2031")


def test_the_bookmarklet_sends_a_page_from_behind_a_sign_in(page, site):
    def members_only(request):
        if "member=1" not in request.headers.get("Cookie", ""):
            return 403, {}, "Sign in"
        return 200, {}, call_page(extra="<input type=hidden value=secret-token>")

    url = site.serve("/members/", members_only)
    page.goto("/add/")
    bookmarklet = page.locator("#bookmarklet").get_attribute("href")
    page.context.add_cookies([{"name": "member", "value": "1", "url": url}])
    page.goto(url)
    with page.expect_popup() as opened:
        page.evaluate("address => { location.href = address }", bookmarklet)
    portal = opened.value
    expect(portal.locator("#received")).to_be_visible()
    portal.get_by_role("button", name="Collect these").click()
    expect(portal.locator(".found").first).to_contain_text("5 Mar 2027")
    assert "secret-token" not in portal.frame_locator("#frame").locator("body").inner_html()
