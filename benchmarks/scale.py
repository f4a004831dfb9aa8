"""Collecting and reading at several sizes, with real processes over SQLite. Linux only.

uv run python -m benchmarks.scale [SIZE ...]
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

from benchmarks.brute_force import Oracle
from benchmarks.generated import WORDS, call_of
from tests.processes import Portal

ADDRESSES = {
    "home": "/",
    "search": f"/?q={WORDS[20]}",
    "date": "/pages/1/paper_deadline/",
    "place": "/pages/1/venue/",
    "topics": "/pages/1/topics/",
}
READERS = 20
REPEATS = 15


def write_pages(folder: Path, numbers: range) -> Path:
    folder.mkdir()
    for number in numbers:
        (folder / f"{number:06}.html").write_text(call_of(number).html, "utf-8")
    return folder


def collect(portal: Portal, folder: Path) -> dict[str, float]:
    pages, before, start = len(list(folder.iterdir())), os.times(), time.perf_counter()
    assert portal.start("collect", folder).wait() == 0, portal.log.read_text()[-2000:]
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return {"ms": 1000 * (time.perf_counter() - start) / pages, "cpu_ms": 1000 * cpu / pages}


def milliseconds(url: str) -> float:
    start = time.perf_counter()
    with urlopen(url) as response:
        response.read()
    return 1000 * (time.perf_counter() - start)


def read_while_collecting(portal: Portal, folder: Path) -> dict[str, int]:
    def read(_reader: int) -> list[bool]:
        outcomes = []
        while collecting.poll() is None:
            for address in ADDRESSES.values():
                try:
                    outcomes.append(bool(milliseconds(portal.url + address)))
                except (URLError, OSError):
                    outcomes.append(False)
        return outcomes

    collecting = portal.start("collect", folder)
    with ThreadPoolExecutor(READERS) as threads:
        outcomes = [outcome for own in threads.map(read, range(READERS)) for outcome in own]
    return {"requests": len(outcomes), "errors": outcomes.count(False) + bool(collecting.returncode)}


def peak_megabytes(server: subprocess.Popen) -> float:
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def measure(scratch: Path, sizes: list[int], stack: ExitStack) -> dict[int, dict[str, float]]:
    growing, figures, portals, servers = Portal(scratch / "home"), {}, {}, {}
    growing.python("Milestone.objects.create(name='sample offered')")
    for done, size in zip([0, *sizes], sizes, strict=False):
        cost = collect(growing, write_pages(scratch / f"pages{size}", range(done, size)))
        figures[size] = {f"collect_{name}_a_page": value for name, value in cost.items()}
        portals[size] = stack.enter_context(Portal(shutil.copytree(growing.home, scratch / f"home{size}")))
    times: dict[tuple[int, str], list[float]] = defaultdict(list)
    for size, portal in portals.items():
        servers[size] = portal.serve()
        figures[size]["slowest_first_request_ms"] = max(milliseconds(portal.url + each) for each in ADDRESSES.values())
        figures[size]["rows_ranked_wrongly"] = Oracle(portal).misranked_rows()
    # The sizes take turns, so that all meet the same machine.
    for _ in range(REPEATS):
        for size, portal in portals.items():
            for name, address in ADDRESSES.items():
                times[size, f"{name}_ms"].append(milliseconds(portal.url + address))
    for number in range(sizes[-1], sizes[-1] + 3):
        folder = write_pages(scratch / f"one{number}", range(number, number + 1))
        for size, portal in portals.items():
            times[size, "add_one_ms"].append(collect(portal, folder)["ms"])
            times[size, "topics_after_adding_ms"].append(milliseconds(portal.url + ADDRESSES["topics"]))
    for (size, name), values in times.items():
        figures[size][name] = statistics.median(values)
    more = write_pages(scratch / "more", range(sizes[-1] + 10, sizes[-1] + 510))
    figures[sizes[-1]] |= read_while_collecting(portals[sizes[-1]], more)
    for size, server in servers.items():
        figures[size]["server_peak_mb"] = peak_megabytes(server)
        figures[size]["database_mb"] = (portals[size].home / "portal.sqlite3").stat().st_size / 2**20
    return figures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ExitStack() as processes:
        results = measure(Path(folder), list(map(int, sys.argv[1:])) or [1000, 100_000], processes)
    for pages, own in results.items():
        print(json.dumps({"pages": pages} | {name: round(value, 1) for name, value in own.items()}))
