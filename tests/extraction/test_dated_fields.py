"""One test for each way that pages pair a label with a date."""

import pytest

from tests.support import days_in, fields_in, find_fields, reading_of, starter

MARCH, MAY = ["2027-03-05"], ["2027-05-01"]


@pytest.mark.parametrize(
    "body",
    [
        "<p>Papers due: 5 March 2027<br>Notification: 1 May 2027",
        "<p>Papers due (8 pages): 5 March 2027; Decisions: 1 May 2027",
        "<pre>Paper deadline ..... 5 March 2027\nNotification ....... 1 May 2027</pre>",
        "<ul><li>5 March 2027 – Paper deadline<li>1 May 2027 – Notification</ul>",
        "<dl><dt>Paper deadline<dd>5 March 2027<dt>Notification<dd>1 May 2027</dl>",
        "<dl><dt>5 March 2027<dd>Paper deadline<dt>1 May 2027<dd>Notification</dl>",
        "<table><tr><td>5 March 2027<td>Paper deadline<tr><td>1 May 2027<td>Notification</table>",
        "<table><tr><th>Paper deadline<th>Notification<tr><td>5 March 2027<td>1 May 2027</table>",
        "<table><tr><td>Paper deadline<br>Notification<td>5 March 2027<br>1 May 2027</table>",
        "<table><tr><th>Track<th>Submission<th>Notification<tr><td>Posters<td>9 June 2027<td>1 July 2027<tr><td>Research papers<td>5 March 2027<td>1 May 2027</table>",
        "<table><tr><td rowspan=2>Demos<td>Deadline<td>9 June 2027<tr><td>Notification<td>1 July 2027<tr><td rowspan=2>Papers<td>Deadline<td>5 March 2027<tr><td>Notification<td>1 May 2027</table>",
        "<div><p>5 March 2027<p>Paper deadline</div><div><p>1 May 2027<p>Notification</div>",
        "<h2>Deadlines</h2><h4>5 March 2027</h4><p>Paper deadline</p><h4>1 May 2027</h4><p>Notification</p>",
        "<h4>Paper deadline</h4><p>5 March 2027</p><h4>Notification</h4><p>1 May 2027</p><h4>Camera-ready</h4>",
        "<p>Papers must be submitted by 5 March 2027, and authors will be notified on 1 May 2027.",
        "<h2>Posters</h2><p>Submission deadline: 9 June 2027<h2>Papers</h2><p>Submission deadline: "
        "5 March 2027<p>Notification: 1 May 2027",
        "<p>Submission: opens 1 February 2027, closes 5 March 2027<p>Notification: 1 May 2027",
        "<p>【原稿締切】2027年3月5日<br>【採否通知】2027年5月1日",
        "<p>原稿は2027年3月5日までにご提出ください。採否は2027年5月1日までにお知らせします。",
        "<table><tr><th><th>開始<th>締切<tr><th>論文投稿<td>2027年2月1日<td>2027年3月5日</table><p>採否通知　2027年5月1日",
    ],
)
def test_labels_find_their_own_dates(body):
    assert (days_in(body), days_in(body, "notification")) == (MARCH, MAY)


@pytest.mark.parametrize(
    "value",
    [
        "<s>26 February 2027</s> 5 March 2027",
        "5 March 2027 <del>26 February 2027</del>",
        "<span style='text-decoration:line-through'>February 26</span> March 5, 2027",
        "<s>26 February 2027</s><br>5 March 2027",
        "26 February 2027 → 5 March 2027",
        "26 February 2027, extended to 5 March 2027",
        "extended from February 26 to March 5, 2027",
        "5 March 2027 (was 26 February)",
        "2027年<s>2月26日</s>3月5日",
        "2027年2月26日 3月5日まで延長しました",
    ],
)
def test_an_extension_replaces_the_old_date(value):
    (field,) = fields_in(f"<p>Paper deadline: {value}", "paper_deadline")
    assert (field.value.to_json()["start"], field.value.to_json()["replaces"]) == ("2027-03-05", ["2027-02-26"])


def test_the_day_alone_may_be_struck():
    (field,) = fields_in("<p>Paper deadline: March <s>2</s> 5, 2027", "paper_deadline")
    assert (field.text, field.value.to_json()["replaces"]) == ("March 5, 2027", ["2027-03-02"])


def test_a_struck_line_is_replaced_by_the_next():
    (field,) = fields_in("<p><s>Paper deadline: 26 February 2027</s><p>Paper deadline: 5 March 2027", "paper_deadline")
    assert field.value.to_json()["replaces"] == ["2027-02-26"]


def test_a_strike_with_no_replacement_only_means_that_the_day_has_passed():
    assert days_in("<ul><li><s>Papers due: 5 March 2027</s><li>Decisions: 1 May 2027</ul>") == MARCH


