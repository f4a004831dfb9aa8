"""Values in the reader's language."""

from datetime import date, datetime
from functools import cache
from typing import Any

from babel import Locale
from babel.core import get_global
from babel.dates import format_interval, format_skeleton
from django.utils import timezone
from django.utils.translation import get_language, ngettext, npgettext
from django.utils.translation import gettext as _

from extraction.fields.called_off import CalledOff
from extraction.page.words import width
from extraction.values.approximate import Approximate
from extraction.values.choices import Choice
from extraction.values.dates import DateValue
from extraction.values.gazetteer import japanese_name, name_key
from extraction.values.kinds import Value
from extraction.values.places import Place
from extraction.values.quantities import Quantity
from portal.core import clock
from portal.store.estimates import Estimate
from portal.store.facts import Fact
from portal.store.models import Change, Field


def _locale() -> str:
    return "ja" if get_language() == "ja" else "en_GB"


def day_in_words(day: date) -> str:
    return format_skeleton("yMMMd", day, locale=_locale())


def month_in_words(day: date, *, with_year: bool = True) -> str:
    return format_skeleton("yMMM" if with_year else "MMM", day, locale=_locale())


def country_name(code: str) -> str:
    return Locale.parse(_locale()).territories.get(code, code)


def unit_in_words(unit: str, *, is_one: bool = False) -> str:
    count = 1 if is_one else 2
    return {
        "JPY": _("JPY"),
        "minute": _("min"),
        "page": npgettext("unit", "page", "pages", count),
        "word": npgettext("unit", "word", "words", count),
        "character": npgettext("unit", "character", "characters", count),
        "serving": npgettext("unit", "serving", "servings", count),
        "person": npgettext("unit", "person", "people", count),
    }.get(unit, unit)


def amount_in_words(amount: float, unit: str | None) -> str:
    return f"{amount:,.2f}".rstrip("0").rstrip(".") + (f" {unit_in_words(unit, is_one=amount == 1)}" if unit else "")


def value_in_words(value: Value | None) -> str:
    match value:
        case Quantity():
            return f"{amount_in_words(value.amount, value.unit)} {value_in_words(value.qualifier)}".strip()
        case Choice():
            return (_locale() == "ja" and value.title_ja) or value.title or value.name
        case DateValue():
            return _period_in_words(value.start, value.last_day)
        case Approximate():
            return _("sometime in %(days)s") % {"days": _period_in_words(value.start, value.end)}
        case Place():
            return " + ".join(filter(None, (_place_in_words(value), _("online") if value.online else "")))
    return ""


def marks_of(field: Field) -> list[str]:
    is_provisional = isinstance(field.value, DateValue) and field.value.tentative
    return [_("doubtful")] * field.is_doubtful + [_("provisional")] * is_provisional + [_("last time")] * field.is_lent


def field_in_words(field: Field) -> str:
    return value_in_words(field.value) + "".join(f" ({mark})" for mark in marks_of(field))


def _period_in_words(start: date, end: date) -> str:
    if start == end:
        return day_in_words(start)
    if _locale() == "ja":
        same = f"{start.year}年{start.month}月" if start.month == end.month else f"{start.year}年"
        return f"{day_in_words(start)}〜{day_in_words(end).removeprefix(same * (start.year == end.year))}"
    return format_interval(start, end, "yMMMd", locale=_locale())


def about_in_words(day: date) -> str:
    return _("about %(day)s") % {"day": day_in_words(day)}


def estimate_in_words(estimate: Estimate) -> str:
    return about_in_words(estimate.start)


def range_in_words(estimate: Estimate) -> str:
    return _period_in_words(max(estimate.earliest, min(clock.today(), estimate.start)), estimate.latest)


def acceptance_in_words(year: dict[str, Any]) -> str:
    """Returns one item of `Record.acceptance` as in "20.0% (2026, 80/400)"."""
    counts = f", {year['accepted']:,}/{year['submitted']:,}" if year["submitted"] else ""
    return f"{year['rate']:.1%} ({year['year']}{counts})"


def town_in_words(place: Place) -> str:
    """Returns the town alone, in Japanese where the reader's language is that and its Japanese name is known."""
    city = place.city or ""
    if not city or _locale() != "ja":
        return city
    if place.country == "JP":
        return japanese_name(city, place.lat, place.lon) or city
    return _foreign_towns_in_japanese().get((place.country or "", name_key(city)), city)


