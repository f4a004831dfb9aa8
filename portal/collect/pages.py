"""The steps that bring one page in."""

from pathlib import Path

from django.db import transaction

from portal.collect import feeds, loading, placing
from portal.collect.files import PAGE_SUFFIXES, SourceFile
from portal.collect.following import start_following
from portal.collect.identity import Verdict, judge
from portal.collect.imports import list_commit_if_list
from portal.collect.loading import LoadedPage
from portal.collect.storing import mark_checked, update_page
from portal.core import clock
from portal.core.addresses import clean_url
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.work import Commit, Work
from portal.store import rules
from portal.store.models import Page, Record
from portal.store.snapshots import raw_of


def collect_url(work: Work) -> Commit | None:
    """Options: `pasted` (by a person), `listed` (in a person's list), `record` (an imported row), `feed`, `follow`."""
    task, options = work.task, work.task.options
    pasted = bool(options.get("pasted"))
    stored = placing.page_at(work.theme, clean_url(task.source))
    # A row's address may hold an earlier edition's page, which the site has since replaced.
    if stored and not pasted and not options.get("record"):
        return lambda: _already_stored(work, stored)
    try:
        reply = loading.fetch_source(task.source, pasted=pasted)
        if pasted and (commit_list := list_commit_if_list(work, reply.body, reply.lasting_url)):
            return commit_list
        kept_sheets = raw_of(stored).sheets if stored else None
        loaded = loading.from_web(work.theme, task.source, reply, work.parsers, pasted=pasted, kept_sheets=kept_sheets)
    except RetryLaterError:
        raise
    except ProblemError as problem:
        _note_failure(work, stored, problem)
        raise
    loaded.is_news = stored is not None

    def commit() -> None:
        rules.lock(work.theme)
        row = Record.objects.filter(pk=options.get("record"), joined=None).first()
        if row and (note := _why_not_of_row(row, loaded)):
            task.record, task.note = row, Message.of(note)
            _note_row_checked(row, None)
            return
        page = _place(work, loaded, chosen=pasted or bool(options.get("listed")), record=row)
        feeds.mark_seen(task)
        if not task.problem and options.get("follow", True):
            start_following(work, page.record)

    return commit


def collect_file(work: Work) -> Commit:
    file = SourceFile(*work.task.options["file"])
    is_named_page = file.path.lower().endswith(PAGE_SUFFIXES)
    if not is_named_page and (commit_list := list_commit_if_list(work, loading.read_file(Path(file.path)))):
        return commit_list
    loaded = loading.from_file(work.theme, file, work.parsers)

    def commit() -> None:
        loaded.is_news = placing.page_with_key(work.theme, loaded.key) is not None
        _place(work, loaded, chosen=True)

    return commit


def collect_upload(work: Work) -> Commit:
    """With the option `replace`, the file is taken for the address's page whatever it holds."""
    task, options = work.task, work.task.options
    if commit_list := list_commit_if_list(work, bytes(task.body)):
        return commit_list
    loaded = loading.from_upload(
        work.theme, task.source, bytes(task.body), options["url"], options["styles"], work.parsers
    )

    def commit() -> None:
        rules.lock(work.theme)
        stored = placing.page_at(work.theme, loaded.asked_url)
        loaded.is_news = stored is not None
        if stored and options.get("replace"):
            update_page(stored, loaded)
            task.record = stored.record
        elif stored and placing.judge_copy(stored, loaded) is not Verdict.SAME:
            raise ProblemError(Problem.UPLOAD_IS_OTHER, name=loaded.shown_name, stored=stored.record)
        else:
            _place(work, loaded, chosen=True)

    return commit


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
        loaded = loading.from_web(
            work.theme, page.fetch_url, reply, work.parsers, pasted=page.pasted, kept_sheets=raw_of(page).sheets
        )
    except RetryLaterError:
        raise
    except ProblemError as problem:
        mark_checked(page, problem.message)
        raise
    loaded.is_news = True

    def commit() -> None:
        placed = _place(work, loaded)
        if placed.record != page.record and not work.task.problem:
            work.task.note = Message.of(Problem.NEW_EDITION, name=loaded.shown_name)
            start_following(work, placed.record)

    return commit


def _place(work: Work, loaded: LoadedPage, *, chosen: bool = False, record: Record | None = None) -> Page:
    page, problem = placing.place(work.theme, loaded, chosen=chosen, record=record)
    work.task.record = page.record
    # What a curator chose is no failure.
    if problem and problem.code == Problem.REJECTED_COPY:
        work.task.note = problem
    else:
        work.task.problem = problem
    return page


def _already_stored(work: Work, page: Page) -> None:
    work.task.record = page.record
    work.task.note = Message.of(Problem.REMOVED) if page.record.status == Record.Status.REMOVED else None
    feeds.mark_seen(work.task)


@transaction.atomic
def _note_failure(work: Work, stored: Page | None, problem: ProblemError) -> None:
    rules.lock(work.theme)
    if stored:
        mark_checked(stored, problem.message)
    if row := Record.objects.filter(pk=work.task.options.get("record"), pages=None).first():
        _note_row_checked(row, problem.message)
    if problem.code in feeds.LASTING_PROBLEMS:
        feeds.mark_seen(work.task)


def _note_row_checked(row: Record, problem: Message | None) -> None:
    Record.objects.filter(pk=row.pk).update(link_problem=problem, problem=problem, checked_at=clock.now())


def _why_not_of_row(row: Record, loaded: LoadedPage) -> Note | None:
    dictionary = loaded.read_with.dictionary
    known, new = placing.record_profile(row, dictionary), placing.page_profile(loaded)
    if placing.is_call_of_address(known, new, dictionary):
        return None
    return Note.OTHER_YEAR if judge(known, new, dictionary) is Verdict.OTHER_EDITION else Note.OTHER_EVENT
