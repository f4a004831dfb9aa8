"""What a step is. It fetches and parses in a thread, and returns the function that stores its result."""

from collections.abc import Callable
from dataclasses import dataclass

from attrdict.models import Theme
from portal.jobs import queue
from portal.jobs.models import Task
from portal.jobs.parsers import Parsers

Commit = Callable[[], object]
"""It is called with the theme locked, in the transaction that ends the task."""


class StoppedError(Exception):
    """The task was cancelled, or another worker took it over."""


class NotYetError(Exception):
    """It is not this task's turn at its host."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


@dataclass
class Work:
    task: Task
    parsers: Parsers

    @property
    def theme(self) -> Theme:
        return self.task.job.theme

    def report(self, share: float) -> None:
        """Long steps call this as they go. It ends them when their job is cancelled."""
        if self.parsers.closed or not queue.held(self.task).update(progress=share):
            raise StoppedError

    def add(self, *tasks: Task) -> None:
        for task in tasks:
            task.stage = task.stage or self.task.stage
        queue.add_tasks(self.task.job, tasks)
