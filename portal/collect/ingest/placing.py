"""The one way in: decides which record a loaded source belongs to, and stores it there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q

from extraction.page.formats import Format
from portal.collect.identity.finding import Match, best_match, page_at, page_with_key, similar_records
from portal.collect.identity.judging import Tie, Verdict, judge
from portal.collect.identity.merging import merge_records
from portal.collect.identity.profiles import record_profile
from portal.collect.ingest import storing
from portal.collect.ingest.fitting import fits, is_on_subject
from portal.collect.ingest.loading import LoadedPage
from portal.core.addresses import key_of_link
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError
from portal.second_reader.copies import has_quoted_values
from portal.store.models import Page, Record, Snapshot

_OWN_WEB_PAGE = Q(listed_on=None) & (Q(snapshot__format=Format.HTML) | ~Q(fetch_url=""))


@dataclass(frozen=True)
class Intent:
    chosen: bool = False
    """A person asked for this very source, so it is listed whatever it holds."""
    record: Record | None = None
    """The call that led to it, by the `tie`. If it is stored under another record, the two `may_merge`."""
    tie: Tie = Tie.NONE
    may_merge: bool = False
    is_news: bool = False
    """What it adds to a record is a change of the call, and not just more that we know."""
    replace: bool = False
    row_of: Page | None = None
    """The list that it is a row of. The row has this `link`."""
    link: str = ""
    queries: Sequence[str] = ()
    """Those of the search that found it."""


class Result(NamedTuple):
    record: Record
    page: Page | None = None
    """None if the source is of another call than the intent's."""
    problem: Message | None = None
    note: Message | None = None


def ingest(source: LoadedPage, intent: Intent) -> Result:
    """Call it with the theme locked. It raises ProblemError for a saved copy of another call than its address's."""
    if not (target := intent.record):
        return _place(source, intent)
    known, dictionary = record_profile(target), source.read_with.dictionary
    verdict = Verdict.OTHER if source.parsed.rows else judge(known, source.profile, dictionary, intent.tie)
    if verdict is not Verdict.SAME:
        is_listed_year = verdict is Verdict.OTHER_EDITION and intent.tie in (Tie.LISTED, Tie.OFFERED)
        return Result(target, note=Message.of(Note.OTHER_YEAR if is_listed_year else Note.OTHER_EVENT))
    result = _place(source, intent)
    is_twin = result.record != target and result.record.status in (Record.Status.LISTED, Record.Status.ASIDE)
    # A mail also links to its host and its society, so merging takes what a page of the same host would.
    tie = Tie.HOST if intent.tie is Tie.OFFERED else intent.tie
    if is_twin and intent.may_merge and judge(known, source.profile, dictionary, tie) is Verdict.SAME:
        merge_records(result.record, target)
    return result


def find_record(source: LoadedPage, link: str = "", apart_from: Page | None = None) -> Match:
    """The record of the call that a new source tells of. A row gives its `link`, and its list as `apart_from`."""
    theme, addresses = source.theme, {key_of_link(url) for url in (source.asked_url, source.raw.url, source.saved_from)}
    sites, opening = source.sites, source.profile.opening
    # A theme without roles knows too little of its subject: two recipes may share a name.
    is_compared = bool(source.read_with.dictionary.leading_keys) and not source.stays_apart
    saved, linked = ([page.record] if (page := page_at(theme, url)) else [] for url in (source.saved_from, link))
    similar = similar_records(theme, source.parsed.findings.name, sites, opening, only_listed=not is_compared)
    listed = linked + [each for each in similar if each.series and key_of_link(each.source) in addresses - {None}]
    records = saved + similar
    if apart_from and (listed or records):
        own = set(
            Page.objects.filter(record__in=[*listed, *records], listed_on=apart_from).values_list("record", flat=True)
        )
        listed, records = ([record for record in each if record.pk not in own] for each in (listed, records))
    # Mails that lie in one folder have no more in common than mails that are dropped one by one.
    return best_match(source.profile, records, () if opening else sites, listed)


def may_become_list(record: Record) -> bool:
    """Not a record that people have treated as one call."""
    is_cared_for = record.is_restored or record.stars.exists() or record.corrections.filter(undone_at=None).exists()
    is_shown = record.status in (Record.Status.LISTED, Record.Status.ASIDE)
    return is_shown and not is_cared_for and not record.series and record.pages.count() == 1


