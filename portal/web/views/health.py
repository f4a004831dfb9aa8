import logging

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from portal.core import clock
from portal.jobs.models import Job
from portal.jobs.queue import OPEN_STATES

logger = logging.getLogger(__name__)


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


class ExplainDatabaseFaults(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError):
            return None
        logger.error("the database refused a request: %s", error)
        # Rendered without the request, whose user would be looked up in the database.
        return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": "30"})
