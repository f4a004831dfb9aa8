"""Trains the weights of the starter for calls for papers: python -m tools.train ../shared/corpus"""

import json
import os
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path

import django
import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from extraction.fields.dates import DateFinder
from extraction.fields.findings import propose
from extraction.fields.proposal import Proposal
from extraction.labels.dictionary import Dictionary
from extraction.labels.mentions import EXTENDED
from extraction.labels.scorer import DEFAULT_SCORER, Scorer, Scorers, cue_mark
from extraction.values.dates import DateValue
from tools.examples import DEADLINES, EVENT, ROOT, VENUE, Example, examples_of

Sample = tuple[set[str], str, float]
"""Features, the right class or "" for none, and a weight."""

WEIGHTS = ROOT / "attrdict/starters/cfp.weights.json"
CLASSES = [*DEADLINES, EVENT]
FOLDS = 5
# The cues were written for these very pages, and fail more often on others. So each date is also shown without them.
WITHOUT_CUES = 0.3
# What an invented page counts for, beside a real one. The choice leans on real ones, to keep it calibrated.
WORDING, WRITTEN, GENERATED, INVENTED_CHOICE = 2.0, 1.0, 0.7, 0.15
STRENGTH = {"dates": 2.0, "choice": 1.0, "places": 2.0}
WORD_SCALE, PLACE_WORD_SCALE = 0.6, 0.15
LEAST_WEIGHT = 0.04


def shipped(name: str = "cfp") -> Dictionary:
    """The starter with the weights that are in the repository."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from tests.support import starter

    return starter(name)


def untrained() -> Dictionary:
    """The starter with empty weights."""
    entries = shipped().entries
    cues = frozenset(cue_mark(cue) for entry in entries for cue in (*entry.cues, *entry.sentence_cues))
    return Dictionary(entries, Scorers(Scorer(CLASSES, {}), DEFAULT_SCORER, Scorer([VENUE], {}), cues))


def with_scorers(dictionary: Dictionary, **parts: Scorer) -> Dictionary:
    assert dictionary.scorers
    return Dictionary(dictionary.entries, replace(dictionary.scorers, **parts))  # type: ignore[arg-type]


def fold_of(example: Example, salt: str = "") -> int | None:
    """All of a site's pages share a fold. Invented pages have none, and are always trained on."""
    return zlib.crc32(f"{example.site}{salt}".encode()) // 7 % FOLDS if example.site else None


def weight_of(example: Example) -> float:
    return example.share if example.site else WRITTEN if example.row else WORDING if example.name else GENERATED


def date_samples(example: Example, dictionary: Dictionary) -> Iterator[Sample]:
    """The labels give values, not mentions. So a mention is an example of the attribute that has its value."""
    finder = DateFinder(example.reading, dictionary)
    event = next(((first, last or first) for first, last in example.right.get(EVENT, ())), None)
    year = finder.context.stated_year or 2027
    context = replace(finder.context, event=event or (None if example.site else (date(year, 8, 1), date(year, 8, 1))))
    found = []
    for pair, features in zip(example.reading.pairs, finder.features, strict=True):
        days, held = (context.period(finder.joined(pair), is_event=is_event) for is_event in (False, True))
        keys = [key for key in DEADLINES if days and days[1] in example.right.get(key, ())]
        keys += [EVENT] if held and event and example.is_right(EVENT, DateValue(*held)) else []
        matched = finder.matches[pair].entry.key if pair in finder.matches else ""
        is_part = held and event and event[0] <= held[0] <= event[1] and example.site
        is_unclear = not days or is_part or str(days[1]) in example.row.get("superseded", ())
        is_unknown = matched in CLASSES and matched not in example.right
        is_old = not example.site and matched in DEADLINES and example.right.get(matched) and _may_be_extended(example)
        if keys or not (is_unclear or is_unknown or is_old or (not matched and len(example.right) < 4 and not event)):
            found.append((features, keys, matched))
    explained = {matched for _, keys, matched in found if matched in keys}
    for features, keys, matched in found:
        # Another date may fall on the same day by chance.
        open_keys = [key for key in keys if key not in explained]
        answers = [(matched, 1.0)] if matched in keys else [(key, 1.0) for key in open_keys]
        answers = answers or ([(key, 0.3) for key in keys if not matched] if keys else [("", 1.0)])
        # Whether a "Notification" is this call's or a rival's is left to the choice, which sees both.
        is_rival = matched in explained and "track" not in features and f"={matched} label" in features
        if example.site and is_rival and not keys:
            continue
        for key, share in answers:
            weight = share * weight_of(example)
            yield features, key, weight
            if matched:
                yield {name for name in features if name[0] != "="}, key, weight * WITHOUT_CUES


