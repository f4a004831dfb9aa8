import os
import time

import pytest
from django.db import OperationalError

from portal.collect import pages
from portal.collect.sources import argument_tasks, url_tasks
from portal.core.problems import ProblemError
from portal.jobs import parsers as parsing
from portal.jobs import queue
from portal.jobs.models import Job, Task
from portal.store.models import ThemeCounter
from tests.support import call_page, problem_of


def test_a_dead_workers_task_is_done_once_by_another(site, theme, work, time_is):
    job = queue.start_job(theme, Job.Kind.COLLECT, url_tasks([site.serve("/a/", call_page())]))
    (task,) = queue.claim("dead", 5, job)
    assert queue.claim("other", 5, job) == []
    time_is(2027, 1, 10, 12, 1)
    work()
    assert (theme.records.count(), queue.held(task).exists()) == (1, False)


def test_a_task_that_keeps_killing_its_worker_ends_as_failed(site, theme, work):
    job = queue.start_job(theme, Job.Kind.COLLECT, url_tasks([site.serve("/a/", call_page())]))
    job.tasks.filter(step="url").update(attempts=queue.MAX_ATTEMPTS)
    assert "interrupted again and again" in problem_of(work(job))


def test_a_page_that_hangs_or_crashes_its_parser_fails_alone(parsers, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(parsing, "SECONDS_A_PAGE", 0.2)
        with pytest.raises(ProblemError, match="which is the limit"):
            parsers.run(time.sleep, 60)
    with pytest.raises(ProblemError, match="died"):
        parsers.run(os._exit, 1)
    assert parsers.run(len, "next") == 4


def test_a_result_that_the_database_refuses_is_rolled_back_and_tried_again(site, collect, theme, monkeypatch):
    failures = [OperationalError("database or disk is full")]

    def fail_once(*_, **__):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(pages, "start_following", fail_once)
    job = collect(site.serve("/a/", call_page()))
    assert (job.tasks.get(step="url").attempts, theme.records.count(), ThemeCounter.objects.get().pages) == (2, 1, 1)


def test_cancelling_and_retrying(site, client, curator, theme, work):
    address = client.post("/add/", {"urls": f"{site.serve('/a/', call_page())}\n{site.url}/late/"}).url
    client.post(f"{address}cancel/")
    work()
    assert site.paths == []
    client.post(f"{address}retry/")
    work()
    assert "no such page" in client.get(address).text
    site.serve("/late/", call_page("LateConf 2027"))
    client.post(f"{address}retry/")
    work()
    assert (theme.records.count(), site.paths.count("/a/")) == (2, 1)


def test_a_server_never_reads_a_commands_files_and_lists_them_as_failed(theme, tmp_path, time_is):
    (tmp_path / "a.html").write_text(call_page())
    job = queue.start_job(theme, Job.Kind.COLLECT, argument_tasks([str(tmp_path)]))
    assert queue.claim("server", 5, None) == []
    time_is(2027, 1, 10, 13)
    queue.fail_orphans()
    assert job.tasks.get(step="file").state == Task.State.FAILED
