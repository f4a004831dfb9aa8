from datetime import date
from urllib.parse import urlencode

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import QueryDict

from portal.meaning.jobs import start_fetching
from portal.meaning.scopes import all_scopes
from portal.ranking.selection import selection_at
from portal.store.names import short_name
from portal.web.subjects import SUBJECTS
from tests.catalogues import ccf_series, yaml_of
from tests.support import call_page
from tests.tiny_model import tiny_model

SERIES = [("COLT", "AI"), ("ACL", "AI"), ("CHI", "HI"), ("FSE", "SC"), ("FSE", "SE"), ("VLDB", "DB"), ("MAP", "MX")]
JOINS = "We learn join ordering for query optimization in database systems."
HAIKU = [
    "We study the seasonal words of haiku, and analyse how Basho used images of nature to express impermanence.",
    "江戸時代の俳句における季語の用法を分析し、芭蕉が自然のイメージで無常観をどう表現したかを考察する。",
]


@pytest.fixture
def catalogue(client, curator, work, site):
    due = {2027: date(2027, 3, 5)}
    series = [ccf_series(title, due, f"Meeting of {area}", area, f"{site.url}/{area}") for title, area in SERIES]
    client.post("/add/", {"files": [SimpleUploadedFile("all.yml", yaml_of(*series))]})
    work()


@pytest.fixture(params=["words", "meaning"])
def either_way(request, catalogue, settings, tmp_path, theme, work):
    if request.param == "meaning":
        synonyms = {"問合せ": "query", "俳句": "language", "haiku": "language"}
        settings.MODEL_FOLDER = tiny_model(tmp_path / "model", synonyms, ["cipher", "sonnet", "regret"])
        work(start_fetching(theme, None))


def selection(**query):
    return selection_at(QueryDict(urlencode({"state": "all", "order": "closeness", **query})), None)


def ranked(**query):
    found = selection(**query)
    return [(short_name(row), found.ranking.reason(row)) for row in found.page]


def test_every_scope_has_topics_in_both_languages_and_a_known_subject():
    assert all(len(scope.english) >= 6 and len(scope.japanese) >= 3 for scope in all_scopes())
    assert {scope.subject for scope in all_scopes()} == {each.subject for each in all_scopes() if not each.titles}
    assert {scope.subject for scope in all_scopes()} == set(SUBJECTS)


def test_an_abstract_finds_a_series_by_its_scope_and_is_told_the_topics(either_way):
    assert ranked(like=JOINS)[0] == ("VLDB 2027", "query optimization and join ordering · database systems")
    assert ranked(like="問合せ最適化を速くする")[0] == ("VLDB 2027", "問合せ最適化")
    assert selection(like=JOINS).fits_well


def test_nothing_fits_haiku(either_way):
    assert [selection(like=text).fits_well for text in (*HAIKU, "?")] == [False, False, False]


def test_two_series_of_one_title_have_their_own_scopes(catalogue):
    assert [selection(like=text).page[0].tags for text in ("block ciphers", "software testing")] == [["SC"], ["SE"]]


@pytest.mark.parametrize(("words", "found"), [("HCI", "CHI"), ("自然言語処理", "ACL"), ("DB", "VLDB")])
def test_a_search_finds_a_series_by_its_scope(catalogue, words, found):
    assert [name for name, _ in ranked(q=words)] == [f"{found} 2027"]


def test_a_pasted_edition_has_the_scope_and_its_own_topics(either_way, call):
    topics = "<h2>Topics</h2><ul><li>Sonnet archives<li>Sonnet metres<li>Rhyme</ul>"
    call(f"<h1>VLDB 2028</h1><p>Paper deadline: 5 March 2028<p>Conference dates: 2-4 August 2028{topics}")
    assert {name for name, _ in ranked(like=JOINS)[:2]} == {"VLDB 2027", "VLDB 2028"}
    assert ranked(like="sonnet archives")[0] == ("VLDB 2028", "Sonnet archives")
    assert selection(like="sonnet archives").fits_well


def test_a_call_of_no_series_stands_among_the_series(either_way, call):
    call(call_page("Verse 2027", topics=("Sonnet archives", "Sonnet metres", "Rhyme")))
    assert ranked(like="A database of sonnet archives and sonnet metres")[0][0] == "Verse 2027"


def test_a_few_common_words_are_no_fit_with_a_call(call):
    call(call_page("Vision 2027", topics=("Images of streets", "Depth cameras", "Tracking", "Scene graphs", "Lidar")))
    assert not selection(like=HAIKU[0]).fits_well
    assert selection(like="We track cars in streets with depth cameras and lidar.").fits_well
