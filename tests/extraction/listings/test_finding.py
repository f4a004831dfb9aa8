import pytest

from extraction.fields.findings import read_findings
from extraction.labels.dictionary import Dictionary, Entry
from extraction.listings.finding import find_rows, rows_at
from extraction.listings.rows import Cell, write_row
from tests.support import call_page, reading_of, starter


def page(title, body):
    return f"<meta charset=utf-8><title>{title}</title><h1>{title}</h1>{body}"


def table(heads, *rows):
    return (
        f"<table><tr><th>{heads.replace('|', '<th>')}"
        + "".join(f"<tr><td>{row.replace('|', '<td>')}" for row in rows)
        + "</table>"
    )


def rows_in(html, dictionary=None):
    reading, dictionary = reading_of(html), dictionary or starter()
    return find_rows(reading, dictionary, read_findings(reading, dictionary))


def told(row):
    """Name, first day, deadline and venue, as the row's own page gives them."""
    findings = read_findings(reading_of(row.html), starter())
    found = {field.attribute: field for field in findings.fields if field.value or field.attribute == "venue"}
    event, due, venue = (
        found.get("event_dates"),
        found.get("paper_deadline") or found.get("abstract_deadline"),
        found.get("venue"),
    )
    return "|".join(
        [
            findings.name,
            str(event.value.start) if event else "",
            str(due.value.last_day) if due else "",
            venue.text if venue else "",
        ]
    )


SCHEDULE = [
    "第7回|2027年5月13日(木)|金沢市|<s>3月1日</s> 3月8日",
    "第8回|2027年9月2日(木)～3日(金)|松山市|7月5日",
    "第9回|2028年1月20日(木)|仙台市|11月22日",
]
THREE = [
    ("MapConf", "3-5 May", "Graz, Austria"),
    ("RouteFest", "7-9 July", "Porto, Portugal"),
    ("AtlasDays", "1-2 October", "Kobe, Japan"),
]
KANJI = [(7, "5月13日", "金沢市"), (8, "9月2日", "松山市"), (9, "1月20日", "仙台市")]


def each(template, rows=THREE):
    return "".join(template.format(*row) for row in rows)


