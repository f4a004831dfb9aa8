import json
from dataclasses import FrozenInstanceError, fields
from datetime import date

import pytest

from extraction.fields.dates import date_in_context
from extraction.fields.field import Field, Origin
from extraction.fields.findings import read_findings
from extraction.labels.candidates import find_candidates
from extraction.labels.dictionary import Dictionary, Entry
from extraction.learn.units import find_units
from extraction.page.document import Span
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind
from tests.support import find_fields, reading_of, starter

# The event's days are joined into one range, and the deadline takes its year from them.
PAGE = (
    "<title>MapConf 2026</title><h1>MapConf 2026</h1><p>Paper deadline: <s>1 November</s> 20 November"
    "<h2>Venue</h2><p>Kobe, Japan<h2>Conference dates</h2><p>3 March 2027<br>4 March 2027"
)
PLAIN = Dictionary([Entry("when", Kind.DATE, names=("Conference dates", "Paper deadline"))])


@pytest.mark.parametrize("first", [starter(), PLAIN])
@pytest.mark.parametrize("second", [starter(), PLAIN])
def test_a_second_search_finds_what_a_first_would(first, second):
    reading = reading_of(PAGE)
    find_fields(reading, first)
    assert find_fields(reading, second) == find_fields(reading_of(PAGE), second) != []
    assert read_findings(reading, second) == read_findings(reading_of(PAGE), second)


def test_candidates_and_units_are_the_same_after_a_search():
    reading = reading_of(PAGE)
    before = find_candidates(reading), find_units(reading, "site")
    find_fields(reading, starter())
    assert (find_candidates(reading), find_units(reading, "site")) == before


def test_a_reading_and_its_parts_are_frozen():
    reading = reading_of(PAGE)
    pair = reading.pairs[0]
    parts = (reading.document, reading.outline, reading.labels[0], reading.date_context)
    for part in (reading, *parts, pair, pair.mention, pair.mention.written):
        with pytest.raises(FrozenInstanceError):
            setattr(part, fields(part)[0].name, None)
    with pytest.raises(FrozenInstanceError):
        reading.pairs = ()
    sequences = reading.pairs, reading.labels, reading.outline.labels, pair.near, pair.above, pair.mention.replaced
    assert set(map(type, sequences)) == {tuple}


def test_the_year_is_the_events_or_else_the_titles():
    found = read_findings(reading_of(PAGE), starter())
    assert (found.name, found.year, found.title) == ("MapConf 2026", 2027, "MapConf 2026")
    assert read_findings(reading_of(PAGE), PLAIN).year == 2026


def test_a_date_in_context_takes_its_year_and_range_from_the_event():
    reading = reading_of(PAGE)
    deadline, event, _ = reading.pairs
    assert date_in_context(reading, starter(), deadline, deadline.own)[0].start == date(2026, 11, 20)
    value, words = date_in_context(reading, starter(), event, None)
    assert value == DateValue(date(2027, 3, 3), date(2027, 3, 4))
    assert reading.document.words_of(words) == "3 March 2027\n4 March 2027"


def test_fields_come_back_from_json():
    for field in (*find_fields(reading_of(PAGE), starter()), Field("topics", "Maps", origin=Origin.SCHEMA_ORG)):
        again = Field.from_json(json.loads(json.dumps(field.to_json())))
        assert again == field
        assert again.origin is field.origin
        assert all(isinstance(span, Span) for span in filter(None, (again.span, *again.label_spans)))
