"""The anchor-text model over a theme's stored pages."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from attrdict.models import Theme
from extraction.learn.anchors import AnchorModel, PageWords, link_words, strongest
from extraction.page.links import Link
from portal.collect.discovery.expectations import Expectations
from portal.core.addresses import key_of_link
from portal.store.models import Contents, Page, ThemeRules

MODEL_PAGES = 1500
KEPT_LINK_WORDS = 400
KEPT_EXPECTED_WORDS = 40
POOR_FIT = 0.2


@dataclass
class StoredLink:
    source: str
    text: str
    target: str
    fit: float
    expected: list[str]


class LinkGraph:
    """Stored pages and the links between them."""

    def __init__(self, contents: Any) -> None:
        rows = contents.values_list("page__key", "page__source", "page__record__site", "words", "prominence", "links")
        self.sources, words, self.sites = {}, {}, {}
        outgoing = {}
        for key, source, site, counts, prominence, links in rows.iterator(chunk_size=200):
            self.sources[key], self.sites[key] = source, site
            words[key] = PageWords({word: count[0] for word, count in counts.items()}, prominence)
            outgoing[key] = [(link[1], key_of_link(link[0])) for link in links if not link[3]]
        self.links = [
            (key, text, target)
            for key, links in outgoing.items()
            for text, target in dict.fromkeys(links)
            if target in words and target != key
        ]
        self._members = defaultdict(list)
        for key, site in self.sites.items():
            self._members[site].append(key)
        linked_sites = {self.sites[target] for _, _, target in self.links}
        words = {key: counts for key, counts in words.items() if self.sites[key] in linked_sites}
        self.model = AnchorModel(((link_words(text), target) for _, text, target in self.links), words, self.sites)
        self.judge = lru_cache(maxsize=None)(self._judge)

    def judged(self) -> Iterator[StoredLink]:
        for source, text, target in self.links:
            yield StoredLink(self.sources[source], text, self.sources[target], *self.judge(text, target))

    def _judge(self, text: str, target: str) -> tuple[float, list[str]]:
        words = link_words(text)
        fit = self.model.fit(words, target, self._members[self.sites[target]][:200])
        return round(fit, 3), list(strongest(self.model.expected(words, without=target), 8))


def link_graph(theme: Theme) -> LinkGraph:
    return LinkGraph(Contents.objects.filter(page__theme=theme).order_by("page"))


def learn_anchors(theme: Theme) -> dict[str, Any]:
    """Returns what following and the viewer need: each link word's expected words, and the links that fit poorly."""
    # Anyone may read these words in the viewer.
    public = Contents.objects.filter(page__theme=theme, page__snapshot__is_public=True)
    graph = LinkGraph(public.order_by("-page")[:MODEL_PAGES])
    expected = {}
    for word in graph.model.vocabulary[:KEPT_LINK_WORDS]:
        weights = strongest(graph.model.expected(frozenset([word])), KEPT_EXPECTED_WORDS)
        expected[word] = {other: round(weight, 3) for other, weight in weights.items()}
    poor = sorted({(target, text) for _, text, target in graph.links if graph.judge(text, target)[0] < POOR_FIT})
    return {"expected": expected, "poor": poor}


def expectations_of(theme: Theme) -> Expectations:
    return Expectations(ThemeRules.objects.filter(theme=theme).values_list("anchors", flat=True).first() or {})


def links_of(page: Page) -> list[Link]:
    return [Link(*link) for link in Contents.objects.filter(page=page).values_list("links", flat=True).first() or ()]
