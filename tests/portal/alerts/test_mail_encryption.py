import ssl
from contextlib import ExitStack
from smtplib import SMTPNotSupportedError

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.mail import send_mail

from portal import settings as own_settings
from portal.alerts import mail
from portal.core import environment
from tests.peers import Authority
from tests.processes import free_port


@pytest.fixture
def seen():
    """What the server was given, and whether that was encrypted."""
    return []


@pytest.fixture
def send(seen, settings, monkeypatch, tmp_path):
    """Sends through smtp:// to a server that would take a password in clear."""
    authority = Authority(tmp_path)

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            seen.append(("mail", bool(session.ssl)))
            return "250 OK"

    def check(server, session, envelope, mechanism, given):
        seen.append(("password", bool(session.ssl)))
        return AuthResult(success=True)

    def send(account, *, offers_tls, is_trusted=False, is_remote=True):
        tls = authority.server if offers_tls else None
        options = {"authenticator": check, "auth_require_tls": False, "server_hostname": "mail.lab.example"}
        server = Controller(Handler(), "127.0.0.1", free_port(), tls_context=tls, **options)
        server.start()
        stack.callback(server.stop)
        monkeypatch.setenv("MYPORTAL_MAIL_URL", f"smtp://{account}127.0.0.1:{server.port}")
        for name, value in (environment.mail_server() | {"EMAIL_BACKEND": own_settings.EMAIL_BACKEND}).items():
            setattr(settings, name, value)
        if is_trusted:
            monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
        if is_remote:
            monkeypatch.setattr(mail, "_is_loopback", lambda _: False)
        send_mail("News", "Words", None, ["reader@lab.example"])

    with ExitStack() as stack:
        yield send


def test_starttls_is_used_where_it_is_offered(send, seen):
    send("me:secret@", offers_tls=True, is_trusted=True)
    assert seen == [("password", True), ("mail", True)]


@pytest.mark.parametrize(
    ("offers_tls", "error"), [(False, SMTPNotSupportedError), (True, ssl.SSLCertVerificationError)]
)
def test_another_host_gets_no_password_without_trusted_encryption(send, seen, offers_tls, error):
    with pytest.raises(error):
        send("me:secret@", offers_tls=offers_tls)
    assert seen == []


@pytest.mark.parametrize("offers_tls", [False, True])
def test_loopback_gets_the_password_whatever_its_certificate(send, seen, offers_tls):
    send("me:secret@", offers_tls=offers_tls, is_remote=False)
    assert seen == [("password", offers_tls), ("mail", offers_tls)]


@pytest.mark.parametrize("offers_tls", [False, True])
def test_a_relay_that_needs_no_password_gets_the_mail_whatever_its_certificate(send, seen, offers_tls):
    send("", offers_tls=offers_tls)
    assert seen == [("mail", offers_tls)]
