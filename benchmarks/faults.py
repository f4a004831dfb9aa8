"""SIGKILL at 50 random moments: of a server on SQLite, then of a server or one of two workers on PostgreSQL.

uv run python -m benchmarks.faults
"""

import tempfile
from pathlib import Path

from benchmarks.corpus import show
from benchmarks.scratch import set_up
from tests.processes import Portal, PostgreSQL

KILLS = 50
RESTART_EVERY = 10


def suffer(postgresql: PostgreSQL | None) -> dict[str, int]:
    from tests.ordeal import Ordeal
    from tests.support import Site

    url = postgresql.new_database() if postgresql else ""
    with (
        tempfile.TemporaryDirectory() as folder,
        Site() as site,
        Portal(Path(folder) / "home", DATABASE_URL=url) as portal,
    ):
        portal.python("Milestone.objects.create(name='sample offered')")
        ordeal = Ordeal(portal, site, workers=2 if postgresql else 0)
        for number in range(1, KILLS + 1):
            ordeal.add_work()
            ordeal.kill_one()
            if postgresql and number % RESTART_EVERY == 0:
                postgresql.control("restart")
        return ordeal.audit()


if __name__ == "__main__":
    with set_up():
        show(database="SQLite", **suffer(None))
        with PostgreSQL() as server:
            show(database="PostgreSQL", **suffer(server))
