"""BootCross (Kusumura, Hijikata, Nishida): grows attributes' values from a few seeds.

docs/methods.md gives what we changed for small collections."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from extraction.learn.templates import Template, TemplateIndex, ValueIndex, Words, headers_over, value_words, words_at
from extraction.learn.tokens import Tokens, is_tag
from extraction.page.words import label_words

PAPER_PAGES = 100_000
LEAST_CONFIDENCE = 0.5
CROSSED_SHARE, MAX_CROSSED = 0.1, 500
_MAX_TEMPLATES = 300
_AGREEING_VALUES = 5
_MATCHES_A_PAGE = 1.5

Occurrence = tuple[int, int, int]
"""A page's number, and a start and an end there."""


@dataclass(frozen=True)
class Settings:
    window: int = 5
    threshold: float = 1000
    """θ, for the paper's 100,000 pages; it is scaled to the collection."""
    headers: bool = True
    crossover: bool = True
    short_sides: bool = True
    """Ours: also try each template with its sides cut to the tokens nearest the value."""
    by_agreement: bool = True
    """Ours: accept a template that enough known values share. When each value occurs once, no score reaches θ."""
    cycles: int = 4


@dataclass
class Seeds:
    names: list[str]
    values: list[str]
    rejected: list[str] = field(default_factory=list)


@dataclass
class GrownValue:
    text: str
    confidence: float
    templates: list[Template]
    places: list[Occurrence]


@dataclass
class Growth:
    values: dict[str, dict[Words, GrownValue]]
    templates: dict[Template, float]
    """The trusted ones, each with its Prob."""
    longest: int


DEFAULTS = Settings()
Matches = dict[Template, list[tuple[Words, int, int, int]]]
"""Each template's values, with their page and tokens."""


def grow(
    pages: list[Tokens],
    seeds: dict[str, Seeds],
    settings: Settings = DEFAULTS,
    report: Callable[[float], None] = lambda share: None,
) -> Growth:
    return _Grower(pages, seeds, settings).run(report)


def word_score(frequency: int, near_values: int, distinct_values: int, weight: float) -> float:
    """E_word = log(tf) × P(f|w) × sf × pos."""
    return math.log(frequency) * min(near_values / frequency, 1) * distinct_values * weight


def template_score(template: Template, scores: dict[str, float]) -> float:
    sides = sum(max((scores.get(word, 0) for word in side), default=0) for side in (template.left, template.right))
    return sides + sum(scores.get(f"noun {noun}", 0) for noun in template.header)


def similarity(first: Template, second: Template, scores: dict[str, float]) -> float:
    aligned = (*zip(first.left, second.left, strict=True), *zip(first.right, second.right, strict=True))
    shared = [one for one, other in aligned if one == other]
    shared += [f"noun {noun}" for noun in first.header if noun in second.header]
    return sum(scores.get(word, 0) for word in shared)


def cross(first: Template, second: Template) -> Iterator[Template]:
    """Swap each pair of differing tokens that have the same position and part of speech."""
    for own, other in ((first, second), (second, first)):
        words, size = own.left + own.right, len(own.left)
        for index, theirs in enumerate(other.left + other.right):
            if theirs != words[index] and theirs.partition(" ")[0] == words[index].partition(" ")[0]:
                child = (*words[:index], theirs, *words[index + 1 :])
                yield own._replace(left=child[:size], right=child[size:])


def value_confidence(probabilities: list[float]) -> float:
    return 1 - math.prod(1 - probability for probability in probabilities)


