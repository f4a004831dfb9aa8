"""What a page contradicts is doubtful, however well it is worded. What a curator says overrules the weights."""

from dataclasses import replace

import pytest

from extraction.fields.field import DOUBT_BELOW
from extraction.labels.dictionary import Dictionary, Entry
from tests.support import days_in, fields_in, starter

BANNER = "<p>14-16 September 2027, Lisbon, Portugal<h2>Important Dates</h2>"


def is_sure(body, attribute="paper_deadline", **options):
    (field,) = fields_in(BANNER + body, attribute, **options)
    return field.confidence >= DOUBT_BELOW


def edited(key, *more, **changes):
    entries = (replace(entry, **changes) if entry.key == key else entry for entry in starter().entries)
    return Dictionary([*entries, *more], starter().scorers)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>Paper deadline: 3 March 2027<p>Notification: 5 May 2027", True),
        ("<p>Paper deadline: 3 December 2027<p>Notification: 5 May 2027", False),
        ("<p>Paper deadline: 3 June 2027<p>Notification: 5 May 2026", False),
        ("<p>Paper deadline: Monday 3 March 2027", False),
        ("<p>Paper deadline: 1 March 2027<h2>Submission</h2><p>Paper deadline: 8 March 2027", False),
        ("<p>発表申込締切：2027年3月3日<p>採否通知：2027年4月5日<p>原稿締切：2027年6月7日", True),
    ],
)
def test_a_contradicted_deadline_is_doubtful(body, expected):
    assert is_sure(body) is expected


@pytest.mark.parametrize(
    "body",
    [
        "<p>Paper deadline: <s>1 March 2027</s><p>Paper deadline: 30 April 2027",
        "<p>Paper submission deadline: 1 March 2027<p>Extended paper submission deadline: 30 April 2027",
        "<h3>Posters</h3><p>Paper deadline: 10 May 2027<h3>Main track</h3><p>Paper deadline: 30 April 2027",
    ],
)
def test_the_date_that_stands_first_need_not_win(body):
    assert days_in(BANNER + body) == ["2027-04-30"]


@pytest.mark.parametrize(
    "body",
    [
        "<p>Venue: to be announced<p>MapConf 2026 was held in Sydney, Australia.",
        "<p>Guest editor: B. Poe (Kyoto, Japan)<p>Submission deadline: 31 October 2027",
    ],
)
def test_a_town_that_is_not_the_venue(body):
    assert [field.value for field in fields_in(body, "venue") if field.value] == []


def test_a_word_that_a_curator_excludes_is_not_guessed_either():
    body = BANNER + "<p>Paper deadline: 10 March 2027<p>Ethics decision: 5 April 2027"
    cues = tuple(f"{cue} + -ethics" for cue in starter().by_key["notification"].cues)
    assert days_in(body, "notification") == ["2027-04-05"]
    assert days_in(body, "notification", dictionary=edited("notification", cues=cues, sentence_cues=())) == []


def test_a_name_given_to_a_text_attribute_names_no_deadline():
    body, name = BANNER + "<p>Final call for manuscripts: 3 March 2027", "Final call for manuscripts"
    assert days_in(body) == ["2027-03-03"]
    assert days_in(body, dictionary=edited("", Entry("motto", names=(name,), claimed=(name,)))) == []
