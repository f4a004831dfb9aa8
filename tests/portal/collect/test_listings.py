import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.accounts.models import Notice, Star
from portal.jobs.models import Job
from portal.store.models import Record
from tests.support import call_page, document_of, meeting_page, stored_days

ROWS = {
    60: ("2027年3月4日(木)", "那覇市", "2027年1月19日"),
    61: ("2027年4月8日(木)", "大阪市", "2027年2月18日"),
    62: ("2027年6月3日(木)", "函館市", "2027年4月15日"),
    63: ("2027年9月9日(木)", "松江市", "2027年7月15日"),
}


def schedule(numbers=(60, 61, 62), links=None, **due):
    def row(number):
        held, town, deadline = ROWS[number]
        name = f"<a href='{links[number]}'>第{number}回</a>" if number in (links or {}) else f"第{number}回"
        return f"<tr><td>{name}<td>{held}<td>{town}<td>{due.get(f'n{number}', deadline)}"

    return (
        "<meta charset=utf-8><title>地図研究会 開催予定</title><h1>地図研究会 開催予定</h1>"
        f"<table><tr><th>回<th>開催日<th>開催地<th>原稿締切{''.join(map(row, numbers))}</table>"
    )


def meetings(theme):
    listed = theme.records.filter(status="listed")
    return {next(n for n in ROWS if f"第{n}回" in record.name): record for record in listed}


def test_each_row_is_a_record_and_the_list_is_none(theme, site, collect):
    url = site.serve("/plan/", schedule())
    for _ in range(2):
        collect(url)
        found = meetings(theme)
        assert theme.records.count() == 4
    assert {n: stored_days(record) for n, record in found.items()} == {
        60: ["2027-01-19"],
        61: ["2027-02-18"],
        62: ["2027-04-15"],
    }
    assert found[61].source.startswith(f"{url}#")
    assert found[61].fields.get(attribute="paper_deadline").label == "原稿締切"
    assert not theme.records.get(status="list").fields.exists()


def test_rows_keep_their_records_as_the_list_changes(theme, site, collect, refresh, curator):
    collect(site.serve("/plan/", schedule()))
    before = meetings(theme)
    Star.objects.create(user=curator, record=before[61])
    site.serve("/plan/", schedule((63, 62, 61, 60), n61="2027年2月25日"))
    refresh()
    after = meetings(theme)
    assert {n: (after[n].pk, after[n].source) for n in before} == {n: (r.pk, r.source) for n, r in before.items()}
    assert (stored_days(after[61]), stored_days(after[63])) == (["2027-02-25"], ["2027-07-15"])
    assert [change.cause for change in after[61].changes.all()] == ["source"]
    assert [notice.record for notice in Notice.objects.all()] == [after[61]]


def test_a_dropped_row_keeps_its_values_and_says_so_until_it_is_back(theme, site, collect, refresh):
    collect(site.serve("/plan/", schedule()))
    site.serve("/plan/", schedule((60, 62, 63)))
    refresh()
    dropped = meetings(theme)[61]
    assert (stored_days(dropped), dropped.problem.code.name) == (["2027-02-18"], "ROW_GONE")
    site.serve("/plan/", schedule())
    refresh()
    assert meetings(theme)[61].problem is None


def test_the_last_row_of_a_list_is_still_checked(theme, site, collect, refresh):
    collect(site.serve("/plan/", schedule()))
    site.serve("/plan/", schedule((62,), n62="2027年4月22日"))
    refresh()
    assert stored_days(meetings(theme)[62]) == ["2027-04-22"]


@pytest.mark.parametrize(("day", "shown"), [("2027年3月22日", "2027-03-22"), ("2027年2月1日", "2027-03-08")])
def test_a_row_overrules_its_own_page_only_by_an_extension(theme, site, collect, refresh, day, shown):
    links = {61: site.serve("/61/", meeting_page(61, 3).replace("4月20日", "4月8日"))}
    collect(site.serve("/plan/", schedule(links=links)))
    site.serve("/plan/", schedule(links=links, n61=day))
    refresh()
    assert stored_days(meetings(theme)[61]) == [shown]


def test_a_removed_list_comes_back_as_a_list(theme, site, collect, client, curator):
    collect(site.serve("/plan/", schedule()))
    listing = theme.records.get(status="list")
    for action in ("remove", "restore"):
        client.post(f"/records/{listing.pk}/{action}/")
    assert (theme.records.get(status="list"), set(meetings(theme))) == (listing, {60, 61, 62})


def test_another_page_in_the_lists_place_changes_no_row(theme, site, collect, refresh):
    collect(site.serve("/plan/", schedule()))
    site.serve("/plan/", call_page())
    refresh()
    assert set(meetings(theme)) == {60, 61, 62}
    assert theme.records.get(status="list").problem.code.name == "ROWS_GONE"


@pytest.mark.parametrize("is_page_first", [False, True])
def test_a_rows_own_page_joins_it_and_outranks_it(theme, site, collect, is_page_first):
    own = site.serve("/61/", meeting_page(61, 3).replace("4月20日", "4月8日"))
    if is_page_first:
        collect(own)
    collect(site.serve("/plan/", schedule(links={61: own})))
    record = meetings(theme)[61]
    assert theme.records.filter(status="listed").count() == 3
    assert (record.source, record.pages.count(), stored_days(record)) == (own, 2, ["2027-03-08"])


