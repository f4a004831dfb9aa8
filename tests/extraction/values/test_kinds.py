import json
import math
from dataclasses import FrozenInstanceError, fields, replace
from datetime import date

import pytest

from extraction.values.dates import DateValue, read_date
from extraction.values.kinds import Kind, read_value, value_from_json
from extraction.values.places import ONLINE_ONLY, Place, is_located, read_place
from extraction.values.quantities import Quantity

DEADLINE = replace(read_date("5 March 2027, 23:59 AoE"), replaces=(date(2027, 2, 26),))
KOBE = Place("Kobe", "JP", 34.69, 135.18)
FEE = Quantity(8000.0, "JPY")
VALUES = [DEADLINE, KOBE, FEE]


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        (
            DEADLINE,
            '{"start": "2027-03-05", "end": null, "time": "23:59", "zone": "AoE", "utc": "2027-03-06T11:59Z", "replaces": ["2027-02-26"]}',
        ),
        (
            DateValue(date(2027, 5, 3), date(2027, 5, 5)),
            '{"start": "2027-05-03", "end": "2027-05-05", "time": null, "zone": null, "utc": null, "replaces": []}',
        ),
        (KOBE, '{"city": "Kobe", "country": "JP", "lat": 34.69, "lon": 135.18, "online": false}'),
        (ONLINE_ONLY, '{"city": null, "country": null, "lat": null, "lon": null, "online": true}'),
        (FEE, '{"amount": 8000, "unit": "JPY"}'),
        (Quantity(0, None), '{"amount": 0, "unit": null}'),
    ],
)
def test_the_stored_form(value, stored):
    assert json.dumps(value.to_json()) == stored
    assert value_from_json(json.loads(stored)) == value


def test_no_data_is_no_value_and_unknown_data_is_an_error():
    assert value_from_json(None) is None
    with pytest.raises(ValueError, match="colour"):
        value_from_json({"colour": "red"})


@pytest.mark.parametrize("value", VALUES)
def test_a_value_is_frozen_and_compares_only_with_its_own_kind(value):
    with pytest.raises(FrozenInstanceError):
        setattr(value, fields(value)[0].name, None)
    for other in (None, *VALUES):
        assert (value.agrees(other), value.distance(other)) == ((True, 0) if other is value else (False, math.inf))


@pytest.mark.parametrize(
    ("text", "days", "agrees"),
    [
        ("5 March 2027", 0, True),
        ("5 March 2027, 23:59 UTC-12", 0, True),
        ("5 March 2027, 23:59 JST", 0, False),
        ("1-5 March 2027", 0, False),
        ("26 February 2027", 7, False),
    ],
)
def test_how_close_two_dates_are(text, days, agrees):
    assert (DEADLINE.distance(read_date(text)), DEADLINE.agrees(read_date(text))) == (days, agrees)


def test_how_close_two_places_are():
    osaka, tokyo, japan = map(read_place, ("Osaka", "Tokyo", "Japan"))
    assert KOBE.distance(tokyo) == pytest.approx(425, abs=10)
    assert KOBE.distance(japan) == KOBE.distance(ONLINE_ONLY) == math.inf
    assert [KOBE.agrees(other) for other in (osaka, tokyo, japan, ONLINE_ONLY)] == [True, False, False, False]
    assert ONLINE_ONLY.agrees(read_place("Online"))
    assert list(map(is_located, (KOBE, ONLINE_ONLY, japan, FEE, None))) == [True, True, False, False, False]


def test_amounts_compare_within_a_unit_or_with_a_bare_number():
    others = Quantity(5000, "JPY"), Quantity(0, None), Quantity(8000, "USD")
    assert list(map(FEE.distance, others)) == [3000, 8000, math.inf]
    assert not FEE.agrees(Quantity(8000, None))


@pytest.mark.parametrize("text", ["April 2027", "Apr '27", "令和9年4月"])
def test_a_month_with_its_year_is_an_approximate_date(text):
    value = read_value(Kind.DATE, text)
    assert (str(value.start), str(value.end)) == ("2027-04-01", "2027-04-30")
