from urllib.parse import parse_qs, urlsplit

from django.contrib.auth.models import User
from django.test import Client

from portal.accounts import abstracts
from portal.accounts.models import Abstract
from tests.support import call_page

LONG = "氷河の流れを測る。" * 330


def ranked(client, text):
    return client.post("/themes/cfp/venues/", {"like": text}).url


def test_the_address_holds_a_key_and_the_whole_text_is_used(theme, client, curator):
    address = ranked(client, LONG)
    assert (len(address) < 60, ranked(client, LONG), Abstract.objects.count()) == (True, address, 1)
    page = client.get(address)
    assert (page.context["selection"].abstract, "too long" in page.text) == (LONG, False)
    assert "like=" not in page.text


def test_the_key_opens_it_to_nobody_else(theme, client, curator):
    address, member = ranked(client, "hush glaciers"), Client()
    member.force_login(User.objects.create_user("member"))
    for other in (Client(), member):
        page = other.get(address)
        assert (page.status_code, "hush" in page.text, "no longer kept" in page.text) == (400, False, True)


def test_filters_stay_and_the_key_ranks_as_the_text_does(call, client, curator):
    call(call_page())
    call(call_page("IceConf 2027", "9 April 2027", topics=("Glaciers", "Snow", "Firn")))
    address = client.post("/filters/", {"like": "glaciers", "next": "/themes/cfp/", "state": "all"}).url
    assert parse_qs(urlsplit(address).query).keys() == {"state", "paper"}
    rows = client.get(f"{address}&format=json").json()["rows"]
    assert rows[0]["name"] == "IceConf 2027"
    assert rows == client.get("/?like=glaciers&state=all&format=json").json()["rows"]


def test_old_abstracts_go_unless_a_saved_view_needs_them(theme, client, curator, monkeypatch):
    monkeypatch.setattr(abstracts, "KEPT", 1)
    client.post("/watching/save/", {"path": "/themes/cfp/", "query": urlsplit(ranked(client, "watched")).query})
    for text in ("old", "new"):
        ranked(client, text)
    assert sorted(Abstract.objects.values_list("text", flat=True)) == ["new", "watched"]