@pytest.mark.parametrize(
    "body",
    [
        "<table><tr><td><th>First cycle<th>Second cycle<tr><td>Submission<td>5 March 2027<td>1 May 2027</table>",
        "<h3>Spring</h3><p>Papers due: 5 March 2027<h3>Summer</h3><p>Papers due: 1 May 2027",
        "<p>Paper deadline: 5 March 2027 (round 1), 1 May 2027 (round 2)",
        "<p>第一次論文締切：2027年3月5日<p>第二次論文締切：2027年5月1日",
    ],
)
def test_every_round_is_a_field(body):
    assert days_in(body) == MARCH + MAY


@pytest.mark.parametrize("text", ["TBA", "to be decided", "31 September 2027", "未定"])
def test_an_undecided_date_keeps_its_text_and_borrows_no_neighbour(text):
    (field,) = fields_in(f"<dl><dt>Paper deadline<dd>{text}<dt>Notification<dd>1 May 2027</dl>", "paper_deadline")
    assert (field.text, field.value) == (text, None)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("mid-April", "2027-04-11", "2027-04-20"),
        ("late February 2027", "2027-02-21", "2027-02-28"),
        ("2027年4月上旬", "2027-04-01", "2027-04-10"),
        ("4月下旬", "2027-04-21", "2027-04-30"),
        ("April 2027", "2027-04-01", "2027-04-30"),
        ("令和10年1月上旬", "2028-01-01", "2028-01-10"),
        ("4月中旬～下旬", "2027-04-11", "2027-04-30"),
        ("late April or early May", "2027-04-21", "2027-05-10"),
    ],
)
def test_part_of_a_month_is_an_approximate_date(text, start, end):
    (field,) = fields_in(f"<dl><dt>Paper deadline<dd>1 February 2027<dt>Notification<dd>{text}</dl>", "notification")
    value = field.value.to_json()
    assert (field.text, value["start"], value["end"], value["approximate"]) == (text, start, end, True)


@pytest.mark.parametrize(
    "text",
    [
        "<s>5 March 2027</s> mid-April 2027",
        "5 March 2027 (extended to mid-April)",
        "<s>2027年3月5日</s> → 4月中旬に延長",
        "3月上旬→4月中旬に延長",
        "1 February 2027 - mid-April 2027",
        "2027年2月1日～4月中旬",
    ],
)
def test_a_deadline_that_ends_approximately_has_no_day(text):
    (field,) = fields_in(f"<p>Paper deadline: {text}<p>Notification: 1 June 2027", "paper_deadline")
    assert (field.value.to_json()["approximate"], str(field.value.end)) == (True, "2027-04-20")


def test_a_day_wins_over_an_approximate_date():
    assert days_in("<p>Paper deadline: early March 2027<p>Paper deadline: 5 March 2027") == MARCH


@pytest.mark.parametrize(
    "body",
    [
        "<p>Submissions open: 5 March 2027",
        "<p>Early registration deadline: 5 March 2027",
        "<p>Workshop proposal deadline: 5 March 2027",
        "<p>Last updated: 5 March 2027",
        f"<p>{'We welcome maps. ' * 9}<p hidden>Paper deadline: 5 March 2027",
        "<h2>Past editions</h2><p>Paper deadline: 5 March 2024<h2>This year</h2><p>Conference: 3 May 2027",
        "<h2>参加申込</h2><p>申込締切：2027年3月5日<p>発表があります",
    ],
)
def test_other_dates_are_no_deadline(body):
    assert days_in(body) + days_in(body, "abstract_deadline") == []


def test_a_proposal_to_speak_is_the_abstract_deadline():
    body = "<p>発表を募集します。<p>応募締切：2027年3月5日"
    assert (days_in(body, "abstract_deadline"), days_in(body)) == (MARCH, [])


def test_abstract_and_paper_on_one_line():
    body = "<p>Abstracts (mandatory): 5 March 2027; Papers: 1 May 2027"
    assert (days_in(body, "abstract_deadline"), days_in(body)) == (MARCH, MAY)


@pytest.mark.parametrize(("other", "days"), [("25/06/2027", MARCH), ("06/25/2027", ["2027-05-03"]), ("06/07/2027", [])])
def test_day_and_month_are_settled_by_the_pages_other_dates(other, days):
    assert days_in(f"<p>Papers due: 05/03/2027<p>Notification: {other}") == days


def test_a_missing_year_comes_from_the_event():
    body = "<p>会期：令和９年１月２０日～２２日<p>論文締切：１１月６日"
    assert days_in(body, title="地図研究会") == ["2026-11-06"]
    assert days_in("<p>Workshop: June 3-4", "event_dates") == ["2027-06-04"]
    assert days_in("<p>Papers due: 5 March", title="MapConf") == []


