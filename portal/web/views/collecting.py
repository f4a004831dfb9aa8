"""Adding pages: the toolbar, uploads, lists and search."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from attrdict.models import DEFAULT_THEME, Theme
from attrdict.themes import open_theme
from portal.collect.freshness import check_record
from portal.collect.search import queries_like, start_search
from portal.collect.sources import toolbar_tasks
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.store.models import Record
from portal.web.access import base_url, current_user
from portal.web.forms.collecting import CollectForm, SearchForm
from portal.web.replies import report_errors

MAX_JOBS_A_MINUTE = 60
DEFAULT_RESULTS = 30


@login_required
def add(request: HttpRequest) -> HttpResponse:
    """GET only fills the form in, so that a bookmarklet or a foreign link fetches nothing by itself."""
    data = request.POST if request.method == "POST" else request.GET
    theme = _target_theme(data.get("theme", ""))
    if request.method == "POST":
        form = (SearchForm if "search" in data else CollectForm)(request.POST, request.FILES)
        try:
            if form.is_valid():
                return redirect(_start(request, theme, form.cleaned_data))
            report_errors(request, form)
        except ProblemError as problem:
            messages.error(request, str(problem))
    context = {
        "theme": theme,
        "urls": data.get("urls", ""),
        "base_url": base_url(request),
        "default_results": DEFAULT_RESULTS,
    }
    return render(request, "collect/add.html", context, status=400 if request.method == "POST" else 200)


@login_required
@require_POST
def find_like(request: HttpRequest, record: int) -> HttpResponse:
    found = get_object_or_404(Record, pk=record)
    theme = _target_theme(found.theme.name)
    return render(
        request,
        "collect/add.html",
        {
            "theme": theme,
            "search": queries_like(found)[0],
            "base_url": base_url(request),
            "default_results": DEFAULT_RESULTS,
        },
    )


@login_required
@require_POST
def check_now(request: HttpRequest, record: int) -> HttpResponse:
    return redirect(check_record(get_object_or_404(Record, pk=record), current_user(request)))


def _target_theme(name: str) -> Theme:
    """Real pages never go into the sample, which is there to be removed."""
    return Theme.objects.filter(name=one_line(name), is_sample=False).first() or open_theme(DEFAULT_THEME)


def _start(request: HttpRequest, theme: Theme, data: dict[str, Any]) -> Job:
    _refuse_flood(request)
    if "search" in data:
        return start_search(theme, data["search"], data["most"], owner=current_user(request))
    return start_job(theme, Job.Kind.COLLECT, toolbar_tasks(data["urls"], data["files"]), owner=current_user(request))


def _refuse_flood(request: HttpRequest) -> None:
    recent = Job.objects.filter(owner=current_user(request), started_at__gt=clock.now() - timedelta(minutes=1))
    if recent.count() >= MAX_JOBS_A_MINUTE:
        raise ProblemError(Problem.TOO_MANY_JOBS)
