import pickle
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.ordeal import Ordeal
from tests.processes import MANAGE, Portal, wait_for
from tests.support import call_page

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


def assert_nothing_is_lost(ordeal):
    audit = ordeal.audit()
    assert min(audit["accepted"] - audit["failed"], audit["corrections"]) > 0
    assert [audit[name] for name in ("lost", "twice", "half_done", "corrections_lost")] == [0, 0, 0, 0]
    return audit


def test_two_workers_outlast_kills_and_a_restart_of_postgresql(tmp_path, postgresql, site):
    with Portal(tmp_path / "home", DATABASE_URL=postgresql.new_database()) as portal:
        portal.python("Milestone.objects.create(name='sample offered')")
        ordeal = Ordeal(portal, site, workers=2)
        ordeal.add_work()
        ordeal.wait_for_jobs()
        for _ in range(3):
            ordeal.add_work()
            ordeal.add_other_work()
            ordeal.kill_one()
        ordeal.add_work()
        postgresql.control("restart")
        ordeal.add_work()
        audit = assert_nothing_is_lost(ordeal)
        assert (audit["failed"], audit["half_dictionaries"], audit["dictionaries_read"] > 0) == (0, 0, True)


@linux_only
def test_a_full_disk_loses_nothing_and_work_goes_on_when_there_is_room(portal, site):
    ordeal = Ordeal(portal, site)
    ordeal.add_work()
    ordeal.wait_for_jobs()
    ordeal.add_work(pages=20)
    ordeal.limit_files_to(1)
    accepted = len(ordeal.accepted)
    ordeal.add_work()
    assert len(ordeal.accepted) == accepted
    assert "disk may be full" in ordeal.last_refusal
    assert "Conf0" in ordeal.get("/?state=all&q=Conf0")
    time.sleep(1)
    ordeal.limit_files_to(None)
    ordeal.add_work()
    assert_nothing_is_lost(ordeal)


@linux_only
def test_pages_past_the_limits_are_refused_under_a_cap_on_memory_and_time(portal, tmp_path):
    folder = tmp_path / "pages"
    folder.mkdir()
    pages = {
        "deep": "<div>" * 100_000,
        "many": "<br>" * 400_000,
        "large": "x" * 11 * 2**20,
        "sheets": "".join(f"<link rel=stylesheet href={n}.css>" for n in range(200)),
        "sound": call_page(),
    }
    for name, html in pages.items():
        (folder / f"{name}.html").write_text(html)
    capped = ["prlimit", f"--data={2**30}", "--cpu=60", sys.executable, MANAGE, "collect", folder]
    said = subprocess.run(capped, env=portal.environment, capture_output=True, text=True, check=True).stderr
    causes = {line.partition(".html: ")[0].rpartition("/")[2]: line for line in said.splitlines()}
    for name, limit in {
        "deep": "400 deep",
        "many": "300,000 elements",
        "large": "10 MB",
        "sheets": "150 style",
    }.items():
        assert limit in causes[name]
    assert "Records: 1. Failures: 4." in said


def test_postgresql_away_is_503_for_a_member_too_and_nul_is_no_500(tmp_path, postgresql):
    def status(path):
        try:
            return member.open(portal.url + path).status
        except HTTPError as error:
            return error.code

    member = build_opener(HTTPCookieProcessor())
    with Portal(tmp_path / "home", DATABASE_URL=postgresql.new_database()) as portal:
        portal.serve("--no-worker")
        member.open(portal.link)
        assert {status(path) for path in ("/themes/%00/", "/pages/1/%00/")} <= {400, 404}
        postgresql.control("stop")
        try:
            assert {status(path) for path in ("/", "/watching/", "/admin/", "/health/")} == {503}
        finally:
            postgresql.control("start")
        assert status("/watching/") == 200


def test_a_row_in_the_engines_table_is_never_unpickled(portal, site, tmp_path):
    class Planted:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    portal.serve().terminate()
    with sqlite3.connect(portal.home / "queue.sqlite3") as database:
        database.execute("INSERT INTO task (queue, data) SELECT 'bulk', ?", [pickle.dumps(Planted())])
    # An idle worker does not look at the table.
    portal.python("from portal.jobs.queue import request_update\nrequest_update(Theme.objects.get())")
    portal.start("worker")
    wait_for(lambda: not database.execute("SELECT count(*) FROM task").fetchone()[0])
    time.sleep(0.5)
    assert not (tmp_path / "ran").exists()
