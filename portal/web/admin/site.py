"""Admin actions that need pages, added to the dictionary's admin."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.views.generic import RedirectView

from attrdict.models import Attribute, Theme
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.store.models import Feed
from portal.web.access import current_user
from portal.web.admin.dictionary import AttributeAdmin, ThemeAdmin

admin.site.site_header = admin.site.site_title = "My Portal Viewer"
# The dictionary's table needs the width.
admin.site.enable_nav_sidebar = False
# The admin's own form would let passwords be guessed without limit.
admin.site.login = RedirectView.as_view(pattern_name="sign_in", query_string=True)  # type: ignore[method-assign, assignment]


@admin.action(description=_("Rebuild the dictionary from the pages"), permissions=["change"])
def rebuild(model_admin: Any, request: HttpRequest, selected: QuerySet[Any]) -> HttpResponse:
    themes = Theme.objects.filter(attributes__in=selected).distinct() if selected.model is Attribute else selected
    jobs = [start_job(theme, Job.Kind.UPDATE, [], owner=current_user(request), rebuild=True) for theme in themes]
    return redirect(jobs[0] if len(jobs) == 1 else "jobs")


ThemeAdmin.actions.append(rebuild)
AttributeAdmin.actions.append(rebuild)


@admin.register(Feed)
class FeedAdmin(admin.ModelAdmin):
    list_display = ["url", "theme", "checked_at"]
    readonly_fields = ["url", "theme"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        """A source is added by pasting it into the toolbar, which checks it."""
        return False