def test_a_removed_row_stays_removed(theme, site, collect, client, curator):
    url = site.serve("/plan/", schedule())
    collect(url)
    client.post(f"/records/{meetings(theme)[60].pk}/remove/")
    site.serve("/plan/", schedule(n60="2027年1月26日"))
    collect(url)
    assert set(meetings(theme)) == {61, 62}


def test_a_curator_says_that_a_list_is_one_call(theme, site, collect, client, curator, work, refresh):
    collect(site.serve("/plan/", schedule()))
    listing = theme.records.get(status="list")
    assert "第61回" in client.get(listing.get_absolute_url()).text
    client.post(f"/records/{listing.pk}/restore/")
    work()
    refresh()
    assert list(theme.records.filter(status="listed")) == [listing]


def test_meetings_of_one_name_are_told_apart_by_their_dates(theme, work, client, curator):
    def send(*months):
        rows = "".join(f"Map Seminar,2027-{month:02}-12,Kobe\n" for month in months)
        upload(client, work, "seminars.csv", f"Name,Date,Venue\n{rows}".encode())
        return {stored_days(record, "event_dates")[0]: record.pk for record in theme.records.filter(status="listed")}

    first, second = send(3, 4, 5), send(4, 5, 6)
    assert len(second) == 4
    assert first.items() <= second.items()


def test_picked_rows_become_records_and_are_checked(theme, site, call, client, curator, work, refresh):
    def cards(due):
        return "<title>Notes</title><h1>Notes</h1>" + "".join(
            f"<div class=c><h4>{name}</h4><p>Paper deadline: {day} 2027</p></div>"
            for name, day in (("Tides and ports", "3 March"), ("Maps of rivers", due))
        )

    page = call(cards("9 April"), "notes").pages.get()
    node = next(node for node in document_of(cards("9 April")).nodes if node.tag == "h4")
    picks = json.dumps([{"wanted": [node.id], "unwanted": []}])
    for _ in range(2):
        client.post(f"/frames/{page.pk}/pick/", {"do": "records", "snapshot": page.snapshot_id, "picks": picks})
        work()
    site.serve("/notes/", cards("16 April"))
    refresh()
    listed = {record.name: stored_days(record) for record in theme.records.filter(status="listed")}
    assert listed == {"Tides and ports": ["2027-03-03"], "Maps of rivers": ["2027-04-16"]}


def upload(client, work, name, body):
    client.post("/add/", {"files": SimpleUploadedFile(name, body)})
    job = work(Job.objects.first())
    for task in job.tasks.filter(state="asking"):
        client.post(f"/tasks/{task.pk}/confirm/")
    return work(job)


SHEET = "名称,締切,会場,URL\n第5回 地図学会,2027/3/1,金沢市,{url}\n潮汐シンポジウム2027,2027/4/2,函館市,\n,2027/5/5,,\n"


def test_a_sheet_is_previewed_before_it_makes_records(theme, work, client, curator, listed):
    client.post("/add/", {"files": SimpleUploadedFile("calls.csv", SHEET.format(url="").encode("cp932"))})
    job = work(Job.objects.first())
    shown = client.get(job.get_absolute_url()).text
    assert not Record.objects.exists()
    assert all(
        words in shown for words in ("締切 → Paper deadline", "潮汐シンポジウム2027", "2 Apr 2027", "Add these (2)")
    )
    for _ in range(2):
        client.post(f"/tasks/{job.tasks.first().pk}/confirm/")
        work()
    assert listed() == {"第5回 地図学会": ["2027-03-01"], "潮汐シンポジウム2027": ["2027-04-02"]}
    assert [task.problem.code.name for task in job.tasks.filter(state="failed")] == ["ROW_HAS_NO_NAME"]


def test_an_edited_sheet_updates_its_records(theme, work, client, curator, listed):
    upload(client, work, "calls.csv", SHEET.format(url="").encode())
    upload(client, work, "calls.csv", SHEET.format(url="").replace("3/1", "2/20").encode())
    assert listed() == {"第5回 地図学会": ["2027-02-20"], "潮汐シンポジウム2027": ["2027-04-02"]}


def test_a_sheet_of_only_addresses_is_a_list_of_addresses(site, work, client, curator, listed):
    upload(client, work, "calls.csv", f"Name,URL\nMaps,{site.serve('/a/', call_page())}\n".encode())
    assert listed() == {"MapConf 2027": ["2027-03-05"]}


@pytest.mark.parametrize(
    ("name", "is_renamed"),
    [("Speech Workshop 2027", False), ("Tide and Port Workshop 2027", True), ("Tyde Workshop 2027", True)],
)
def test_another_meeting_on_the_same_days_takes_no_rows_record(work, client, curator, listed, name, is_renamed):
    for each in ("Tide Workshop 2027", name):
        upload(client, work, "calls.csv", f"Name,Deadline,Date,Venue\n{each},2027-03-09,2027-06-01,Nara\n".encode())
    assert set(listed()) == ({name} if is_renamed else {name, "Tide Workshop 2027"})
