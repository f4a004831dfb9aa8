"""Adding pages: the toolbar, uploads, lists and search."""

import json
from datetime import timedelta
from typing import Any
from urllib.parse import quote, urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from attrdict.models import DEFAULT_THEME, Theme
from attrdict.themes import open_theme
from extraction.labels.dictionary import Role
from portal.collect.discovery.search import queries_like, start_search
from portal.collect.intake.by_hand import add_call
from portal.collect.intake.sources import follow_site, toolbar_tasks
from portal.collect.upkeep.freshness import check_record
from portal.core import clock
from portal.core.addresses import MAX_LENGTH
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.store import rules
from portal.store.models import Record
from portal.web.access import base_url, current_user
from portal.web.forms.collecting import CollectForm, HandForm, SearchForm
from portal.web.locking import locked_record, survivor
from portal.web.replies import report_errors, static_text

MAX_JOBS_A_MINUTE = 60
DEFAULT_RESULTS = 30
HAND_ATTRIBUTES = 8


@login_required
def add(request: HttpRequest) -> HttpResponse:
    """Starts collecting or searching. A GET only fills the form in, so that a foreign link fetches nothing."""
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
    response = _add_page(request, theme, urls=data.get("urls", ""))
    response.status_code = 400 if request.method == "POST" else 200
    if "live" in request.GET:
        # The page that opened this one hands its content over in a message.
        response["Cross-Origin-Opener-Policy"] = "unsafe-none"
    return response


@login_required
def add_by_hand(request: HttpRequest) -> HttpResponse:
    theme = _target_theme(request.GET.get("theme", ""))
    usable = theme.attributes.filter(enabled=True, merged_into=None)
    main = sorted(usable.filter(role__in=(Role.MAIN, Role.HEADLINE, Role.LIST)), key=lambda each: each.stage or 99)
    form = HandForm(main or list(usable[:HAND_ATTRIBUTES]), request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "collect/hand.html", {"theme": theme, "form": form}, status=400 if form.errors else 200)
    data = form.cleaned_data
    record, is_new = add_call(theme, one_line(data["name"]), data["url"], data["values"], current_user(request))
    if not is_new:
        messages.info(request, _("This call is here already, and nothing was changed. Use Correct to change a value."))
    return redirect(record)


@login_required
@require_POST
@transaction.atomic
def follow(request: HttpRequest, record: int) -> HttpResponse:
    found = locked_record(record)
    return redirect(follow_site(found, one_line(request.POST.get("url", ""))[:MAX_LENGTH], current_user(request)))


@login_required
@require_POST
def find_like(request: HttpRequest, record: int) -> HttpResponse:
    found = survivor(get_object_or_404(Record, pk=record))
    return _add_page(request, _target_theme(found.theme.name), search=queries_like(found)[0])


@login_required
@require_POST
@transaction.atomic
def check_now(request: HttpRequest, record: int) -> HttpResponse:
    return redirect(check_record(locked_record(record), current_user(request)))


def _add_page(request: HttpRequest, theme: Theme, **filled: str) -> HttpResponse:
    target = f"{base_url(request)}{reverse('add')}?{urlencode({'theme': theme.name})}&live&urls="
    script = static_text("bookmarklet.js").partition("\n")[2].replace("TARGET", json.dumps(target))
    context = {"theme": theme, "bookmarklet": f"javascript:{quote(script)}", "default_results": DEFAULT_RESULTS}
    return render(request, "collect/add.html", context | filled)


def _target_theme(name: str) -> Theme:
    """Returns the theme to collect into. That is never the sample, which is there to be removed."""
    return Theme.objects.filter(name=one_line(name), is_sample=False).first() or open_theme(DEFAULT_THEME)


def _start(request: HttpRequest, theme: Theme, data: dict[str, Any]) -> Job:
    recent = Job.objects.filter(owner=current_user(request), started_at__gt=clock.now() - timedelta(minutes=1))
    if recent.count() >= MAX_JOBS_A_MINUTE:
        raise ProblemError(Problem.TOO_MANY_JOBS)
    if "search" in data:
        return start_search(theme, data["search"], data["most"], owner=current_user(request))
    with transaction.atomic():
        rules.lock(theme)
        tasks = toolbar_tasks(data["urls"], data["files"], is_live=data["is_live"])
        return start_job(theme, Job.Kind.COLLECT, tasks, owner=current_user(request))
