"""The steps that bring one page in, from an address or a file."""

from itertools import combinations
from pathlib import Path

from django.db import transaction

from extraction.page.formats import Format
from portal.collect import feeds, loading, placing
from portal.collect.files import PAGE_SUFFIXES, SourceFile, media_type_of
from portal.collect.following import start_following
from portal.collect.identity import Verdict, compare_names, judge, names_other_edition, profile, share_a_date
from portal.collect.imports import list_commit_if_list, skipped_rows
from portal.collect.listings import ReadRow, queue_rows, read_rows
from portal.collect.loading import LoadedPage
from portal.collect.mending import merge_records
from portal.collect.previews import preview_commit
from portal.collect.storing import mark_checked
from portal.core import clock
from portal.core.addresses import clean_url
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store import reader, rules
from portal.store.models import Page, Record
from portal.store.reader import RawPage
from portal.store.snapshots import raw_of


def collect_url(work: Work) -> Commit | None:
    """Options: `pasted` (by a person), `listed` (in a person's list), `record` (that it should be the page of),
    `feed`, `follow`, `fetch`, `preview`.
    """
    task, options = work.task, work.task.options
    pasted = bool(options.get("pasted"))
    stored = placing.page_at(work.theme, clean_url(task.source))
    # A row's address may hold an earlier edition's page, which the site has since replaced.
    if stored and not pasted and not options.get("record"):
        return lambda: _already_stored(work, stored)
    try:
        reply = loading.fetch_source(task.source, work.parsers, pasted=pasted)
        if pasted and (commit_list := list_commit_if_list(work, reply.body, reply.media_type, reply.lasting_url)):
            return commit_list
        kept_sheets = raw_of(stored).sheets if stored else None
        loaded = loading.from_web(work.theme, task.source, reply, work.parsers, pasted=pasted, kept_sheets=kept_sheets)
    except RetryLaterError:
        raise
    except ProblemError as problem:
        _note_failure(work, stored, problem)
        raise
    loaded.is_news = stored is not None
    rows = read_rows(work, loaded, stored)
    if loaded.parsed.sheet and options.get("preview"):
        return preview_commit(work, loaded, rows)

    def commit() -> None:
        rules.lock(work.theme)
        row = Record.objects.filter(pk=options["record"], joined=None).first() if options.get("record") else None
        if row and (note := _why_not_of_row(row, loaded, is_listed=bool(row.series))):
            task.record, task.note = row, Message.of(note)
            _note_row_checked(row, None)
            return
        page = place(work, loaded, rows, chosen=pasted or bool(options.get("listed")), record=row)
        if row and pasted and page.record != row and _may_merge(row, page.record, loaded):
            merge_records(page.record, row)
        feeds.mark_seen(task)
        if not task.problem and options.get("follow", True):
            start_following(work, page.record)

    return commit


def collect_file(work: Work) -> Commit:
    file = SourceFile(*work.task.options["file"])
    is_named_page = file.path.lower().endswith(PAGE_SUFFIXES)
    if not is_named_page and (
        commit_list := list_commit_if_list(work, loading.read_file(Path(file.path)), media_type_of(file.path))
    ):
        return commit_list
    loaded = loading.from_file(work.theme, file, work.parsers)
    if commit_files := commit_if_several_calls(work, loaded):
        return commit_files
    rows = read_rows(work, loaded, placing.page_with_key(work.theme, loaded.key))

    def commit() -> None:
        loaded.is_news = placing.page_with_key(work.theme, loaded.key) is not None
        place(work, loaded, rows, chosen=True)

    return commit


