"""Imports the YAML of ccf-deadlines: each series' latest edition becomes a record."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import yaml

from attrdict.editing import ensure_attribute
from attrdict.models import Theme
from extraction.values.dates import read_date
from extraction.values.kinds import Kind, Value
from extraction.values.places import read_place
from portal.collect import placing
from portal.collect.identity import profile
from portal.core.addresses import host_of, key_of_link, site_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store import rules
from portal.store.facts import GivenBy
from portal.store.models import Record, Statement
from portal.store.resolving import resolve_fields

ORIGIN = GivenBy.CCF_DEADLINES
_KINDS = {
    "abstract_deadline": Kind.DATE,
    "paper_deadline": Kind.DATE,
    "event_dates": Kind.DATE,
    "venue": Kind.PLACE,
    "topics": Kind.TEXT,
}


@dataclass
class Edition:
    series: str
    name: str
    year: int
    link: str
    ranks: list[str]
    area: str
    statements: list[tuple[str, str, Value | None]]


def is_ccf(text: str) -> bool:
    return bool(re.search(r"(?m)^\s*(?:- )?confs\s*:", text))


def import_commit(work: Work, text: str) -> Commit:
    editions = _editions(text)

    def commit() -> None:
        rules.lock(work.theme)
        known = rules.published(work.theme)
        for key in _KINDS.keys() - known.dictionary.by_key.keys() - known.aliases.keys():
            ensure_attribute(work.theme, key, _KINDS[key])
        for edition in editions:
            work.task.record = record = _store(work, edition)
            is_wanted = record.status != Record.Status.REMOVED and not record.pages.exists()
            if key_of_link(edition.link) and is_wanted and work.task.options.get("fetch", True):
                work.add(Task(step="url", source=edition.link, options={"record": record.pk}))

    return commit


def _store(work: Work, edition: Edition) -> Record:
    site = site_of(edition.link) if key_of_link(edition.link) else edition.series
    statements = [
        Statement(attribute=key, text=text, value=value, origin=ORIGIN) for key, text, value in edition.statements
    ]
    record = work.theme.records.filter(series=edition.series).select_related("joined").first()
    record = (record and (record.joined or record)) or _collected_record(work.theme, edition, site, statements)
    is_known = bool(record and record.series)
    record = record or Record(
        theme=work.theme, source=edition.link or edition.name, site=site, tags=[edition.area] if edition.area else []
    )
    record.series, record.listed_name, record.listed_ranks = (
        record.series or edition.series,
        edition.name,
        edition.ranks,
    )
    record.save()
    record.statements.filter(origin=ORIGIN).delete()
    for statement in statements:
        statement.record = record
    Statement.objects.bulk_create(statements)
    resolve_fields(record, source_changed=is_known)
    return record


def _collected_record(theme: Theme, edition: Edition, site: str, statements: list[Statement]) -> Record | None:
    """The record that a page of this edition already has."""
    dictionary = rules.published(theme).dictionary
    row = profile(edition.name, statements, dictionary, year=edition.year)
    page = placing.page_at(theme, edition.link)
    for record in [*([page.record] if page else []), *placing.similar_records(theme, edition.name, [site])]:
        if not record.series:
            known = placing.record_profile(record, dictionary)
            is_linked = page and record == page.record and placing.is_call_of_address(row, known, dictionary)
            if is_linked or placing.is_same_call(
                row, known, dictionary, is_same_host=host_of(record.site) == host_of(site)
            ):
                return record
    return None


def _editions(text: str) -> list[Edition]:
    try:
        # Nested aliases can make a small file stand for gigabytes; the real list has none.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)):
            raise yaml.YAMLError("aliases are not supported")
        # This loader leaves every scalar as text, so that "NO" and dates are read as typed.
        data = yaml.load(text, yaml.BaseLoader)
        return [_edition(series) for series in (data if isinstance(data, list) else [data]) if series.get("confs")]
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise ProblemError(Problem.BAD_YAML, cause=cause) from None


def _edition(series: dict[str, Any]) -> Edition:
    latest = max(reversed(series["confs"]), key=lambda conf: int(conf["year"]))
    year, description = int(latest["year"]), series.get("description", "").strip()
    statements: list[tuple[str, str, Value | None]] = []
    for key, name in (("abstract_deadline", "abstract_deadline"), ("paper_deadline", "deadline")):
        for entry in latest.get("timeline") or ():
            if entry.get(name):
                text = (
                    f"{entry[name]} {latest.get('timezone', '')}".strip()
                    if re.search(r"\d", entry[name])
                    else entry[name]
                )
                statements.append((key, text, read_date(text)))
    if when := latest.get("date"):
        statements.append(("event_dates", when, read_date(when, near=date(year, 7, 1))))
    if where := latest.get("place"):
        statements.append(("venue", where, read_place(where)))
    statements += [("topics", description, None)] if description else []
    ranks = series.get("rank") or {}
    return Edition(
        # Two pairs of series share a title, in different areas.
        series=f"{ORIGIN}/{series.get('sub', '')}/{series['title']}/{year}"[:200],
        name=f"{series['title']} {year}" + (f": {description}" if description else ""),
        year=year,
        link=latest.get("link", "").strip(),
        ranks=[f"{body.upper()} {rank}" for body, rank in ranks.items() if rank not in ("N", "")]
        if isinstance(ranks, dict)
        else [f"CCF {ranks}"],
        area=series.get("sub", ""),
        statements=statements,
    )
