"""Throughput with 1, 2 and 4 workers on PostgreSQL, each in a network namespace of its own. Linux, as root.

uv run unshare --net python -m benchmarks.workers
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.corpus import show
from benchmarks.generated import call_of
from benchmarks.scratch import set_up
from tests.processes import Portal, PostgreSQL, wait_for

HUB = "10.77.0.1"
SITES, SECONDS_A_PAGE, PAGES_A_WORKER = 100, 3, 160
QUEUE = """from attrdict.themes import open_theme
from portal.collect.intake.sources import url_tasks
from portal.jobs.queue import start_job
start_job(open_theme("cfp"), "collect", url_tasks({urls}))"""


def ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


def namespace(number: int, stack: ExitStack) -> str:
    name = f"myportal{os.getpid()}-{number}"
    ip(f"netns add {name}")
    stack.callback(ip, f"netns delete {name}")
    ip(f"link add to{number} up master hub type veth peer name eth0 netns {name}")
    ip(f"-n {name} address add 10.77.0.{number + 2}/24 dev eth0")
    ip(f"-n {name} link set eth0 up")
    return name


def slowly(number: int) -> Callable[[object], tuple[int, dict[str, str], str]]:
    def answer(_request: object) -> tuple[int, dict[str, str], str]:
        time.sleep(SECONDS_A_PAGE)
        return 200, {"Content-Type": "text/html; charset=utf-8"}, call_of(number).html

    return answer


def core_ticks() -> tuple[int, int]:
    """The machine's idle and total time so far."""
    ticks = list(map(int, Path("/proc/stat").read_text().split()[1:9]))
    return ticks[3] + ticks[4], sum(ticks)


def measure(names: list[str], sites: list[Any], database: str) -> dict[str, float]:
    """From the tenth of the pages to nine tenths, which leaves out the workers' start and the last slow answers."""
    waits: list[int] = []

    def has_ended(share: float) -> bool:
        waits.append(next(watcher.execute("SELECT count(*) FROM pg_locks WHERE NOT granted"))[0])
        return count("done") + count("failed") >= share * len(urls)

    def count(state: str) -> int:
        query = "SELECT count(*) FROM jobs_task WHERE step = 'url' AND state = %s"
        return next(watcher.execute(query, [state]))[0]

    urls = [sites[n % SITES].serve(f"/{n}/", slowly(n)) for n in range(PAGES_A_WORKER * len(names))]
    with (
        tempfile.TemporaryDirectory() as folder,
        Portal(Path(folder) / "home", DATABASE_URL=database, FETCH_HOSTS=HUB) as portal,
        psycopg.connect(database, autocommit=True) as watcher,
    ):
        portal.run("dictionary")
        for name in names:
            portal.start("worker", under=["ip", "netns", "exec", name])
            wait_for(lambda: "Working" in portal.log.read_text())
        portal.python(QUEUE.format(urls=json.dumps(urls)))
        wait_for(lambda: has_ended(0.1))
        waits.clear()
        start, done, (idle, total) = time.perf_counter(), count("done"), core_ticks()
        wait_for(lambda: has_ended(0.9), seconds=900)
        idle_now, total_now = core_ticks()
        return {
            "pages_a_second": (count("done") - done) / (time.perf_counter() - start),
            "cores_busy": 1 - (idle_now - idle) / (total_now - total),
            "lock_awaited": sum(map(bool, waits)) / len(waits),
        }


if __name__ == "__main__":
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit("Run it under `unshare --net`, so that it leaves this machine's network alone.")
    for command in ("link set lo up", "link add hub up type bridge", f"address add {HUB}/24 dev hub"):
        ip(command)
    with ExitStack() as opened:
        opened.enter_context(set_up())
        from tests.support import Site

        spaces = [namespace(number, opened) for number in range(4)]
        servers = [opened.enter_context(Site(address=HUB, seconds_to_stop=0.3)) for _ in range(SITES)]
        postgresql = opened.enter_context(PostgreSQL(HUB))
        results = {size: measure(spaces[:size], servers, postgresql.new_database()) for size in (1, 2, 4)}
    for size, figures in results.items():
        show(workers=size, **figures, ratio=figures["pages_a_second"] / results[1]["pages_a_second"])
