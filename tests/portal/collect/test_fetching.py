import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from portal.core.problems import ProblemError
from portal.fetch.fetcher import StatusError, fetch
from portal.fetch.politeness import fetch_politely
from portal.fetch.proxies import proxy_for
from portal.jobs.work import NotYetError
from tests.support import Site, call_page, problem_of


def test_early_hints_are_no_answer(site):
    def hinted(request):
        request.wfile.write(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\nHTTP/1.1 102 Processing\r\n\r\n")
        return 200, {}, "the page"

    assert fetch(site.serve("/a/", hinted)).body == b"the page"


def test_a_cookie_lasts_through_one_fetchs_redirects_and_no_longer(site):
    def gate(request):
        if request.headers["Cookie"] == "seen=1":
            return 200, {}, "inside"
        return 302, {"Set-Cookie": "seen=1; Path=/a/", "Location": "/a/"}, ""

    url = site.serve("/a/", gate)
    assert [fetch(url).body for _ in range(2)] == [b"inside"] * 2
    assert [headers["Cookie"] for _, headers in site.requests] == [None, "seen=1"] * 2


def test_retry_after_is_honoured(site, collect, theme):
    times = []

    def busy_once(_):
        times.append(time.monotonic())
        return (429, {"Retry-After": "1"}, "") if len(times) == 1 else (200, {}, call_page())

    collect(site.serve("/a/", busy_once))
    assert theme.records.count() == 1
    assert times[1] - times[0] >= 1


def test_a_429_bars_the_host_that_sent_it(site, theme, parsers):
    with Site() as busy:
        short = site.serve("/short", status=302, Location=busy.serve("/a/", status=429, Retry_After=3600))
        for url in (short, short, busy.url + "/b/"):
            with pytest.raises(StatusError, match="slow down"):
                fetch_politely(url, parsers, pasted=True)
        assert busy.paths == ["/a/"]
    assert fetch_politely(site.serve("/own/", "fine"), parsers, pasted=True).body == b"fine"


def test_a_429_for_robots_txt_is_remembered(site, theme, parsers):
    site.serve("/robots.txt", status=429, Retry_After=3600)
    for path in ("/a/", "/b/"):
        with pytest.raises(StatusError, match="slow down"):
            fetch_politely(site.url + path, parsers, pasted=False)
    assert site.paths == ["/robots.txt"]


def test_a_looping_robots_txt_is_absent(site, theme, parsers):
    site.serve("/robots.txt", status=302, Location="/robots.txt")
    assert fetch_politely(site.serve("/a/", "page"), parsers, pasted=False).body == b"page"


def test_a_host_is_paced_by_its_crawl_delay(site, theme, parsers):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 20")
    url = site.serve("/a/", "page")
    fetch_politely(url, parsers, pasted=False)
    with pytest.raises(NotYetError) as turn:
        fetch_politely(url, parsers, pasted=False)
    assert 15 < turn.value.seconds <= 20


@pytest.fixture
def only_a_proxy_knows_names(site, monkeypatch, settings):
    """The site plays the proxy. No name is really looked up."""
    look_up = socket.getaddrinfo

    def inside(host, *others, **options):
        if host == "wiki.lab.example":
            return [(0, 0, 0, "", ("10.0.0.7", 0))]
        if not host[0].isdigit():
            raise socket.gaierror
        return look_up(host, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", inside)
    monkeypatch.setenv("HTTP_PROXY", site.url)
    settings.FETCH_HOSTS = ["public"]


def test_a_proxy_is_given_public_names_and_no_private_target(site, only_a_proxy_knows_names):
    site.pages["http://conf.example/a/"] = (200, {}, "outside")
    assert fetch("http://conf.example/a/").body == b"outside"
    for host in ("wiki.lab.example", "wiki", "printer.local", "10.0.0.7", "10.7"):
        site.pages["http://conf.example/b/"] = (302, {"Location": f"http://{host}/"}, "")
        with pytest.raises(ProblemError, match=r"private or local|No server"):
            fetch("http://conf.example/b/")
    assert set(site.paths) == {"http://conf.example/a/", "http://conf.example/b/"}


@pytest.mark.parametrize("proxy", ["socks5://me:hush@127.0.0.1:1", "http://me:hush@127.0.0.1:x"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(site, collect, monkeypatch, proxy):
    monkeypatch.setenv("HTTP_PROXY", proxy)
    said = problem_of(collect(site.serve("/a/", call_page())))
    assert ("HTTPS_PROXY" in said, "hush" in said, site.paths) == (True, False, [])


def test_a_site_that_stalls_its_handshake_holds_up_no_other():
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor() as pool:
        url = f"https://127.0.0.1:{silent.getsockname()[1]}/"
        pool.submit(fetch, url, seconds=10)
        with silent.accept()[0] as stalled:
            stalled.recv(1)
            start = time.monotonic()
            with pytest.raises(ProblemError):
                fetch(url, seconds=0.5)
            assert time.monotonic() - start < 5


@pytest.mark.parametrize(
    ("host", "is_direct"),
    [
        ("10.1.2.3:8888", True),
        ("[::1]:8888", True),
        ("wiki.lab.example", True),
        ("11.1.2.3", False),
        ("a.example", False),
    ],
)
def test_no_proxy_takes_names_addresses_and_ranges(monkeypatch, host, is_direct):
    monkeypatch.setenv("http_proxy", "127.0.0.1:1")
    monkeypatch.setenv("no_proxy", ".lab.example, 10.0.0.0/8,::1")
    assert (proxy_for(f"http://{host}/") is None) == is_direct
