"""The learner alone, without the dictionary's rules, with and without self-training and each of its aids.

    uv run python -m benchmarks.self_training CORPUS

Each site in turn has no labelled page; the others of its subject have five.
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.corpus import Row, f1, key_of, reading_of, rows_of, show
from extraction.fields.taught import LEAST_CHANCE
from extraction.learn.model import Model, features_of
from extraction.learn.selftrain import Aids, Example, train
from extraction.learn.units import Unit, find_units

VARIANTS = {
    "labelled pages only": Aids(rounds=0),
    "self-training, no aids": Aids(consistency=False, overlap=False, weighting=False),
    "without consistency": Aids(consistency=False),
    "without overlap": Aids(overlap=False),
    "without weighting": Aids(weighting=False),
    "all": Aids(),
}
LABELLED_A_SITE = 5


def labels_of(row: Row, units: list[Unit]) -> dict[str, list[int]]:
    places = {
        key: [number for number, unit in enumerate(units) if unit.key in set(map(key_of, values))]
        for key, values in row["fields"].items()
    }
    return {key: found for key, found in places.items() if found or not row["fields"][key]}


def answers(model: Model, page: Example) -> dict[str, str]:
    features = features_of(page.units, model.fixed_texts.get(page.site, set()))
    chances = {key: classifier.chances(features) for key, classifier in model.classifiers.items()}
    return {key: page.units[own.argmax()].key for key, own in chances.items() if own.max() >= LEAST_CHANCE}


def measure(rows: list[Row], aids: Aids) -> dict[str, float]:
    scores = defaultdict(list)
    for subject, unseen in sorted({(row["vertical"], row["site"]) for row in rows}):
        own = [row for row in rows if row["vertical"] == subject]
        taught = {row["id"] for row in own if row["site"] != unseen and int(row["id"][-4:]) < LABELLED_A_SITE}
        pages = [Example(row["site"], row["units"], row["labels"] if row["id"] in taught else {}) for row in own]
        model = train(pages, {key: [key.replace("_", " ")] for key in own[0]["fields"]}, aids)
        marks = defaultdict(list)
        for row, page in zip(own, pages, strict=True):
            given = answers(model, page)
            for key, values in row["fields"].items():
                if row["id"] not in taught and (values or key in given):
                    group = "unseen_site" if row["site"] == unseen else "same_site"
                    marks[group, key].append((given.get(key) in set(map(key_of, values)), key in given, bool(values)))
        for (group, _), each in marks.items():
            scores[group].append(f1(*map(sum, zip(*each, strict=True))))
    return {group: mean(each) for group, each in sorted(scores.items())}


if __name__ == "__main__":
    details = rows_of(Path(sys.argv[1]), "details")
    for detail in details:
        detail["units"] = find_units(reading_of(detail), detail["site"])
        detail["labels"] = labels_of(detail, detail["units"])
    for name, variant in VARIANTS.items():
        show(learner=name, **measure(details, variant))
