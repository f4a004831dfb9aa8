import io
import zipfile

import pytest

from extraction.fields.findings import read_findings
from extraction.listings.finding import sheet_rows
from extraction.page.formats import Refusal, RefusedError
from extraction.page.formats.sheet import to_html
from tests.support import reading_of, starter

CLEAN = "名称,締切,会場,URL\n地図研究会,2027-03-05,金沢市,https://maps.example/\n"


def sheet_of(body):
    return sheet_rows(reading_of(to_html(body if isinstance(body, bytes) else body.encode(), "")), starter())


def fields_of(row):
    return {field.attribute: field for field in read_findings(reading_of(row.html), starter()).fields}


def workbook(rows):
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
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{data}</sheetData></worksheet>",
    }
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
