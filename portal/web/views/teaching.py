"""Correcting and reviewing. The frame only points; every change is a form on our own page."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from attrdict.editing import add_name, ensure_attribute, resolve
from attrdict.models import Attribute, Theme
from extraction.values.kinds import Kind
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.store import rules
from portal.store.models import Correction, Record
from portal.store.records import load_records
from portal.store.resolving import FIRST_ROUND, is_doubtful, missing_attributes
from portal.teach import corrections
from portal.teach.learning import request_learning
from portal.web.access import curators_only, current_user, is_curator
from portal.web.forms.teaching import CorrectionForm
from portal.web.replies import report_errors
from portal.web.table import cells


@login_required
@require_POST
def correct(request: HttpRequest, record: int) -> HttpResponse:
    found, form = get_object_or_404(Record, pk=record), CorrectionForm(request.POST)
    if not form.is_valid():
        report_errors(request, form)
        return redirect(found)
    try:
        with transaction.atomic():
            _save_correction(request, found, form.cleaned_data)
        request_learning(found.theme)
        messages.success(request, _("Corrected. The portal will learn from it."))
    except ProblemError as problem:
        messages.error(request, str(problem))
    return redirect(found)


@login_required
@require_POST
def undo(request: HttpRequest, correction: int) -> HttpResponse:
    found = _own_correction(request, correction)
    corrections.undo(found)
    request_learning(found.record.theme)
    return redirect(found.record)


@login_required
@require_POST
def keep(request: HttpRequest, correction: int) -> HttpResponse:
    found = _own_correction(request, correction)
    corrections.keep(found)
    return redirect(found.record)


@curators_only
@require_POST
def add_label(request: HttpRequest, correction: int) -> HttpResponse:
    found = get_object_or_404(Correction.objects.exclude(label=""), pk=correction)
    if attribute := resolve(found.record.theme, found.attribute):
        add_name(attribute, found.label)
        messages.success(
            request, _("“%(label)s” is now a name of “%(title)s”.") % {"label": found.label, "title": attribute}
        )
    return redirect(found.record)


@login_required
def review(request: HttpRequest, theme: str) -> HttpResponse:
    found = get_object_or_404(Theme, name=theme)
    dictionary = rules.published(found).dictionary
    titles = {attribute.key: attribute for attribute in found.attributes.all()}
    ids = found.records.filter(status=Record.Status.LISTED, doubt__gt=0).order_by("-doubt").values_list("pk", flat=True)
    page = Paginator(ids, 30).get_page(request.GET.get("page"))
    rows = []
    for record in load_records(page):
        fields = list(record.fields.all())
        present = {field.attribute for field in fields if field.value or field.terms}
        doubtful = [
            (titles.get(f.attribute), cells.show(record, f, is_deadline=False))
            for f in fields
            if is_doubtful(f, dictionary)
        ]
        rows.append(
            {
                "record": record,
                "doubtful": doubtful,
                "missing": [titles[entry.key] for entry in missing_attributes(present, dictionary)],
            }
        )
    return render(request, "teach/review.html", {"theme": found, "page": page, "rows": rows})


@curators_only
@require_POST
def learn(request: HttpRequest, theme: str) -> HttpResponse:
    return redirect(
        start_job(
            get_object_or_404(Theme, name=theme), Job.Kind.LEARN, [Task(step="learn")], owner=current_user(request)
        )
    )


def _own_correction(request: HttpRequest, correction: int) -> Correction:
    found = get_object_or_404(Correction, pk=correction)
    if found.author != request.user and not is_curator(request):
        raise PermissionDenied
    return found


def _save_correction(request: HttpRequest, record: Record, data: dict[str, Any]) -> None:
    attribute = _attribute_for(request, record.theme, data)
    text = "" if data["wrong"] else data["text"]
    page = record.pages.filter(pk=data["page"]).first()
    span = corrections.locate(page, text, data["before"], data["after"]) if page and text else None
    pointed = corrections.point_at(page, span) if page and span else None
    # A click on a whole line means the date in it.
    if attribute.kind == Kind.DATE and pointed and pointed.date_span:
        span = pointed.date_span
    round_key = data["round"] or FIRST_ROUND
    corrections.correct(
        record,
        attribute,
        text,
        author=current_user(request),
        round_key=round_key,
        page=page,
        span=span,
        pointed=pointed,
    )


def _attribute_for(request: HttpRequest, theme: Theme, data: dict[str, Any]) -> Attribute:
    if data["attribute"]:
        if not (attribute := resolve(theme, data["attribute"])):
            raise Http404
        return ensure_attribute(theme, attribute.key)
    if not is_curator(request):
        raise PermissionDenied
    return ensure_attribute(theme, one_line(data["new_title"]), Kind(data["kind"] or Kind.TEXT))
