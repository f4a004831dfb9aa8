"""Follows the few links of a record's own site that lead to what it lacks."""

import re
from urllib.parse import unquote, urlsplit

from extraction.fields.field import Field as Found

from extraction.labels.dictionary import Cue, Dictionary, Entry, Role
from extraction.learn.anchors import Weights, link_words, strongest
from extraction.page.links import Link
from extraction.values.kinds import Kind
from extraction.values.places import is_located
from portal.collect import loading
from portal.collect.anchors import expectations_of, links_of
from portal.collect.expectations import Expectations
from portal.collect.storing import LoadedPage, store
from portal.core.addresses import clean_url, is_within, key_of_link, page_key, site_of
from portal.core.codes import Note
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store import rules
from portal.store.models import Page, Record
from portal.store.resolving import SURE, resolve_fields

MAX_FETCHES = 5
MAX_PAGES = 10
LEAST_PROMISE = 1.0
_NOT_A_PAGE = re.compile(r"(?i)\.(?:pdf|zip|docx?|pptx?|xlsx?|jpe?g|png|gif|svg|ics|tex|cls|gz|mp4|ps|bib|xml|rss)$")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def queue_next_link(work: Work, record: Record, *, tried: list[str]) -> None:
    """One link at a time, since each page changes what is still missing."""
    pages = list(record.pages.all())
    if len(tried) >= MAX_FETCHES or len(pages) >= MAX_PAGES or not pages[0].fetch_url:
        return
    link = best_link(record, pages, tried, expectations_of(record.theme))
    if link:
        options = {"record": record.pk, "tried": [*tried, page_key(link.url)], "embedded": link.embedded}
        work.add(Task(step="follow", source=clean_url(link.url), options=options))


def follow_link(work: Work) -> Commit | None:
    task = work.task
    record = Record.objects.filter(pk=task.options["record"]).first()
    if record is None:
        return None
    loaded = None
    elsewhere = work.theme.pages.filter(key=page_key(task.source)).select_related("record").first()
    try:
        if elsewhere is None:
            loaded = loading.from_web(
                work.theme, task.source, loading.fetch_source(task.source, pasted=False), work.parsers
            )
    except RetryLaterError:
        raise
    except ProblemError as problem:
        task.note = problem.message

    def commit() -> None:
        rules.lock(work.theme)
        if not record.pages.exists():
            return
        task.record = record
        if elsewhere and _join(work, record, elsewhere):
            return
        if loaded and _is_of_record(record, loaded, embedded=task.options["embedded"]):
            store(work.theme, loaded, record=record, chosen=False)
        elif loaded:
            task.note = Message.of(Note.OTHER_EVENT)
        queue_next_link(work, record, tried=task.options["tried"])

    return commit


def best_link(record: Record, pages: list[Page], tried: list[str], expectations: Expectations | None) -> Link | None:
    dictionary = rules.published(record.theme).dictionary
    wanted = _wanted(pages, dictionary)
    seen = {*tried, *(page.key for page in pages)}
    year = next((page.year for page in pages if page.year), None)
    sites = {site_of(page.fetch_url) for page in pages}
    scored = []
    for page in pages:
        is_shell = not page.found
        for link in links_of(page):
            key, path = key_of_link(link.url), unquote(urlsplit(link.url).path) if key_of_link(link.url) else ""
            if (
                not key
                or key in seen
                or _NOT_A_PAGE.search(path)
                or not any(is_within(link.url, site) for site in sites)
            ):
                continue
            own_part = unquote(link.url[len(site_of(page.fetch_url)) :])
            if link.embedded:
                scored.append((10.0 if is_shell or wanted else 0, link))
            elif not _names_another_year(f"{link.text} {own_part}", year):
                scored.append((_promise(link.text, own_part, wanted, dictionary, expectations), link))
    best = max(scored, key=lambda pair: pair[0], default=None)
    return best[1] if best and best[0] >= LEAST_PROMISE else None


