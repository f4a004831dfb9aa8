"""Writes a loaded page: its snapshot, and what is derived from it. `placing` decides where it belongs."""

from itertools import starmap

from django.db import transaction
from django.db.models import F

from extraction.fields.field import Field as Found
from extraction.fields.findings import Findings
from extraction.labels.candidates import Candidate
from extraction.values.kinds import Kind
from portal.collect.ingest.loading import LoadedPage
from portal.core import clock
from portal.core.addresses import key_of_link
from portal.core.problems import Message
from portal.second_reader.copies import carry_over
from portal.store import rules
from portal.store.facts import fact_of, same_fact
from portal.store.models import Change, Contents, Labels, Page, Record, Snapshot, ThemeRules
from portal.store.reader import ParsedPage
from portal.store.resolving import resolve_fields, resolve_new
from portal.store.snapshots import digest_of, take_snapshot


def add_page(
    record: Record, loaded: LoadedPage, *, is_new_record: bool, listed_on: Page | None = None, is_news: bool = False
) -> Page:
    if record.link_problem and not record.pages.exists():
        Record.objects.filter(pk=record.pk).update(link_problem=None)
    page = Page(theme=record.theme, record=record, source=loaded.source, key=loaded.key, listed_on=listed_on)
    known = rules.published(record.theme)
    _save_as_read(page, loaded, known)
    is_public = loaded.is_public if is_new_record else _is_public(page, loaded)
    page.snapshot = take_snapshot(page, loaded.raw, taken_at=loaded.at, is_public=is_public)
    page.save(update_fields=["snapshot"])
    store_contents(page, loaded.parsed, is_new=True)
    if is_new_record:
        resolve_new(page, known, loaded.parsed.terms, loaded.parsed.field_terms)
    else:
        rules.next_revision(record.theme, pages=1)
        resolve_fields(record, Change.Cause.SOURCE if is_news else "")
    return page


def update_page(page: Page, loaded: LoadedPage) -> None:
    """The copy that it replaces is kept only if its values differ."""
    old, findings = page.snapshot, loaded.parsed.findings
    assert old
    page.snapshots.filter(state=Snapshot.State.REFUSED).delete()
    is_changed = old.digest != digest_of(loaded.raw)
    if is_changed:
        is_alike = same_values(page.name, page.found, findings)
        page.snapshot = take_snapshot(page, loaded.raw, taken_at=old.taken_at, is_public=_is_public(page, loaded))
        if carry_over(old, page, loaded.parsed) and is_alike:
            Snapshot.objects.filter(pk=old.pk).delete()
        else:
            page.snapshot.taken_at = loaded.at
            page.snapshot.save(update_fields=["taken_at"])
            Snapshot.objects.filter(pk=old.pk).update(name=page.name, found=page.found)
        store_contents(page, loaded.parsed)
    elif not old.is_public and _is_public(page, loaded):
        Snapshot.objects.filter(pk=old.pk).update(is_public=True)
    _save_as_read(page, loaded, rules.published(page.theme))
    resolve_fields(page.record, Change.Cause.SOURCE if is_changed else "")


def refuse_copy(page: Page, loaded: LoadedPage, problem: Message | None) -> None:
    """The latest refused copy is kept, so that a curator can overrule the judgement."""
    page.snapshots.filter(state=Snapshot.State.REFUSED).delete()
    findings = loaded.parsed.findings
    take_snapshot(
        page,
        loaded.raw,
        taken_at=loaded.at,
        is_public=_is_public(page, loaded),
        state=Snapshot.State.REFUSED,
        name=findings.name,
        found=findings.fields,
    )
    mark_checked(page, problem)


