import json

import pytest

from attrdict.editing import ensure_attribute, save_edited
from attrdict.themes import open_theme
from extraction.learn.wrapper import node_with_text
from portal.collect.discovery import search
from portal.collect.upkeep.freshness import queue_due_checks
from portal.store.snapshots import raw_of
from portal.teach.growing import start_growing
from tests.support import call_page

HALLS = [f"{tree} Hall" for tree in ("Aspen", "Birch", "Cedar", "Elm", "Fir", "Hazel")]
STORY = "<title>Day {n}</title><div><p class=where>We meet in <b>{hall}</b> at noon.</p></div>"


def listing(count):
    return (
        "<ul>"
        + "".join(f"<li><a class=n href=/c{n}/>Meeting {n}</a> <i>=Town {n}</i>" for n in range(count))
        + "</ul><a href=/about/>About</a>"
    )


def two_tables(upcoming, past):
    def table(numbers):
        rows = "".join(f"<tr><td><a href=/c{n}/>Meeting {n}</a><td>Town {n}" for n in numbers)
        return f"<table><tr><th>Name<th>Place{rows}</table>"

    return f"<h2>Upcoming</h2>{table(upcoming)}<h2>Past</h2>{table(past)}"


def picks(page, *columns):
    """The form's data. A column is a wanted text, or that and an unwanted one."""
    document = raw_of(page).document()
    texts = [[column] if isinstance(column, str) else column for column in columns]
    ids = [[node_with_text(document, text).id for text in column] for column in texts]
    return {"snapshot": page.snapshot_id, "picks": json.dumps([{"wanted": n[:1], "unwanted": n[1:]} for n in ids])}


@pytest.fixture
def post(client, curator):
    return lambda page, data, **more: client.post(f"/frames/{page.pk}/pick/", data | more)


def test_several_picks_download_as_a_table(call, post, site):
    page = call(listing(2)).pages.get()
    table = post(page, picks(page, "Meeting 0", "=Town 1"), do="download").content
    assert table.decode("utf-8-sig").splitlines()[1:] == [
        f'"Meeting {n}","{site.url}/c{n}/","\'=Town {n}"' for n in range(2)
    ]
    assert post(page, picks(page), picks="[1]").status_code == 400


def test_a_later_column_keeps_out_of_a_dropped_table(call, post):
    page = call(two_tables([3, 4], range(3))).pages.get()
    rows = post(page, picks(page, ("Meeting 3", "Meeting 0"), "Town 4")).json()["rows"]
    assert rows == [["Meeting 3", "Town 3"], ["Meeting 4", "Town 4"]]
    assert post(page, picks(page, ("Meeting 3", "Meeting 0"), "Town 0")).json()["rows"][-1] == ["", "Town 2"]


def test_a_pick_uses_the_copy_that_was_shown_or_says_that_it_is_gone(call, post, site, refresh):
    page = call(call_page(extra=listing(2)), "a").pages.get()
    data = picks(page, "Meeting 0")
    site.serve("/a/", call_page(due="9 March 2027", extra="<p>News</p>" + listing(3)))
    refresh()
    assert post(page, data).json()["rows"] == [["Meeting 0"], ["Meeting 1"]]

    page.refresh_from_db()
    data = picks(page, "Meeting 0")
    site.serve("/a/", call_page(due="9 March 2027", extra=listing(4)))
    refresh()
    assert "The page has changed" in post(page, data).json()["error"]
    assert post(page, data, do="download").status_code == 302


def test_a_pick_cannot_name_the_copy_of_another_page(call, post):
    page, other = call(listing(2)).pages.get(), call(call_page()).pages.get()
    for snapshot in (other.snapshot_id, "", 10**30):
        assert post(page, picks(page, "Meeting 0"), snapshot=snapshot).status_code == 400


def test_a_list_has_one_source_however_often_it_is_saved(call, post, theme):
    page = call(two_tables([3, 4], range(3))).pages.get()
    for column in ("Meeting 3", "Meeting 3", "Meeting 4", ("Meeting 4", "Meeting 1")):
        post(page, picks(page, column), do="collect", keep_checking="on")
    assert theme.feeds.get().pattern["outside"] == ["past"]
    post(page, picks(page, ("Meeting 1", "Meeting 4")), do="collect", keep_checking="on")
    assert theme.feeds.count() == 2


