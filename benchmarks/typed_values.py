"""How many of the dates and places that people typed into ccf-deadlines are read.

    uv run python -m benchmarks.typed_values FOLDER [--misses]

Exits with 1 when either share is under its floor.
"""

import re
import sys
from datetime import date
from pathlib import Path

import yaml

from extraction.values.dates import read_date
from extraction.values.places import is_located, read_place

FLOORS = {"date_ranges": 0.98, "places": 0.95}
UNDECIDED = re.compile(r"(?i)\bTB[ADC]\b|to be |^\W*$")


def range_is_read(text: str, year: int) -> bool:
    """Both ends must be days that the text writes, in the edition's year or the next, at most a month apart."""
    value = read_date(text, near=date(year, 7, 1))
    if not value or not value.end:
        return False
    start, end = value.start, value.end
    written = [int(number) for number in re.findall(r"(?<!\d)\d\d?(?!\d)", text)]
    return start.day in written and end.day in written and abs(start.year - year) <= 1 and (end - start).days <= 31


def main() -> int:
    files = sorted(Path(sys.argv[1]).glob("**/*/*.yml"))
    editions = [e for file in files for series in yaml.safe_load(file.read_bytes()) for e in series.get("confs", [])]
    ranges = [
        (str(e["date"]), e["year"]) for e in editions if len(re.findall(r"(?<!\d)\d\d?(?!\d)", str(e["date"]))) > 1
    ]
    places = [str(e["place"]) for e in editions if not UNDECIDED.search(str(e["place"]))]
    results = {
        "date_ranges": [(text, range_is_read(text, year)) for text, year in ranges],
        "places": [(text, is_located(read_place(text))) for text in places],
    }
    shares = {name: sum(read for _, read in outcomes) / len(outcomes) for name, outcomes in results.items()}
    for name, outcomes in results.items():
        if "--misses" in sys.argv:
            print(*sorted({text for text, read in outcomes if not read}), sep="\n")
        print(f"{name}={shares[name]:.3f} of {len(outcomes)}")
    return any(shares[name] < floor for name, floor in FLOORS.items())


if __name__ == "__main__":
    sys.exit(main())
