import pytest

from extraction.values.places import kilometres, read_place, read_typed_place


@pytest.mark.parametrize(
    ("text", "country", "lat", "lon"),
    [
        ("Cambridge, MA, USA", "US", 42.4, -71.1),
        ("Cambridge, UK", "GB", 52.2, 0.1),
        ("London, Ontario, Canada", "CA", 43.0, -81.2),
        ("Victoria, BC, Canada", "CA", 48.4, -123.4),
        ("Berlin, DE", "DE", 52.5, 13.4),
        ("Washington, D.C., USA", "US", 38.9, -77.0),
        ("Montréal, Québec", "CA", 45.5, -73.6),
        ("St. Louis, Missouri", "US", 38.6, -90.2),
        ("Main Hall, Kyoto University", "JP", 35.0, 135.8),
        ("Lincoln Hall, Chicago, Illinois", "US", 41.9, -87.7),
        ("Singapore", "SG", 1.3, 103.9),
        ("Crete, Greece", "GR", 35.3, 25.1),
        ("〒874-0920 大分県別府市北浜1-2-3", "JP", 33.3, 131.5),
        ("広島県府中市", "JP", 34.6, 133.2),
        ("東京都府中市", "JP", 35.7, 139.5),
        ("群馬県吾妻郡草津町", "JP", 36.6, 138.6),
        ("金沢大学 自然科学本館", "JP", 36.6, 136.6),
        ("信州大学 繊維学部", "JP", 36.4, 138.2),
        ("〒606-8501", "JP", 35.0, 135.8),
        ("横浜市港北区", "JP", 35.4, 139.6),
        ("フランス・パリ", "FR", 48.9, 2.3),
    ],
)
def test_towns_are_placed(text, country, lat, lon):
    place = read_place(text)
    assert place.country == country
    assert kilometres(place.lat, place.lon, lat, lon) < 25


@pytest.mark.parametrize(
    "text", ["March", "The University", "Cambridge", "Room 3, Main Building", "府中市", "中央会議室", "TBA"]
)
def test_common_words_and_doubtful_names_are_not_placed(text):
    assert read_place(text) is None


@pytest.mark.parametrize(
    ("text", "has_point", "online"),
    [
        ("Online (Zoom)", False, True),
        ("オンライン開催", False, True),
        ("Oslo, Norway and online", True, True),
        ("仙台市（ハイブリッド）", True, True),
        ("Virtual, originally Oslo, Norway", False, True),
        ("Oslo, Norway (no online attendance)", True, False),
        ("Brazil", False, False),
    ],
)
def test_online_and_hybrid(text, has_point, online):
    place = read_place(text)
    assert (place.has_point, place.online) == (has_point, online)


@pytest.mark.parametrize(
    ("text", "city"), [("osaka", "Osaka"), ("OSAKA", "Osaka"), ("大阪", "Osaka"), ("cambridge, uk", "Cambridge")]
)
def test_places_as_people_type_them(text, city):
    assert read_typed_place(text).city == city
