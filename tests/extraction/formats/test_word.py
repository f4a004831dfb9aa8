import pytest

from extraction.page.formats import Format, Refusal, RefusedError, format_of
from extraction.page.formats.word import to_html
from tests.documents import docx_of, paragraph, run, table


def test_headings_bold_strikes_and_tables_are_kept():
    body = docx_of(
        paragraph("灯籠 & 研究会", style="Heading1"),
        paragraph(run("Due", bold=True), run("3 May", struck=True)),
        table(["採否通知", "6月1日"]),
    )
    html = to_html(body, "")
    assert format_of(body, "") is Format.WORD
    assert "<title>灯籠 &amp; 研究会</title>" in html
    assert "<h1>灯籠 &amp; 研究会</h1><p><strong>Due</strong><s>3 May</s></p>" in html
    assert "<tr><td><p>採否通知</p></td><td><p>6月1日</p></td></tr>" in html


def test_a_linked_picture_is_not_read(tmp_path):
    (picture := tmp_path / "logo.png").write_bytes(b"logo")
    drawing = (
        '<w:r><w:pict><v:imagedata xmlns:v="urn:schemas-microsoft-com:vml" r:id="a"'
        ' xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"/></w:pict></w:r>'
    )
    links = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="a" Type="image" Target="{picture.as_uri()}" TargetMode="External"/></Relationships>'
    )
    body = docx_of(paragraph("Call", drawing), files={"word/_rels/document.xml.rels": links})
    assert to_html(body, "").endswith("<p>Call</p>")


def test_a_files_own_style_map_is_ignored():
    assert to_html(docx_of("Call", files={"mammoth/style-map": "p => script"}), "").endswith("<p>Call</p>")


@pytest.mark.parametrize(
    ("body", "refusal"),
    [(docx_of("Call")[:80], Refusal.DAMAGED), (docx_of("<w:p>"), Refusal.DAMAGED), (docx_of(), Refusal.SCAN)],
    ids=["cut short", "broken XML", "no words"],
)
def test_refusals(body, refusal):
    with pytest.raises(RefusedError, match=refusal):
        to_html(body, "")


def test_a_file_that_unpacks_to_too_much_text_is_refused():
    with pytest.raises(RefusedError, match=Refusal.TOO_LONG):
        to_html(docx_of("Call " * 2_000_000), "")


def test_pictures_do_not_count_towards_that_limit():
    assert to_html(docx_of("Call", files={"word/media/image1.bmp": bytes(20_000_000)}), "").endswith("<p>Call</p>")
