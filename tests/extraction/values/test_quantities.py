import pytest

from extraction.values.quantities import read_quantity


@pytest.mark.parametrize(
    ("text", "amount", "unit"),
    [
        ("1 hr 15 mins", 75, "minute"),
        ("1½ hours", 90, "minute"),
        ("１時間３０分", 90, "minute"),
        ("up to eight pages", 8, "page"),
        ("4–6 pages", 6, "page"),
        ("一般 8,000円", 8000, "JPY"),
        ("1万円", 10000, "JPY"),
        ("US$ 1,250.50", 1250.5, "USD"),
        ("RMB ¥3200 / USD $445", 3200, "CNY"),
        ("İİİİİİİ: USD $445", 445, "USD"),
        ("HK$900", 900, "HKD"),
        ("€120", 120, "EUR"),
        ("1.200 EUR", 1200, "EUR"),
        ("12,50 €", 12.5, "EUR"),
        ("4人分", 4, "serving"),
        ("6", 6, None),
        ("400 ml", 400, "ml"),
        ("−20℃", -20, "°C"),
        ("-10 to -3 dB", -3, "dB"),
        ("10-20 cm", 20, "cm"),
        (".75 L", 750, "ml"),
        ("1,5 l", 1500, "ml"),
        ("約1.2L", 1200, "ml"),
        ("５，０００ｍＡｈ", 5000, "mAh"),
        ("about 25%", 25, "%"),
        ("無料（懇親会は4000円）", 0, None),
    ],
)
def test_amounts(text, amount, unit):
    assert read_quantity(text).to_json() == {"amount": amount, "unit": unit}


@pytest.mark.parametrize("text", ["see section 3 of the guide", "200 g flour", "5G", "未定（昨年は8,000円）"])
def test_a_number_in_prose_or_beside_an_undecided_value_is_no_amount(text):
    assert read_quantity(text) is None


@pytest.mark.parametrize("text", ["1.375 L", "1-1/2 in", "-18", ".5"])
def test_an_unclear_number_is_left_blank(text):
    assert read_quantity(text) is None
