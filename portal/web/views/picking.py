"""Picking a list. The frame only points; every change is a form on our own page."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from attrdict.spreadsheets import write_rows
from portal.core.problems import ProblemError
from portal.store.models import Page
from portal.teach import picking
from portal.web.access import current_user


@login_required
@require_POST
def pick(request: HttpRequest, page: int) -> HttpResponse:
    """`picks` holds each column's clicked elements. The lists are always worked out here, from the stored page."""
    stored = get_object_or_404(Page.objects.select_related("snapshot"), pk=page)
    action = request.POST.get("do")
    try:
        picked = picking.Picked(stored, picking.parse_picks(request.POST.get("picks", "")))
        if action == "download":
            headers = {"Content-Disposition": content_disposition_header(True, "list.csv")}
            return HttpResponse(
                b"".join(write_rows(picked.csv_rows())), content_type="text/csv; charset=utf-8", headers=headers
            )
        if action == "collect":
            return redirect(picked.collect(current_user(request), keep_checking="keep_checking" in request.POST))
    except ProblemError as problem:
        if not action:
            return JsonResponse({"error": str(problem)}, status=400)
        messages.error(request, str(problem))
        return redirect(stored.record)
    return JsonResponse(picked.preview())
