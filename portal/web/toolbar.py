"""What the toolbar on every page needs."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from attrdict.models import DEFAULT_THEME, Theme
from portal.accounts.models import Notice
from portal.web.access import may_read, signed_in
from portal.web.manual import help_address


def context(request: HttpRequest) -> dict[str, Any]:
    user = signed_in(request) if hasattr(request, "user") else None
    can_read = hasattr(request, "user") and may_read(request)
    return {
        "can_read": can_read,
        "default_theme": DEFAULT_THEME,
        "geocoder": settings.GEOCODER.partition("?")[0].lower(),
        "help_address": help_address(request.resolver_match.url_name if request.resolver_match else None),
        "themes": Theme.objects.all() if can_read else [],
        "unread": SimpleLazyObject(lambda: Notice.objects.filter(user=user, read=False).count() if user else 0),
    }
