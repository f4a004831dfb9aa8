"""What curators do to records: rank, tag, note, remove and restore. Nothing is deleted but the sample."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from attrdict.models import Theme
from portal.collect.following import look_task
from portal.collect.listings import put_rows_aside
from portal.jobs.models import Job
from portal.jobs.queue import request_update, start_job
from portal.store.models import Record
from portal.store.resolving import resolve_fields
from portal.web.access import curators_only, current_user
from portal.web.forms.curating import DetailsForm
from portal.web.replies import go_back, report_errors


@curators_only
@require_POST
def save_details(request: HttpRequest, record: int) -> HttpResponse:
    found, form = get_object_or_404(Record, pk=record), DetailsForm(request.POST)
    if form.is_valid():
        _change(found, **form.cleaned_data)
        messages.success(request, _("Saved."))
    report_errors(request, form)
    return redirect(found)


@curators_only
@require_POST
def set_status(request: HttpRequest, record: int, action: str) -> HttpResponse:
    found = get_object_or_404(Record.objects.filter(joined=None), pk=record)
    if action == "remove":
        _change(found, status=Record.Status.REMOVED)
    elif found.status == Record.Status.REMOVED and not found.is_restored and found.pages.filter(rows__isnull=False):
        _change(found, status=Record.Status.LIST)
    else:
        if found.status == Record.Status.LIST:
            transaction.atomic(put_rows_aside)(found)
        _change(found, status=Record.Status.LISTED, is_restored=True)
        start_job(found.theme, Job.Kind.COLLECT, [look_task(found)], owner=current_user(request))
    return go_back(request, found)


@curators_only
def put_aside(request: HttpRequest, theme: str) -> HttpResponse:
    found = get_object_or_404(Theme, name=theme)
    records = found.records.filter(
        status__in=(Record.Status.ASIDE, Record.Status.LIST, Record.Status.REMOVED)
    ).order_by("-pk")
    return render(
        request,
        "curating/aside.html",
        {"theme": found, "page": Paginator(records, 50).get_page(request.GET.get("page"))},
    )


@curators_only
@require_POST
def remove_sample(request: HttpRequest) -> HttpResponse:
    Theme.objects.filter(is_sample=True).delete()
    return redirect("home")


@transaction.atomic
def _change(record: Record, **details: object) -> None:
    Record.objects.filter(pk=record.pk).update(**details)
    record.refresh_from_db()
    resolve_fields(record)
    request_update(record.theme)
