import pytest

from attrdict.entries import entries_of
from attrdict.themes import open_theme
from extraction.labels.dictionary import Dictionary
from tests.support import days_in, fields_in

pytestmark = pytest.mark.django_db

ENGLISH = """
<h2>Key dates</h2><table>
<tr><td>Call opens<td>1 March 2027<tr><td>Applicant webinar<td>15 March 2027
<tr><td>Letters of intent due<td>2 April 2027<tr><td>Full proposals due<td>14 May 2027
<tr><td>Awards announced<td>20 August 2027<tr><td>Projects start<td>1 October 2027
<tr><td>Final report due<td>30 November 2029</table>
<p><b>Maximum grant size:</b> $50,000<p><b>Total budget:</b> $400,000<p><b>Project duration:</b> 24 months
<h2>Who can apply</h2><p>Staff of any public museum.
<h2>Priority areas</h2><ul><li>Tide tables<li>Harbour maps<li>Lighthouse logs</ul>
<h2>Contact</h2><p>Write to the grants office.
"""
JAPANESE = """
<h2>1. 助成対象分野</h2><ul><li>潮汐の観測<li>港の古地図<li>灯台の記録</ul>
<h2>2. 応募資格</h2><p>国内の博物館に勤める方。
<h2>3. 助成金額</h2><p>1件あたり300万円以内
<h2>4. 助成期間</h2><p>2027年10月1日～2029年9月30日
<h2>5. 日程</h2><table>
<tr><td>公募開始<td>2027年3月1日<tr><td>公募説明会<td>2027年3月15日<tr><td>学内締切<td>2027年5月7日
<tr><td>申請書提出期限<td>令和9年5月14日（金）必着<tr><td>選考結果の通知<td>2027年8月20日</table>
<h2>6. お問い合わせ先</h2><p>みなと財団 助成係
"""


@pytest.fixture
def grants():
    return {"dictionary": Dictionary(entries_of(open_theme("grants").attributes.all())), "title": "Harbour Fund 2027"}


@pytest.mark.parametrize("page", [ENGLISH, JAPANESE], ids=["en", "ja"])
def test_a_calls_dates_are_told_from_its_briefing_and_reports(grants, page):
    days = [days_in(page, key, **grants) for key in ("opening", "deadline", "notification")]
    assert days == [["2027-03-01"], ["2027-05-14"], ["2027-08-20"]]


@pytest.mark.parametrize(
    ("page", "amount", "words"),
    [
        (ENGLISH, 50_000, ["24 months", "public museum", "Lighthouse logs", "grants office"]),
        (JAPANESE, 3_000_000, ["2029年9月30日", "博物館", "灯台の記録", "助成係"]),
    ],
    ids=["en", "ja"],
)
def test_a_calls_terms_are_read(grants, page, amount, words):
    assert [field.value.amount for field in fields_in(page, "amount", **grants)] == [amount]
    for key, expected in zip(("period", "eligibility", "fields", "contact"), words, strict=True):
        assert expected in fields_in(page, key, **grants)[0].text


def test_a_letter_of_intent_is_a_deadline_of_its_own(grants):
    assert days_in(ENGLISH, "preliminary_deadline", **grants) == ["2027-04-02"]
    assert grants["dictionary"].deadline_keys == ["preliminary_deadline", "deadline"]


@pytest.mark.parametrize(
    "wording",
    [
        "Closing date: 14 May 2027",
        "Application window: 1 March - 14 May 2027",
        "Applications must be received by 14 May 2027.",
        "募集期間：2027年3月1日～5月14日",
        "申請受付期間：2027年3月1日（月）～2027年5月14日（金）",
        "応募書類は2027年5月14日までに提出してください。",
    ],
)
def test_wordings_of_the_deadline(grants, wording):
    assert days_in(f"<p>{wording}", "deadline", **grants) == ["2027-05-14"]


@pytest.mark.parametrize(
    "wording",
    [
        "Funding period: 1 October 2027 - 30 September 2028",
        "Progress report deadline: 14 May 2027",
        "研究期間：2027年10月1日～2028年9月30日",
        "成果報告書は2027年5月14日までに提出してください。",
    ],
)
def test_what_follows_an_award_is_no_deadline(grants, wording):
    assert days_in(f"<p>{wording}", "deadline", **grants) == []
