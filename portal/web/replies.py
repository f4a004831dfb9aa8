"""What many views answer with."""

from functools import cache
from pathlib import Path
from typing import Any

from django.contrib import messages
from django.contrib.staticfiles import finders
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme


def go_back(request: HttpRequest, fallback: Any = "home") -> HttpResponse:
    """Redirects to the portal's page that the form names as `next`, or else to the fallback."""
    target = request.POST.get("next", "")
    return redirect(target if target.startswith("/") and url_has_allowed_host_and_scheme(target, None) else fallback)


def report_errors(request: HttpRequest, form: BaseForm) -> None:
    for errors in form.errors.values():
        messages.error(request, str(errors[0]))


def json_reply(body: dict[str, Any], status: int = 200) -> JsonResponse:
    """Returns JSON in which Japanese stays readable."""
    return JsonResponse(body, status=status, json_dumps_params={"ensure_ascii": False})


def download_headers(name: str) -> dict[str, str]:
    """Returns the headers that make a browser save a .csv or .ics file under this name."""
    media_type = "text/calendar" if name.endswith(".ics") else "text/csv"
    return {
        "Content-Type": f"{media_type}; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, name) or "",
    }


@cache
def static_text(name: str) -> str:
    return Path(str(finders.find(name))).read_text("utf-8")
