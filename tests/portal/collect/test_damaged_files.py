"""Inputs that fuzzing found, cut down."""

import pytest

from extraction.page.formats import Refusal, RefusedError, mail, sheet
from portal.collect.catalogues.reading import read_catalogue
from portal.collect.intake.packing import pack
from portal.collect.lists.feed_links import feed_links
from portal.core.problems import ProblemError
from portal.store import rules
from tests.extraction.formats.test_sheet import workbook


@pytest.mark.parametrize(
    "body",
    [
        b'<?xml version="1.0" encoding="\xbf"?><rss/>',
        b'<?xml version="1.0" encoding="a\0"?><rss/>',
        b"<rss><item><title>&#99999999999;</title>",
        b"<rss><item><title>&#xd800;</title>",
    ],
)
def test_a_feed_that_breaks_its_parser_is_no_feed(body):
    with pytest.raises(ProblemError):
        feed_links(body, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "shift_jis"])
def test_a_feed_is_read_whatever_stands_before_its_first_element(encoding):
    head = f'<?xml version="1.0" encoding="{encoding}"?>\n<!-- by <a href="x">us</a> -->\n<!DOCTYPE rss>\n'
    feed = '<rss version="2.0"><channel><item><link>https://conf.example/募集?a&amp;b</link></item></channel></rss>'
    assert feed_links((head + feed).encode(encoding), "") == ["https://conf.example/募集?a&b"]


@pytest.mark.parametrize(
    "kind",
    ["text/plain; charset*=a; charset*0=b", "text/plain; charset*=a%00''b", "multipart/mixed; boundary*=idna''%ff"],
)
def test_a_mail_whose_parameters_cannot_be_read_is_damaged(kind):
    with pytest.raises(RefusedError, match=Refusal.DAMAGED):
        mail.to_html(f"Subject: Call\nContent-Type: {kind}\n\nWords".encode(), "")


def test_a_workbook_that_makes_its_reader_panic_is_damaged():
    with pytest.raises(RefusedError, match=Refusal.DAMAGED):
        sheet.to_html(workbook([[-1e99]]), "")


@pytest.mark.parametrize(
    "damage", [lambda body: body[:35] + b"\xff" + body[36:], lambda body: body[:10] + body[20:]], ids=["data", "offset"]
)
def test_a_damaged_archive_of_catalogues_is_a_fault(theme, damage):
    catalogue = read_catalogue("a.zip", damage(pack({"a.yml": b"confs: []"})), rules.published(theme).packed)
    assert [name for name, _ in catalogue.faults] == ["a.zip"]
