"""Growing values, in the admin."""

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from portal.teach import growing
from portal.teach.models import GrownValue


@admin.register(GrownValue)
class GrownValueAdmin(admin.ModelAdmin):
    list_display = ["text", "attribute", "state", "confidence", "page_count", "found_by", "found_in"]
    list_display_links = None
    list_filter = ["state", ("attribute", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["attribute"]
    show_facets = admin.ShowFacets.NEVER
    search_fields = ["text"]
    actions = ["accept", "reject"]

    @admin.display(description=_("Words around it"))
    def found_by(self, value: GrownValue) -> str:
        templates = format_html_join("", "<div><code>{}</code></div>", ([each] for each in value.templates[:3]))
        return templates and format_html("<details><summary>{}</summary>{}</details>", _("Templates"), templates)

    @admin.display(description=_("Found in"))
    def found_in(self, value: GrownValue) -> str:
        links = (
            (reverse("viewer", args=[record]), page, start, end, record) for page, record, start, end in value.places
        )
        return format_html_join(" ", '<a href="{}?page={}&amp;at={}-{}">#{}</a>', links)

    @admin.action(description=_("Accept the selected values"), permissions=["decide"])
    def accept(self, request: HttpRequest, selected: QuerySet[GrownValue]) -> None:
        growing.decide(list(selected), GrownValue.State.ACCEPTED)
        self.message_user(request, _("Values accepted: %(count)s.") % {"count": len(selected)}, messages.SUCCESS)

    @admin.action(description=_("Reject the selected values"), permissions=["decide"])
    def reject(self, request: HttpRequest, selected: QuerySet[GrownValue]) -> None:
        growing.decide(list(selected), GrownValue.State.REJECTED)
        self.message_user(request, _("Values rejected: %(count)s.") % {"count": len(selected)}, messages.SUCCESS)

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("teach.change_grownvalue")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: GrownValue | None = None) -> bool:
        """A value changes only through the two actions, which also update the finder."""
        return False

    has_delete_permission = has_change_permission
