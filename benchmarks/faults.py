"""SIGKILL at random moments: of a server on SQLite, or of a server or one of two workers on PostgreSQL.

uv run python -m benchmarks.faults sqlite|postgresql [KILLS]
"""

import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any
from zlib import crc32

from benchmarks.corpus import show
from benchmarks.scratch import set_up
from tests.processes import Portal, PostgreSQL
from tests.tiny_model import tiny_model

RELEASED = Path(__file__).parent.parent / "tests" / "formats" / "0.1"
RESTART_EVERY = 20
KILLS_AN_UPGRADE = 5
HOSTS = 40


class ManySites:
    """A killed worker's hosts wait for its leases, so with one host most kills would meet no work."""

    def __init__(self, sites: list[Any]) -> None:
        self._sites = sites
        self.pages: set[str] = set()

    def serve(self, path: str, body: Any, **headers: str) -> str:
        self.pages.add(path)
        return self._sites[crc32(path.encode()) % len(self._sites)].serve(path, body, **headers)


def during_work(kills: int, portal: Portal, postgresql: PostgreSQL | None) -> dict[str, int]:
    from tests.ordeal import Ordeal
    from tests.support import Site

    with ExitStack() as stack, portal:
        site = ManySites([stack.enter_context(Site(seconds_to_stop=0.2)) for _ in range(HOSTS)])
        portal.python("Milestone.objects.create(name='sample offered')")
        ordeal = Ordeal(portal, site, workers=2 if postgresql else 0)
        ordeal.add_work()
        ordeal.wait_for_jobs()
        for number in range(1, kills + 1):
            ordeal.add_work()
            ordeal.add_other_work()
            ordeal.kill_one()
            if postgresql and number % RESTART_EVERY == 0:
                postgresql.control("restart")
        return ordeal.audit()


def during_upgrades(kills: int, new_portal: Callable[[], Portal]) -> dict[str, int]:
    """Release 0.1's folder is opened, or its backup restored into PostgreSQL, and compared with an unbroken upgrade."""

    def upgraded(waits: list[float]) -> tuple[int, list[object]]:
        portal, killed = new_portal(), 0
        if is_folder := not portal.environment["MYPORTAL_DATABASE_URL"]:
            shutil.unpack_archive(RELEASED / "home.zip", portal.home)
        command = ["extract"] if is_folder else ["restore", RELEASED / "backup.zip"]
        for wait in waits:
            process = portal.start(*command)
            time.sleep(wait)
            killed += process.poll() is None
            process.kill()
            process.wait()
        portal.run(*command)
        return killed, [(each["source"], each["name"], each["fields"]) for each in portal.lines("extract")]

    start, chance = time.perf_counter(), random.Random(0)
    expected = upgraded([])[1]
    longest, killed, upgrades, wrong = (time.perf_counter() - start) / 2, 0, 0, 0
    while killed < kills:
        count, records = upgraded([chance.uniform(0.5, longest) for _ in range(min(KILLS_AN_UPGRADE, kills - killed))])
        killed, upgrades, wrong = killed + count, upgrades + 1, wrong + (records != expected)
    return {"upgrades": upgrades, "upgrades_that_differ": wrong}


if __name__ == "__main__":
    total = int(sys.argv[2]) if sys.argv[2:] else 200
    with set_up() as scratch, PostgreSQL() if sys.argv[1] == "postgresql" else nullcontext() as server:

        def fresh(model: str = "none") -> Portal:
            url = server.new_database() if server else ""
            return Portal(Path(tempfile.mkdtemp(dir=scratch)) / "home", DATABASE_URL=url, MODEL=model)

        show(kills=total // 10, **during_upgrades(total // 10, fresh))
        rest = total - total // 10
        show(kills=rest, **during_work(rest, fresh(str(tiny_model(scratch / "model"))), server))
