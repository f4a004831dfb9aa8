"""The way into extraction: all that a theme's dictionary and learners find on one page."""

from dataclasses import dataclass

from extraction.fields.called_off import CalledOff, find_called_off
from extraction.fields.choice import choose, propose_fields
from extraction.fields.dates import DateFinder
from extraction.fields.field import Field
from extraction.fields.grown import Vocabulary
from extraction.fields.names import find_name
from extraction.labels.dictionary import Dictionary
from extraction.labels.reading import Reading
from extraction.learn.model import Model


@dataclass(frozen=True)
class Findings:
    name: str
    year: int | None
    """The year in which the event starts; failing that, the year that the page states."""
    fields: list[Field]
    title: str
    called_off: CalledOff | None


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
    year = dates.context.event_year or dates.context.stated_year
    return Findings(
        name=find_name(reading, dictionary, dates.context),
        year=year,
        called_off=find_called_off(reading, dictionary, dates.context.stated_year),
        fields=choose(proposals, dictionary),
        title=reading.document.title[:300],
    )
