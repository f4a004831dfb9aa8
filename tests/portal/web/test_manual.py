import re
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from django.urls import get_resolver
from lxml import html

from portal.web import manual

pytestmark = pytest.mark.django_db


def opened(client, address, language="en"):
    response = client.get(address, headers={"Accept-Language": language})
    assert response.status_code == 200, address
    return html.fromstring(response.text).find(".//article")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file of a manual that stands in for the real one."""
    monkeypatch.setattr(manual, "ROOT", tmp_path)
    monkeypatch.setattr(manual, "DOCS", tmp_path / "docs")
    (tmp_path / "docs" / "ja").mkdir(parents=True)
    return lambda name, text: (tmp_path / name).write_text(text, "utf-8")


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_screens_help_and_every_link_and_picture_of_the_manual_exists(client, language):
    of_screens = [manual.help_address(name) for name in (*manual.HELP_FOR, None)]
    waiting, pages = ["/help/", *of_screens], {}
    for link in waiting:
        address, anchor = urldefrag(link)
        if address not in pages:
            page = pages[address] = opened(client, address, language)
            links = [each for each in page.xpath(".//a/@href") if each.startswith("/")]
            waiting += [each for each in links if "/examples/" not in each]
            assert all(
                "attachment" in client.head(each)["Content-Disposition"] for each in links if "/examples/" in each
            )
            assert all(client.head(each)["Content-Type"] == "image/png" for each in page.xpath(".//img/@src"))
        assert unquote(anchor) in ("", *pages[address].xpath(".//@id")), link


def test_the_help_table_names_real_screens():
    _prefix, admin = get_resolver().namespace_dict["admin"]
    assert set(manual.HELP_FOR) <= {*get_resolver().reverse_dict, *admin.reverse_dict}


def test_a_screen_links_to_its_help_which_needs_no_sign_in(client, curator, settings):
    address = manual.help_address("watching")
    assert f'href="{address}"' in client.get("/watching/").text
    settings.PORTAL_URL = "http://portal.lab.example"
    client.logout()
    assert client.get(address).status_code == 200


def test_a_page_has_tables_and_githubs_anchors_but_no_raw_html(client, write):
    write(
        "docs/a.md",
        "# A `b_c` (d), e!\n## 締切の見方\n## Twice\n## Twice\n\n| x |\n| - |\n| <script>1</script> |\n\n[x](javascript:1)",
    )
    page = opened(client, "/help/a/")
    assert page.xpath(".//@id") == ["a-b_c-d-e", "締切の見方", "twice", "twice-1"]
    assert (page.xpath(".//td/text()"), page.xpath(".//script | .//a")) == (["<script>1</script>"], [])


def test_links_lead_to_pages_and_one_to_a_source_file_is_plain_words(client, write):
    write(
        "docs/a.md",
        "[1](../README.md#x) [2](b.md) [code](../tools/README.md) [3](https://example.org/) ![p](pictures/p.png)",
    )
    page = opened(client, "/help/a/")
    assert page.xpath(".//@href | .//@src") == ["/help/#x", "/help/b/", "https://example.org/", "/help/pictures/p.png"]
    assert page.text_content().split() == ["1", "2", "code", "3"]


def test_a_japanese_browser_gets_the_translation_where_there_is_one(client, write):
    write("README.md", "# Start\n[日本語](docs/ja/README.md)")
    write("docs/ja/README.md", "# はじめに\n[English](../../README.md)")
    write("docs/a.md", "# Only English")
    japanese, english = opened(client, "/help/", "ja"), opened(client, "/help/")
    assert (japanese.get("lang"), japanese.xpath(".//@id")) == ("ja", ["はじめに", "start"])
    assert opened(client, "/help/a/", "ja").get("lang") == "en"
    assert opened(client, japanese.xpath(".//@href")[0], "ja").get("lang") == "en"
    assert opened(client, english.xpath(".//@href")[0]).get("lang") == "ja"


@pytest.mark.parametrize("address", ["/help/nothing/", "/help/pictures/nothing.png", "/help/../outside.png"])
def test_nothing_but_the_manual_is_served(client, write, address):
    write("outside.png", "")
    assert client.get(address).status_code == 404


@pytest.mark.parametrize("path", sorted((manual.DOCS / "ja").glob("*.md")), ids=lambda path: path.stem)
def test_a_japanese_page_names_controls_as_the_screens_do(path):
    catalogue = (Path(manual.__file__).parents[1] / "locale/ja/LC_MESSAGES/django.po").read_text("utf-8")
    labels = {re.sub(r"\d+件", "%(count)s件", each) for each in re.findall(r"\*\*(.+?)\*\*", path.read_text("utf-8"))}
    assert {label for label in labels if f'msgstr "{label}"' not in catalogue} == set()
