"""A catalogue's editions into a theme. All are kept as history; a series' latest and its open ones become records."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date
from itertools import chain

from attrdict.editing import ensure_attribute
from attrdict.models import Theme
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind
from portal.collect.catalogues.reading import Catalogue, ListedEdition
from portal.collect.catalogues.timelines import ABSTRACT, NOTIFICATION, PAPER
from portal.collect.identity.finding import best_match, page_at, similar_records
from portal.collect.identity.profiles import profile
from portal.core import clock
from portal.core.addresses import key_of_link, site_of
from portal.store import rules
from portal.store.facts import GivenBy
from portal.store.listings import Listings, letters_of, parts_of, take_details, title_of
from portal.store.models import Acceptance, Change, Edition, Record, Statement
from portal.store.resolving import resolve_fields

_KINDS = {"venue": Kind.PLACE, "topics": Kind.TEXT}
# Two catalogues may differ on a meeting's days, but not on its season.
_SAME_MEETING_DAYS = 60


@dataclass
class _Known:
    """A series that the theme has, and the catalogues that list it."""

    origins: set[str]
    events: dict[int, date | None]
    links: set[tuple[int, str | None]]
    deadlines: set[str]


def store_catalogue(theme: Theme, catalogue: Catalogue) -> list[Record]:
    """Returns the records that its editions are of. Call it in a transaction."""
    rules.lock(theme)
    known = rules.published(theme)
    used = {each.key for edition in catalogue.editions for each in edition.values}
    for key in sorted(used - known.dictionary.by_key.keys() - known.aliases.keys()):
        ensure_attribute(theme, key, _KINDS.get(key, Kind.DATE))
    groups = list(_with_series_ids(theme, catalogue.editions))
    for series, group in groups:
        theme.editions.filter(series=series, origin=group[0].origin).delete()
        Edition.objects.bulk_create(_history(theme, series, each) for each in group)
    rates = {(letters_of(each.title)[:200], each.year): each for each in catalogue.rates}
    theme.acceptances.filter(title__in={title for title, _ in rates}).delete()
    Acceptance.objects.bulk_create(
        Acceptance(theme=theme, **asdict(each) | {"title": title}) for (title, _), each in rates.items()
    )
    listings = Listings(theme)
    records = [record for series, group in groups for record in _store_series(theme, series, group, listings)]
    # The job's closing step passes a change on to the editions that no catalogue lists.
    for record in theme.records.exclude(series="").defer("terms", "last_told"):
        take_details(record, listings.details(record.listed_as))
    return list(dict.fromkeys(records))


def _with_series_ids(theme: Theme, editions: list[ListedEdition]) -> Iterator[tuple[str, list[ListedEdition]]]:
    """Each series' editions, under its id in the theme, which may be the other catalogue's or a former one."""
    known: dict[str, _Known] = defaultdict(lambda: _Known(set(), {}, set(), set()))
    ids = {}

    def note(series: str, origin: str, year: int, link: str, event: date | None, deadlines: list[str]) -> None:
        known[series].deadlines.update(deadlines)
        known[series].origins.add(origin)
        known[series].events[year] = event or known[series].events.get(year)
        known[series].links.add((year, key_of_link(link)))

    for stored, source in theme.records.exclude(series="").values_list("series", "source"):
        series, _, year = stored.rpartition("/")
        note(series, series.partition("/")[0], int(year) if year.isdecimal() else 0, source, None, [])
    for each in theme.editions.all():
        note(each.series, each.origin, each.year, each.link, each.event, each.days.get(PAPER, []))
        ids[each.own_id] = each.series
    groups = defaultdict(list)
    for edition in sorted(editions, key=lambda each: (each.origin != GivenBy.CCF_DEADLINES, each.year)):
        groups[edition.series].append(edition)
    for own_id, group in groups.items():
        others = (series for series, each in known.items() if group[0].origin not in each.origins)
        twins = (series for series in others if _is_same_series(series, known[series], group))
        absent = (ids[each] for each in ids if each not in groups and each.startswith(group[0].origin))
        former = (series for series in absent if _is_moved(series, known[series], group))
        series = ids.get(own_id) or (own_id if own_id in known else next(chain(former, twins), own_id))
        for edition in group:
            deadlines = list(map(str, edition.days(PAPER)))
            note(series, edition.origin, edition.year, edition.link, _event(edition), deadlines)
        yield series, group


def _is_same_series(series: str, known: _Known, group: list[ListedEdition]) -> bool:
    short, long = sorted((letters_of(title_of(series)), letters_of(group[0].title)), key=len)
    shares_site = _shares_site(known, group)
    shares_deadline = any(str(day) in known.deadlines for each in group for day in each.days(PAPER))
    pairs = ((known.events.get(each.year), _event(each)) for each in group)
    gaps = [abs((one - other).days) for one, other in pairs if one and other]
    if short == long:
        # A catalogue may have a meeting's days wrong.
        return shares_site or shares_deadline or max(gaps, default=0) <= _SAME_MEETING_DAYS
    # One catalogue lists "MAP & GEO" where the other has "MAP", and each links to another of its sites.
    if short in parts_of(title_of(series)) | parts_of(group[0].title) and shares_deadline and 0 in gaps:
        return True
    # "KDD" is "SIGKDD" if they have one site, but a joint meeting's two series have one site too.
    return shares_site and (long.endswith(short) or sorted(short) == sorted(long))


def _is_moved(series: str, known: _Known, group: list[ListedEdition]) -> bool:
    """Whether its catalogue has moved it to another subject. A new title is not followed: two may share a site."""
    return letters_of(title_of(series)) == letters_of(group[0].title) and _shares_site(known, group)


def _shares_site(known: _Known, group: list[ListedEdition]) -> bool:
    return any((each.year, key) in known.links for each in group if (key := key_of_link(each.link)))


def _event(edition: ListedEdition) -> date | None:
    values = (each.value for each in edition.values if each.key == "event_dates")
    return next((value.start for value in values if isinstance(value, DateValue)), None)


def _history(theme: Theme, series: str, edition: ListedEdition) -> Edition:
    days = {key: list(map(str, edition.days(key))) for key in (ABSTRACT, PAPER, NOTIFICATION)}
    return Edition(
        theme=theme,
        series=series,
        own_id=edition.series,
        origin=edition.origin,
        year=edition.year,
        link=edition.link,
        event=_event(edition),
        days=days,
        subject=edition.subject,
        ranks=edition.ranks,
    )


def _store_series(theme: Theme, series: str, group: list[ListedEdition], listings: Listings) -> Iterator[Record]:
    last_year = max(theme.editions.filter(series=series).values_list("year", flat=True))
    for year, edition in {each.year: each for each in group}.items():
        record = theme.records.filter(series=f"{series}/{year}").select_related("joined").first()
        is_open = any(day >= clock.today() for day in edition.days(PAPER))
        if record or is_open or year == last_year:
            yield _store(theme, f"{series}/{year}", edition, record and (record.joined or record), listings)


def _store(theme: Theme, series: str, edition: ListedEdition, record: Record | None, listings: Listings) -> Record:
    site = site_of(edition.link) if key_of_link(edition.link) else series
    statements = [
        Statement(
            attribute=each.key,
            text=each.text,
            value=each.value,
            label=each.label,
            round_name=each.round_name,
            origin=edition.origin,
        )
        for each in edition.values
    ]
    record = record or _collected_record(theme, edition, site, statements)
    is_known = bool(record and record.series)
    is_renewal = bool(record and record.statements.filter(origin=edition.origin).exists())
    record = record or Record(theme=theme, source=edition.link or edition.name, site=site)
    # ccf-deadlines has ranks and areas for more series, so it names those that are in both.
    is_in_ccf = is_known and record.statements.filter(origin=GivenBy.CCF_DEADLINES).exists()
    is_leading = edition.origin == GivenBy.CCF_DEADLINES or not is_in_ccf
    if is_leading:
        record.listed_name = edition.name
    has_better_link = key_of_link(edition.link) and (is_leading or not key_of_link(record.source))
    if is_known and has_better_link and not record.pages.exists():
        record.source, record.site = edition.link, site
    record.series = record.series or series
    vars(record).update(listings.details(record.listed_as))
    record.save()
    record.statements.filter(origin=edition.origin).delete()
    for statement in statements:
        statement.record = record
    Statement.objects.bulk_create(statements)
    # What a second catalogue words otherwise is no change in the call.
    resolve_fields(record, Change.Cause.SOURCE if is_renewal else "")
    return record


def _collected_record(theme: Theme, edition: ListedEdition, site: str, statements: list[Statement]) -> Record | None:
    """The record that a page of this edition already has."""
    dictionary = rules.published(theme).dictionary
    row = profile(edition.name, statements, dictionary, year=edition.year)
    linked = [page.record for page in [page_at(theme, edition.link)] if page and not page.record.series]
    names = [each for each in similar_records(theme, f"{edition.title} {edition.year}", [site]) if not each.series]
    return best_match(row, names, [site], linked).same