LISTS = {
    "schedule": (
        page("地図研究会 開催予定", table("回|開催日|会場|発表申込締切", *SCHEDULE)),
        "地図研究会 第9回|2028-01-20|2027-11-22|仙台市",
    ),
    "business year": (
        page("地図研究会", "<h2>2027年度の予定</h2>" + table("回|月日|場所", *(f"{n}|{d}|{p}" for n, d, p in KANJI))),
        "地図研究会 第9回|2028-01-20||仙台市",
    ),
    "spanning month": (
        page(
            "2027年 行事一覧",
            "<table><tr><th>月<th>日<th>名称<th>会場<tr><td>4月<td>9日<td>春の地図研究会<td>金沢市<tr><td rowspan=2>6月<td>3日<td>測量シンポジウム<td>松山市<tr><td>24日～25日<td>第4回 地名研究会<td>仙台市</table>",
        ),
        "第4回 地名研究会|2027-06-24||仙台市",
    ),
    "two rows of heads": (
        page(
            "地図研究会",
            "<table><tr><th rowspan=2>回<th rowspan=2>開催日<th colspan=2>締切<tr><th>参加申込<th>原稿"
            + each("<tr><td>第{0}回<td>2027年{0}月20日<td>2027年{0}月10日<td>2027年{0}月1日", KANJI)
            + "</table>",
        ),
        "地図研究会 第9回|2027-09-20|2027-09-01|",
    ),
    "tracker": (
        page(
            "Deadlines",
            table(
                "Conference|Deadline|Where",
                "GEOX|04-Jun-27|Graz, Austria",
                "CARTO|15-Jul-27|Porto, Portugal",
                "SIGMAP|02-Sep-27|Kobe, Japan",
            ),
        ),
        "SIGMAP||2027-09-02|Kobe, Japan",
    ),
    "deadline heading": (
        page(
            "Upcoming deadlines",
            "<ul><li>MapConf 2028: 3 May 2027<li>RouteFest 2028: 7 July 2027<li>AtlasDays 2028: 1 October 2027</ul>",
        ),
        "AtlasDays 2028||2027-10-01|",
    ),
    "items": (
        page("Meetings", each("<li><a href='/{0}'>{0} 2027</a>, {1} 2027, {2}. Deadline: 1 February 2027")),
        "AtlasDays 2027|2027-10-01|2027-02-01|Kobe, Japan",
    ),
    "cards": (
        page(
            "Events",
            each(
                "<div class=card><div>{1} 2027</div><h3>{0} 2027</h3><p>{2}</p><p>Papers due: 1 February 2027</p></div>"
            ),
        ),
        "AtlasDays 2027|2027-10-01|2027-02-01|Kobe, Japan",
    ),
    "terms": (
        page("Calendar", "<h2>2027</h2><dl>" + each("<dt>{1}<dd>{0} Workshop, {2}") + "</dl>"),
        "AtlasDays Workshop|2027-10-01||Kobe, Japan",
    ),
    "sections": (
        page(
            "地図研究会",
            each(
                "<h3>第{0}回 地図研究会</h3><p>日時：2027年{0}月20日</p><p>会場：{2}</p><p>原稿締切：{0}月1日</p>",
                KANJI,
            ),
        ),
        "第9回 地図研究会|2027-09-20|2027-09-01|仙台市",
    ),
    "a table each": (
        page(
            "地図研究会",
            each("<h2>第{0}回</h2><table><tr><th>開催日<td>2027年{0}月20日<tr><th>会場<td>{2}</table>", KANJI),
        ),
        "地図研究会 第9回|2027-09-20||仙台市",
    ),
    "no heads": (
        page("地図研究会の記録", "<table>" + each("<tr><td>第{0}回<td>2027年{1}<td>{2}", KANJI) + "</table>"),
        "地図研究会 第9回|2027-01-20||仙台市",
    ),
    "Japanese items": (
        page("研究会一覧", "<h2>2027年度</h2><ul>" + each("<li>第{0}回地図研究会（{1}、{2}）", KANJI) + "</ul>"),
        "第9回地図研究会|2028-01-20||仙台市",
    ),
    "lines": (
        page("Meetings", "<p>" + each("{0} 2027, {1} 2027, {2}<br>") + "</p>"),
        "AtlasDays 2027|2027-10-01||Kobe, Japan",
    ),
    "month headings": (
        page(
            "Calendar",
            each("<h2>{1} 2027</h2><ul><li>3-5: {0} 2027, {2}</ul>", [(n, d.split()[1], p) for n, d, p in THREE]),
        ),
        "AtlasDays 2027|2027-10-03||Kobe, Japan",
    ),
    "undated last row": (
        page(
            "地図研究会 2027年度 開催予定",
            table(
                "回|日程|開催地|原稿締切",
                "62|未定||",
                "61|10月7日|松山市|9月6日",
                "60|6月3日(木)-4日(金)|金沢市|5月6日",
            ),
        ),
        "地図研究会 第60回|2027-06-03|2027-05-06|金沢市",
    ),
    "two rows each": (
        page(
            "Calls",
            "<table><tr><td>Event<td>When<td>Where<td>Deadline"
            + each("<tr><td rowspan=2>{0} 2027<td colspan=3>On maps<tr><td>{1} 2027<td>{2}<td>Feb 1, 2027")
            + "</table>",
        ),
        "AtlasDays 2027|2027-10-01|2027-02-01|Kobe, Japan",
    ),
    "linked names": (
        page("イベント", each("<li>2027.{0}.3 <a href=/{0}>第{0}回 地図セミナー</a>＠{2}", KANJI)),
        "第9回 地図セミナー|2027-09-03||仙台市",
    ),
}
PAST = (
    "<h2>Past editions</h2><ul>"
    + each("<li>MapConf {0}, 3-5 May {0}, Graz, Austria", [[2024], [2025], [2026]])
    + "</ul>"
)
NOT_LISTS = {
    "call with past editions": call_page(extra=PAST),
    "home page with past editions": page("MapConf 2027", "<p>14-16 October 2027, Kobe, Japan</p>" + PAST),
    "undated home page with past editions": page(
        "MapConf 2027",
        "<p>MapConf brings together all those who draw, print, read and collect maps of any kind and age.</p>" + PAST,
    ),
    "tracks": page(
        "MapConf 2027",
        table(
            "Track|Deadline|Notification",
            "Research|1 March 2027|1 May 2027",
            "Industry|1 April 2027|1 June 2027",
            "Demos|1 May 2027|1 July 2027",
        ),
    ),
    "rounds": page(
        "地図論文誌", table("回|投稿締切|採否通知", *(f"第{n}回|2027年{n}月1日|2027年{n}月25日" for n in (1, 4, 7)))
    ),
    "workshops": page("Workshops", each("<li>{0} 2027, 14 October 2027, Kobe, Japan")),
    "talks": page(
        "Seminar",
        table(
            "Date|Speaker|Title",
            "3 May 2027|A. Aoki|Old maps",
            "7 June 2027|B. Berg|New routes",
            "5 July 2027|C. Cruz|Flat globes",
        ),
    ),
    "news": page("地図学会", each("<li>2027年{1} 第{0}回研究会のプログラムを公開しました", KANJI)),
    "news by heading": page(
        "Map Society", "<h2>News</h2><ul>" + each("<li>3 May {0}: MapConf {0}", [[2025], [2026], [2027]]) + "</ul>"
    ),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_gives_a_row_for_each_meeting(name):
    html, last = LISTS[name]
    rows = rows_in(html)
    assert (len(rows), told(rows[-1]) if rows else "") == (3, last)


@pytest.mark.parametrize("name", NOT_LISTS)
def test_other_repeated_dates_give_no_rows(name):
    assert rows_in(NOT_LISTS[name]) == []


def test_a_theme_with_no_dates_has_no_lists():
    assert rows_in(LISTS["schedule"][0], Dictionary([Entry("parts")])) == []


def test_a_struck_date_stays_struck():
    row = rows_in(LISTS["schedule"][0])[0]
    assert "<s>3月1日</s>" in row.html
    assert told(row) == "地図研究会 第7回|2027-05-13|2027-03-08|金沢市"


def test_a_row_does_not_change_with_its_neighbours():
    def numbered(rows):
        return rows_in(
            page("地図研究会", table("No.|回|開催日|会場|締切", *(f"{n}|{row}" for n, row in enumerate(rows, 1))))
        )

    assert numbered(["第6回|2027年2月4日|那覇市|1月8日", *SCHEDULE])[1:] == numbered(SCHEDULE)


def test_a_row_has_its_own_link():
    assert rows_in(LISTS["items"][0])[0].link == "https://site.example/MapConf"


def test_a_lone_row_under_another_heading_is_found():
    lone = "<h2>2028</h2><ul><li>GlobeMeet 2028, 2-3 March 2028, Oslo, Norway</ul>"
    assert len(rows_in(page("Meetings", f"{lone}<h2>2027</h2><ul>{each('<li>{0} 2027, {1} 2027, {2}')}</ul>"))) == 4


@pytest.mark.parametrize(
    ("name", "tag"), [("items", "a"), ("items", "li"), ("cards", "h3"), ("sections", "h3"), ("schedule", "td")]
)
def test_picked_parts_are_widened_to_rows(name, tag):
    reading = reading_of(LISTS[name][0])
    nodes = [node for node in reading.document.nodes if node.tag == tag][:: 4 if tag == "td" else 1]
    assert rows_at(reading, starter(), nodes) == rows_in(LISTS[name][0])


def test_cells_come_out_as_their_attributes_and_stay_text():
    row = write_row(
        "<b>地図</b>の会", [Cell("締切", "2027/3/5"), Cell("会場", "金沢市"), Cell("備考", "<script>発表</script>")], ""
    )
    fields = read_findings(reading_of(row.html), starter()).fields
    assert told(row) == "<b>地図</b>の会||2027-03-05|金沢市"
    assert {field.attribute for field in fields} == {"paper_deadline", "venue", "notes"}
    assert "<script>" not in row.html


@pytest.mark.parametrize(("others", "is_found"), [(2, True), (3, False)])
def test_rows_that_are_no_meetings_may_come_first(others, is_found):
    news = [f"<li>Registration is now open, {day} January 2027" for day in range(1, others + 1)]
    meetings = [f"<li>MapConf {year}, Kobe, Japan, 3-5 May {year}" for year in (2027, 2028, 2029)]
    assert bool(rows_in(page("Meetings", f"<ul>{''.join(news + meetings)}</ul>"))) == is_found
