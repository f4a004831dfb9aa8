"""Template filters, available in every template."""

from datetime import datetime
from urllib.parse import unquote, urlsplit

from babel.dates import format_timedelta
from django import template
from django.utils.translation import get_language

from attrdict.models import Theme
from portal.core import clock
from portal.core.addresses import without_folders
from portal.meaning import language_model
from portal.meaning.jobs import waiting_count
from portal.store.names import next_name, rest_of_name, short_name
from portal.store.wording import (
    about_in_words,
    acceptance_in_words,
    called_off_in_words,
    day_in_words,
    estimate_in_words,
    field_in_words,
    range_in_words,
)
from portal.web.subjects import tag_in_words

register = template.Library()
register.filter("about", about_in_words)
register.filter("field", field_in_words)
register.filter("acceptance", acceptance_in_words)
register.filter("called_off", called_off_in_words)
register.filter("day", day_in_words)
register.filter("estimate", estimate_in_words)
register.filter("range", range_in_words)
register.filter("short_name", short_name)
register.filter("rest_of_name", rest_of_name)
register.filter("next_name", next_name)
register.filter("tag", tag_in_words)


@register.filter
def ago(moment: datetime) -> str:
    return format_timedelta(
        moment - clock.now(), add_direction=True, granularity="minute", locale=get_language() or "en"
    )


@register.filter
def web_address(source: str) -> str:
    """Returns the source, if a link to it is safe and of use."""
    return source if source.lower().startswith(("http://", "https://")) else ""


@register.filter
def short_source(source: str) -> str:
    return urlsplit(source).netloc.removeprefix("www.") if web_address(source) else without_folders(source)


@register.filter
def last_part(source: str) -> str:
    return unquote(without_folders(source).rstrip("/").rpartition("/")[2])[:40]


@register.simple_tag
def meaning_state(theme: Theme) -> dict[str, int]:
    return {
        "can_be_fetched": language_model.can_be_fetched(),
        "size": language_model.SIZE_MB,
        "waiting": waiting_count(theme),
    }
