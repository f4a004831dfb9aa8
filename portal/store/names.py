"""A call's name as short as people say it."""

import re

from django.utils.translation import gettext as _

from extraction.page.words import fold, width
from extraction.values.editions import read_name
from portal.store.estimates import Estimate, is_edition_of
from portal.store.models import Record

_SHORT_ENOUGH = 36
_EDITION = re.compile(r"[ -]?(?:(?<!\d)(?:19|20)\d\d(?:年度?)?|'\d\d)(?!\d)|第 ?\d+ ?回 ?|\b\d+(?:st|nd|rd|th) ")


def short_name(record: Record) -> str:
    """Returns its acronym and year where it has those, and else its whole name."""
    name = str(record)
    if record.series and not record.given_name:
        return name.partition(": ")[0]
    if record.given_name or width(name) <= _SHORT_ENOUGH:
        return name
    read = read_name(name)
    letters = "[-&]?".join(map(re.escape, read.short))
    found = read.short and re.search(
        rf"(?i)(?<![a-z\d]){letters}(?:([ -]?(?:19|20|')?\d\d)(?!\d))?(?![a-z])", fold(name)
    )
    if found and (found[1] or read.leads_with_short):
        return name[found.start() : found.end()] + (f" {read.year}" if read.year and not found[1] else "")
    return name


def next_name(record: Record, estimate: Estimate) -> str:
    """Returns a name such as "Next MAPS" for an estimate. A record with no deadline yet keeps its own."""
    name = short_name(record)
    if is_edition_of(record.outlook, estimate):
        return name
    return _("Next %(series)s") % {"series": _EDITION.sub("", name).strip() or name}


def rest_of_name(record: Record) -> str:
    """Returns what the short name leaves out or, if that is nothing, the host that the record is from."""
    name, short = str(record), short_name(record)
    return (
        name.removeprefix(short).lstrip(" :-–—|,")
        if name != short
        else record.site.partition("://")[2].partition("/")[0].removesuffix("upload.invalid")
    )
