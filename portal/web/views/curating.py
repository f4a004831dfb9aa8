"""What curators do to records: rank, tag, note, remove and restore. Nothing is deleted but the sample."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from attrdict.models import Theme
from portal.collect.discovery.following import look_task
from portal.collect.lists.rows import put_rows_aside
from portal.jobs.models import Job
from portal.jobs.queue import request_update, start_job
from portal.store.models import Record
from portal.store.resolving import resolve_fields
from portal.web.access import curators_only, current_user
from portal.web.forms.curating import DetailsForm
from portal.web.locking import lock_themes, locked_record
from portal.web.replies import go_back


@curators_only
@require_POST
@transaction.atomic
def save_details(request: HttpRequest, record: int) -> HttpResponse:
    found = locked_record(record)
    form = DetailsForm(found, request.POST)
    if not form.is_valid():
        context = {"theme": found.theme, "record": found, "form": form}
        return render(request, "curating/details.html", context, status=400)
    changes = dict(form.changes)
    if (tags := changes.pop("tags", None)) is not None:
        changes["given_tags"] = [tag for tag in tags if tag in found.given_tags or tag not in found.listed_tags]
        changes["dropped_tags"] = sorted({*found.dropped_tags, *found.listed_tags} - set(tags))
    _change(found, **changes)
    messages.success(request, _("Saved."))
    return redirect(found)


@curators_only
@require_POST
@transaction.atomic
def set_status(request: HttpRequest, record: int, action: str) -> HttpResponse:
    """Removes or restores a record.

    A removed list is restored as a list, and a list as one call, so the form says which `status` it saw.
    """
    found = locked_record(record)
    wanted = Record.Status.REMOVED if action == "remove" else Record.Status.LISTED
    if found.pk != record:
        # Whoever removes a duplicate does not mean the call that it has become part of.
        messages.warning(request, _("That record has been merged into this one, so nothing was changed."))
        return redirect(found)
    if found.status == wanted or request.POST.get("status", found.status) != found.status:
        return go_back(request, found)
    if action == "remove":
        _change(found, status=wanted)
    elif found.status == Record.Status.REMOVED and not found.is_restored and found.pages.filter(rows__isnull=False):
        _change(found, status=Record.Status.LIST)
    else:
        if found.status == Record.Status.LIST:
            put_rows_aside(found)
        _change(found, status=wanted, is_restored=True)
        start_job(found.theme, Job.Kind.COLLECT, [look_task(found)], owner=current_user(request))
    return go_back(request, found)


@curators_only
def put_aside(request: HttpRequest, theme: str) -> HttpResponse:
    found = get_object_or_404(Theme, name=theme)
    records = found.records.filter(status__in=(Record.Status.ASIDE, Record.Status.LIST, Record.Status.REMOVED))
    page = Paginator(records.order_by("-pk"), 50).get_page(request.GET.get("page"))
    return render(request, "curating/aside.html", {"theme": found, "page": page})


@curators_only
@require_POST
@transaction.atomic
def remove_sample(request: HttpRequest) -> HttpResponse:
    lock_themes(is_sample=True)
    Theme.objects.filter(is_sample=True).delete()
    return redirect("home")


def _change(record: Record, **details: object) -> None:
    if details:
        Record.objects.filter(pk=record.pk).update(**details)
        record.refresh_from_db()
        resolve_fields(record)
        request_update(record.theme)
