import pytest

from tests.browser.walks import WALKS, Walk
from tests.processes import Portal


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_walk_throughs_can_be_followed_from_a_first_start(browser, tmp_path, language):
    with Portal(tmp_path / "home") as portal, browser.new_context(locale=language) as context:
        portal.serve()
        page = context.new_page()
        page.goto(portal.link)
        for name, follow in WALKS.items():
            page.goto(f"{portal.url}/themes/sample-calls/")
            follow(Walk(page, name, language))
