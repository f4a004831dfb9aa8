from extraction.values import gazetteer


def test_every_municipality_ends_in_its_kind():
    """`best_town` looks for no qualified Japanese town in a text without these."""
    assert {name[-1] for name in gazetteer.municipalities()} == set("市区町村")


def test_first_words_of_towns_and_regions_are_known():
    assert all(map(gazetteer.may_open_longer_name, ["San", "St", "St.", "São", "United", "NEW"]))
    assert not gazetteer.may_open_longer_name("Submission")
