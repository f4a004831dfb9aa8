from argparse import ArgumentParser, Namespace
from itertools import tee
from typing import Any

from attrdict.models import Theme
from attrdict.themes import known_theme
from extraction.fields.findings import Findings
from extraction.labels.dictionary import Dictionary
from portal.collect.identity.profiles import profile
from portal.collect.lists.row_keys import Meeting, new_keys
from portal.collect.upkeep.updating import is_behind
from portal.commands.base import PortalCommand
from portal.commands.console import add_theme_option, emit, parsers_for, run_with_progress, say
from portal.commands.unstored import raw_pages
from portal.core.problems import ProblemError
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.store import reader, rules
from portal.store.choosing import unsaved_field
from portal.store.models import Record
from portal.store.records import field_json, load_records, record_json


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sources", nargs="*", metavar="SOURCE", help="read these, without storing them")
        add_theme_option(parser)

    def run(self, options: Namespace) -> int:
        theme = known_theme(options.theme)
        if options.sources:
            return _extract_unstored(theme, options.sources)
        if is_behind(theme):
            run_with_progress(start_job(theme, Job.Kind.UPDATE, []))
        listed = theme.records.filter(status=Record.Status.LISTED).order_by("pk")
        for record in load_records(listed.values_list("pk", flat=True)):
            emit(record_json(record))
        return 0


def _extract_unstored(theme: Theme, sources: list[str]) -> int:
    known, status = rules.published(theme), 1
    with parsers_for(sources) as parsers:
        pages, again = tee(raw_pages(sources, parsers, theme))
        results = parsers.each(reader.read_calls, ((raw, known.packed, site) for _, site, raw in again))
        for result, (source, *_) in zip(results, pages, strict=True):
            if isinstance(result, ProblemError):
                say(f"{source}: {result}")
                continue
            calls, is_list = result
            keys = new_keys(
                [Meeting(call.name, profile(call.name, call.fields, known.dictionary)) for call in calls], ()
            )
            for findings, key in zip(calls, keys, strict=True):
                emit(_findings_json(findings, f"{source}#{key}" if is_list else source, known.dictionary))
            status = 0
    return status


def _findings_json(findings: Findings, source: str, dictionary: Dictionary) -> dict[str, Any]:
    fields = (unsaved_field(found, dictionary.by_key[found.attribute]) for found in findings.fields)
    return {
        "source": source,
        "name": findings.name,
        "view": None,
        "called_off": findings.called_off,
        "estimate": None,
        "fields": [field_json(field, source, None) for field in fields],
    }
