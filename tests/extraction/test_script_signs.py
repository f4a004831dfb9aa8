import pytest

from extraction.page.script_signs import loads_content, says_loading

OWN = "<script src=js/main.js></script>"


@pytest.mark.parametrize(
    "html",
    [
        f"<nav><a href=/>Home</a></nav><div id=root><div class=spinner></div></div>{OWN}",
        f"<h2>Dates</h2><table id=when></table><h2>Place</h2><p>Kobe</p>{OWN}",
        f"<p>Dates<div id=when>読み込み中...</div>{OWN}",
        "<div w3-include-html=dates.html></div><script src=w3.js></script>",
        "<p>Deadline: {{ call.deadline }}</p><script src=vue.js></script>",
        "<script>$('.dates').load('dates.html')</script>",
        "<script>$.getJSON('a.json', data => $('.due').text(data.due))</script>",
        "<p>Deadline: <script>document.write(deadline)</script>",
        "<div id=when></div><script>document.getElementById('when').innerHTML = dates</script>",
        "<script src=lib/marked.min.js></script>",
    ],
)
def test_signs_of_loading(html):
    assert loads_content(html.encode(), "utf-8")


@pytest.mark.parametrize(
    "html",
    [
        f"<div id=fb-root></div><div id=preloader>Loading...</div><h2>Access</h2><div id=map></div>{OWN}",
        f"<div id=content></div><h1>MapConf</h1>{OWN}",
        "<div id=main></div><script src=jquery.min.js></script>",
        "<script>$(window).load(function () { $('.slides').show() })</script>",
        "<script>document.write(unescape('%3Cscript src=ga.js%3E'))</script>",
        "<script>document.write(new Date().getFullYear())</script>",
        "<span id=year></span><script>document.getElementById('year').textContent = 2027</script>",
        "<script>fetch('/count')</script>",
        f"<pre>{{{{ name }}}}</pre>{OWN}",
    ],
)
def test_what_static_pages_do_is_no_sign(html):
    assert not loads_content(html.encode(), "utf-8")


@pytest.mark.parametrize(
    "line", ["読み込み中…", "データを読み込んでいます。しばらくお待ちください。", "Now Loading", "Loading dates..."]
)
def test_a_line_that_says_loading(line):
    assert says_loading(f"MapConf\n{line}\nContact")


@pytest.mark.parametrize("line", ["Loading of bridges", "読み込み中のエラーについて", "", "..."])
def test_other_lines_do_not(line):
    assert not says_loading(line)
