"""An abstract as a form sends it."""

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from portal.ranking.query import MAX_ABSTRACT


def tidy_abstract(request: HttpRequest, abstract: str) -> str:
    """Returns the text as it is kept, and tells its author if that is only a part.

    It is the same from every form, so that it finds its plan again. Browsers send a line's end as CR LF.
    """
    text = abstract.replace("\r", "").replace("\0", "").strip()
    if len(text) > MAX_ABSTRACT:
        sentence = _("The abstract is too long, so only its first %(count)s characters are used.")
        messages.warning(request, sentence % {"count": f"{MAX_ABSTRACT:,}"})
    return text[:MAX_ABSTRACT].rstrip()
