from pathlib import Path

from playwright.sync_api import expect

from tests.browser.conftest import paste

TABLES = "".join(
    f"<h2>{name}</h2><table><tr><th>Name<th>Place"
    + "".join(f"<tr><td><a href=/{name}{n}/>{name} {n}</a><td>{town} {n}" for n in range(2))
    + "</table>"
    for name, town in (("Upcoming", "Kobe"), ("Past", "Nara"))
)


def test_an_earlier_column_is_mended_and_a_column_is_removed(page, site):
    frame = paste(page, site.serve("/list/", f"<title>Meetings</title>{TABLES}"))
    cells, lit = page.locator("#pick-table td"), frame.locator("[data-mp-picked=now]")
    page.get_by_role("button", name="Pick a list").click()
    expect(frame.locator("html")).to_have_attribute("data-mp-pointing", "")
    frame.get_by_text("Upcoming 0").click()
    page.get_by_role("button", name="Add a column").click()
    frame.get_by_text("Kobe 1").click()
    expect(lit).to_have_text(["Kobe 0", "Kobe 1", "Nara 0", "Nara 1"])

    page.get_by_role("button", name="Column 1").click()
    expect(lit).to_have_text(["Upcoming 0", "Upcoming 1", "Past 0", "Past 1"])
    frame.get_by_text("Past 1").click()
    expect(cells).to_have_text(["Upcoming 0", "Kobe 0", "Upcoming 1", "Kobe 1"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert Path(download.value.path()).read_text("utf-8-sig").splitlines()[1:] == [
        f'"Upcoming {n}","{site.url}/Upcoming{n}/","Kobe {n}"' for n in range(2)
    ]

    page.get_by_role("button", name="Remove this column").click()
    expect(cells).to_have_text(["Kobe 0", "Kobe 1", "Nara 0", "Nara 1"])
    expect(page.get_by_role("button", name="Column 1")).to_be_hidden()
