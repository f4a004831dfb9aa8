import pytest

from attrdict.themes import open_theme
from tests.support import call_page

ROUNDS = (
    "<title>Rounds 2027</title><p>Venue: Nara, Japan<table><tr><td><th>Round 1<th>Round 2"
    "<tr><td>Paper deadline<td>1 January 2027<td>1 June 2027<tr><td>Notification<td>1 April 2027<td>1 August 2027</table>"
)


@pytest.fixture
def found(client, site, collect, theme):
    pages = [
        call_page(
            "Kyoto 2027",
            "10 March 2027 AoE",
            "京都市",
            ["情報検索", "地図", "推薦"],
            notice="1 May 2027",
            abstract="5 January 2027",
        ),
        call_page("Web 2027", "1 February 2027", "Online", notice="1 July 2027", extra="<p>Page limit: 4 pages"),
        call_page(
            "Oslo 2027", "1 April 2027", "Oslo, Norway", ["Glaciers", "Ice", "Snow"], extra="<p>Page limit: 12 pages"
        ),
        call_page("Shut 2027", "1 January 2027"),
        ROUNDS,
    ]
    collect(*(site.serve(f"/{n}/", page) for n, page in enumerate(pages)))
    return lambda query="": [row["name"].split()[0] for row in client.get(f"/?format=json&{query}").json()["rows"]]


def test_home_is_the_open_calls_by_their_next_deadline(found, client):
    assert found() == ["Web", "Kyoto", "Oslo", "Rounds"]
    client.cookies["myportal_zone"] = "Asia%2FTokyo"
    page = client.get("/").text
    for words in (
        "22 days left",
        "no time zone stated",
        "11 Mar 2027 20:59 JST your time",
        "Abstract deadline has passed",
        "10 March 2027 AoE",
    ):
        assert words in page


def test_filters_combine(found):
    expected = {
        "q=検索": ["Kyoto"],
        "q=GLACIER ice": ["Oslo"],
        "q=glacier maps": [],
        "near=osaka&km=100": ["Kyoto", "Rounds"],
        "near=大阪&km=100&online=1": ["Web", "Kyoto", "Rounds"],
        "online=1": ["Web"],
        "country=no": ["Oslo"],
        "from.paper_deadline=1 March&to.paper_deadline=2027/3/31": ["Kyoto"],
        "max.page_limit=8": ["Web"],
        "near=kobe&km=5&state=all": ["Shut"],
        "like=How glaciers move over snow&from.paper_deadline=2027-03-01&to.paper_deadline=2027-05-01": [
            "Oslo",
            "Kyoto",
        ],
    }
    assert {query: found(query) for query in expected} == expected


def test_one_round_must_satisfy_both_date_windows(found):
    assert found("from.paper_deadline=2027-03-01&to.notification=2027-05-31") == ["Kyoto"]
    assert found("from.paper_deadline=2027-03-01&to.notification=2027-08-31") == ["Kyoto", "Rounds"]


def test_a_day_with_no_zone_is_open_until_the_readers_midnight(found, client, time_is):
    time_is(2027, 2, 1, 20)
    assert "Web" in found()
    client.cookies["myportal_zone"] = "Asia%2FTokyo"
    assert "Web" not in found()


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("near=Nowhereville", "not a town"),
        ("from.paper_deadline=03/04/2027", "not a date"),
        ("from.colour=1", "not a filter"),
        ("km=5", "which place"),
        ("page=0", "page"),
    ],
)
def test_a_bad_filter_is_named_and_not_ignored(client, theme, query, cause):
    assert cause in client.get(f"/?format=json&{query}").json()["errors"][0]
    assert client.get(f"/?{query}").status_code == 400


def test_the_timeline_and_the_map(found, client):
    assert 'aria-label="Notification: 1 May 2027"' in client.get("/?show=timeline").text
    assert "3 of 4 are on the map" in client.get("/?show=map&estimates=no").text


def test_due_is_the_next_deadline_where_a_theme_has_its_own_date_of_that_key(client, call):
    def names(query):
        return {row["name"] for row in client.get(f"/themes/grants/?format=json&{query}").json()["rows"]}

    grants = open_theme("grants")
    for name, dates in {
        "Soon": "<p>Application deadline: 25 January 2027",
        "Letter": "<p>Letter of intent: 20 January 2027<p>Application deadline: 1 June 2027",
        "Late": "<p>Application deadline: 1 July 2027",
    }.items():
        call(f"<title>{name}</title><h1>{name}</h1>{dates}<p>Amount: 5,000 EUR", into=grants)
    assert names("due=30") == {"Soon", "Letter"}
    assert names("from.deadline=2027-05-01") == {"Letter", "Late"}
    assert names("due=30&from.deadline=2027-05-01") == {"Letter"}
    assert names("due=30&to.deadline=2027-05-01") == {"Soon"}
    page = client.get("/themes/grants/").text
    assert ("Within 30 days" in page, page.count('name="from.deadline"')) == (True, 1)


def test_a_timeline_of_far_dates_starts_near_them(call, client):
    call(call_page("MapConf 2035", "5 March 2035", held="15 October 2035"))
    assert 'aria-label="Paper deadline: 5 Mar 2035"' in client.get("/?show=timeline").text
