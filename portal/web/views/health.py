import sys

from django.contrib.auth.decorators import login_not_required
from django.db import DataError, InterfaceError, OperationalError
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from portal.core import clock
from portal.jobs.models import Job
from portal.jobs.queue import OPEN_STATES


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    """503 when the database is away. `idle_seconds` grows when work is due and no worker takes it."""
    try:
        jobs = Job.objects.filter(finished_at=None)
        touched = jobs.order_by("-touched_at").values_list("touched_at", flat=True).first()
        is_due = jobs.filter(tasks__state__in=OPEN_STATES, tasks__due_at__lte=clock.now()).exists()
        idle = round((clock.now() - touched).total_seconds()) if touched and is_due else 0
        return JsonResponse({"database": "ok", "open_jobs": jobs.count(), "idle_seconds": idle})
    except DatabaseError:
        return JsonResponse({"database": "unavailable"}, status=503)


def server_error(request: HttpRequest) -> HttpResponse:
    """For a view or a middleware that failed. Rendered without the request, whose user lives in the database."""
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": "30"})
    # PostgreSQL refuses some text that SQLite takes, such as NUL.
    status = 400 if isinstance(sys.exception(), DataError) else 500
    return HttpResponse(render_to_string(f"{status}.html"), status=status)
