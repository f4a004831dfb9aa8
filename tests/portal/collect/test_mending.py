import pytest
from django.contrib.auth.models import User

from extraction.values.places import read_place
from portal.collect.identity.merging import merge_records
from portal.collect.intake.by_hand import add_call
from tests.support import call_page, home_page, problem_of, stored_days


@pytest.fixture
def use(client, curator, work):
    def run(copy):
        client.post(f"/copies/{copy.pk}/use/")
        work()

    return run


def test_going_back_holds_until_the_page_shows_something_new(site, call, refresh, use):
    record = call(call_page(), "m")
    site.serve("/m/", call_page(due="1 April 2027"))
    refresh()
    first, second = record.pages.get().snapshots.all()
    for copy, day in ((first, "2027-03-05"), (first, "2027-03-05"), (second, "2027-04-01"), (first, "2027-03-05")):
        use(copy)
        assert stored_days(record) == [day]
    site.serve("/m/", call_page(due="1 April 2027", extra="<!-- 2 -->"))
    assert ("curator set aside" in str(refresh().tasks.first().note), stored_days(record)) == (True, ["2027-03-05"])
    site.serve("/m/", call_page(due="12 March 2027"))
    refresh()
    assert stored_days(record) == ["2027-03-12"]


def test_a_curator_overrules_a_refusal(site, call, refresh, use, listed):
    record = call(call_page(), "m")
    site.serve("/m/", call_page("SoilConf 2027", "1 June 2027", "Lima, Peru", ["Clay"], held="1 December 2027"))
    refresh()
    use(record.pages.get().snapshots.get(state="refused"))
    assert (problem_of(refresh()), listed()) == ("", {"SoilConf 2027": ["2027-06-01"]})


def test_a_split_holds_through_checks_and_pasting(site, call, collect, refresh, client, curator, theme):
    site.serve("/m/cfp.html", call_page())
    record = call(home_page(("cfp.html", "Call for papers")), "m")
    page = record.pages.last()
    for _ in range(2):
        client.post(f"/frames/{page.pk}/split/")
    refresh()
    collect(record.source, page.source)
    assert [stored_days(each) for each in theme.records.filter(status="listed").order_by("pk")] == [[], ["2027-03-05"]]


def test_a_merge_keeps_what_people_entered(call, client, curator, listed, refresh):
    kept, other = call(call_page()), call(call_page("GeoDays 2027", notice="1 May 2027"))
    client.post(f"/records/{other.pk}/star/", {"starred": "yes"})
    client.post(f"/records/{other.pk}/details/", {"tags": "maps", "notes": "Ours"})
    client.post(f"/records/{other.pk}/correct/", {"attribute": "venue", "text": "Oslo"})
    for _ in range(2):
        client.post(f"/records/{kept.pk}/merge/", {"other": f"http://testserver/pages/{other.pk}/"})
    refresh()
    kept.refresh_from_db()
    assert (listed(), stored_days(kept, "notification")) == ({"MapConf 2027": ["2027-03-05"]}, ["2027-05-01"])
    assert (kept.tags, kept.notes, kept.stars.count(), kept.fields.get(attribute="venue").text) == (
        ["maps"],
        "Ours",
        1,
        "Oslo",
    )
    assert client.get(other.get_absolute_url()).url == kept.get_absolute_url()


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_keeps_a_typed_calls_name_and_values(call, curator, theme, order):
    typed, _ = add_call(theme, "地図の会 2027", "", {"venue": ("Oslo", read_place("Oslo, Norway"))}, curator)
    kept, other = [typed, call(call_page(place=""))][::order]
    merge_records(kept, other)
    assert (kept.name, kept.fields.get(attribute="venue").text) == ("地図の会 2027", "Oslo")


def test_of_two_typed_values_the_kept_records_stands(curator, theme):
    kept, other = (
        add_call(theme, f"{town} Maps 2027", "", {"venue": (town, read_place(town))}, curator)[0]
        for town in ("Oslo", "Lima")
    )
    merge_records(kept, other)
    assert [field.text for field in kept.fields.all()] == ["Oslo"]


def test_a_catalogues_record_takes_the_values_of_a_typed_call(curator, theme):
    typed, _ = add_call(theme, "地図の会 2027", "", {"venue": ("Oslo", read_place("Oslo, Norway"))}, curator)
    kept = theme.records.create(series="ccf-deadlines/DB/MAP/2027", listed_name="MAP 2027")
    merge_records(kept, typed)
    assert (kept.name, [field.text for field in kept.fields.all()]) == ("MAP 2027", ["Oslo"])


def test_a_curators_name_outlasts_checks_until_it_is_cleared(site, call, client, curator, refresh, listed):
    record = call(call_page(), "m")
    client.post(f"/records/{record.pk}/details/", {"given_name": "地図会議 2030"})
    site.serve("/m/", call_page(due="19 March 2027"))
    refresh()
    assert listed() == {"地図会議 2030": ["2027-03-19"]}
    client.post(f"/records/{record.pk}/details/", {})
    assert list(listed()) == ["MapConf 2027"]


def test_members_cannot_mend(call, client):
    page = call(call_page()).pages.get()
    client.force_login(User.objects.create_user("member"))
    posts = (f"/frames/{page.pk}/split/", f"/copies/{page.snapshot_id}/use/", f"/records/{page.record_id}/merge/")
    gets = (f"/records/{page.record_id}/pages/", f"/copies/{page.snapshot_id}/")
    assert {response.status_code for response in (*map(client.post, posts), *map(client.get, gets))} == {403}