@transaction.atomic(savepoint=False)
def mark_checked(page: Page, problem: Message | None) -> None:
    rules.lock(page.theme)
    is_changed = page.problem != problem
    page.checked_at, page.problem = clock.now(), problem
    page.save(update_fields=["checked_at", "problem"])
    if page.lists_rows and not problem:
        mark_rows_checked(page)
    if is_changed:
        resolve_fields(Record.objects.get(pages=page), Change.Cause.SOURCE)
    else:
        Record.objects.filter(pages=page).update(checked_at=page.checked_at)


def mark_rows_checked(page: Page) -> None:
    page.rows.update(checked_at=clock.now())
    Record.objects.filter(pages__listed_on=page).update(checked_at=clock.now())


def apply_findings(page: Page, findings: Findings, *, is_stale: bool) -> None:
    page.name, page.title, page.year, page.found = findings.name, findings.title, findings.year, findings.fields
    page.called_off, page.said_at, page.stale = findings.called_off or "", findings.said, is_stale


def set_address(page: Page, url: str) -> None:
    page.fetch_url, page.fetch_key = url, key_of_link(url) or ""


def same_values(name: str, found: list[Found], findings: Findings) -> bool:
    """Whether two copies give one name and the same dates, places and amounts; with none, the same texts."""
    old, new = ([each for each in fields if each.has_own_value] or fields for fields in (found, findings.fields))
    return (name, len(old)) == (findings.name, len(new)) and all(
        any(one.attribute == other.attribute and _is_unchanged(one, other) for other in new) for one in old
    )


def store_contents(page: Page, parsed: ParsedPage, *, is_new: bool = False) -> None:
    derived = {name: getattr(parsed, name) for name in ("text", "words", "prominence", "terms", "links")}
    Contents(page_id=page.pk, **derived).save(force_insert=is_new)
    _store_labels(page, parsed.candidates, is_new)


def _store_labels(page: Page, found: list[Candidate], is_new: bool) -> None:
    """The labels of earlier copies teach nothing, but a dictionary edit must still find their page."""
    candidates = [each if each.layout else each._replace(example="") for each in found]
    if not is_new and any(each.is_slot for each in found):
        # Its site's template may have changed, so it counts as a new page towards the next rebuild.
        ThemeRules.objects.filter(theme=page.theme_id, learned_from__gt=0).update(learned_from=F("learned_from") - 1)
    if not is_new and page.snapshots.count() > 1:
        keys = {each.key for each in found}
        stored = Labels.objects.filter(page=page).values_list("candidates", flat=True).first() or ()
        earlier = (each for each in starmap(Candidate, stored) if each.kind in (Kind.DATE, Kind.PLACE))
        candidates += [each._replace(layout=0, example="") for each in earlier if each.key not in keys]
    lines = "\n".join(each.key for each in candidates)
    Labels(page_id=page.pk, keys=lines, candidates=candidates).save(force_insert=is_new)


def _is_public(page: Page, loaded: LoadedPage) -> bool:
    """The query of an address that came from a private sheet or mail may be someone's key to the page."""
    return loaded.is_public and ("?" not in loaded.fetch_url or loaded.pasted or page.record.is_public)


def _is_unchanged(old: Found, new: Found) -> bool:
    return old.value == new.value if old.value else same_fact(fact_of(old), fact_of(new))


def _save_as_read(page: Page, loaded: LoadedPage, known: rules.Rules) -> None:
    # An upload, or another address that leads here, leaves the daily check as it is.
    if loaded.fetch_url and (not page.fetch_url or page.fetch_key == key_of_link(loaded.asked_url)):
        set_address(page, loaded.fetch_url)
    page.validators = loaded.validators if page.fetch_url == loaded.fetch_url else {}
    page.lists_rows = bool(loaded.parsed.rows)
    page.pasted, page.checked_at, page.problem = page.pasted or loaded.pasted, clock.now(), None
    is_stale = loaded.read_with.version != known.version
    # While it is stale, its earlier copies have yet to be read again too.
    apply_findings(page, loaded.parsed.findings, is_stale=is_stale or page.stale)
    page.save()
