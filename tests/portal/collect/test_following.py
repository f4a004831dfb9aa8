import pytest

from portal.collect.anchors import expectations_of, link_graph, links_of
from tests.support import call_page, stored_days


def home(*links):
    return "<title>MapConf 2027</title><h1>MapConf 2027</h1>" + "".join(
        f"<p><a href='{href}'>{text}</a>" for href, text in links
    )


def test_only_the_link_to_what_is_missing_is_followed(site, call):
    site.serve("/m/p2.html", call_page())
    record = call(
        home(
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
    site.serve("/m/menu.html", home(("dates.html", "重要な日程")))
    site.serve("/m/dates.html", call_page())
    assert stored_days(call("<frameset><frame src=menu.html></frameset>", "m")) == ["2027-03-05"]


@pytest.mark.parametrize(
    ("path", "page"),
    [
        ("/m/cfp.html", call_page("MapConf 2026", "5 March 2026", held="1 June 2026")),
        ("/m/cfp.html", call_page("TinyMap 2027: a workshop at MapConf 2027")),
        ("/other/cfp.html", call_page()),
    ],
    ids=["another year", "a co-located workshop", "another site"],
)
def test_other_events_do_not_join(site, call, path, page):
    site.serve(path, page)
    record = call(home((path, "Call for papers")), "m")
    assert (record.pages.count(), stored_days(record)) == (1, [])


def test_robots_txt_binds_links_but_not_what_was_pasted(site, call):
    site.serve("/robots.txt", "User-agent: MyPortalViewer\nDisallow: /")
    site.serve("/m/cfp.html", call_page())
    call(home(("cfp.html", "Call for papers")), "m")
    assert site.paths == ["/m/", "/robots.txt"]


def test_a_home_page_pasted_after_its_call_joins_it(site, call, collect, theme):
    collect(site.serve("/m/cfp.html", call_page()))
    record = call(home(("cfp.html", "Call for papers")), "m")
    assert list(theme.records.filter(status="listed")) == [record]
    assert record.pages.count() == 2


def test_a_link_whose_target_does_not_fit_is_marked(site, collect, theme, client):
    pages = {"hotels": "Hotels", "chairs": "Committee", "prizes": "Prizes"}
    urls = [
        site.serve(f"/m/{name}.html", f"<title>{title}</title><h1>{title}</h1><p>All about {name}.")
        for name, title in pages.items()
    ]
    collect(*urls, site.serve("/m/", home(("hotels.html", "Hotels"), ("chairs.html", "Prizes"))))
    fits = {link.text: link.fit for link in link_graph(theme).judged()}
    assert fits["Hotels"] > 0.7 > 0.2 > fits["Prizes"]
    page = theme.pages.get(source__endswith="/m/")
    assert [link.text for link in links_of(page) if expectations_of(theme).fits_poorly(link)] == ["Prizes"]
    assert client.get(f"/frames/{page.pk}/").text.count('data-mp-misfit=""') == 1
