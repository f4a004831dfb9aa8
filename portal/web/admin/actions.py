"""Admin actions that start work on the pages."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import ActionForm
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from attrdict.editing import save_edited
from attrdict.models import Attribute, Theme, lines
from portal.collect.discovery.search import MAX_RESULTS
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.teach import growing
from portal.web.access import current_user


@admin.action(description=_("Rebuild the dictionary from the pages"), permissions=["change"])
def rebuild(model_admin: Any, request: HttpRequest, selected: QuerySet[Any]) -> HttpResponse:
    themes = Theme.objects.filter(attributes__in=selected).distinct() if selected.model is Attribute else selected
    jobs = [start_job(theme, Job.Kind.UPDATE, [], owner=current_user(request), rebuild=True) for theme in themes]
    model_admin.message_user(request, _("The dictionary is being rebuilt. Your edits are kept."))
    return redirect(jobs[0] if len(jobs) == 1 else "jobs")


class GrowOptions(ActionForm):
    page_budget = forms.IntegerField(
        label=_("Web pages to add when growing:"),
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
    model_admin.message_user(request, _("The portal is looking for more values like the seeds."))
    return redirect(jobs[0] if len(jobs) == 1 else "jobs")


@admin.action(description=_("Take seeds from fields and corrections"), permissions=["change"])
def take_seeds(model_admin: Any, request: HttpRequest, selected: QuerySet[Attribute]) -> None:
    attributes = list(selected)
    for attribute in attributes:
        attribute.seeds = "\n".join(lines("\n".join([attribute.seeds, *growing.seeds_from_fields(attribute)])))
        seeds = ", ".join(lines(attribute.seeds))
        sentence = _("Seeds of “%(title)s”: %(seeds)s") if seeds else _("“%(title)s” has no values to take as seeds.")
        model_admin.message_user(request, sentence % {"title": attribute, "seeds": seeds})
    save_edited(*attributes)
