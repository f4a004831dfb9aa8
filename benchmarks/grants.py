"""The `grants` starter on notices of funding.

    python -m benchmarks.grants FOLDER [--misses] [--floor NAME=LEAST ...]

FOLDER is laid out as the corpus's `subjects`. A text is right as in its scorer, and a deadline by its last day.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.corpus import Row, f1, reading_of, rows_of, show
from benchmarks.cross_validation import floor_of, plain
from extraction.fields.field import DOUBT_BELOW, Field
from extraction.fields.findings import read_findings
from extraction.values.dates import DateValue
from tools.train import shipped

FIGURES = ("deadline", "amount", "funder", "unmarked_right")


def states(text: str, right: list[str]) -> bool:
    """Whether the text holds one of the right values, and little else."""
    return any(plain(value) in plain(text) and len(plain(text)) <= 2 * len(plain(value)) + 20 for value in right)


def answers(row: Row, fields: list[Field]) -> Iterator[tuple[str, list[tuple[bool, Field]], list[str]]]:
    """For each fact: the fields that give it, each with whether it is right; and what is wanted.

    Every dated deadline counts, except a later round that the labels list too. Of the others, the first field counts.
    """
    day, rounds = row["deadline_day"], row["fields"]["deadline"]
    dated = [(str(f.value.last_day), f) for f in fields if f.attribute == "deadline" and isinstance(f.value, DateValue)]
    given = [(own == day, f) for own, f in dated if own == day or not (day and own > day and states(f.text, rounds))]
    yield "deadline", given, [day] if day else []
    for key in ("amount", "funder"):
        right, found = row["fields"][key], [field for field in fields if field.attribute == key and field.text]
        yield key, [(states(field.text, right), field) for field in found[:1]], right


def report(rows: list[Row], *, misses: bool = False) -> dict[str, float]:
    """Shows every figure, and returns those of FIGURES."""
    dictionary = shipped("grants")
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    sure: list[bool] = []
    for row in rows:
        for key, given, wanted in answers(row, read_findings(reading_of(row), dictionary).fields):
            right = any(is_right for is_right, _ in given)
            tallies[key].update(right=right, given=len(given), wanted=bool(wanted))
            sure += [is_right for is_right, field in given if key == "deadline" and field.confidence >= DOUBT_BELOW]
            if misses and not right == len(given) == bool(wanted):
                print(row["id"], key, [(f.label, f.text[:80], f.confidence) for _, f in given], wanted)
    for key, tally in tallies.items():
        show(field=key, **tally, f1=f1(**tally))
    show(unmarked_deadlines=len(sure), wrong=sure.count(False))
    return {key: f1(**tally) for key, tally in tallies.items()} | {"unmarked_right": sum(sure) / max(len(sure), 1)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the wrong and missing values")
    floor = partial(floor_of, FIGURES)
    parser.add_argument("--floor", type=floor, nargs="+", action="extend", default=[], help="exit with 1 under any")
    options = parser.parse_args()
    rows = [row for row in rows_of(options.folder, ".") if row["subject"].startswith("grants")]
    figures = report(rows, misses=options.misses)
    under = [name for name, least in options.floor if figures[name] < least]
    show(**figures, under_floor=under)
    return int(bool(under))


if __name__ == "__main__":
    sys.exit(main())
