import io
import subprocess
import zipfile

import pytest

from extraction.fields.findings import read_findings
from extraction.listings.finding import sheet_rows
from extraction.page.formats import Refusal, RefusedError
from extraction.page.formats.sheet import to_html
from tests.peers import program
from tests.support import reading_of, starter

CLEAN = "名称,締切,会場,URL\n地図研究会,2027-03-05,金沢市,https://maps.example/\n"


def sheet_of(body):
    return sheet_rows(reading_of(to_html(body if isinstance(body, bytes) else body.encode(), "")), starter())


def fields_of(row):
    return {field.attribute: field for field in read_findings(reading_of(row.html), starter()).fields}


def workbook(rows, more_rows="", after="", files=None):
    def cell(value):
        return (
            f'<c t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f'<c s="1"><v>{value}</v></c>'
        )

    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    parts = {
        "_rels/.rels": '<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="Calls" sheetId="1" r:id="a"/><sheet name="Old" sheetId="2" state="hidden" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{data}{more_rows}</sheetData>{after}</worksheet>",
    }
    return zipped(parts | (files or {}))


def ods(rows):
    content = f'<office:document-content><office:body><office:spreadsheet><table:table table:name="Calls">{rows}</table:table></office:spreadsheet></office:body></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def ods_row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def ods_cell(text="", times=1):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    return f'{start} office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else f"{start}/>"


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


