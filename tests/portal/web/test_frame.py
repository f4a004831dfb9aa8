import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from extraction.page.document import Span
from portal.collect.discovery.anchors import expectations_of
from portal.store.reader import RawPage
from portal.web.frame.rendering import render_frame
from portal.web.views.viewer import _surroundings
from tests.support import call_page


@pytest.fixture
def shown(theme):
    def render(page, **sheets):
        raw = RawPage(
            page.encode(),
            "https://conf.example/2027/",
            sheets={f"https://conf.example/css/{name}.css": css for name, css in sheets.items()},
        )
        frame = render_frame(raw, [], None, expectations_of(theme), _surroundings(loads_assets=True))
        return html.document_fromstring(frame.html), frame

    return render


def test_addresses_become_absolute_and_lazy_images_load(shown):
    tree, frame = shown(
        "<base href='/old/'><link rel=stylesheet href=/css/a.css><a href='next.html#x'>n</a><a href='#top'>t</a>"
        "<img src=blank.gif data-src='http://cdn.example/a b.png' srcset='w_1,h_2.png 1x,big.png 2x'>",
        a="p{background:url(../i.png)}",
    )
    assert [(a.get("href"), a.get("target")) for a in tree.iter("a")] == [
        ("https://conf.example/old/next.html#x", "_blank"),
        ("#top", None),
    ]
    image = tree.find(".//img")
    assert image.get("src") == "https://cdn.example/a%20b.png"
    assert image.get("srcset") == "https://conf.example/old/w_1,h_2.png 1x, https://conf.example/old/big.png 2x"
    assert "url('https://conf.example/i.png')" in frame.html
    assert "https://cdn.example" in frame.policy


def test_nothing_private_can_be_loaded_or_linked(shown):
    _, frame = shown(
        "<img src='https://192.168.0.1/a'><img src='//nas.local/a'><p style='background:url(file:///etc/a)'><a href='http://localhost:8642/admin/'>x</a>"
    )
    assert [
        words for words in ("192.168", "nas.local", "file:", "localhost") if words in frame.html + frame.policy
    ] == []


def test_a_stylesheet_cannot_close_its_element(shown):
    tree, _ = shown("<link rel=stylesheet href=/css/a.css><p>x", a="</style><script>alert(1)</script>")
    assert len(tree.findall(".//script")) == 1


def test_the_page_keeps_its_mode_its_body_and_attributes_that_its_css_uses(shown):
    tree, frame = shown(
        "<style>[level]{color:red} [onclick]{top:0}</style><body bgcolor=pink class='home is-preload'><p level=1 onclick=x() other=2>x"
    )
    assert (frame.html.startswith("<html"), tree.body.get("bgcolor"), tree.body.get("class").split()) == (
        True,
        "pink",
        ["home"],
    )
    assert set(tree.find(".//p").attrib) == {"level", "data-mp-node"}


def test_a_name_is_linked_across_tags_and_inside_a_link(client, call):
    record = call(
        "<p>Maps 2027<p><b>Paper</b>\n  <i>dead</i>line: 5 March 2027<h2><a href=/v>Venue</a></h2><p>Kobe, Japan"
    )
    tree = html.document_fromstring(client.get(f"/frames/{record.pages.first().pk}/").text)
    links = list(tree.iter("mp-link"))
    assert [(link.text, link.get("role"), link.getparent().tag) for link in links] == [
        ("Paper", "link", "b"),
        ("dead", None, "i"),
        ("line", None, "p"),
        ("Venue", "link", "a"),
    ]
    assert "Paper deadline: 5 March 2027" in " ".join(tree.body.text_content().split())


def test_a_cell_leads_to_its_own_words(client, call):
    record = call(call_page(extra="<p>Last year it was 5 March 2027 too."))
    (href,) = html.document_fromstring(client.get("/").text).xpath(
        "//tr[@class='glance']//a[contains(@href, 'paper_deadline')]/@href"
    )
    frame = html.document_fromstring(client.get(href).text).find(".//iframe")
    assert "allow-same-origin" not in frame.get("sandbox")
    response = client.get(frame.get("src"))
    (mark,) = html.document_fromstring(response.text).iter("mp-mark")
    assert (mark.text, mark.getparent().tag, record.pk) == ("5 March 2027", "td", int(href.split("/")[2]))
    assert response["Content-Security-Policy"].startswith("sandbox allow-scripts allow-popups")


def test_a_heading_that_is_a_picture_becomes_a_link(theme):
    raw = RawPage(b"<h2><img src=v.png alt=Venue> </h2><p>Graz, Austria", "https://conf.example/")
    frame = render_frame(
        raw, [(7, Span(0, 5), "Compare")], None, expectations_of(theme), _surroundings(loads_assets=True)
    )
    (link,) = html.document_fromstring(frame.html).iter("mp-link")
    assert [image.get("alt") for image in link] == ["Venue"]


def test_opening_a_page_parses_nothing_in_the_server_and_writes_nothing(client, call, monkeypatch):
    record = call(call_page())
    record.pages.update(stale=True)
    monkeypatch.setattr("extraction.page.markup.Markup.__init__", None)
    with CaptureQueriesContext(connection) as queries:
        assert "will be read again" in client.get(record.get_absolute_url()).text
        assert "<mp-link" in client.get(f"/frames/{record.pages.get().pk}/").text
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
