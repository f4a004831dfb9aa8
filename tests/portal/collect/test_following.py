import pytest

from portal.collect.discovery.anchors import expectations_of, link_graph, links_of
from portal.jobs.models import Task
from tests.support import Site, call_page, home_page, stored_days


def test_only_the_link_to_what_is_missing_is_followed(site, call):
    site.serve("/m/p2.html", call_page())
    record = call(
        home_page(
            ("p1.html", "Sponsors"),
            ("p2.html", "Call for papers"),
            ("p3.html", "Call for posters"),
            ("p4.html", "Photos"),
        ),
        "m",
    )
    assert stored_days(record) == ["2027-03-05"]
    assert site.paths == ["/m/", "/robots.txt", "/m/p2.html"]
    assert record.fields.get(attribute="paper_deadline").page.source.endswith("/p2.html")


def test_frames_are_followed(site, call):
    site.serve("/m/menu.html", home_page(("dates.html", "重要な日程")))
    site.serve("/m/dates.html", call_page())
    assert stored_days(call("<frameset><frame src=menu.html></frameset>", "m")) == ["2027-03-05"]


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/m/cfp.html", call_page("MapConf 2026", "5 March 2026", held="1 June 2026")),
        ("/m/cfp.html", call_page("TinyMap 2027: a workshop at MapConf 2027")),
        ("/other/cfp.html", call_page("Symposium on Soil")),
    ],
    ids=["another year", "a co-located workshop", "another site"],
)
def test_other_events_do_not_join(site, call, path, page):
    site.serve(path, page)
    record = call(home_page((path, "Call for papers")), "m")
    assert (record.pages.count(), stored_days(record)) == (1, [])


def test_robots_txt_binds_links_but_not_what_was_pasted(site, call):
    site.serve("/robots.txt", "User-agent: MyPortalViewer\nDisallow: /")
    site.serve("/m/cfp.html", call_page())
    call(home_page(("cfp.html", "Call for papers")), "m")
    assert site.paths == ["/m/", "/robots.txt"]


def test_a_home_page_pasted_after_its_call_joins_it(site, call, collect, theme):
    collect(site.serve("/m/cfp.html", call_page()))
    record = call(home_page(("cfp.html", "Call for papers")), "m")
    assert list(theme.records.filter(status="listed")) == [record]
    assert record.pages.count() == 2


def test_a_link_whose_target_does_not_fit_is_marked(site, collect, theme, client):
    pages = {"hotels": "Hotels", "chairs": "Committee", "prizes": "Prizes"}
    urls = [
        site.serve(f"/m/{name}.html", f"<title>{title}</title><h1>{title}</h1><p>All about {name}.")
        for name, title in pages.items()
    ]
    collect(*urls, site.serve("/m/", home_page(("hotels.html", "Hotels"), ("chairs.html", "Prizes"))))
    fits = {link.text: link.fit for link in link_graph(theme).judged()}
    assert fits["Hotels"] > 0.7 > 0.2 > fits["Prizes"]
    page = theme.pages.get(source__endswith="/m/")
    assert [link.text for link in links_of(page) if expectations_of(theme).fits_poorly(link)] == ["Prizes"]
    assert client.get(f"/frames/{page.pk}/").text.count('data-mp-misfit=""') == 1


@pytest.mark.parametrize(
    ("own", "link", "path"),
    [("m/home", "../important-dates/", "/m/important-dates/"), ("home/m", "/track/m-papers", "/track/m-papers")],
)
def test_sibling_folders_are_followed(site, call, own, link, path):
    site.serve(path, "<title>Important dates</title><p>Paper deadline: 5 March 2027")
    assert stored_days(call(home_page((link, "Important dates")), own)) == ["2027-03-05"]


