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


def looking(words, look):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{words}</w:t></w:r>"


def field(code):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "end"))
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{end}"


STYLES = (
    '<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
    '<w:style w:type="character" w:styleId="Gone"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Memo"><w:basedOn w:val="Gone"/></w:style>'
    '<w:style w:type="character" w:styleId="Old"><w:basedOn w:val="Old"/><w:rPr><w:strike/></w:rPr></w:style>'
    "</w:styles>"
)


@pytest.mark.parametrize(
    ("xml", "html"),
    [
        (looking("3 May", '<w:strike w:val="0"/><w:dstrike/>'), "<s>3 May</s>"),
        (looking("3 May", '<w:dstrike w:val="false"/>'), "3 May"),
        (looking("3 May", '<w:rStyle w:val="Old"/>'), "<s>3 May</s>"),
        (looking("3 May", "<w:vanish/>"), ""),
        (looking("3 May", '<w:rStyle w:val="Memo"/>'), ""),
        (looking("3 May", '<w:rStyle w:val="Memo"/><w:vanish w:val="0"/>'), "3 May"),
        (
            f"<w:r><w:ruby><w:rubyPr/><w:rt>{run('かなざわ')}</w:rt><w:rubyBase>{run('金沢')}</w:rubyBase></w:ruby></w:r>",
            "金沢",
        ),
        (field(r"EQ \* jc2 \* hps10 \o\ad(\s\up 9(かなざわ),金沢)"), "金沢"),
        (f'<w:fldSimple w:instr="DOCPROPERTY Due">{run("3 May")}</w:fldSimple>', "3 May"),
        (
            f"<w:fldSimple w:instr='HYPERLINK \"https://maps.example/\"'>{run('site')}</w:fldSimple>",
            '<a href="https://maps.example/">site</a>',
        ),
        (f"<w:customXml>{run('3 May')}</w:customXml>", "3 May"),
    ],
)
def test_words_are_read_as_word_shows_them(xml, html):
    body = docx_of(paragraph("[", xml, "]"), files={"word/styles.xml": STYLES})
    assert to_html(body, "").endswith(f"<p>[{html}]</p>")
