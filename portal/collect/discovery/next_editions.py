"""Looks for a series' next edition as its time nears: at next year's address, and on the series' own page."""

import re
from datetime import timedelta
from urllib.parse import urlsplit

from django.db.models import Q

from attrdict.models import Theme
from extraction.values.editions import Name, read_name
from portal.collect.discovery.following import start_following
from portal.collect.identity.finding import page_at, page_with_key
from portal.collect.identity.judging import is_later_edition, names_later_edition
from portal.collect.identity.profiles import record_profile
from portal.collect.ingest import loading
from portal.collect.ingest.loading import LoadedPage
from portal.collect.ingest.placing import Intent, ingest
from portal.collect.options import NextEdition
from portal.core import clock
from portal.core.addresses import key_of_link, origin_of
from portal.core.codes import Note
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store.estimates import estimates_in
from portal.store.models import Record
from portal.store.resolving import resolve_fields

AHEAD = timedelta(days=180)
EVERY = timedelta(days=7)
MAX_LINKS = 2


def seeking_tasks(theme: Theme, *, however_lately: bool) -> list[Task]:
    """Returns tasks that look for the awaited editions of collected series. A catalogue brings its own."""
    records = theme.records.filter(outlook__isnull=False, pages__snapshot__url__startswith="http").distinct()
    records = records.filter(Q() if however_lately else Q(sought_at=None) | Q(sought_at__lt=clock.now() - EVERY))
    due = [
        record
        for record in records.only("theme", "source", "name", "outlook")
        if record.outlook and record.outlook["latest"] == record.pk and record.source.startswith("http")
        if _is_awaited(record)
    ]
    Record.objects.filter(pk__in=[record.pk for record in due]).update(sought_at=clock.now())
    return [
        NextEdition(record.pk, is_guess=True).task(url, stage=2)
        for record in due
        for url in likely_addresses(record.source, read_name(record.name))
    ]


def likely_addresses(source: str, name: Name) -> list[str]:
    """Returns the address with the next year or number, which is itself if it has neither, and the page above."""
    host_end = source.find("/", source.find("://") + 3) % (len(source) + 1)
    port = re.search(r":\d+$|(?<!\d)\d++(?:\.\d+){3}(?::\d+)?$", source[:host_end])
    marks = [*([name.year, name.year % 100] if name.year else []), *([name.number] if name.number else [])]
    own = re.compile(rf"(?<!\d)(?:{'|'.join(f'0?{mark}' for mark in marks) or '$^'})(?!\d)")
    start = host_end if port else 0

    def moved(steps: int) -> str:
        return source[:start] + own.sub(lambda mark: f"{int(mark[0]) + steps:0{len(mark[0])}}", source[start:])

    parts = urlsplit(source)
    in_path = own.search(parts.path)
    above, label = "", parts.netloc.partition(".")[0]
    if in_path:
        above = f"{origin_of(source)}{parts.path[: parts.path.rfind('/', 0, in_path.start()) + 1]}"
    elif not port and own.search(label) and parts.netloc.count(".") > 1:
        above = f"{parts.scheme}://{parts.netloc.removeprefix(label + '.')}/"
    found = (moved(1), moved(2) if name.year else "", above)
    return [url for url in dict.fromkeys(found) if url and key_of_link(url)]


def seek_step(work: Work) -> Commit | None:
    """Collects the next edition if the address shows it. A guess that leads nowhere is no failure."""
    record = Record.objects.filter(pk=NextEdition.of(work.task).record, status=Record.Status.LISTED).first()
    loaded = record and _loaded(work)
    if not (record and loaded):
        return None

    def commit() -> None:
        dictionary = loaded.read_with.dictionary
        if loaded.parsed.rows or not is_later_edition(record_profile(record), loaded.profile, dictionary):
            links = _edition_links(record, loaded) if NextEdition.of(work.task).is_guess else []
            work.add(*map(NextEdition(record.pk).task, links))
            return
        is_known = page_at(work.theme, loaded.asked_url) or page_with_key(work.theme, loaded.key)
        later = ingest(loaded, Intent(chosen=True)).record
        if later != record and later.pk != record.previous_id:
            Record.objects.filter(pk=later.pk, previous=None).update(previous=record)
            resolve_fields(later)
            work.task.record, work.task.note = later, None if is_known else Message.of(Note.NEXT_EDITION)
            start_following(work, later)

    return commit


def _loaded(work: Work) -> LoadedPage | None:
    try:
        return loading.load_address(work.theme, work.task.source, work.parsers, pasted=False)
    except RetryLaterError:
        raise
    except ProblemError:
        return None


def _edition_links(record: Record, page: LoadedPage) -> list[str]:
    """Returns the page's first links whose words name a later edition of the record's series."""
    own, urls = read_name(record.name), []
    for link in page.parsed.links:
        named = read_name(link.text)
        is_of_series = named.short == own.short if named.short and own.short else named.words <= own.words
        if is_of_series and names_later_edition(own, named) and link.url.startswith("http") and key_of_link(link.url):
            urls.append(link.url)
    return list(dict.fromkeys(urls))[:MAX_LINKS]


def _is_awaited(record: Record) -> bool:
    """Whether its next edition is near. That lasts until the estimate's range is over, since a call may be late."""
    today = clock.today()
    is_closed = bool(record.outlook and record.outlook["closes"] < str(today))
    estimates = estimates_in(record.outlook, even_unsure=True)
    return is_closed and any(each.earliest - AHEAD <= today <= each.latest for each in estimates)
