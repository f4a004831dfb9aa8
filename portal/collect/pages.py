"""The steps that bring one page in."""

from portal.collect import loading
from portal.collect.files import SourceFile
from portal.collect.following import queue_next_link
from portal.collect.imports import is_list, list_commit
from portal.collect.storing import LoadedPage, mark_checked, store
from portal.core.addresses import clean_url, page_key
from portal.core.codes import Note
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.work import Commit, Work
from portal.store.models import Page, Record
from portal.store.snapshots import raw_of


def collect_url(work: Work) -> Commit | None:
    """Options: `pasted` (by a person), `listed` (in a person's list), `record` (which it joins), `follow`."""
    task, options = work.task, work.task.options
    pasted = bool(options.get("pasted"))
    stored = work.theme.pages.filter(key=page_key(clean_url(task.source))).select_related("record", "snapshot").first()
    if stored and not pasted:
        return lambda: setattr(task, "record", stored.record)
    try:
        reply = loading.fetch_source(task.source, pasted=pasted)
        if pasted and is_list(reply.body, reply.url):
            return list_commit(work, reply.body, reply.url)
        loaded = loading.from_web(
            work.theme, task.source, reply, work.parsers, raw_of(stored).sheets if stored else None
        )
    except ProblemError as problem:
        if stored:
            mark_checked(stored, problem)
        Record.objects.filter(pk=options.get("record"), pages=None).update(problem=problem.message)
        raise
    loaded.key = stored.key if stored else loaded.key

    def commit() -> None:
        record = Record.objects.filter(pk=options.get("record")).first()
        if record and not _is_same_edition(loaded, options.get("year")):
            task.note = Message.of(Note.OTHER_YEAR)
            task.record = record
            return
        page = store(work.theme, loaded, record=record, chosen=pasted or bool(options.get("listed")), pasted=pasted)
        task.record, task.note = page.record, page.problem
        if page.record.status == Record.Status.LISTED and options.get("follow", True):
            queue_next_link(work, page.record, tried=[])

    return commit


def collect_file(work: Work) -> Commit:
    return _storing(work, loading.from_file(work.theme, SourceFile(*work.task.options["file"]), work.parsers))


def collect_upload(work: Work) -> Commit:
    task = work.task
    return _storing(
        work,
        loading.from_upload(
            work.theme, task.source, bytes(task.body), task.options["url"], task.options["styles"], work.parsers
        ),
    )


def check_again(work: Work) -> Commit | None:
    """Whatever goes wrong, the page keeps its last good snapshot."""
    page = Page.objects.filter(pk=work.task.options["page"]).select_related("record", "snapshot").first()
    if page is None or not page.fetch_url:
        return None
    work.task.record = page.record
    try:
        reply = loading.fetch_source(
            page.fetch_url, pasted=page.pasted, headers=None if page.problem else page.validators
        )
        if reply.status == 304:
            return lambda: mark_checked(page, None)
        loaded = loading.from_web(work.theme, page.source, reply, work.parsers, raw_of(page).sheets)
    except ProblemError as problem:
        if not isinstance(problem, RetryLaterError):
            mark_checked(page, problem)
        raise
    loaded.key = page.key

    def commit() -> None:
        stored = store(work.theme, loaded, chosen=False)
        work.task.note = stored.problem
        # A site that opened with "coming soon" gains its call later.
        if stored.snapshot_id != page.snapshot_id:
            queue_next_link(work, stored.record, tried=[])

    return commit


def _storing(work: Work, loaded: LoadedPage) -> Commit:
    def commit() -> None:
        work.task.record = store(work.theme, loaded).record

    return commit


def _is_same_edition(loaded: LoadedPage, year: int | None) -> bool:
    return not year or loaded.parsed.findings.year in (None, year)