def _may_be_extended(example: Example) -> bool:
    return bool(EXTENDED.search(example.reading.document.folded))


def weighed(finder: DateFinder) -> list[Proposal]:
    """The proposals that have features, with the events that lost."""
    return [each for each in dict.fromkeys([*finder.events, *propose(finder, [])]) if each.features]


def choice_samples(example: Example, proposals: list[Proposal]) -> Iterator[Sample]:
    for each in proposals:
        if each.day and each.entry.key in example.right and (example.name or each.best.round):
            weight = weight_of(example) * (1 if example.site else INVENTED_CHOICE)
            yield each.features, "right" if example.is_right(each.entry.key, each.best.value) else "", weight


def place_samples(example: Example, proposals: list[Proposal]) -> Iterator[Sample]:
    for each in proposals:
        if each.entry.key == VENUE and VENUE in example.right:
            yield each.features, VENUE if example.is_right(VENUE, each.best.value) else "", example.share


def fit(samples: list[Sample], classes: list[str], strength: float, word_scale: float = WORD_SCALE) -> Scorer:
    """Words count for less than other features, which is to say that they are held closer to zero."""
    counts = Counter(name for features, _, _ in samples for name in features)
    names = sorted(name for name, count in counts.items() if count > 1)
    index, scales = {name: n for n, name in enumerate(names)}, np.array([word_scale if ":" in n else 1 for n in names])
    rows = [sorted(index[name] for name in features if name in index) for features, _, _ in samples]
    columns = np.concatenate(rows)
    matrix = csr_matrix((scales[columns], columns, np.cumsum([0, *map(len, rows)])), shape=(len(rows), len(names)))
    answers = [["", *classes].index(answer) for _, answer, _ in samples]
    with threadpool_limits(1):
        model = LogisticRegression(C=strength, fit_intercept=False, solver="newton-cg", tol=1e-4)
        weights = model.fit(matrix, answers, [weight for _, _, weight in samples]).coef_
    weights = ((weights[1:] - weights[0] if len(classes) > 1 else weights) * scales).T.round(2) + 0.0
    return Scorer(
        classes, {n: row.tolist() for n, row in zip(names, weights, strict=True) if abs(row).max() >= LEAST_WEIGHT}
    )


def train(examples: list[Example], dictionary: Dictionary) -> Dictionary:
    """The choice is learned from scores that the first scorer gives to sites it has not seen."""
    samples = {example: list(date_samples(example, dictionary)) for example in examples}

    def without(fold: int | None) -> Dictionary:
        kept = [each for e in examples if fold is None or fold_of(e, "inner") != fold for each in samples[e]]
        return with_scorers(dictionary, dates=fit(kept, CLASSES, STRENGTH["dates"]))

    models = {fold: without(fold) for fold in (None, *range(FOLDS))}
    pages = [(e, weighed(DateFinder(e.reading, models[fold_of(e, "inner")]))) for e in examples]
    return with_scorers(
        models[None],
        choice=fit([each for pair in pages for each in choice_samples(*pair)], ["right"], STRENGTH["choice"]),
        places=fit(
            [each for pair in pages for each in place_samples(*pair)], [VENUE], STRENGTH["places"], PLACE_WORD_SCALE
        ),
    )


def save(dictionary: Dictionary) -> None:
    assert dictionary.scorers
    data = asdict(dictionary.scorers) | {"cues": sorted(dictionary.scorers.cues)}
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    WEIGHTS.write_text(text.replace('],"', '],\n"') + "\n", "utf-8")


if __name__ == "__main__":
    starter = untrained()
    save(train(examples_of(Path(sys.argv[1])), starter))
