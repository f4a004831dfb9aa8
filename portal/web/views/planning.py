"""From an abstract to fitting venues, and from those to a plan."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Case, Q, When
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from attrdict.models import Theme
from portal.accounts.abstracts import keep_abstract
from portal.accounts.models import Plan, Step, new_token
from portal.accounts.users import profile_of, speak_as
from portal.alerts import plans
from portal.alerts.plan_calendars import plan_calendar
from portal.collect.ingest import loading
from portal.collect.ingest.files import media_type_of
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch.fetcher import MAX_BYTES, too_large
from portal.jobs.parsers import shared_parsers
from portal.store.reader import RawPage
from portal.web.abstracts import tidy_abstract
from portal.web.access import base_url, current_user
from portal.web.forms.planning import AddStepForm, PlanForm
from portal.web.locking import lock_theme_of, locked, locked_record
from portal.web.papers import abstract_in
from portal.web.replies import download_headers, report_errors
from portal.web.table.timelines import plan_timeline


@login_required
def find_venues(request: HttpRequest, theme: str) -> HttpResponse:
    found = get_object_or_404(Theme, name=theme)
    if request.method == "POST":
        try:
            key = keep_abstract(current_user(request), _abstract(request))
            return redirect(reverse("theme", args=[theme], query={"paper": key}))
        except ProblemError as problem:
            messages.error(request, str(problem))
    context = {"theme": found, "like": request.POST.get("like", "")}
    return render(request, "planning/venues.html", context, status=400 if request.method == "POST" else 200)


@login_required
def plan_list(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    if request.method == "POST":
        form = AddStepForm(request.POST)
        if not form.is_valid():
            raise Http404
        with transaction.atomic():
            record = locked_record(form.cleaned_data["record"])
            abstract = tidy_abstract(request, request.POST.get("like", ""))
            try:
                # An abstract says which paper is meant.
                if not (abstract or "new" in request.POST) and (own := plans.plans_to_ask_about(user, record)):
                    return render(request, "planning/which.html", {"record": record, "plans": own})
                return redirect(plans.start_plan(user, record, abstract))
            except ProblemError as problem:
                messages.error(request, str(problem))
                return redirect(record)
    visible = Plan.objects.filter(Q(user=user) | Q(is_shared=True)).select_related("user", "theme")
    # A page holds as many as one person may have, so the first has all of one's own.
    own_first = visible.order_by(Case(When(user=user, then=0), default=1), "-pk")
    page = Paginator(own_first, plans.MAX_PLANS).get_page(request.GET.get("page"))
    listed = [(plan, next((each for each in plans.steps_in(plan) if each.is_current), None)) for plan in page]
    return render(request, "planning/list.html", {"plans": listed, "page": page})


@login_required
@require_safe
def plan_page(request: HttpRequest, plan: int) -> HttpResponse:
    user = current_user(request)
    found = get_object_or_404(Plan, Q(user=user) | Q(is_shared=True), pk=plan)
    if request.GET.get("format") == "ics":
        return _calendar(request, found)
    return _plan_page(request, found, PlanForm(found, request))


@login_required
@require_POST
@transaction.atomic
def change_plan(request: HttpRequest, plan: int, action: str) -> HttpResponse:
    if not lock_theme_of(Plan.objects.filter(pk=plan)):
        return redirect("plans")
    found = get_object_or_404(Plan, pk=plan, user=current_user(request))
    if action == "delete":
        found.delete()
        return redirect("plans")
    if action == "revoke":
        Plan.objects.filter(pk=plan).update(token=new_token())
        messages.success(request, _("The old address no longer works. Subscribe again with the new one."))
        return redirect(found)
    if action == "save":
        details = PlanForm(found, request)
        if not details.is_valid():
            messages.error(request, _("The plan was not saved. See its form below."))
            return _plan_page(request, found, details)
        Plan.objects.filter(pk=plan).update(**details.changes)
        if "draft_days" in details.changes:
            Plan.objects.filter(pk=plan).update(draft_revision=found.draft_revision + 1, draft_changed_at=clock.now())
        messages.success(request, _("Saved."))
        return redirect(found)
    form = AddStepForm(request.POST)
    try:
        if form.is_valid():
            record = get_object_or_404(found.theme.records, pk=form.cleaned_data["record"])
            plans.add_step(found, record, form.cleaned_data["due"])
    except ProblemError as problem:
        messages.error(request, str(problem))
    report_errors(request, form)
    return redirect(found)


@login_required
@require_POST
@transaction.atomic
def change_step(request: HttpRequest, plan: int, step: int) -> HttpResponse:
    """Removes a step, or sets its round or state. At a second click the step may be gone, which is no error."""
    found = locked(Plan, pk=plan, user=current_user(request))
    for own in found.steps.filter(pk=step):
        if "remove" in request.POST:
            own.delete()
        elif "round" in request.POST:
            plans.choose_round(own, request.POST["round"])
        elif request.POST.get("state") in Step.State.values:
            plans.set_state(own, Step.State(request.POST["state"]))
    return redirect(found)


@login_not_required
@require_safe
def plan_feed(request: HttpRequest, token: str) -> HttpResponse:
    """Serves a calendar program, which cannot sign in, so the secret address stands for a password."""
    plan = get_object_or_404(Plan, token=token, user__is_active=True)
    speak_as(profile_of(plan.user))
    return _calendar(request, plan)


def _plan_page(request: HttpRequest, plan: Plan, form: PlanForm) -> HttpResponse:
    steps, is_own = plans.steps_in(plan), plan.user == request.user
    context = {
        "theme": plan.theme,
        "plan": plan,
        "form": form,
        "steps": steps,
        "is_own": is_own,
        "first_choices": plans.suggest(plan, steps) if is_own else [],
        "states": Step.State.choices,
        "timeline": plan_timeline(steps),
        "base_url": base_url(request),
    }
    return render(request, "planning/plan.html", context, status=400 if form.errors else 200)


def _calendar(request: HttpRequest, plan: Plan) -> HttpResponse:
    body = plan_calendar(plan, plans.steps_in(plan), base_url(request))
    return HttpResponse(body, headers=download_headers("plan.ics"))


def _abstract(request: HttpRequest) -> str:
    """Returns the abstract that was pasted, or that of the uploaded paper, which is not stored."""
    text, file = request.POST.get("like", ""), request.FILES.get("paper")
    if file:
        if (file.size or 0) > MAX_BYTES:
            raise too_large()
        raw = loading.prepared(
            RawPage(file.read(), ""), media_type_of(file.name or ""), lambda url: None, shared_parsers()
        )
        text = shared_parsers().run(abstract_in, raw)
    if not (text := tidy_abstract(request, text)):
        raise ProblemError(Problem.NO_ABSTRACT)
    return text
