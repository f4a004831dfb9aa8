"""A page or a sheet that lists meetings. Each row is stored as a small page of its own, and goes on as pages do."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from extraction.fields.findings import Findings
from extraction.labels.dictionary import Dictionary
from extraction.listings.rows import Row
from extraction.page.formats import Format
from portal.collect.identity.finding import page_at
from portal.collect.identity.profiles import profile
from portal.collect.ingest import loading, storing
from portal.collect.ingest.loading import LoadedPage
from portal.collect.ingest.placing import Intent, ingest, may_become_list
from portal.collect.lists.picked_lists import picked_rows, remaining_rows
from portal.collect.lists.row_keys import Meeting, key_stem, new_keys, pair_rows
from portal.collect.options import Address
from portal.core import clock
from portal.core.addresses import key_of_link, page_key
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError
from portal.jobs.models import Task
from portal.jobs.options import Options
from portal.jobs.work import Commit, Work
from portal.store import reader, rules
from portal.store.models import Page, Record
from portal.store.resolving import resolve_fields
from portal.store.snapshots import digest_of, raw_of

# A deadline is most often extended just after it has passed.
GRACE_DAYS = 14


@dataclass
class ReadRow:
    row: Row
    findings: Findings
    meeting: Meeting


@dataclass(frozen=True)
class RowTask(Options):
    step = "row"
    list: int
    link: str
    fetch: bool
    is_news: bool


@dataclass(frozen=True)
class PickedRows(Options):
    step = "picked rows"
    page: int
    pattern: Any


def with_picked_rows(work: Work, loaded: LoadedPage, stored: Page | None) -> LoadedPage:
    """With the rows that a person picked on the stored page, or else those that were found, or what is left of them."""
    packed, rows = loaded.read_with.packed, loaded.parsed.rows
    if stored and stored.row_pattern:
        rows = work.parsers.run(picked_rows, loaded.raw, packed, stored.row_pattern) or rows
    if not rows and stored and (names := set(stored.rows.values_list("name", flat=True))):
        rows = work.parsers.run(remaining_rows, loaded.raw, packed, names)
    return replace(loaded, parsed=replace(loaded.parsed, rows=rows))


def read_rows(work: Work, loaded: LoadedPage, *, names_suffice: bool = False) -> list[ReadRow]:
    """Returns the rows with their values. Those serve to tell rows apart, which in a new list their names may do."""
    known, rows = loaded.read_with, loaded.parsed.rows
    if names_suffice and len({key_stem(row.name) for row in rows}) == len(rows):
        unread = Findings("", None, [], "", None)
        return [ReadRow(row, unread, Meeting(row.name, profile(row.name, [], known.dictionary))) for row in rows]
    calls = ((reader.raw_of_row(row.html.encode(), loaded.raw.url), known.packed, loaded.site) for row in rows)
    return [
        ReadRow(row, found, Meeting(row.name, profile(row.name, found.fields, known.dictionary, year=found.year)))
        for row, found in zip(rows, work.parsers.each(reader.read, calls), strict=True)
        if not isinstance(found, ProblemError)
    ]


def paired_with_stored(page: Page, rows: list[ReadRow], dictionary: Dictionary) -> tuple[list[Page], dict[int, int]]:
    """The list's stored rows, and for each new row that goes on from one, that one's index."""
    old = list(page.rows.select_related("snapshot", "record").defer("snapshot__packed"))
    return old, pair_rows([_meeting_in(each, dictionary) for each in old], [row.meeting for row in rows], dictionary)


def is_unchanged(page: Page, was: Page, row: ReadRow) -> bool:
    if not (page.snapshot and was.snapshot):
        return False
    return was.snapshot.digest == digest_of(reader.raw_of_row(row.row.html.encode(), page.snapshot.url))


def row_tasks(page: Page, rows: list[ReadRow], old: list[Page], pairs: dict[int, int], *, fetch: bool) -> list[Task]:
    """A task for each row. With `fetch`, rows' own pages are collected too."""
    keys = new_keys([row.meeting for number, row in enumerate(rows) if number not in pairs], list(map(_key_of, old)))
    links, tasks = Counter(key_of_link(row.row.link) for row in rows), []
    for number, row in enumerate(rows):
        # A link that several rows share leads to the series, not to one meeting.
        link = row.row.link if row.row.link.startswith("http") and links[key_of_link(row.row.link)] == 1 else ""
        source = f"{page.source}#{_key_of(old[pairs[number]]) if number in pairs else next(keys)}"
        options = RowTask(page.pk, link, fetch and not _is_over(row.meeting), is_news=bool(old))
        tasks.append(options.task(source, body=row.row.html.encode()))
    return tasks


