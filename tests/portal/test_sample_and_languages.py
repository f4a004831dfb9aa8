import io

import pytest
from babel.messages.mofile import read_mo

from attrdict.models import Theme
from portal.collect.sample import prepare_themes, sample_pages
from tests.support import call_page
from tools import messages


@pytest.mark.parametrize("today", [(2027, 1, 10), (2031, 8, 30)])
def test_the_sample_is_read_whole_and_has_open_calls_on_any_day(client, transactional_db, time_is, today):
    now = time_is(*today)
    prepare_themes()
    assert len(list(sample_pages(now.date()))) == 24
    assert client.get("/?format=json").json()["count"] == 20
    for record in Theme.objects.get(is_sample=True).records.all():
        found = {field.attribute for field in record.fields.all() if field.value or field.terms}
        assert found >= {"paper_deadline", "event_dates", "venue", "topics"}, record


def test_the_sample_moves_on_with_time_and_stays_removed(client, curator, time_is):
    time_is(2027, 1, 10)
    prepare_themes()
    time_is(2028, 6, 1)
    prepare_themes()
    assert client.get("/?format=json").json()["count"] == 20
    client.force_login(curator)
    client.post("/sample/remove/")
    prepare_themes()
    assert [theme.name for theme in Theme.objects.all()] == ["cfp"]


def test_every_message_is_translated_and_the_compiled_catalogue_is_current():
    catalog = messages.source_catalog()
    assert [message.id for message in catalog if message.id and not any(message.string or ())] == []
    compiled = read_mo(io.BytesIO(messages.PO_FILE.with_suffix(".mo").read_bytes()))
    assert {each.string for each in compiled if each.id and not each.pluralizable} == {
        each.string for each in catalog if each.id and not each.pluralizable
    }


def test_the_interface_and_stored_failures_follow_the_browser(client, curator, call, collect, site):
    call(call_page())
    job = collect(site.url + "/gone/")
    japanese = {"headers": {"Accept-Language": "ja-JP,ja"}}
    assert all(
        words in client.get("/", **japanese).text
        for words in ("次の締切", "論文締切", "2027年3月5日", "あと54日", "兵庫県神戸市")
    )
    assert "そのページがありません" in client.get(job.get_absolute_url(), **japanese).text
    assert "no such page" in client.get(job.get_absolute_url()).text
