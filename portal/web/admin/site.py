"""The admin site itself, and the sources that are checked daily."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from portal.store.models import Feed
from portal.web.locking import lock_themes


@login_not_required
def _sign_in(request: HttpRequest) -> HttpResponse:
    """Leads to the portal's sign-in, since the admin's own would let passwords be guessed without limit."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise PermissionDenied
    return redirect(reverse("sign_in", query=request.GET))


def _admin_view(view: Callable[..., HttpResponse], cacheable: bool = False) -> Callable[..., HttpResponse]:
    """Makes each POST lock every theme first, since the admin reads a row and later saves all of it."""

    @wraps(view)
    def locking(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args, **kwargs)
        with transaction.atomic():
            lock_themes()
            return view(request, *args, **kwargs)

    return admin.AdminSite.admin_view(admin.site, locking, cacheable)


admin.site.site_header = admin.site.site_title = "My Portal Viewer"
admin.site.index_title = _("Admin")
admin.site.login = _sign_in  # type: ignore[method-assign, assignment]
admin.site.admin_view = _admin_view  # type: ignore[method-assign, assignment]


@admin.register(Feed)
class FeedAdmin(admin.ModelAdmin):
    list_display = ["url", "theme", "checked_at"]
    readonly_fields = ["url", "theme", "checked_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """A source is added by pasting it into the toolbar, which checks it."""
        return False
