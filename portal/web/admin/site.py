"""The admin site itself, and the sources that are checked daily."""

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from portal.store.models import Feed


@login_not_required
def _sign_in(request: HttpRequest) -> HttpResponse:
    """The admin's own form would let passwords be guessed without limit. Signing in again would not help a member."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise PermissionDenied
    return redirect(reverse("sign_in", query=request.GET))


admin.site.site_header = admin.site.site_title = "My Portal Viewer"
admin.site.index_title = _("Admin")
admin.site.login = _sign_in  # type: ignore[method-assign, assignment]


@admin.register(Feed)
class FeedAdmin(admin.ModelAdmin):
    list_display = ["url", "theme", "checked_at"]
    readonly_fields = ["url", "theme", "checked_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """A source is added by pasting it into the toolbar, which checks it."""
        return False