@pytest.mark.parametrize("by", ["tag", "header"])
def test_a_refresh_is_followed_wherever_it_leads(site, collect, listed, by):
    with Site() as other:
        content = f"3; URL={other.serve('/new/', call_page())}"
        tag = f"<meta http-equiv=Refresh content='{content}'><title>Moved</title><p>We have moved."
        collect(site.serve("/old/", tag) if by == "tag" else site.serve("/old/", "Moved", Refresh=content))
    assert listed() == {"MapConf 2027": ["2027-03-05"]}


def test_the_main_track_is_followed_where_several_calls_are_linked(site, call):
    site.serve("/m/a.html", call_page(due="1 June 2027"))
    site.serve("/m/b.html", call_page())
    record = call(home_page(("a.html", "Call for Vision Papers"), ("b.html", "Call for Research Track Papers")), "m")
    assert (stored_days(record), record.pages.count()) == (["2027-03-05"], 2)


def test_a_check_looks_again_only_where_an_unchanged_page_has_a_link_to_try(site, call, refresh):
    placeless = "<h1>MapConf 2027</h1><p>Paper deadline: 5 March 2027<p><a href='where.html'>Venue</a>"
    record = call(placeless, "m")
    call(call_page("OtherConf 2027"), "o")
    site.serve("/m/where.html", "<h1>MapConf 2027</h1><p>Venue: Kobe, Japan")
    assert not record.fields.filter(attribute="venue").exists()
    refresh()
    assert record.fields.get(attribute="venue").text == "Kobe, Japan"
    assert [task.options["record"] for task in Task.objects.filter(step="look")] == [record.pk]


def test_a_sub_page_that_failed_is_said_and_tried_again(site, call, refresh, client):
    record = call(home_page(("cfp.html", "Call for papers")), "m")
    assert "could not be read" in client.get(record.get_absolute_url()).text
    site.serve("/m/cfp.html", call_page())
    refresh()
    assert stored_days(record) == ["2027-03-05"]
    assert "could not be read" not in client.get(record.get_absolute_url()).text


@pytest.mark.parametrize("changed", ["/m/", "/m/cfp.html"])
def test_the_page_that_has_just_changed_wins_and_the_other_is_shown(site, call, refresh, client, changed):
    link = "<a href=cfp.html>Call for papers</a>"
    site.serve("/m/cfp.html", call_page())
    record = call(call_page(extra=link), "m")
    site.serve(changed, call_page(due="19 March 2027", extra=link))
    for _ in range(2):
        refresh()
        assert (stored_days(record), record.changes.count()) == (["2027-03-19"], 1)
    assert "another of its pages says 5 Mar 2027" in client.get("/").text


def test_a_home_pages_stray_value_loses_to_the_calls_own(site, call, client):
    site.serve("/m/cfp.html", call_page(extra="<p>Camera-ready due: 1 August 2027"))
    stray = "<p>2 September 2027</p><p>Camera-ready due: 14 August 2025"
    record = call(home_page(("cfp.html", "Call for papers"), extra=stray), "m")
    assert (stored_days(record, "event_dates"), stored_days(record, "camera_ready")) == (["2027-10-14"], ["2027-08-01"])
    assert "another of its pages" not in client.get(record.get_absolute_url()).text


def test_a_feeds_item_is_followed_before_it_is_put_aside_and_after_restore(
    site, collect, listed, client, curator, work, theme
):
    site.serve("/a/cfp.html", call_page())
    homes = [
        site.serve(f"/{folder}/", home_page(("cfp.html", "Call for papers"), name=name))
        for folder, name in (("a", "MapConf 2027"), ("b", "SoilConf 2027"))
    ]
    items = "".join(f"<item><link>{url}</link></item>" for url in homes)
    collect(site.serve("/feed", f"<rss version='2.0'><channel>{items}</channel></rss>"))
    assert listed() == {"MapConf 2027": ["2027-03-05"]}
    site.serve("/b/cfp.html", call_page("SoilConf 2027", "1 June 2027"))
    client.post(f"/records/{theme.records.get(status='aside').pk}/restore/")
    work()
    assert listed()["SoilConf 2027"] == ["2027-06-01"]
