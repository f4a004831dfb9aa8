"""What the daily check does when a call's address shows something else."""

import pytest

from tests.support import call_page, home_page, problem_of, stored_days

GOOD = {"MapConf 2027": ["2027-03-05"]}
EXTENDED = call_page(due="19 March 2027")
NEXT_YEAR = "<title>MapConf 2028</title><h1>MapConf 2028</h1><p>2-4 October 2028, Lima, Peru<p>More soon."


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<title>map.example is for sale</title><p>Buy this domain. Fee: $900", "parked"),
        ("<title>Scheduled maintenance</title><h1>Scheduled maintenance</h1><p>Date: 12 January 2027", "maintenance"),
        ("<title>Page not found</title><h1>Page not found</h1><p>Last updated: 3 May 2026", "not found"),
        (
            "<title>School of Soil</title><h1>School of Soil</h1><p>Open day<p>Date: 3 May 2027<p>Venue: Lima, Peru",
            "another page",
        ),
        ("<title>MapConf 2027</title><h1>MapConf 2027</h1><p>Back shortly<p>Date: 12 January 2027", "no longer shows"),
    ],
)
def test_another_page_leaves_the_last_good_values_with_a_warning(site, call, refresh, listed, client, page, cause):
    record = call(call_page(), "m")
    site.serve("/m/", page)
    for _ in range(2):
        assert cause in problem_of(refresh())
    assert (listed(), stored_days(record, "event_dates")) == (GOOD, ["2027-10-14"])
    assert cause in client.get(record.get_absolute_url()).text
    assert record.pages.get().snapshots.count() <= 2
    site.serve("/m/", EXTENDED)
    refresh()
    assert (listed(), cause in client.get("/").text) == ({"MapConf 2027": ["2027-03-19"]}, False)


@pytest.mark.parametrize(("status", "checked"), [(301, "/new/"), (308, "/new/"), (302, "/m/"), (307, "/m/")])
def test_only_a_permanent_redirect_changes_the_address(site, call, collect, refresh, listed, status, checked):
    record = call(call_page(), "m")
    site.serve("/m/", status=status, Location=site.serve("/new/", EXTENDED))
    refresh()
    assert record.pages.get().fetch_url == site.url + checked
    collect(site.url + "/m/", site.url + "/new/")
    assert listed() == {"MapConf 2027": ["2027-03-19"]}


def test_a_permanent_redirect_to_another_page_changes_nothing(site, call, refresh):
    record = call(call_page(), "m")
    site.serve("/m/", status=301, Location=site.serve("/", "<title>School of Soil</title><p>Welcome to our school"))
    refresh()
    assert record.pages.get().fetch_url == site.url + "/m/"


def test_a_new_edition_is_a_new_record_of_the_series(site, call, refresh, listed, client, theme):
    record = call(call_page(), "m")
    site.serve("/m/", NEXT_YEAR)
    refresh()
    site.serve("/m/", call_page("MapConf 2028", "3 March 2028", held="2-4 October 2028"))
    refresh()
    assert listed() == GOOD | {"MapConf 2028": ["2028-03-03"]}
    assert (record.later.get().name, record.changes.count()) == ("MapConf 2028", 0)
    assert record.later.get().get_absolute_url() in client.get(record.get_absolute_url()).text
    site.serve("/m/", EXTENDED)
    refresh()
    assert listed() == {"MapConf 2027": ["2027-03-19"], "MapConf 2028": ["2028-03-03"]}
    assert theme.pages.count() == 2


def test_an_edition_that_was_redirected_to_is_still_checked_in_its_own_folder(site, collect, refresh, listed):
    collect(site.serve("/", status=302, Location=site.serve("/2027/", call_page())))
    site.serve("/", status=302, Location=site.serve("/2028/", NEXT_YEAR))
    refresh()
    site.serve("/2027/", EXTENDED)
    refresh()
    assert listed() == {"MapConf 2027": ["2027-03-19"], "MapConf 2028": []}


