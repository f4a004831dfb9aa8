"""Jobs, their steps and their problems, in a reader's words."""

from typing import Any

from django import template
from django.utils.translation import gettext_lazy as _

from portal.core.codes import Problem
from portal.core.problems import Message
from portal.jobs.models import Task
from portal.meaning.embedding import EMBED
from portal.meaning.jobs import DOWNLOAD
from portal.second_reader import suggesting
from portal.second_reader.jobs import Read

register = template.Library()

# Steps whose source is empty, or would tell a reader nothing.
_STEPS = {
    DOWNLOAD: _("Downloading the language model"),
    EMBED: _("Reading the calls for their meaning"),
    Read.step: _("The second reader is reading"),
    suggesting.STEP: _("The second reader is looking for columns"),
    "catalogues": _("Importing the catalogues"),
    "search": _("Searching the web"),
    "sift": _("Looking for links to follow"),
    "learn": _("Learning from corrections"),
    "rebuild": _("Rebuilding the dictionary"),
    "update": _("Updating the dictionary and the table"),
}
_NOT_ALLOWED = _("That site may not be fetched from here. Upload a saved copy, or ask the portal's owner.")
_SEARCH_NOT_SET_UP = _("Searching the web is not set up properly on this portal. Ask its owner.")
_SEARCH_AWAY = _("The search engines did not answer. Try again later.")
_READER_NOT_SET_UP = _("The second reader refused the request. Ask the portal's owner to check how it is connected.")
_OUR_FAULT = _("Something went wrong in the portal. Retry, and tell its owner if it happens again.")
# For problems whose own sentence names a setting or quotes a raw error. The command line prints that one.
_PLAINLY = {
    Problem.HOST_NOT_ALLOWED: _NOT_ALLOWED,
    Problem.PRIVATE_HOST: _NOT_ALLOWED,
    Problem.BAD_CERTIFICATE: _(
        "The site's certificate cannot be trusted. Save the page in your browser and upload it."
    ),
    Problem.CONNECTION_FAILED: _("The site could not be reached. Check the address, or try again later."),
    Problem.RENDERING_FAILED: _("The page's scripts could not be run. Send it with the bookmarklet."),
    Problem.UNREADABLE_FILE: _("The file cannot be read."),
    Problem.BAD_YAML: _("This could not be read as a catalogue of calls."),
    Problem.SEARCH_NOT_ALLOWED: _SEARCH_NOT_SET_UP,
    Problem.NOT_SEARXNG: _SEARCH_NOT_SET_UP,
    Problem.SEARXNG_REFUSES_JSON: _SEARCH_NOT_SET_UP,
    Problem.SEARXNG_ENGINES_DOWN: _SEARCH_AWAY,
    Problem.SEARCH_UNREACHABLE: _SEARCH_AWAY,
    Problem.SEARCH_REFUSED: _SEARCH_AWAY,
    Problem.PROXY_UNREACHABLE: _("The portal cannot reach the internet. Try again later, or tell its owner."),
    Problem.MODEL_DOWNLOAD_FAILED: _(
        "The language model could not be downloaded. Check that the portal's machine is online, and retry."
    ),
    Problem.BAD_MODEL: _("The language model cannot be read. Ask the portal's owner to download it again."),
    Problem.NOT_A_READER: _READER_NOT_SET_UP,
    Problem.READER_KEY: _READER_NOT_SET_UP,
    Problem.READER_SCHEMA: _READER_NOT_SET_UP,
    Problem.READER_ERROR: _READER_NOT_SET_UP,
    Problem.DATABASE_REFUSED: _OUR_FAULT,
    Problem.UNEXPECTED: _OUR_FAULT,
}


@register.filter
def plain_sentence(problem: Message) -> str:
    """Returns what to say in place of a technical sentence, or "" if the problem's own is plain."""
    return str(_PLAINLY.get(problem.code, "")) if isinstance(problem.code, Problem) else ""


@register.inclusion_tag("jobs/problem.html")
def explain(problem: Message) -> dict[str, Any]:
    return {"problem": problem, "plainly": plain_sentence(problem)}


@register.filter
def task_name(task: Task) -> str:
    return str(_STEPS.get(task.step, task.source))
