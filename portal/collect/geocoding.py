"""Places that the offline tables miss, asked of the geopy geocoder that MYPORTAL_GEOCODER names."""

import json
import logging
import time
from typing import Any
from urllib.parse import parse_qsl

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from geopy.adapters import BaseSyncAdapter
from geopy.exc import GeopyError
from geopy.geocoders import get_geocoder_for_service

from attrdict.models import Theme
from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind
from extraction.values.places import Place
from portal.core.problems import ProblemError
from portal.fetch.fetcher import USER_AGENT, fetch
from portal.store import rules
from portal.store.models import Field, Geocoded

MAX_A_JOB = 60
SECONDS_BETWEEN = 1.0

logger = logging.getLogger(__name__)


def geocode_missing(theme: Theme) -> None:
    """Each text is asked about once. The records that gain a place are marked to be resolved again."""
    if not settings.GEOCODER:
        return

    geocoder = make_geocoder()
    keys = [
        entry.key
        for entry in rules.published(theme).dictionary.entries
        if entry.kind == Kind.PLACE and entry.role != Role.SIDE
    ]
    asked = 0
    for record, text in (
        Field.objects.filter(theme=theme, attribute__in=keys, number=None, online=False)
        .exclude(text="")
        .values_list("record", "text")
    ):
        if asked < MAX_A_JOB and not Geocoded.objects.filter(pk=Geocoded.key_of(text)).exists():
            time.sleep(SECONDS_BETWEEN if asked else 0)
            asked += 1
            try:
                found = geocoder.geocode(Geocoded.question_about(text))
            except (GeopyError, ProblemError, ValueError) as error:
                logger.warning("the geocoder failed, and will be asked again after the next job: %s", error)
                return
            value = found and Place(
                Geocoded.question_about(text), None, round(found.latitude, 2), round(found.longitude, 2), online=False
            )
            Geocoded.objects.get_or_create(pk=Geocoded.key_of(text), defaults={"value": value or None})
        if Geocoded.objects.filter(pk=Geocoded.key_of(text)).exclude(value=None).exists():
            theme.records.filter(pk=record).update(stale=True)


def make_geocoder() -> Any:
    """From a setting such as `nominatim` or `opencage?api_key=KEY`. Its requests go through our fetcher."""

    class ThroughFetcher(BaseSyncAdapter):
        def get_text(self, url: str, *, timeout: float, headers: dict[str, str]) -> str:
            return fetch(url, headers=headers, trusted=True).body.decode()

        def get_json(self, url: str, *, timeout: float, headers: dict[str, str]) -> Any:
            return json.loads(self.get_text(url, timeout=timeout, headers=headers))

    service, _, options = settings.GEOCODER.partition("?")
    try:
        return get_geocoder_for_service(service)(
            **dict(parse_qsl(options)), user_agent=USER_AGENT, adapter_factory=ThroughFetcher
        )
    except (GeopyError, TypeError) as error:
        raise ImproperlyConfigured(f"MYPORTAL_GEOCODER: {error}") from None
