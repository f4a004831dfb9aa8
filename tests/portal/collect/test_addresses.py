import hashlib
import socket

import pytest

from portal.core.addresses import clean_url, key_of_link, page_key
from portal.core.problems import ProblemError
from portal.fetch.fetcher import fetch
from portal.fetch.guard import allowed_addresses, is_public
from portal.web.frame.resources import Resources


@pytest.mark.parametrize(
    ("pasted", "url"),
    [
        ("  conf.example/2027/#dates ", "https://conf.example/2027/"),
        ("http://127.1/", "http://127.0.0.1/"),
        ("http://0x7f.1:81/", "http://127.0.0.1:81/"),
        ("http://2130706433/", "http://127.0.0.1/"),
        ("<HTTP://Conf.Example:80>", "http://conf.example/"),
        ("conf.example:8080/call for papers.html", "https://conf.example:8080/call%20for%20papers.html"),
        ("ｈｔｔｐｓ：／／学会。example/募集", "https://xn--6oq402a.example/%E5%8B%9F%E9%9B%86"),
    ],
)
def test_addresses_as_people_paste_them(pasted, url):
    assert clean_url(pasted) == url.replace("xn--6oq402a", "学会".encode("idna").decode())


@pytest.mark.parametrize(
    "pasted",
    [
        "file:///etc/passwd",
        "javascript:alert(1)",
        "ftp://a.example",
        "two words",
        "http://" + "a" * 60 + ".b" * 130,
        "http://1.2.3.4.5/",
        "http://[",
        "http://a.example:x",
        "https://me:secret@a.example",
    ],
)
def test_other_addresses_are_refused(pasted):
    with pytest.raises(ProblemError):
        clean_url(pasted)


def test_spellings_of_one_page_share_a_key():
    same = [
        "https://conf.example/~a/",
        "http://www.CONF.example/%7Ea/index.html#x",
        "https://conf.example:443/b/../~a?utm_source=mail",
    ]
    assert len(set(map(page_key, same))) == 1
    assert page_key("https://conf.example/?p=1") != page_key("https://conf.example/?p=2")


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.169.254",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fd00::1",
        "::ffff:192.168.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "::ffff:0:7f00:1",
        "::7f00:1",
        "fec0::1",
    ],
)
def test_private_addresses_are_not_public(address):
    assert not is_public(address)


def test_public_addresses_are():
    assert all(map(is_public, ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]))


@pytest.mark.parametrize(
    "host", ["127.1", "0x7f000001", "127.0.0.2", "0", "[0:0::1]", "[::ffff:7f00:1]", "a.localhost"]
)
def test_a_foreign_page_cannot_link_to_this_machine_by_any_spelling(host):
    resources = Resources("https://conf.example/", "https://conf.example/", ["127.0.0.1", "localhost"])
    assert (resources.link(f"http://{host}:8642/add/"), resources.link("/a")) == ("", "https://conf.example/a")


def answer(monkeypatch, *addresses):
    asked = []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *_, **__: asked.append(host) or [(0, 0, 0, "", (a, 0)) for a in addresses]
    )
    return asked


def test_a_name_with_one_private_address_is_refused_unless_listed(monkeypatch, settings):
    settings.FETCH_HOSTS = ["public", "wiki.lab.example"]
    answer(monkeypatch, "8.8.8.8", "10.0.0.1")
    with pytest.raises(ProblemError, match="private or local"):
        allowed_addresses("conf.example", 80)
    assert allowed_addresses("wiki.lab.example", 80) == ["8.8.8.8", "10.0.0.1"]
    answer(monkeypatch, "8.8.8.8")
    assert allowed_addresses("conf.example", 80) == ["8.8.8.8"]


def test_without_public_nothing_else_is_even_looked_up(monkeypatch):
    asked = answer(monkeypatch, "8.8.8.8")
    with pytest.raises(ProblemError, match="MYPORTAL_FETCH_HOSTS"):
        allowed_addresses("conf.example", 80)
    assert asked == []


def test_a_hash_route_is_a_page_and_a_section_is_not():
    home = "https://conf.example/"
    assert clean_url(home + "#/募集#dates") == home + "#/%E5%8B%9F%E9%9B%86"
    assert len({key_of_link(home + fragment) for fragment in ("", "#/cfp", "#!/cfp", "#/venue")}) == 4
    assert key_of_link(home + "index.html#/cfp/") == page_key(home + "#/cfp")
    # Keys that are stored already must not change.
    stored = hashlib.sha256(b"conf.example?").hexdigest()
    assert {key_of_link(home + fragment) for fragment in ("", "#cfp", "#/", "#!/", "#/?id=a", "#a#/b")} == {stored}


def test_a_route_outlasts_a_redirect(site):
    site.serve("/new/", "moved")
    reply = fetch(site.serve("/old", "", 301, Location="/new/") + "#/cfp")
    assert (reply.lasting_url, site.paths) == (site.url + "/new/#/cfp", ["/old", "/new/"])