SAVED = {
    "clean": CLEAN,
    "BOM": CLEAN.encode("utf-8-sig"),
    "Shift_JIS": CLEAN.encode("cp932"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";"),
    "titles and gaps": "締切の一覧,,,,\n更新,2027/1/4\n,,,,\n,名称,締切,,会場,ＵＲＬ\n\n,地図研究会,２０２７年３月５日,,金沢市,https://maps.example/\n",
    "English": "NAME,DEADLINE,venue,Link\n地図研究会,5-Mar-27,金沢市,https://maps.example/",
    **{day: CLEAN.replace("2027-03-05", day) for day in ("20270305", "46451", "R9.3.5", "2027/3/5 0:00")},
    "workbook": workbook([["名称", "締切", "会場", "URL"], ["地図研究会", 46451, "金沢市", "https://maps.example/"]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(name):
    sheet = sheet_of(SAVED[name])
    [row] = sheet.rows
    fields = fields_of(row)
    due = fields["paper_deadline"].value
    assert (row.name, row.link, str(due.start), due.time, fields["venue"].text) == (
        "地図研究会",
        "https://maps.example/",
        "2027-03-05",
        None,
        "金沢市",
    )
    assert [key for _, key in sheet.columns] == ["name", "paper_deadline", "venue", "link"]


def period(field):
    return f"{type(field.value).__name__} {field.value.start} {field.value.end}"


APRIL, SEPTEMBER = "Approximate 2027-04-01 2027-04-30", "Approximate 2027-09-01 2027-09-30"


@pytest.mark.parametrize(
    "cells",
    [
        "2027-04,2027-09",
        "2027/4,2027/9",
        "4/2027,9/2027",
        "April 2027,Sep 2027",
        "2027年4月,2027年9月",
        "Apr-27,Sep-27",
    ],
)
@pytest.mark.parametrize("heads", ["Name,Deadline,Dates", "名称,締切,開催日", "名称,締切,開催月", "名称,締切,開催時期"])
def test_a_month_alone_is_an_approximate_date(heads, cells):
    sheet = sheet_of(f"{heads}\nMapConf 2027,{cells}")
    fields = fields_of(sheet.rows[0])
    assert [key for _, key in sheet.columns] == ["name", "paper_deadline", "event_dates"]
    assert (period(fields["paper_deadline"]), period(fields["event_dates"])) == (APRIL, SEPTEMBER)


def test_a_month_beside_its_days_completes_them():
    [row] = sheet_of("開催月,名称,開催日\n2027年9月,地図研究会,2日～3日").rows
    assert period(fields_of(row)["event_dates"]) == "DateValue 2027-09-02 2027-09-03"


def test_a_number_after_a_month_is_a_day_where_others_are():
    rows = sheet_of("Name,Deadline\nMapConf 2027,Apr-27\nRouteFest 2027,May-14").rows
    assert ["Apr-27" in rows[0].html, "May-14" in rows[1].html] == [True, True]


@pytest.mark.parametrize(
    ("number", "code", "serial", "shown"),
    [
        (17, "", 46478, "2027-04"),
        (55, "", 46478, "2027-04"),
        (164, "[$-ja-JP]ggge&quot;年&quot;m&quot;月&quot;;@", 46478, "2027-04"),
        (164, "yyyy/mm", 46492, "2027-04-15"),
        (164, "yyyy/mm/dd", 46478, "2027-04-01"),
    ],
)
def test_a_cell_that_shows_a_month_has_no_day(number, code, serial, shown):
    formats = f'<numFmts><numFmt numFmtId="{number}" formatCode="{code}"/></numFmts>' if code else ""
    styles = f'<styleSheet>{formats}<cellXfs><xf numFmtId="0"/><xf numFmtId="{number}"/></cellXfs></styleSheet>'
    assert f"<td>{shown}</table>" in to_html(workbook([[serial]], files={"xl/styles.xml": styles}), "")


@pytest.mark.parametrize("label", ["Windows-31J", "Shift_JIS", "utf-8"])
def test_a_csv_is_read_whatever_its_server_calls_its_encoding(label):
    assert "<td>地図研究会①<" in to_html(CLEAN.replace("会,2", "会①,2").encode("cp932"), label)


def test_a_date_cell_keeps_its_time():
    assert "2027-03-05 18:00" in to_html(workbook([[46451.75]]), "")


@pytest.mark.parametrize(("other", "day"), [("25/04/2027", "2027-04-03"), ("04/25/2027", "2027-03-04"), ("", None)])
def test_the_other_dates_settle_day_and_month(other, day):
    due = fields_of(sheet_of(f"Name,Deadline\nMapConf,03/04/2027\nRouteFest,{other}").rows[0]).get("paper_deadline")
    assert (str(due.value.start) if due and due.value else None) == day


def test_first_and_last_day_are_one_period():
    held = fields_of(sheet_of("Conference,Start,End\nMapConf,2027-05-03,2027-05-05").rows[0])["event_dates"].value
    assert (held.start.day, held.end.day) == (3, 5)


def test_a_row_with_no_name_is_reported_by_its_number():
    assert sheet_of(f"{CLEAN}\n,2027-04-01,松山市,").skipped == [(4, "2027-04-01 松山市")]


def test_a_list_of_addresses_has_no_rows():
    assert sheet_of("Name,URL\nMapConf,https://maps.example/").rows == []


@pytest.mark.parametrize(
    ("body", "why"),
    [(b"PK\x03\x04xl/workbook", Refusal.DAMAGED), ("Name,Venue\n" + "A,Kobe\n" * 5001, Refusal.TOO_LONG)],
    ids=["damaged", "long"],
)
def test_refusals(body, why):
    with pytest.raises(RefusedError, match=why):
        sheet_of(body)


def test_a_ditto_mark_repeats_the_cell_above_and_a_total_is_no_row():
    sheet = sheet_of(f"{CLEAN}潮汐研究会,2027-04-02,〃,\n河川研究会,同上,〃,\n合計 3件,,,\n")
    assert [row.name for row in sheet.rows] == ["地図研究会", "潮汐研究会", "河川研究会"]
    last = fields_of(sheet.rows[-1])
    assert (last["paper_deadline"].text, last["venue"].text) == ("2027-04-02", "金沢市")


CALLS = [["Name", "Venue"], ["MapConf", "Kobe"]]
ODS_CALLS = "".join(ods_row(*map(ods_cell, row)) for row in CALLS)


@pytest.mark.parametrize("place", ["BZ1048576", "XFD1048576", "A1048576", "XFD2"])
@pytest.mark.parametrize(
    "rest",
    [' s="1"/>', ' s="1"></c>', "><v>7</v></c>", ' t="inlineStr"><is><t>x</t></is></c>'],
    ids=["styled", "styled and closed", "number", "text"],
)
def test_a_stray_cell_changes_nothing(place, rest):
    assert to_html(workbook(CALLS, f'<row><c r="{place}"{rest}</row>'), "") == to_html(workbook(CALLS), "")


@pytest.mark.parametrize("text", ["", " ", "x"])
def test_a_stray_cell_after_repeated_rows_and_columns_changes_nothing(text):
    far = ods_row(ods_cell(times=16384), times=1048573) + ods_row(ods_cell(times=16383), ods_cell(text))
    assert to_html(ods(ODS_CALLS + far), "") == to_html(workbook(CALLS), "")


def test_a_stray_cell_changes_nothing_in_an_xls(tmp_path):
    (tmp_path / "Calls.csv").write_text(",Name,Due\n,地図,2027-03-05" + "\n" * 65534 + "," * 255 + "x", "utf-8")
    own = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), own, "--headless", "--infilter=CSV:44,34,76", "--convert-to", "xls", "Calls.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    clean = workbook([["", "Name", "Due"], ["", "地図", 46451]])
    assert to_html((tmp_path / "Calls.xls").read_bytes(), "") == to_html(clean, "")


def test_an_empty_sheet_gives_no_table():
    assert "<table>" not in to_html(workbook([]), "") + to_html(ods(ods_row(ods_cell())), "")


def test_repeated_cells_and_a_whole_row_far_below_keep_their_places():
    rows = ods_row(ods_cell(times=9), times=1_000_000) + ods_row(ods_cell(), ods_cell("TBA", 2), times=2)
    far = "".join(f'<tr data-row="{number}"><td><td>TBA<td>TBA' for number in (1_000_003, 1_000_004))
    assert f"<td>Kobe{far}</table>" in to_html(ods(ODS_CALLS + rows), "")


def test_links_and_merged_cells_keep_their_places():
    after = '<mergeCells><mergeCell ref="B2:B1048576"/></mergeCells><hyperlinks xmlns:r="r"><hyperlink ref="A2" r:id="l"/></hyperlinks>'
    links = '<Relationships><Relationship Id="l" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink" Target="https://maps.example/" TargetMode="External"/></Relationships>'
    body = workbook([*CALLS, ["RouteFest"]], after=after, files={"xl/worksheets/_rels/sheet1.xml.rels": links})
    rows = '<td><a href="https://maps.example/">MapConf</a><td>Kobe<tr data-row="3"><td>RouteFest<td>Kobe</table>'
    assert rows in to_html(body, "")


@pytest.mark.parametrize(
    "make",
    [
        lambda: workbook(CALLS, " " * 40_000_000),
        lambda: ods(ODS_CALLS + " " * 40_000_000),
        lambda: ods(ods_row(ods_cell("x", 16384), times=1048576)),
    ],
    ids=["xlsx", "ods", "repeated text"],
)
def test_a_workbook_that_unpacks_to_too_much_is_refused(make):
    with pytest.raises(RefusedError, match=Refusal.TOO_LONG):
        to_html(make(), "")


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("<b>MapConf</b> 2027", "MapConf 2027"),
        ("<a href='https://maps.example/'>Maps &amp; Routes</a>", "Maps & Routes"),
        ("**MapConf**", "MapConf"),
        ("<del>MapDays</del> MapConf", "MapConf"),
        ("MapConf <a new name>", "MapConf <a new name>"),
    ],
)
def test_markup_is_no_part_of_a_name(cell, name):
    assert [row.name for row in sheet_of(f"Name,Deadline\n{cell},2027-03-05").rows] == [name]


def test_a_run_with_no_look_of_its_own_is_struck_with_its_cell():
    styles = '<styleSheet><fonts><font/><font><strike/></font></fonts><cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs></styleSheet>'
    cell = '<row><c s="1" t="inlineStr"><is><r><t>3 May</t></r><r><rPr><b/></rPr><t>9 May</t></r></is></c></row>'
    assert "<td><s>3 May</s>9 May<" in to_html(workbook([], cell, files={"xl/styles.xml": styles}), "")
