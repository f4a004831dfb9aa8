import json
from html import escape
from types import SimpleNamespace
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from ddgs.http_client import HttpClient

from attrdict.themes import open_theme
from portal.collect.discovery import search
from portal.core.problems import ProblemError
from tests import peers
from tests.portal.collect.found_pages import OF_THEME, OTHERS
from tests.support import call_page, home_page, problem_of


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


def served(site, pages):
    return [site.serve(f"/{quote(name)}/", f"<meta charset=utf-8>{html}") for name, html in pages.items()]


def sources(theme, status):
    return set(theme.records.filter(status=status).values_list("source", flat=True))


RECIPES = {"cake": "<h1>Plum cake</h1><p>Bake for an hour.", "jam": "<h1>梅ジャムの作り方</h1><p>梅を砂糖で煮ます。"}


@pytest.mark.parametrize(
    ("name", "queries"), [("cfp", []), ("grants", []), ("cooking", ["plum cake recipe", "梅 ジャム"])]
)
def test_a_day_a_place_or_a_deadline_does_not_make_a_page_the_themes(site, searxng, theme, work, name, queries):
    own, others = served(site, OF_THEME.get(name, RECIPES)), served(site, OTHERS)
    searxng(lambda query, page: others + own)
    work(search.start_search(theme := open_theme(name), queries, 100))
    assert (sources(theme, "listed"), sources(theme, "aside")) == (set(own), set(others))


@pytest.mark.parametrize(("dates", "status"), [("Submission deadline", "aside"), ("Workshop paper deadline", "listed")])
def test_a_linked_page_lists_a_found_one_only_on_the_same_evidence(site, searxng, theme, work, dates, status):
    site.serve("/a/dates.html", home_page(name="Harbour Days 2027", extra=f"<p>{dates}: 5 March 2027"))
    url = site.serve("/a/", home_page(("dates.html", "Important dates"), name="Harbour Days 2027"))
    searxng(lambda query, page: [url])
    work(search.start_search(theme, ["harbour"], 5))
    assert (theme.records.get().status, theme.pages.count()) == (status, 2)


def test_a_real_searx_is_paged_through_in_both_languages(site, settings, monkeypatch, theme, work, tmp_path):
    own, others = served(site, OF_THEME["cfp"]), served(site, OTHERS)
    results = {"maps & routes": others[:5] + own[:3], "地図 研究会": others[5:] + own[3:]}
    monkeypatch.setattr(search, "SECONDS_BETWEEN", 0)
    with peers.searx(tmp_path, results) as port:
        settings.SEARXNG_URL = f"http://127.0.0.1:{port}"
        job = work(search.start_search(theme, list(results), 30))
        assert not problem_of(job)
        assert (sources(theme, "listed"), sources(theme, "aside")) == (set(own), set(others))
        assert search.result_page("nothing", 1, None) == []
        (tmp_path / "results.db").unlink()
        assert "did not answer (own: unexpected crash" in problem_of(work(search.start_search(theme, ["maps"], 5)))


def test_calls_like_this_are_searched_by_its_topics(call):
    assert "glacier" in search.queries_like(call(call_page(topics=["Glaciers", "Glacier flow", "Ice"])))[0]


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (403, "", "search.formats"),
        (429, "", "pass_ip"),
        (200, "<html>", "does not answer as a SearXNG"),
        (200, '{"results": [], "unresponsive_engines": [["brave", "Suspended: CAPTCHA"]]}', "CAPTCHA"),
    ],
)
def test_searxng_failures_say_their_cause(site, searxng, theme, work, status, body, cause):
    site.serve("/search", body, status)
    assert cause in problem_of(work(search.start_search(theme, ["maps"], 5)))


def test_ddgs_is_not_used_where_public_hosts_are_barred():
    with pytest.raises(ProblemError, match="MYPORTAL_FETCH_HOSTS"):
        search.result_page("maps", 1, None)


def test_searxng_is_asked_in_the_querys_language(site, searxng):
    searxng(lambda query, page: [])
    for query in ("maps", "地図 論文募集"):
        search.result_page(query, 1, None)
    asked = [(parse_qs(urlsplit(path).query)["language"], head["Accept-Language"]) for path, head in site.requests]
    assert asked == [(["en"], "en"), (["ja"], "ja")]


FOUND = "https://conf.example/call%20for/?page=cfp&year=2027&q=a+b"
ESCAPED = quote(FOUND, safe="")
RESULTS = {
    "duckduckgo": f"<div class=body><h2>A</h2><a href='//duckduckgo.com/l/?uddg={ESCAPED}&amp;rut=1'>a</a></div>",
    "startpage": f"<div class='result css'><a href='{escape(FOUND)}'><h2>A</h2></a></div>",
    "yahoo": f"<div><div class=Title><a href='https://r.yahoo.example/RU={ESCAPED}/RK=2/'><h3>A</h3></a></div></div>",
}


@pytest.fixture
def engines(site, settings, monkeypatch):
    """Gives a page of results, with every request of ddgs's sent to the site, at its engine's name."""
    request, forms = HttpClient.request, []

    def to_site(client, method, url, **options):
        forms.append(options.get("data") or options.get("params") or {})
        return request(client, "GET", f"{site.url}/{urlsplit(url).hostname.split('.')[-2]}")

    monkeypatch.setattr(HttpClient, "request", to_site)
    settings.FETCH_HOSTS = ["public"]
    for name in RESULTS:
        site.serve(f"/{name}", "<p>Try later", 202)
    here = SimpleNamespace(run=lambda function, *arguments: function(*arguments))
    return SimpleNamespace(page=lambda query, number: search.result_page(query, number, here), forms=forms)


@pytest.mark.parametrize("name", RESULTS)
def test_whichever_engine_answers_its_addresses_arrive_whole(site, engines, name):
    site.serve(f"/{name}", RESULTS[name])
    assert engines.page("maps", 1) == [FOUND]


def test_a_blank_refusal_passes_on_to_the_next_engine(site, engines):
    site.serve("/startpage", "", 403)
    site.serve("/yahoo", RESULTS["yahoo"])
    assert engines.page("maps", 1) == [FOUND]


def test_a_refusal_is_not_the_end_of_the_results_and_each_engine_has_its_own_region(site, engines):
    with pytest.raises(ProblemError, match=r"refused.*202"):
        engines.page("地図", 2)
    assert {form.get("l") or form.get("qsr") for form in engines.forms} == {"jp-jp", "ja_JP", None}
    for name in RESULTS:
        site.serve(f"/{name}", "<p>No results")
    assert engines.page("地図", 2) == []
