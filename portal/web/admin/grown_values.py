"""Growing values, in the admin."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import ActionForm
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from attrdict.editing import save_edited
from attrdict.models import Attribute, Theme, lines
from portal.collect.search import MAX_RESULTS
from portal.teach import growing
from portal.teach.models import GrownValue
from portal.web.access import current_user
from portal.web.admin.dictionary import AttributeAdmin


class GrowOptions(ActionForm):
    page_budget = forms.IntegerField(
        label=_("When growing, also collect this many pages from the web:"),
        required=False,
        min_value=0,
        max_value=MAX_RESULTS,
    )


@admin.action(description=_("Grow values from the seeds"), permissions=["change"])
def grow(model_admin: Any, request: HttpRequest, selected: QuerySet[Attribute]) -> HttpResponse:
    budget = GrowOptions.base_fields["page_budget"].clean(request.POST.get("page_budget")) or 0
    save_edited(*selected)
    jobs = [
        growing.start_growing(
            theme, list(selected.filter(theme=theme)), owner=current_user(request), page_budget=budget
        )
        for theme in Theme.objects.filter(attributes__in=selected).distinct()
    ]
    return redirect(jobs[0] if len(jobs) == 1 else "jobs")


@admin.action(description=_("Take seeds from fields and corrections"), permissions=["change"])
def take_seeds(model_admin: Any, request: HttpRequest, selected: QuerySet[Attribute]) -> None:
    attributes = list(selected)
    for attribute in attributes:
        attribute.seeds = "\n".join(lines("\n".join([attribute.seeds, *growing.seeds_from_fields(attribute)])))
        model_admin.message_user(request, f"{attribute}: {', '.join(lines(attribute.seeds)) or '—'}")
    save_edited(*attributes)


AttributeAdmin.actions += [take_seeds, grow]
AttributeAdmin.action_form = GrowOptions


@admin.register(GrownValue)
class GrownValueAdmin(admin.ModelAdmin):
    list_display = ["text", "attribute", "state", "confidence", "page_count", "found_by", "found_in"]
    list_display_links = None
    list_filter = ["state", ("attribute", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["attribute"]
    search_fields = ["text"]
    actions = ["accept", "reject"]

    @admin.display(description=_("templates"))
    def found_by(self, value: GrownValue) -> str:
        return format_html_join("", "<div><code>{}</code></div>", ([template] for template in value.templates[:3]))

    @admin.display(description=_("places"))
    def found_in(self, value: GrownValue) -> str:
        links = (
            (reverse("viewer", args=[record]), page, start, end, record) for page, record, start, end in value.places
        )
        return format_html_join(" ", '<a href="{}?page={}&amp;at={}-{}">#{}</a>', links)

    @admin.action(description=_("Accept the selected values"), permissions=["decide"])
    def accept(self, request: HttpRequest, selected: QuerySet[GrownValue]) -> None:
        growing.decide(list(selected), GrownValue.State.ACCEPTED)

    @admin.action(description=_("Reject the selected values"), permissions=["decide"])
    def reject(self, request: HttpRequest, selected: QuerySet[GrownValue]) -> None:
        growing.decide(list(selected), GrownValue.State.REJECTED)

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("teach.change_grownvalue")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: GrownValue | None = None) -> bool:
        """A value changes only through the two actions, which also update the finder."""
        return False

    has_delete_permission = has_change_permission