def _place_in_words(place: Place) -> str:
    """Returns the town and its country in one script: a town with no Japanese name keeps its country's English one."""
    town, code = town_in_words(place), place.country or ""
    if not town:
        return country_name(code)
    if _locale() != "ja" or width(town) == len(town):
        return ", ".join(dict.fromkeys(filter(None, (town, Locale("en", "GB").territories.get(code, code)))))
    country = country_name(code)
    return town if code in ("", "JP") or town in country else f"{town}（{country}）"


@cache
def _foreign_towns_in_japanese() -> dict[tuple[str, str], str]:
    """Returns the Japanese names of the towns that time zones are named after, by country and English name."""
    countries, english = get_global("zone_territories"), Locale("en").time_zones
    return {
        (
            countries[zone],
            name_key(english.get(zone, {}).get("city") or zone.rpartition("/")[2].replace("_", " ")),
        ): names["city"]
        for zone, names in Locale("ja").time_zones.items()
        if "city" in names and zone in countries
    }


def fact_in_words(fact: Fact | None) -> str:
    return value_in_words(fact.value) or fact.text[:200] if fact else ""


def local_time(instant: datetime, *, with_year: bool = True) -> str:
    moment = timezone.localtime(instant)
    day = day_in_words(moment.date()) if with_year else format_skeleton("MMMd", moment.date(), locale=_locale())
    return f"{day} {moment:%H:%M %Z}"


def countdown(ends_at: float, *, has_zone: bool) -> str:
    """Returns the time left in words. Hours are only counted where the page says which clock it means."""
    seconds = ends_at - clock.now().timestamp()
    days = int(seconds // 86_400)
    if seconds <= 0:
        return _("passed")
    if has_zone and days < 2:
        hours = int(seconds // 3600)
        return (
            ngettext("%(count)s hour left", "%(count)s hours left", hours) % {"count": hours}
            if hours
            else _("under an hour left")
        )
    return ngettext("%(count)s day left", "%(count)s days left", days) % {"count": days} if days else _("today")


def change_in_words(change: Change) -> str:
    """Returns what the value was, and how it came to differ."""
    old, new = change.old and change.old.value, change.new and change.new.value
    if not old:
        day = day_in_words(timezone.localdate(change.seen_at))
        return {Change.Cause.CORRECTION: _("corrected"), Change.Cause.READING: _("newly found")}.get(
            Change.Cause(change.cause), _("announced on %(day)s") % {"day": day}
        )
    template = _("changed from %(old)s") if new else _("was %(old)s")
    if change.cause == Change.Cause.CORRECTION:
        template = _("a correction; was %(old)s")
    elif change.cause == Change.Cause.READING:
        template = _("read differently; was %(old)s")
    elif change.cause == Change.Cause.COPY:
        template = _("a curator chose another copy; was %(old)s")
    elif change.cause == Change.Cause.HIDDEN:
        template = _("the page changed from %(old)s, under a correction")
    elif isinstance(old, DateValue) and isinstance(new, DateValue) and change.is_deadline:
        template = _("extended from %(old)s") if 0 < (new.last_day - old.last_day).days < 180 else template
    return template % {"old": value_with_time(old)}


def value_with_time(value: Value) -> str:
    clock_words = (value.time, value.zone) if isinstance(value, DateValue) else ()
    return " ".join(filter(None, (value_in_words(value), *clock_words)))


def called_off_in_words(called_off: str) -> str:
    return {CalledOff.CANCELLED.value: _("Cancelled"), CalledOff.POSTPONED.value: _("Postponed")}.get(called_off, "")


def change_in_full(change: Change, title: object) -> str:
    new = change.new
    if not change.attribute:
        return called_off_in_words(new.text) if new else _("No longer cancelled or postponed")
    now = _("none") if new is None else value_with_time(new.value) if new.value else new.text[:60]
    is_plain = change.round_name.casefold() in ("", str(title).casefold())
    title = title if is_plain else f"{title}, {change.round_name[:60]}"
    mark = f" [{_('doubtful')}]" if new and new.doubtful else ""
    return f"{title}: {now}{mark} ({change_in_words(change)})"
