import os
import shutil
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User
from django.utils import timezone, translation

from attrdict.themes import open_theme
from portal.accounts.users import curators
from portal.collect.intake.sources import url_tasks
from portal.collect.upkeep.freshness import check_theme
from portal.core import clock
from portal.fetch import stylesheets
from portal.jobs.models import Job
from portal.jobs.parsers import Parsers
from portal.jobs.queue import start_job
from portal.jobs.runner import Runner
from tests.processes import Portal, PostgreSQL
from tests.support import Site, stored_days


def need(available, what):
    """Skip where a tool is missing, but never in CI."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.fixture(autouse=True)
def _neutral_reader():
    yield
    translation.deactivate()
    timezone.deactivate()
    stylesheets._fetched.cache_clear()


@pytest.fixture(scope="session")
def parsers():
    with Parsers(2) as started:
        yield started


@pytest.fixture
def site():
    with Site() as started:
        yield started


@pytest.fixture
def time_is(monkeypatch):
    """Moves the portal's clock, which then runs on."""

    def move(*parts):
        shift = datetime(*parts, tzinfo=UTC) - datetime.now(UTC)
        monkeypatch.setattr(timezone, "now", lambda: datetime.now(UTC) + shift)
        return clock.now()

    return move


@pytest.fixture
def theme(transactional_db, time_is):
    time_is(2027, 1, 10, 12)
    return open_theme("cfp")


@pytest.fixture
def work(parsers, transactional_db):
    """Runs every open job to its end, and returns the one given."""

    def run(job=None):
        Runner(parsers).run(lambda: not Job.objects.filter(finished_at=None).exists())
        return job

    return run


@pytest.fixture
def collect(theme, work):
    def run(*urls, into=None):
        return work(start_job(into or theme, Job.Kind.COLLECT, url_tasks(urls)))

    return run


@pytest.fixture
def call(site, collect):
    """Serves a page in a folder of its own, collects it, and gives its record."""

    def run(html, folder=None, into=None):
        url = site.serve(f"/{folder or len(site.pages)}/", html)
        task = collect(url, into=into).tasks.first()
        assert task.record, task.problem
        return task.record

    return run


@pytest.fixture
def refresh(theme, work):
    return lambda: work(check_theme(theme, with_closed=True))


@pytest.fixture
def listed(theme):
    """The names of the listed records, each with its paper deadlines."""
    return lambda: {record.name: stored_days(record) for record in theme.records.filter(status="listed")}


@pytest.fixture
def curator(client, transactional_db):
    user = User.objects.create_user("curator", is_staff=True)
    user.groups.add(curators())
    client.force_login(user)
    return user


@pytest.fixture(scope="session")
def empty_home(tmp_path_factory):
    """A data folder that is set up, with the sample declined, to be copied."""
    portal = Portal(tmp_path_factory.mktemp("template") / "home")
    portal.python("Milestone.objects.create(name='sample offered')")
    portal.run("dictionary")
    return portal.home


@pytest.fixture
def portal(tmp_path, empty_home):
    with Portal(shutil.copytree(empty_home, tmp_path / "home")) as started:
        yield started


@pytest.fixture(scope="session")
def postgresql():
    need(PostgreSQL.programs(), "PostgreSQL")
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def chromium_path():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    need(path, "Chromium")
    return path


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"portal", "postgresql"} & set(item.fixturenames):
            item.add_marker("own_portal")
