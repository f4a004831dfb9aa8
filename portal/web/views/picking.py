"""Picking a list. The frame only points; every change is a form on our own page."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from attrdict.spreadsheets import write_rows
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.store.models import Page
from portal.teach import picking
from portal.web.access import current_user
from portal.web.forms.picking import PickForm
from portal.web.replies import download_headers


@login_required
@require_POST
def pick(request: HttpRequest, page: int) -> HttpResponse:
    """Previews, downloads or collects a picked list. It is worked out here, from the clicks and the copy shown."""
    stored = get_object_or_404(Page, pk=page)
    action, form = request.POST.get("do"), PickForm(request.POST)
    try:
        if not form.is_valid():
            raise ProblemError(Problem.BAD_PICK if "picks" in form.errors else Problem.PICKED_PAGE_CHANGED)
        picked = picking.Picked(stored, form.cleaned_data["snapshot"], form.cleaned_data["picks"])
        if action and form.cleaned_data["keep_checking"]:
            # A page whose rows are records is checked daily as it is.
            picked.keep_as_source(needs_links=action != "records")
        if action == "download":
            return HttpResponse(write_rows(picked.csv_rows()), headers=download_headers("list.csv"))
        if action == "records":
            return redirect(picked.make_records(current_user(request)))
        if action == "collect":
            return redirect(picked.collect(current_user(request)))
    except ProblemError as problem:
        if not action:
            return JsonResponse({"error": str(problem)}, status=400)
        messages.error(request, str(problem))
        return redirect(stored.record)
    return JsonResponse(picked.preview())
