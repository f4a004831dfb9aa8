"""A theme's trained weights. tools/train.py writes them; reading a page needs only sums."""

import json
import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Scorer:
    """Logistic regression. A feature has a weight for each class, and "none" scores zero."""

    classes: list[str]
    weights: dict[str, list[float]]
    trust: float = 0
    """The weight of a finder's own confidence, as log odds."""

    def chances(self, features: Iterable[str], start: float = 0) -> dict[str, float]:
        rows = filter(None, map(self.weights.get, features))
        odds = [math.exp(min(math.fsum(column), 50)) for column in zip([start] * len(self.classes), *rows, strict=True)]
        total = 1 + sum(odds)
        return {name: each / total for name, each in zip(self.classes, odds, strict=True)}

    def confidence(self, features: Iterable[str], own: float) -> float:
        """The chance of any class, given the finder's `own`. It stays under 1, which marks a person's own value."""
        return min(round(sum(self.chances(features, self.trust * log_odds(own)).values()), 3), 0.999)


DEFAULT_SCORER = Scorer(
    ["right"], {"mentions>0.1": [0.2], "mentions>1.5": [0.2], "with": [0.3], "out of order": [-0.6]}, trust=1
)
"""For what no model was trained on: the finder's confidence, more if the page repeats it, less if out of order."""


@dataclass(frozen=True)
class Scorers:
    dates: Scorer
    """Which attribute one mention of a date belongs to."""
    choice: Scorer
    """Whether a date is right, beside the page's other dates."""
    places: Scorer
    cues: frozenset[int]
    """Marks of the built-in cues. Any other cue is a curator's, and overrules the weights."""


@cache
def load_scorers(path: str) -> Scorers | None:
    if not path:
        return None
    data = json.loads(Path(path).read_bytes())
    dates, choice, places = (Scorer(**data[part]) for part in ("dates", "choice", "places"))
    return Scorers(dates, choice, places, frozenset(data["cues"]))


def cue_mark(cue: str) -> int:
    return zlib.crc32(cue.encode())


def log_odds(chance: float) -> float:
    return math.log(max(chance, 1e-4) / max(1 - chance, 1e-4))


def steps(name: str, number: float, edges: Iterable[float]) -> list[str]:
    """A number as features: one for each edge that it passes, so that its effect may bend."""
    return [f"{name}>{edge}" for edge in edges if number > edge]
