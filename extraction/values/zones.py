"""Times of day and time zones, as people write them."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

END_OF_DAY = 23 * 60 + 59

# Pages write PST and CET all year round for the local clock, so those follow daylight saving.
_REGIONS = {
    "America/Los_Angeles": "PT PST pacific",
    "America/Denver": "MST mountain",
    "America/Chicago": "CT central",
    "America/New_York": "ET EST eastern",
    "Europe/Paris": "CET MEZ european",
    "Europe/Athens": "EET",
    "Europe/Dublin": "irish",
    "Europe/London": "uk british",
    "Asia/Tokyo": "JST japan 日本時間 日本標準時",
    "Asia/Seoul": "KST korea",
    "Asia/Shanghai": "beijing china",
    "Asia/Kolkata": "india indian",
    "Asia/Singapore": "SGT",
    "Asia/Hong_Kong": "HKT",
    "Australia/Perth": "AWST",
    "Pacific/Auckland": "NZST NZT",
    "Pacific/Honolulu": "HST hawaii",
}
_REGION_OF = {name: region for region, names in _REGIONS.items() for name in names.split()}
_HOURS = {"PDT": -7, "MDT": -6, "CDT": -5, "EDT": -4, "BST": 1, "CEST": 2, "EEST": 3, "AEST": 10, "AEDT": 11}
_HOURS |= {"NZDT": 13, "BRT": -3, "WIB": 7, "MSK": 3, "AoE": -12}
# Each of these is two or three zones: it is reported, but gives no instant.
_AMBIGUOUS = ("CST", "IST")
_ABBREVIATIONS = [name for name in (*_REGION_OF, *_HOURS, *_AMBIGUOUS) if name.isupper()]

ZONE_AREA = "(?:Africa|America|Asia|Australia|Europe|Pacific)/"
ZONE = re.compile(
    r"(?=[A-Za日])(?<![A-Za-z])(?:(?P<aoe>(?i:A\.?o\.?E\b|any ?where[ -](?:on|in)[ -](?:the )?(?:earth|world)))"
    r"|(?:UTC|GMT)(?:\s?(?P<sign>[+-])\s?(?P<hours>1[0-4]|0?\d)"
    r"(?:\.(?P<fraction>5|[27]5)|[:.]?(?P<minutes>[0-5]\d))?(?![\d:])(?: ?h(?:ours?|rs?)?\b)?)?"
    rf"|{ZONE_AREA}(?P<city>[A-Z][A-Za-z_]+)"
    rf"|(?P<name>{'|'.join(_ABBREVIATIONS)}|日本時間|日本標準時)"
    r"|(?:US |U\.S\. |(?:Central|Eastern|Western) (?=Europe))?(?P<place>[A-Z][A-Za-z]+(?: (?:York|Kong|Angeles))?)"
    r"(?i: (?:standard |daylight |summer |local )?time)"
    r"|(?:US )?(?P<coast>Pacific|Eastern)(?=\s*(?:[).,]|$)))(?![A-Za-z])"
)
# "17.00" and "17h" are a price and a length unless a zone follows.
_THEN_ZONE = r"\s?\(?(?:(?-i:[A-Z]{1,3}T|UTC|AoE)\b|\w{1,12} time)"
TIME = re.compile(
    r"(?<![\d:])(?:(?P<half>午前|午後)?\s?(?P<hour>[012]?\d)"
    rf"(?:(?::|h|\.(?=\d\d(?:\s?(?:[ap]|h(?:rs|ours)?\b)|{_THEN_ZONE})))(?P<minute>[0-5]\d)(?::[0-5]\d)?(?!\d)"
    rf"(?:\s?h(?:rs|ours)?\b)?|\s?h(?={_THEN_ZONE})"
    r"|\s?時(?!間)(?:(?P<kanji_minute>[0-5]?\d)分|(?P<half_past>半))?|(?=\s?[ap]\.?m\b))"
    r"(?:\s?(?P<meridiem>[ap])(?:\.m\.?|m\b))?"
    r"|(?:12\s)?(?:(?P<noon>\bnoon\b|正午)|\bmidnight\b|\bEOD\b|\bend of (?:the )?day\b))",
    re.I,
)


class Zone(NamedTuple):
    name: str
    clock: tzinfo | None


def zone_of(match: re.Match[str]) -> Zone | None:
    """The zone that a match of ZONE names. "Lunch time" matches, and names none."""
    name = "AoE" if match["aoe"] else match["name"]
    if name in _HOURS:
        return Zone(name, timezone(timedelta(hours=_HOURS[name])))
    if name:
        clock = ZoneInfo(_REGION_OF[name]) if name in _REGION_OF else None
        return Zone(name if name.isascii() else "JST", clock)
    if place := (match["place"] or match["coast"] or match["city"] or "").lower().replace("_", " "):
        sides = {"Eastern E": "athens", "Western E": "lisbon"}
        place = sides.get(match[0][:9], place)
        region = _REGION_OF.get(place) or _regions_by_city().get(place)
        return Zone(match[0], ZoneInfo(region)) if region else None
    offset = timedelta(
        hours=float(f"{match['hours'] or 0}.{match['fraction'] or 0}"), minutes=int(match["minutes"] or 0)
    )
    return Zone(match[0].replace(" ", ""), timezone(-offset if match["sign"] == "-" else offset))


def surer_zone(first: Zone | None, second: Zone) -> Zone:
    """The first of two names for one zone, unless it gives no instant or an offset says otherwise: "PST (UTC+8)"."""
    if first is None or (first.clock is None and second.clock):
        return second
    if first.clock and second.clock and first.name != "AoE" and re.match("(?:UTC|GMT)[+-]", second.name):
        winter = datetime(2001, 1, 1)
        is_same = isinstance(first.clock, timezone) and first.clock.utcoffset(winter) == second.clock.utcoffset(winter)
        return first if is_same else second
    return first


def find_zone(text: str) -> Zone | None:
    """The zone that a text names. Only an offset right beside an abbreviation overrules it."""
    found, end = None, 0
    for match in ZONE.finditer(text):
        if (zone := zone_of(match)) and not (found and found.clock and match.start() > end + 3):
            found, end = surer_zone(found, zone), match.end()
    return found


def minutes_of(match: re.Match[str]) -> int:
    """Minutes after midnight for a match of TIME. Midnight of a deadline's day is its end."""
    if not match["hour"]:
        return 12 * 60 if match["noon"] else END_OF_DAY
    hour, half = int(match["hour"]), (match["meridiem"] or match["half"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("p", "午後") else 0)
    return hour * 60 + int(match["minute"] or match["kanji_minute"] or (30 if match["half_past"] else 0))


def instant(day: date, minutes: int | None, zone: Zone) -> datetime | None:
    if zone.clock is None:
        return None
    local = datetime(day.year, day.month, day.day) + timedelta(minutes=END_OF_DAY if minutes is None else minutes)
    return local.replace(tzinfo=zone.clock).astimezone(UTC)


@cache
def _regions_by_city() -> dict[str, str]:
    regions = (region for region in sorted(available_timezones()) if re.match(ZONE_AREA, region))
    return {region.rpartition("/")[2].replace("_", " ").lower(): region for region in regions}
