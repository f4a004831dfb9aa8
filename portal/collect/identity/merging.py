"""Merging two records, which can be undone, and splitting a page off."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from portal.accounts.models import Notice, Star, Step
from portal.core.addresses import key_of_link, site_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Task
from portal.store import rules
from portal.store.facts import GivenBy
from portal.store.models import Page, Record
from portal.store.resolving import resolve_fields

# How two texts are joined. Of the other details, the kept record's stand, and the other's fill its blanks.
_JOINED = {"notes": "\n\n", "in_charge": ", "}
_FILLED = ("rank", "given_name", "series", "listed_name", "listed_ranks", "listed_tags", "denied_call_off")


@transaction.atomic
def merge_records(kept: Record, other: Record) -> None:
    """Moves all that the other has to the kept record, and notes it for `unmerge`. Its address then leads there."""
    rules.lock(kept.theme)
    for record in (kept, other):
        record.refresh_from_db()
    if kept == other or kept.theme_id != other.theme_id or kept.joined_id or other.joined_id:
        raise ProblemError(Problem.NOT_A_RECORD)
    # A record stands for one row of a catalogue at most. Two typed values would show as two rounds.
    typed = kept.statements.filter(origin=GivenBy.HAND).values("attribute")
    stays = Q(origin=GivenBy.HAND, attribute__in=typed) | Q(origin=GivenBy.EARLIER_EDITION)
    statements = other.statements.exclude(stays).filter(Q(origin=GivenBy.HAND) if kept.series else Q())
    lent = _belongings(other, but=kept) | {"statements": statements}
    details = {name: getattr(kept, name) or getattr(other, name) for name in _FILLED}
    for name, gap in _JOINED.items():
        details[name] = gap.join(dict.fromkeys(filter(None, (getattr(kept, name), getattr(other, name)))))
    for name in ("given_tags", "dropped_tags"):
        details[name] = list(dict.fromkeys([*getattr(kept, name), *getattr(other, name)]))
    details["in_charge"] = details["in_charge"][:100]
    earlier = (pk for pk in (kept.previous_id, other.previous_id) if pk not in (None, kept.pk, other.pk))
    details["previous_id"] = next(earlier, None)
    if other.status == Record.Status.LISTED and kept.status != Record.Status.REMOVED:
        details["status"] = Record.Status.LISTED
    starring = list(other.stars.values_list("user", flat=True))
    other.brought = {name: list(rows.values_list("pk", flat=True)) for name, rows in lent.items()} | {
        "details": {name: [getattr(kept, name), new] for name, new in details.items() if new != getattr(kept, name)},
        "stars": [(user, kept.stars.filter(user=user).exists()) for user in starring],
        "status": other.status,
        "into": kept.pk,
        "name": str(other),
    }
    _move(lent, kept)
    Star.objects.bulk_create((Star(user_id=user, record=kept) for user in starring), ignore_conflicts=True)
    other.stars.all().delete()
    Task.objects.filter(record=other).update(record=kept)
    other.status, other.joined = Record.Status.JOINED, kept
    vars(kept).update(details)
    _save(other, kept)


@transaction.atomic
def unmerge(other: Record) -> None:
    """Gives a merged record back what it brought. A detail that someone has edited since stays as they left it."""
    rules.lock(other.theme)
    other.refresh_from_db()
    if not (other.brought and other.joined):
        return
    kept, brought = other.joined, other.brought
    back = {name: rows.filter(pk__in=brought[name]) for name, rows in _belongings(kept, but=other).items()}
    back["corrections"] |= kept.corrections.filter(page__in=brought["pages"], context__isnull=False)
    # A catalogue has since renewed its statements.
    renewing = (GivenBy.CCF_DEADLINES, GivenBy.AI_DEADLINES) if "series" in brought["details"] else ()
    back["statements"] = kept.statements.filter(Q(origin__in=renewing) | Q(pk__in=brought["statements"]))
    _move(back, other)
    # The record that it joined may since have joined another.
    between = Record.objects.filter(pk=brought["into"]).exclude(pk=kept.pk)
    for record in (*between, kept):
        vars(record).update({k: old for k, (old, new) in brought["details"].items() if getattr(record, k) == new})
        record.save()
    for user, had_both in brought["stars"]:
        if star := kept.stars.filter(user=user).first():
            Star.objects.get_or_create(user_id=user, record=other)
            if not had_both:
                star.delete()
    other.status, other.joined, other.brought, other.maybe_same = brought["status"], None, None, None
    _save(other, kept)
    # Its own values are no news.
    Record.objects.filter(pk=other.pk).update(last_told=None)


@transaction.atomic
def split_page(page: Page) -> Record:
    """Returns the page's new record, with the corrections that point into it. One that it had before comes back."""
    rules.lock(page.theme)
    old = Record.objects.get(pages=page)
    rest = set(old.pages.exclude(pk=page.pk).values_list("pk", flat=True))
    for merged in Record.objects.filter(joined=old, brought__isnull=False).order_by("-pk"):
        if merged.brought and set(merged.brought["pages"]) in ({page.pk}, rest or None):
            unmerge(merged)
            return Record.objects.get(pages=page)
    if not rest and not old.series:
        raise ProblemError(Problem.ONLY_PAGE)
    site = site_of(page.source) if key_of_link(page.source) and "://" in page.source else old.site
    new = Record.objects.create(theme=page.theme, source=page.source, site=site, is_restored=True)
    Page.objects.filter(pk=page.pk).update(record=new)
    old.corrections.filter(page=page, context__isnull=False).update(record=new)
    old.corrections.filter(page=page).update(page=None)
    if rest and old.source == page.source:
        old.source = Page.objects.get(pk=min(rest)).source
    _save(old, new)
    return new


def _belongings(record: Record, but: Record) -> dict[str, QuerySet[Any]]:
    notices = Notice.objects.filter(record=record).exclude(kind__in=(Notice.Kind.MATCH, Notice.Kind.LEFT))
    return {
        "pages": record.pages.all(),
        "changes": record.changes.all(),
        "corrections": record.corrections.all(),
        "steps": Step.objects.filter(record=record),
        "notices": notices,
        "joined": Record.objects.filter(joined=record),
        "previous": record.later.exclude(pk=but.pk),
    }


def _move(belongings: dict[str, QuerySet[Any]], to: Record) -> None:
    for name, rows in belongings.items():
        rows.update(**{name if rows.model is Record else "record": to})


def _save(*records: Record) -> None:
    for record in records:
        record.save()
        resolve_fields(record)
