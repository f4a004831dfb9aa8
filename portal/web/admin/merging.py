"""The action that merges attributes, after showing what each choice of survivor would do."""

from dataclasses import dataclass
from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from attrdict.editing import MergeError, check_merge, merge
from attrdict.models import Attribute, lines
from extraction.labels.dictionary import Role
from portal.store.models import Correction, Field
from portal.teach.models import GrownValue


@dataclass(frozen=True)
class Choice:
    """One of the selected attributes, as the survivor."""

    attribute: Attribute
    others: list[Attribute]

    @property
    def refusal(self) -> str:
        try:
            for other in self.others:
                check_merge(other, self.attribute)
        except MergeError as error:
            return str(error)
        return ""

    @property
    def gained_names(self) -> list[str]:
        own = lines(self.attribute.names)
        return [name for name in lines("\n".join(other.names for other in self.others)) if name not in own]

    @property
    def keeps_one_value(self) -> bool:
        return self.attribute.role in (Role.MAIN, Role.HEADLINE)

    @property
    def loses_deadline(self) -> bool:
        return not self.attribute.is_deadline and any(other.is_deadline for other in self.others)

    @property
    def holdings(self) -> dict[str, int]:
        attribute, theme = self.attribute, self.attribute.theme_id
        return {
            "records": Field.objects.filter(theme=theme, attribute=attribute.key).values("record").distinct().count(),
            "corrections": Correction.objects.filter(
                record__theme=theme, attribute=attribute.key, undone_at=None
            ).count(),
            "grown": attribute.values.filter(state=GrownValue.State.ACCEPTED).count(),
        }


@admin.action(description=_("Merge the selected attributes into one"), permissions=["change"])
def merge_selected(model_admin: Any, request: HttpRequest, selected: QuerySet[Attribute]) -> HttpResponse:
    back = redirect(request.get_full_path())
    attributes = sorted(selected, key=lambda each: (each.origin == Attribute.Origin.LEARNED, -each.weight))
    if len(attributes) < 2 or len({each.theme_id for each in attributes}) > 1:
        messages.error(request, _("Select two or more attributes of one theme."))
        return back
    choices = [Choice(one, [other for other in attributes if other != one]) for one in attributes]
    chosen = next((each for each in choices if str(each.attribute.pk) == request.POST.get("survivor")), None)
    if chosen:
        try:
            merge(chosen.attribute, chosen.others)
        except MergeError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, _("Merged into “%(title)s”.") % {"title": chosen.attribute})
        return back
    possible = [each for each in choices if not each.refusal]
    if not possible:
        messages.error(request, choices[0].refusal)
        return back
    fields = Field.objects.filter(theme=attributes[0].theme_id, attribute__in=[each.key for each in attributes])
    context = {
        "title": _("Which attribute do you want to keep?"),
        "theme": attributes[0].theme,
        "opts": model_admin.opts,
        "back": back["Location"],
        "choices": choices,
        "suggested": possible[0],
        "overlap": fields.values("record")
        .annotate(count=Count("attribute", distinct=True))
        .filter(count__gt=1)
        .count(),
    }
    return render(request, "admin/merge_attributes.html", model_admin.admin_site.each_context(request) | context)
