"""What a link's target is expected to hold. Worker processes use it too, so nothing here touches the database."""

from collections import defaultdict
from typing import Any

from extraction.learn.anchors import Weights, link_words
from extraction.page.links import Link
from portal.core.addresses import key_of_link


class Expectations:
    def __init__(self, anchors: dict[str, Any]) -> None:
        self._expected: dict[str, Weights] = anchors.get("expected", {})
        self._poor = {tuple(pair) for pair in anchors.get("poor", ())}

    def of(self, text: str) -> Weights:
        total: Weights = defaultdict(float)
        for word in link_words(text):
            for other, weight in self._expected.get(word, {}).items():
                total[other] += weight
        return total

    def fits_poorly(self, link: Link) -> bool:
        return bool(self._poor) and (key_of_link(link.url), link.text) in self._poor
