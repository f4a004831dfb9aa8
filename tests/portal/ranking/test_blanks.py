from itertools import permutations

import pytest
from django.db import transaction

from extraction.values.kinds import Kind
from portal.store import rules
from portal.store.models import Field
from tests.portal.ranking.test_rounds import rounds_page
from tests.support import call_page


@pytest.fixture
def calls(site, collect, theme):
    pages = [
        call_page("Full 2027", notice="1 May 2027", extra="<p>Fee: €100"),
        call_page("Far 2027", place="Oslo, Norway", extra="<p>Fee: 900円"),
        call_page("Web 2027", place="Online", notice="1 July 2027", extra="<p>Fee: €300<p>Language: English"),
        call_page("Nowhere 2027", place=None, notice="TBA"),
        call_page("Undated 2027", "TBA", "Japan", notice="1 May 2027"),
        call_page("Shut 2027", "1 January 2027", None),
        rounds_page("Half", ["1 February 2027", "1 June 2027"], ["1 March 2027", "1 July 2027"]),
    ]
    collect(*(site.serve(f"/{n}/", page) for n, page in enumerate(pages)))
    # As a correction to "TBA" leaves a round.
    Field.objects.filter(record__name="Half 2027", round="2").update(text="TBA", value=None, number=None)


def change(theme, key, **values):
    """As the admin leaves it, before a worker has resolved the fields."""
    with transaction.atomic():
        theme.attributes.filter(key=key).update(**values)
        rules.publish_dictionary(theme)


def test_calls_dropped_only_for_a_blank_are_counted_and_listed(client, calls):
    def left_out(query):
        blanks = client.get(f"/?format=json&{query}").json()["blanks"]
        rows = client.get(blanks["view"]).json()["rows"] if blanks["view"] else []
        assert blanks["count"] == len(rows)
        return {row["name"].split()[0] for row in rows}

    expected = {
        "": set(),
        "q=glacier": set(),
        "from.deadline=2027-03-01": {"Undated", "Half"},
        "to.notification=2027-05-31": {"Far", "Nowhere"},
        "to.notification=2027-05-31&near=Osaka": {"Nowhere", "Undated"},
        "from.paper_deadline=2027-04-01&to.notification=2027-05-31": {"Undated", "Half"},
        "near=Osaka&state=all": {"Nowhere", "Undated", "Shut"},
        "country=JP": {"Nowhere"},
        "online=1": {"Nowhere"},
        "max.fees=200&unit.fees=EUR": {"Nowhere", "Undated", "Half"},
        "is.language=French&country=NO": {"Far", "Nowhere"},
    }
    assert {query: left_out(query) for query in expected} == expected


def test_the_page_links_to_the_blanks_and_back(client, calls, theme):
    page = client.get("/?country=JP&page=1").text
    assert "1 more is left out" in page
    assert 'href="?country=JP&amp;blanks=only"' in page
    page = client.get("/?country=JP&blanks=only").text
    assert ("Nowhere 2027" in page, "Full 2027" in page, 'href="?country=JP"' in page) == (True, False, True)
    own = theme.records.get(name="Nowhere 2027").pk
    for path in (f"/pages/{own}/venue/", f"/similar/{own}/"):
        blanks = client.get(f"{path}?country=JP&format=json").json()["blanks"]
        assert blanks == {"count": 1, "view": f"{path}?country=JP&format=json&blanks=only"}


def test_a_themes_own_date_named_deadline_keeps_its_filter(client, calls, theme):
    theme.attributes.create(key="deadline", title="Grant deadline", kind=Kind.DATE)
    change(theme, "deadline")
    assert client.get("/?format=json&from.deadline=2027-01-01").json()["count"] == 0
    assert client.get("/?from.deadline=2027-01-01").text.count('name="from.deadline"') == 1


@pytest.mark.parametrize(("old", "new"), list(permutations(Kind, 2)))
def test_values_of_an_old_kind_are_blanks_until_they_are_resolved(client, call, theme, old, new):
    change(theme, "awards", kind=Kind.CHOICE, choices="medal")
    own, _other = (call(call_page(place="Lima, Peru", extra="<p>Fee: €100<p>Awards: A medal"), name) for name in "ab")
    keys = {Kind.DATE: "paper_deadline", Kind.PLACE: "venue", Kind.QUANTITY: "fees", Kind.TEXT: "topics"}
    key = keys.get(old, "awards")
    client.get(f"/pages/{own.pk}/{key}/")
    if old != Kind.PLACE:
        change(theme, "venue", enabled=False)
    change(theme, key, kind=new, role="headline")
    for view in (f"/?state=all&sort={key}&columns=all", f"/pages/{own.pk}/{key}/?state=all"):
        for shape in (
            "show=table",
            "show=timeline",
            "show=map",
            *(f"format={f}" for f in ("json", "csv", "ics", "atom")),
        ):
            response = client.get(f"{view}&{shape}")
            assert (response.status_code, bool(response.getvalue())) == (200, True)
    bound = {Kind.DATE: f"to.{key}=2030-01-01", Kind.PLACE: "near=Lima", Kind.QUANTITY: f"min.{key}=-99"}.get(new)
    if bound:
        body = client.get(f"/?format=json&state=all&{bound}").json()
        assert (body["count"], body["blanks"]["count"]) == (0, theme.records.count())
