"""Places that the offline tables miss, asked of the geopy geocoder that MYPORTAL_GEOCODER names."""

import json
import logging
import time
from datetime import timedelta
from typing import Any
from urllib.parse import parse_qsl

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.crypto import salted_hmac
from geopy.adapters import BaseSyncAdapter
from geopy.exc import GeopyError
from geopy.geocoders import get_geocoder_for_service

from attrdict.models import Theme
from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind
from extraction.values.places import Place, names_a_spot
from portal.core import clock
from portal.core.problems import ProblemError
from portal.fetch.fetcher import USER_AGENT, StatusError, fetch
from portal.fetch.politeness import SECONDS_BETWEEN, heeding_retry_after, take_turn, unbarred_host
from portal.jobs.models import Host
from portal.jobs.queue import request_update
from portal.jobs.work import NotYetError
from portal.store import rules
from portal.store.facts import GivenBy
from portal.store.models import Field, Geocoded, Record

SECONDS_AT_A_TIME = 20
# Nominatim's usage policy allows a recurring script four requests a minute.
NOMINATIM_SECONDS_BETWEEN = 15
AFTER_FAILURE = timedelta(minutes=30)
# These refuse one question, and say nothing of the service or our key.
_BAD_QUESTION = (400, 414, 422)

logger = logging.getLogger(__name__)


def geocode_missing(theme: Theme) -> bool:
    """Asks about each text once, for as long as it is our turn. Says whether a record is now to be resolved again."""
    if not settings.GEOCODER:
        return False
    geocoder, end, gained = make_geocoder(), time.monotonic() + SECONDS_AT_A_TIME, False
    if Host.objects.filter(origin=_service_key(), barred_until__gt=clock.now()).exists():
        end = 0
    places = _unplaced(theme)
    answers = {each.pk: each.value for each in Geocoded.objects.all()} if places else {}
    for record, text in places:
        key, question = Geocoded.key_of(text), Geocoded.question_about(text)
        if key not in answers and time.monotonic() < end:
            try:
                answers[key] = _ask(geocoder, question)
            except NotYetError:
                end = 0
            # geopy reads an answer without checking its shape.
            except (GeopyError, ProblemError, ValueError, LookupError, TypeError, AttributeError) as error:
                logger.warning("the geocoder failed, and will be asked again in %s: %s", AFTER_FAILURE, error)
                until, end = clock.now() + AFTER_FAILURE, 0
                Host.objects.update_or_create(origin=_service_key(), defaults={"barred_until": until})
            else:
                Geocoded.objects.get_or_create(pk=key, defaults={"value": answers[key]})
        if answers.get(key):
            gained |= bool(theme.records.filter(pk=record, stale=False).update(stale=True))
    return gained


def geocode_the_rest() -> None:
    """A job asks only while it need not wait, so most places come a minute at a time."""
    for theme in Theme.objects.filter(is_sample=False) if settings.GEOCODER else ():
        if geocode_missing(theme):
            request_update(theme)


def make_geocoder() -> Any:
    """From a setting such as `nominatim` or `opencage?api_key=KEY`. Its requests go through our fetcher."""
    service, _, options = settings.GEOCODER.partition("?")
    gap = NOMINATIM_SECONDS_BETWEEN if service.lower() == "nominatim" else SECONDS_BETWEEN

    class ThroughFetcher(BaseSyncAdapter):
        def get_text(self, url: str, *, timeout: float, headers: dict[str, str]) -> str:
            with heeding_retry_after():
                unbarred_host(url)
                take_turn(url, gap)
                return fetch(url, headers=headers, trusted=True).body.decode()

        def get_json(self, url: str, *, timeout: float, headers: dict[str, str]) -> Any:
            return json.loads(self.get_text(url, timeout=timeout, headers=headers))

    try:
        return get_geocoder_for_service(service)(
            **dict(parse_qsl(options)), user_agent=USER_AGENT, adapter_factory=ThroughFetcher
        )
    except (GeopyError, TypeError) as error:
        raise ImproperlyConfigured(f"MYPORTAL_GEOCODER: {error}") from None


def _ask(geocoder: Any, question: str) -> Place | None:
    try:
        found = geocoder.geocode(question)
    except StatusError as error:
        if error.status not in _BAD_QUESTION:
            raise
        logger.warning("the geocoder refused the question %r: %s", question, error)
        return None
    return Place(question, None, round(found.latitude, 2), round(found.longitude, 2)) if found else None


def _service_key() -> str:
    """A mended setting is tried at once."""
    return f"geocoder:{salted_hmac('geocoder', settings.GEOCODER).hexdigest()}"


def _unplaced(theme: Theme) -> list[tuple[int, str]]:
    entries = rules.published(theme).dictionary.entries
    keys = [entry.key for entry in entries if entry.kind == Kind.PLACE and entry.role != Role.SIDE]
    fields = Field.objects.filter(theme=theme, attribute__in=keys, number=None, online=False)
    # Resolving gives a correction no geocoder's point, so its record would be resolved again for ever.
    fields = fields.exclude(origin=GivenBy.CORRECTION)
    fields = fields.exclude(record__status__in=(Record.Status.REMOVED, Record.Status.ASIDE))
    return [(record, text) for record, text in fields.values_list("record", "text") if text and names_a_spot(text)]