def _place(source: LoadedPage, intent: Intent) -> Result:
    theme, previous = source.theme, None
    while page := page_at(theme, source.asked_url) or page_with_key(theme, source.key):
        verdict = Verdict.SAME if intent.replace or intent.row_of else _judge_copy(page, source)
        if source.asked_url and not source.fetch_url and verdict is not Verdict.SAME:
            raise ProblemError(Problem.UPLOAD_IS_OTHER, name=source.shown_name, stored=page.record)
        if page.record.status == Record.Status.REMOVED and verdict is not Verdict.OTHER_EDITION and not intent.row_of:
            return Result(page.record, page, Message.of(Problem.REMOVED))
        if verdict is Verdict.SAME:
            return _update(page, source, intent)
        # Someone who pastes an address wants the call that is there now.
        if verdict is Verdict.OTHER and not (intent.chosen and (source.profile.deadlines or source.parsed.rows)):
            return _refuse(page, source)
        _give_up_address(page, source)
        previous = page.record if verdict is Verdict.OTHER_EDITION else None
    is_list = bool(source.parsed.rows) and not intent.row_of
    match = Match(intent.record) if intent.record or is_list else find_record(source, intent.link, intent.row_of)
    record = match.same or (previous and not is_list and _later_edition(previous, source))
    if not record:
        is_wanted = intent.chosen or intent.row_of or (previous and previous.status == Record.Status.LISTED)
        is_fit = fits(source) and (not intent.queries or is_on_subject(source, intent.queries))
        status = Record.Status.LIST if is_list else Record.Status.LISTED if is_wanted or is_fit else Record.Status.ASIDE
        details = {"status": status, "previous": None if is_list else previous, "maybe_same": match.maybe}
        record = Record.objects.create(theme=theme, source=source.source, site=source.site, **details)
        return Result(record, storing.add_page(record, source, is_new_record=True, listed_on=intent.row_of))
    # A site may go back to the edition that it showed before.
    if page := record.pages.filter(retired=True, key=source.key).last():
        page.retired = False
        return _update(page, source, intent)
    _list_if_it_fits(record, source, intent.chosen or bool(intent.row_of))
    if source.fetch_url and not record.series and not record.pages.filter(_OWN_WEB_PAGE).exists():
        record.source, record.site = source.source, source.site
        record.save(update_fields=["source", "site"])
    is_news = intent.is_news or bool(source.profile.opening)
    page = storing.add_page(record, source, is_new_record=False, listed_on=intent.row_of, is_news=is_news)
    return Result(record, page, Message.of(Problem.REMOVED) if record.status == Record.Status.REMOVED else None)


def _judge_copy(page: Page, source: LoadedPage) -> Verdict:
    """Whether what is now at a page's address still tells of the page's call, or is still its list."""
    assert page.snapshot
    if page.snapshot.body == source.raw.body or (page.record.status == Record.Status.LIST and source.parsed.rows):
        return Verdict.SAME
    if page.record.status == Record.Status.LIST and page.rows.exists():
        return Verdict.OTHER
    tie = Tie.ADDRESS if key_of_link(page.snapshot.url) == key_of_link(source.raw.url) else Tie.REDIRECT
    return judge(record_profile(page.record, at=page), source.profile, source.read_with.dictionary, tie)


def _later_edition(previous: Record, source: LoadedPage) -> Record | None:
    """The record that another of the old edition's pages has already become."""
    later = previous.later.filter(joined=None).last()
    verdict = later and judge(record_profile(later), source.profile, source.read_with.dictionary, Tie.NEAR)
    return later if verdict is Verdict.SAME else None


def _update(page: Page, source: LoadedPage, intent: Intent) -> Result:
    def has_copy(state: Snapshot.State) -> bool:
        copies = page.snapshots.filter(state=state).exclude(pk=page.snapshot_id or 0).defer("packed")
        alike = (copy for copy in copies if storing.same_values(copy.name, copy.found, source.parsed.findings))
        return any(has_quoted_values(source.parsed.text, copy) for copy in alike)

    if not intent.replace and has_copy(Snapshot.State.REJECTED):
        # What a curator chose is no failure.
        storing.mark_checked(page, Message.of(Problem.REJECTED_COPY))
        return Result(page.record, page, note=page.problem)
    if source.is_saved and page.fetch_url and not intent.replace:
        own, new = (
            max((d.last_day for d in each.deadlines), default=None)
            for each in (record_profile(page.record), source.profile)
        )
        if has_copy(Snapshot.State.ACCEPTED) or (own and new and new < own):
            storing.refuse_copy(page, source, page.problem)
            return Result(page.record, page, note=Message.of(Note.OLDER_COPY))
    if source.parsed.rows and not page.row_pattern and may_become_list(page.record):
        page.record.status = Record.Status.LIST
        page.record.save(update_fields=["status"])
    elif not intent.row_of:
        _list_if_it_fits(page.record, source, intent.chosen)
    storing.update_page(page, source)
    return Result(page.record, page)


def _refuse(page: Page, source: LoadedPage) -> Result:
    problem = Message.of(Problem.OTHER_PAGE, name=source.shown_name)
    if page.rows.exists():
        problem = Message.of(Problem.ROWS_GONE)
    elif page.name and page.name == source.parsed.findings.name:
        problem = Message.of(Problem.VALUES_GONE)
    storing.refuse_copy(page, source, problem)
    return Result(page.record, page, problem)


def _list_if_it_fits(record: Record, source: LoadedPage, chosen: bool) -> None:
    if record.status == Record.Status.ASIDE and (
        chosen or (fits(source) and is_on_subject(source, beside=record.terms))
    ):
        record.status = Record.Status.LISTED
        record.save(update_fields=["status"])


def _give_up_address(page: Page, source: LoadedPage) -> None:
    """If the address only redirected to this page, as / does to /2027/, the page is checked there from now on."""
    assert page.snapshot
    is_own = page.key in (source.key, key_of_link(source.asked_url))
    is_elsewhere = page.key == key_of_link(page.snapshot.url) and not is_own
    storing.set_address(page, page.snapshot.url if is_elsewhere else "")
    page.retired, page.validators = not is_elsewhere, {}
    page.save(update_fields=["fetch_url", "fetch_key", "retired", "validators"])
    storing.mark_checked(page, None if is_elsewhere else Message.of(Problem.NEW_EDITION, name=source.shown_name))
