import time

import pytest

from extraction.page.formats.text import text_of, to_html, write

TITLE = "MapConf 2027\n\n"


def html_of(text):
    return write(TITLE + text).html.partition("\n")[2]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (
            "The meeting brings together all who draw maps. It takes place on 3\nMay 2027 and is open to all.",
            "<p>The meeting brings together all who draw maps. It takes place on 3 May 2027 and is open to all.</p>",
        ),
        (
            "地図に関する研究の発表を広く募集いたします。発表を希望される方は3月\n5日までにお申し込みください。",
            "<p>地図に関する研究の発表を広く募集いたします。発表を希望される方は3月5日までにお申し込みください。</p>",
        ),
        ("Venue: Kobe\nFee: none", "<p>Venue: Kobe<br>Fee: none</p>"),
        ("> > Maps\n> > Routes", "<p>Maps<br>Routes</p>"),
        ("From: 3 May\nTo: 5 May", "<p>From: 3 May<br>To: 5 May</p>"),
        ("- Maps of\n  towns\n    o Old\n\n- Routes", "<ul><li>Maps of towns<ul><li>Old</ul><li>Routes</ul>"),
        ("§ Maps\n§ Routes", "<ul><li>Maps<li>Routes</ul>"),
        ("¥ 3000", "<p>¥ 3000</p>"),
        ("・地図\n・経路", "<ul><li>地図<li>経路</ul>"),
        ("1. Maps\n\n2. Routes", '<ul><li style="list-style:none">1. Maps<li style="list-style:none">2. Routes</ul>'),
        ("Paper due ....... 3 May", "<table><tr><td>Paper due<td>3 May</table>"),
        ("Papers    May  3\nResults   June 10", "<table><tr><td>Papers<td>May \xa03<tr><td>Results<td>June 10</table>"),
        (
            "日　時　　3月5日　10:00\n場　所　　神戸",
            "<table><tr><td>日　時<td>3月5日　10:00<tr><td>場　所<td>神戸</table>",
        ),
        (
            "<b> (http://a.example/?b&c).",
            '<p>&lt;b&gt; (<a href="http://a.example/?b&amp;c">http://a.example/?b&amp;c</a>).</p>',
        ),
    ],
)
def test_structure(text, html):
    assert html_of(text) == html


@pytest.mark.parametrize(
    "heading",
    [
        "Topics\n------",
        "==========\nTopics\n==========",
        "*********\n* Topics *\n*********",
        "TOPICS",
        "### Topics ###",
        "1. Topics",
        "■ 分野",
        "【分野】",
    ],
)
def test_headings(heading):
    assert html_of(f"{heading}\nMaps").endswith("</h2>\n<p>Maps</p>")


def test_the_title_is_the_line_that_names_the_edition():
    page = to_html("会員各位\n\n発表募集\n第3回 地図研究会\n2027年3月5日".encode(), "")
    assert "<title>第3回 地図研究会 | 発表募集</title>" in page
    assert "<h1>第3回 地図研究会</h1>" in page


@pytest.mark.parametrize(
    ("codec", "label"),
    [("cp932", "shift_jis"), ("cp932", "nonsense"), ("iso2022_jp", "utf-8"), ("utf-8", "iso-2022-jp"), ("utf-16", "")],
)
def test_encodings(codec, label):
    text = "地図に関する研究の発表を募集いたします。"
    assert text_of(text.encode(codec), label) == text


@pytest.mark.parametrize(
    "unit", [" ", ".", "> ", "-", "a  ", "To: a\n", "- a\n", "of\n", "http://", "あ、\n", "On 2027 ", "*", "…"]
)
def test_long_repeats_are_read_quickly(unit):
    started = time.process_time()
    write(f"a\n{unit * 30_000}<")
    assert time.process_time() - started < 5