def test_a_new_edition_takes_its_sub_page_along(site, call, refresh, listed):
    site.serve("/m/cfp.html", call_page())
    call(home_page(("cfp.html", "Call for papers")), "m")
    site.serve("/m/", home_page(("cfp.html", "Call for papers"), name="MapConf 2028"))
    refresh()
    assert listed() == GOOD | {"MapConf 2028": []}
    site.serve("/m/cfp.html", call_page("MapConf 2028", "3 March 2028", held="2-4 October 2028"))
    refresh()
    assert listed() == GOOD | {"MapConf 2028": ["2028-03-03"]}


def test_a_rename_and_a_move_of_town_are_taken(site, call, refresh, listed):
    record = call(call_page(), "m")
    site.serve("/m/", call_page("GeoDays 2027", place="Oslo, Norway"))
    refresh()
    assert (listed(), record.fields.get(attribute="venue").value.city) == ({"GeoDays 2027": ["2027-03-05"]}, "Oslo")


def test_coming_soon_gains_its_call(site, call, refresh, listed):
    call("<title>Our new site</title><p>Something will be here in spring.", "m")
    site.serve("/m/", call_page())
    refresh()
    assert listed() == GOOD


def test_lost_deadlines_are_kept_and_flagged_while_the_banner_goes_on(site, call, refresh, listed, client):
    record = call(call_page(), "m")
    for place in ("Kobe, Japan", "Oslo, Norway"):
        site.serve("/m/", call_page(due=None, place=place))
        refresh()
    assert (listed(), record.fields.get(attribute="venue").value.city) == (GOOD, "Oslo")
    assert "no longer on the page" in client.get("/").text
    site.serve("/m/", call_page())
    refresh()
    assert "no longer on the page" not in client.get("/").text


def test_copies_that_differ_in_no_value_are_pruned(site, call, refresh):
    record = call(call_page(), "m")
    for number, page in enumerate((call_page(), call_page(), EXTENDED, EXTENDED)):
        site.serve("/m/", f"{page}<!-- built {number} -->")
        refresh()
    assert [copy.body[-5:] for copy in record.pages.get().snapshots.all()] == [b"1 -->", b"3 -->"]


def test_check_now_says_what_changed(site, call, client, curator, work):
    record = call(call_page(), "m")

    def check():
        address = client.post(f"/records/{record.pk}/check/").url
        work()
        return client.get(address).text

    assert "No value has changed" in check()
    site.serve("/m/", EXTENDED)
    assert "Paper deadline: 19 Mar 2027 (extended from 5 Mar 2027)" in check()
    site.serve("/m/", status=500)
    failed = check()
    assert ("1 failed" in failed, "pill open" in failed, "No value has changed" in failed) == (True, False, False)


@pytest.mark.parametrize("word", ["Closed", "締め切りました"])
def test_a_deadline_that_becomes_a_word_is_kept(site, call, refresh, listed, word):
    call(call_page(), "m")
    site.serve("/m/", call_page(due=word))
    refresh()
    assert listed() == GOOD


def test_a_nameless_sub_page_goes_with_the_new_edition(site, call, refresh, listed):
    def serve(year):
        site.serve("/m/cfp.html", f"<title>Call for Papers</title><p>Paper deadline: 5 March {year}")
        return home_page(("cfp.html", "Call for papers"), name=f"MapConf {year}", extra=f"<p>14-16 October {year}")

    call(serve(2027), "m")
    site.serve("/m/", serve(2028))
    refresh()
    assert listed() == GOOD | {"MapConf 2028": ["2028-03-05"]}


def test_a_call_that_moves_within_its_site_is_found_again(site, call, refresh, listed):
    site.serve("/m/cfp.html", call_page())
    call(home_page(("cfp.html", "Call for papers")), "m")
    site.serve("/m/cfp.html", status=404)
    site.serve("/m/", home_page((site.serve("/m/call/", EXTENDED), "Call for papers")))
    refresh()
    assert listed() == {"MapConf 2027": ["2027-03-19"]}
