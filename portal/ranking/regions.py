"""Countries, and Japan's regions, which people search by and no gazetteer of towns has."""

import re
import unicodedata

from babel import Locale

from extraction.values.places import Place, read_typed_place

# Each is a circle around its prefectures. Names; then latitude, longitude and radius in km.
_REGIONS = {
    ("Hokkaido", "北海道"): (43.3, 142.6, 260),
    ("Tohoku", "東北"): (39.1, 140.8, 250),
    ("Kanto", "関東", "首都圏"): (36.0, 139.7, 120),
    ("Hokuriku", "北陸"): (36.5, 136.7, 90),
    ("Tokai", "東海"): (35.0, 137.5, 110),
    ("Chubu", "中部"): (35.9, 137.6, 150),
    ("Kansai", "関西", "Kinki", "近畿"): (34.7, 135.4, 115),
    ("Chugoku", "中国地方"): (34.9, 132.7, 150),
    ("Shikoku", "四国"): (33.7, 133.5, 115),
    ("Kyushu", "九州"): (32.6, 130.8, 160),
}


def region_named(text: str) -> tuple[Place, float] | None:
    """Its middle, under the name as it is usually written, and its radius."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    plain = plain.strip().casefold()
    bare = re.sub(r"地方$|[ -](?:region|area)$|, ?japan$", "", plain)
    for names, (lat, lon, km) in _REGIONS.items():
        if name := next((name for name in names if name.casefold() in (plain, bare)), None):
            return Place(name, None, lat, lon, online=False), km
    return None


def country_named(text: str) -> str | None:
    """The code of the country that the text names and nothing else, unless that is a town too, as Singapore is."""
    name = unicodedata.normalize("NFKC", text).strip().casefold()
    names = (pair for language in ("en", "ja") if name for pair in Locale(language).territories.items())
    code = next((code for code, own in names if own.casefold() == name and code.isalpha()), None)
    place = read_typed_place(text) if code else None
    return None if place and place.has_point and place.country == code else code
