"""The manual's pages, pictures and examples. They hold nothing of the portal's data, so anyone may read them."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django.views.static import serve

from portal.web import manual


@login_not_required
@require_safe
def page(request: HttpRequest, name: str = manual.FRONT_PAGE) -> HttpResponse:
    is_japanese = request.GET.get("language", request.LANGUAGE_CODE) == "ja"
    found = manual.read_page(name, "ja" if is_japanese else "en")
    if found is None:
        raise Http404
    return render(request, "manual.html", {"page": found, "is_front_page": name == manual.FRONT_PAGE})


@login_not_required
@require_safe
def file(request: HttpRequest, path: str) -> HttpResponseBase:
    """Returns a picture to show, or an example to save."""
    response = serve(request, path, document_root=str(manual.DOCS))
    if not path.endswith(".png"):
        response["Content-Disposition"] = f'attachment; filename="{path.rpartition("/")[2]}"'
    return response
