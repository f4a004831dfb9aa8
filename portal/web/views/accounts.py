"""Signing in, and the account page."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_GET

from portal.accounts.models import Visit, new_token
from portal.accounts.users import profile_of, use_link
from portal.web.access import current_user
from portal.web.forms.accounts import ProfileForm
from portal.web.replies import go_back


@login_not_required
@require_GET
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    if user := use_link(token):
        login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, _("That link was already used, or is too old. Run “myportal invite” for a new one."))
        return redirect("sign_in")
    return redirect("home")


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, action = current_user(request), request.POST.get("action")
    profile = profile_of(user)
    initial = {"email": user.email, "wants_mail": profile.wants_mail, "place": profile.place, "zone": profile.zone}
    form = ProfileForm(request.POST if action == "profile" else None, initial=initial)
    password = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(
        user, request.POST if action == "password" else None
    )
    if action == "profile" and form.is_valid():
        user.email = form.cleaned_data["email"]
        user.save(update_fields=["email"])
        profile.place, profile.zone, profile.wants_mail = (
            form.data["place"].strip(),
            form.cleaned_data["zone"],
            form.cleaned_data["wants_mail"],
        )
    elif action == "password" and password.is_valid():
        update_session_auth_hash(request, password.save())
    elif action == "forget":
        Visit.objects.filter(user=user).delete()
    elif action == "revoke":
        profile.news_token = new_token()
    else:
        context = {
            "form": form,
            "password": password,
            "visits": Visit.objects.filter(user=user).count(),
            "has_mail": bool(settings.EMAIL_HOST),
        }
        return render(request, "accounts/account.html", context)
    profile.language = request.LANGUAGE_CODE
    profile.save()
    messages.success(request, _("Saved."))
    return go_back(request, "account")
