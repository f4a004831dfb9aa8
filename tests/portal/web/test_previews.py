"""What a sheet's preview says, and what becomes of it."""

import subprocess

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from attrdict.themes import load_starter, open_theme
from portal.collect.intake.sources import argument_tasks
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from tests.peers import program
from tests.support import call_page

SHEET = "Name,Deadline\nMapConf 2027,5 March 2027\nRouteFest 2027,7 April 2027\n"


@pytest.fixture
def preview(client, curator, theme, work):
    def send(text, name="calls.csv"):
        body = text.encode() if isinstance(text, str) else text
        client.post("/add/", {"files": SimpleUploadedFile(name, body)})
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


HEAD = "Name,Deadline,Dates,Venue,Notes\n"
MAPS = "MapConf 2027,5 March 2027,14-16 October 2027,Kobe,\n"
ROUTES = "RouteFest 2027,7 April 2027,,Lyon,ask Kim\n"
ATLAS = "AtlasDays 2027,3 May 2027,,,\n"
MOVED = "Name,Venue,Notes,Dates,Deadline\nMapConf 2027,Kobe,,14-16 October 2027,2027-03-05\n"
BY_DEADLINE = """名称,種別,締切,会場
第3回 地図研究会,発表申込,2027/3/1,金沢市
第3回 地図研究会,原稿,2027/3/8,金沢市
測量シンポジウム2027,発表申込,2027/4/1,松山市
,原稿,2027/4/20,
"""
BAD = ",9 June 2027,,Paris,\nOddConf 2027,31 February 2027,TBD,,\nBare 2027,,,,\nTotal,,,,\n"


def as_workbook(text, folder):
    (folder / "saved.csv").write_text(text)
    own = f"-env:UserInstallation={(folder / 'office').as_uri()}"
    subprocess.run([program("soffice"), own, "--headless", "--convert-to", "xlsx", "saved.csv"], cwd=folder, check=True)
    return (folder / "saved.xlsx").read_bytes()


@pytest.fixture
def agreed(preview, client, theme, work, tmp_path):
    """Sends a sheet, and gives its preview's marks once confirming, and `import` in a twin theme, agree with it."""
    twin = open_theme("twin")
    load_starter(twin, "cfp")

    def calls(theme):
        def cell(field):
            return field.attribute, field.text, field.value and field.value.to_json()

        listed = theme.records.filter(status="listed")
        return sorted(((each.name, sorted(map(cell, each.fields.all()), key=str)) for each in listed), key=str)

    def send(text, name="calls.csv"):
        body = as_workbook(text, tmp_path) if name.endswith(".xlsx") else text.encode()
        before = calls(theme), theme.pages.count()
        task = preview(body, name)
        assert (calls(theme), theme.pages.count()) == before
        shown = task.options["shown"]
        client.post(f"/tasks/{task.pk}/confirm/")
        (tmp_path / name).write_bytes(body)
        work(start_job(twin, Job.Kind.IMPORT, argument_tasks([str(tmp_path / name)], as_lists=True)))
        assert calls(twin) == calls(theme)
        assert shown["count"] == task.job.tasks.filter(step="row").count()
        stored, marks = dict(calls(theme)), {}
        for (call, cells), mark in zip(shown["rows"], shown["marks"], strict=True):
            told = [(key, c["text"], c["value"]) for key, cs in zip(shown["keys"], cells, strict=True) for c in cs]
            fields = [each for each in stored.get(call, []) if mark != "known" or each[0] in shown["keys"]]
            assert (call in stored, sorted(told, key=str)) == (mark != "removed", fields)
            marks[call.split()[0]] = mark
        return marks

    send.twin = twin
    return send


def test_a_workbook_that_is_edited_and_renamed_gives_what_its_preview_shows(agreed, theme):
    assert agreed(HEAD + MAPS + ROUTES, "calls.xlsx") == {"MapConf": "", "RouteFest": ""}
    marks = agreed(HEAD + ROUTES.replace("7 April", "14 May") + MAPS + ATLAS, "calls (1).xlsx")
    assert marks == {"RouteFest": "changed", "AtlasDays": "new", "MapConf": ""}
    assert theme.records.filter(status="listed").count() == 3


def test_the_preview_shows_the_value_that_an_emptied_cell_leaves(agreed):
    agreed(HEAD + MAPS + ROUTES)
    assert agreed(HEAD + MAPS + ROUTES.replace("7 April 2027", "")) == {"RouteFest": "changed", "MapConf": ""}


def test_moved_columns_and_another_date_format_change_no_row(agreed):
    agreed(HEAD + MAPS + ROUTES)
    assert agreed(MOVED + "RouteFest 2027,Lyon,ask Lee,,2027-04-07") == {"RouteFest": "changed", "MapConf": ""}


def test_the_preview_shows_each_deadline_of_a_meeting_on_several_rows(agreed):
    assert list(agreed(BY_DEADLINE)) == ["第3回", "測量シンポジウム2027"]


def test_bad_rows_give_what_the_preview_shows(agreed):
    assert list(agreed(HEAD + MAPS + MAPS + BAD)) == ["MapConf", "OddConf", "Bare"]


def test_the_preview_says_that_a_row_joins_a_stored_call_whose_page_outranks_it(agreed, call):
    for into in (None, agreed.twin):
        call(call_page(), folder="maps", into=into)
    assert agreed(HEAD + MAPS.replace("5 March", "12 March") + ROUTES) == {"MapConf": "known", "RouteFest": ""}


def test_the_preview_says_that_a_removed_call_stays_removed(agreed, theme):
    agreed(HEAD + MAPS + ROUTES)
    theme.records.model.objects.filter(name="RouteFest 2027").update(status="removed")
    assert agreed(HEAD + MAPS + ROUTES) == {"MapConf": "", "RouteFest": "removed"}


def test_a_day_that_does_not_exist_is_not_shown_as_if_it_were_read(preview, client):
    page = client.get(preview(SHEET.replace("7 April", "31 April")).job.get_absolute_url()).text
    assert page.count("not read as a date") == page.count('31 April 2027<span class="note">not read as a date') == 1
