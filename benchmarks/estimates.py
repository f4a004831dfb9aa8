"""Hides each series' last edition, and estimates its first deadline: python -m benchmarks.estimates FOLDER"""

import json
import statistics
import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

from benchmarks.corpus import show
from portal.collect.catalogues.reading import read_catalogue
from portal.collect.catalogues.timelines import PAPER
from portal.collect.intake.packing import pack
from portal.store.estimates import YEAR, EditionDates, estimate_deadlines
from tools.train import untrained

LEAST_COVERAGE = 0.8


def series_in(folder: Path) -> list[list[EditionDates]]:
    rules = json.dumps([list(map(asdict, untrained().entries)), None, {}, ""])
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.yml")}
    series = defaultdict(list)
    for edition in sorted(read_catalogue("", pack(files), rules).editions, key=lambda each: each.year):
        if days := edition.days(PAPER):
            series[edition.series].append(EditionDates(edition.year, None, days))
    return list(series.values())


def measure(series: list[list[EditionDates]], hidden: int, *, only_next_year: bool) -> bool:
    """`hidden` counts back from the last edition. Returns whether the targets hold."""
    ours, plain, within, widths = [], [], [], []
    for editions in (each for each in series if len(each) > hidden):
        earlier, true = editions[:-hidden], editions[-hidden].deadlines[0]
        if only_next_year and editions[-hidden].year != (earlier[-1].year or 0) + 1:
            continue
        guess = next(iter(estimate_deadlines(earlier)), None)
        plain.append(abs((earlier[-1].deadlines[0] + YEAR - true).days))
        ours.append(abs((guess.start - true).days) if guess else YEAR.days)
        within.append(bool(guess and guess.earliest <= true <= guess.latest))
        widths += [(guess.latest - guess.start).days] if guess else []
    figures = {
        name: (statistics.median(errors), sum(error <= 14 for error in errors) / len(errors))
        for name, errors in (("adding 364 days", plain), ("ours", ours))
    }
    for name, (median, share) in figures.items():
        show(
            hidden=hidden,
            only_next_year=only_next_year,
            method=name,
            series=len(ours),
            median_days_off=median,
            within_14_days=share,
        )
    show(hidden=hidden, range_holds=(coverage := sum(within) / len(within)), median_margin=statistics.median(widths))
    (plain_median, plain_share), (median, share) = figures.values()
    return median <= plain_median and share >= plain_share and coverage >= LEAST_COVERAGE


if __name__ == "__main__":
    known = series_in(Path(sys.argv[1]))
    holds = measure(known, 1, only_next_year=True)
    # The others are two-yearly, or have years that the catalogue lacks.
    measure(known, 1, only_next_year=False)
    measure(known, 2, only_next_year=True)
    sys.exit(not holds)
