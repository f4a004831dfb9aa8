"""The rules that decide between proposals, whichever finder made them."""

from datetime import date

from extraction.fields.choice import choose
from extraction.fields.field import DOUBT_BELOW, Field, Origin
from extraction.fields.proposal import Proposal
from extraction.labels.dictionary import Entry, Role
from extraction.page.document import Span
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind

CLOSES = Entry("closes", Kind.DATE, Role.MAIN, stage=1)
RESULTS = Entry("results", Kind.DATE, Role.MAIN, stage=2)
OTHER = Entry("other", Kind.DATE, Role.SIDE)


def march(day, entry=CLOSES, *, confidence=0.9, label=None, round_name="", origin=Origin.LABEL, **options):
    value, span, labels = (
        DateValue(date(2027, 3, day)),
        Span(day * 10 + 5, day * 10 + 9),
        [Span(day * 10, day * 10 + 4)],
    )
    field = Field(
        entry.key, f"{day} March", value, span, label, labels if label else [], origin, confidence, round_name
    )
    return Proposal(entry, field, **options)


def days(*proposals):
    return [(each.entry.key, each.day.day) for each in choose(proposals)]


def test_with_no_evidence_the_finders_confidence_decides():
    (chosen,) = choose([march(1, confidence=0.7), march(2, confidence=0.8)])
    assert (chosen.day.day, chosen.confidence) == (2, 0.8)
    assert days(march(1, confidence=0.4)) == []


def test_a_proposal_takes_the_day_and_label_of_the_one_it_replaces():
    old = march(5, label="Closes")
    (chosen,) = choose([old, march(19, confidence=0.6, replaces=[old]), march(5, OTHER, is_spare=True)])
    field = chosen.to_field()
    assert (field.text, field.label, field.value.replaces) == ("19 March", "Closes", (date(2027, 3, 5),))


def test_a_sure_learner_comes_before_a_curators_name_and_that_before_the_score():
    scored, curated = march(1, confidence=0.99), march(2, confidence=0.6, overrules=True)
    assert days(scored, curated) == [("closes", 2)]
    assert days(scored, curated, march(3, confidence=0.95, origin=Origin.LEARNER)) == [("closes", 3)]


def test_each_round_has_a_value_and_a_date_with_no_round_has_none():
    rounds = march(9, round_name="Round 2"), march(1, round_name="Round 1"), march(2, round_name="first round")
    assert days(march(5, confidence=0.99), *rounds) == [("closes", 1), ("closes", 9)]


def test_a_spare_is_kept_only_where_its_date_lost():
    spares = (march(day, OTHER, is_spare=True) for day in (1, 2))
    assert days(march(1), march(2, confidence=0.8), *spares) == [("closes", 1), ("other", 2)]


def test_dates_out_of_order_are_doubtful():
    assert [each.confidence < DOUBT_BELOW for each in choose([march(9), march(1, RESULTS)])] == [True, True]
