"""The steps and chores that other packages register, each in its own `steps` module."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Step(NamedTuple):
    prepare: Callable[[Any], Any]
    is_local: bool
    is_closing: bool
    fetches: bool


steps: dict[str, Step] = {}
chores: list[Callable[[], None]] = []


def register_step(
    name: str, prepare: Callable[[Any], Any], *, is_local: bool = False, is_closing: bool = False, fetches: bool = False
) -> None:
    """Tasks store the name. Only the command that queued a local step runs it; a closing step ends every job.

    The source of one that `fetches` is an address.
    """
    steps[name] = Step(prepare, is_local, is_closing, fetches)


def register_chore(chore: Callable[[], None]) -> None:
    """It runs every minute on every worker, so it must claim its work in the database."""
    chores.append(chore)


def local_steps() -> list[str]:
    return [name for name, step in steps.items() if step.is_local]


def fetching_steps() -> list[str]:
    return [name for name, step in steps.items() if step.fetches]


def closing_steps() -> list[str]:
    return [name for name, step in steps.items() if step.is_closing]
