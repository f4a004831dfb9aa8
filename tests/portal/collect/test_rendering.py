"""Pages that scripts build, in a real Chromium."""

import json

import pytest

from portal.fetch import browser, chromium
from tests.support import call_page, home_page, problem_of, stored_days

JS = {"Content_Type": "text/javascript"}
ABOUT = "<p>We meet to talk about maps, routes and atlases, as we have for many years.</p>"
SHELL = "<!doctype html><title>MapConf 2027</title><div id=app></div><script src=app.js></script>"
ROUTER = """
const show = async () => {
  const data = await (await fetch('data.json')).json();
  document.getElementById('app').innerHTML = data[location.hash] ?? data['#/'];
};
addEventListener('hashchange', show);
show();
"""
PARTS = home_page(
    extra=ABOUT
    + "<div id=part></div><script>fetch('part.html').then(r => r.text()).then(t => part.innerHTML = t)</script>"
)


@pytest.fixture
def rendering(settings, chromium_path):
    settings.BROWSER = chromium_path


def serve_routes(site, due):
    pages = {
        "#/": home_page(("#/photos", "Photos"), ("#/cfp", "Call for papers"), extra=ABOUT),
        "#/cfp": call_page(due=due),
    }
    site.serve("/m/data.json", json.dumps(pages), Content_Type="application/json")
    site.serve("/m/app.js", ROUTER, **JS)
    return site.serve("/m/", SHELL, ETag='"shell"')


def test_a_site_with_hash_routes_is_collected_and_checked(rendering, site, collect, refresh, theme, listed):
    url = serve_routes(site, "5 March 2027")
    collect(url)
    assert listed() == {"MapConf 2027": ["2027-03-05"]}
    assert [(page.fetch_url, page.validators) for page in theme.pages.all()] == [(url, {}), (url + "#/cfp", {})]
    serve_routes(site, "19 March 2027")
    refresh()
    assert listed() == {"MapConf 2027": ["2027-03-19"]}


def test_loaded_parts_are_read_and_outlast_a_failure(rendering, site, call, refresh, settings):
    site.serve("/m/part.html", "", 302, Location="dates.html")
    site.serve("/m/dates.html", "<p>論文締切：2027年3月5日")
    record = call(PARTS, "m")
    assert stored_days(record) == ["2027-03-05"]
    site.serve("/m/dates.html", "", 500)
    assert "part.html did not load" in problem_of(refresh())
    settings.BROWSER = "none"
    assert "install Chrome" in problem_of(refresh())
    assert stored_days(record) == ["2027-03-05"]


def test_a_script_may_lead_on_to_shadow_roots_and_inserted_rules(rendering, site, call):
    site.serve("/m/en", "", 301, Location="/m/en/")
    site.serve(
        "/m/en/",
        home_page(
            extra=ABOUT
            + """<style id=rules></style><p class=old>Paper deadline: 1 February 2027</p><div id=host>5 March 2027</div><script>
            rules.sheet.insertRule('.old {display: none}');
            host.attachShadow({mode: 'open'}).innerHTML = '<p>Paper deadline: <slot></slot></p>';</script>"""
        ),
    )
    record = call("<script>location = 'en'</script>", "m")
    page = record.pages.get()
    assert (stored_days(record), page.snapshot.url) == (["2027-03-05"], site.url + "/m/en/")
    assert "February" not in page.contents.text


@pytest.mark.parametrize(
    ("script", "limit", "problem"),
    [
        ("for (;;);", ("chromium.MAX_SECONDS", 2), "over 2 seconds"),
        ("for (let n = 0; n < 9; n++) fetch('/' + n)", ("relay.MAX_REQUESTS", 4), "over 4 requests"),
        ("fetch('/big')", ("relay.MAX_TOTAL_BYTES", 1_000_000), "over 1 MB"),
        ("", ("chromium.QUIET_SECONDS_WHILE_EMPTY", 0), "even with its scripts run"),
    ],
)
def test_a_rendering_ends_at_its_limits(rendering, site, collect, monkeypatch, script, limit, problem):
    monkeypatch.setattr(f"portal.fetch.{limit[0]}", limit[1])
    site.serve("/big", "x" * 1_000_001)
    assert problem in problem_of(collect(site.serve("/", f"<div id=app></div><script>{script}</script>")))


def test_the_command_line_renders(site, portal, chromium_path):
    url = serve_routes(site, "5 March 2027") + "#/cfp"
    assert "install Chrome" in portal.run("extract", url, status=1).stderr
    portal.environment["MYPORTAL_BROWSER"] = chromium_path
    assert "2027-03-05" in portal.run("extract", url).stdout


def test_a_readable_page_is_kept_without_a_browser(site, collect, theme):
    collect(site.serve("/m/", PARTS, ETag='"shell"'))
    assert (theme.pages.get().name, theme.pages.get().validators) == ("MapConf 2027", {})


@pytest.mark.parametrize(
    "page",
    [
        home_page(extra=ABOUT + "<script src=jquery.js></script><script>gtag('js', new Date())</script>"),
        call_page(extra="<div id=news></div><script>$('#news').load('news.html')</script>"),
    ],
    ids=["nothing is loaded", "nothing is lacking"],
)
def test_a_static_page_starts_no_browser(rendering, site, collect, theme, monkeypatch, page):
    monkeypatch.setattr(chromium, "show", None)
    collect(site.serve("/m/", page, ETag='"static"'))
    assert theme.pages.get().validators


def test_the_browser_is_found_on_the_path_or_by_the_setting(settings, tmp_path, monkeypatch, site, collect):
    program = tmp_path / "microsoft-edge"
    program.touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    settings.BROWSER = ""
    assert browser.find_browser() == str(program)
    settings.BROWSER = str(tmp_path / "absent")
    assert "MYPORTAL_BROWSER" in problem_of(collect(site.serve("/", SHELL)))


WAITING = "<meta charset=utf-8><title>MapConf 2027</title><h1>MapConf 2027: the conference on maps, routes and atlases</h1><a href=#top>Top</a><div id=part>読み込み中…</div>"


def test_a_page_is_waited_for_while_it_says_that_it_loads(rendering, call):
    script = "<script>setTimeout(() => part.innerHTML = '論文締切：2027年3月5日', 3500)</script>"
    assert stored_days(call(WAITING + script)) == ["2027-03-05"]


def test_a_page_that_never_loads_is_not_stored(rendering, site, collect, theme, monkeypatch):
    monkeypatch.setattr(chromium, "QUIET_SECONDS_WHILE_LOADING", 0.5)
    assert "still loading" in problem_of(collect(site.serve("/m/", WAITING + "<script>let dates</script>")))
    assert not theme.records.exists()
