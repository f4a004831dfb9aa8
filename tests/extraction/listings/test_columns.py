"""Tables and sheets whose heads, names or rows are not one to one."""

import pytest

from extraction.fields.findings import read_findings
from tests.extraction.formats.test_sheet import fields_of, sheet_of
from tests.extraction.listings.test_finding import page, rows_in, table, told
from tests.support import reading_of, starter

DAYS = ["2027年5月13日|金沢市|2027年3月8日", "2027年9月2日|松山市|2027年7月5日", "2027年12月9日|仙台市|2027年10月4日"]
NUMBERED = [f"第{number}回|{row}" for number, row in enumerate(DAYS, 7)]


def days_of(row):
    fields = read_findings(reading_of(row.html), starter()).fields
    return sorted(f"{field.attribute} {field.value.last_day}" for field in fields if hasattr(field.value, "last_day"))


@pytest.mark.parametrize(
    "heads",
    [
        "Name,Deadlines,,Place\n,Abstract,Paper,",
        "Name,Deadlines,,Place\nName,Abstract,Paper,Place",
        "Calls to watch\n名称,締切,,会場\n,発表申込,原稿,",
        ",締切,,\n名称,発表申込,原稿,会場",
    ],
)
def test_heads_in_two_rows(heads):
    (row,) = sheet_of(f"{heads}\nMapConf 2027,2027-03-01,2027-03-08,Graz\n").rows
    assert days_of(row) == ["abstract_deadline 2027-03-01", "paper_deadline 2027-03-08"]
    assert fields_of(row)["venue"].text == "Graz"


def test_a_first_row_with_no_dates_is_no_row_of_heads():
    rows = sheet_of("Name,Deadline,,Place\nMapConf,TBA,soon,Graz\nRouteFest,2027-03-08,,Kobe\n").rows
    assert [row.name for row in rows] == ["MapConf", "RouteFest"]


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("Venue,Deadline,Location\nMapConf 2027,2027-03-08,Graz", "MapConf 2027||2027-03-08|Graz"),
        ("Venue,Deadline\nSIGMAP,2027-03-08", "SIGMAP||2027-03-08|"),
        ("Deadline,Venue\n2027-03-08,SIGMAP 2027", "SIGMAP 2027||2027-03-08|"),
        ("Conference,Deadline,Venue\nSIGMAP,2027-03-08,Graz", "SIGMAP||2027-03-08|Graz"),
    ],
)
def test_venue_heads_names_or_places(sheet, expected):
    assert list(map(told, sheet_of(sheet).rows)) == [expected]


@pytest.mark.parametrize(("head", "cell"), [("", ""), ("|備考", "|見学あり"), ("|担当", "|山田")])
def test_a_schedule_with_no_names_is_called_after_its_list(head, cell):
    html = page("地図研究会 開催予定", table(f"開催日|会場|原稿締切{head}", *(row + cell for row in DAYS)))
    assert [row.name for row in rows_in(html)] == [f"地図研究会 2027年{month}月" for month in (5, 9, 12)]


def test_an_english_schedule_with_no_names():
    rows = [f"3 {month} 2027|Graz, Austria|1 February 2027" for month in ("May", "July", "October")]
    found = rows_in(page("Map Workshop: schedule", table("Date|Place|Paper deadline", *rows)))
    assert told(found[0]) == "Map Workshop, May 2027|2027-05-03|2027-02-01|Graz, Austria"


@pytest.mark.parametrize("title", ["献血のお知らせ", "第3回 地図研究会"])
def test_days_and_places_of_something_else_are_no_schedule(title):
    assert not rows_in(page(title, table("開催日|会場", *(row.rpartition("|")[0] for row in DAYS))))


@pytest.mark.parametrize(
    ("head", "key"),
    [("申込締切", "abstract_deadline"), ("申込〆切", "abstract_deadline"), ("参加申込締切", "registration_deadline")],
)
def test_a_bare_closing_day_is_for_talks(head, key):
    row = rows_in(page("地図研究会", table(f"回|開催日|会場|{head}", *NUMBERED)))[0]
    assert f"{key} 2027-03-08" in days_of(row)


def test_a_bare_closing_day_in_sections():
    section = "<h3>第{0}回 地図研究会</h3><p>日時：2027年{0}月20日<p>会場：金沢市<p>申込締切：2027年{0}月1日"
    row = rows_in(page("地図研究会", "".join(map(section.format, (5, 7, 9)))))[0]
    assert "abstract_deadline 2027-05-01" in days_of(row)


@pytest.mark.parametrize(
    ("remark", "mark"),
    [
        ("中止", "cancelled"),
        ("※台風のため中止となりました。", "cancelled"),
        ("【開催中止】", "cancelled"),
        ("Cancelled due to the strike", "cancelled"),
        ("延期（日程は未定）", "postponed"),
        ("Postponed", "postponed"),
        ("懇親会は中止", None),
        ("見学会（中止）", None),
        ("雨天中止", None),
        ("中止の場合は連絡します", None),
        ("<s>中止</s>", None),
        ("Postponed from March", None),
    ],
)
def test_a_remark_may_call_its_row_off(remark, mark):
    html = page(
        "地図研究会", table("回|開催日|会場|原稿締切|備考", NUMBERED[0], f"{NUMBERED[1]}|{remark}", NUMBERED[2])
    )
    assert [read_findings(reading_of(row.html), starter()).called_off for row in rows_in(html)] == [None, mark, None]


@pytest.mark.parametrize("name", ["情報地図研究会", "地理情報処理研究会", "記録管理研究会"])
@pytest.mark.parametrize("rest", ["", " 開催予定一覧", "の開催情報"])
def test_a_lists_words_are_not_cut_out_of_a_name(name, rest):
    assert rows_in(page(name + rest, table("回|開催日|会場|原稿締切", *NUMBERED)))[0].name == f"{name} 第7回"


@pytest.mark.parametrize(
    "sheet",
    [
        "Name,Type,Deadline\nMapConf,Abstract,2027-03-01\nMapConf,Paper,2027-03-08\nRouteFest,Paper,2027-04-01",
        "Name,Type,Deadline\nMapConf,Abstract,2027-03-01\nRouteFest,Paper,2027-03-04\nMapConf,Paper,2027-03-08",
        "名称,種別,締切\n地図研究会,発表申込,2027-03-01\n,原稿,2027-03-08\n測量研究会,原稿,2027-04-01",
        "名称,項目,日付\n地図研究会,発表申込締切,2027-03-01\n〃,原稿締切,2027-03-08\n測量研究会,原稿締切,2027-04-01",
    ],
)
def test_a_row_for_each_deadline_is_one_meeting(sheet):
    first, _ = sheet_of(sheet).rows
    assert days_of(first) == ["abstract_deadline 2027-03-01", "paper_deadline 2027-03-08"]


def test_a_row_for_each_deadline_on_a_page():
    rows = [
        f"第{month}回 地図研究会|2027年{month}月20日|金沢市|{kind}|2027年{month - 1}月{day}日"
        for month in (5, 7, 9)
        for kind, day in (("発表申込", 1), ("原稿", 15))
    ]
    first, _, _ = rows_in(page("地図研究会", table("名称|開催日|会場|種別|締切", *rows)))
    assert days_of(first) == ["abstract_deadline 2027-04-01", "event_dates 2027-05-20", "paper_deadline 2027-04-15"]


@pytest.mark.parametrize("head", ["開催日", "締切"])
def test_meetings_of_one_name_stay_apart(head):
    assert len(sheet_of(f"名称,{head}\n地図研究会,2027-03-01\n地図研究会,2027-04-05").rows) == 2
