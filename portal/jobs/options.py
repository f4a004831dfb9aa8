"""A task's options as a typed object. The task stores those that differ from their defaults, as JSON."""

from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar, Self

from portal.jobs.models import Task


@dataclass(frozen=True)
class Options:
    step: ClassVar[str]

    def task(self, source: str = "", **columns: Any) -> Task:
        """Returns an unsaved task of the step."""
        return Task(**{"step": self.step, "source": source, "options": self.to_json()} | columns)

    def to_json(self) -> dict[str, Any]:
        defaults = {field.name: field.default for field in fields(self)}
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}

    @classmethod
    def of(cls, task: Task) -> Self:
        return cls(**{field.name: task.options[field.name] for field in fields(cls) if field.name in task.options})
