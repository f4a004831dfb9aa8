import json
from urllib.parse import parse_qs, urlsplit

import pytest
from ddgs.engines.duckduckgo import Duckduckgo

from attrdict.themes import open_theme
from portal.collect import search
from portal.core.problems import ProblemError
from tests.support import call_page, problem_of


@pytest.fixture
def searxng(site, settings, monkeypatch):
    """Takes a function from a query and a page number to result addresses; gives the queries asked."""
    settings.SEARXNG_URL = site.url
    monkeypatch.setattr(search, "SECONDS_BETWEEN", 0)

    def answer_with(results):
        asked = []

        def answer(request):
            query = {name: values[0] for name, values in parse_qs(urlsplit(request.path).query).items()}
            asked.append(query["q"])
            urls = results(query["q"], int(query["pageno"]))
            return 200, {}, json.dumps({"results": [{"url": url} for url in urls], "unresponsive_engines": []})

        site.serve("/search", answer)
        return asked

    return answer_with


def test_search_teaches_the_dictionary_whose_words_lead_the_second_round(site, searxng, theme, work):
    urls = [site.serve(f"/r{n}/", f"<h1>Plum cake {n}</h1><h2>Ingredients</h2><p>{n} plums, flour") for n in range(9)]
    asked = searxng(lambda query, page: (urls[3:] if "Ingredients" in query else urls[:3])[2 * page - 2 : 2 * page])
    cooking = open_theme("cooking")
    work(search.start_search(cooking, ["plum cake"], 5))
    assert list(dict.fromkeys(asked)) == ["plum cake", "plum cake Ingredients"]
    assert sorted(record.source for record in cooking.records.filter(status="listed")) == urls[:5]


def test_pages_that_do_not_belong_are_put_aside_and_can_be_restored(site, searxng, theme, work, client, curator):
    urls = [site.serve("/a/", call_page()), site.serve("/b/", "<h1>How to write a call for papers</h1><p>Be brief.")]
    searxng(lambda query, page: urls)
    client.post("/add/", {"search": "maps", "most": "10"})
    work()
    aside = theme.records.get(status="aside")
    assert (aside.source, client.get("/?format=json&state=all").json()["count"]) == (urls[1], 1)
    client.post(f"/records/{aside.pk}/restore/")
    assert client.get("/?format=json&state=all").json()["count"] == 2


def test_calls_like_this_are_searched_by_its_topics(call):
    assert "glacier" in search.queries_like(call(call_page(topics=["Glaciers", "Glacier flow", "Ice"])))[0]


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (403, "", "search.formats"),
        (429, "", "slow down"),
        (200, "<html>", "does not answer as a SearXNG"),
        (200, '{"results": [], "unresponsive_engines": [["brave", "Suspended: CAPTCHA"]]}', "CAPTCHA"),
    ],
)
def test_searxng_failures_say_their_cause(site, searxng, theme, work, status, body, cause):
    site.serve("/search", body, status)
    assert cause in problem_of(work(search.start_search(theme, ["maps"], 5)))


def test_ddgs_is_not_used_where_public_hosts_are_barred():
    with pytest.raises(ProblemError, match="MYPORTAL_FETCH_HOSTS"):
        search.result_page("maps", 1)


def test_ddgs_against_a_stand_in_for_its_engine(site, settings, monkeypatch):
    result = "<div class='body'><h2>Maps</h2><a href='https://conf.example/'>maps call</a></div>"
    monkeypatch.setattr(Duckduckgo, "search_url", site.serve("/html/", f"<html>{result}</html>"))
    monkeypatch.setattr(search, "DDGS_ENGINES", "duckduckgo")
    monkeypatch.delenv("DDGS_PROXY", raising=False)
    settings.FETCH_HOSTS = ["public"]
    assert search.result_page("maps", 1) == ["https://conf.example/"]
    site.serve("/html/", status=429)
    assert search.result_page("maps", 2) == []
    with pytest.raises(ProblemError, match="limiting us"):
        search.result_page("maps", 1)
