"""Follows the few links of a record's own site that lead to what it lacks."""

from django.db.models import Prefetch

from extraction.values.editions import read_name
from portal.collect import loading, placing
from portal.collect.anchors import expectations_of
from portal.collect.identity import Verdict, judge
from portal.collect.link_choice import STRONG_PROMISE, best_link, listed_calls
from portal.collect.loading import LoadedPage
from portal.collect.mending import merge_records
from portal.core.addresses import clean_url, is_within, page_key, site_of
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store import rules
from portal.store.models import Page, Record
from portal.store.resolving import resolve_fields

MAX_FETCHES = 5
MAX_PAGES = 10
MAX_LISTED_CALLS = 30
SIFTED_AT_ONCE = 200
_LIVE_PAGES = Page.objects.exclude(fetch_url="").select_related("snapshot").defer("snapshot__packed")


def look_task(record: Record) -> Task:
    """It waits for the job's first tasks, which may have changed the record's links."""
    return Task(step="look", source=record.source, stage=1, options={"record": record.pk})


def sifting_tasks(ids: list[int]) -> list[Task]:
    batches = (ids[start : start + SIFTED_AT_ONCE] for start in range(0, len(ids), SIFTED_AT_ONCE))
    return [Task(step="sift", stage=1, options={"records": batch}) for batch in batches]


def sift(work: Work) -> Commit:
    """Queues a look at the records that may need one. Most do not, and this finds that out without the theme's lock."""
    dictionary, expectations = rules.published(work.theme).dictionary, expectations_of(work.theme)

    def needs_look(record: Record, pages: list[Page]) -> bool:
        if record.status != Record.Status.LISTED or record.link_problem or not pages:
            return True
        name = read_name(record.found_name(pages))
        return bool(listed_calls(pages[0], dictionary) or best_link(name, pages, [], dictionary, expectations))

    records = Record.objects.filter(pk__in=work.task.options["records"]).order_by("pk")
    with_pages = records.prefetch_related(Prefetch("pages", _LIVE_PAGES))
    tasks = [look_task(record) for record in with_pages if needs_look(record, list(record.pages.all()))]
    return lambda: work.add(*tasks)


def look_again(work: Work) -> Commit:
    def commit() -> None:
        rules.lock(work.theme)
        if record := _record_of(work.task):
            start_following(work, record, is_news=True)

    return commit


def start_following(work: Work, record: Record, *, is_news: bool = False) -> None:
    pages = _live_pages(record)
    if (
        not pages
        or record.status == Record.Status.REMOVED
        or (record.status == Record.Status.LIST and pages[0].lists_rows)
    ):
        return
    may_be_list = len(pages) == 1 and not record.series and not record.is_restored
    calls = listed_calls(pages[0], rules.published(work.theme).dictionary) if may_be_list else []
    if calls or record.status == Record.Status.LIST:
        _set(record, status=Record.Status.LIST if calls else Record.Status.LISTED)
    if calls:
        new = [link.url for link in calls[:MAX_LISTED_CALLS] if not placing.page_at(work.theme, link.url)]
        # A list of lists would lead on and on.
        work.add(*(Task(step="url", source=url) for url in (new if pages[0].pasted else [])))
        work.task.record, work.task.note = record, Message.of(Note.LIST_OF_OTHERS)
        return
    if record.link_problem:
        _set(record, link_problem=None)
    _queue_next_link(work, record, pages, tried=[], is_news=is_news)


def follow_link(work: Work) -> Commit | None:
    task = work.task
    loaded = problem = None
    try:
        reply = loading.fetch_source(task.source, work.parsers, pasted=False)
        loaded = loading.from_web(work.theme, task.source, reply, work.parsers, pasted=False)
        loaded.is_news = task.options.get("is_news", False)
    except RetryLaterError:
        raise
    except ProblemError as error:
        problem = error.message

    def commit() -> None:
        rules.lock(work.theme)
        if not (record := _record_of(task)):
            return
        task.note = problem
        if loaded:
            record = _take(work, record, loaded)
        elif task.options.get("promise", 0) >= STRONG_PROMISE and not record.link_problem:
            _set(record, link_problem=Message.of(Problem.SUB_PAGE_FAILED, address=task.source))
        task.record = record
        is_news = task.options.get("is_news", False)
        _queue_next_link(work, record, _live_pages(record), tried=task.options["tried"], is_news=is_news)

    return commit


def _queue_next_link(work: Work, record: Record, pages: list[Page], *, tried: list[str], is_news: bool) -> None:
    """One link at a time, since each page changes what is still missing."""
    if not pages or len(tried) >= MAX_FETCHES or len(pages) >= 2 * MAX_PAGES:
        return
    name, dictionary = read_name(record.found_name(pages)), rules.published(work.theme).dictionary
    choice = best_link(name, pages, tried, dictionary, expectations_of(work.theme))
    # Daily looks for a missing venue must leave room for the call that comes later.
    if choice and (len(pages) < MAX_PAGES or choice.promise >= STRONG_PROMISE):
        options = {
            "record": record.pk,
            "tried": [*tried, page_key(choice.link.url)],
            "embedded": choice.link.embedded,
            "promise": choice.promise,
            "is_news": is_news,
        }
        work.add(Task(step="follow", source=clean_url(choice.link.url), options=options))


def _take(work: Work, record: Record, loaded: LoadedPage) -> Record:
    """Returns the record that goes on, which is another if the link shows that this one was stored already."""
    if loaded.parsed.rows:
        # A group's home page leads to its schedule, but a call only to its past editions.
        if not placing.record_profile(record, loaded.read_with.dictionary).deadlines:
            work.add(Task(step="url", source=work.task.source, options={"listed": True}))
        return record
    if not _tells_of(record, loaded, embedded=work.task.options["embedded"]):
        work.task.note = Message.of(Note.OTHER_EVENT)
        return record
    other = placing.place(work.theme, loaded, record=record).page.record
    # An older pair may be one that a curator split.
    is_new = record.added_at >= work.task.job.started_at and not record.series and not record.previous_id
    if other != record and is_new and other.status in (Record.Status.LISTED, Record.Status.ASIDE):
        merge_records(other, record)
        return other
    return record


def _tells_of(record: Record, loaded: LoadedPage, *, embedded: bool) -> bool:
    dictionary, new = loaded.read_with.dictionary, placing.page_profile(loaded)
    known = placing.record_profile(record, dictionary)
    verdict = judge(known, new, dictionary, is_linked=True)
    if verdict is not Verdict.UNSURE:
        return verdict is Verdict.SAME or (embedded and verdict is Verdict.OTHER and not known.has_facts)
    # Outside its own folder, a shared host has other people's calls; only a nameless page gets the benefit of doubt.
    is_near = any(
        is_within(loaded.raw.url, site_of(page.snapshot.url)) for page in _live_pages(record) if page.snapshot
    )
    return is_near or not new.name.words or new.name.words <= known.name.words or known.name.words <= new.name.words


def _live_pages(record: Record) -> list[Page]:
    return list(_LIVE_PAGES.filter(record=record))


def _record_of(task: Task) -> Record | None:
    record = Record.objects.filter(pk=task.options["record"]).select_related("joined").first()
    return record and (record.joined or record)


def _set(record: Record, **details: object) -> None:
    for name, value in details.items():
        setattr(record, name, value)
    record.save(update_fields=list(details))
    resolve_fields(record)
