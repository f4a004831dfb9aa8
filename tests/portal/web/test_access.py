import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from portal.accounts.users import new_link_path, owner
from portal.web.urls import urlpatterns
from tests.support import call_page

OPEN_TO_ALL = {
    "sign_in",
    "sign_out",
    "welcome",
    "health",
    "news_feed",
    "view_feed",
    "plan_feed",
    "help",
    "help_file",
}
READING = {"compare", "home", "theme", "viewer", "merged", "similar", "frame"}


@pytest.fixture
def addresses(call):
    """One address for every named pattern."""
    record = call(call_page())
    parts = {"theme": "cfp", "key": "venue", "record": record.pk, "page": record.pages.get().pk}
    named = (pattern for pattern in urlpatterns if getattr(pattern, "name", None) not in (None, *OPEN_TO_ALL))
    return {
        each.name: "/" + re.sub(r"<\w+:(\w+)>", lambda m: str(parts.get(m[1], 1)), str(each.pattern)) for each in named
    }


def is_refused(response):
    return response.status_code in (403, 405) or response.get("Location", "").startswith("/sign-in/")


def test_on_loopback_only_reading_needs_no_sign_in(client, addresses):
    assert {name for name, address in addresses.items() if not is_refused(client.get(address))} == READING
    assert all(is_refused(client.post(address)) for address in addresses.values())


def test_serving_others_needs_sign_in_for_everything_unless_reading_is_public(client, addresses, settings):
    settings.PORTAL_URL = "http://portal.lab.example"
    assert all(is_refused(client.get(address)) for address in addresses.values())
    assert "Calls for papers" not in client.get("/sign-in/").text
    settings.PUBLIC_READING = True
    assert {name for name, address in addresses.items() if not is_refused(client.get(address))} == READING


def test_every_post_needs_a_csrf_token(addresses):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner())
    assert {client.post(address).status_code for address in addresses.values()} == {403}


def test_a_link_to_the_toolbar_fetches_nothing(client, curator, site, theme):
    assert site.url in client.get("/add/", {"urls": site.url}).text
    assert not theme.jobs.filter(kind="collect").exists()


@pytest.mark.parametrize(
    "request_part",
    [
        {"HTTP_HOST": "rebound.example"},
        {"HTTP_X_FORWARDED_FOR": "192.0.2.1"},
        {"HTTP_FORWARDED": "for=x"},
        {"REMOTE_ADDR": "192.0.2.1"},
    ],
)
def test_strangers_are_refused_without_a_portal_url(client, theme, request_part):
    response = client.get("/", **request_part)
    assert (response.status_code in (400, 403), "MYPORTAL_URL" in response.text) == (True, True)


def test_a_sign_in_link_works_once_and_not_after_a_day(theme, time_is):
    def signs_in(path):
        client = Client()
        client.get(path)
        return "_auth_user_id" in client.session

    path = new_link_path(owner())
    assert (signs_in(path), signs_in(path)) == (True, False)
    path = new_link_path(owner())
    time_is(2027, 1, 12)
    assert not signs_in(path)


def test_guessing_passwords_is_limited_at_both_doors(client, theme, time_is):
    User.objects.create_user("member", password="right horse")
    for _ in range(10):
        client.post("/sign-in/", {"username": "member", "password": "wrong"})
    right = {"username": "member", "password": "right horse"}
    assert "Too many" in client.post("/sign-in/", right).text
    assert client.post("/admin/login/", right).url == "/sign-in/"
    time_is(2027, 1, 10, 13)
    assert client.post("/sign-in/", right).url == "/"


def test_only_curators_curate(client, curator, call):
    record, member = call(call_page()), Client()
    member.force_login(User.objects.create_user("member"))
    details = f"/records/{record.pk}/details/", {"rank": "A", "tags": "maps、lab pick", "notes": "Ours"}
    assert [member.post(*details).status_code, member.post(f"/records/{record.pk}/remove/").status_code] == [403, 403]
    client.post(*details)
    assert member.get("/?format=json&tag=Lab+pick&rank=A").json()["count"] == 1
    client.post(f"/records/{record.pk}/remove/")
    assert member.get("/?format=json").json()["count"] == 0
