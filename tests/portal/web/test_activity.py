import re
from datetime import date

import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation

from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import Message
from portal.jobs.models import Job, Task
from portal.store.models import Record
from portal.web.templatetags.explaining import explain, task_name
from tests.catalogues import ccf_series, yaml_of
from tests.support import call_page

# Only the command line can meet it.
OF_COMMANDS = {Problem.DAMAGED_BACKUP}


@pytest.fixture
def job(theme, curator):
    return Job.objects.create(theme=theme, kind=Job.Kind.IMPORT, owner=curator, finished_at=clock.now())


def test_no_problem_leads_with_a_settings_name_or_a_raw_error():
    technical = {code for code in Problem if "MYPORTAL_" in code.value or "%(cause)s" in code.value}
    assert {code for code in technical if not explain(Message.of(code))["plainly"]} == OF_COMMANDS


def test_looking_for_links_is_named_in_both_languages():
    for language, words in {"en": "Looking for links to follow", "ja": "たどるリンクの探索"}.items():
        with translation.override(language):
            assert task_name(Task(step="sift")) == words


def test_a_failed_download_is_told_plainly_with_its_cause_folded_away(client, job):
    problem = Message.of(Problem.MODEL_DOWNLOAD_FAILED, cause="ConnectError")
    job.tasks.create(step="download model", source="maker/model", state=Task.State.FAILED, problem=problem)
    page = lxml.html.fromstring(client.get(job.get_absolute_url()).text)
    assert "Downloading the language model" in page.text_content()
    assert [each.tag for each in page.xpath("//*[text()[contains(., 'ConnectError')]]")] == ["details"]


def summary(client, job):
    page = lxml.html.fromstring(client.get(job.get_absolute_url(), {"stay": ""}).text)
    return [each.text for each in page.xpath("//p[@role='status']/span")]


def test_every_result_of_a_long_import_can_be_reached(client, theme, job):
    records = Record.objects.bulk_create(Record(theme=theme, name=f"Call {number}") for number in range(400))
    Task.objects.bulk_create(Task(job=job, record=record, state=Task.State.DONE) for record in records)
    pages = [client.get(job.get_absolute_url(), {"page": number}).text for number in range(1, 8)]
    assert len({name for page in pages for name in re.findall(r">Call \d+<", page)}) == 400
    assert "1 / 7" in pages[0]


def test_a_job_counts_calls_as_new_updated_or_already_here_and_not_their_pages(client, curator, site, collect, refresh):
    home = site.serve("/tides/", "<title>Tides 2027</title><h1>Tides 2027</h1><a href=cfp.html>Call for papers</a>")
    site.serve("/tides/cfp.html", call_page("Tides 2027"))
    maps = site.serve("/maps/", call_page())
    first = collect(home, maps)
    assert first.tasks.filter(state="done", record__isnull=False).count() > 2
    assert summary(client, first) == ["done", "New: 2"]
    assert summary(client, collect(maps, site.serve("/roads/", call_page("Roads 2027")))) == [
        "done",
        "New: 1",
        "Already here: 1",
    ]
    site.serve("/maps/", call_page(due="19 March 2027"))
    check = refresh()
    site.serve("/maps/", call_page(due="26 March 2027"))
    refresh()
    assert summary(client, check) == ["done", "Updated: 1", "Unchanged: 2"]
    assert "Already here: 1" in client.get("/jobs/").text


def test_pasting_a_stored_address_says_that_it_is_already_here(client, curator, site, collect):
    url = site.serve("/maps/", call_page())
    shown = [client.get(collect(url).get_absolute_url(), follow=True).text for _ in range(2)]
    assert ["This call was already here." in each for each in shown] == [False, True]


def test_the_portals_routine_readings_are_listed_only_if_they_failed(client, curator, theme):
    quiet, failed, asked = (
        Job.objects.create(theme=theme, kind=kind, owner=owner)
        for kind, owner in ((Job.Kind.MEANING, None), (Job.Kind.READ, None), (Job.Kind.MEANING, curator))
    )
    failed.tasks.create(state=Task.State.FAILED, problem=Message.of(Problem.READER_NO_ANSWER))
    listed = client.get("/jobs/").text
    assert [f"{each.get_absolute_url()}?stay" in listed for each in (quiet, failed, asked)] == [False, True, True]


def test_failures_are_grouped_by_cause_whatever_their_host(client, job):
    problems = [Message.of(Problem.SCAN), *(Message.of(Problem.UNKNOWN_HOST, host=f"{n}.example") for n in range(7))]
    Task.objects.bulk_create(Task(job=job, step="url", state=Task.State.FAILED, problem=each) for each in problems)
    page = lxml.html.fromstring(client.get(job.get_absolute_url()).text)
    groups = [(each.text[:21], each.findtext("span")) for each in page.xpath("//details[@class='cause']/summary")]
    assert groups == [("No server is called …", "7"), ("This file is a scan: ", "1")]
    assert "No server is called 6.example" in page.text_content()


def test_a_catalogue_whose_sites_are_away_is_no_failure(client, curator, site, work):
    series = [ccf_series(title, {2027: date(2027, 3, 1)}, site=site.url) for title in ("MAPS", "TIDES")]
    client.post("/add/", {"files": SimpleUploadedFile("all.yml", yaml_of(*series))})
    job = work(Job.objects.get(owner=curator))
    assert summary(client, job) == ["done", "New: 2", "Links not read: 2"]
    client.post(f"/records/{Record.objects.first().pk}/check/")
    assert summary(client, work(Job.objects.get(kind=Job.Kind.CHECK))) == ["1 failed"]


def test_a_retried_job_takes_no_credit_for_a_correction(client, curator, site, collect, work):
    url = site.serve("/maps/", call_page())
    collect(url)
    job = collect(url, site.serve("/gone/", "", status=404))
    client.post(f"/records/{Record.objects.get().pk}/correct/", {"attribute": "paper_deadline", "text": "9 March 2027"})
    client.post(f"/jobs/{job.pk}/retry/")
    work()
    assert "Already here: 1" in summary(client, job)
