"""The way into extraction: all that a theme's dictionary and learners find on one page."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from extraction.fields.called_off import CalledOff, find_called_off
from extraction.fields.choice import choose, propose_fields
from extraction.fields.dates import DateFinder
from extraction.fields.field import Field, Origin, field_at
from extraction.fields.grown import Vocabulary
from extraction.fields.names import MAX_LENGTH, find_name
from extraction.fields.news import with_news
from extraction.labels.dictionary import Dictionary, Role
from extraction.labels.reading import Reading
from extraction.learn.model import Model
from extraction.values.kinds import Kind

NAME_META = "myportal:name"
"""The <meta> that gives the name of a page which was written from one row of a list."""
_HEADED = 0.95


@dataclass(frozen=True)
class Findings:
    name: str
    year: int | None
    """The year in which the event starts; failing that, the year that the page states."""
    fields: list[Field]
    title: str
    called_off: CalledOff | None
    said: datetime | None = None
    """The date of a mail."""


def read_findings(
    reading: Reading,
    dictionary: Dictionary,
    *,
    site: str = "",
    model: Model | None = None,
    vocabularies: dict[str, Vocabulary] | None = None,
) -> Findings:
    dates = DateFinder(reading, dictionary)
    proposals = propose_fields(reading, dictionary, dates, site=site, model=model, vocabularies=vocabularies)
    name = reading.document.meta.get(NAME_META, "")[:MAX_LENGTH]
    if name:
        proposals = _with_headed_dates(proposals, dates)
    year = dates.context.event_year or dates.context.stated_year
    name = name or find_name(reading, dictionary, dates.context)
    return Findings(
        name=name,
        year=year,
        called_off=find_called_off(reading, dictionary, dates.context.stated_year, name),
        fields=with_news(choose(proposals, dictionary), reading, dictionary, dates.context),
        title=reading.document.title[:300],
    )


def _with_headed_dates(proposals: list[Field], dates: DateFinder) -> list[Field]:
    """On a row's page, a cell's only date is what its head says. The model, trained on whole pages, has no say."""
    document, dictionary, context = dates.document, dates.dictionary, dates.context
    by_row = defaultdict(list)
    for pair in dates.reading.pairs:
        if (cell := document.block_at(pair.mention.span.start).node).tag == "td" and cell.parent:
            by_row[cell.parent].append(pair)
    headed = [
        (entry, head, pairs[0])
        for row, pairs in by_row.items()
        if len(pairs) == 1 and (head := row.children[0].span).end < pairs[0].mention.span.start
        if (entry := dictionary.match(document.folded_of(head), [Kind.DATE]))
    ]
    fields: dict[str, Field] = {}
    # The headline date comes first, because the others take their year from it.
    for entry, head, pair in sorted(headed, key=lambda each: each[0].role != Role.HEADLINE):
        is_event = entry.role == Role.HEADLINE
        if entry.role in (Role.MAIN, Role.HEADLINE) and (value := context.value(pair, head, is_event=is_event)):
            field = field_at(document, entry.key, pair.mention.span, head, value=value, confidence=_HEADED)
            field.text = " ".join(document.unstruck_of(pair.mention.span).split())
            fields.setdefault(entry.key, field)
            context = replace(context, event=(value.start, value.last_day)) if is_event else context
    # Two heads of one attribute are rounds, which the finder has told apart.
    keys = [entry.key for entry, _, _ in headed]
    rounds = {field.attribute for field in proposals if field.round and keys.count(field.attribute) > 1}
    fields = {key: field for key, field in fields.items() if key not in rounds}
    owners = {pair.mention.span: entry.key for entry, _, pair in headed}
    kept = (f for f in proposals if not f.span or owners.get(f.span, f.attribute) == f.attribute)
    return [*fields.values(), *(f for f in kept if f.attribute not in fields or f.origin == Origin.LEARNER)]
