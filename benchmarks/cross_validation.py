"""Dates, places and their confidences on unseen sites.

    python -m benchmarks.cross_validation CORPUS [--misses] [--floor NAME=LEAST ...]

Each fifth of the sites is read with weights trained on the others. Right and wrong are as in the corpus's scorer.
"""

import argparse
import html
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from benchmarks.corpus import f1, show
from extraction.fields.dates import DateFinder
from extraction.fields.field import DOUBT_BELOW
from extraction.fields.findings import Findings, read_findings
from extraction.labels.dictionary import Dictionary
from extraction.values.dates import DateValue
from extraction.values.places import is_located
from tools.examples import DEADLINES, EVENT, VENUE, Example, examples_of
from tools.train import FOLDS, fold_of, place_samples, train, untrained, weighed

LANGUAGES = ("en", "ja")
FIGURES = [f"{name}_{each}" for name in ("f1", "deadline_precision", "deadline_recall") for each in LANGUAGES]


def plain(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", html.unescape(text)).casefold()))


def answers(example: Example, findings: Findings) -> Iterator[tuple[str, list[tuple[bool, float, str]], int]]:
    """For each field: whether each value is right, its confidence and its text; and how many are wanted."""
    row = example.row
    for key, right in example.right.items():
        given = []
        for field in (field for field in findings.fields if field.attribute == key):
            if isinstance(field.value, DateValue) or is_located(field.value):
                is_right = example.is_right(key, field.value)
                day = str(field.value.last_day) if isinstance(field.value, DateValue) else ""
                if is_right or key not in DEADLINES or day not in row.get("other_dates", ()):
                    given.append((is_right, field.confidence, f"{field.label}: {field.text[:40]} {day}"))
        yield key, given, len(right)
    if row.get("topics") and "topics" not in row.get("skip", ()):
        text = " ".join(field.text for field in findings.fields if field.attribute == "topics")
        spills = any(f.value and f.text and f.text in text for f in findings.fields if f.attribute in DEADLINES)
        is_whole = not spills and len(text) <= 6000 and all(plain(topic) in plain(text) for topic in row["topics"])
        yield "topics", [(is_whole, 1, "")] if text else [], 1
    if row.get("name") and "name" not in row.get("skip", ()):
        name = findings.name
        yield "name", [(len(name) <= 150 and plain(row["name"]) in plain(name), 1, name)] if name else [], 1


def report(read: list[tuple[Example, Dictionary]], *, misses: bool = False) -> dict[str, float]:
    """Shows every figure, and returns those of FIGURES."""
    tallies: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    scored: list[tuple[str, float, bool]] = []
    for example, dictionary in read:
        language, split = example.row["lang"], example.row.get("split", "")
        parts = [split] if split in ("own", "text") else ["cfp", *[split] * (split == "check")]
        for key, given, wanted in answers(example, read_findings(example.reading, dictionary)):
            right = sum(is_right for is_right, _, _ in given)
            for part in parts:
                for group in (key, "all", *["deadlines"] * (key in DEADLINES)):
                    tallies[part, language, group].update(right=right, given=len(given), wanted=wanted)
            if key in example.right:
                scored += [(language, confidence, is_right) for is_right, confidence, _ in given]
                if misses and not right == len(given) == wanted:
                    print(
                        example.name,
                        key,
                        given,
                        [each["city"] if key == VENUE else str(each) for each in example.right[key]],
                    )
    figures = {}
    for (part, language, group), t in sorted(tallies.items()):
        shares = {"precision": t["right"] / max(t["given"], 1), "recall": t["right"] / max(t["wanted"], 1)}
        if part == "cfp" or group in ("all", "deadlines"):
            show(part=part, language=language, field=group, **shares, f1=f1(**t), of=t["wanted"])
        if (part, group) == ("cfp", "all"):
            figures[f"f1_{language}"] = f1(**t)
        elif (part, group) == ("cfp", "deadlines"):
            figures |= {f"deadline_{name}_{language}": share for name, share in shares.items()}
    for low, high in pairwise((0.5, 0.65, 0.8, 0.9, 0.97, 1)):
        if within := [(confidence, is_right) for _, confidence, is_right in scored if low <= confidence < high]:
            mean, share = (sum(column) / len(within) for column in zip(*within, strict=True))
            show(confidence_from=low, values=len(within), mean=mean, right=share)
    for languages in (["en"], ["ja"], ["en", "ja"]):
        own = [(confidence, is_right) for language, confidence, is_right in scored if language in languages]
        sure = [is_right for confidence, is_right in own if confidence >= DOUBT_BELOW]
        show(languages=languages, marked=1 - len(sure) / len(own), unmarked_right=sum(sure) / len(sure))
    return figures


def candidate_recall(examples: list[Example], dictionary: Dictionary) -> None:
    """The share of right values that are among the candidates at all."""
    hits: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for example in examples:
        finder, language = DateFinder(example.reading, dictionary), example.row["lang"]
        days, held = ([finder.context.period(p, is_event=kind) for p in finder.context.pairs] for kind in (False, True))
        last_days = {period[1] for period in days if period}
        hits[language, "deadlines"] += [day in last_days for key in DEADLINES for day in example.right.get(key, ())]
        hits[language, EVENT] += [period in held for period in example.right.get(EVENT, ())]
        if example.right.get(VENUE):
            hits[language, VENUE].append(any(answer for _, answer, _ in place_samples(example, weighed(finder))))
    for (language, key), found in sorted(hits.items()):
        show(language=language, field=key, candidate_recall=sum(found) / len(found), of=len(found))


def floor_of(figures: Sequence[str], text: str) -> tuple[str, float]:
    """The name and number of "f1_en=0.96"."""
    name, _, least = text.partition("=")
    if name not in figures:
        raise argparse.ArgumentTypeError(f"{name} is none of {', '.join(figures)}")
    return name, float(least)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the wrong and missing values")
    floor = partial(floor_of, FIGURES)
    parser.add_argument("--floor", type=floor, nargs="+", action="extend", default=[], help="exit with 1 under any")
    options = parser.parse_args()
    starter = untrained()
    pages = examples_of(options.corpus)
    models = [train([page for page in pages if fold_of(page) != fold], starter) for fold in range(FOLDS)]
    held_out = [(page, models[fold]) for page in pages if (fold := fold_of(page)) is not None]
    candidate_recall([page for page, _ in held_out], models[0])
    figures = report(held_out, misses=options.misses)
    under = [name for name, least in options.floor if figures[name] < least]
    show(**figures, under_floor=under)
    return int(bool(under))


if __name__ == "__main__":
    sys.exit(main())
