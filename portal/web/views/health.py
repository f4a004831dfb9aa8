import sys

from django.contrib.auth.decorators import login_not_required
from django.db import DataError, InterfaceError, OperationalError
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from portal.jobs.models import Job
from portal.jobs.queue import idle_seconds


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    """503 when the database is away. `idle_seconds` grows when work is due and no worker takes it."""
    try:
        open_jobs = Job.objects.filter(finished_at=None).count()
        return JsonResponse({"database": "ok", "open_jobs": open_jobs, "idle_seconds": idle_seconds()})
    except DatabaseError:
        return JsonResponse({"database": "unavailable"}, status=503)


def server_error(request: HttpRequest) -> HttpResponse:
    """For a view or a middleware that failed. Rendered without the request, whose user lives in the database."""
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": "30"})
    # PostgreSQL refuses some text that SQLite takes, such as NUL.
    status = 400 if isinstance(sys.exception(), DataError) else 500
    return HttpResponse(render_to_string(f"{status}.html"), status=status)
