"""Given only a meeting's home page, how many of its fields come out right.

    python -m benchmarks.sites CORPUS [--misses] [--floor F1]

The answers in sites.jsonl are model-labelled, from the pages. `other_dates` are other tracks' and count neither way,
the name must hold one of `name`, and `skip` lists what a site leaves unclear. MYPORTAL may name another command.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from geopy.distance import great_circle

from benchmarks.corpus import Row, f1, key_of, show
from tests.processes import MANAGE, Portal

LABELS = Path(__file__).with_suffix(".jsonl")
DEADLINES = ("abstract_deadline", "paper_deadline", "notification", "camera_ready")
NEAR_KM = 40
LONGEST_NAME = 150


class Answer(NamedTuple):
    field: str
    right: int
    given: list[Any]
    wanted: list[Any]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[int]:
    """The port on loopback where the folder is served."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def run(portal: Portal, *arguments: str) -> str:
    command = shlex.split(os.environ.get("MYPORTAL", "")) or [sys.executable, MANAGE]
    done = subprocess.run([*command, *arguments], env=portal.environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"myportal {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


def collect_sites(pages: Path, sites: list[str]) -> dict[str, list[Row]]:
    """The records that each site's home page leads to."""
    records: dict[str, list[Row]] = {site: [] for site in sites}
    with ExitStack() as stack:
        portal = Portal(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "home")
        ports: dict[int | None, str] = {stack.enter_context(serving(pages / site)): site for site in sites}
        run(portal, "collect", *(f"http://127.0.0.1:{port}/" for port in ports))
        for record in map(json.loads, run(portal, "extract").encode().splitlines()):
            records[ports[urlsplit(record["source"]).port]].append(record)
    return records


def answers_of(records: list[Row], row: Row) -> Iterator[Answer]:
    """Every record of a site answers, so a site that is split in two loses precision."""
    for field in DEADLINES:
        neutral = set(row["other_dates"]) - set(row[field])
        days = [day for record in records for day in sorted({end for _, end in _spans(record, field)} - neutral)]
        yield Answer(field, len(set(days) & set(row[field])), days, row[field])
    held = row["event_start"], row["event_end"]
    spans = [span for record in records for span in _spans(record, "event_dates")[:1]]
    yield Answer("event_dates", held in spans, spans, [held])
    places = [place for record in records for place in _places(record)[:1]]
    yield Answer("city", any(_is_near(place, row) for place in places), places, [row["city"]])
    names = [record["name"] for record in records if record["name"]]
    is_named = any(key_of(part) in key_of(name) for name in names if len(name) <= LONGEST_NAME for part in row["name"])
    yield Answer("name", is_named, names, [row["name"]])


def _values(record: Row, attribute: str) -> list[Row]:
    return [field["value"] for field in record["fields"] if field["attribute"] == attribute and field.get("value")]


def _spans(record: Row, attribute: str) -> list[tuple[str, str]]:
    dated = [value for value in _values(record, attribute) if value.get("start")]
    return [(value["start"], value.get("end") or value["start"]) for value in dated]


def _places(record: Row) -> list[Row]:
    return [place for place in _values(record, "venue") if place.get("lat") is not None or place.get("online")]


def _is_near(place: Row, row: Row) -> bool:
    if place.get("lat") is None or row["lat"] is None:
        return place.get("lat") is None and row["city"] == "online"
    return great_circle((place["lat"], place["lon"]), (row["lat"], row["lon"])).km <= NEAR_KM


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--misses", action="store_true", help="show each wrong or missing answer")
    parser.add_argument("--floor", type=float, default=0, metavar="F1", help="exit with 1 under this F1 in all")
    options = parser.parse_args()
    rows = [json.loads(line) for line in LABELS.read_bytes().splitlines()]
    pages = options.corpus / "sites" / "pages"
    if missing := [row["id"] for row in rows if not (pages / row["id"]).is_dir()]:
        parser.error(f"{pages} lacks {', '.join(missing)}")
    records = collect_sites(pages, [row["id"] for row in rows])
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for field, right, given, wanted in answers_of(records[row["id"]], row):
            if field in row["skip"]:
                continue
            tallies[field].update(right=int(right), given=len(given), wanted=len(wanted))
            if options.misses and not right == len(given) == len(wanted):
                show(site=row["id"], field=field, given=given, wanted=wanted)
    tallies["all"] = sum(tallies.values(), Counter())
    for field, tally in tallies.items():
        precision, recall = (tally["right"] / max(tally[total], 1) for total in ("given", "wanted"))
        show(field=field, precision=precision, recall=recall, f1=_f1(tally), of=tally["wanted"])
    return int(_f1(tallies["all"]) < options.floor)


def _f1(tally: Counter[str]) -> float:
    return f1(tally["right"], tally["given"], tally["wanted"])


if __name__ == "__main__":
    sys.exit(main())
