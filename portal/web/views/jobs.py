"""A job's progress and results, cancelling and retrying."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from attrdict.models import Theme
from extraction.values.kinds import Kind, value_from_json
from portal.collect.options import Handed, Upload
from portal.collect.upkeep.changes import changes_in_words
from portal.jobs import queue
from portal.jobs.models import Job, Task
from portal.meaning import language_model
from portal.store import wording
from portal.store.models import Record
from portal.web.access import current_user, is_curator
from portal.web.activity import Report, by_cause, without_routine

PER_PAGE = 60


@login_required
def job_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(without_routine(_visible(request)).select_related("theme"), 30).get_page(request.GET.get("page"))
    return render(request, "jobs/list.html", {"page": page, "reports": list(map(Report, page))})


@login_required
def job_detail(request: HttpRequest, job: int) -> HttpResponse:
    found = get_object_or_404(_visible(request), pk=job)
    report = Report(found)
    counts, tasks = report.counts, report.tasks
    if not {"stay", "table"} & {*request.GET} and (record := _only_record(report)):
        if found.kind == Job.Kind.COLLECT and [key for key, _title, _count in report.outcomes] == ["known"]:
            messages.info(request, _("This call was already here."))
        return redirect(record)
    if "table" in request.GET and found.finished_at and not (report.failure_count or counts["asking"]):
        return redirect("theme", found.theme.name)
    failures, unread = by_cause(report.failed), by_cause(report.unread_links)
    # One pager turns all the lists, for as long as the longest lasts.
    lengths = [*(count for _key, _title, count in report.outcomes), *(len(cause.tasks) for cause in failures + unread)]
    page = Paginator(range(max(lengths, default=0)), PER_PAGE).get_page(request.GET.get("page"))
    shown = slice((page.number - 1) * PER_PAGE, page.number * PER_PAGE)
    context = {
        "job": found,
        "theme": found.theme,
        "report": report,
        "counts": counts,
        "running": tasks.filter(state=Task.State.RUNNING)[:5],
        "delayed": tasks.filter(state=Task.State.WAITING).exclude(problem=None)[:5],
        "page": page,
        "failures": [(cause, cause.tasks[shown]) for cause in failures],
        "unread_links": [(cause, cause.tasks[shown]) for cause in unread],
        "previews": [
            (task, _preview(task, found.theme)) for task in found.tasks.filter(state=Task.State.ASKING).defer("body")
        ],
        "can_retry": queue.retriable(found).exists(),
        "noted": tasks.filter(state=Task.State.DONE, record=None).exclude(note=None)[:PER_PAGE],
        "results": [
            (title, count, report.with_notes(report.records.filter(Q(outcome=key))[shown]))
            for key, title, count in report.outcomes
        ],
        "is_meaning_ready": found.kind == Job.Kind.MEANING
        and counts["done"] == counts["total"]
        and language_model.is_ready(),
        "changes": changes_in_words(found) if found.kind == Job.Kind.CHECK and found.finished_at else None,
    }
    return render(request, "jobs/detail.html", context)


@login_required
@require_POST
def job_action(request: HttpRequest, job: int, action: str) -> HttpResponse:
    found = get_object_or_404(_visible(request), pk=job)
    (queue.cancel if action == "cancel" else queue.retry)(found)
    return redirect(found)


@login_required
@require_POST
def answer_upload(request: HttpRequest, task: int) -> HttpResponse:
    """Retries an upload that was of another call than its address's: as its own record, or in that call's stead."""
    found = get_object_or_404(Task, pk=task, job__in=_visible(request), step="upload")
    if "replace" in request.POST and not is_curator(request):
        raise PermissionDenied
    asked = Upload.of(found)
    answer = replace(asked, replace=True) if "replace" in request.POST else replace(asked, url="")
    queue.retry_task(found, answer.to_json())
    return redirect(found.job)


@login_required
@require_POST
def confirm_sheet(request: HttpRequest, task: int) -> HttpResponse:
    found = get_object_or_404(Task, pk=task, job__in=_visible(request))
    if "discard" in request.POST:
        queue.discard(found)
    elif found.state == Task.State.ASKING:
        queue.retry_task(found, found.options | {"preview": False, "shown": None})
    return redirect(found.job)


def _only_record(report: Report) -> Record | None:
    """Returns the call of a job that was given one page, once that and its links are in with nothing to remark."""
    asked = list(report.tasks.exclude(step__in=("follow", "look")).exclude(stage=queue.LAST_STAGE)[:2])
    is_one_page = len(asked) == 1 and asked[0].step in ("url", "upload", "use copy")
    if not is_one_page or report.job.kind not in (Job.Kind.COLLECT, Job.Kind.UPDATE):
        return None
    is_in = report.counts["ended"] == report.counts["total"] and not (asked[0].note or asked[0].problem)
    return asked[0].record if is_in else None


def _preview(task: Task, theme: Theme) -> dict[str, Any]:
    shown = Handed.of(task).shown or {}
    titles = {"name": _("Name"), "link": _("Web page")} | {each.key: str(each) for each in theme.attributes.all()}
    dates = set(theme.attributes.filter(kind=Kind.DATE).values_list("key", flat=True))

    def in_words(key: str, cell: list[dict[str, Any]]) -> list[tuple[str, str, bool]]:
        return [(wording.value_in_words(value_from_json(each["value"])), each["text"], key in dates) for each in cell]

    return shown | {
        "columns": [(head, titles.get(key, "")) for head, key in shown["columns"]],
        "heads": [titles.get(key, key) for key in shown["keys"]],
        "rows": [
            (name, mark, list(map(in_words, shown["keys"], cells)))
            for (name, cells), mark in zip_longest(shown["rows"], shown.get("marks", ()))
        ],
    }


def _visible(request: HttpRequest) -> QuerySet[Job]:
    """Returns the reader's own jobs, and for a curator also the portal's."""
    own = Q(owner=current_user(request))
    return Job.objects.filter(own | Q(owner=None) if is_curator(request) else own)
