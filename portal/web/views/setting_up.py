"""What a curator sets up: a new theme, the public catalogues, and the language model."""

from urllib.parse import urlencode

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from attrdict.building import free_key
from attrdict.models import Theme
from attrdict.themes import STARTERS, load_starter
from portal.collect.catalogues.importing import subscribe
from portal.collect.intake.sources import toolbar_tasks
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.meaning.jobs import start_fetching
from portal.store import rules
from portal.store.models import Subscription
from portal.web.access import curators_only, current_user
from portal.web.forms.collecting import ThemeForm
from portal.web.locking import lock_themes
from portal.web.subjects import SUBJECTS


@curators_only
def new_theme(request: HttpRequest) -> HttpResponse:
    """Makes a theme of a name and some pages, and leads by way of their job to its table."""
    form = ThemeForm(request.POST, request.FILES) if request.method == "POST" else ThemeForm()
    if not form.is_valid():
        return render(request, "collect/theme.html", {"form": form}, status=400 if form.errors else 200)
    data = form.cleaned_data
    with transaction.atomic():
        lock_themes()
        theme = Theme.objects.filter(title=data["title"], is_sample=False).first()
        if theme is None:
            taken = {*Theme.objects.values_list("name", flat=True), *(path.stem for path in STARTERS.glob("*.csv"))}
            theme = Theme.objects.create(name=free_key(data["title"], taken), title=data["title"])
            if data["starter"]:
                load_starter(theme, data["starter"])
        rules.lock(theme)
        if not (tasks := toolbar_tasks(data["urls"], data["files"])):
            return redirect(f"{reverse('add')}?{urlencode({'theme': theme.name})}")
        job = start_job(theme, Job.Kind.COLLECT, tasks, owner=current_user(request))
        return redirect(f"{job.get_absolute_url()}?table")


@curators_only
def catalogues(request: HttpRequest, theme: str) -> HttpResponse:
    found = get_object_or_404(Theme, name=theme, is_sample=False)
    subscription = Subscription.objects.filter(theme=found)
    if request.method != "POST":
        context = {"theme": found, "subscription": subscription.first(), "subjects": SUBJECTS}
        return render(request, "collect/catalogues.html", context)
    with transaction.atomic():
        rules.lock(found)
        if "stop" in request.POST:
            subscription.delete()
            return redirect("catalogues", theme)
        subjects = [code for code in SUBJECTS if code in request.POST.getlist("subject")]
        return redirect(f"{subscribe(found, subjects, current_user(request)).get_absolute_url()}?table")


@curators_only
@require_POST
def fetch_model(request: HttpRequest, theme: str) -> HttpResponse:
    return redirect(start_fetching(get_object_or_404(Theme, name=theme), current_user(request)))
