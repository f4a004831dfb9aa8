"""One-time links, and passwords with a limit on guessing."""

import hashlib
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from portal.accounts.models import SignInAttempt, SignInLink, new_token
from portal.core import clock

LINK_LIFE = timedelta(days=1)
MAX_ATTEMPTS = 10
ATTEMPT_WINDOW = timedelta(minutes=15)
CURATORS = "Curators"


def owner() -> User:
    """The first admin, made on the first start, with no password."""
    user = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
    if user is None:
        taken = set(User.objects.values_list("username", flat=True))
        name = next(
            name for name in ("owner", *(f"owner{number}" for number in range(2, len(taken) + 3))) if name not in taken
        )
        user = User.objects.create_superuser(name)
    return user


def curators() -> Group:
    group, is_new = Group.objects.get_or_create(name=CURATORS)
    if is_new:
        of_dictionary = Q(content_type__app_label__in=("attrdict", "teach")) & ~Q(codename="delete_theme")
        group.permissions.set(
            Permission.objects.filter(of_dictionary | Q(codename="curate") | Q(content_type__model="feed"))
        )
    return group


def new_link_path(user: User) -> str:
    """It replaces the user's earlier links. Only its digest is stored."""
    token = new_token()
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(digest=_digest(token), user=user, expires_at=clock.now() + LINK_LIFE)
    return reverse("welcome", args=[token])


@login_not_required
@require_GET
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    links = SignInLink.objects.filter(digest=_digest(token), expires_at__gt=clock.now(), user__is_active=True)
    link = links.select_related("user").first()
    if link and links.delete()[0]:
        login(request, link.user)
    elif not request.user.is_authenticated:
        messages.error(request, _("That link was already used, or is too old. Run “myportal invite” for a new one."))
        return redirect("sign_in")
    return redirect("home")


class LimitedSignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        """Counted by account, since behind a proxy every request has the same address."""
        username = self.cleaned_data.get("username", "").casefold()[:150]
        SignInAttempt.objects.filter(at__lt=clock.now() - ATTEMPT_WINDOW).delete()
        attempts = SignInAttempt.objects.filter(username=username)
        # Stored before the count, so that guesses sent together are all counted.
        attempt = SignInAttempt.objects.create(username=username)
        if attempts.count() > MAX_ATTEMPTS:
            attempt.delete()
            raise ValidationError(
                _("Too many wrong passwords for this account. Wait 15 minutes, or ask the owner for a sign-in link.")
            )
        cleaned = super().clean()
        if self.user_cache:
            attempts.delete()
        return cleaned


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