def queue_rows(work: Work, page: Page, rows: list[ReadRow], *, is_check: bool, fetch: bool) -> None:
    """Queues every row; in a check, those that changed."""
    dictionary = rules.published(work.theme).dictionary
    old, pairs = paired_with_stored(page, rows, dictionary)
    tasks = []
    for number, task in enumerate(row_tasks(page, rows, old, pairs, fetch=fetch)):
        was = old[pairs[number]] if number in pairs else None
        is_known = was and is_check and is_unchanged(page, was, rows[number]) and not was.problem
        tasks += _own_page_tasks(was.record, RowTask.of(task)) if was and is_known else [task]
    work.add(*tasks)
    work.task.note = Message.of(Note.ROWS, count=len(rows))
    # Lists drop the meetings that are over. One that is dropped earlier may have been called off.
    for index in set(range(len(old))) - set(pairs.values()) if page.fetch_url else ():
        if not _is_over(_meeting_in(old[index], dictionary), grace=0):
            storing.mark_checked(old[index], Message.of(Problem.ROW_GONE))
    storing.mark_rows_checked(page)


def row_step(work: Work) -> Commit | None:
    task, options = work.task, RowTask.of(work.task)
    listing = Page.objects.filter(pk=options.list).select_related("record", "snapshot").defer("snapshot__packed")
    if not (page := listing.first()) or not page.snapshot:
        return None
    row = loading.parse(
        work.theme, reader.raw_of_row(bytes(task.body), page.snapshot.url), page.record.site, work.parsers
    )

    def commit() -> None:
        task.record = record = ingest_row(row, page, task)
        task.note = Message.of(Problem.REMOVED) if record.status == Record.Status.REMOVED else None
        if not _is_over(Meeting("", row.profile)):
            work.add(*_own_page_tasks(record, options))

    return commit


def ingest_row(row: LoadedPage, page: Page, task: Task) -> Record:
    """Stores a row of the list `page` as its task says, and returns its record."""
    assert page.snapshot
    options = RowTask.of(task)
    row = replace(
        row,
        source=task.source,
        key=page_key(f"row {page.pk} {task.source.rpartition('#')[2]}"),
        is_public=page.snapshot.is_public,
        stays_apart=page.snapshot.url.startswith("file:") and page.snapshot.format == Format.HTML,
    )
    return ingest(row, Intent(row_of=page, link=options.link, is_news=options.is_news)).record


def picked_rows_step(work: Work) -> Commit | None:
    """Makes records of the rows that a person picked. If all the page's values were theirs, it is only a list."""
    options = PickedRows.of(work.task)
    pages = Page.objects.filter(pk=options.page).select_related("record", "snapshot")
    if not (page := pages.first()):
        return None
    page.row_pattern = options.pattern
    loaded = loading.parse(work.theme, raw_of(page), page.record.site, work.parsers)
    loaded = with_picked_rows(work, replace(loaded, parsed=replace(loaded.parsed, rows=[])), page)
    if not (rows := read_rows(work, loaded)):
        raise ProblemError(Problem.NO_ROWS_PICKED)

    def commit() -> None:
        pages.update(row_pattern=page.row_pattern, lists_rows=True)
        work.task.record = record = Record.objects.get(pages=page)
        own = Meeting(page.name, loaded.profile).days
        if may_become_list(record) and set(own) <= {day for row in rows for day in row.meeting.days}:
            Record.objects.filter(pk=record.pk).update(status=Record.Status.LIST)
            resolve_fields(record)
        queue_rows(work, page, rows, is_check=False, fetch=not loaded.raw.url.startswith("file:"))

    return commit


def put_rows_aside(record: Record) -> None:
    """A curator says that a list is one call after all. Records that were nothing but its rows go."""
    record.pages.update(row_pattern=None)
    rows = Record.objects.filter(pages__listed_on__record=record, status=Record.Status.LISTED, series="")
    for row in rows.exclude(pk__in=Page.objects.filter(record__in=rows, listed_on=None).values("record")):
        Record.objects.filter(pk=row.pk).update(status=Record.Status.ASIDE)
        resolve_fields(row)


def _key_of(row: Page) -> str:
    return row.source.rpartition("#")[2]


def _meeting_in(row: Page, dictionary: Dictionary) -> Meeting:
    return Meeting(row.name, profile(row.name, row.found, dictionary, year=row.year))


def _is_over(row: Meeting, grace: int = GRACE_DAYS) -> bool:
    return bool(row.days) and max(row.days) < clock.now().date() - timedelta(days=grace)


def _own_page_tasks(record: Record, row: RowTask) -> list[Task]:
    if not (row.fetch and row.link) or record.status != Record.Status.LISTED or page_at(record.theme, row.link):
        return []
    return [Address(record=record.pk).task(row.link)]
