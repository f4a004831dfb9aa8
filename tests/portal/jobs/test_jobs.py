import os
import signal
import sqlite3
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from django.db import OperationalError, connection
from pebble import ProcessPool

from portal.collect import collecting
from portal.collect.intake.sources import argument_tasks, url_tasks
from portal.core.problems import ProblemError
from portal.jobs import background, handing, queue, registry
from portal.jobs import parsers as parsing
from portal.jobs.engine import THREADS
from portal.jobs.handing import hand_over, take_back_lost
from portal.jobs.models import Job, Task
from portal.jobs.runner import Runner
from portal.store.models import ThemeCounter
from tests.conftest import need
from tests.ordeal import Ordeal
from tests.processes import wait_for
from tests.support import Site, call_page, problem_of


@pytest.mark.parametrize("had_started", [False, True])
def test_a_dead_workers_task_is_done_once_by_another(site, theme, work, time_is, had_started):
    job = queue.start_job(theme, Job.Kind.COLLECT, url_tasks([site.serve("/a/", call_page())]))
    (handed,) = hand_over(job)
    task = queue.start(handed.task) if had_started else None
    take_back_lost(set)
    assert list(hand_over(job)) == []
    time_is(2027, 1, 10, 12, 1)
    work()
    assert (theme.records.count(), site.paths.count("/a/")) == (1, 1)
    assert not queue.start(handed.task)
    assert not (task and queue.held(task).exists())


def test_a_task_that_still_waits_in_the_engine_is_not_handed_over_again(site, theme, time_is):
    job = queue.start_job(theme, Job.Kind.COLLECT, url_tasks([site.url]))
    (handed,) = hand_over(job)
    time_is(2027, 1, 10, 13)
    take_back_lost(lambda: {handed.task})
    assert list(hand_over(job)) == []


def test_an_interrupted_task_never_fails_but_comes_more_seldom(site, theme, time_is):
    job, delays = queue.start_job(theme, Job.Kind.COLLECT, url_tasks([site.url])), []
    for minute in range(1, 10):
        (handed,) = hand_over(job)
        delays.append(handed.delay)
        queue.start(handed.task)
        time_is(2027, 1, 10, 12, minute)
        take_back_lost(set)
    assert (delays, problem_of(job)) == ([0] * 6 + [1, 4, 9], "")


def test_a_host_has_two_tasks_out_however_many_wait_and_only_small_jobs_are_quick(theme):
    urls = [f"https://{host}.example/{n}" for host in "ab" for n in range(150)]
    queue.start_job(theme, Job.Kind.IMPORT, url_tasks(urls))
    pasted = queue.start_job(theme, Job.Kind.COLLECT, url_tasks(["c.example"]))
    handed = [*hand_over(None), *hand_over(None)]
    hosts = [(Task.objects.get(pk=each.task).host, each.is_quick) for each in handed]
    assert hosts == [("c.example", True), *[("a.example", False)] * 2, *[("b.example", False)] * 2]
    assert handed[0].priority == pasted.pk > handed[1].priority


def test_a_pasted_address_does_not_wait_for_silent_servers_that_hold_every_bulk_thread(portal, site):
    released = threading.Event()

    def silent(_):
        released.wait(100)

    with ExitStack() as stack:
        stack.callback(released.set)
        slow = [stack.enter_context(Site()) for _ in range(THREADS)]
        ordeal = Ordeal(portal, site)
        ordeal.post(
            "/add/", urls="\n".join(each.serve(f"/{n}/", silent) for each in slow for n in range(2)), theme="cfp"
        )
        wait_for(lambda: sum(len(each.paths) for each in slow) == THREADS)
        ordeal.post("/add/", urls=site.serve("/a/", call_page()), theme="cfp")
        wait_for(lambda: "MapConf 2027" in ordeal.get("/?state=all"))
        assert sum(len(each.paths) for each in slow) == THREADS, "no bulk thread has come free"


def test_a_paced_hosts_tasks_start_once_each(site, collect, theme, monkeypatch):
    started, start = [], queue.start
    monkeypatch.setattr(queue, "start", lambda pk: started.append(pk) or start(pk))
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.1")
    job = queue.start_job(theme, Job.Kind.IMPORT, [Task(step="url", source=f"{site.url}/{n}") for n in range(30)])
    collect()
    assert len([pk for pk in started if job.tasks.filter(pk=pk, step="url").exists()]) == 30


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

    monkeypatch.setattr(collecting, "start_following", fail_once)
    collect(site.serve("/a/", call_page()))
    assert (site.paths.count("/a/"), theme.records.count(), ThemeCounter.objects.get().pages) == (2, 1, 1)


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
    assert list(hand_over(None)) == []
    time_is(2027, 1, 10, 13)
    queue.fail_orphans()
    assert job.tasks.get(step="file").state == Task.State.FAILED


def test_an_old_job_is_not_hidden_by_many_that_wait_for_one_host(theme):
    old = queue.start_job(theme, Job.Kind.COLLECT, url_tasks(["old.example"]))
    for n in range(60):
        queue.start_job(theme, Job.Kind.COLLECT, url_tasks([f"slow.example/{n}"]))
    assert old.tasks.first().pk in [each.task for each in hand_over(None)]


def test_jobs_that_wait_cost_no_query_each(theme, django_assert_num_queries):
    for n in range(20):
        queue.start_job(theme, Job.Kind.COLLECT, url_tasks([f"slow.example/{n}"]))
    list(hand_over(None))
    with django_assert_num_queries(2):
        assert list(hand_over(None)) == []


