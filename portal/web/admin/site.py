"""The admin site itself, and the sources that are checked daily."""

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.views.generic import RedirectView

from portal.store.models import Feed

admin.site.site_header = admin.site.site_title = "My Portal Viewer"
admin.site.index_title = _("Admin")
# The admin's own form would let passwords be guessed without limit.
admin.site.login = RedirectView.as_view(pattern_name="sign_in", query_string=True)  # type: ignore[method-assign, assignment]


@admin.register(Feed)
class FeedAdmin(admin.ModelAdmin):
    list_display = ["url", "theme", "checked_at"]
    readonly_fields = ["url", "theme", "checked_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """A source is added by pasting it into the toolbar, which checks it."""
        return False
