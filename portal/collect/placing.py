"""Decides which record a loaded page belongs to, and stores it there. Call these in a transaction."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from django.db.models import Q

from attrdict.models import Theme
from extraction.labels.dictionary import Dictionary, Role
from extraction.page.formats import Format
from extraction.values.editions import read_name
from extraction.values.texts import vector_from_bytes
from portal.collect import storing
from portal.collect.identity import Profile, Verdict, is_notice, judge, profile, share_a_date
from portal.collect.loading import LoadedPage
from portal.core.addresses import host_of, key_of_link
from portal.core.codes import Problem
from portal.core.problems import Message
from portal.store import rules
from portal.store.evidence import found_fields
from portal.store.models import Page, Record, Snapshot

# The latest records of one name, and of one site, that a new page is compared with.
MAX_COMPARED = 15
_OWN_WEB_PAGE = Q(listed_on=None) & (Q(snapshot__format=Format.HTML) | ~Q(fetch_url=""))


class Placed(NamedTuple):
    page: Page
    problem: Message | None = None
    """Why the page was not taken."""


def place(theme: Theme, loaded: LoadedPage, *, chosen: bool = False, record: Record | None = None) -> Placed:
    """A page `chosen` by a person is listed whatever it holds. A page that is new joins `record`, if one is given."""
    rules.lock(theme)
    previous = None
    while page := page_at(theme, loaded.asked_url) or page_with_key(theme, loaded.key):
        verdict = judge_copy(page, loaded)
        if page.record.status == Record.Status.REMOVED and verdict is not Verdict.OTHER_EDITION:
            return Placed(page, Message.of(Problem.REMOVED))
        if verdict is Verdict.SAME:
            return _update(page, loaded, chosen)
        # Someone who pastes an address wants the call that is there now.
        if verdict is Verdict.OTHER and not (chosen and (page_profile(loaded).deadlines or loaded.parsed.rows)):
            return _refuse(page, loaded)
        _give_up_address(page, loaded)
        previous = page.record if verdict is Verdict.OTHER_EDITION else None
    if loaded.parsed.rows:
        record = Record.objects.create(theme=theme, source=loaded.source, site=loaded.site, status=Record.Status.LIST)
        return Placed(storing.add_page(record, loaded, is_new_record=True))
    record = record or find_record(theme, loaded) or (previous and _later_edition(previous, loaded))
    if record is None:
        fits = chosen or bool(previous and previous.status == Record.Status.LISTED) or fits_theme(theme, loaded)
        status = Record.Status.LISTED if fits else Record.Status.ASIDE
        record = Record.objects.create(
            theme=theme, source=loaded.source, site=loaded.site, status=status, previous=previous
        )
        return Placed(storing.add_page(record, loaded, is_new_record=True))
    # A site may go back to the edition that it showed before.
    if page := record.pages.filter(retired=True, key=loaded.key).last():
        page.retired = False
        return _update(page, loaded, chosen)
    _list_if_it_fits(record, loaded, chosen)
    if loaded.fetch_url and not record.series and not record.pages.filter(_OWN_WEB_PAGE).exists():
        record.source, record.site = loaded.source, loaded.site
        record.save(update_fields=["source", "site"])
    page = storing.add_page(record, loaded, is_new_record=False)
    return Placed(page, Message.of(Problem.REMOVED) if record.status == Record.Status.REMOVED else None)


def place_row(theme: Theme, loaded: LoadedPage, listing: Page, link: str) -> Placed:
    """A row keeps its record. A new one joins that of its own page, but never that of another row of its list."""
    rules.lock(theme)
    if page := page_with_key(theme, loaded.key):
        return _update(page, loaded, chosen=False, may_list=False)
    record = find_record(theme, loaded, link=link, apart_from=listing)
    is_new = record is None
    record = record or Record.objects.create(theme=theme, source=loaded.source, site=loaded.site)
    _list_if_it_fits(record, loaded, chosen=True)
    return Placed(storing.add_page(record, loaded, is_new_record=is_new, listed_on=listing))


def may_become_list(record: Record) -> bool:
    """Not a record that people have treated as one call."""
    is_cared_for = record.is_restored or record.stars.exists() or record.corrections.filter(undone_at=None).exists()
    is_shown = record.status in (Record.Status.LISTED, Record.Status.ASIDE)
    return is_shown and not is_cared_for and not record.series and record.pages.count() == 1


def page_at(theme: Theme, url: str) -> Page | None:
    """The page that is checked at an address, or else was first found there."""
    key = key_of_link(url)
    if key is None:
        return None
    return theme.pages.filter(retired=False, fetch_key=key).first() or page_with_key(theme, key)


def page_with_key(theme: Theme, key: str) -> Page | None:
    return theme.pages.filter(retired=False, key=key).first()


def judge_copy(page: Page, loaded: LoadedPage) -> Verdict:
    """Whether what is now at a page's address still tells of the page's call."""
    if page.snapshot and page.snapshot.body == loaded.raw.body:
        return Verdict.SAME
    if page.record.status == Record.Status.LIST and page.rows.exists():
        return Verdict.SAME if loaded.parsed.rows else Verdict.OTHER
    if page.record.status == Record.Status.LIST and loaded.parsed.rows:
        return Verdict.SAME
    dictionary, new = loaded.read_with.dictionary, page_profile(loaded)
    whole = record_profile(page.record, dictionary)
    words = vector_from_bytes(page.contents.terms)
    own = profile(page.name, page.found, dictionary, title=page.title, year=page.year, words=words)
    # A sub-page has its edition and its event from the record.
    known = replace(own, name=own.name if own.name.has_edition else whole.name, event=own.event or whole.event)
    verdict = judge(known, new, dictionary, same_address=True)
    if verdict is Verdict.OTHER and not own.name.has_edition:
        verdict = judge(own, new, dictionary, same_address=True)
    if verdict is Verdict.SAME and own.event == whole.event and is_notice(whole, new):
        return Verdict.OTHER
    # "Coming soon" has nothing to lose to the call that follows it.
    is_call = new.deadlines and (new.event or new.name.has_edition)
    is_gain = not whole.has_facts and not whole.name.has_edition and (is_call or not own.name.words)
    return Verdict.SAME if is_gain else verdict


def page_profile(loaded: LoadedPage) -> Profile:
    findings, words = loaded.parsed.findings, vector_from_bytes(loaded.parsed.terms)
    dictionary = loaded.read_with.dictionary
    return profile(
        findings.name,
        findings.fields,
        dictionary,
        title=findings.title,
        year=findings.year,
        words=words,
        is_called_off=bool(findings.called_off),
    )


def record_profile(record: Record, dictionary: Dictionary) -> Profile:
    """By its pages and its list. Corrections are left out: the page would not agree with them."""
    pages = list(record.pages.all())
    fields = found_fields(record, pages, rules.published(record.theme)).values()
    return profile(
        record.found_name(pages) or record.name,
        fields,
        dictionary,
        title=pages[0].title if pages else "",
        year=next((page.year for page in pages if page.year), None),
        words=vector_from_bytes(record.terms),
    )


def find_record(theme: Theme, loaded: LoadedPage, *, link: str = "", apart_from: Page | None = None) -> Record | None:
    """The record of the call that a new page tells of. A row gives its `link`, and its list as `apart_from`."""
    dictionary, new = loaded.read_with.dictionary, page_profile(loaded)
    hosts = set(map(host_of, loaded.sites))
    linked = page_at(theme, link)
    for record, is_its_address in chain([(linked.record, True)] if linked else [], _candidates(theme, loaded)):
        if record.status == Record.Status.LIST or (apart_from and record.pages.filter(listed_on=apart_from).exists()):
            continue
        known = record_profile(record, dictionary)
        if is_its_address and is_call_of_address(known, new, dictionary):
            return record
        if is_same_call(known, new, dictionary, is_same_host=host_of(record.site) in hosts):
            return record
    return None


def is_same_call(known: Profile, page: Profile, dictionary: Dictionary, *, is_same_host: bool) -> bool:
    """For a page that nothing links to the call. Two meetings may share an acronym and a year, but hardly a date."""
    return judge(known, page, dictionary) is Verdict.SAME and (is_same_host or share_a_date(known, page))


def is_call_of_address(known: Profile, page: Profile, dictionary: Dictionary) -> bool:
    """For a page at the address that a list gives for a call: anything will do that does not speak against it."""
    verdict = judge(known, page, dictionary)
    if verdict is Verdict.OTHER:
        # Lists have their own short names.
        return judge(known, page, dictionary, same_address=True) is Verdict.SAME
    return verdict is not Verdict.OTHER_EDITION


def similar_records(theme: Theme, name: str, sites: list[str]) -> list[Record]:
    records = theme.records.exclude(status__in=(Record.Status.JOINED, Record.Status.LIST)).order_by("-pk")
    key = read_name(name).series_key
    searches = [Q(site=site) for site in dict.fromkeys(sites)] + [Q(series_key=key)] * bool(key)
    return list(dict.fromkeys(record for search in searches for record in records.filter(search)[:MAX_COMPARED]))


def fits_theme(theme: Theme, loaded: LoadedPage) -> bool:
    """A page fits a theme when it has its main facts; with none defined, its labels or else its keywords."""
    dictionary, found = loaded.read_with.dictionary, loaded.parsed.findings.fields
    labelled = {each.attribute for each in found if each.label}
    if main := {entry.key for entry in dictionary.with_role(Role.MAIN)}:
        return bool(main & {each.attribute for each in found}) or (
            page_profile(loaded).has_facts and len(labelled) >= 2
        )
    if len(dictionary.entries) >= 5:
        return len(labelled) >= 2
    searches = [line.lower().split() for line in theme.keywords.splitlines() if line.strip()]
    return not searches or any(all(word in loaded.parsed.text.lower() for word in words) for words in searches)


def _later_edition(previous: Record, loaded: LoadedPage) -> Record | None:
    """The record that another of the old edition's pages has already become."""
    dictionary, new = loaded.read_with.dictionary, page_profile(loaded)
    later = previous.later.filter(joined=None).last()
    verdict = later and judge(record_profile(later, dictionary), new, dictionary, is_linked=True)
    return later if verdict in (Verdict.SAME, Verdict.UNSURE) else None


