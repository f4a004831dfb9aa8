"""What many views answer with."""

from functools import cache
from pathlib import Path
from typing import Any

from django.contrib import messages
from django.contrib.staticfiles import finders
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme


def go_back(request: HttpRequest, fallback: Any = "home") -> HttpResponse:
    target = request.POST.get("next", "")
    return redirect(target if target.startswith("/") and url_has_allowed_host_and_scheme(target, None) else fallback)


def report_errors(request: HttpRequest, form: BaseForm) -> None:
    for errors in form.errors.values():
        messages.error(request, str(errors[0]))


@cache
def static_text(name: str) -> str:
    return Path(str(finders.find(name))).read_text("utf-8")
