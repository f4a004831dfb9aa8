import json
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.collect.upkeep.geocoding import geocode_the_rest
from tests.support import Site, call_page

POINT = json.dumps([{"lat": "47.5", "lon": "13.6", "display_name": "x"}])


@pytest.fixture
def nominatim(settings):
    with Site() as server:
        server.serve("/search", POINT)
        settings.GEOCODER = f"nominatim?scheme=http&domain={server.url.removeprefix('http://')}"
        yield server


@pytest.fixture
def asked(nominatim):
    return lambda: [parse_qs(urlsplit(path).query)["q"][0] for path in nominatim.paths]


def venue(record):
    return record.fields.get(attribute="venue").value


def test_a_place_that_the_tables_miss_is_asked_once_and_credited(asked, call, client):
    records = [call(call_page(place="The Salt Barn")) for _ in range(2)]
    assert ([venue(record).lat for record in records], asked()) == ([47.5, 47.5], ["The Salt Barn"])
    for address in ("/", f"/pages/{records[0].pk}/"):
        assert "© OpenStreetMap contributors" in client.get(address).text


def test_no_place_and_a_whole_country_are_not_asked_and_a_country_stays(asked, call):
    for place in ("TBD", "未定", "To be announced"):
        call(call_page(f"{place} 2027", place=place))
    whole, spot = (call(call_page(f"At {n} 2027", place=p)) for n, p in enumerate(["Morocco", "Salt Barn, Morocco"]))
    assert asked() == ["Salt Barn, Morocco"]
    assert [(venue(each).country, venue(each).lat) for each in (whole, spot)] == [("MA", None), ("MA", 47.5)]


def test_nominatim_is_asked_four_times_a_minute_and_not_while_it_says_wait(asked, nominatim, call, work, time_is):
    call(call_page("One 2027", place="The Salt Barn"))
    later = call(call_page("Two 2027", place="The Tithe Barn"))
    assert len(asked()) == 1
    nominatim.serve("/search", status=429, Retry_After=3600)
    for minute in (10, 20):
        time_is(2027, 1, 10, 12, minute)
        geocode_the_rest()
    assert len(asked()) == 2
    nominatim.serve("/search", POINT)
    time_is(2027, 1, 10, 14)
    geocode_the_rest()
    work()
    assert venue(later).lat == 47.5


def test_a_refused_question_does_not_block_the_others(asked, nominatim, call, work, time_is):
    nominatim.serve("/search", lambda request: (400, {}, "") if "Salt" in request.path else (200, {}, POINT))
    call(call_page("One 2027", place="The Salt Barn"))
    call(call_page("Two 2027", place="The Tithe Barn"))
    for minute in (10, 20, 30):
        time_is(2027, 1, 10, 12, minute)
        geocode_the_rest()
    assert asked() == ["The Salt Barn", "The Tithe Barn"]


@pytest.mark.parametrize(("status", "body"), [(403, "blocked"), (200, "[1]")])
def test_a_failing_geocoder_is_left_alone_for_a_while(asked, nominatim, call, time_is, status, body):
    nominatim.serve("/search", body, status=status)
    call(call_page(place="The Salt Barn"))
    for hour, minute in ((12, 5), (12, 10), (14, 0)):
        time_is(2027, 1, 10, hour, minute)
        geocode_the_rest()
    assert len(asked()) == 2


def test_the_chore_comes_to_rest_whoever_gave_the_place(asked, call, client, curator, work, time_is):
    record = call(call_page())
    client.post(f"/records/{record.pk}/correct/", {"attribute": "venue", "text": "Salt Barn, Morocco"})
    sheet = SimpleUploadedFile(
        "a.yml", b"- title: IceConf\n  year: 2027\n  deadline: '2027-04-01 23:59'\n  place: The Tithe Barn\n"
    )
    client.post("/add/", {"files": sheet})
    for minute in (10, 20, 30, 40):
        work()
        time_is(2027, 1, 10, 12, minute)
        geocode_the_rest()
    assert record.theme.records.count() == 2
    assert not record.theme.records.filter(stale=True).exists()