def _candidates(theme: Theme, loaded: LoadedPage) -> Iterator[tuple[Record, bool]]:
    """Each with whether an imported list gave this very address for it."""
    if page := page_at(theme, loaded.saved_from):
        yield page.record, False
    # A theme without roles knows too little of its subject: two recipes may share a name.
    has_roles = bool(loaded.read_with.dictionary.leading_keys)
    addresses = {key_of_link(url) for url in (loaded.asked_url, loaded.raw.url, loaded.saved_from) if url} - {None}
    for record in similar_records(theme, loaded.parsed.findings.name, loaded.sites):
        is_row = bool(record.series)
        # Files that someone collected side by side stay one record each.
        if is_row or (has_roles and not loaded.is_file):
            yield record, is_row and key_of_link(record.source) in addresses


def _update(page: Page, loaded: LoadedPage, chosen: bool, *, may_list: bool = True) -> Placed:
    findings = loaded.parsed.findings
    rejected = page.snapshots.filter(state=Snapshot.State.REJECTED).defer("packed")
    if any(storing.same_values(copy.name, copy.found, findings) for copy in rejected):
        storing.mark_checked(page, Message.of(Problem.REJECTED_COPY))
        return Placed(page, page.problem)
    if loaded.parsed.rows and not page.row_pattern and may_become_list(page.record):
        page.record.status = Record.Status.LIST
        page.record.save(update_fields=["status"])
    elif may_list:
        _list_if_it_fits(page.record, loaded, chosen)
    storing.update_page(page, loaded)
    return Placed(page)


