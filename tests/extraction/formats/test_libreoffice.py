"""Workbooks as LibreOffice saves them."""

import subprocess

import pytest

from tests.extraction.formats.test_sheet import sheet_of
from tests.extraction.listings.test_finding import told
from tests.peers import program

SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "style", "table", "text")
)
STRUCK = '<style:text-properties style:text-line-through-style="solid" style:text-line-through-type="single"/>'
COVERED = "<table:covered-table-cell/>"


def cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def day(iso, style="day"):
    return f'<table:table-cell table:style-name="{style}" office:value-type="date" office:date-value="{iso}"/>'


DOWN, ACROSS = 'table:number-rows-spanned="2"', 'table:number-columns-spanned="2"'
ROWS = [
    [cell("名称", DOWN), cell("締切", ACROSS), COVERED, cell("会場", DOWN)],
    [COVERED, cell("発表申込"), cell("原稿"), COVERED],
    [cell("地図研究会"), day("2027-03-01"), day("2027-03-08"), cell("金沢市")],
    [cell("測量研究会"), day("2027-04-01"), day("2027-04-08", "old"), cell("松山市")],
    [
        cell("地名研究会"),
        cell(""),
        cell('<text:span text:style-name="out">2027年5月1日</text:span> 2027年5月8日'),
        cell("仙台市"),
    ],
    [cell("潮汐研究会"), day("2027-06-01"), day("2027-07-01", "month"), cell("長崎市")],
]
BOOK = f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {SPACES} xmlns:number="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0" office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:automatic-styles>
<number:date-style style:name="ymd"><number:year number:style="long"/><number:text>/</number:text><number:month/>
<number:text>/</number:text><number:day/></number:date-style>
<number:date-style style:name="ym"><number:year number:style="long"/><number:text>年</number:text><number:month/>
<number:text>月</number:text></number:date-style>
<style:style style:name="month" style:family="table-cell" style:data-style-name="ym"/>
<style:style style:name="day" style:family="table-cell" style:data-style-name="ymd"/>
<style:style style:name="old" style:family="table-cell" style:data-style-name="ymd">{STRUCK}</style:style>
<style:style style:name="out" style:family="text">{STRUCK}</style:style>
</office:automatic-styles><office:body><office:spreadsheet><table:table table:name="Calls">
{"".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in ROWS)}
</table:table></office:spreadsheet></office:body></office:document>"""


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_merged_heads_dates_and_strikes(kind, tmp_path):
    (tmp_path / "calls.fods").write_text(BOOK, "utf-8")
    own = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), own, "--headless", "--convert-to", kind, "calls.fods"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    rows = sheet_of((tmp_path / f"calls.{kind}").read_bytes()).rows
    assert "<s>2027-04-08</s>" in rows[1].html
    assert "<s>2027年5月1日</s> 2027年5月8日" in rows[2].html
    assert "<td>2027-06-01<" in rows[3].html
    assert "<td>2027年7月<" in rows[3].html
    assert [told(rows[0]), told(rows[2])] == ["地図研究会||2027-03-08|金沢市", "地名研究会||2027-05-08|仙台市"]
