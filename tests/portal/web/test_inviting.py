import pytest
from django.contrib.auth.models import User
from django.test import Client
from lxml import html

from portal.accounts.models import SignInLink
from portal.accounts.users import CURATE, owner


@pytest.fixture
def invite(client, theme):
    client.force_login(owner())
    return lambda name, **more: client.post("/account/invite/", {"name": name, **more})


def test_the_owner_invites_a_member_and_a_curator(client, invite):
    assert "/account/invite/" in client.get("/account/").text
    for name, more in (("花子", {}), ("taro", {"as_curator": "on"})):
        answer, guest = invite(name, **more), Client()
        guest.get(html.fromstring(answer.text).get_element_by_id("link").value)
        user = User.objects.get(pk=guest.session["_auth_user_id"])
        assert (user.username, user.has_perm(CURATE), user.is_superuser) == (name, bool(more), False)
        assert "no-store" in answer["Cache-Control"] and "already exists" not in answer.text


def test_a_known_name_gets_a_link_to_its_account_and_a_warning(invite):
    User.objects.create_user("hanako")
    assert "already exists" in invite("Hanako").text
    assert SignInLink.objects.get().user.username == "hanako"


@pytest.mark.parametrize(
    ("name", "words"),
    [("two words", "valid username"), ("gone", "is disabled"), ("TWIN", "exact name"), ("", "required")],
)
def test_a_name_that_cannot_be_invited_is_refused_with_its_reason(invite, name, words):
    User.objects.bulk_create([User(username="gone", is_active=False), User(username="twin"), User(username="Twin")])
    answer = invite(name)
    assert (answer.status_code, words in answer.text, User.objects.count(), SignInLink.objects.count()) == (
        400,
        True,
        4,
        0,
    )
