import lxml.html
import pytest
from django.contrib.auth.models import User
from django.test import Client

from attrdict.editing import save_edited
from attrdict.models import Attribute
from attrdict.themes import open_theme
from portal.accounts.models import ColumnChoice
from portal.collect.upkeep.updating import rebuild
from tests.forms import OpenForm
from tests.support import teapot_page

TABLE = "/themes/pots/"


@pytest.fixture
def pots(site, collect):
    theme = open_theme("pots")
    collect(*(site.serve(f"/pot{number}/", teapot_page(number)) for number in range(6)), into=theme)
    return theme


@pytest.fixture
def mend(pots, client, curator, work):
    """Does it twice, and then rebuilds the dictionary."""

    def run(key, do, **more):
        for _ in range(2):
            response = client.post(f"{TABLE}columns/{key}/", {"do": do, "next": TABLE} | more, follow=True)
        work()
        rebuild(pots)
        work()
        return response.text

    return run


@pytest.fixture
def member(pots):
    client = Client()
    client.force_login(User.objects.create_user("member"))
    return client


def heads(client, address=TABLE):
    return [head.title for head in client.get(address).context["heads"]]


def texts(client, key):
    rows = client.get(f"{TABLE}?format=json").json()["rows"]
    return sorted(field["text"] for row in rows for field in row["fields"] if field["attribute"] == key)


def test_a_title_and_a_kind_hold_and_are_undone(mend, pots, client, member):
    mend("glaze", "save", title="Coat", kind="text")
    mend("glaze", "save", title="Finish", kind="choice")
    assert "Finish" in heads(member)
    assert member.get(f"{TABLE}?is.glaze=Matte&format=json").json()["count"] == 3
    assert "Was: Glaze, text" in client.get(TABLE).text
    mend("glaze", "restore")
    assert pots.attributes.values_list("title", "kind", "former").get(key="glaze") == ("Glaze", "text", {})


def test_a_japanese_reader_renames_the_title_that_they_see(call, theme, client, curator):
    call("<h1>MapConf 2027</h1><p>Paper deadline: 5 March 2027<p>Venue: Kobe, Japan")
    OpenForm(client, client.get("/?columns=venue", HTTP_ACCEPT_LANGUAGE="ja"), "title_ja").send(
        title_ja="町", do="save"
    )
    assert theme.attributes.values_list("title", "title_ja").get(key="venue") == ("Venue", "町")


def test_a_hidden_column_can_be_ticked_and_shown_again(mend, client, member):
    client.post(f"{TABLE}columns/", {"column": ["glaze", "maker"]})
    mend("glaze", "hide", next=f"{TABLE}?columns=glaze,maker")
    assert heads(client) == ["Maker"]
    assert "Glaze" not in heads(member)
    assert "glaze" not in member.get(f"{TABLE}?format=json").json()["columns"]
    assert 'name="column" value="glaze"' in member.get(TABLE).text
    assert heads(member, f"{TABLE}?columns=glaze") == ["Glaze"]
    mend("glaze", "show")
    assert "Glaze" in heads(member)


def test_a_column_names_the_rows_that_have_it(mend, pots, member):
    found = sorted(pots.records.values_list("name", flat=True))
    mend("glaze", "name")
    mend("maker", "name")
    assert sorted(pots.records.values_list("name", flat=True)) == ["Aoki", "Brandt", "Costa", *found[3:]]
    assert "Maker" not in heads(member)
    mend("glaze", "unname")
    mend("maker", "merge", other="sold_by")
    assert pots.records.filter(name="Fuji").exists()
    mend("sold_by", "unname")
    assert sorted(pots.records.values_list("name", flat=True)) == found


def test_a_merge_holds_refuses_stale_pages_and_is_undone(mend, client):
    mend("sold_by", "merge", other="maker")
    assert len(texts(client, "maker")) == 6
    assert "is now part of “Maker”" in mend("sold_by", "merge", other="glaze")
    assert "is itself merged" in mend("glaze", "merge", other="sold_by")
    assert "no longer there" in mend("gone", "hide")
    mend("sold_by", "part")
    assert texts(client, "maker") == ["Aoki", "Brandt", "Costa"]


def test_an_unsure_merge_is_asked_until_it_is_refused(mend, pots, client, member):
    def propose():
        pots.attributes.filter(key="sold_by").update(maybe_same=pots.attributes.get(key="maker"))

    propose()
    assert "Same as “Maker”?" in client.get(TABLE).text
    assert "popover" not in member.get(TABLE).text
    mend("sold_by", "apart", other="maker")
    propose()
    assert "Same as" not in client.get(TABLE).text
    assert pots.attributes.get(key="sold_by").kept_apart == ["maker"]


def test_a_members_columns_are_remembered_until_reset(pots, member, client, curator):
    usual = heads(member)
    heads(member, f"{TABLE}?columns=maker")
    assert not ColumnChoice.objects.exists()
    member.post(f"{TABLE}columns/", {"column": ["maker", "glaze", "unknown"]})
    assert (heads(member), heads(client)) == (["Maker", "Glaze"], usual)
    assert heads(member, f"{TABLE}?columns=glaze") == ["Glaze"]
    back = member.post(f"{TABLE}columns/", {"reset": "1", "column": "maker", "next": f"{TABLE}?q=a&columns=maker"})
    assert (back.url, heads(member)) == (f"{TABLE}?q=a", usual)


def test_a_taught_attribute_comes_into_view_until_it_is_unticked(pots, member, client, curator):
    member.post(f"{TABLE}columns/", {"column": "maker"})
    client.post(f"/records/{pots.records.first().pk}/correct/", {"new_title": "Shelf", "text": "Top"})
    assert "Shelf" in heads(client)
    assert heads(member) == ["Maker", "Shelf"]
    member.post(f"{TABLE}columns/", {"column": "maker"})
    assert heads(member) == ["Maker"]


def test_controls_that_do_not_apply_are_not_shown(pots, client, curator):
    def offered(address):
        links = " ".join(lxml.html.fromstring(client.get(address).text).xpath("//a/@href | //select/@name"))
        return [word for word in ("/venues/", "=ics", "/plans/", "=map", "due", "/catalogues/") if word in links]

    assert offered(TABLE) == []
    save_edited(Attribute(theme=pots, title="Offer ends", kind="date", is_deadline=True))
    assert offered(TABLE) == ["=ics", "due"]
    assert offered("/themes/cfp/") == ["/venues/", "=ics", "/plans/", "=map", "due", "/catalogues/"]
