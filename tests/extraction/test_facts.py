import pytest

from extraction.fields.field import DOUBT_BELOW
from extraction.fields.findings import read_findings
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.values.kinds import Kind, read_value, value_from_json
from tests.support import fields_in, reading_of, starter


def said(body, key, **options):
    """The value in short, with a question mark if it is in doubt."""
    for field in fields_in(f"<p>{body}", key, **options):
        if value := field.value:
            qualifier = getattr(value, "qualifier", None)
            words = getattr(value, "name", None) or f"{value.amount} {qualifier.name if qualifier else ''}".strip()
            return words + "?" * (field.confidence < DOUBT_BELOW)
    return None


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("Papers may have up to eight (8) pages, plus unlimited pages of references.", "8 + refs"),
        ("Papers must not exceed 12 pages, including references.", "12 incl. refs"),
        ("Papers must not exceed 12 pages, not including references.", "12 + refs"),
        ("Papers must not exceed 12 pages, not including appendices but including references.", "12 incl. refs"),
        ("Papers must not exceed 12 pages, including references but not including appendices.", "12 incl. refs"),
        ("Papers must not exceed 12 pages, including appendices but not including references.", "12 + refs"),
        ("Papers must not exceed 12 pages, including appendices but not references.", "12"),
        ("Papers must not exceed 12 pages. References are needed but do not count.", "12 + refs"),
        ("Papers are limited to fourteen pages. References do not count.", "14 + refs"),
        ("Send short papers (up to 4 pages) or full papers (up to 10 pages).", "10"),
        ("Final versions may have 9 pages. Submissions are limited to 8 pages.", "8"),
        ("Papers are limited to 8 pages.<p>Papers are limited to 6 pages.", "8?"),
        ("Papers are limited to <s>6 pages</s> 7 pages.", "7"),
        ("Abstracts are limited to 2 pages.", "2?"),
        ("Papers must have at least 6 pages.", None),
        ("<b>Length:</b> 300 words", None),
        ("<b>Page limit:</b> 6", "6"),
        ("原稿は6ページ以内（参考文献を除く）とします。", "6 + refs"),
    ],
)
def test_page_limit(body, wanted):
    assert said(body, "page_limit") == wanted


@pytest.mark.parametrize(
    ("key", "body", "wanted"),
    [
        ("anonymity", "Reviewing is double-anonymous.", "double-blind"),
        ("anonymity", "Reviewing is not double-blind.", "single-blind"),
        ("anonymity", "Submissions must be anonymized.", "double-blind"),
        ("anonymity", "Submissions should not be anonymized.", "single-blind"),
        ("anonymity", "Reviewing is double-blind.<p>Reviewing is single-blind.", "double-blind?"),
        ("anonymity", "We welcome work on privacy and anonymity.", None),
        ("anonymity", "査読はダブルブラインドで行います。", "double-blind"),
        ("submission_system", "Submit <a href='https://maps27.hotcrp.com/'>here</a>.", "HotCRP"),
        ("submission_system", "See <a href='https://openreview.net/forum?id=1'>this paper</a>.", None),
        ("submission_system", "We study clusters of PCs.", None),
        ("archival", "Accepted papers will appear in the proceedings.", "yes"),
        ("archival", "The workshop is non-archival.", "no"),
        ("archival", "Authors may opt out of the proceedings.", "either"),
        ("archival", "Non-archival papers do not count as prior publications.", None),
        ("archival", "採録論文は論文集に収録し、公開します。", "yes"),
        ("anonymity", "Please anonymize everything.", "double-blind"),
        ("archival", "Use the proceedings template.", None),
        ("student_fee", "Fees: $300 (regular), $150 (students), $120 (student members).", "120"),
        ("student_fee", "参加費は一般4,000円、学生無料です。", "0"),
        ("student_fee", "Registration is open. Student travel grants of $500 are offered.", None),
        (
            "student_fee",
            "Fees<table><tr><td><td>Early<td>Late<tr><td>Student<td>€90<td>€80<tr><td>Guest<td>€50<td>€60</table>",
            "80",
        ),
        ("word_limit", "<b>Length:</b> 300 words", "300"),
    ],
)
def test_other_facts(key, body, wanted):
    assert said(body, key) == wanted


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("3rd Workshop on Maps at the Web Conference", "workshop"),
        ("International Symposium on Maps 2027", "conference"),
        ("第3回 地図研究会", "研究会"),
        ("Journal of Maps: Special Issue on Sea Charts", "journal issue"),
        ("MapFest 2027", None),
    ],
)
def test_the_name_tells_the_kind_of_venue(title, kind):
    assert said("Welcome.", "venue_kind", title=title) == kind


@pytest.mark.parametrize(
    ("page", "name"),
    [
        (
            "<title>Call for Papers</title><p>Transactions on Maps — News<h1>Special Issue on Sea Charts</h1>",
            "Transactions on Maps: Special Issue on Sea Charts",
        ),
        (
            "<title>Special Issue on Sea Charts | Map Letters</title><h1>Special Issue on Sea Charts</h1>",
            "Map Letters: Special Issue on Sea Charts",
        ),
        (
            "<h1>Special Issue on Sea Charts</h1><p>The Journal of Maps is pleased to invite papers.",
            "Journal of Maps: Special Issue on Sea Charts",
        ),
        (
            "<h1>「海の地図」特集 論文募集</h1><p>地図学会論文誌では特集を企画しました。",
            "地図学会論文誌: 「海の地図」特集",
        ),
        ("<title>MapConf 2027</title><h1>MapConf 2027</h1><h2>Special issue</h2><p>Journal of Maps", "MapConf 2027"),
    ],
)
def test_a_special_issue_is_named_by_its_journal_and_title(page, name):
    assert read_findings(reading_of(page), starter()).name == name


def test_a_curator_makes_a_fact_of_another_subject():
    cues = ('-: "neighbour"', "gas?: flame", "* + cook")
    entry = Entry("stove", Kind.CHOICE, Role.SINGLE, sentence_cues=cues, choices=("gas", "electric: induction"))
    own = {"dictionary": Dictionary([entry])}
    assert said("Our neighbour cooks with gas. We cook by induction.", "stove", **own) == "electric"
    assert said("Mind the flame.", "stove", **own) == "gas?"


def test_a_typed_amount_keeps_its_qualifier():
    value = read_value(Kind.QUANTITY, "9 pages + refs", starter().by_key["page_limit"].choices)
    assert (value.amount, value.qualifier.name) == (9, "+ refs")
    assert value_from_json(value.to_json()) == value


@pytest.mark.parametrize(
    ("key", "body"),
    [
        ("submission_system", "Submissions will not be handled through EasyChair."),
        ("anonymity", "査読はダブルブラインドでは行いません。"),
        ("anonymity", "In 2026, reviewing was double-blind."),
        ("page_limit", "Page limit: TBA (8 pages in 2026)"),
    ],
)
def test_a_denied_or_past_fact_is_not_sure(key, body):
    assert not [field for field in fields_in(f"<p>{body}", key) if field.value and field.confidence >= DOUBT_BELOW]
