"""What the readers of a public portal do not see."""

from typing import Any

from django.conf import settings
from django.db.models import Q
from django.http import Http404, HttpRequest
from django.utils.deprecation import MiddlewareMixin

from portal.store.models import Record

_HIDDEN = (Record.Status.REMOVED, Record.Status.ASIDE)


class HideUnlisted(MiddlewareMixin):
    """Any address that names a removed record, or a page of one, so that no view need remember to ask."""

    def process_view(self, request: HttpRequest, _view: Any, _positional: Any, named: dict[str, Any]) -> None:
        if settings.PORTAL_URL and not request.user.is_authenticated:
            hidden = Record.objects.filter(Q(status__in=_HIDDEN) | Q(joined__status__in=_HIDDEN))
            for name, lookup in (("record", "pk"), ("page", "pages")):
                if name in named and hidden.filter(**{lookup: named[name]}).exists():
                    raise Http404
