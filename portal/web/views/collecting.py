"""Adding pages: the toolbar, uploads, lists and search."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from attrdict.models import DEFAULT_THEME, Theme
from attrdict.themes import open_theme
from portal.collect.freshness import check_record
from portal.collect.search import queries_like, start_search
from portal.collect.sources import upload_tasks, url_tasks
from portal.core import clock
from portal.core.addresses import split_pasted
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.store.models import Record
from portal.web.access import base_url, current_user

MAX_PASTED = 5000
MAX_JOBS_A_MINUTE = 60
DEFAULT_RESULTS = 30


@login_required
def add(request: HttpRequest) -> HttpResponse:
    """GET only fills the form in, so that a bookmarklet or a foreign link fetches nothing by itself."""
    data = request.POST if request.method == "POST" else request.GET
    theme = _target_theme(data.get("theme", ""))
    if request.method == "POST":
        try:
            return redirect(_search(request, theme) if "search" in data else _collect(request, theme))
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


def _collect(request: HttpRequest, theme: Theme) -> Job:
    _refuse_flood(request)
    addresses, files = split_pasted(request.POST.get("urls", "")), request.FILES.getlist("files")
    if len(addresses) > MAX_PASTED:
        raise ProblemError(
            gettext_noop("More than 5,000 addresses were pasted, which is the limit. Upload them as a text file.")
        )
    is_saved_page = len(addresses) == 1 and sum(not (file.name or "").lower().endswith(".css") for file in files) == 1
    tasks = list(upload_tasks(files, addresses[0] if is_saved_page else ""))
    if not (is_saved_page and tasks and tasks[-1].step == "upload"):
        tasks += url_tasks(addresses)
    if not tasks:
        raise ProblemError(gettext_noop("Paste an address, or choose a saved page."))
    return start_job(theme, Job.Kind.COLLECT, tasks, owner=current_user(request))


def _search(request: HttpRequest, theme: Theme) -> Job:
    _refuse_flood(request)
    most = request.POST.get("most", "").strip()[:9]
    queries = [one_line(line)[:300] for line in request.POST["search"].splitlines() if line.strip()]
    return start_search(theme, queries, int(most) if most.isdecimal() else 0, owner=current_user(request))


def _refuse_flood(request: HttpRequest) -> None:
    recent = Job.objects.filter(owner=current_user(request), started_at__gt=clock.now() - timedelta(minutes=1))
    if recent.count() >= MAX_JOBS_A_MINUTE:
        raise ProblemError(
            gettext_noop(
                "You have started 60 jobs in a minute, which is the limit. Paste many addresses at once instead."
            )
        )
