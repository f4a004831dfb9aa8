import re

import pytest

from extraction.page.formats import Refusal, RefusedError
from extraction.page.formats.pdf import to_html
from tests.documents import lines, link, pdf_of, rule, strike_out, text, two_column_call, typed

INTRO = text(50, 60, "We welcome papers on lanterns of every kind and age.")


def html_of(*pages, **options):
    return to_html(pdf_of(*pages, **options), "").partition("<body>")[2].replace("\n", "")


def rows_of(page):
    return [re.findall("<td>(.*?)</td>", row) for row in re.findall("<tr>(.*?)</tr>", html_of(page))]


def test_columns_are_read_one_after_another():
    html = to_html(two_column_call(), "")
    marks = ["<h1", "are made, hung and kept", "<li>Wind shielding", "Important Dates", "<td>3 May 2031", "Lisbon"]
    places = [html.index(mark) for mark in marks]
    assert places == sorted(places)
    assert "<tr><td>Paper deadline</td><td>3 May 2031</td></tr>" in html


def test_columns_drawn_row_by_row_are_still_columns():
    left = ["lanterns were first made of", "paper and then also of thin", "horn, long before any glass"]
    right = ["wicks have changed far less", "than one might think during", "all of those many centuries"]
    page = "".join(text(50, 99 + 13 * n, left[n]) + text(300, 99 + 13 * n, right[n]) for n in range(3))
    assert " ".join(left) in html_of(page)


def test_a_sidebar_does_not_cut_a_list():
    items = lines(50, 100, "• Wicks", "• Oils", "• Horn", "• Shades of paper, of silk and of every other stuff")
    html = html_of(items + lines(250, 100, "Our sponsors", "are many", "and kind"))
    assert html.index("<li>Shades") < html.index("sponsors")


def test_labels_and_dates_drawn_as_two_boxes_are_rows():
    page = lines(50, 100, "Paper due", "Notification") + lines(250, 100, "3 May", "4 June")
    assert rows_of(page) == [["Paper due", "3 May"], ["Notification", "4 June"]]


def test_the_longest_label_stays_in_its_table():
    page = text(50, 100, "Abstracts due") + text(131, 100, "1 May") + text(50, 113, "Papers") + text(131, 113, "3 May")
    assert rows_of(page) == [["Abstracts due", "1 May"], ["Papers", "3 May"]]


def test_a_wrapped_label_is_one_cell():
    page = lines(50, 100, "Submission of", "papers and", "posters") + text(200, 113, "3 May")
    page += text(50, 146, "Notification") + text(200, 146, "4 June")
    assert rows_of(page) == [["Submission of papers and posters", "3 May"], ["Notification", "4 June"]]


def test_an_empty_cell_keeps_its_column():
    rows = [["Track", "Due", "Notice"], ["Papers", "3 May", "4 June"], ["Posters", "", "5 July"]]
    page = "".join(text(50 + 100 * x, 100 + 15 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
    assert rows_of(page) == rows


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        (["We ask for your sub-", "missions by spring."], "We ask for your submissions by spring."),
        (["Send us the camera-", "ready copy."], "Send us the camera-ready copy."),
        (["The ﬁnal staﬀ list"], "The final staff list"),
        (["Paper deadline: 3 May 2031", "Notification: 4 June"], "Paper deadline: 3 May 2031<br>Notification: 4 June"),
        (["Ann Ito, Lantern Institute of Lisbon", "Bo Li, Wick Lab"], "Ann Ito, Lantern Institute of Lisbon<br>Bo Li, Wick Lab"),
        (["本研究会では、灯籠に関する研究の発", "表を募集します。"], "本研究会では、灯籠に関する研究の発表を募集します。"),
        (["論文締切：五月三日（金）", "採否通知：六月四日"], "論文締切：五月三日（金）<br>採否通知：六月四日"),
        (["会　場：金沢大学角間キャンパス"], "会場：金沢大学角間キャンパス"),
        (["Fish & <chips> for all"], "Fish &amp; &lt;chips&gt; for all"),
    ],
)  # fmt: skip
def test_only_wrapped_lines_are_joined(rows, wanted):
    assert html_of(lines(50, 100, *rows)) == f"<p>{wanted}</p>"


def test_a_justified_paragraph_may_be_narrower_than_its_page():
    rows = ["lanterns were made of paper", "and of horn. Why was it so?", "Nobody knows."]
    assert " ".join(rows) in html_of(INTRO + lines(50, 100, *rows))


def test_a_year_set_under_its_day_joins_it():
    assert "3 May 2031" in html_of(INTRO + text(50, 100, "3 May", 24) + text(65, 116, "2031", 12))


def test_unmapped_codes_that_read_as_english_are_kept():
    words = "the call for papers and posters"
    assert words in html_of(text(50, 99, "".join(f"\0{letter}" for letter in words), font="Unmapped"))


def test_vertical_japanese_is_read_downwards_from_the_right():
    rows = ["論文を募集します。", "締切は五月三日です。"]
    page = "".join(text(400 - 15 * x, 100 + 10 * y, one) for x, row in enumerate(rows) for y, one in enumerate(row))
    assert re.sub("<.*?>", "", html_of(page)) == "".join(rows)


