"""Failures and notes. They are stored as codes, and worded in each reader's language."""

from dataclasses import dataclass
from typing import Any, Self

from django.utils.translation import gettext

from portal.core.codes import Note, Problem

_BY_NAME: dict[str, Problem | Note] = {**Problem.__members__, **Note.__members__}


@dataclass(frozen=True)
class Message:
    code: Problem | Note
    details: dict[str, str]

    @classmethod
    def of(cls, code: Problem | Note, **details: object) -> Self:
        # PostgreSQL cannot store NUL.
        return cls(code, {name: str(value).replace("\0", "")[:300] for name, value in details.items()})

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(_BY_NAME[data["code"]], data["details"])

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code.name, "details": self.details}

    def __str__(self) -> str:
        return gettext(self.code.value) % self.details


class ProblemError(Exception):
    def __init__(self, code: Problem, **details: object) -> None:
        super().__init__(code)
        self.code, self.message = code, Message.of(code, **details)

    def __str__(self) -> str:
        return str(self.message)


class RetryLaterError(ProblemError):
    def __init__(self, code: Problem, *, seconds: float, **details: object) -> None:
        super().__init__(code, seconds=round(seconds), **details)
        self.seconds = seconds
