"""The steps that bring one source in. Each loads it, has it ingested, and queues what follows."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from django.db import transaction

from extraction.page.formats import Format
from extraction.page.markup import decode
from portal.collect.discovery.following import start_following
from portal.collect.identity.finding import page_at, page_with_key
from portal.collect.identity.judging import Tie, are_two_calls
from portal.collect.identity.profiles import page_profile
from portal.collect.imports import list_commit, list_commit_if_list
from portal.collect.ingest import loading
from portal.collect.ingest.files import PAGE_SUFFIXES, SourceFile, media_type_of
from portal.collect.ingest.loading import LoadedPage
from portal.collect.ingest.placing import Intent, find_record, ingest
from portal.collect.ingest.storing import mark_checked, same_values
from portal.collect.intake.address_lists import find_addresses
from portal.collect.intake.sources import skipped_rows
from portal.collect.lists import feeds
from portal.collect.lists.previews import preview_commit
from portal.collect.lists.rows import queue_rows, read_rows, with_picked_rows
from portal.collect.options import Address, Check, File, Handed, Upload
from portal.core import clock
from portal.core.addresses import clean_url
from portal.core.codes import Problem
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.parsers import refusal
from portal.jobs.work import Commit, Work
from portal.store import reader, rules
from portal.store.models import Page, Record
from portal.store.snapshots import raw_of


def collect_url(work: Work) -> Commit | None:
    task, options = work.task, Address.of(work.task)
    stored = page_at(work.theme, clean_url(task.source))
    # A row's address may hold an earlier edition's page, which the site has since replaced.
    if stored and not options.pasted and not options.record:
        return lambda: _already_stored(work, stored)
    try:
        reply = loading.fetch_source(task.source, work.parsers, pasted=options.pasted)
        if options.pasted and (commit := list_commit_if_list(work, reply.body, reply.media_type, reply.lasting_url)):
            return commit
        sheets = raw_of(stored).sheets if stored else None
        source = loading.from_web(
            work.theme, task.source, reply, work.parsers, pasted=options.pasted, kept_sheets=sheets
        )
    except RetryLaterError:
        raise
    except ProblemError as problem:
        _note_failure(work, stored, problem)
        raise
    intent = Intent(chosen=options.pasted or options.listed, queries=options.queries or ())
    return _take(work, source, intent, follow=options.follow)


def collect_file(work: Work) -> Commit:
    file = SourceFile(*File.of(work.task).file)
    is_list = not file.path.lower().endswith(PAGE_SUFFIXES) and list_commit_if_list(
        work, loading.read_file(Path(file.path)), media_type_of(file.path)
    )
    return is_list or _take_handed(work, loading.from_file(work.theme, file, work.parsers), Intent(chosen=True))


def collect_upload(work: Work) -> Commit:
    task, options, body = work.task, Upload.of(work.task), bytes(work.task.body)
    if commit_list := list_commit_if_list(work, body, media_type_of(task.source)):
        return commit_list
    body = work.parsers.run(reader.pasted_to_keep, body) if options.is_pasted else body
    source = loading.from_upload(work.theme, task.source, body, options, task.job.owner_id, work.parsers)
    if options.is_live and source.asked_url:
        source = _fetched_if_alike(work, source)
    return _take_handed(work, source, Intent(chosen=True, replace=options.replace))


def import_list(work: Work) -> Commit | None:
    """Whatever is not a sheet of calls is read as a list."""
    task = work.task
    if not Address.of(task).pasted:
        return list_commit(work, bytes(task.body), media_type_of(task.source)) or collect_upload(work)
    reply = loading.fetch_source(task.source, work.parsers, pasted=True)
    return list_commit(work, reply.body, reply.media_type, reply.lasting_url) or collect_url(work)


def check_again(work: Work) -> Commit | None:
    """Whatever goes wrong, the page keeps its last good snapshot."""
    page = work.theme.pages.filter(pk=Check.of(work.task).page).select_related("snapshot").first()
    if page is None or not page.fetch_url:
        return None
    work.task.record_id, url = page.record_id, page.fetch_url
    try:
        reply = loading.fetch_source(
            url, work.parsers, pasted=page.pasted, headers=None if page.problem else page.validators
        )
        if reply.status == 304:
            return lambda: mark_checked(page, None)
        source = loading.from_web(
            work.theme, url, reply, work.parsers, pasted=page.pasted, kept_sheets=raw_of(page).sheets
        )
    except RetryLaterError:
        raise
    except ProblemError as problem:
        mark_checked(page, problem.message)
        raise
    take = _take(work, source, Intent(is_news=True), follow=False)

    def commit() -> None:
        take()
        if (record := work.task.record) and record.pk != page.record_id and not work.task.problem:
            work.task.note = Message.of(Problem.NEW_EDITION, name=source.shown_name)
            start_following(work, record)

    return commit


def _take_handed(work: Work, source: LoadedPage, intent: Intent) -> Commit:
    """A mail of several calls goes on as several mails. A text is refused if it neither is a call nor names one."""
    dictionary, parsed = source.read_with.dictionary, source.parsed
    told = [(each, page_profile(each.findings, dictionary)) for each in parsed.messages]
    calls = [(message, profile) for message, profile in told if profile.deadlines or profile.has_news]
    if any(are_two_calls(one, other) for (_, one), (_, other) in combinations(calls, 2)):
        tasks = [
            Upload().task(f"{source.source}#{number}", body=each.body) for number, (each, _) in enumerate(calls, 1)
        ]
        return lambda: work.add(*tasks)
    has_values = any(each.value and each.attribute in dictionary.leading_keys for each in parsed.findings.fields)
    is_call = has_values or parsed.rows or source.profile.has_news or not dictionary.leading_keys
    if is_call or source.raw.format not in (Format.TEXT, Format.MAIL) or any(find_record(source)):
        return _take(work, source, intent, follow=bool(source.fetch_url))
    if parsed.unread_file:
        raise refusal(parsed.unread_file)
    found = work.parsers.run(find_addresses, decode(source.raw.body)).found if Upload.of(work.task).is_pasted else []
    if not found:
        raise ProblemError(Problem.NO_CALL_IN_TEXT)
    return lambda: work.add(*map(Address(pasted=True).task, found))


def _take(work: Work, source: LoadedPage, intent: Intent, *, follow: bool) -> Commit:
    task, options = work.task, Handed.of(work.task)
    stored = page_at(work.theme, source.asked_url) or page_with_key(work.theme, source.key)
    source = with_picked_rows(work, source, stored)
    sheet = source.parsed.sheet
    rows = read_rows(work, source, names_suffice=not (stored or (sheet and options.preview)))
    if sheet and options.preview:
        return preview_commit(work, source, intent, rows, stored)

    def commit() -> None:
        task.record, page, task.problem, note = ingest(source, _with_record(work, intent))
        task.note = note or (source.unrendered if intent.chosen else None)
        if page is None:
            return _note_row_checked(task.record, None)
        feeds.mark_seen(task)
        if task.problem or note:
            return None
        # A list gives records only once a person has chosen it.
        is_wanted = intent.chosen or page.pasted or page.rows.exists()
        if rows and (page.row_pattern or (is_wanted and task.record.status == Record.Status.LIST)):
            queue_rows(work, page, rows, is_check=not intent.chosen, fetch=options.fetch and not source.stays_apart)
            work.add(*skipped_rows(sheet.skipped if sheet and intent.chosen else [], Problem.ROW_HAS_NO_NAME))
        return start_following(work, task.record) if follow else None

    return commit


def _with_record(work: Work, intent: Intent) -> Intent:
    """A catalogue's link is the call's site. Whoever follows a mail's link may find that the site is stored already."""
    options = Address.of(work.task)
    if not (record := options.record and Record.objects.filter(pk=options.record, joined=None).first()):
        return intent
    may_merge = options.pasted and not record.pages.exclude(fetch_url="").exists()
    return replace(intent, record=record, tie=Tie.LISTED if record.series else Tie.OFFERED, may_merge=may_merge)


def _fetched_if_alike(work: Work, sent: LoadedPage) -> LoadedPage:
    """The portal's own copy where it gives the same, since only that can be checked daily."""
    with suppress(ProblemError):
        fetched = loading.load_address(work.theme, sent.asked_url, work.parsers, pasted=True)
        if same_values(sent.parsed.findings.name, sent.parsed.findings.fields, fetched.parsed.findings):
            return fetched
    return sent


def _already_stored(work: Work, page: Page) -> None:
    work.task.record = page.record
    work.task.note = Message.of(Problem.REMOVED) if page.record.status == Record.Status.REMOVED else None
    feeds.mark_seen(work.task)


@transaction.atomic
def _note_failure(work: Work, stored: Page | None, problem: ProblemError) -> None:
    rules.lock(work.theme)
    if stored:
        mark_checked(stored, problem.message)
    if row := Record.objects.filter(pk=Address.of(work.task).record or 0, pages=None).first():
        _note_row_checked(row, problem.message)
    if problem.code in feeds.LASTING_PROBLEMS:
        feeds.mark_seen(work.task)


def _note_row_checked(row: Record, problem: Message | None) -> None:
    Record.objects.filter(pk=row.pk).update(link_problem=problem, problem=problem, checked_at=clock.now())