def test_bullets_typed_or_drawn_make_a_list():
    page = lines(50, 100, "• Wicks and their", "  trimming") + rule(50, 121, 3, 3) + text(62, 126, "Oils")
    assert html_of(page) == "<ul><li>Wicks and their trimming<li>Oils</ul>"


def test_size_boldness_and_ordinals_are_kept():
    page = text(50, 30, "Lanterns", 20) + text(50, 99, "May 3", bold=True) + text(80, 95, "rd", 6)
    html = html_of(page + INTRO + text(50, 140, "締切", bold=True))
    assert '<h1 style="font-size:32px">Lanterns</h1>' in html
    assert "<b>May 3</b><sup>rd</sup>" in html
    assert "<b>締切</b>" in html


@pytest.mark.parametrize("rotated", [False, True])
@pytest.mark.parametrize(
    ("line", "struck"),
    [(rule(110, 97, 30), True), (rule(110, 101, 30), False), (rule(110, 91, 30), False), (rule(0, 97, 590), False)],
    ids=["strike", "underline", "rule above", "rule behind"],
)
def test_only_a_line_through_words_strikes_them(line, struck, rotated):
    html = html_of(text(50, 100, "Paper due 3 May 9 May") + line, rotated=rotated)
    assert html == f"<p>Paper due {'<s>3 May</s>' if struck else '3 May'} 9 May</p>"


def test_annotations_strike_and_link():
    page = text(50, 100, "Paper due 3 May here now") + strike_out(110, 100, 30)
    page += link(146, 100, 24, "https://example.org/?a&b") + link(176, 100, 18, "javascript:go")
    assert html_of(page) == '<p>Paper due <s>3 May</s> <a href="https://example.org/?a&amp;b">here</a> now</p>'


def test_a_running_header_is_kept_once_and_page_numbers_never():
    words = ["Wicks.", "Oils.", "Horn."]
    html = html_of(*(text(50, 30, "WOLP 2031") + text(50, 99, w) + text(290, 800, f"- {n} -") for n, w in enumerate(words, 1)))  # fmt: skip
    assert re.sub("(<.*?>)+", " ", html).split() == ["WOLP", "2031", *words]


def test_a_shadow_is_dropped():
    assert html_of(text(51, 101, "Call for all", 20) + text(50, 100, "Call for all papers", 20)) == "<p>Call for all papers</p>"  # fmt: skip


@pytest.mark.parametrize(
    ("stated", "wanted"),
    [("Microsoft Word - cfp.doc", "WOLP 2031"), ("WOLP 2030", "WOLP 2031"), ("WOLP on lanterns", "WOLP on lanterns")],
)
def test_the_stated_title_must_be_borne_out(stated, wanted):
    assert f"<title>{wanted}</title>" in to_html(pdf_of(text(50, 30, "WOLP 2031", 20) + INTRO, title=stated), "")


@pytest.mark.parametrize(
    ("body", "refusal"),
    [
        (pdf_of(rule(0, 0, 500, 700) + text(290, 800, "1")), Refusal.SCAN),
        (pdf_of(text(50, 99, "Glyphs that have no Unicode at all", font="Unmapped")), Refusal.SCAN),
        (pdf_of(INTRO, locked=True), Refusal.LOCKED),
        (pdf_of(INTRO)[:60], Refusal.DAMAGED),
        (pdf_of(*[INTRO] * 101), Refusal.TOO_LONG),
    ],
    ids=["picture", "no Unicode", "password", "cut short", "long"],
)
def test_refusals(body, refusal):
    with pytest.raises(RefusedError, match=refusal):
        to_html(body, "")


STRUCK = INTRO + lines(50, 100, "Papers: 3 May (noon)", "Notice: 4 June") + strike_out(98, 100, 30)


@pytest.mark.parametrize(("x", "y"), [(180, 100), (400, 101), (98, 90)], ids=["beside", "in the margin", "over"])
def test_a_note_near_struck_words_follows_them(x, y):
    assert "Papers: <s>3 May</s> 17 May (noon)" in html_of(STRUCK + typed(x, y, "17 May"))


def test_any_other_note_stays_where_it_is():
    html = html_of(STRUCK + typed(50, 300, "会場：金沢市 <b>"))
    assert html.endswith("<p>会場：金沢市 &lt;b&gt;</p>")


def test_a_hidden_note_is_not_read():
    assert html_of(STRUCK + typed(180, 100, "17 May", flags=2)) == html_of(STRUCK)


@pytest.mark.parametrize(
    ("drawn", "meant"),
    [
        ("NoƟficaƟon Ɵme", "Notification time"),
        ("CommiƩee draŌ plaƞorm", "Committee draft platform"),
        ("Ōsaka Ʃx", "Ōsaka Ʃx"),
    ],
)
def test_ligatures_that_come_out_as_other_letters(drawn, meant):
    assert meant in html_of(INTRO + text(50, 100, drawn, font="Named"))
