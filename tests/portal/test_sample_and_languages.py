import io
import shutil
from pathlib import Path

import pytest
from babel.messages.mofile import read_mo
from babel.messages.pofile import read_po
from django.core.management import call_command

from attrdict.models import Theme
from portal.collect.sample import prepare_themes, sample_pages
from portal.store.models import Page
from tests.conftest import need
from tests.support import call_page

ROOT = Path(__file__).parents[2]
CATALOGUE = "portal/locale/ja/LC_MESSAGES/django.po"


@pytest.mark.parametrize("today", [(2027, 1, 10), (2031, 8, 30)])
def test_the_sample_is_read_whole_and_has_open_calls_on_any_day(client, transactional_db, time_is, today):
    now = time_is(*today)
    prepare_themes()
    assert len(list(sample_pages(now.date()))) == 24
    assert client.get(f"/frames/{Page.objects.first().pk}/").status_code == 200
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


def test_every_message_is_translated_and_the_compiled_catalogue_is_current(tmp_path, monkeypatch, settings):
    need(shutil.which("xgettext"), "gettext")
    for folder in ("attrdict", "portal", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "portal" / "locale"]
    call_command("makemessages", locale=["ja"], verbosity=0)
    catalog = [each for each in read_po(io.BytesIO((tmp_path / CATALOGUE).read_bytes())) if each.id]
    assert [each.id for each in catalog if each.fuzzy or not any(each.string or ())] == []
    compiled = read_mo(io.BytesIO((ROOT / CATALOGUE).with_suffix(".mo").read_bytes()))
    assert {(each.id, each.string) for each in compiled if each.id and not each.pluralizable} == {
        (each.id, each.string) for each in catalog if not each.pluralizable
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
