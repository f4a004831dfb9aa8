from importlib import import_module

import pytest
from django.apps import apps

from attrdict.exchange import DictionaryFileError, export_csv, import_csv
from attrdict.themes import open_theme, refresh_starter
from extraction.values.dates import read_date
from portal.store.models import Correction, Page, RulesChange, Statement
from portal.teach.corrections import Said, confirm, correct
from tests.attrdict.test_admin import submit
from tests.support import stored_days

KEY = "internal_deadline"


def notice(dates="<p>Application deadline: 14 May 2027"):
    return f"<meta charset=utf-8><title>Tide Grants 2027</title><h1>Tide Grants 2027</h1>{dates}<p>Amount: 5,000 EUR"


def say(record, key, text):
    correct(record, record.theme.attributes.get(key=key), Said(text, read_date(text)), author=None)


@pytest.fixture
def grants(theme):
    grants = open_theme("grants")
    import_csv(grants, b"key,days_before\ninternal_deadline,7")
    return grants


def test_a_curator_sets_and_clears_the_days_without_a_page_being_read_again(client, curator, call, work):
    grants = open_theme("grants")
    record = call(notice(), into=grants)
    for days, expected in ((10, ["2027-05-04"]), (None, [])):
        submit(client, grants.attributes.get(key=KEY), days_before=days)
        assert not Page.objects.filter(stale=True) and not RulesChange.objects.exists()
        work()
        assert stored_days(record, KEY) == expected
    assert not (Statement.objects.exists() or Correction.objects.exists())


def test_it_is_in_the_table_the_filters_and_the_calendar(client, curator, grants, call):
    record = call(notice(), into=grants)
    for address in ("/themes/grants/", record.get_absolute_url()):
        assert "counted 7 days back from" in client.get(address).text
    for bound, count in (("2027-05-07", 1), ("2027-05-06", 0)):
        assert len(client.get(f"/themes/grants/?format=json&to.{KEY}={bound}").json()["rows"]) == count
    assert "DTSTART;VALUE=DATE:20270507" in client.get("/themes/grants/?format=ics").getvalue().decode()


def test_it_does_not_close_the_call(client, grants, call):
    import_csv(grants, b"key,days_before\ninternal_deadline,300")
    assert stored_days(call(notice(), into=grants), KEY) == ["2026-07-18"]
    assert len(client.get("/themes/grants/?format=json&due=200").json()["rows"]) == 1


def test_it_follows_an_extension_and_a_correction(grants, call):
    call(notice(), "tide", into=grants)
    record = call(notice("<p>Application deadline: <s>14 May 2027</s> 21 May 2027"), "tide", into=grants)
    assert stored_days(record, KEY) == ["2027-05-14"]
    say(record, "deadline", "28 May 2027")
    assert stored_days(record, KEY) == ["2027-05-21"]


@pytest.mark.parametrize(("text", "days"), [("1 May 2027", ["2027-05-01"]), ("", [])])
def test_it_yields_to_a_person(grants, call, text, days):
    record = call(notice(), into=grants)
    say(record, KEY, text)
    assert stored_days(record, KEY) == days


def test_it_yields_to_the_page_in_that_round_only(grants, call):
    rounds = "<p>Round 1 deadline: 14 May 2027<p>Round 2 deadline: 14 October 2027"
    record = call(notice(f"{rounds}<p>Internal deadline: 30 April 2027"), into=grants)
    assert stored_days(record, KEY) == ["2027-04-30", "2027-10-07"]


def test_it_shares_its_sources_doubt_until_either_is_confirmed(grants, call, django_user_model):
    record = call(notice("<p>Applications must arrive by 14 May 2027."), into=grants)
    assert record.fields.get(attribute=KEY).is_doubtful
    author = django_user_model.objects.create(username="ann")
    confirm(
        record,
        grants.attributes.get(key=KEY),
        author=author,
        round_key="1",
        seen=record.fields.get(attribute=KEY).digest,
    )
    assert not any(field.is_doubtful for field in record.fields.all())


@pytest.mark.parametrize(
    "row",
    [
        "internal_deadline,99999999,deadline",
        "internal_deadline,7,",
        "internal_deadline,7,amount",
        "internal_deadline,7,internal_deadline",
        "opening,7,internal_deadline",
        "deadline,7,opening",
        "amount,7,deadline",
    ],
)
def test_a_count_that_cannot_be_is_refused(client, curator, grants, row):
    before = export_csv(grants)
    with pytest.raises(DictionaryFileError, match="Line 2, column days_before"):
        import_csv(grants, f"key,days_before,counted_from\n{row}".encode())
    key, days, source = row.split(",")
    response = submit(client, grants.attributes.get(key=key), days_before=days, counted_from=source)
    assert "days_before" in response.context["adminform"].form.errors
    assert export_csv(grants) == before


def test_a_stored_theme_gains_the_new_starter_and_keeps_its_edits(theme):
    grants = open_theme("grants")
    grants.attributes.filter(key=KEY).delete()
    grants.attributes.filter(key="funder").update(name_words="", sentence_cues="", title="Giver", edited=True)
    grants.attributes.filter(key="amount").update(sentence_cues="purse", edited=True)
    import_module("attrdict.migrations.0008_names_and_counted_dates").fill_edited_attributes(apps, None)
    refresh_starter(grants)
    stored = {attribute.key: attribute for attribute in grants.attributes.all()}
    assert (stored[KEY].counted_from, stored["amount"].sentence_cues) == ("deadline", "purse")
    assert (stored["funder"].title, stored["funder"].name_words.split("\n")[0]) == ("Giver", "Foundation")