def check_again(work: Work) -> Commit | None:
    """Whatever goes wrong, the page keeps its last good snapshot."""
    page = work.theme.pages.filter(pk=work.task.options["page"]).select_related("snapshot").first()
    if page is None or not page.fetch_url:
        return None
    work.task.record_id = page.record_id
    try:
        reply = loading.fetch_source(
            page.fetch_url, work.parsers, pasted=page.pasted, headers=None if page.problem else page.validators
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
    rows = read_rows(work, loaded, page)

    def commit() -> None:
        placed = place(work, loaded, rows)
        if placed.record_id != page.record_id and not work.task.problem:
            work.task.note = Message.of(Problem.NEW_EDITION, name=loaded.shown_name)
            start_following(work, placed.record)

    return commit


def place(
    work: Work, loaded: LoadedPage, rows: list[ReadRow], *, chosen: bool = False, record: Record | None = None
) -> Page:
    """Stores the page and reports on it. A list gives records only once a person has chosen it."""
    page, problem = placing.place(work.theme, loaded, chosen=chosen, record=record)
    work.task.record, work.task.note = page.record, loaded.unrendered if chosen else None
    # What a curator chose is no failure.
    if problem and problem.code == Problem.REJECTED_COPY:
        work.task.note = problem
    else:
        work.task.problem = problem
    is_list = page.record.status == Record.Status.LIST or page.row_pattern
    if rows and is_list and not problem and (chosen or page.pasted or page.row_pattern or page.rows.exists()):
        sheet = loaded.parsed.sheet
        fetch = work.task.options.get("fetch", True) and bool(sheet or not loaded.is_file)
        queue_rows(work, page, rows, is_check=not chosen, fetch=fetch)
        work.add(*skipped_rows(sheet.skipped if sheet and chosen else [], Problem.ROW_HAS_NO_NAME))
    return page


def commit_if_several_calls(work: Work, loaded: LoadedPage) -> Commit | None:
    """Each file then goes on by itself. Read as one page, they would give one call the dates of another."""
    files, known = _files(work, loaded), loaded.read_with
    if len(files) < 2:
        return None
    findings = work.parsers.each(reader.read, ((raw, known.packed, loaded.site) for _, raw in files))
    calls = [
        (told, Task(step="upload", source=name, body=raw.body))
        for (name, raw), found in zip(files, findings, strict=True)
        if not isinstance(found, ProblemError)
        and (told := profile(found.name, found.fields, known.dictionary)).deadlines
    ]
    are_several = any(
        compare_names(one.name, other.name) is Verdict.OTHER or names_other_edition(one.name, other.name)
        for (one, _), (other, _) in combinations(calls, 2)
    )
    return (lambda: work.add(*(task for _, task in calls))) if are_several else None


def refuse_unread_files(work: Work, loaded: LoadedPage) -> None:
    """For a mail that gave nothing: a scan or a locked file is the likely cause."""
    for _, raw in _files(work, loaded):
        work.parsers.run(reader.read, raw, loaded.read_with.packed, loaded.site)


def _files(work: Work, loaded: LoadedPage) -> list[tuple[str, RawPage]]:
    return work.parsers.run(reader.attachments_of, loaded.raw) if loaded.raw.format is Format.MAIL else []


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


def _may_merge(followed: Record, stored: Record, loaded: LoadedPage) -> bool:
    """Anyone may follow a link, and a mail also links to its host and its society. Doubtful merges are a curator's."""
    dictionary = loaded.read_with.dictionary
    known, new = placing.record_profile(followed, dictionary), placing.page_profile(loaded)
    return (
        stored.status == Record.Status.LISTED
        and not followed.pages.exclude(fetch_url="").exists()
        and judge(known, new, dictionary) is Verdict.SAME
    )


def _why_not_of_row(row: Record, loaded: LoadedPage, *, is_listed: bool) -> Note | None:
    """A catalogue's link is the call's site. One in a mail or a row may be a hotel's, so it must show a sign."""
    if loaded.parsed.rows:
        return Note.OTHER_EVENT
    dictionary = loaded.read_with.dictionary
    known, new = placing.record_profile(row, dictionary), placing.page_profile(loaded)
    has_sign = is_listed or share_a_date(known, new) or compare_names(known.name, new.name) is Verdict.SAME
    if (has_sign or new.deadlines) and placing.is_call_of_address(known, new, dictionary):
        return None
    return Note.OTHER_YEAR if judge(known, new, dictionary) is Verdict.OTHER_EDITION else Note.OTHER_EVENT
