import pytest

from extraction.page.document import Span
from extraction.page.markup import MAX_DEPTH, Markup, TooDeepError
from extraction.page.stylesheets import linked_sheet_urls
from tests.support import document_of


def style_of(html, word, sheets=None):
    document = document_of(html, sheets)
    start = document.text.index(word)
    return document.runs_in(Span(start, start + 1))[0].style


@pytest.mark.parametrize(
    ("html", "size"),
    [
        ("<h1>word</h1>", 32),
        ("<font size=5>word</font>", 24),
        ("<font size=-1>word</font>", 13),
        ("<p style='font-size:18pt'>word", 24),
        ("<p style='font: italic 700 20px/1.2 serif'>word", 20),
        ("<style>div{font-size:20px} div p{font-size:150%}</style><div><p>word", 30),
        ("<style>html{font-size:62.5%} p{font-size:3rem}</style><p>word", 30),
        ("<style>:root{--big:40px} p{font-size:var(--big)}</style><p>word", 40),
        ("<style>#a{font-size:21px} p.b{font-size:9px}</style><p id=a class=b>word", 21),
        ("<style>p{font-size:21px!important}</style><p style='font-size:9px'>word", 21),
        ("<style>p{font:21px serif!important}</style><p style='font-size:9px'>word", 21),
        ("<style>p{font-size:9px} @layer a{@media screen{p{font-size:23px}}} }</style><p>word", 23),
        ("<style>@media (max-width:600px){p{font-size:9px}} @media print{p{font-size:8px}}</style><p>word", 16),
        ("<style>@media (min-width:48em){p{font-size:22px}} p:hover{font-size:9px}</style><p>word", 22),
        ("<style>a:after{content:'}'} /* p{font-size:1px} */ p{font-size:19px}</style><p>word", 19),
    ],
)
def test_size_is_computed(html, size):
    assert style_of(html, "word").size == pytest.approx(size)


def test_linked_and_imported_sheets_apply_in_order():
    html = "<base href='/root/'><link rel=stylesheet href='css/a.css'><p class=x>word"
    sheets = {
        "https://site.example/root/css/a.css": "@import 'b.css'; .x{font-size:30px}",
        "https://site.example/root/css/b.css": "@import 'a.css'; .x{font-size:10px;font-weight:bold}",
    }
    assert linked_sheet_urls(Markup(html.encode(), url="https://site.example/")) == [
        "https://site.example/root/css/a.css"
    ]
    assert style_of(html, "word", sheets)[:2] == (30, True)


def test_a_stylesheet_can_take_boldness_away_and_strike():
    style = style_of("<style>th{font-weight:400;text-decoration:line-through}</style><table><tr><th>word", "word")
    assert (style.bold, style.struck) == (False, True)


def test_lines_are_cut_by_blocks_breaks_preformatting_and_flex():
    html = "<p>a  b<br>c</p><pre>d\ne</pre><div style='display:flex'><span>f</span><span>g</span></div>"
    assert document_of(html).text.split("\n")[:-1] == ["a b", "c", "d", "e", "f", "g"]


def test_hidden_text_is_left_out_but_folded_content_is_read():
    html = f"<p>{'shown ' * 40}<p hidden>secret</p><div class='tab-pane' style='display:none'>folded</div><script>code</script>"
    text = document_of(html).text
    assert ("secret" in text, "code" in text, "folded" in text) == (False, False, True)


def test_a_page_hidden_until_a_script_runs_is_read():
    assert document_of("<body style='display:none'><p>words").text == "words\n"


def test_text_after_a_stray_closing_tag_and_odd_names_survives():
    assert document_of("<p>one</html><o:p x:y=1>two\x0b</o:p>").text.split() == ["onetwo"]


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "iso2022_jp", "utf-8", "utf-16"])
def test_japanese_is_read_with_no_declared_encoding(encoding):
    sentence = "論文の締め切りは三月五日です。皆様のご投稿をお待ちしております。"
    assert document_of(f"<p>{sentence}".encode(encoding)).text.strip() == sentence


def test_nesting_past_the_limit_is_refused_and_below_it_is_read():
    assert document_of("<div>" * (MAX_DEPTH - 5) + "deep").text == "deep\n"
    with pytest.raises(TooDeepError):
        document_of("<div>" * 5000 + "deep")