@pytest.mark.parametrize(
    ("body", "utc"),
    [
        ("<p>Papers due: 5 March 2027", None),
        ("<p>Papers due: 5 March 2027 AoE", "2027-03-06T11:59Z"),
        ("<p>Papers due (AoE): 5 March 2027", "2027-03-06T11:59Z"),
        ("<h2>Important dates (AoE)</h2><p>Papers due: 5 March 2027", "2027-03-06T11:59Z"),
        ("<p>Papers due: 5 March 2027<p>All deadlines are at 17:00 UTC.", "2027-03-05T17:00Z"),
        ("<p>Papers due: 5 March 2027<p>The keynote starts at 9:00 JST.", None),
        ("<p>Papers due: 5 July 2027, 5pm ET", "2027-07-05T21:00Z"),
    ],
)
def test_a_zone_is_taken_from_the_page_and_never_assumed(body, utc):
    assert fields_in(body, "paper_deadline")[0].value.to_json()["utc"] == utc


def test_windows_characters_under_a_shift_jis_label():
    page = "<meta charset=Shift_JIS><p>②原稿締切：2027年3月5日 12:00（日本時間）髙".encode("cp932")
    assert [field.value.to_json()["utc"] for field in find_fields(reading_of(page), starter())] == ["2027-03-05T03:00Z"]


@pytest.mark.parametrize(
    ("news", "listed", "right"),
    [
        ("The paper deadline has been extended to 19 March 2027.", "Paper deadline: 5 March 2027", "2027-03-19"),
        ("論文の投稿締切を2027年3月19日まで延長しました。", "投稿締切: 2027年3月5日", "2027-03-19"),
        ("The paper deadline has been extended to 1 March 2027.", "Paper deadline: 5 March 2027", "2027-03-05"),
        (
            "<h2>News</h2><p>1 March 2027<p>The paper deadline has been extended to 19 March 2027.",
            "Paper deadline: 5 March 2027",
            "2027-03-19",
        ),
        (
            "<h2>Posters</h2><p>The submission deadline has been extended to 19 March 2027.",
            "Paper deadline: 5 March 2027",
            "2027-03-05",
        ),
        ("The poster deadline has been extended to 19 March 2027.", "Paper deadline: 5 March 2027", "2027-03-05"),
    ],
)
def test_an_extension_announced_in_a_sentence_outranks_the_list_that_it_outdates(news, listed, right):
    assert days_in(f"<p>{news}</p><h2>Important Dates</h2><ul><li>{listed}</ul>") == [right]


@pytest.mark.parametrize(
    ("title", "right"),
    [
        ("MapConf 2027, May 30 - Jun 1", ["2027-06-01"]),
        ("地図会議2027（7月16日〜18日）", ["2027-07-18"]),
        ("MapConf 2027 news, May 30", []),
    ],
)
def test_a_range_in_the_title_is_the_event(title, right):
    fields = find_fields(reading_of(f"<title>{title}</title><p>Welcome."), starter())
    assert [field.value.to_json()["end"] for field in fields if field.attribute == "event_dates"] == right


def test_a_number_under_a_dates_label_is_no_undecided_date():
    assert fields_in("<p>Abstract: 300 words at most", "abstract_deadline") == []


@pytest.mark.parametrize(
    ("body", "day"),
    [
        ("<p>Abstracts are due on 15 November 2027. Authors will be notified by 10 January.", "2028-01-10"),
        ("<p>2027年4月吉日<p>採否通知：6月4日", "2027-06-04"),
        (
            "<p>Notification: 20 June<p>Camera-ready: 10 July 2027<aside>Our visit of 6 November 2025</aside>",
            "2027-06-20",
        ),
        ("<p>Notification: 20 June", None),
        ("<p>Conference dates: 14-16 December 2027<p>Notification: 10 January", "2027-01-10"),
        ("<p>Abstracts due: 1 March 2027<p>Papers due: 1 October<p>Notification: 15 February", "2028-02-15"),
    ],
)
def test_a_missing_year_is_the_one_that_the_page_supports(body, day):
    assert days_in(body, "notification", title="MapConf") == ([day] if day else [])


def test_a_second_rounds_abstract_deadline_is_not_also_a_notification():
    body = (
        "<h2>Important Dates</h2><table>"
        "<tr><td>Abstract deadline (Round 1)<td>24 March 2027<tr><td>Paper deadline (Round 1)<td>3 April 2027"
        "<tr><td>Abstract deadline (Round 2)<td>25 August 2027<tr><td>Paper deadline (Round 2)<td>4 September 2027"
        "<tr><td>Conference dates<td>20 December 2027</table>"
    )
    assert (days_in(body, "abstract_deadline"), days_in(body, "notification")) == (["2027-03-24", "2027-08-25"], [])


def test_one_date_is_not_guessed_to_be_two_attributes():
    body = (
        "<p>We invite papers on fog and mist. Please send your work by 03/04/2027."
        " We will meet in Cambridge on 10-12 September 2027.<p>Authors will hear from us around 1 June 2027."
    )
    assert (days_in(body, "paper_deadline"), days_in(body, "notification")) == ([], ["2027-06-01"])