class _Grower:
    def __init__(self, pages: list[Tokens], seeds: dict[str, Seeds], settings: Settings) -> None:
        self.pages, self.settings = pages, settings
        self.seeds = {key: set(map(value_words, each.values)) - {()} for key, each in seeds.items()}
        self.rejected = {key: set(map(value_words, each.rejected)) for key, each in seeds.items()}
        self.names = {
            key: [set(label_words(name)) or {name.lower()} for name in each.names] for key, each in seeds.items()
        }
        self.name_words = {
            key: {word for name in each.names for word in (*value_words(name), *label_words(name))}
            for key, each in seeds.items()
        }
        self.frequency = Counter(word for page in pages for word in page.words)
        self.longest = max(5, 2 * max((len(value) for values in self.seeds.values() for value in values), default=0))

    def run(self, report: Callable[[float], None]) -> Growth:
        growth = Growth({key: {} for key in self.seeds}, {}, self.longest)
        for cycle in range(self.settings.cycles):
            report(cycle / self.settings.cycles)
            known = {key: seeds | growth.values[key].keys() for key, seeds in self.seeds.items()}
            candidates = self._candidates(known)
            templates = {template for key in known for template in self._select(key, candidates[key])}
            matches: Matches = defaultdict(list)
            index = TemplateIndex(templates, self.longest)
            for number, page in enumerate(self.pages):
                for template, first, stop in index.matches(page):
                    matches[template].append((words_at(page, first, stop), number, first, stop))
            earlier, growth = growth, self._accept_values(matches, growth)
            if all(growth.values[key].keys() == earlier.values[key].keys() for key in known):
                break
        return growth

    def _candidates(self, known: dict[str, set[Words]]) -> dict[str, dict[Template, list[Words]]]:
        """Returns for each attribute the templates around its known values, each with the values that it holds."""
        candidates: dict[str, dict[Template, list[Words]]] = {key: defaultdict(list) for key in known}
        index, window = ValueIndex(value for values in known.values() for value in values), self.settings.window
        for page in self.pages:
            for value, first, stop in index.occurrences(page):
                left, right = tuple(page.words[max(first - window, 0) : first]), tuple(page.words[stop : stop + window])
                for key in (key for key in known if value in known[key] and left and right):
                    headers = headers_over(page, first) if self.settings.headers else []
                    naming = (nouns for nouns in headers[::-1] if any(name <= set(nouns) for name in self.names[key]))
                    candidates[key][Template(key, left, right, next(naming, ()))].append(value)
        return candidates

    def _select(self, key: str, candidates: dict[Template, list[Words]]) -> set[Template]:
        scores = self._word_scores(key, candidates)
        if self.settings.short_sides:
            for template, values in list(candidates.items()):
                for left, right in ((3, 1), (self.settings.window, 1), (2, 3)):
                    # One word or comma is too weak an end: it would cut values short.
                    if right > 1 or is_tag(template.right[0]):
                        shorter = template._replace(left=template.left[-left:], right=template.right[:right])
                        candidates[shorter].extend(values)
        threshold = self.settings.threshold * len(self.pages) / PAPER_PAGES
        passing = [
            template
            for template, values in candidates.items()
            if template_score(template, scores) >= threshold
            or (self.settings.by_agreement and len(set(values)) >= _AGREEING_VALUES)
        ]
        passing.sort(key=lambda each: (-len(set(candidates[each])), -template_score(each, scores), each))
        passing = passing[:_MAX_TEMPLATES]
        return {*passing, *(self._crossed(passing, scores) if self.settings.crossover else ())}

    def _word_scores(self, key: str, candidates: dict[Template, list[Words]]) -> dict[str, float]:
        near: Counter[str] = Counter()
        beside: dict[str, set[Words]] = defaultdict(set)
        for template, values in candidates.items():
            distinct = set(values)
            for word in {*template.left, *template.right, *(f"noun {noun}" for noun in template.header)}:
                near[word] += len(values)
                beside[word] |= distinct
        return {
            word: word_score(max(self.frequency[word], times), times, len(beside[word]), self._weight(key, word))
            for word, times in near.items()
        }

    def _weight(self, key: str, word: str) -> float:
        part, _, text = word.partition(" ")
        if text in self.name_words[key]:
            return 10
        # A class or a heading level names a thing as a word does; other tags, marks and particles do not.
        if is_tag(word):
            return 10 if "." in text or text[1:2] == "h" else 0
        return 0 if part in ("mark", "function") else 1

    def _crossed(self, templates: list[Template], scores: dict[str, float]) -> Iterator[Template]:
        window = self.settings.window
        whole = [template for template in templates if len(template.left) == len(template.right) == window]
        pairs = sorted(combinations(whole, 2), key=lambda pair: -similarity(pair[0], pair[1], scores))
        for pair in pairs[: min(math.ceil(CROSSED_SHARE * len(pairs)), MAX_CROSSED)]:
            yield from cross(*pair)

    def _accept_values(self, matches: Matches, earlier: Growth) -> Growth:
        trusted = {
            template: probability
            for template, found in matches.items()
            if (probability := self._probability(template, found, earlier.values[template.attribute]))
        }
        growth = Growth({key: {} for key in self.seeds}, trusted, self.longest)
        occurrences: dict[tuple[str, Words], dict[Occurrence, list[Template]]] = defaultdict(lambda: defaultdict(list))
        for template in sorted(trusted):
            for value, number, first, stop in matches[template]:
                occurrences[template.attribute, value][number, first, stop].append(template)
        once_a_page = {
            template
            for template in trusted
            if len(matches[template]) <= _MATCHES_A_PAGE * len({found[1] for found in matches[template]})
        }
        for (key, value), places in occurrences.items():
            # Shortened forms of one template that match at one place count once.
            evidence = {max(templates, key=trusted.__getitem__) for templates in places.values()}
            is_supported = len(evidence) > 1 or not all(map(once_a_page.isdisjoint, places.values()))
            confidence = value_confidence([trusted[template] for template in evidence]) if is_supported else 0
            is_like_seeds = _has_word(value) or not any(map(_has_word, self.seeds[key]))
            is_new = value not in self.seeds[key] and value not in self.rejected[key]
            if confidence >= LEAST_CONFIDENCE and is_like_seeds and is_new:
                spans = [(number, *self.pages[number].span(first, stop)) for number, first, stop in places]
                number, first, stop = next(iter(places))
                text = self.pages[number].words_of(first, stop)
                growth.values[key][value] = GrownValue(text, confidence, sorted(evidence), spans)
        return growth

    def _probability(
        self, template: Template, found: list[tuple[Words, int, int, int]], grown: dict[Words, GrownValue]
    ) -> float:
        """Returns the paper's Prob, that a match is a value; or 0 where Prob × log(known values) is too low.

        In a small collection most values are unknown, so only pages where it found a known value are counted.
        """
        key = template.attribute
        values = {value for value, *_ in found}
        # Values that only this template and its shortened forms have found are no evidence for it.
        hits = values & self.seeds[key] | {
            value
            for value in values & grown.keys()
            if any(other.left[-1] != template.left[-1] for other in grown[value].templates)
        }
        if len(hits) < 2:
            return 0
        pages = {number for value, number, *_ in found if value in hits}
        counted = {value for value, number, *_ in found if number in pages}
        other_seeds = {value for seeds in self.seeds.values() for value in values & seeds} - self.seeds[key]
        support, against = len(hits & self.seeds[key] or hits), len(other_seeds) + len(values & self.rejected[key])
        probability = len(hits) / (len(counted) + 0.5) * support / (support + 2 * against)
        return probability if probability * math.log(len(hits)) >= LEAST_CONFIDENCE else 0


def _has_word(value: Words) -> bool:
    return any(token.isalpha() for token in value)
