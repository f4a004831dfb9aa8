"""Accounts, their one-time sign-in links, and the limit on guessing passwords."""

import hashlib
from contextlib import suppress
from datetime import timedelta
from itertools import chain, count
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.contrib.auth.models import Group, Permission, User
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from portal.accounts.models import Profile, SignInAttempt, SignInLink, new_token
from portal.core import clock

LINK_LIFE = timedelta(days=1)
MAX_ATTEMPTS = 10
ATTEMPT_WINDOW = timedelta(minutes=15)
CURATORS = "Curators"
CURATE = "pages.curate"


class InvitationError(Exception):
    """Its text says why there is no link."""


class Invitation(NamedTuple):
    user: User
    path: str
    is_new_account: bool


def owner() -> User:
    """Returns the first admin, who is made on the first start, with no password."""
    user = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first()
    if user is None:
        taken = set(User.objects.values_list("username", flat=True))
        names = chain(["owner"], (f"owner{number}" for number in count(2)))
        name = next(name for name in names if name not in taken)
        user = User.objects.create_superuser(name)
    return user


def users_named(name: str) -> list[User]:
    """Returns the account of exactly this name, or else those whose names differ from it only in case or width."""
    users, plain = User.objects.order_by("pk"), User.normalize_username(name)
    alike = [user for user in users if User.normalize_username(user.username).casefold() == plain.casefold()]
    return [user for user in alike if user.username == plain] or alike


def curators() -> Group:
    group = Group.objects.get_or_create(name=CURATORS)[0]
    if not group.permissions.exists():
        of_dictionary = Q(content_type__app_label__in=("attrdict", "teach")) & ~Q(codename="delete_theme")
        group.permissions.set(
            Permission.objects.filter(of_dictionary | Q(codename="curate") | Q(content_type__model="feed"))
        )
    return group


def invite(name: str, *, as_curator: bool) -> Invitation:
    """Returns a sign-in link for the account of this name, which is made if there is none.

    Raises ValidationError for a name that no account can have, and InvitationError.
    """
    name = User._meta.get_field("username").clean(User.normalize_username(name), None)
    known = users_named(name)
    if len(known) > 1:
        names = _(" or ").join(map(str, known))
        raise InvitationError(_("That may be %(names)s. Give the exact name.") % {"names": names})
    user = known[0] if known else User.objects.create_user(name)
    if not user.is_active:
        refusal = _("The account %(name)s is disabled. The owner can make it active under Account → Admin.")
        raise InvitationError(refusal % {"name": user})
    if as_curator:
        user.groups.add(curators())
        User.objects.filter(pk=user.pk).update(is_staff=True)
    return Invitation(user, new_link_path(user), is_new_account=not known)


def new_link_path(user: User) -> str:
    """Returns the path of a sign-in link, which replaces the user's earlier ones. Only its digest is stored."""
    token = new_token()
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(digest=_digest(token), user=user, expires_at=clock.now() + LINK_LIFE)
    return reverse("welcome", args=[token])


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def zone_named(name: str) -> ZoneInfo | None:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def profile_of(user: User) -> Profile:
    if not hasattr(user, "profile"):
        user.profile = Profile.objects.get_or_create(user=user)[0]
    return user.profile


def invited_by(token: str) -> User | None:
    """Returns the user whom the link would sign in."""
    link = _valid_links(token).select_related("user").first()
    return link.user if link else None


def use_link(token: str) -> User | None:
    """Returns the user whom the link signs in. It then works no more."""
    user = invited_by(token)
    return user if user and _valid_links(token).delete()[0] else None


def _valid_links(token: str) -> QuerySet[SignInLink]:
    return SignInLink.objects.filter(digest=_digest(token), expires_at__gt=clock.now(), user__is_active=True)


def count_attempt(username: str) -> bool:
    """Counts a try and returns whether it is allowed. Accounts are counted, since a proxy hides the addresses."""
    SignInAttempt.objects.filter(at__lt=clock.now() - ATTEMPT_WINDOW).delete()
    # Stored before the count, so that guesses sent together are all counted.
    attempt = SignInAttempt.objects.create(username=username.casefold()[:150])
    if SignInAttempt.objects.filter(username=attempt.username).count() > MAX_ATTEMPTS:
        attempt.delete()
        return False
    return True


def forget_attempts(username: str) -> None:
    SignInAttempt.objects.filter(username=username.casefold()[:150]).delete()


def speak_as(profile: Profile) -> None:
    """Uses the profile's language and zone from here on, for a feed, which has no browser to say them."""
    translation.activate(profile.language)
    timezone.activate(profile.time_zone)
