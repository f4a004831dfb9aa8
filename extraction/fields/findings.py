"""The way into extraction: all that a theme's dictionary and learners find on one page."""

from dataclasses import dataclass
from datetime import datetime

from extraction.fields.called_off import CalledOff, find_called_off
from extraction.fields.choice import choose
from extraction.fields.dates import DateFinder
from extraction.fields.field import LEAST_CONFIDENCE, Field
from extraction.fields.grown import Vocabulary, grown_fields
from extraction.fields.in_sentences import with_sentence_fields
from extraction.fields.labelled import known_labels, labelled_fields, slot_fields
from extraction.fields.lists import list_fields
from extraction.fields.names import MAX_LENGTH, find_name
from extraction.fields.news import with_news
from extraction.fields.places import place_proposals
from extraction.fields.proposal import Proposal
from extraction.fields.schema_org import schema_fields
from extraction.fields.taught import taught_fields
from extraction.fields.weighed import with_weighed_fields
from extraction.labels.dictionary import Dictionary, Role
from extraction.labels.reading import Reading
from extraction.learn.model import Model

NAME_META = "myportal:name"
"""The <meta> that gives the name of a page which was written from one row of a list."""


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
    name = reading.document.meta.get(NAME_META, "")[:MAX_LENGTH]
    dates = DateFinder(reading, dictionary, is_row=bool(name))
    learned = [
        *slot_fields(reading, dictionary, dates.context, site),
        *(taught_fields(reading, dictionary, dates.context, model, site) if model else ()),
        *(grown_fields(reading, dictionary, vocabularies) if vocabularies else ()),
    ]
    name = name or find_name(reading, dictionary, dates.context)
    chosen = [each.to_field() for each in choose(propose(dates, learned, name))]
    fields = with_news(chosen, name, reading, dictionary, dates.context)
    starts = {field.attribute: field.position for field in sorted(fields, key=lambda field: -field.position)}
    return Findings(
        name=name,
        year=dates.context.event_year or dates.context.stated_year,
        called_off=find_called_off(reading, dictionary, dates.context.stated_year, name),
        fields=sorted(fields, key=lambda field: (starts[field.attribute], field.attribute)),
        title=reading.document.title[:300],
    )


def propose(dates: DateFinder, learned: list[Field], name: str = "") -> list[Proposal]:
    """Everything that the finders propose, rivals included, and the learners' fields as proposals too."""
    reading, dictionary, dated = dates.reading, dates.dictionary, dates.proposals()
    known = known_labels(reading, dictionary)
    likely = [each for each in dated if each.best.confidence >= LEAST_CONFIDENCE]
    taken = [span for each in likely for field in (each.best, *each.mentions) for span in field.label_spans]
    labelled = with_sentence_fields(reading, dictionary, labelled_fields(reading, dictionary, known, taken))
    labelled = with_weighed_fields(reading, dictionary, labelled, name)
    stated = [
        *(field for field in labelled if dictionary.by_key[field.attribute].role != Role.LIST),
        *schema_fields(reading.document, dictionary),
    ]
    places = list(place_proposals(dates, stated))
    used = {id(field) for proposal in places for field in proposal.mentions}
    lists = list_fields(reading, dictionary, known, [each.best.span for each in likely if each.best.span])
    plain = (field for field in (*stated, *lists, *learned) if id(field) not in used)
    return [*dated, *places, *(Proposal(dictionary.by_key[field.attribute], field) for field in plain)]
