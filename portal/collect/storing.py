"""Stores a page that was read, and brings its record up to date."""

from dataclasses import dataclass, field

from django.db.models import F
from extraction.fields.field import Field as Found
from extraction.fields.findings import Findings

from attrdict.models import Theme
from extraction.labels.dictionary import Dictionary, Role
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.store import rules
from portal.store.models import Candidate, Contents, Page, Record, ThemeCounter
from portal.store.reader import ParsedPage, RawPage
from portal.store.resolving import resolve_fields, resolve_new
from portal.store.rules import Rules
from portal.store.snapshots import digest_of, take_snapshot


@dataclass
class LoadedPage:
    """A page with everything needed to store it."""

    source: str
    key: str
    site: str
    raw: RawPage
    parsed: ParsedPage
    read_with: Rules
    fetch_url: str = ""
    validators: dict[str, str] = field(default_factory=dict)


def store(
    theme: Theme, loaded: LoadedPage, *, record: Record | None = None, chosen: bool = True, pasted: bool = False
) -> Page:
    """Call it in a transaction. A page `chosen` by a person is listed whatever it holds; another must fit the theme."""
    counter, known = rules.lock(theme), rules.published(theme)
    page = theme.pages.select_related("record").filter(key=loaded.key).first()
    is_new, is_new_record = page is None, page is None and record is None
    if page is None:
        if record is None:
            fits = chosen or belongs(theme, loaded)
            status = Record.Status.LISTED if fits else Record.Status.ASIDE
            record = Record.objects.create(theme=theme, source=loaded.source, site=loaded.site, status=status)
        page = Page.objects.create(theme=theme, record=record, source=loaded.source, key=loaded.key)
        ThemeCounter.objects.filter(theme=theme).update(pages=F("pages") + 1)
    elif (
        _has_key_facts(page.found, loaded.read_with.dictionary)
        and not _has_values(loaded.parsed.findings)
        and loaded.fetch_url
    ):
        mark_checked(
            page,
            ProblemError(Problem.VALUES_GONE),
        )
        return page
    if chosen and page.record.status != Record.Status.LISTED:
        page.record.status = Record.Status.LISTED
        page.record.save(update_fields=["status"])
    is_changed = is_new or not page.snapshots.filter(pk=page.snapshot_id or 0, digest=digest_of(loaded.raw)).exists()
    if is_changed:
        page.snapshot = take_snapshot(page, loaded.raw)
        _store_contents(page, loaded.parsed, is_new=is_new)
    page.pasted, page.fetch_url, page.validators = page.pasted or pasted, loaded.fetch_url, loaded.validators
    page.checked_at, page.problem = clock.now(), None
    # Were it read with a newer dictionary than before, the difference would pass for news.
    was_stale = page.stale
    apply_findings(page, loaded.parsed.findings, is_stale=loaded.read_with.version != known.version)
    page.save()
    if is_new_record:
        resolve_new(page, loaded.parsed.terms, known, counter)
    else:
        resolve_fields(page.record, page_changed=is_changed and not is_new, only_known=was_stale)
    return page


def apply_findings(page: Page, findings: Findings, *, is_stale: bool) -> None:
    page.name, page.year, page.found = findings.name, findings.year, findings.fields
    page.stale = is_stale


def mark_checked(page: Page, problem: ProblemError | None) -> None:
    page.checked_at, page.problem = clock.now(), problem.message if problem else None
    page.save(update_fields=["checked_at", "problem"])
    problems = (other.problem for other in page.record.pages.only("problem", "record"))
    Record.objects.filter(pk=page.record_id).update(
        checked_at=page.checked_at, problem=next(filter(None, problems), None)
    )


def belongs(theme: Theme, loaded: LoadedPage) -> bool:
    """A page fits a theme when it has its main facts; with none defined, its labels or else its keywords."""
    dictionary, found = loaded.read_with.dictionary, loaded.parsed.findings.fields
    labelled = {each.attribute for each in found if each.label}
    if dictionary.with_role(Role.MAIN):
        main = {entry.key for entry in dictionary.with_role(Role.MAIN)}
        is_frameset = len(loaded.parsed.text) < 100 and any(link.embedded for link in loaded.parsed.links)
        return (
            is_frameset
            or bool(main & {each.attribute for each in found})
            or (_has_key_facts(found, dictionary) and len(labelled) >= 2)
        )
    if len(dictionary.entries) >= 5:
        return len(labelled) >= 2
    searches = [line.lower().split() for line in theme.keywords.splitlines() if line.strip()]
    return not searches or any(all(word in loaded.parsed.text.lower() for word in words) for words in searches)


def _has_key_facts(found: list[Found], dictionary: Dictionary) -> bool:
    keys = {entry.key for role in (Role.MAIN, Role.HEADLINE) for entry in dictionary.with_role(role)}
    return any(each.value and (each.attribute in keys or not keys) for each in found)


def _has_values(findings: Findings) -> bool:
    return any(each.value for each in findings.fields)


def _store_contents(page: Page, parsed: ParsedPage, *, is_new: bool) -> None:
    if not is_new:
        page.candidates.all().delete()
    derived = {name: getattr(parsed, name) for name in ("text", "words", "prominence", "terms", "links")}
    Contents(page_id=page.pk, **derived).save(force_insert=is_new)
    Candidate.objects.bulk_create(
        Candidate(page=page, theme_id=page.theme_id, **each._asdict()) for each in parsed.candidates
    )
