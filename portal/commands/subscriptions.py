"""What calendar programs and feed readers already know, which a restore must not take back."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, Max, Min, Q

from portal.accounts.models import Milestone, Plan, Profile, SavedView, new_token
from portal.core import clock
from portal.meaning.models import Subject
from portal.store.models import Record, ThemeCounter

# A model, a row's id, and when its user joined: another portal has the same ids, but not the same moments.
_Feed = tuple[Any, int, datetime]

_TOKEN_COLUMNS: dict[Any, str] = {SavedView: "token", Plan: "token", Profile: "news_token"}
_DROPPED = "dropped "
_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Served:
    """`unrevoked` marks the tokens that work, and those that only a restore took away. `joined` tells the portal."""

    joined: set[datetime] | None
    tokens: dict[_Feed, str]
    unrevoked: set[str]
    revision: int


# Of data that cannot be read: any address may have been revoked.
UNKNOWN = Served(None, {}, set(), 0)


def served() -> Served:
    """Returns what the present data has given out."""
    tokens = _tokens(user__is_active=True)
    dropped = Milestone.objects.filter(name__startswith=_DROPPED).values_list("name", flat=True)
    return Served(
        joined=set(User.objects.values_list("date_joined", flat=True)),
        tokens=tokens,
        unrevoked={*dropped, *map(_mark, tokens.values())},
        revision=ThemeCounter.objects.aggregate(highest=Max("revision", default=0))["highest"],
    )


@contextmanager
def carrying_over(before: Served | None) -> Iterator[None]:
    """Keeps what was served true of the data that the block puts in place. With None, it is read first."""
    before = before or served()
    yield
    # Another portal's data, such as a new folder's, says nothing about the backup's addresses.
    if before.joined is None or before.joined & set(User.objects.values_list("date_joined", flat=True)):
        _keep_addresses(before)
    # The clock stands in for the numbers of data that is lost.
    _raise_revisions(max(before.revision, int((clock.now() - _EPOCH).total_seconds())))


def _tokens(**conditions: object) -> dict[_Feed, str]:
    return {
        (model, pk, joined): token
        for model, column in _TOKEN_COLUMNS.items()
        for pk, joined, token in model.objects.filter(**conditions).values_list("pk", "user__date_joined", column)
    }


def _keep_addresses(before: Served) -> None:
    for feed, token in _tokens().items():
        if _mark(token) not in before.unrevoked:
            model, pk, _ = feed
            model.objects.filter(pk=pk).update(**{_TOKEN_COLUMNS[model]: before.tokens.get(feed) or new_token()})
    # Feeds that are newer than the backup get their addresses back if the restore is undone.
    Milestone.objects.filter(name__startswith=_DROPPED).delete()
    Milestone.objects.bulk_create(
        Milestone(name=mark) for mark in before.unrevoked - set(map(_mark, _tokens().values()))
    )


def _mark(token: str) -> str:
    return _DROPPED + hashlib.sha256(token.encode()).hexdigest()[:32]


def _raise_revisions(floor: int) -> None:
    """Lifts every event's SEQUENCE above `floor`. A theme's revisions move together, so nothing becomes stale."""
    lowest = Min("theme__records__revision", filter=Q(theme__records__revision__gt=0), default=F("revision"))
    for theme, first in list(ThemeCounter.objects.annotate(first=lowest).values_list("theme", "first")):
        rise = max(floor + 1 - first, 0)
        Record.objects.filter(theme=theme).update(revision=F("revision") + rise)
        Subject.objects.filter(theme=theme).update(
            revision=F("revision") + rise, read_revision=F("read_revision") + rise
        )
        ThemeCounter.objects.filter(theme=theme).update(
            revision=F("revision") + rise, series_revision=F("series_revision") + rise
        )
