"""Follows the few links of a record's own site that lead to what it lacks."""

from dataclasses import dataclass

from django.db.models import Prefetch

from extraction.values.editions import read_name
from portal.collect.discovery.anchors import expectations_of
from portal.collect.discovery.link_choice import STRONG_SCORE, best_link, listed_calls
from portal.collect.identity.finding import page_at
from portal.collect.identity.judging import Tie
from portal.collect.identity.profiles import record_profile
from portal.collect.ingest import loading
from portal.collect.ingest.placing import Intent, ingest
from portal.collect.options import Address, Follow, Look
from portal.core.addresses import clean_url, is_within, page_key, site_of
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.models import Task
from portal.jobs.options import Options
from portal.jobs.work import Commit, Work
from portal.store import rules
from portal.store.models import Page, Record
from portal.store.resolving import resolve_fields

MAX_FETCHES = 5
MAX_PAGES = 10
MAX_LISTED_CALLS = 30
SIFTED_AT_ONCE = 200
_LIVE_PAGES = Page.objects.exclude(fetch_url="").select_related("snapshot").defer("snapshot__packed")


@dataclass(frozen=True)
class Sift(Options):
    step = "sift"
    records: list[int]


def look_task(record: Record) -> Task:
    """Returns a task that looks at the record's links, after the job's first tasks, which may change them."""
    return Look(record.pk).task(record.source, stage=1)


def sifting_tasks(ids: list[int]) -> list[Task]:
    batches = (ids[start : start + SIFTED_AT_ONCE] for start in range(0, len(ids), SIFTED_AT_ONCE))
    return [Sift(batch).task(stage=1) for batch in batches]


def sift(work: Work) -> Commit:
    """Queues a look at the records that may need one. Most do not, and this finds that out without the theme's lock."""
    dictionary, expectations = rules.published(work.theme).dictionary, expectations_of(work.theme)

    def needs_look(record: Record, pages: list[Page]) -> bool:
        if record.status != Record.Status.LISTED or record.link_problem or not pages:
            return True
        name = read_name(record.found_name(pages))
        return bool(listed_calls(pages[0], dictionary) or best_link(name, pages, [], dictionary, expectations))

    records = Record.objects.filter(pk__in=Sift.of(work.task).records).order_by("pk")
    with_pages = records.prefetch_related(Prefetch("pages", _LIVE_PAGES))
    tasks = [look_task(record) for record in with_pages if needs_look(record, list(record.pages.all()))]
    return lambda: work.add(*tasks)


def look_again(work: Work) -> Commit:
    def commit() -> None:
        if record := _record_of(work.task):
            start_following(work, record, is_news=True)

    return commit


def start_following(work: Work, record: Record, *, is_news: bool = False) -> None:
    """Queues the record's best link or, if its page only lists other calls, each of those."""
    pages = _live_pages(record)
    is_list_of_rows = pages and record.status == Record.Status.LIST and pages[0].lists_rows
    if not pages or is_list_of_rows or record.status == Record.Status.REMOVED:
        return
    may_be_list = len(pages) == 1 and not record.series and not record.is_restored
    calls = listed_calls(pages[0], rules.published(work.theme).dictionary) if may_be_list else []
    if calls or record.status == Record.Status.LIST:
        _update_record(record, status=Record.Status.LIST if calls else Record.Status.LISTED)
    if calls:
        new = [link.url for link in calls[:MAX_LISTED_CALLS] if not page_at(work.theme, link.url)]
        # A list of lists would lead on and on.
        work.add(*map(Address().task, new if pages[0].pasted else []))
        work.task.record, work.task.note = record, Message.of(Note.LIST_OF_OTHERS)
        return
    if record.link_problem:
        _update_record(record, link_problem=None)
    _queue_next_link(work, record, pages, tried=[], is_news=is_news)


def follow_link(work: Work) -> Commit | None:
    task, options = work.task, Follow.of(work.task)
    loaded = problem = None
    try:
        loaded = loading.load_address(work.theme, task.source, work.parsers, pasted=False)
    except RetryLaterError:
        raise
    except ProblemError as error:
        problem = error.message

    def commit() -> None:
        if not (record := _record_of(task)):
            return
        task.note = problem
        if loaded and loaded.parsed.rows:
            # A group's home page leads to its schedule, but a call only to its past editions.
            work.add(*([] if record_profile(record).deadlines else [Address(listed=True).task(task.source)]))
        elif loaded:
            result = ingest(loaded, _intent(work, record, loaded.raw.url))
            record, task.note = _record_of(task) or record, None if result.page else result.note
        elif options.promise >= STRONG_SCORE and not record.link_problem:
            _update_record(record, link_problem=Message.of(Problem.SUB_PAGE_FAILED, address=task.source))
        task.record = record
        _queue_next_link(work, record, _live_pages(record), tried=options.tried, is_news=options.is_news)

    return commit


def _queue_next_link(work: Work, record: Record, pages: list[Page], *, tried: list[str], is_news: bool) -> None:
    """Queues the best link. It takes one at a time, since each page changes what is still missing."""
    if not pages or len(tried) >= MAX_FETCHES or len(pages) >= 2 * MAX_PAGES:
        return
    name, dictionary = read_name(record.found_name(pages)), rules.published(work.theme).dictionary
    choice = best_link(name, pages, tried, dictionary, expectations_of(work.theme))
    # Daily looks for a missing venue must leave room for the call that comes later.
    if choice and (len(pages) < MAX_PAGES or choice.score >= STRONG_SCORE):
        follow = Follow(record.pk, [*tried, page_key(choice.link.url)], choice.link.embedded, choice.score, is_news)
        work.add(follow.task(clean_url(choice.link.url)))


def _intent(work: Work, record: Record, url: str) -> Intent:
    options = Follow.of(work.task)
    is_near = any(is_within(url, site_of(page.snapshot.url)) for page in _live_pages(record) if page.snapshot)
    tie = Tie.EMBEDDED if options.embedded else Tie.NEAR if is_near else Tie.LINKED
    # An older pair may be one that a curator split.
    is_new = record.added_at >= work.task.job.started_at and not record.series and not record.previous_id
    return Intent(record=record, tie=tie, may_merge=is_new, is_news=options.is_news)


def _live_pages(record: Record) -> list[Page]:
    return list(_LIVE_PAGES.filter(record=record))


def _record_of(task: Task) -> Record | None:
    record = Record.objects.filter(pk=Look.of(task).record).select_related("joined").first()
    return record and (record.joined or record)


def _update_record(record: Record, **details: object) -> None:
    for name, value in details.items():
        setattr(record, name, value)
    record.save(update_fields=list(details))
    resolve_fields(record)
