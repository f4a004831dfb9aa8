"""Going back to an earlier copy of a page, or taking one that was refused."""

from dataclasses import dataclass

from django.contrib.auth.models import User

from portal.collect.ingest import loading, storing
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Job
from portal.jobs.options import Options
from portal.jobs.queue import start_job
from portal.jobs.work import Commit, Work
from portal.store.models import Change, Snapshot
from portal.store.resolving import resolve_fields
from portal.store.snapshots import raw_of_snapshot


@dataclass(frozen=True)
class UseCopy(Options):
    step = "use copy"
    snapshot: int


def start_using_copy(copy: Snapshot, owner: User) -> Job:
    return start_job(copy.page.theme, Job.Kind.UPDATE, [UseCopy(copy.pk).task(copy.page.source)], owner=owner)


def use_copy_step(work: Work) -> Commit | None:
    """The later copies are set aside, and the daily check does not bring their values back."""
    wanted = Snapshot.objects.filter(pk=UseCopy.of(work.task).snapshot).select_related("page__record")
    if not (copy := wanted.first()):
        raise ProblemError(Problem.COPY_GONE)
    loaded = loading.parse(work.theme, raw_of_snapshot(copy), copy.page.record.site, work.parsers)

    def commit() -> None:
        if not (current := wanted.first()):
            raise ProblemError(Problem.COPY_GONE)
        page = current.page
        page.snapshots.filter(pk=page.snapshot_id or 0).update(name=page.name, found=page.found)
        later = page.snapshots.filter(state=Snapshot.State.ACCEPTED, taken_at__gt=current.taken_at)
        later.update(state=Snapshot.State.REJECTED)
        wanted.update(state=Snapshot.State.ACCEPTED, name="", found=[])
        page.snapshot, page.validators, page.problem = current, {}, page.problem if page.retired else None
        storing.store_contents(page, loaded.parsed)
        # Stale, so that the job's closing step reads the other copies with today's dictionary too.
        storing.apply_findings(page, loaded.parsed.findings, is_stale=True)
        page.save()
        resolve_fields(page.record, Change.Cause.COPY)
        work.task.record = page.record

    return commit
