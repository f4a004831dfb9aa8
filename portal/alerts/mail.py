"""Sends each person's new notices as one message, where a mail server is set."""

import logging
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from portal.accounts.models import Notice
from portal.accounts.users import profile_of
from portal.alerts.notices import in_words
from portal.core import clock
from portal.core.text import one_line

MAX_IN_MESSAGE = 100
TOO_OLD = timedelta(days=7)

logger = logging.getLogger(__name__)


def send_pending() -> None:
    if not settings.EMAIL_HOST:
        return
    pending = Notice.objects.filter(mailed=False, at__gt=clock.now() - TOO_OLD)
    for user in User.objects.filter(notice__in=pending, is_active=True).exclude(email="").distinct():
        if not profile_of(user).wants_mail:
            continue
        # Marked before sending, so that two workers never both send them.
        with transaction.atomic():
            notices = list(
                pending.filter(user=user).select_for_update(skip_locked=True, of=["self"]).select_related("record")
            )
            claimed = Notice.objects.filter(user=user, mailed=False, pk__in=[notice.pk for notice in notices])
            claimed.update(mailed=True)
        try:
            if notices:
                _send(user, notices)
        except (OSError, ValueError) as error:
            logger.warning("mail to %s failed, and will be tried again: %s", user, error)
            Notice.objects.filter(pk__in=[notice.pk for notice in notices]).update(mailed=False)


def _send(user: User, notices: list[Notice]) -> None:
    with translation.override(user.profile.language):
        paragraphs = []
        for news in in_words(notices[:MAX_IN_MESSAGE]):
            record = news.notice.record
            link = settings.PORTAL_URL + record.get_absolute_url() if settings.PORTAL_URL else record.source
            paragraphs.append("\n".join(map(one_line, (str(record), news.sentence, link))))
        if len(notices) > MAX_IN_MESSAGE:
            paragraphs.append(_("%(count)s more are in the portal.") % {"count": len(notices) - MAX_IN_MESSAGE})
        paragraphs.append(_("You can turn these messages off on your account page."))
        send_mail(
            _("My Portal Viewer: %(count)s new") % {"count": len(notices)}, "\n\n".join(paragraphs), None, [user.email]
        )
