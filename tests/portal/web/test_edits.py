"""Two people, or two tabs, at work on one thing."""

import threading

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client

from attrdict.editing import save_edited
from attrdict.models import Attribute
from portal.accounts.models import Plan, Profile
from portal.collect.identity.merging import merge_records
from portal.collect.upkeep.updating import rebuild
from portal.jobs import queue
from portal.jobs.models import Job, Task
from portal.store import rules
from portal.store.models import Record
from portal.teach.corrections import Said, correct
from tests.forms import OpenForm, at_once
from tests.processes import wait_for
from tests.support import call_page

CONFLICT = "Someone has changed this meanwhile"
LIST = "/admin/attrdict/attribute/"


@pytest.fixture
def record(call, curator):
    return call(call_page())


@pytest.mark.parametrize(
    ("model", "page", "field"),
    [
        (Record, "/pages/{}/", "notes"),
        (Plan, "/plans/{}/", "abstract"),
        (Attribute, LIST + "{}/change/", "names"),
        (User, "/admin/auth/user/{}/change/", "first_name"),
    ],
)
def test_a_conflict_shows_both_texts_and_saving_again_settles_it(record, client, model, page, field):
    User.objects.update(is_superuser=True)
    client.post("/plans/", {"record": record.pk})
    row = model.objects.filter(pk=model.objects.first().pk)
    first, second = (OpenForm(client, page.format(row.get().pk), field) for _ in range(2))
    first.send(**{field: "<b>Theirs"})
    again = OpenForm(client, second.send(**{field: "Mine"}), field)
    assert all(words in again.response.text for words in (CONFLICT, "&lt;b&gt;Theirs"))
    assert (again.values[field], getattr(row.get(), field)) == (["Mine"], "<b>Theirs")
    assert CONFLICT not in again.send().text
    assert getattr(row.get(), field) == "Mine"


def test_a_stale_form_writes_only_what_it_changed_and_may_be_sent_twice(record, client):
    first, second = (OpenForm(client, record.get_absolute_url(), "notes") for _ in range(2))
    first.send(notes="Kind\r\nreviewers")
    for _ in range(2):
        assert "Saved." in second.send(rank="A", tags="maps、 ours", in_charge="Aiko  B").text
    record.refresh_from_db()
    assert (record.notes, record.rank, record.tags) == ("Kind\r\nreviewers", "A", ["maps", "ours"])


def test_a_refused_form_keeps_what_was_typed(record, client):
    refused = OpenForm(client, record.get_absolute_url(), "notes").send(tags="x" * 61, notes="A long remark")
    assert OpenForm(client, refused, "notes").values["notes"] == ["A long remark"]


def test_a_stale_form_does_not_bring_a_wrong_mark_back(call, curator, client):
    record = call(call_page(extra="<p>The conference is cancelled."))
    first, second = (OpenForm(client, record.get_absolute_url(), "notes") for _ in range(2))
    first.send(denied_call_off=first.form.inputs["denied_call_off"].get("value"))
    third = OpenForm(client, second.send(rank="A"), "notes")
    assert Record.objects.get().called_off == ""
    third.send(denied_call_off=None)
    assert Record.objects.get().called_off == "cancelled"


def test_the_account_page_keeps_another_tabs_place(theme, curator, client):
    first, second = (OpenForm(client, "/account/", "place") for _ in range(2))
    first.send(action="profile", place="Kobe", email="a@lab.example")
    second.send(action="profile", zone="Asia/Tokyo")
    assert Profile.objects.values_list("place", "zone", "user__email").get() == ("Kobe", "Asia/Tokyo", "a@lab.example")


def test_what_is_sent_to_a_merged_record_reaches_the_one_that_was_kept_but_for_a_removal(record, call, client):
    other = call(call_page("GeoDays 2027"))
    form = OpenForm(client, other.get_absolute_url(), "notes")
    merge_records(record, other)
    form.send(notes="Ours")
    client.post(f"/records/{other.pk}/star/", {"starred": "yes"})
    client.post("/plans/", {"record": other.pk})
    assert "nothing was changed" in client.post(f"/records/{other.pk}/remove/", follow=True).text
    record.refresh_from_db()
    assert (record.notes, record.stars.count(), record.status) == ("Ours", 1, "listed")
    assert Plan.objects.get().steps.get().record == record


