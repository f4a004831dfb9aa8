import json

from attrdict.editing import ensure_attribute, save_edited
from attrdict.themes import open_theme
from extraction.learn.wrapper import node_with_text
from portal.collect import search
from portal.collect.freshness import queue_due_checks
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


def picks(page, *texts):
    return json.dumps(
        [{"wanted": [node_with_text(raw_of(page).document(), text).id], "unwanted": []} for text in texts]
    )


def test_several_picks_download_as_a_table(call, client, curator, site):
    page = call(listing(2)).pages.get()
    table = client.post(
        f"/frames/{page.pk}/pick/", {"picks": picks(page, "Meeting 0", "=Town 1"), "do": "download"}
    ).content
    assert table.decode("utf-8-sig").splitlines()[1:] == [
        f'"Meeting {n}","{site.url}/c{n}/","\'=Town {n}"' for n in range(2)
    ]
    assert client.post(f"/frames/{page.pk}/pick/", {"picks": "[1]"}).status_code == 400


def test_a_saved_pick_collects_links_that_appear_later(call, client, curator, site, theme, work, time_is):
    for n in range(3):
        site.serve(f"/c{n}/", call_page(f"C{n} 2027"))
    page = call(listing(2), "list").pages.get()
    client.post(f"/frames/{page.pk}/pick/", {"picks": picks(page, "Meeting 0"), "do": "collect", "keep_checking": "on"})
    work()
    site.serve("/list/", "<h1>Meetings</h1>" + listing(3))
    time_is(2027, 1, 12)
    queue_due_checks()
    work()
    assert sorted(theme.records.filter(name__startswith="C").values_list("name", flat=True)) == [
        "C0 2027",
        "C1 2027",
        "C2 2027",
    ]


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
