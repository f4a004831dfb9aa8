"""The portal among real programs: proxies on both sides, a mail server, an HTTPS site and a spreadsheet."""

import re
import subprocess
from email import message_from_bytes, policy
from html import escape
from pathlib import Path
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, Request, build_opener
from zipfile import ZipFile

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.contrib.auth.models import User
from python_calamine import CalamineWorkbook

from portal.accounts.models import Notice
from portal.alerts import mail
from portal.core import environment
from tests.peers import Authority, nginx, program, tinyproxy
from tests.processes import free_port, wait_for
from tests.support import Site, call_page


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)


@pytest.fixture
def secure_site(authority):
    with Site(authority.server) as started:
        yield started


def test_a_site_with_its_own_authority_is_trusted_once_the_system_trusts_that(portal, authority, secure_site):
    url = secure_site.serve("/a/", call_page())
    assert "cannot be trusted" in portal.run("collect", url, status=1).stderr
    portal.environment["SSL_CERT_FILE"] = str(authority.file)
    assert portal.lines("collect", url)[0]["name"] == "MapConf 2027"


def test_collecting_through_a_forward_proxy(portal, authority, secure_site, site, tmp_path):
    def use(proxy):
        portal.environment |= {"HTTPS_PROXY": proxy, "HTTP_PROXY": proxy, "SSL_CERT_FILE": str(authority.file)}

    urls = secure_site.serve("/a/", call_page("Secure 2027")), site.serve("/b/", call_page("Plain 2027"))
    with tinyproxy(tmp_path) as port:
        use(f"127.0.0.1:{port}")
        assert portal.run("collect", *urls, status=1).stderr.count("wants a name and password") == 2
        assert site.paths == secure_site.paths == []
        use(f"http://lab:pass.word@127.0.0.1:{port}")
        assert {each["name"] for each in portal.lines("collect", *urls)} == {"Secure 2027", "Plain 2027"}
    assert "tinyproxy" in site.requests[0][1]["Via"]
    assert not any(headers["Proxy-Authorization"] for _, headers in site.requests + secure_site.requests)
    assert portal.run("collect", *urls, status=1).stderr.count("The proxy 127.0.0.1 cannot be reached") == 2
    portal.environment["NO_PROXY"] = "lab.example, 127.0.0.1"
    assert len(portal.lines("collect", *urls)) == 2


def test_serving_behind_nginx_as_the_docs_set_it_up(portal, authority, site, tmp_path):
    outer, inner = free_port(), free_port()
    documented = re.search(r"```nginx\n(.*?)```", (Path(__file__).parents[2] / "docs/deployment.md").read_text(), re.S)
    portal.environment["MYPORTAL_URL"] = f"https://127.0.0.1:{outer}"
    portal.serve("--port", inner)
    cookies = HTTPCookieProcessor()
    member, stranger = (build_opener(HTTPSHandler(context=authority.client), *more) for more in ([cookies], []))
    with nginx(tmp_path, outer, authority, documented[1].replace("8642", str(inner))):
        assert stranger.open(portal.url).url.startswith(f"{portal.url}/sign-in/")
        home = member.open(portal.link)
        assert "max-age" in home.headers["Strict-Transport-Security"]
        assert all(cookie.secure for cookie in cookies.cookiejar if cookie.name != "messages")
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', home.read().decode())[1]
        # Larger than the megabyte that nginx allows by default.
        form = urlencode({"csrfmiddlewaretoken": token, "urls": site.serve("/a/", call_page()), "pad": "x" * 2**21})
        with pytest.raises(HTTPError, match="403"):
            member.open(Request(f"{portal.url}/add/", form.encode(), {"Origin": "https://other.example"}))
        member.open(Request(f"{portal.url}/add/", form.encode(), {"Origin": portal.url}))
        wait_for(lambda: b"MapConf 2027" in member.open(f"{portal.url}/?format=atom&state=all").read())
        assert f"{portal.url}/pages/".encode() in member.open(f"{portal.url}/?format=atom&state=all").read()
        assert member.open(f"{portal.url}/static/base.css").headers.get_content_type() == "text/css"
        form = urlencode({"csrfmiddlewaretoken": token, "like": "地図の研究。" * 500})
        ranked = member.open(Request(f"{portal.url}/themes/cfp/venues/", form.encode(), {"Origin": portal.url}))
        assert "地図の研究。" * 500 in ranked.read().decode()


@pytest.fixture
def smtp(authority, settings, monkeypatch):
    """A server that wants STARTTLS and the password `a#b/c`. It knows no gone@, and full@ has no room."""
    seen = SimpleNamespace(messages=[], sign_ins=0)

    class Handler:
        async def handle_RCPT(self, server, session, envelope, address, options):
            envelope.rcpt_tos.append(address)
            return {"gone": "550 no such user", "full": "452 no room"}.get(address.partition("@")[0], "250 OK")

        async def handle_DATA(self, server, session, envelope):
            seen.messages.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    def check(server, session, envelope, mechanism, given):
        seen.sign_ins += mechanism == "PLAIN"
        return AuthResult(success=(given.login, given.password) == (b"me@lab", b"a#b/c"), handled=False)

    def use(password):
        monkeypatch.setenv("MYPORTAL_MAIL_URL", f"smtp+tls://me@lab:{password}@127.0.0.1:{server.port}")
        for name, value in environment.mail_server().items():
            setattr(settings, name, value)

    needs = {"require_starttls": True, "auth_required": True, "server_hostname": "mail.lab.example"}
    server = Controller(Handler(), "127.0.0.1", free_port(), tls_context=authority.server, authenticator=check, **needs)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    settings.EMAIL_BACKEND, seen.use = "portal.alerts.mail.Backend", use
    server.start()
    yield seen
    server.stop()


def test_mail_goes_over_starttls_and_a_refusal_is_not_tried_every_minute(smtp, call, time_is):
    record = call(call_page("地図 2027"))
    for name in ("gone", "full", "reader"):
        user = User.objects.create_user(name, f"{name}@lab.example")
        Notice.objects.create(user=user, record=record, kind=Notice.Kind.EDITION, about=0)
    smtp.use("wrong")
    for hour in (13, 14, 15):
        time_is(2027, 1, 10, hour)
        mail.send_pending()
    assert (smtp.sign_ins, smtp.messages) == (1, [])

    smtp.use("a#b/c")
    for _ in range(2):
        mail.send_pending()
    (message,) = smtp.messages
    assert (message["To"], "地図 2027" in message.get_content(), smtp.sign_ins) == ("reader@lab.example", True, 4)
    time_is(2027, 1, 10, 16)
    mail.send_pending()
    assert (smtp.sign_ins, {each.user.username for each in Notice.objects.filter(mailed=False)}) == (
        5,
        {"gone", "full"},
    )


def test_libreoffice_opens_the_csv_with_its_japanese_and_runs_no_formula(client, call, tmp_path):
    call(call_page(escape('=1+1 地図研究会, "2027"'), topics=["+2+3", "@SUM(1)", "経路"]))
    (tmp_path / "calls.csv").write_bytes(b"".join(client.get("/?format=csv").streaming_content))
    own = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), own, "--headless", "--infilter=CSV:44,34,76", "--convert-to", "xlsx", "calls.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    heads, cells = (
        CalamineWorkbook.from_path(tmp_path / "calls.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    row = dict(zip(heads, cells, strict=True))
    assert row["Name"].lstrip("'") == '=1+1 地図研究会, "2027"'
    assert (str(row["Paper deadline"]), row["Topics"].split()[-1]) == ("2027-03-05", "経路")
    with ZipFile(tmp_path / "calls.xlsx") as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
