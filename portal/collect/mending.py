"""What a curator does when a record is wrong as a whole: go back to a copy, split, merge, rename or restore."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from portal.accounts.models import Notice, Star, Step
from portal.collect import loading, storing
from portal.core.addresses import key_of_link, site_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.jobs.work import Commit, Work
from portal.store import rules
from portal.store.facts import GivenBy
from portal.store.models import Page, Record, Snapshot
from portal.store.resolving import resolve_fields
from portal.store.snapshots import raw_of_snapshot


def start_using_copy(copy: Snapshot, owner: User) -> Job:
    task = Task(step="use copy", source=copy.page.source, options={"snapshot": copy.pk})
    return start_job(copy.page.theme, Job.Kind.UPDATE, [task], owner=owner)


def use_copy_step(work: Work) -> Commit | None:
    """The later copies are set aside, and the daily check does not bring their values back."""
    wanted = Snapshot.objects.filter(pk=work.task.options["snapshot"]).select_related("page__record")
    if not (copy := wanted.first()):
        raise ProblemError(Problem.COPY_GONE)
    loaded = loading.parse(work.theme, raw_of_snapshot(copy), copy.page.record.site, work.parsers)

    def commit() -> None:
        rules.lock(work.theme)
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
        resolve_fields(page.record, source_changed=True)
        work.task.record = page.record

    return commit


@transaction.atomic
def split_page(page: Page) -> Record:
    """The page becomes a record of its own, with the corrections that were pointed at in it."""
    rules.lock(page.theme)
    old = Record.objects.get(pages=page)
    rest = old.pages.exclude(pk=page.pk).first()
    if rest is None and not old.series:
        raise ProblemError(Problem.ONLY_PAGE)
    site = site_of(page.source) if key_of_link(page.source) and "://" in page.source else old.site
    new = Record.objects.create(theme=page.theme, source=page.source, site=site, is_restored=True)
    Page.objects.filter(pk=page.pk).update(record=new)
    old.corrections.filter(page=page, context__isnull=False).update(record=new)
    old.corrections.filter(page=page).update(page=None)
    if rest and old.source == page.source:
        Record.objects.filter(pk=old.pk).update(source=rest.source)
    resolve_fields(old)
    resolve_fields(new)
    return new


@transaction.atomic
def merge_records(kept: Record, other: Record) -> None:
    """All that the other has goes to the one that is kept, and its address leads there."""
    rules.lock(kept.theme)
    for record in (kept, other):
        record.refresh_from_db()
    if kept == other or kept.theme_id != other.theme_id or kept.joined_id or other.joined_id:
        raise ProblemError(Problem.NOT_A_RECORD)
    other.pages.update(record=kept)
    other.changes.update(record=kept)
    # Where both were corrected, the later correction holds.
    other.corrections.update(record=kept)
    # A record stands for one row of a catalogue at most. Two typed values would show as two rounds.
    typed = kept.statements.filter(origin=GivenBy.HAND).values("attribute")
    moved = other.statements.exclude(origin=GivenBy.HAND, attribute__in=typed)
    moved.filter(Q(origin=GivenBy.HAND) if kept.series else Q()).update(record=kept)
    if other.series and not kept.series:
        kept.series, kept.listed_name, kept.listed_ranks = other.series, other.listed_name, other.listed_ranks
    kept.listed_name = kept.listed_name or other.listed_name
    _move_followers(other, kept)
    Task.objects.filter(record=other).update(record=kept)
    Record.objects.filter(joined=other).update(joined=kept)
    other.later.exclude(pk=kept.pk).update(previous=kept)
    kept.previous = next((each for each in (kept.previous, other.previous) if each not in (None, kept, other)), None)
    kept.rank, kept.given_name = kept.rank or other.rank, kept.given_name or other.given_name
    kept.tags = list(dict.fromkeys([*kept.tags, *other.tags]))
    kept.notes = "\n\n".join(dict.fromkeys(filter(None, (kept.notes, other.notes))))
    kept.in_charge = kept.in_charge or other.in_charge
    if other.status == Record.Status.LISTED and kept.status != Record.Status.REMOVED:
        kept.status = Record.Status.LISTED
    other.status, other.joined = Record.Status.JOINED, kept
    for record in (other, kept):
        record.save()
        resolve_fields(record)


def _move_followers(old: Record, new: Record) -> None:
    stars = [Star(user_id=user, record=new) for user in old.stars.values_list("user", flat=True)]
    Star.objects.bulk_create(stars, ignore_conflicts=True)
    old.stars.all().delete()
    Step.objects.filter(record=old).update(record=new)
    Notice.objects.filter(record=old).exclude(kind__in=(Notice.Kind.MATCH, Notice.Kind.LEFT)).update(record=new)
