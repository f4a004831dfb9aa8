"""Who may reach the portal, and who may read it."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required, permission_required
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from portal.accounts.users import CURATE, profile_of, zone_named
from portal.core.addresses import is_loopback
from portal.web.replies import go_back
from portal.web.strangers import may_open

Handler = Callable[[HttpRequest], HttpResponse]
_View = TypeVar("_View", bound=Callable[..., HttpResponse])

ZONE_COOKIE = "myportal_zone"
_FORWARDING = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via")
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'; object-src 'none'"
)


def curators_only(view: _View) -> _View:
    """Refuses members, but asks whoever is signed out to sign in, since they may be a curator."""
    return login_required(permission_required(CURATE, raise_exception=True)(view))


def refuse_strangers(get_response: Handler) -> Handler:
    """Refuses unknown host names and, with no MYPORTAL_URL, other machines, since reading then needs no sign-in."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            return _refusal(
                "This portal does not answer to that host name. To serve it under one, set MYPORTAL_URL.", 400
            )
        is_forwarded = any(header in request.headers for header in _FORWARDING)
        if not settings.PORTAL_URL and (is_forwarded or not is_loopback(request.META.get("REMOTE_ADDR", ""))):
            return _refusal(
                "This portal serves its own machine only. To serve others, or behind a proxy, set MYPORTAL_URL.", 403
            )
        return get_response(request)

    return middleware


class SignInToRead(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, view: Any, positional: Any, named: dict[str, Any]) -> Any:
        if request.user.is_authenticated or (may_read(request) and may_open(view, named)):
            return None
        return super().process_view(request, view, positional, named)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Sends a signed-out POST back to the form's page after signing in, since its own address may refuse a GET."""
        sign_in_paths = reverse("sign_in"), reverse("admin:login")
        is_sent_to_sign_in = (
            urlsplit(response.get("Location", "")).path in sign_in_paths and request.path not in sign_in_paths
        )
        if request.method == "POST" and is_sent_to_sign_in and not request.user.is_authenticated:
            messages.warning(request, _("You were signed out, so that was not done. Sign in and try again."))
            return redirect_to_login(go_back(request, _referring_path(request))["Location"])
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            response.content = render_to_string("405.html", request=request)
        return response


def _referring_path(request: HttpRequest) -> str:
    path = request.headers.get("Referer", "").removeprefix(base_url(request))
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else "/"


def set_zone_and_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        user, browser = signed_in(request), zone_named(unquote(request.COOKIES.get(ZONE_COOKIE, "")))
        if user and browser and browser.key != (profile := profile_of(user)).browser_zone:
            profile.browser_zone = browser.key
            profile.save(update_fields=["browser_zone"])
        # Not deactivated after: a streamed export is written once this has returned.
        timezone.activate(profile_of(user).time_zone if user else browser or "UTC")
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        return response

    return middleware


def may_read(request: HttpRequest) -> bool:
    return not settings.PORTAL_URL or settings.PUBLIC_READING or request.user.is_authenticated


def signed_in(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) else None


def current_user(request: HttpRequest) -> User:
    """Returns the user, in a view that needs sign-in."""
    assert isinstance(request.user, User)
    return request.user


def is_curator(request: HttpRequest) -> bool:
    return request.user.has_perm(CURATE)


def base_url(request: HttpRequest) -> str:
    return settings.PORTAL_URL or request.build_absolute_uri("/").rstrip("/")


def _refusal(sentence: str, status: int) -> HttpResponse:
    return HttpResponse(sentence, content_type="text/plain; charset=utf-8", status=status)
