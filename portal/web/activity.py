"""What a job gave a person: its calls, and its failures by cause. All of it is worked out from the job's tasks."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from portal.collect.options import Address, Follow, Look, NextEdition
from portal.core import clock
from portal.core.problems import Message
from portal.jobs import queue
from portal.jobs.models import Job, Task
from portal.store.models import Change, Correction, Record
from portal.web.templatetags.explaining import plain_sentence

# What became of a record, in the order in which they are listed.
OUTCOMES = {
    "new": _("New"),
    "updated": _("Updated"),
    "known": _("Already here"),
    "list": _("Lists of calls"),
    "aside": _("Put aside"),
    "removed": _("Removed"),
}
# The portal followed a link of its own accord, from a call that is stored whether or not the link works.
_FOLLOWS_LINK = Q(step__in=(Follow.step, Look.step, NextEdition.step)) | (
    Q(step=Address.step, options__has_key="record") & ~Q(options__has_key="pasted")
)


@dataclass
class Cause:
    """The failed tasks that have one cause."""

    sentence: str
    tasks: list[Task]


def without_routine(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """Returns the jobs without the readings that the portal starts after every change, unless those failed."""
    failures = Task.objects.filter(job=OuterRef("pk"), state=Task.State.FAILED)
    return jobs.filter(Q(owner__isnull=False) | ~Q(kind__in=(Job.Kind.MEANING, Job.Kind.READ)) | Exists(failures))


class Report:
    def __init__(self, job: Job) -> None:
        self.job, self.counts = job, queue.counts(job)
        self.tasks = job.tasks.defer("body", "options")
        self.first = job.tasks.defer("body").first()
        failed = self.tasks.filter(state=Task.State.FAILED)
        # Whoever presses Check now asks for just those links.
        is_asked = job.kind == Job.Kind.CHECK and job.owner_id
        self.failed = failed if is_asked else failed.exclude(_FOLLOWS_LINK)
        self.unread_links = failed.none() if is_asked else failed.filter(_FOLLOWS_LINK)

    @property
    def name(self) -> str:
        step = self.first and self.first.step
        if step == "catalogues":
            return str(_("Import the catalogues"))
        if step == Address.step and self.job.kind == Job.Kind.CHECK and not self.job.owner_id:
            return str(_("Read the calls' own sites"))
        return self.job.get_kind_display()

    @cached_property
    def failure_count(self) -> int:
        return self.failed.count()

    @cached_property
    def unread_count(self) -> int:
        return self.unread_links.count()

    @property
    def has_wholly_failed(self) -> bool:
        return bool(self.counts["wholly_failed"] and self.failure_count)

    @cached_property
    def records(self) -> QuerySet[Record]:
        """Each call once, however many of its pages were fetched, with a key of OUTCOMES as its `outcome`."""
        done = self.job.tasks.filter(state=Task.State.DONE, record__isnull=False)
        meanwhile = self.job.started_at, self.job.finished_at or clock.now()
        # A later change moves `changed_at` on, but the list of changes stays.
        changes = Change.objects.filter(record=OuterRef("pk"), seen_at__range=meanwhile)
        corrections = Correction.objects.filter(record=OuterRef("pk"), made_at__range=meanwhile)
        has_changed = Q(~Exists(corrections), changed_at__range=meanwhile)
        has_changed |= Q(Exists(changes.exclude(cause=Change.Cause.CORRECTION)))
        outcome = Case(
            When(status=Record.Status.REMOVED, then=Value("removed")),
            When(status=Record.Status.ASIDE, then=Value("aside")),
            When(status=Record.Status.LIST, then=Value("list")),
            When(added_at__gte=self.job.started_at, then=Value("new")),
            When(has_changed, then=Value("updated")),
            default=Value("known"),
        )
        ids = done.values(survivor=Coalesce("record__joined", "record"))
        return Record.objects.filter(pk__in=ids).annotate(outcome=outcome).order_by("pk")

    @cached_property
    def outcomes(self) -> list[tuple[str, str, int]]:
        """Each outcome that occurred: its key, its title and the number of its records."""
        counts = dict(self.records.order_by().values_list("outcome").annotate(Count("pk")))  # type: ignore[misc]
        titles = OUTCOMES | ({"known": _("Unchanged")} if self.job.kind == Job.Kind.CHECK else {})
        return [(key, str(title), counts[key]) for key, title in titles.items() if key in counts]

    def with_notes(self, records: QuerySet[Record]) -> list[tuple[Record, list[str]]]:
        """Returns each record with what the job's tasks had to say of it."""
        shown, notes = list(records), defaultdict(list)
        for record, note in self.tasks.filter(record__in=shown).exclude(note=None).values_list("record", "note"):
            notes[record].append(str(note))
        return [(record, list(dict.fromkeys(notes[record.pk]))) for record in shown]


def by_cause(failed: QuerySet[Task]) -> list[Cause]:
    """Returns the failed tasks in groups, the largest first."""
    groups = defaultdict(list)
    for task in failed:
        if task.problem:
            groups[plain_sentence(task.problem) or task.problem.code].append(task)
    causes = [Cause(_common_sentence([t.problem for t in tasks if t.problem]), tasks) for tasks in groups.values()]
    return sorted(causes, key=lambda cause: -len(cause.tasks))


def _common_sentence(problems: list[Message]) -> str:
    """Returns the sentence for problems of one cause, with "…" for a detail in which they differ, such as the host."""
    first = problems[0]
    shared = {
        name: value if all(each.details.get(name) == value for each in problems) else "…"
        for name, value in first.details.items()
    }
    return plain_sentence(first) or str(Message(first.code, shared))
