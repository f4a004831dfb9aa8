"""A job's progress, its failures, cancelling and retrying."""

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from portal.jobs import queue
from portal.jobs.models import Job, Task
from portal.store.models import Record
from portal.web.access import current_user, is_curator


@login_required
def job_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(_visible(request).select_related("theme"), 30).get_page(request.GET.get("page"))
    return render(
        request, "jobs/list.html", {"page": page, "jobs": [(job, queue.counts(job), job.tasks.first()) for job in page]}
    )


@login_required
def job_detail(request: HttpRequest, job: int) -> HttpResponse:
    found = get_object_or_404(_visible(request), pk=job)
    counts, tasks = queue.counts(found), found.tasks.defer("body", "options")
    asked = list(tasks.exclude(step="follow").exclude(stage=queue.LAST_STAGE)[:2])
    # One pasted address leads straight to its page, as soon as that and its links are in.
    is_one_page = found.kind == Job.Kind.COLLECT and len(asked) == 1 and asked[0].step in ("url", "upload")
    if (
        is_one_page
        and counts["ended"] == counts["total"]
        and asked[0].record
        and not asked[0].note
        and "stay" not in request.GET
    ):
        return redirect(asked[0].record)
    failed = tasks.filter(state=Task.State.FAILED)
    context = {
        "job": found,
        "theme": found.theme,
        "counts": counts,
        "running": tasks.filter(state=Task.State.RUNNING)[:5],
        "delayed": tasks.filter(state=Task.State.WAITING).exclude(problem=None)[:5],
        "failures": Paginator(failed, 100).get_page(request.GET.get("page")),
        "can_retry": queue.retriable(found).exists(),
        "done": tasks.filter(state=Task.State.DONE).exclude(record=None, note=None).select_related("record")[:100],
        "aside": Record.Status.ASIDE,
    }
    return render(request, "jobs/detail.html", context)


@login_required
@require_POST
def job_action(request: HttpRequest, job: int, action: str) -> HttpResponse:
    found = get_object_or_404(_visible(request), pk=job)
    (queue.cancel if action == "cancel" else queue.retry)(found)
    return redirect(found)


def _visible(request: HttpRequest) -> QuerySet[Job]:
    """One's own; curators also see the portal's."""
    own = Q(owner=current_user(request))
    return Job.objects.filter(own | Q(owner=None) if is_curator(request) else own)
