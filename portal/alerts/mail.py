"""Sends each person's new notices as one message, where a mail server is set."""

import logging
import ssl
from datetime import timedelta
from ipaddress import ip_address
from smtplib import SMTP, SMTPDataError, SMTPNotSupportedError, SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.core.mail.backends.smtp import EmailBackend
from django.db import transaction
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from portal.accounts.models import Notice
from portal.accounts.users import profile_of
from portal.alerts.notices import in_words
from portal.alerts.reminders import without_stale_reminders
from portal.core import clock
from portal.core.addresses import without_folders
from portal.core.text import one_line
from portal.jobs.models import Host

MAX_IN_MESSAGE = 100
TOO_OLD = timedelta(days=7)
AFTER_FAILURE, AFTER_REFUSAL = timedelta(minutes=30), timedelta(days=1)
_PERMANENT = 500

logger = logging.getLogger(__name__)


class Backend(EmailBackend):
    """With smtp://, uses STARTTLS where it is offered, and sends a password only encrypted or to loopback."""

    @property
    def connection_class(self) -> Any:
        return super().connection_class if self.use_ssl or self.use_tls else self._connect

    def _connect(self, host: str, port: int, **options: Any) -> SMTP:
        connection = SMTP(host, port, **options)
        try:
            connection.ehlo_or_helo_if_needed()
            guards_password = bool(self.password) and not _is_loopback(connection)
            if connection.has_extn("starttls"):
                context = ssl.create_default_context()
                # A relay's certificate is often self-signed, and this mail might go in clear anyway (RFC 7435).
                if not guards_password:
                    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
                connection.starttls(context=context)
            elif guards_password:
                raise SMTPNotSupportedError(
                    f"{host} offers no STARTTLS, so the password was not sent. "
                    "In MYPORTAL_MAIL_URL, use smtps:// or another port, or leave the password out."
                )
        except BaseException:
            connection.close()
            raise
        return connection


def _is_loopback(connection: SMTP) -> bool:
    return connection.sock is not None and ip_address(connection.sock.getpeername()[0]).is_loopback


def send_pending() -> None:
    """Mails the new notices. After a failure the server is left alone for a while, as retries can lock an account."""
    if not settings.EMAIL_HOST or _is_barred():
        return
    pending = Notice.objects.filter(mailed=False, is_draft=False, at__gt=clock.now() - TOO_OLD)
    for user in User.objects.filter(notice__in=pending, is_active=True).exclude(email="").distinct():
        if not profile_of(user).wants_mail or _is_barred(user.email):
            continue
        # Marked before sending, so that two workers never both send them.
        with transaction.atomic():
            own = pending.filter(user=user).select_related("record")
            notices = list(own.select_for_update(skip_locked=True, of=["self"]))
            claimed = Notice.objects.filter(user=user, pk__in=[notice.pk for notice in notices])
            claimed.update(mailed=True)
        try:
            if notices := without_stale_reminders(user, notices):
                _send(user, notices)
        except (OSError, ValueError) as error:
            # Nothing is dropped: servers refuse a recipient for our faults too, such as a missing password.
            claimed.update(mailed=False)
            wait = AFTER_REFUSAL if _is_permanent(error) else AFTER_FAILURE
            # A UnicodeError quotes a letter, which may be the password's.
            cause = "the name, password or an address is not ASCII" if isinstance(error, UnicodeError) else error
            logger.warning("mail to %s failed, and will be tried again in %s: %s", user, wait, cause)
            # One full mailbox must not hold up the others.
            is_personal = isinstance(error, SMTPRecipientsRefused | SMTPDataError) or not isinstance(error, OSError)
            key = _barring_key(user.email if is_personal else "")
            Host.objects.update_or_create(origin=key, defaults={"barred_until": clock.now() + wait})
            if not is_personal:
                return


def _is_permanent(error: Exception) -> bool:
    if isinstance(error, SMTPRecipientsRefused):
        return all(code >= _PERMANENT for code, _ in error.recipients.values())
    return not isinstance(error, OSError) or getattr(error, "smtp_code", 0) >= _PERMANENT


def _is_barred(recipient: str = "") -> bool:
    return Host.objects.filter(origin=_barring_key(recipient), barred_until__gt=clock.now()).exists()


def _barring_key(recipient: str) -> str:
    """Returns what bars the server, or one recipient there. It changes with the settings, so mended ones are tried."""
    used = settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD
    how = settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL, settings.DEFAULT_FROM_EMAIL
    return f"smtp:{salted_hmac('mail', repr((*used, *how, recipient))).hexdigest()}"


def _send(user: User, notices: list[Notice]) -> None:
    with translation.override(user.profile.language):
        paragraphs = []
        for news in in_words(notices[:MAX_IN_MESSAGE]):
            record = news.notice.record
            base = settings.PORTAL_URL
            link = base + record.get_absolute_url() if base else without_folders(record.source)
            paragraphs.append("\n".join(map(one_line, (str(record), news.sentence, link))))
        if len(notices) > MAX_IN_MESSAGE:
            paragraphs.append(_("%(count)s more are in the portal.") % {"count": len(notices) - MAX_IN_MESSAGE})
        paragraphs.append(_("You can turn these messages off on your account page."))
        subject = _("My Portal Viewer: %(count)s new") % {"count": len(notices)}
        send_mail(subject, "\n\n".join(paragraphs), None, [user.email])
