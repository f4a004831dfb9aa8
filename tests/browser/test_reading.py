from playwright.sync_api import expect

from tests.browser.conftest import in_days, paste, row_names
from tests.support import call_page


def test_from_the_toolbar_to_tables_by_date_place_and_topics(page, portal, site):
    others = [
        ("Soon", 33, "Oslo, Norway", ["Tea", "Cake", "Jam"]),
        ("Near", 90, "Osaka, Japan", ["Fish", "Nets", "Boats"]),
        ("Alike", 60, "Lima, Peru", ["Maps", "Routes", "Ice"]),
    ]
    portal.run(
        "collect",
        *(site.serve(f"/{name}/", call_page(name, in_days(days), *rest, held=None)) for name, days, *rest in others),
    )
    frame = paste(page, site.serve("/own/", call_page("Own", in_days(30), held=None)).removeprefix("http://"))
    for label, order, why in (
        ("Paper deadline", "Soon Alike Near", "3 days later"),
        ("Venue", "Near Soon Alike", "29 km"),
        ("Topics", "Alike", "route"),
    ):
        frame.get_by_role("link", name=label).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Closest by {label}")
        assert " ".join(row_names(page).all_inner_texts()).startswith(f"Own {order}")
        expect(page.locator(".glance").nth(1)).to_contain_text(why)
        page.go_back()
    frame.get_by_role("link", name="Venue").press("Enter")
    page.get_by_role("link", name="Osaka, Japan").click()
    expect(frame.locator("mp-mark")).to_have_text("Osaka, Japan")


def test_editing_the_dictionary_changes_the_link(page, site):
    frame = paste(page, site.serve("/a/", call_page(due=None, extra="<p>Curtain falls: 9 April 2027")))
    viewer = page.url
    expect(frame.get_by_role("link", name="Venue")).to_be_visible()
    expect(frame.get_by_role("link", name="Curtain falls")).to_have_count(0)
    page.goto("/admin/attrdict/attribute/?q=paper_deadline")
    page.get_by_role("link", name="Paper deadline").click()
    page.get_by_label("Names:", exact=True).fill("Curtain falls")
    page.get_by_role("button", name="Save", exact=True).click()
    page.goto(viewer)
    expect(page.locator(".side")).to_contain_text("9 Apr 2027")
    frame.get_by_role("link", name="Curtain falls").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Closest by Paper deadline")


def test_what_scripts_would_have_revealed_is_shown_and_ordinary_links_work(page, site):
    style = "<style>#wait{position:fixed;inset:0;z-index:999;background:#fff}.fade{opacity:0}.tip{position:absolute;opacity:0}</style>"
    extra = f"{style}<div id=wait>Loading</div><p class=fade>Faded in</p><p class=tip>A tip</p><a href=photos.html>Photos</a>"
    site.serve("/a/photos.html", "<h1>Our photos</h1>")
    frame = paste(page, site.serve("/a/", call_page(extra=extra)))
    expect(frame.get_by_text("Loading")).to_be_hidden()
    expect(frame.get_by_text("Faded in")).to_have_css("opacity", "1")
    expect(frame.get_by_text("A tip")).to_have_css("opacity", "0")
    with page.context.expect_page() as opened:
        frame.get_by_role("link", name="Photos").click()
    expect(opened.value.get_by_role("heading")).to_have_text("Our photos")


def test_a_hostile_page_runs_no_script_submits_no_form_and_reaches_nothing_of_ours(page, portal, site):
    leak = f"fetch('{site.url}/leak');document.title='ran'"
    extra = f"""<script>{leak}</script><img src=x onerror="{leak}"><svg><script>{leak}</script></svg>
        <math><mtext><table><mglyph><style><img src=x onerror="{leak}"></style></mglyph></table></mtext></math>
        <a href="javascript:{leak}">script link</a> <a href="{portal.url}/account/" target=_top>our link</a>
        <form action="{site.url}/leak" method=post><button>send</button></form>
        <meta http-equiv=refresh content="0;{site.url}/a/"><iframe src="{portal.url}/account/"></iframe>
        <img src="{portal.url}/health/"><style>p{{background:u\\72l({portal.url}/health/)}}</style>"""
    answered = []
    page.context.on("response", lambda response: answered.append(response.url))
    frame = paste(page, site.serve("/a/", call_page(extra=extra)))
    viewer = page.url
    for text in ("script link", "our link", "send"):
        frame.get_by_text(text, exact=True).click()
    inside = page.frames[1]
    assert site.paths.count("/a/") == 1
    # Even a script that did run there could reach nothing.
    attempts = (
        "[() => parent.document.title, () => document.cookie, () => localStorage.length, () => { top.location = '/' }]"
    )
    assert (
        inside.evaluate(
            f"{attempts}.map(attempt => {{ try {{ attempt(); return 'allowed' }} catch {{ return 'blocked' }} }})"
        )
        == ["blocked"] * 4
    )
    assert inside.evaluate("fetch('/account/').then(() => 'allowed', () => 'blocked')") == "blocked"
    assert (inside.title(), page.url, len(page.context.pages), "/leak" in site.paths) == ("", viewer, 1, False)
    assert [url for url in answered if "/account/" in url or "/health/" in url] == []
