"""What a sheet's preview says, and what becomes of it."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.jobs.models import Task

SHEET = "Name,Deadline\nMapConf 2027,5 March 2027\nRouteFest 2027,7 April 2027\n"


@pytest.fixture
def preview(client, curator, theme, work):
    def send(text):
        client.post("/add/", {"files": SimpleUploadedFile("calls.csv", text.encode())})
        work()
        return Task.objects.get(state=Task.State.ASKING)

    return send


def test_a_discarded_sheet_is_gone_for_good(preview, client, work, theme):
    task = preview(SHEET)
    for answer in ({"discard": ""}, {"discard": ""}, {}):
        page = client.post(f"/tasks/{task.pk}/confirm/", answer, follow=True)
        work()
    task.refresh_from_db()
    assert not (theme.records.exists() or task.body)
    assert "MapConf" not in page.text
    assert "Retry" not in page.text


def test_a_second_copy_says_which_rows_change(preview, client, work):
    client.post(f"/tasks/{preview(SHEET).pk}/confirm/")
    work()
    task = preview(SHEET.replace("7 April", "14 April") + "AtlasDays 2027,3 May 2027")
    page = client.get(task.job.get_absolute_url()).text
    assert "Rows changed: 1; new: 1; the same: 1." in page
    assert 'RouteFest 2027 <span class="pill why">changed row' in page
    assert 'AtlasDays 2027 <span class="pill open">new row' in page