@pytest.mark.parametrize("button", ["download", "records", "collect"])
def test_every_button_keeps_the_list_as_a_source_if_asked(call, post, theme, button):
    page = call(two_tables([3, 4], range(3))).pages.get()
    post(page, picks(page, "Meeting 3"), do=button)
    assert not theme.feeds.exists()
    post(page, picks(page, "Meeting 3"), do=button, keep_checking="on")
    assert theme.feeds.get().url == page.fetch_url


def test_a_saved_pick_collects_later_links_and_never_the_dropped_ones(call, post, site, theme, work, time_is):
    for n in range(6):
        site.serve(f"/c{n}/", call_page(f"C{n} 2027"))
    page = call(two_tables([3, 4], range(3)), "list").pages.get()
    post(page, picks(page, ("Meeting 3", "Meeting 0")), do="collect", keep_checking="on")
    work()
    for day, upcoming in ((12, []), (14, [5])):
        site.serve("/list/", "<h1>Meetings</h1>" + two_tables(upcoming, range(5)))
        time_is(2027, 1, day)
        queue_due_checks()
        work()
    names = theme.records.filter(name__startswith="C").values_list("name", flat=True)
    assert sorted(names) == ["C3 2027", "C4 2027", "C5 2027"]


def seeded(site, collect, count):
    theme = open_theme("days")
    collect(*(site.serve(f"/{n}/", STORY.format(n=n, hall=hall)) for n, hall in enumerate(HALLS[:count])), into=theme)
    attribute = ensure_attribute(theme, "Hall")
    attribute.seeds = "\n".join(HALLS[:3])
    save_edited(attribute)
    return theme, attribute


def test_grown_values_wait_for_the_curator_then_fill_fields_and_filter(site, collect, call, client, curator, work):
    theme, attribute = seeded(site, collect, 5)
    client.post("/admin/attrdict/attribute/", {"action": "grow", "_selected_action": attribute.pk})
    work()
    assert sorted(attribute.values.values_list("text", "state")) == [("Elm Hall", "proposed"), ("Fir Hall", "proposed")]
    assert "&lt;b&gt; ◯ &lt;/b&gt;" in client.get("/admin/teach/grownvalue/").text
    assert client.get("/themes/days/?format=json&is.hall=elm+hall").json()["count"] == 0

    def decide(action, text):
        client.post(
            "/admin/teach/grownvalue/", {"action": action, "_selected_action": attribute.values.get(text=text).pk}
        )
        work()

    decide("accept", "Elm Hall")
    by_template, by_value = (
        call(STORY.format(n=9, hall="Yew Hall"), into=theme),
        call("<p>Lunch is at Elm Hall.", into=theme),
    )
    assert [
        (f.text, f.origin, f.label)
        for record in (by_template, by_value)
        for f in record.fields.filter(attribute="hall")
    ] == [("Yew Hall", "grown", ""), ("Elm Hall", "grown", "")]
    assert client.get(f"/pages/{by_value.pk}/hall/?format=json&is.hall=elm+hall").json()["count"] == 1
    decide("reject", "Fir Hall")
    assert not by_template.fields.filter(attribute="hall").exists()


def test_growing_can_search_within_a_page_budget(site, collect, work, settings, monkeypatch):
    theme, attribute = seeded(site, collect, 3)
    settings.SEARXNG_URL = site.url
    monkeypatch.setattr(search, "SECONDS_BETWEEN", 0)
    urls = [site.serve(f"/new{n}/", STORY.format(n=n, hall=hall)) for n, hall in enumerate(HALLS[3:])]
    site.serve("/search", json.dumps({"results": [{"url": url} for url in urls]}))
    work(start_growing(theme, [attribute], page_budget=2))
    assert sorted(attribute.values.values_list("text", flat=True)) == HALLS[3:5]
    assert "q=Hall+%22Aspen+Hall%22" in next(path for path in site.paths if path.startswith("/search"))
