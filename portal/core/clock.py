"""The one source of "now"."""

from datetime import date, datetime, timedelta

from django.utils import timezone

# A date typed with no year is the next such day, or one just past.
HALF_A_YEAR_AHEAD = timedelta(days=170)


def now() -> datetime:
    return timezone.now()


def today() -> date:
    """Returns the day in the reader's zone."""
    return timezone.localdate(now())
