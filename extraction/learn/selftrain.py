"""LEAST (Sarkhel et al.): a teacher labels more pages, and a fresh student learns from both kinds.

The paper's models are neural; ours is a logistic regression for each attribute. For its noise-aware loss we use
generalised cross-entropy, whose gradient is cross-entropy's times p**q, by fitting again with those weights.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from extraction.learn.model import Classifier, Model, features_of, sigmoid, text_id
from extraction.learn.units import TEMPLATE_FEATURES, Unit, stems

NOISE_EXPONENT = 0.7
_REGULARISATION = 3.0
_POSITIVE_WEIGHT = 10.0
_MIN_SITE_PAGES = 3
_SURE_ALONE = 0.9
_LEAST_SLOT_SCORE = 0.15
_OVERLAP_ODDS = 3.0
_NAME_ODDS = 3.0
_SMALLEST_WEIGHT = 0.004

Answers = dict[int, list[int]]
"""By page number, the units that are the value. An empty list says that the page has none."""


@dataclass
class Example:
    site: str
    units: list[Unit]
    labels: dict[str, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Aids:
    rounds: int = 2
    """With 0, only the labelled pages are learned from."""
    consistency: bool = True
    overlap: bool = True
    weighting: bool = True


ALL_AIDS = Aids()


def train(
    pages: list[Example],
    names: dict[str, list[str]],
    aids: Aids = ALL_AIDS,
    report: Callable[[float], None] = lambda share: None,
) -> Model:
    """Returns a model of the labelled attributes. Their `names` hint at their labels on sites with no labelled page."""
    trainer = _Trainer(pages, aids)
    classifiers, taught = {}, {}
    for number, (key, own_names) in enumerate(names.items()):
        report(number / len(names))
        labelled = {index: page.labels[key] for index, page in enumerate(pages) if key in page.labels}
        if any(labelled.values()):
            name_words = {word for name in own_names for word in stems(name) if len(word) > 1}
            classifiers[key] = trainer.self_train(labelled, name_words)
            taught[key] = sorted({pages[index].site for index in labelled})
    return Model(classifiers, trainer.fixed_texts, taught)


class _Trainer:
    def __init__(self, pages: list[Example], aids: Aids) -> None:
        from scipy.sparse import csr_matrix  # noqa: PLC0415 (slow to import, and only training needs it)

        self.pages, self.aids = pages, aids
        self.sites: dict[str, list[int]] = defaultdict(list)
        for index, page in enumerate(pages):
            self.sites[page.site].append(index)
        self.fixed_texts = {
            site: self._fixed_texts(members) for site, members in self.sites.items() if len(members) >= _MIN_SITE_PAGES
        }
        rows = [row for page in pages for row in features_of(page.units, self.fixed_texts.get(page.site, set()))]
        self.features, columns = np.unique(np.fromiter(chain.from_iterable(rows), np.int64), return_inverse=True)
        row_starts = np.cumsum([0, *map(len, rows)])
        self.matrix = csr_matrix((np.ones(len(columns)), columns, row_starts), shape=(len(rows), len(self.features)))
        of_templates = [each for page in pages for unit in page.units for each in unit.features[:TEMPLATE_FEATURES]]
        self.general = self.matrix.multiply(~np.isin(self.features, of_templates)).tocsr()
        self.general.eliminate_zeros()
        self.starts = np.cumsum([0, *(len(page.units) for page in pages)])

    def self_train(self, labelled: Answers, name_words: set[str]) -> Classifier:
        answers, weights = dict(labelled), dict.fromkeys(labelled, 1.0)
        classifier, margins = self._fit(self.matrix, answers, weights)
        for _ in range(self.aids.rounds):
            earlier, guesses = answers, self._pseudo_label(answers, weights, margins, labelled, name_words)
            answers, weights = dict(labelled), dict.fromkeys(labelled, 1.0)
            for site, own in guesses.items():
                trust = self._site_weight(self.sites[site], own, labelled) if own and self.aids.weighting else 1.0
                for index in own.keys() - labelled.keys():
                    answers[index], weights[index] = own[index], trust
            if answers == earlier:
                break
            classifier, margins = self._fit(self.matrix, answers, weights)
        if self.aids.weighting and len(answers) > len(labelled):
            for index in answers.keys() - labelled.keys():
                weights[index] *= float(sigmoid(self._of_page(margins, index)[answers[index]]).mean()) ** NOISE_EXPONENT
            classifier, _ = self._fit(self.matrix, answers, weights)
        return classifier

    def _pseudo_label(
        self,
        answers: Answers,
        weights: dict[int, float],
        margins: NDArray[np.float64],
        labelled: Answers,
        name_words: set[str],
    ) -> dict[str, Answers]:
        """Each site's pseudo-labels. For a site with no labelled page, the teacher must do without templates."""
        taught = {self.pages[index].site for index in labelled}
        general = self._fit(self.general, answers, weights)[1] if len(taught) < len(self.sites) else margins
        values = defaultdict(set)
        for index, units in answers.items():
            for unit in units:
                values[self.pages[index].units[unit].key].add(self.pages[index].site)
        guesses = {}
        for site, members in self.sites.items():
            filled = [index for index in members if self.pages[index].units]
            if site in taught:
                guesses[site] = self._most_confident(filled, margins, 0.5)
            elif len(members) < _MIN_SITE_PAGES:
                guesses[site] = self._most_confident(filled, general, _SURE_ALONE)
            else:
                elsewhere = {key for key, sites in values.items() if sites != {site}} if self.aids.overlap else set()
                beliefs = {index: self._beliefs(index, general, elsewhere, name_words) for index in filled}
                likeliest = {index: [int(own.argmax())] for index, own in beliefs.items()}
                guesses[site] = self._consistent_answers(beliefs) if self.aids.consistency else likeliest
        return guesses

    def _fixed_texts(self, members: list[int]) -> set[int]:
        pages_with = Counter(text for index in members for text in set(map(text_id, self.pages[index].units)))
        return {text for text, count in pages_with.items() if count > 0.7 * len(members)}

    def _of_page(self, values: NDArray[np.float64], index: int) -> NDArray[np.float64]:
        return values[self.starts[index] : self.starts[index + 1]]

    def _fit(self, matrix: Any, answers: Answers, weights: dict[int, float]) -> tuple[Classifier, NDArray[np.float64]]:
        from sklearn.linear_model import LogisticRegression  # noqa: PLC0415 (slow to import, and only training needs it)

        is_value, weight = np.zeros(self.matrix.shape[0], bool), np.zeros(self.matrix.shape[0])
        for index, units in answers.items():
            self._of_page(weight, index)[:] = weights[index]
            # Another mention of the same value is neither an example nor a counter-example.
            keys = {self.pages[index].units[unit].key for unit in units}
            self._of_page(weight, index)[[unit.key in keys for unit in self.pages[index].units]] = 0
            is_value[self.starts[index] + np.array(units, int)] = True
            self._of_page(weight, index)[units] = weights[index] * _POSITIVE_WEIGHT
        rows = np.flatnonzero(weight)
        if is_value[rows].all():
            return Classifier(self.features[:1], np.zeros(1), -30.0), np.full(len(weight), -30.0)
        regression = LogisticRegression(C=_REGULARISATION, solver="liblinear", tol=1e-3, random_state=0)
        regression.fit(matrix[rows], is_value[rows], sample_weight=weight[rows])
        kept = np.abs(regression.coef_[0]) >= min(_SMALLEST_WEIGHT, np.abs(regression.coef_[0]).max())
        classifier = Classifier(self.features[kept], regression.coef_[0][kept], float(regression.intercept_[0]))
        return classifier, regression.decision_function(matrix)

    def _most_confident(self, members: list[int], margins: NDArray[np.float64], least: float) -> Answers:
        chances = {index: sigmoid(self._of_page(margins, index)) for index in members}
        return {index: [int(own.argmax())] for index, own in chances.items() if own.max() >= least}

    def _beliefs(
        self, index: int, margins: NDArray[np.float64], elsewhere: set[str], name_words: set[str]
    ) -> NDArray[np.float64]:
        """Each unit's share of the page's belief. Sites repeat one another's values, and label them with like words."""
        units = self.pages[index].units
        odds = self._of_page(margins, index) + _OVERLAP_ODDS * np.array([unit.key in elsewhere for unit in units])
        odds += _NAME_ODDS * np.array([not name_words.isdisjoint(unit.label_words) for unit in units])
        odds += _NAME_ODDS / 2 * np.array([not name_words.isdisjoint(unit.markup_words) for unit in units])
        shares = np.exp(odds - odds.max())
        return shares / shares.sum()

    def _consistent_answers(self, beliefs: dict[int, NDArray[np.float64]]) -> Answers:
        """Returns the units in the one slot that the site's pages believe in most, since they share a template."""
        support: dict[int, float] = defaultdict(float)
        for index, own in beliefs.items():
            for unit in np.flatnonzero(own > 1e-3):
                for slot in self.pages[index].units[unit].slots:
                    support[slot] += own[unit] / len(beliefs)
        slot = max(support, key=support.__getitem__, default=0)
        found = {
            index: [number for number, unit in enumerate(self.pages[index].units) if slot in unit.slots]
            for index in beliefs
        }
        return {index: units for index, units in found.items() if units and support.get(slot, 0) >= _LEAST_SLOT_SCORE}

    def _site_weight(self, members: list[int], guesses: Answers, labelled: Answers) -> float:
        """The accuracy on the site's labelled pages; with none, its Jaccard likeness to the nearest labelled site."""
        own = [index for index in members if index in labelled]
        if own:
            right = sum(
                bool(set(guesses.get(index, ())) & set(labelled[index])) or not (labelled[index] or index in guesses)
                for index in own
            )
            return max(right / len(own), 0.05)
        words = self._words(members)
        others = (self._words(self.sites[site]) for site in {self.pages[index].site for index in labelled})
        return max(len(words & other) / max(len(words | other), 1) for other in others) ** 0.5 or 0.01

    def _words(self, members: list[int]) -> set[str]:
        return {word for index in members[:5] for unit in self.pages[index].units for word in unit.label_words}