def test_a_pasted_address_does_not_wait_for_its_hosts_tasks_in_the_bulk_queue(theme):
    queue.start_job(theme, Job.Kind.CHECK, url_tasks([f"a.example/{n}" for n in range(5)]))
    assert len(list(hand_over(None))) == 2
    pasted = queue.start_job(theme, Job.Kind.COLLECT, url_tasks(["a.example/new"]))
    assert [each.task for each in hand_over(None)] == [pasted.tasks.first().pk]


@pytest.mark.parametrize("closing_state", [Task.State.WAITING, Task.State.DONE])
def test_a_retry_just_after_a_look_is_neither_overtaken_nor_left_in_a_finished_job(theme, monkeypatch, closing_state):
    job = queue.start_job(theme, Job.Kind.COLLECT, url_tasks(["a.example"]))
    queue.cancel(job)
    job.tasks.filter(stage=queue.LAST_STAGE).update(state=closing_state)
    look = handing._jobs_to_move
    monkeypatch.setattr(handing, "_jobs_to_move", lambda *arguments: (look(*arguments), queue.retry(job))[0])
    assert list(hand_over(None)) == []
    assert Job.objects.get().finished_at is None


def test_idle_seconds_grow_without_a_worker_even_as_jobs_come_but_not_while_a_host_is_waited_for(theme, time_is):
    queue.start_job(theme, Job.Kind.COLLECT, url_tasks(["a.example"]))
    time_is(2027, 1, 10, 12, 10)
    queue.start_job(theme, Job.Kind.COLLECT, url_tasks(["b.example"]))
    assert queue.idle_seconds() > 500
    task = queue.start(next(hand_over(None)).task)
    queue.mark_waiting(task, 600, None)
    time_is(2027, 1, 10, 12, 15)
    assert queue.idle_seconds() == 0
    time_is(2027, 1, 10, 13)
    assert queue.idle_seconds() > 500


def test_a_page_is_read_again_when_its_parser_is_stopped_from_outside(parsers, tmp_path):
    mark = tmp_path / "pid"
    code = f"import os, time\nif not os.path.exists({str(mark)!r}):\n"
    code += f"  open({str(mark)!r}, 'w').write(str(os.getpid())); time.sleep(20)"

    def stop():
        os.kill(int(wait_for(lambda: mark.exists() and mark.read_text())), signal.SIGTERM)

    threading.Thread(target=stop).start()
    assert list(parsers.each(exec, [(code, {})])) == [None]


def test_a_parser_that_dies_while_idle_is_replaced(parsers):
    os.kill(parsers.run(os.getpid), signal.SIGTERM)
    wait_for(lambda: not parsers._pool.active)
    assert parsers.run(len, "next") == 4


def test_a_page_does_not_fail_because_the_parsers_could_not_start(site, collect, theme, monkeypatch):
    failures, schedule = [EOFError()], ProcessPool.schedule

    def fail_once(*arguments, **options):
        if failures:
            raise failures.pop()
        return schedule(*arguments, **options)

    monkeypatch.setattr(ProcessPool, "schedule", fail_once)
    collect(site.serve("/a/", call_page()))
    assert (failures, theme.records.count()) == ([], 1)


def test_ctrl_c_as_a_transaction_begins_leaves_the_job_to_be_cancelled(theme, parsers):
    def interrupt():
        connection.cursor().execute("BEGIN")
        raise KeyboardInterrupt

    job = queue.start_job(theme, Job.Kind.COLLECT, [])
    with pytest.raises(KeyboardInterrupt):
        Runner(parsers, only=job).run(interrupt)
    queue.cancel(job)
    assert Job.objects.get().cancelled


def test_the_chores_go_on_after_the_database_was_away(theme, monkeypatch):
    failures, stopping = [OperationalError("away")], threading.Event()

    def fail_once():
        if failures:
            raise failures.pop()

    monkeypatch.setattr(queue, "fail_orphans", fail_once)
    monkeypatch.setattr(registry, "chores", [stopping.set])
    monkeypatch.setattr(background, "_CHORE_SECONDS", 0)
    background._do_chores(stopping)
    assert failures == []


def test_a_damaged_queue_is_mended_at_the_start_and_while_serving(portal, site):
    (portal.home / "queue.sqlite3").write_bytes(b"damaged" * 5000)
    ordeal = Ordeal(portal, site)
    for name in ("FirstConf 2027", "SecondConf 2027"):
        ordeal.post("/add/", urls=site.serve(f"/{name[:5]}/", call_page(name)), theme="cfp")
        ordeal.wait_for_jobs()
        assert name in ordeal.get("/?state=all")
        with closing(sqlite3.connect(portal.home / "queue.sqlite3", timeout=30)) as direct:
            direct.execute("DROP TABLE task")


def test_an_idle_worker_ends_its_threads_and_parsers_and_starts_them_again(portal, site):
    process = portal.start("worker")
    children = Path(f"/proc/{process.pid}/task")
    need(children.exists(), "/proc")
    queue = "from portal.collect.intake.sources import url_tasks\nfrom portal.jobs.queue import start_job\n"
    for name in ("MapConf", "GeoDays"):
        url = site.serve(f"/{name}/", call_page(f"{name} 2027"))
        portal.python(f"{queue}start_job(Theme.objects.get(), 'collect', url_tasks([{url!r}]))")
        wait_for(lambda: len(list(children.iterdir())) > 30)
        wait_for(lambda: len(list(children.iterdir())) < 8)
    assert [record["name"] for record in portal.lines("extract")] == ["MapConf 2027", "GeoDays 2027"]
