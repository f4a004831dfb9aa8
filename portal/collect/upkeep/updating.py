"""The closing step of every job: learn the dictionary if that is due, and read again the pages that it touches."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import starmap

from django.db import transaction

from attrdict import building
from attrdict.likeness import Meaning
from attrdict.models import Theme
from extraction.fields.findings import Findings
from extraction.labels.candidates import Candidate
from extraction.values.kinds import Kind
from portal.collect.discovery import anchors
from portal.collect.ingest.storing import apply_findings
from portal.collect.upkeep.geocoding import geocode_missing
from portal.core.problems import ProblemError
from portal.jobs.parsers import Parsers
from portal.jobs.queue import request_update
from portal.jobs.work import Work
from portal.meaning import language_model
from portal.ranking.preparing import write_index_files
from portal.store import reader, rules
from portal.store.models import Labels, Page, Record, Snapshot, ThemeCounter, ThemeRules
from portal.store.resolving import resolve_fields
from portal.store.series import update_series
from portal.store.signals import theme_updated
from portal.store.snapshots import raw_of, raw_of_snapshot
from portal.store.staleness import is_being_read

SMALL_THEME = 300
GROWTH_TO_RELEARN = 1.1
# The commonest labels of a large theme are all in its latest pages.
LEARN_FROM_PAGES = 20_000
_BATCH = 200
_READ = ("name", "title", "called_off", "year", "said_at", "found", "stale")


def publish_edited_dictionary(theme: Theme, **_: object) -> None:
    if rules.publish_dictionary(theme):
        request_update(theme)


def update_step(work: Work) -> None:
    theme = work.theme
    if work.task.options.get("rebuild") or _rebuild_is_due(theme):
        rebuild(theme)
    rules.mark_changed_pages(theme)
    read_stale(theme, work.parsers, work.report)
    geocode_missing(theme)
    for record in theme.records.filter(stale=True):
        resolve_fields(record)
    update_series(theme)
    write_index_files(theme)
    theme_updated.send(Theme, theme=theme)


def is_behind(theme: Theme) -> bool:
    """Whether a closing step would change the records: one may still wait, or have been killed halfway."""
    since = ThemeCounter.objects.filter(theme=theme).values("series_revision")
    return is_being_read(theme) or theme.records.filter(revision__gt=since).exists()


def rebuild_step(work: Work) -> None:
    rebuild(work.theme)


def rebuild(theme: Theme) -> None:
    rules.published(theme)
    pages = _page_count(theme)
    building.rebuild(theme, _sightings(theme), _meaning())
    ThemeRules.objects.filter(theme=theme).update(learned_from=pages, anchors=anchors.learn_anchors(theme))


def read_stale(theme: Theme, parsers: Parsers, report: Callable[[float], None]) -> None:
    stale = theme.pages.filter(stale=True)
    total, done = stale.count(), 0
    while pages := list(stale.select_related("snapshot", "record")[:_BATCH]):
        report(min(done / max(total, 1), 1))
        known = rules.published(theme)
        _read_earlier_copies(pages, parsers, known)
        calls = ((raw_of(page), known.packed, page.record.site) for page in pages)
        for page, findings in zip(pages, parsers.each(reader.read, calls), strict=True):
            _store_findings(theme, page, findings, known)
        done += len(pages)


def _read_earlier_copies(pages: list[Page], parsers: Parsers, known: rules.Rules) -> None:
    """Kept values and the times of changes come from them."""
    sites = {page.pk: page.record.site for page in pages}
    copies = list(Snapshot.objects.filter(page__in=pages).exclude(pk__in=[page.snapshot_id or 0 for page in pages]))
    calls = ((raw_of_snapshot(copy), known.packed, sites[copy.page_id]) for copy in copies)
    for copy, findings in zip(copies, parsers.each(reader.read, calls), strict=True):
        if not isinstance(findings, ProblemError):
            Snapshot.objects.filter(pk=copy.pk).update(name=findings.name, found=findings.fields)


@transaction.atomic
def _store_findings(theme: Theme, page: Page, findings: Findings | ProblemError, known: rules.Rules) -> None:
    rules.lock(theme)
    current = Page.objects.filter(pk=page.pk, snapshot=page.snapshot_id, stale=True)
    if isinstance(findings, ProblemError):
        current.update(stale=False, problem=findings.message)
        return
    apply_findings(page, findings, is_stale=known.version != rules.published(theme).version)
    if current.update(**{name: getattr(page, name) for name in _READ}):
        record = Record.objects.get(pages=page)
        record.theme = theme
        resolve_fields(record)


def _page_count(theme: Theme) -> int:
    return ThemeCounter.objects.filter(theme=theme).values_list("pages", flat=True).first() or 0


def _rebuild_is_due(theme: Theme) -> bool:
    pages = _page_count(theme)
    learned_from = ThemeRules.objects.filter(theme=theme).values_list("learned_from", flat=True).first() or 0
    return pages != learned_from and (pages <= SMALL_THEME or pages >= GROWTH_TO_RELEARN * learned_from)


def _meaning() -> Meaning | None:
    """An unreadable model must not fail a job; `myportal meaning` says what is wrong."""
    with suppress(ProblemError):
        return language_model.encoder().encode if language_model.is_ready() else None
    return None


def _sightings(theme: Theme) -> Iterator[tuple[int, str, Candidate]]:
    oldest = (
        theme.pages.order_by("-pk").values_list("pk", flat=True)[LEARN_FROM_PAGES : LEARN_FROM_PAGES + 1].first() or 0
    )
    labels = Labels.objects.filter(page__theme=theme, page__gt=oldest, page__record__status=Record.Status.LISTED)
    # Ids follow which parser ended first, and the same pages must give the same dictionary.
    rows = labels.order_by("page__source", "page").values_list("page__record__site", "candidates")
    for page, (site, candidates) in enumerate(rows.iterator(200)):
        for each in starmap(Candidate, candidates):
            if each.layout:
                yield page, site, each._replace(kind=Kind(each.kind))
