import pytest

from attrdict.entries import entries_of
from attrdict.themes import open_theme
from extraction.fields.field import DOUBT_BELOW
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
        "Forms must reach the office no later than 14 May 2027.",
        "財団締切：2027年5月14日",
        "申請書の提出：2027年3月1日～5月14日",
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


@pytest.mark.parametrize(
    ("page", "text", "amount", "total"),
    [
        ("<p>We make awards of up to $25,000, for a year.", "up to $25,000", 25_000, None),
        ("<p>A total of £1.2 million is set aside. Each grant is worth £80k.", "£80k", 80_000, 1_200_000),
        ("<p>We will commit up to €900,000 to this call.", None, None, 900_000),
        ("<p>Grants range between $2,000 and $8,000.", "between $2,000 and $8,000", 8_000, None),
        ("<h2>Funding</h2><p>The total is $90,000, with up to $9,000 per project.", "up to $9,000", 9_000, 90_000),
        ("<p>Total budget: up to $90,000 ($9,000 each)", "$9,000", 9_000, 90_000),
        ("<p>Fellows receive <s>$700</s> $900 a month.", "$900 a month", 900, None),
        ("<p>The application fee is $40. We support 12 people.", None, None, None),
        ("<p>助成金額：総額1億5,000万円（1件あたり上限150万円）", "上限150万円", 1_500_000, 150_000_000),
        ("<div>助成額</div><div>30〜200万円</div>", "30〜200万円", 2_000_000, None),
        ("<p>1件の支援は1,500千円以内とします。", "1,500千円以内", 1_500_000, None),
    ],
)
def test_one_award_is_told_from_the_total(grants, page, text, amount, total):
    assert [(f.text, f.value.amount) for f in fields_in(page, "amount", **grants)] == [(text, amount)] * bool(text)
    assert [f.value.amount for f in fields_in(page, "total_budget", **grants)] == [total] * bool(total)


@pytest.mark.parametrize(
    ("title", "page", "funder"),
    [
        ("Tides", "<p>The Harbour Trust (HT) invites proposals from any University of Leith unit.", "Harbour Trust"),
        ("Tides", "<p>Work at Leith University is funded by the Tidewatch.", "Tidewatch"),
        ("Call for Proposals for the Harbour Foundation Small Grants", "<p>Apply now.", "Harbour Foundation"),
        ("Harbour Foundation", "<p>Funder: Port of Leith", "Port of Leith"),
        ("Tides", "<p>Our Foundation is small. The Council meets in May.", None),
        ("研究助成｜公益財団法人みなと海洋財団", "<p>応募をお待ちします。", "公益財団法人みなと海洋財団"),
        ("灯台記念基金の募集", "<p>このたび日本潮汐学会では、助成を行います。", "日本潮汐学会"),
        ("研究助成", "<p>当財団は、国際学会での発表を助成します。", None),
    ],
)
def test_the_funder_is_named_by_a_sentence_or_the_title(grants, title, page, funder):
    found = fields_in(page, "funder", title, grants["dictionary"])
    assert [field.text for field in found] == [funder] * bool(funder)


@pytest.mark.parametrize(
    ("page", "is_sure"),
    [
        ("<p>Application deadline: 14 May 2027", True),
        ("<p>Round 1 deadline: 14 May 2027<p>Round 2 deadline: 14 October 2027", True),
        ("<p>Deadline: <s>1 May 2027</s> 14 May 2027", True),
        ("<p>Applications are due by 2 April 2027.<p>Deadline: 14 May 2027", False),
        ("<p>14 May 2027 - New Federal Guidance on Application Forms and Due Dates Policy", False),
    ],
)
def test_a_deadline_with_a_rival_or_weak_words_is_doubtful(grants, page, is_sure):
    assert {field.confidence >= DOUBT_BELOW for field in fields_in(page, "deadline", **grants)} == {is_sure}


@pytest.mark.parametrize("heading", ["Related grants", "その他の公募"])
def test_another_calls_deadline_is_left_out(grants, heading):
    page = f"<h2>Dates</h2><p>Closing date: 14 May 2027<h2>{heading}</h2><p>Deadline: 2 June 2027"
    [field] = fields_in(page, "deadline", **grants)
    assert (field.text, field.confidence >= DOUBT_BELOW) == ("14 May 2027", True)


def test_an_internal_deadline_is_not_the_real_one(grants):
    assert days_in(JAPANESE, "internal_deadline", **grants) == ["2027-05-07"]
