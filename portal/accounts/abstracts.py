"""Unpublished abstracts. An address holds only a key, which opens the text to its author alone."""

from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac

from portal.accounts.models import Abstract, SavedView
from portal.core import clock

KEPT = 100


def keep_abstract(user: User, text: str) -> str:
    """Stores the text and returns its key, which is the same each time."""
    key = abstract_key(user.pk, text)
    Abstract.objects.update_or_create(key=key, defaults={"user": user, "text": text, "used_at": clock.now()})
    forget_abstracts(user, but_latest=KEPT)
    return key


def abstract_key(user_id: int, text: str) -> str:
    return salted_hmac("abstract", f"{user_id} {text}").hexdigest()[:24]


def abstract_at(user: User | None, key: str) -> str | None:
    """Returns the text, if the key is this user's."""
    return Abstract.objects.filter(user=user, key=key).values_list("text", flat=True).first()


def forget_abstracts(user: User, *, but_latest: int = 0) -> None:
    """Deletes those that no saved view ranks by."""
    queries = " ".join(SavedView.objects.filter(user=user).values_list("query", flat=True))
    older = Abstract.objects.filter(user=user).order_by("-used_at").values_list("key", flat=True)[but_latest:]
    Abstract.objects.filter(key__in=[key for key in older if key not in queries]).delete()
