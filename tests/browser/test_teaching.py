from playwright.sync_api import expect

from tests.browser.conftest import paste
from tests.processes import wait_for
from tests.support import call_page

LISTS = "".join(
    "<div class=box><ul>"
    + "".join(f"<li><a class=name href=/{kind}{n}/>{kind} {n}</a> <i>Town {n}</i>" for n in range(3))
    + "</ul></div>"
    for kind in ("new", "old")
)


def test_correcting_by_click_and_by_keyboard_and_undoing(page, site):
    frame = paste(page, site.serve("/a/", call_page(extra="<p>Curtain falls: 9 April</p>")))
    found = page.locator(".found").first
    page.get_by_label("Correct Paper deadline").click()
    frame.get_by_text("Curtain falls").click()
    expect(page.get_by_label("Value")).to_have_value("Curtain falls: 9 April")
    page.get_by_role("button", name="Save the correction").click()
    expect(found).to_contain_text("9 Apr 2027")
    page.get_by_role("button", name="Undo").click()
    expect(found).to_contain_text("5 Mar 2027")

    page.get_by_role("button", name="Correct", exact=True).press("Enter")
    page.locator("select[name=attribute]").select_option(label="A new attribute…")
    page.get_by_label("Its name").fill("Short name")
    expect(frame.locator("html")).to_have_attribute("data-mp-pointing", "")
    frame.get_by_role("link", name="Venue").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Value")).to_have_value("MapConf 2027")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Short name: MapConf 2027")).to_be_visible()


def test_picking_dropping_a_kind_and_collecting(page, site, portal):
    for n in range(3):
        site.serve(f"/new{n}/", call_page(f"New{n} 2027"))
    frame = paste(page, site.serve("/list/", f"<title>Meetings</title>{LISTS}"))
    page.get_by_role("button", name="Pick a list").click()
    expect(frame.locator("html")).to_have_attribute("data-mp-pointing", "")
    frame.get_by_text("new 1").hover()
    expect(frame.locator("[data-mp-hover]")).to_have_text("new 1")
    frame.get_by_text("new 1").click()
    expect(frame.locator("[data-mp-picked]")).to_have_count(6)
    frame.get_by_text("old 0").click()
    expect(frame.locator("[data-mp-picked]")).to_have_text(["new 0", "new 1", "new 2"])
    page.get_by_role("button", name="Collect these links").click()
    expect(page.get_by_text("done", exact=True)).to_be_visible()
    assert sorted(record["name"] for record in portal.lines("extract")) == [
        "Meetings",
        "New0 2027",
        "New1 2027",
        "New2 2027",
    ]


def test_a_foreign_page_cannot_forge_a_pick_or_a_correction(page, site, portal):
    forged = "<mp-link data-mp-link=0 data-mp-node=1 data-mp-picked=now>Forged</mp-link>"
    frame = paste(page, site.serve("/a/", call_page(extra=forged)))
    viewer = page.url
    frame.get_by_text("Forged").click()
    expect(frame.locator("[data-mp-picked]")).to_have_count(0)
    assert page.url == viewer

    # A message counts only when it comes from the frame.
    page.get_by_role("button", name="Correct", exact=True).click()
    page.evaluate("""new Promise(heard => {
        addEventListener('message', ({data}) => data.type === 'point' && heard())
        postMessage({type: 'point', text: 'Oslo', before: '', after: ''}, '*')
    })""")
    expect(page.get_by_label("Value")).to_have_value("")

    # Another site gets no handle on a viewer that it opens, and its form is refused.
    form = f"<form method=post action='{portal.url}/records/1/correct/'><input name=attribute value=venue><input name=text value=Oslo><button>Go</button></form>"
    page.goto(site.serve("/foreign/", form))
    page.evaluate("url => { window.victim = open(url) }", viewer)
    wait_for(lambda: page.evaluate("victim.closed"), seconds=20)
    with page.expect_response("**/correct/") as answer:
        page.get_by_role("button", name="Go").click()
    assert (answer.value.status, portal.python("print(Correction.objects.count())")) == (403, 0)


def test_a_click_on_the_second_date_and_a_refused_date_and_the_next_pencil(page, site):
    frame = paste(
        page, site.serve("/a/", call_page(extra="<p id=line>2 April 2027 was moved by us, and so 9 April 2027"))
    )
    box = page.get_by_label("Value", exact=True)
    page.get_by_role("button", name="Correct Paper deadline").click()
    box.fill("next Friday")
    page.get_by_role("button", name="Save the correction").click()
    expect(page.get_by_role("alert")).to_contain_text("not a whole date")
    expect(box).to_have_value("next Friday")
    page.get_by_role("button", name="Correct Venue").click()
    expect(box).to_have_value("")
    page.get_by_role("button", name="Correct Paper deadline").click()
    expect(frame.locator("html[data-mp-pointing]")).to_be_attached()
    width = frame.locator("#line").evaluate(
        "p => { const r = new Range(); r.selectNodeContents(p); return r.getBoundingClientRect().width }"
    )
    frame.locator("#line").click(position={"x": width - 30, "y": 8})
    expect(box).to_have_value("2 April 2027 was moved by us, and so 9 April 2027")
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator(".found a.main", has_text="9 Apr 2027")).to_be_visible()
