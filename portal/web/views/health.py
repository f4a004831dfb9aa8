"""What the portal says of its own state: to a monitor, and when a request fails."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.db import DataError, InterfaceError, OperationalError
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from portal.jobs.models import Job
from portal.jobs.queue import idle_seconds
from portal.store import schema


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    """Answers 503 if the database is away or another release's. `idle_seconds` grows when no worker takes due work."""
    try:
        unknown, missing = schema.differences()
        if unknown or missing:
            cause = f"The data is of {'a newer' if unknown else 'an older'} release than this server. "
            cause += "Upgrade the server, and start it again." if unknown else "Start the server again."
            return JsonResponse({"database": "newer" if unknown else "older", "cause": cause}, status=503)
        open_jobs = Job.objects.filter(finished_at=None).count()
        return JsonResponse({"database": "ok", "open_jobs": open_jobs, "idle_seconds": idle_seconds()})
    except DatabaseError:
        return JsonResponse({"database": "unavailable"}, status=503)


def server_error(request: HttpRequest) -> HttpResponse:
    """Returns the page for a request that failed. It does without the user, who lives in the database."""
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": "30"})
    # PostgreSQL refuses some text that SQLite takes, such as NUL.
    status = 400 if isinstance(sys.exception(), DataError) else 500
    return HttpResponse(render_to_string(f"{status}.html"), status=status)
