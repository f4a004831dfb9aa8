"""Signing in, and the account page."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from portal.accounts.abstracts import forget_abstracts
from portal.accounts.models import Profile, Visit, new_token
from portal.accounts.users import InvitationError, forget_attempts, invite, invited_by, profile_of, use_link
from portal.core import clock
from portal.web.access import base_url, current_user, signed_in
from portal.web.forms.accounts import InviteForm, ProfileForm
from portal.web.locking import lock_themes
from portal.web.replies import go_back

# A link stands in for the old password, but not for as long as the browser stays signed in.
RESET_SECONDS = 3600
_LINK_USED_AT = "link_used_at"
_DONE = {
    "profile": _("Saved."),
    "password": _("Your password is set."),
    "forget": _("Your history is cleared."),
    "revoke": _("The old address no longer works. Subscribe again with the new one."),
}


@login_not_required
@require_http_methods(["GET", "POST"])
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    current, invited = signed_in(request), invited_by(token)
    if current and invited and invited != current and request.method == "GET":
        return render(request, "accounts/switch.html", {"invited": invited})
    user = use_link(token)
    if user is None:
        messages.error(
            request,
            _("That link was already used, or is too old. Ask the owner for a new one, or run “myportal invite”."),
        )
        return redirect("home" if current else "sign_in")
    login(request, user)
    forget_attempts(user.username)
    request.session[_LINK_USED_AT] = clock.now().timestamp()
    if user.has_usable_password():
        messages.info(request, _("Forgot your password? For the next hour you can set a new one under Account."))
    elif settings.PORTAL_URL or not user.is_superuser:
        messages.info(request, _("Welcome. Your link works only once, so set a password under Account."))
    return redirect("home")


@login_required
def account(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _account(request)
    with transaction.atomic():
        lock_themes()
        current_user(request).refresh_from_db()
        return _account(request)


def _account(request: HttpRequest) -> HttpResponse:
    user, action = current_user(request), request.POST.get("action", "")
    profile = profile_of(user)
    initial = {"email": user.email, "wants_mail": profile.wants_mail, "place": profile.place, "zone": profile.zone}
    form = ProfileForm(request.POST if action == "profile" else None, initial=initial)
    password = _password_form(request)(user, request.POST if action == "password" else None)
    changes = {"language": request.LANGUAGE_CODE}
    if action == "profile" and form.is_valid():
        changes |= form.changes
        user.email = changes.pop("email", user.email)
        user.save(update_fields=["email"])
    elif action == "password" and password.is_valid():
        update_session_auth_hash(request, password.save())
        request.session.pop(_LINK_USED_AT, None)
    elif action == "forget":
        Visit.objects.filter(user=user).delete()
        forget_abstracts(user)
    elif action == "revoke":
        changes["news_token"] = new_token()
    else:
        context = {
            "form": form,
            "password": password,
            "visits": Visit.objects.filter(user=user).count(),
            "has_mail": bool(settings.EMAIL_HOST),
        }
        return render(request, "accounts/account.html", context)
    Profile.objects.filter(user=user).update(**changes)
    messages.success(request, _DONE[action])
    return go_back(request, "account")


@login_required
@never_cache
@require_http_methods(["GET", "POST"])
def invite_member(request: HttpRequest) -> HttpResponse:
    """Shows a new sign-in link in the answer itself, so that it is kept in no address, cookie or session."""
    if not current_user(request).is_superuser:
        raise PermissionDenied
    form, invitation = InviteForm(request.POST if request.method == "POST" else None), None
    if form.is_valid():
        try:
            with transaction.atomic():
                lock_themes()
                invitation = invite(form.cleaned_data["name"], as_curator=form.cleaned_data["as_curator"])
            form = InviteForm()
        except ValidationError as error:
            form.add_error("name", error)
        except InvitationError as error:
            form.add_error("name", str(error))
    context = {
        "form": form,
        "invitation": invitation,
        "base_url": base_url(request),
        "is_local": not settings.PORTAL_URL,
    }
    return render(request, "accounts/invite.html", context, status=400 if form.errors else 200)


def _password_form(request: HttpRequest) -> type[SetPasswordForm]:
    came_by_link = clock.now().timestamp() - request.session.get(_LINK_USED_AT, 0) < RESET_SECONDS
    return SetPasswordForm if came_by_link or not current_user(request).has_usable_password() else PasswordChangeForm
