"""Lists of addresses, feeds and the YAML of ccf-deadlines, each recognised by its content."""

from extraction.page.markup import decode
from portal.collect import ccf, feeds, loading
from portal.collect.address_lists import find_addresses, is_address_list
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Task
from portal.jobs.queue import failed_task
from portal.jobs.work import Commit, Work

MAX_ADDRESSES = 100_000
MAX_REPORTED_ROWS = 1000
LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".yml", ".yaml", ".xml", ".rss", ".atom", ".rdf")


def import_step(work: Work) -> Commit:
    task = work.task
    if not task.options.get("is_url"):
        return _list_commit(work, bytes(task.body), "")
    reply = loading.fetch_source(task.source, pasted=True)
    return _list_commit(work, reply.body, reply.lasting_url)


def list_commit_if_list(work: Work, body: bytes, url: str = "") -> Commit | None:
    return _list_commit(work, body, url) if _is_list(work, body) else None


def _is_list(work: Work, body: bytes) -> bool:
    if feeds.is_feed(body):
        return True
    if body.startswith((b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or decode(body[:2000]).lstrip().startswith("<"):
        return False
    text = decode(body)
    return ccf.is_ccf(text) or work.parsers.run(is_address_list, text)


def skipped_rows(rows: list[tuple[int, str]]) -> list[Task]:
    return [failed_task(text[:200], ProblemError(Problem.ROW_HAS_NO_ADDRESS, line=line)) for line, text in rows]


def _list_commit(work: Work, body: bytes, url: str) -> Commit:
    if body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ProblemError(Problem.EXCEL_FILE)
    if feeds.is_feed(body):
        return feeds.feed_commit(work, body, url)
    text = decode(body)
    if ccf.is_ccf(text):
        return ccf.import_commit(work, text)
    found, skipped = work.parsers.run(find_addresses, text)
    if not found or len(skipped) > MAX_REPORTED_ROWS:
        raise ProblemError(Problem.TOO_MANY_BAD_ROWS if found else Problem.NO_ADDRESSES)
    if len(found) > MAX_ADDRESSES:
        raise ProblemError(Problem.TOO_MANY_ADDRESSES)
    tasks = [Task(step="url", source=address, options={"listed": True}) for address in found]
    return lambda: work.add(*tasks, *skipped_rows(skipped))
