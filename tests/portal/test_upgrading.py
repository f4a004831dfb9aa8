"""A server and its data, when they are of different releases."""

import json
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.processes import wait_for

pytestmark = pytest.mark.own_portal

RECORD = "from django.db.migrations.recorder import MigrationRecorder\nMigrationRecorder.Migration.objects"


@pytest.fixture(params=["sqlite", "postgresql"])
def either(request, portal):
    if request.param == "postgresql":
        portal.environment["MYPORTAL_DATABASE_URL"] = request.getfixturevalue("postgresql").new_database()
        portal.python("Milestone.objects.create(name='sample offered')")
    return portal


def unhealthy(portal):
    with pytest.raises(HTTPError, match="503") as refusal:
        urlopen(f"{portal.url}/health/")
    return json.load(refusal.value)


@pytest.mark.parametrize("program", ["server", "worker"])
def test_nothing_is_migrated_under_a_running_program(either, tmp_path, program):
    either.run("backup", tmp_path / "b.zip")
    running = either.serve("--no-worker") if program == "server" else either.start("worker")
    wait_for(lambda: "Ctrl-C" in either.log.read_text())
    # To the next command, the data and whoever has it open are now of an older release.
    either.run("migrate", "teach", "zero")
    assert "Stop that program" in either.run("restore", tmp_path / "b.zip", status=1).stderr
    assert "Stop that program" in either.run("extract", status=1).stderr
    assert list(either.home.glob("backups/*")) == []
    if program == "server":
        assert unhealthy(either)["database"] == "older"
    running.kill()
    running.wait()
    assert "Upgrading" in either.run("extract").stderr


def test_commands_started_together_upgrade_once(either):
    either.run("migrate", "teach", "zero")
    commands = [either.start("dictionary") for _ in range(3)]
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert len(list(either.home.glob("backups/*"))) == 1


def test_health_says_when_a_newer_release_has_migrated(portal):
    portal.serve("--no-worker")
    portal.python(f"{RECORD}.create(app='pages', name='9999_future')")
    health = unhealthy(portal)
    assert (health["database"], "newer release" in health["cause"]) == ("newer", True)
