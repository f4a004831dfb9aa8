"""What a person waits for, with real processes over SQLite. Linux only.

    uv run python -m benchmarks.waits [sheet] [idle] [large]

The large theme is 500 generated calls, whose rows are then copied 199 times: collecting 100,000 takes 40 minutes.
"""

import json
import os
import re
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

from benchmarks.corpus import show
from benchmarks.generated import TOWNS, WORDS
from benchmarks.scale import ADDRESSES, milliseconds, write_pages
from tests.processes import Portal

CALLS, COPIES = 500, 200
SAVE_CUE = """from attrdict.editing import save_edited
paper = Attribute.objects.get(key="paper_deadline")
paper.cues += "\\nmanuscript + cut-off|closing"
save_edited(paper)"""
_IDS = ("record_id", "page_id", "snapshot_id", "first_edition", "revision")
_COPIED = ("record", "page", "snapshot", "contents", "labels", "field")


def family(pid: int) -> list[int]:
    """Returns the process with all its descendants."""
    children = (int(each) for path in Path(f"/proc/{pid}/task").glob("*/children") for each in path.read_text().split())
    return [pid, *(each for child in children for each in family(child))]


def busy_seconds() -> float:
    """Returns the whole machine's CPU time so far, since the parsers are no children of ours."""
    ticks = list(map(int, Path("/proc/stat").read_text().split()[1:9]))
    return (sum(ticks) - ticks[3] - ticks[4]) / os.sysconf("SC_CLK_TCK")


def sheet(folder: Path) -> None:
    for count in (500, 5000):
        rows = (
            f"{WORDS[n].upper()} 2027,2027-0{n % 5 + 2}-{n % 27 + 1:02},{n % 20 + 1}-{n % 20 + 3} October 2027,"
            f'"{TOWNS[n % len(TOWNS)]}"'
            for n in range(count - 1)
        )
        (folder / "calls.csv").write_text("\n".join(["Name,Paper deadline,Conference dates,Venue", *rows]))
        portal = Portal(folder / f"sheet{count}")
        portal.run("dictionary")
        start = busy_seconds()
        records = len(portal.lines("collect", folder / "calls.csv"))
        show(rows=count, records=records, cpu_seconds=busy_seconds() - start)


def idle(folder: Path) -> None:
    """A first start, with its sample and a page viewed, and then nothing for over five minutes."""

    def total(pattern: str, files: str) -> int:
        paths = (path for pid in family(server.pid) for path in Path(f"/proc/{pid}").glob(files))
        return sum(int(number) for path in paths for number in re.findall(pattern, path.read_text(), re.M))

    with Portal(folder / "idle") as portal:
        server = portal.serve()
        time.sleep(10)
        for address in ("/", "/pages/1/", "/frames/1/"):
            milliseconds(portal.url + address)
        time.sleep(310)
        switches = r"^voluntary_ctxt_switches:\s*(\d+)", "task/*/status"
        before = total(*switches)
        time.sleep(10)
        show(
            wake_ups_a_second=(total(*switches) - before) / 10,
            resident_mb=total(r"^Rss:\s*(\d+)", "smaps_rollup") / 1024,
            processes=len(family(server.pid)),
        )


def multiply(file: Path) -> None:
    """Copies every call's rows under new ids."""
    with closing(sqlite3.connect(file)) as database, database:
        for table in (f"pages_{name}" for name in _COPIED):
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            (last,) = database.execute(f"SELECT max(rowid) FROM {table}").fetchone()
            changed = {name: f"{name} + n * {CALLS}" for name in _IDS}
            changed |= {"id": f"id + n * {last}", "key": "key || n", "series_key": "series_key || n", "revision": "n"}
            values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
            numbers = f"WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n + 1 < {COPIES})"
            database.execute(f"{numbers} INSERT INTO {table} SELECT {values} FROM copy CROSS JOIN {table}")
        database.execute(f"UPDATE pages_tally SET pages = {CALLS * COPIES}")
        database.execute(f"UPDATE pages_knowledge SET learned_from = {CALLS * COPIES}")


def longest_wait(file: Path, is_over: list[bool]) -> float:
    """Returns the longest that a writer waited, who tries every tenth of a second."""
    longest = 0.0
    with closing(sqlite3.connect(file, timeout=300, isolation_level=None)) as database:
        while not is_over:
            start = time.perf_counter()
            database.executescript("BEGIN IMMEDIATE; COMMIT")
            longest = max(longest, time.perf_counter() - start)
            time.sleep(0.1)
    return longest


def large(folder: Path) -> None:
    with Portal(folder / "large") as portal:
        portal.python("Milestone.objects.create(name='sample offered')")
        portal.run("collect", write_pages(folder / "pages", range(CALLS)))
        multiply(file := portal.home / "portal.sqlite3")
        # Its closing step writes the index's files, as that of the collecting would have.
        portal.run("refresh")
        for name, address in ADDRESSES.items():
            server = portal.serve("--no-worker")
            seconds = milliseconds(portal.url + address) / 1000
            rows = json.load(urlopen(f"{portal.url}/?format=json&state=all"))["count"]
            show(first_request=name, seconds=seconds, rows=rows)
            server.terminate()
            server.wait()
        is_over: list[bool] = []
        with ThreadPoolExecutor(1) as thread:
            waited = thread.submit(longest_wait, file, is_over)
            try:
                portal.python(SAVE_CUE)
                portal.run("refresh")
            finally:
                is_over.append(True)
        show(longest_wait_at_a_new_cue=waited.result())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (sheet, idle, large):
            if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
                measure(Path(scratch))
