from playwright.sync_api import expect

from tests.browser.conftest import row_names
from tests.support import teapot_page


def test_a_new_theme_is_mended_in_its_table_and_stays_so(page, portal, site):
    def menu(title):
        expect(page.locator("#being-read")).to_have_count(0)
        page.get_by_role("button", name=f"Change the column {title}").click()
        return page.get_by_role("dialog", name=title)

    def check():
        expect(page.locator("#being-read")).to_have_count(0)
        expect(row_names(page)).to_have_count(6)
        assert sorted(page.locator("thead th").all_inner_texts()) == ["Finish", "Maker", "Name"]
        page.get_by_role("combobox", name="Finish").select_option("Matte")
        expect(row_names(page)).to_have_count(3)
        assert sorted(page.locator("td.of-text .main").all_inner_texts()) == ["Aoki", "Costa", "Eze"]

    page.get_by_text("Theme", exact=True).click()
    page.get_by_role("link", name="New theme").click()
    page.get_by_label("Name", exact=True).fill("Pots")
    page.get_by_label("Some of its pages").fill("\n".join(site.serve(f"/pot{n}/", teapot_page(n)) for n in range(6)))
    page.get_by_role("button", name="Create the theme").click()
    page.wait_for_url("**/themes/pots/*")

    glaze = menu("Glaze")
    glaze.get_by_label("Title").fill("Finish")
    glaze.locator("[name=kind]").select_option("choice")
    glaze.get_by_role("button", name="Save").click()
    expect(page.locator("th.of-choice")).to_have_text("Finish")
    seller = menu("Sold by")
    seller.get_by_label("Merge into").select_option(label="Maker")
    seller.get_by_role("button", name="Merge", exact=True).last.click()
    expect(page.locator("thead")).not_to_contain_text("Sold by")
    check()

    page.goto("about:blank")
    portal.processes[-1].terminate()
    portal.processes[-1].wait()
    portal.run("dictionary", "--theme", "pots", "--rebuild")
    portal.serve()
    page.goto(portal.link)
    page.goto(f"{portal.url}/themes/pots/")
    check()
