from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client

from portal.accounts.users import new_link_path
from tests.support import call_page

NEW_PASSWORD = {"action": "password", "new_password1": "battery staple", "new_password2": "battery staple"}


@pytest.fixture
def member(theme):
    return User.objects.create_user("member", password="long forgotten")


def has_new_password(user):
    user.refresh_from_db()
    return user.check_password("battery staple")


@pytest.mark.parametrize("was_signed_in", [False, True])
def test_a_link_replaces_a_forgotten_password_once(client, member, was_signed_in):
    if was_signed_in:
        client.force_login(member)
    assert "set a new one" in client.get(new_link_path(member), follow=True).text
    client.post("/account/", NEW_PASSWORD)
    assert has_new_password(member)
    assert "old_password" in client.get("/account/").text


def test_the_old_password_is_asked_for_without_a_link_or_an_hour_after_one(client, member, time_is):
    client.force_login(member)
    client.post("/account/", NEW_PASSWORD)
    client.get(new_link_path(member))
    time_is(2027, 1, 10, 13, 5)
    client.post("/account/", NEW_PASSWORD)
    assert not has_new_password(member)


def test_anothers_link_asks_first_and_still_works_for_them(client, curator, member):
    path, theirs = new_link_path(member), Client()
    assert "Switch to member" in client.get(path).text
    theirs.get(path)
    assert "already used" in client.post(path, follow=True).text
    assert [each.session["_auth_user_id"] for each in (client, theirs)] == [str(curator.pk), str(member.pk)]
    client.post(new_link_path(member))
    assert client.session["_auth_user_id"] == str(member.pk)


@pytest.mark.parametrize("portal_url", ["", "http://testserver"])
@pytest.mark.parametrize(
    ("sent", "referrer", "back"),
    [
        ("/?state=all#record-1", "", "/?state=all#record-1"),
        ("", "http://testserver/watching/?page=1", "/watching/?page=1"),
        ("//x.example/", "http://testserver//x.example/", "/"),
        ("", "http://x.example/a", "/"),
    ],
)
def test_a_post_after_signing_out_leads_back_to_its_page(client, member, settings, portal_url, sent, referrer, back):
    settings.PORTAL_URL = portal_url
    door = client.post("/records/1/star/", {"starred": "yes", "next": sent}, headers={"Referer": referrer}).url
    assert parse_qs(urlsplit(door).query) == {"next": [back]}
    assert "You were signed out" in client.get(door).text
    assert client.post(door, {"username": "member", "password": "long forgotten"}).url == back


def test_a_buttons_address_and_a_stale_form_are_explained(client, curator, call):
    address = f"/records/{call(call_page()).pk}/star/"
    response = client.get(address)
    assert (response.status_code, "press the button again" in response.text) == (405, True)
    assert "reload the page" in Client(enforce_csrf_checks=True).post(address).text


def test_an_invitation_has_the_port_that_is_served(portal):
    portal.serve("--no-worker")
    assert portal.lines("invite", "member")[0]["link"].startswith(f"{portal.url}/welcome/")


@pytest.mark.parametrize("address", ["/new-theme/", "/admin/attrdict/attribute/"])
def test_a_curators_page_asks_the_signed_out_to_sign_in_and_tells_a_member_why_not(client, member, address):
    door = urlsplit(client.get(address, follow=True).redirect_chain[-1][0])
    assert (door.path, parse_qs(door.query)["next"]) == ("/sign-in/", [address])
    client.force_login(member)
    assert client.get(address, follow=True).status_code == 403


def test_a_new_member_is_asked_to_set_a_password(client, theme):
    assert "set a password" in client.get(new_link_path(User.objects.create_user("new")), follow=True).text


def test_the_sign_in_page_does_not_lead_back_to_itself(client, theme):
    assert "/sign-in/?next=" in client.get("/").text
    assert "/sign-in/?next=" not in client.get("/sign-in/").text
