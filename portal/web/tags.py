"""Template filters, available in every template."""

from datetime import datetime
from urllib.parse import unquote, urlsplit

from babel.dates import format_timedelta
from django import template
from django.utils.translation import get_language

from portal.core import clock
from portal.store.wording import called_off_in_words

register = template.Library()
register.filter("called_off", called_off_in_words)


@register.filter
def ago(moment: datetime) -> str:
    return format_timedelta(
        moment - clock.now(), add_direction=True, granularity="minute", locale=get_language() or "en"
    )


@register.filter
def web_address(source: str) -> str:
    """The source, if a link to it is safe and of use."""
    return source if source.lower().startswith(("http://", "https://")) else ""


@register.filter
def short_source(source: str) -> str:
    return (
        urlsplit(source).netloc.removeprefix("www.")
        if web_address(source)
        else source.replace("\\", "/").rpartition("/")[2]
    )


@register.filter
def last_part(source: str) -> str:
    return unquote(source.rstrip("/").rpartition("/")[2])[:40]
