import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.conftest import in_days
from tests.support import call_page

ADDRESSES = """
    / /?show=timeline /?show=map /?near=Nowhere /?like=maps /pages/1/ /pages/1/paper_deadline/ /similar/1/
    /add/ /add/by-hand/ /new-theme/ /plans/ /plans/1/ /themes/cfp/venues/ /themes/cfp/catalogues/
    /themes/cfp/compare/?call=1&call=2&call=3&near=Osaka
    /jobs/ /help/guide/ /account/invite/ /jobs/1/?stay /watching/ /account/ /sign-in/ /nothing/ /records/1/pages/
    /themes/cfp/review/ /themes/cfp/aside/ /admin/ /admin/attrdict/attribute/?q=deadline
    /admin/attrdict/attribute/1/change/ /admin/attrdict/theme/ /admin/attrdict/theme/1/import/
    /admin/teach/grownvalue/ /admin/auth/user/1/change/
"""


@pytest.mark.parametrize(("locale", "width", "scheme"), [("en-GB", 1280, "light"), ("ja-JP", 375, "dark")])
def test_no_serious_fault_and_no_sideways_scrolling(browser, page, portal, site, locale, width, scheme):
    pages = [
        call_page(f"Conf{n} 2027", f"{in_days(days)} AoE", held=None, notice=in_days(90))
        for n, days in enumerate((3, 40, -9))
    ]
    portal.run("collect", *(site.serve(f"/{n}/", each) for n, each in enumerate(pages)), site.url + "/gone/")
    page.goto("/")
    page.locator(".glance summary").first.click()
    page.get_by_role("button", name="Start a plan here").click()
    page.goto("/")
    page.get_by_text("Watch and subscribe").click()
    page.get_by_role("button", name="Save this view").click()
    options = {"locale": locale, "viewport": {"width": width, "height": 800}, "color_scheme": scheme}
    context = browser.new_context(
        base_url=portal.url, storage_state=page.context.storage_state(), timezone_id="Asia/Tokyo", **options
    )
    reader, faults = context.new_page(), []
    for address in [*ADDRESSES.split(), portal.lines("invite", "member")[0]["link"]]:
        reader.goto(address)
        reader.evaluate(
            "document.querySelectorAll('.group, .glance details, .filters details, "
            "form[hidden]').forEach(each => { each.open = true; each.hidden = false })"
        )
        violations = Axe().run(reader, options={"iframes": False, "resultTypes": ["violations"]}).response["violations"]
        faults += [
            (address, each["id"], each["nodes"][0]["html"])
            for each in violations
            if each["impact"] in ("serious", "critical")
        ]
        if reader.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((address, "scrolls sideways"))
    context.close()
    assert faults == [], "\n".join(map(str, faults))
