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


def test_a_known_name_gets_a_link_and_a_role_only_when_that_account_is_meant(invite):
    User.objects.create_user("hanako")
    assert "already exists" in invite("Hanako", as_curator="on").text
    assert not SignInLink.objects.exists() and not User.objects.get(username="hanako").has_perm(CURATE)
    invite("Hanako", has_account="on")
    assert SignInLink.objects.get().user.username == "hanako"


def test_sending_the_form_again_leaves_the_link_alive(invite):
    link, guest = html.fromstring(invite("taro").text).get_element_by_id("link").value, Client()
    invite("taro")
    guest.get(link)
    assert "_auth_user_id" in guest.session


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("two words", "valid username"),
        ("gone", "is disabled"),
        ("TWIN", "exact name"),
        ("", "required"),
        ("nobody", "No account"),
    ],
)
def test_a_name_that_cannot_be_invited_is_refused_with_its_reason(invite, name, words):
    User.objects.bulk_create([User(username="gone", is_active=False), User(username="twin"), User(username="Twin")])
    answer = invite(name, **({} if " " in name else {"has_account": "on"}))
    assert (answer.status_code, words in answer.text, User.objects.count(), SignInLink.objects.count()) == (
        400,
        True,
        4,
        0,
    )
