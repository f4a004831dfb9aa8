"""Failures that a user is told about. They are stored untranslated, and worded in each reader's language."""

from typing import Any

from django.utils.translation import gettext


class ProblemError(Exception):
    """A cause and what to do about it. `template` is marked with gettext_noop."""

    def __init__(self, template: str, **details: object) -> None:
        super().__init__(template)
        self.stored: dict[str, Any] = {
            "template": template,
            "details": {name: str(value).replace("\0", "")[:300] for name, value in details.items()},
        }

    def __str__(self) -> str:
        return wording(self.stored)


class LaterError(ProblemError):
    """Worth another try after a wait."""

    def __init__(self, template: str, *, seconds: float, **details: object) -> None:
        super().__init__(template, seconds=round(seconds), **details)
        self.seconds = seconds


def wording(stored: dict[str, Any] | None) -> str:
    return gettext(stored["template"]) % stored["details"] if stored else ""
