"""The steps that import a catalogue: from files, or from where its makers publish it, and then each week."""

from collections import Counter
from datetime import timedelta
from urllib.parse import urljoin

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from attrdict.models import Theme
from portal.collect.catalogues.reading import Catalogue, ListedRate, read_catalogue
from portal.collect.catalogues.storing import store_catalogue
from portal.collect.ingest import loading
from portal.collect.options import Address, Handed
from portal.core import clock
from portal.core.addresses import key_of_link
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.models import Job, Task
from portal.jobs.queue import failed_task, start_job
from portal.jobs.work import Commit, Work
from portal.store import rules
from portal.store.facts import GivenBy
from portal.store.models import Record, Subscription

EVERY = timedelta(days=7)
RETRY_AFTER = timedelta(days=1)
ADDRESSES = {
    GivenBy.CCF_DEADLINES.value: "https://ccfddl.github.io/conference/allconf.yml",
    # It publishes no single file.
    GivenBy.AI_DEADLINES.value: "https://github.com/huggingface/ai-deadlines/archive/refs/heads/main.zip",
}
RATES_FILE = "allacc.yml"


def import_commit(work: Work, body: bytes) -> Commit:
    catalogue = _read(work, work.task.source, body)
    if not (catalogue.editions or catalogue.rates):
        raise ProblemError(Problem.BAD_YAML, cause=next((cause for _, cause in catalogue.faults), "no series"))

    def commit() -> None:
        records = _store(work, catalogue)
        work.add(*(_page_tasks(records) if Handed.of(work.task).fetch else []))

    return commit


@transaction.atomic
def subscribe(theme: Theme, subjects: list[str], owner: User | None) -> Job:
    """Starts weekly imports of the subjects, or of all. A dropped subject's records stay, but are not renewed."""
    details = {"subjects": subjects, "due_at": clock.now() + RETRY_AFTER}
    Subscription.objects.update_or_create(theme=theme, defaults=details)
    return start_job(theme, Job.Kind.IMPORT, [refresh_task()], owner=owner)


def refresh_task() -> Task:
    return Task(step="catalogues", source=", ".join(ADDRESSES))


def queue_due_refreshes() -> None:
    for each in Subscription.objects.filter(due_at__lt=clock.now()).select_related("theme"):
        with transaction.atomic():
            # Of all the workers that try, one moves the time.
            if Subscription.objects.filter(pk=each.pk, due_at=each.due_at).update(due_at=clock.now() + RETRY_AFTER):
                start_job(each.theme, Job.Kind.IMPORT, [refresh_task()])


def refresh_step(work: Work) -> Commit | None:
    """Imports the published catalogues. One that cannot be fetched does not hold up the other."""
    subscription = Subscription.objects.filter(theme=work.theme).first()
    if subscription is None:
        return None
    catalogue, failures, addresses = Catalogue(), [], ADDRESSES | settings.CATALOGUE_URLS
    for name, address in addresses.items():
        try:
            own = _read(work, name, loading.fetch_source(address, work.parsers, pasted=True).body)
            if not own.editions:
                raise ProblemError(Problem.BAD_YAML, cause="no series")
        except RetryLaterError:
            raise
        except ProblemError as problem:
            failures.append((name, problem))
            continue
        catalogue.editions += own.editions
        catalogue.faults += own.faults
    if not catalogue.editions:
        raise failures[0][1]
    try:
        catalogue.rates = _published_rates(work, addresses[GivenBy.CCF_DEADLINES], catalogue)
    except RetryLaterError:
        raise
    except ProblemError as problem:
        # A mirror need not have them.
        failures += [] if problem.code == Problem.HTTP_NOT_FOUND else [(RATES_FILE, problem)]
    subjects = subscription.subjects
    catalogue.editions = [each for each in catalogue.editions if not subjects or each.subject in subjects]

    def commit() -> None:
        records = _store(work, catalogue)
        work.add(*(failed_task(name, problem) for name, problem in failures))
        if not failures:
            Subscription.objects.filter(theme=work.theme).update(due_at=clock.now() + EVERY)
        # In a job of their own, so that the table is ready long before the last site has answered.
        tasks = _page_tasks([record for record in records if not record.checked_at])
        if tasks:
            start_job(work.theme, Job.Kind.CHECK, tasks)

    return commit


def _published_rates(work: Work, beside: str, catalogue: Catalogue) -> list[ListedRate]:
    """Returns the acceptance rates, but not of a title that two series have: the theme may have the wrong one."""
    series = {each.series: each.title for each in catalogue.editions if each.origin == GivenBy.CCF_DEADLINES}
    if not series:
        return []
    own = _read(work, RATES_FILE, loading.fetch_source(urljoin(beside, RATES_FILE), work.parsers, pasted=True).body)
    catalogue.faults += own.faults
    titles = Counter(series.values())
    return [each for each in own.rates if titles[each.title] < 2]


def _read(work: Work, name: str, body: bytes) -> Catalogue:
    return work.parsers.run(read_catalogue, name, body, rules.published(work.theme).packed)


def _store(work: Work, catalogue: Catalogue) -> list[Record]:
    records = store_catalogue(work.theme, catalogue)
    work.add(*(Task(step="", source=each.source, record=each, state=Task.State.DONE) for each in records))
    work.add(*(failed_task(name, ProblemError(Problem.BAD_YAML, cause=cause)) for name, cause in catalogue.faults))
    work.task.note = Message.of(Note.CATALOGUE_RECORDS, count=len(records))
    if not catalogue.editions and catalogue.rates:
        work.task.note = Message.of(Note.ACCEPTANCE_RATES, count=len(catalogue.rates))
    return records


def _page_tasks(records: list[Record]) -> list[Task]:
    wanted = (each for each in records if each.status != Record.Status.REMOVED and not each.pages.exists())
    return [Address(record=each.pk).task(each.source) for each in wanted if key_of_link(each.source)]
