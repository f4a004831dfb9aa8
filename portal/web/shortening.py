"""Cuts an abstract to what a plan or an address can hold, and tells its author."""

from urllib.parse import quote_plus

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from portal.ranking.query import MAX_ABSTRACT

# Django redirects to no address over 16,384 characters, and a kanji takes nine.
_MOST_IN_ADDRESS = 16_000


def for_plan(request: HttpRequest, abstract: str) -> str:
    return _cut(request, _tidied(abstract), MAX_ABSTRACT)


def for_address(request: HttpRequest, abstract: str) -> str:
    text, most = _tidied(abstract), MAX_ABSTRACT
    while len(quote_plus(text[:most])) > _MOST_IN_ADDRESS:
        most -= 10
    return _cut(request, text, most)


def _tidied(abstract: str) -> str:
    """The same from every form, so that it finds its plan again. Browsers send a line's end as CR LF."""
    return abstract.replace("\r", "").replace("\0", "").strip()


def _cut(request: HttpRequest, text: str, most: int) -> str:
    if len(text) > most:
        told = _("The abstract is too long, so only its first %(count)s characters are used.")
        messages.warning(request, told % {"count": f"{most:,}"})
    return text[:most].rstrip()