def _wanted(pages: list[Page], dictionary: Dictionary) -> list[Entry]:
    """Attributes that no page gives surely. With no roles, the theme's first three."""

    def is_sure(entry: Entry, found: Found) -> bool:
        if found.attribute != entry.key or (entry.role == Role.MAIN and found.confidence < SURE):
            return False
        return is_located(found.value) if entry.kind == Kind.PLACE else bool(found.value) or entry.kind == Kind.TEXT

    entries = [entry for entry in dictionary.entries if entry.enabled]
    important = [entry for entry in entries if entry.link_cues or entry.role == Role.HEADLINE] or entries[:3]
    return [entry for entry in important if not any(is_sure(entry, found) for page in pages for found in page.found)]


def _promise(
    text: str, path: str, wanted: list[Entry], dictionary: Dictionary, expectations: Expectations | None
) -> float:
    path_words = re.sub(r"(?i)\.\w+$|[^a-z\u3040-\u9fff]+", " ", re.sub("(?<=[a-z])(?=[A-Z])", " ", path))
    if dictionary.side_for(text, Kind.DATE) or dictionary.side_for(path_words, Kind.DATE):
        return 0
    expected = strongest(expectations.of(text), 15) if expectations else {}
    promise = 0.0
    for entry in wanted:
        by_text, by_path = (_cued(entry, words, dictionary) for words in (text, path_words))
        promise += (3 if entry.is_deadline else 1) * (
            by_text + by_path / (2 if text else 1) + _share_of_names(entry, expected)
        )
    return promise - len(text) / 1000


def _cued(entry: Entry, words: str, dictionary: Dictionary) -> float:
    """An entry's first link cue is its strongest."""
    rank = next((rank for rank, cue in enumerate(entry.link_cues) if Cue(cue).holds(words, "")), None)
    if rank is not None:
        return 1.2 / (1 + rank)
    return 1.1 if dictionary.named(words, [entry.kind]) is entry else 0


def _share_of_names(entry: Entry, expected: Weights) -> float:
    """How much of what the link is expected to lead to is this attribute's own words."""
    own = {word for name in entry.names for word in link_words(name)}
    return 2 * sum(weight for word, weight in expected.items() if word in own) / (sum(expected.values()) or 1)


def _names_another_year(text: str, year: int | None) -> bool:
    years = set(map(int, _YEAR.findall(text)))
    return bool(year and years and year not in years)


def _is_of_record(record: Record, loaded: LoadedPage, *, embedded: bool) -> bool:
    """Not another year's edition, nor an event with a name of its own, such as a co-located workshop."""
    pages = list(record.pages.all())
    findings = loaded.parsed.findings
    if not any(is_within(loaded.fetch_url, site_of(page.fetch_url)) for page in pages):
        return False
    years = {page.year for page in pages if page.year} | {
        int(year) for page in pages for year in _YEAR.findall(page.name)
    }
    named_years = {int(year) for year in _YEAR.findall(findings.name)}
    if years and (named_years or findings.year) and not years & {findings.year, *named_years}:
        return False
    own, theirs = (
        {acronym for name in names for acronym in acronyms(name)}
        for names in ([page.name for page in pages], [findings.name])
    )
    return embedded or not (own and theirs - own)


def acronyms(name: str) -> set[str]:
    """Words with two capitals that stand before a year, as in "MapConf 2027"."""
    return {
        match.lower() for match in re.findall(r"([A-Z][A-Za-z0-9]*?[A-Z][A-Za-z]*)[ -]?['’]?(?:19|20)?\d\d\b", name)
    }


def _join(work: Work, record: Record, page: Page) -> bool:
    """The link leads to a stored page of the same call: this job's new record is that one."""
    other, job = page.record, work.task.job
    is_new = record.added_at >= job.started_at and not record.series and not record.corrections.exists()
    years = {each.year for each in (page, *record.pages.all()) if each.year}
    names = acronyms(record.name), acronyms(other.name)
    is_same = other.site == record.site and len(years) < 2 and (not all(names) or names[0] & names[1])
    if other == record or not is_new or not is_same or other.status != Record.Status.LISTED:
        return False
    record.pages.update(record=other)
    Task.objects.filter(record=record).update(record=other)
    record.status, record.joined = Record.Status.JOINED, other
    record.save(update_fields=["status", "joined"])
    resolve_fields(record)
    resolve_fields(other)
    work.task.record = other
    return True
