"""A trained learner as plain data. Using it needs no scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from extraction.learn.units import Unit, feature_id

FIXED_TEXT = feature_id("fixed text")


@dataclass
class Classifier:
    """Whether a unit is one attribute's value."""

    features: NDArray[np.int64]
    weights: NDArray[np.float64]
    bias: float

    def chances(self, features: list[list[int]]) -> NDArray[np.float64]:
        flat = np.fromiter((feature for own in features for feature in own), np.int64)
        positions = np.minimum(np.searchsorted(self.features, flat), len(self.features) - 1)
        weights = np.where(self.features[positions] == flat, self.weights[positions], 0)
        owners = np.repeat(np.arange(len(features)), [len(own) for own in features])
        return sigmoid(np.bincount(owners, weights, len(features)) + self.bias)


@dataclass
class Model:
    classifiers: dict[str, Classifier]
    fixed_texts: dict[str, set[int]]
    """By site: what most of its pages say at the same path."""
    taught_sites: dict[str, list[str]]
    """By attribute: the sites with a labelled page."""

    def to_json(self) -> dict[str, Any]:
        classifiers = {
            key: [each.features.tolist(), each.weights.round(3).tolist(), each.bias]
            for key, each in self.classifiers.items()
        }
        return {
            "classifiers": classifiers,
            "fixed": {site: sorted(texts) for site, texts in self.fixed_texts.items()},
            "taught": self.taught_sites,
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Model":
        classifiers = {
            key: Classifier(np.array(features), np.array(weights), bias)
            for key, (features, weights, bias) in data["classifiers"].items()
        }
        return cls(classifiers, {site: set(texts) for site, texts in data["fixed"].items()}, data["taught"])


def sigmoid(margins: NDArray[Any]) -> NDArray[np.float64]:
    return 1 / (1 + np.exp(-np.clip(margins, -30, 30)))


def text_id(unit: Unit) -> int:
    return feature_id(f"{unit.path} {unit.key}")


def features_of(units: list[Unit], fixed_texts: set[int]) -> list[list[int]]:
    return [[*unit.features, FIXED_TEXT] if text_id(unit) in fixed_texts else unit.features for unit in units]