def _refuse(page: Page, loaded: LoadedPage) -> Placed:
    problem = Message.of(Problem.OTHER_PAGE, name=loaded.shown_name)
    if page.rows.exists():
        problem = Message.of(Problem.ROWS_GONE)
    elif page.name and page.name == loaded.parsed.findings.name:
        problem = Message.of(Problem.VALUES_GONE)
    storing.refuse_copy(page, loaded, problem)
    return Placed(page, problem)


def _list_if_it_fits(record: Record, loaded: LoadedPage, chosen: bool) -> None:
    if record.status == Record.Status.ASIDE and (chosen or fits_theme(record.theme, loaded)):
        record.status = Record.Status.LISTED
        record.save(update_fields=["status"])


def _give_up_address(page: Page, loaded: LoadedPage) -> None:
    """If the address only redirected to this page, as / does to /2027/, the page is checked there from now on."""
    assert page.snapshot
    is_elsewhere = page.key == key_of_link(page.snapshot.url) and page.key not in (
        loaded.key,
        key_of_link(loaded.asked_url),
    )
    storing.set_address(page, page.snapshot.url if is_elsewhere else "")
    page.retired, page.validators = not is_elsewhere, {}
    page.save(update_fields=["fetch_url", "fetch_key", "retired", "validators"])
    storing.mark_checked(page, None if is_elsewhere else Message.of(Problem.NEW_EDITION, name=loaded.shown_name))
