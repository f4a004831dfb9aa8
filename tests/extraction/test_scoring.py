"""The model beside a curator's edits, and the choice of a page's dates together."""

import subprocess
import sys
from dataclasses import replace

import pytest

from extraction.fields.field import DOUBT_BELOW
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.values.kinds import Kind
from tests.support import days_in, fields_in, starter

LIST = "<ul><li>Abstract deadline: 1 March 2027<li>Paper deadline: 5 March 2027<li>Notification: 1 May 2027</ul>"


def edited(key, **changes):
    entries = [replace(entry, **changes) if entry.key == key else entry for entry in starter().entries]
    return Dictionary(entries, starter().scorers)


def test_the_weights_were_trained_with_the_starters_cues():
    assert starter().curated.entries == []


def test_a_page_is_read_without_scikit_learn():
    code = "import sys, portal.store.reader; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("changes", [{"names": ("Lantern day",), "claimed": ("Lantern day",)}, {"cues": ("lantern",)}])
def test_a_curators_name_or_cue_wins_at_once(changes):
    body = "<p>Lantern day: 9 June 2027<p>Camera-ready: 2 June 2027"
    (field,) = fields_in(body, "camera_ready", dictionary=edited("camera_ready", **changes))
    assert (field.text, field.confidence >= DOUBT_BELOW) == ("9 June 2027", True)


def test_a_curators_name_is_taken_from_the_model():
    dictionary = edited("response_period", names=("Notification",), claimed=("Notification",))
    assert days_in(LIST, "notification", dictionary=dictionary) == []
    assert days_in(LIST, "response_period", dictionary=dictionary) == ["2027-05-01"]


def test_the_model_brings_back_no_refused_name():
    dictionary = edited("notification", names=(), refused=("Notification",))
    assert days_in(LIST, "notification", dictionary=dictionary) == []


def test_a_disabled_attributes_date_goes_to_no_other():
    dictionary = edited("abstract_deadline", enabled=False)
    assert days_in(LIST, "abstract_deadline", dictionary=dictionary) == []
    assert days_in(LIST, dictionary=dictionary) == ["2027-03-05"]


def test_the_model_fills_the_survivor_of_a_merge():
    entries = [
        replace(entry, key="verdict", aliases=("notification",)) if entry.key == "notification" else entry
        for entry in starter().entries
    ]
    dictionary = Dictionary(entries, starter().scorers)
    (field,) = fields_in(LIST, "verdict", dictionary=dictionary)
    assert field.confidence == fields_in(LIST, "notification")[0].confidence


def test_the_starter_still_reads_with_no_model():
    assert days_in(LIST, dictionary=Dictionary(starter().entries)) == ["2027-03-05"]


def test_spans_are_the_themes_own():
    period = Entry("period", Kind.DATE, Role.HEADLINE, ("Period",))
    end = Entry("end", Kind.DATE, Role.MAIN, ("End of support",))
    body = "<p>Period: 1 March - 30 May 2027<p>End of support: 1 June 2030"
    assert days_in(body, "period", dictionary=Dictionary([period, end])) == ["2027-05-30"]
    assert days_in(body, "end", dictionary=Dictionary([period, end])) == ["2030-06-01"]
    assert days_in(body, "period", dictionary=Dictionary([replace(period, longest_days=21), end])) == []
    assert days_in(body, "end", dictionary=Dictionary([period, replace(end, within_days=550)])) == []


def test_the_themes_order_decides_between_equals():
    stages = [Entry(key, Kind.DATE, Role.MAIN, (key,), stage=stage) for stage, key in enumerate(("closes", "results"))]
    body = "<p>Results: 1 February 2027<p>Closes: 5 March 2027<p>Results: 1 May 2027"
    assert days_in(body, "results", dictionary=Dictionary(stages)) == ["2027-05-01"]


@pytest.mark.parametrize(("weekday", "is_doubtful"), [("Friday", False), ("Monday", True)])
def test_a_weekday_that_does_not_fit_is_a_doubt(weekday, is_doubtful):
    (field,) = fields_in(f"<p>Paper deadline: {weekday} 5 March 2027", "paper_deadline")
    assert (field.confidence < DOUBT_BELOW) == is_doubtful


def test_a_tracks_dates_keep_its_name():
    body = f"{LIST}<h2>Short papers</h2><p>Submission deadline: 9 June 2027<h2>Demos</h2><p>Deadline: 2 July 2027"
    assert [(field.round, field.text) for field in fields_in(body, "other_dates")] == [
        ("Short papers", "9 June 2027"),
        ("Demos", "2 July 2027"),
    ]


def test_a_monthly_deadline_is_a_round_a_month():
    body = "<p>Paper deadline: the 1st of each month, from 1 March 2027 to 1 May 2027"
    assert days_in(body) == ["2027-03-01", "2027-04-01", "2027-05-01"]


def test_an_extension_in_a_row_of_its_own():
    rows = "<tr><td>Abstracts due<td>1 March 2027<tr><td>Extended deadline<td>8 March 2027"
    assert days_in(f"<table>{rows}</table>", "abstract_deadline") == ["2027-03-08"]


def test_a_meeting_that_is_put_off_has_no_days():
    assert days_in("<p>Conference: 3-5 May 2027 (postponed until further notice)", "event_dates") == []
