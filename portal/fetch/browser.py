"""Finds the installed browser, and has it show a page."""

import os
import shutil
import threading
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch.fetcher import Reply

MAX_BROWSERS = 2
# It ends every rendered copy, so that a later check knows one.
MARK = b"<!-- rendered by My Portal Viewer -->"
_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chrome",
    "msedge",
)
_MAC_NAMES = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PATHS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_turns = threading.BoundedSemaphore(MAX_BROWSERS)


class Shown(NamedTuple):
    url: str
    body: bytes
    """The DOM, as HTML in UTF-8."""
    missed: str
    """A script or data that did not arrive, if any."""


def render(reply: Reply) -> Shown:
    if not (program := find_browser()):
        raise ProblemError(Problem.NEEDS_SCRIPTS)
    with _turns:
        # Playwright is slow to import, and most runs never need it.
        shown: Shown = import_module("portal.fetch.chromium").show(program, reply)
    return shown._replace(body=shown.body + MARK)


def find_browser() -> str | None:
    """Returns the browser's program. It looks each time, so that one just installed is used without a restart."""
    if settings.BROWSER.lower() == "none":
        return None
    if not settings.BROWSER:
        return next(filter(None, map(shutil.which, [*_COMMANDS, *_usual_paths()])), None)
    if program := shutil.which(Path(settings.BROWSER).expanduser().as_posix()):
        return program
    raise ProblemError(Problem.RENDERING_FAILED, cause="MYPORTAL_BROWSER names no program")


def _usual_paths() -> list[str]:
    folders = ("/Applications", Path.home() / "Applications")
    mac = [f"{folder}/{name}.app/Contents/MacOS/{name}" for name in _MAC_NAMES for folder in folders]
    roots = list(filter(None, map(os.environ.get, _WINDOWS_FOLDERS)))
    return mac + [str(Path(root, path)) for path in _WINDOWS_PATHS for root in roots]
