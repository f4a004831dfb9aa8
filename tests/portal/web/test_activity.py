import lxml.html
import pytest
from django.utils import translation

from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import Message
from portal.jobs.models import Job, Task
from portal.web.templatetags.explaining import explain, task_name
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


def test_every_result_of_a_long_import_can_be_reached(client, call, curator, theme):
    record = call(call_page())
    job = Job.objects.create(theme=theme, kind=Job.Kind.IMPORT, owner=curator, finished_at=clock.now())
    Task.objects.bulk_create(Task(job=job, record=record, state=Task.State.DONE) for _ in range(400))
    pages = [client.get(job.get_absolute_url(), {"page": number}) for number in range(1, 8)]
    assert len({task.pk for page in pages for task in page.context["results"]}) == 400
    assert "1 / 7" in pages[0].text
