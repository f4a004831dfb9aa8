import math

import pytest

from extraction.learn.anchors import AnchorModel, PageWords

SUBJECTS = {"travel": "airport", "dates": "deadline", "people": "chair", "fees": "euro"}
PAGES = {(site, word): PageWords({held: 3, "menu": 2}, {}) for site in range(3) for word, held in SUBJECTS.items()}
MODEL = AnchorModel([(frozenset([page[1]]), page) for page in PAGES], PAGES, {page: page[0] for page in PAGES})
TRAVEL = frozenset(["travel"])


def test_expected_words_are_association_times_tfidf_summed_over_links():
    # Three of twelve links say "travel", and the same three lead to "airport"; boilerplate is gone.
    assert MODEL.expected(TRAVEL) == {"airport": pytest.approx(3 * math.log2(3 * 12 / (3 * 3)))}


def test_a_link_is_left_out_of_its_own_judgement():
    assert MODEL.expected(TRAVEL, without=(0, "travel"))["airport"] < MODEL.expected(TRAVEL)["airport"]
    alone = AnchorModel([(frozenset([word]), (0, word)) for word in SUBJECTS], PAGES, {page: page[0] for page in PAGES})
    assert alone.expected(TRAVEL, without=(0, "travel")) == {}


def test_a_target_fits_through_other_sites_links_though_it_lacks_the_links_word():
    rivals = [(0, word) for word in SUBJECTS]
    assert MODEL.fit(TRAVEL, (0, "travel"), rivals) > MODEL.fit(TRAVEL, (0, "fees"), rivals) + 0.1
