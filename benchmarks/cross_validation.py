"""Dates, places and their confidences on unseen sites: python -m benchmarks.cross_validation CORPUS [--misses]

Each fifth of the sites is read with weights trained on the others. Right and wrong are as in the corpus's scorer.
"""

import html
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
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


def report(read: list[tuple[Example, Dictionary]], *, misses: bool = False) -> None:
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
    for (part, language, group), t in sorted(tallies.items()):
        if part == "cfp" or group in ("all", "deadlines"):
            shares = {"precision": t["right"] / max(t["given"], 1), "recall": t["right"] / max(t["wanted"], 1)}
            show(part=part, language=language, field=group, **shares, f1=f1(**t), of=t["wanted"])
    for low, high in pairwise((0.5, 0.65, 0.8, 0.9, 0.97, 1)):
        if within := [(confidence, is_right) for _, confidence, is_right in scored if low <= confidence < high]:
            mean, share = (sum(column) / len(within) for column in zip(*within, strict=True))
            show(confidence_from=low, values=len(within), mean=mean, right=share)
    for languages in (["en"], ["ja"], ["en", "ja"]):
        own = [(confidence, is_right) for language, confidence, is_right in scored if language in languages]
        sure = [is_right for confidence, is_right in own if confidence >= DOUBT_BELOW]
        show(languages=languages, marked=1 - len(sure) / len(own), unmarked_right=sum(sure) / len(sure))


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


if __name__ == "__main__":
    starter = untrained()
    pages = examples_of(Path(sys.argv[1]))
    models = [train([page for page in pages if fold_of(page) != fold], starter) for fold in range(FOLDS)]
    held_out = [(page, models[fold]) for page in pages if (fold := fold_of(page)) is not None]
    candidate_recall([page for page, _ in held_out], models[0])
    report(held_out, misses="--misses" in sys.argv)
