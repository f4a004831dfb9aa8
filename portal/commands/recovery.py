"""Release 0.1 took whatever a page's address showed. Its copies are judged now, in the order in which they came."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from django.db import transaction

from portal.accounts.models import Notice, Star
from portal.collect.ingest import loading, placing, storing
from portal.collect.ingest.loading import LoadedPage
from portal.core.problems import Message, ProblemError
from portal.jobs.parsers import Parsers
from portal.store import rules
from portal.store.models import Page, Record, Snapshot
from portal.store.resolving import resolve_fields
from portal.store.snapshots import raw_of_snapshot


def judge_old_copies(parsers: Parsers) -> None:
    unjudged = Snapshot.objects.filter(state=Snapshot.State.UNJUDGED)
    for pk in sorted(set(unjudged.values_list("page", flat=True))):
        page = Page.objects.select_related("record", "theme").get(pk=pk)
        theme = page.theme
        copies = {}
        for copy in page.snapshots.iterator(chunk_size=20):
            # A copy that cannot be read stays as it is.
            with suppress(ProblemError):
                loaded = loading.parse(theme, raw_of_snapshot(copy), page.record.site, parsers)
                copies[copy.pk] = replace(loaded, at=copy.taken_at, is_public=copy.is_public)
        with transaction.atomic():
            rules.lock(theme)
            if unjudged.filter(page=page).update(state=Snapshot.State.ACCEPTED) and page.snapshot_id in copies:
                _replay(Page.objects.get(pk=pk), copies)


def _replay(page: Page, copies: dict[int, LoadedPage]) -> None:
    (first_id, first), *later = copies.items()
    record, checked_at, problem = page.record, page.checked_at, page.problem
    # An upload under its address ended the checks of a pasted page.
    address = first.raw.url if page.fetch_url or page.pasted else ""
    status, told = record.status, list(Notice.objects.filter(record=record).values_list("pk", flat=True))
    Record.objects.filter(pk=record.pk).update(status=Record.Status.LISTED)
    page.snapshot_id, page.validators, page.problem = first_id, {}, None
    storing.set_address(page, address)
    storing.store_contents(page, first.parsed)
    storing.apply_findings(page, first.parsed.findings, is_stale=False)
    page.save()
    page.snapshots.filter(pk__in=[pk for pk, _ in later]).delete()
    resolve_fields(record)
    current, lost_at = page, None
    for _, loaded in later:
        loaded = replace(
            loaded, source=page.source, key=page.key, asked_url=address, fetch_url=address, pasted=page.pasted
        )
        if error := loading.error_of(loaded):
            storing.refuse_copy(current, loaded, Message.of(error))
        else:
            current = placing.ingest(loaded, placing.Intent()).page or current
        is_lost = current.problem or current.record != record
        lost_at = (lost_at or loaded.at) if is_lost else None
        if current.record != record and lost_at:
            _hand_over(record, current.record, since=lost_at)
    Record.objects.filter(pk=record.pk).update(status=status)
    # Playing the copies again is no news to whoever corrected them.
    Notice.objects.filter(record=record, kind=Notice.Kind.OVERTAKEN).exclude(pk__in=told).delete()
    if lost_at:
        _forget_false_news(record, since=lost_at)
    elif problem:
        storing.mark_checked(page, problem)
    Page.objects.filter(pk=page.pk).update(checked_at=checked_at)
    resolve_fields(record)


def _hand_over(old: Record, new: Record, *, since: datetime) -> None:
    """Gives the new edition the old record's stars and later corrections, since people took the one for the other."""
    stars = [Star(user_id=user, record=new) for user in old.stars.values_list("user", flat=True)]
    Star.objects.bulk_create(stars, ignore_conflicts=True)
    if old.corrections.filter(made_at__gte=since).update(record=new, page=new.pages.first()):
        resolve_fields(new)


def _forget_false_news(record: Record, *, since: datetime) -> None:
    changes = record.changes.filter(seen_at__gte=since)
    Notice.objects.filter(record=record, kind=Notice.Kind.CHANGE, about__in=changes.values("pk")).delete()
    changes.delete()