def test_a_removed_list_that_is_restored_twice_is_still_a_list(record, call, client):
    call(call_page("A row 2027")).pages.update(listed_on=record.pages.get())
    client.post(f"/records/{record.pk}/remove/")
    form = OpenForm(client, "/themes/cfp/aside/", "status")
    form.send(), form.send()
    assert Record.objects.get(pk=record.pk).status == "list"


def test_a_list_left_open_outlasts_a_rebuild_that_drops_and_reorders_its_rows(theme, curator, client):
    dropped = theme.attributes.create(key="gone", title="Gone", weight=9)
    edited = theme.attributes.create(key="hall", title="Hall", weight=8)
    form = OpenForm(client, LIST, "form-0-kind")
    dropped.delete()
    theme.attributes.filter(pk=edited.pk).update(kind="place", weight=-1)
    refused = form.send(_save="", **{"form-1-kind": "date"})
    again = OpenForm(client, refused, "form-0-kind")
    row = again.form.inputs["form-1-kind"].xpath("ancestor::tr")[0].text_content()
    assert all(words in row for words in ("Hall", CONFLICT, "place"))
    again.send(_save="")
    assert list(theme.attributes.filter(edited=True).values_list("key", "kind")) == [("hall", "date")]


@pytest.mark.parametrize("name", ["Venue", "paper DEADLINE", "論文締切"])
def test_a_new_attribute_with_a_name_in_use_is_refused(record, theme, client, name):
    count = theme.attributes.count()
    added = {"theme": theme.pk, "title": name, "kind": "text", "role": "any", "precedence": 1000}
    for address, data in (
        (f"/records/{record.pk}/correct/", {"new_title": name, "text": "Hall 3"}),
        (f"{LIST}add/", added),
    ):
        assert "There is already an attribute" in client.post(address, data, follow=True).text
    assert (theme.attributes.count(), record.corrections.count()) == (count, 0)


def test_only_the_same_request_finds_its_job_again(theme, curator, time_is):
    def ask(body):
        return queue.start_job(theme, Job.Kind.COLLECT, [Task(step="upload", body=body)], owner=curator)

    job = ask(b"one")
    time_is(2027, 1, 10, 13)
    assert ask(b"one") == job != ask(b"two")
    job.tasks.filter(step="upload").update(state=Task.State.DONE)
    assert ask(b"one") != job


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one lock")
@pytest.mark.parametrize("edit", ["notes", "attribute", "rebuild"])
def test_an_edit_that_waits_for_the_theme_holds_no_row(record, theme, client, edit):
    """Whoever has the theme's lock goes on to the record and the attribute, as a correction does."""
    venue, is_locked = theme.attributes.get(key="venue"), threading.Event()
    edits = {
        "notes": lambda: client.post(f"/records/{record.pk}/details/", {"notes": "Ours"}),
        "attribute": lambda: save_edited(venue),
        "rebuild": lambda: rebuild(theme),
    }

    @transaction.atomic
    def hold():
        rules.lock(theme)
        is_locked.set()
        with connection.cursor() as cursor:
            wait_for(lambda: cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
        save_edited(theme.attributes.get(key="venue"))
        correct(record, venue, Said("Hall 3"), author=None)

    at_once(hold, lambda: is_locked.wait() and edits[edit]())
    assert record.fields.get(attribute="venue").text == "Hall 3"


def test_deleting_a_user_shows_counts_and_no_names(record, curator, client):
    User.objects.update(is_superuser=True)
    member = Client()
    member.force_login(user := User.objects.create_user("aiko"))
    member.get(record.get_absolute_url())
    member.post(f"/records/{record.pk}/star/", {"starred": "yes"})
    member.post("/plans/", {"record": record.pk, "like": "Hush plan"})
    member.post("/watching/save/", {"path": "/themes/cfp/", "name": "Hush view"})
    selected = {"action": "delete_selected", "_selected_action": user.pk}
    for page in client.get(f"/admin/auth/user/{user.pk}/delete/"), client.post("/admin/auth/user/", selected):
        assert all(words in page.text for words in ("aiko", "Stars: 1", "Visits: 1", "Plans: 1", "Saved views: 1"))
        assert not any(words in page.text for words in ("Hush", "MapConf"))
