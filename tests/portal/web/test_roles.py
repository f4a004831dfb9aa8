"""Every address of the URL table, against every role. A new view fails here until it is given its place."""

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from portal.accounts.models import Plan, SavedView
from portal.jobs.models import Task
from portal.store.models import Correction, Record
from portal.web.urls import urlpatterns
from tests.support import call_page

ANYONE = "sign_in sign_out welcome health news_feed view_feed plan_feed help help_file"
READERS = "home theme viewer merged similar frame compare"
MEMBERS = """filters review venues plans plan save_plan add_step revoke_plan delete_plan change_step pick add add_by_hand follow
confirm_sheet find_like check_now star answer_upload correct undo keep jobs job cancel_job retry_job watching save_view
delete_view revoke_view account choose_columns"""
CURATORS = """aside learn catalogues fetch_model new_theme save_details remove restore record_pages merge_records split copy
use_copy unmerge keep_apart accept add_label remove_sample mend_column second_reader second_reader_action
answer_suggestion"""
OWNER = "invite"
SECRETS = ("hush-note", "hush-person", "hush-plan", "hush-view", "Hush Removed", "hush-folder")
FORMATS = (
    "",
    "?format=json&state=all",
    "?format=csv&state=all",
    "?format=ics",
    "?format=atom",
    "?show=map",
    "?show=timeline",
)
PATTERNS = {each.name: each for each in urlpatterns if getattr(each, "name", None)}


@pytest.fixture
def lab(call, client, curator, settings):
    """A public portal with a noted, corrected, planned record and a removed one. Gives an address's maker."""
    User.objects.filter(pk=curator.pk).update(username="hush-person")
    record, removed = call(call_page()), call(call_page("Hush Removed 2027"))
    client.post(f"/records/{record.pk}/details/", {"notes": "hush-note", "in_charge": "hush-person"})
    client.post(f"/records/{record.pk}/correct/", {"attribute": "venue", "text": "Nara, Japan"})
    client.post(f"/records/{removed.pk}/remove/")
    filed = call(call_page("Filed 2027"))
    for rows in (filed.pages, Record.objects.filter(pk=filed.pk)):
        rows.update(source="/hush-folder/call.html")
    client.post("/plans/", {"record": record.pk, "like": "maps"})
    client.post("/watching/save/", {"path": "/themes/cfp/", "name": "hush-view"})
    Plan.objects.update(title="hush-plan")
    settings.PORTAL_URL, settings.PUBLIC_READING = "http://portal.lab.example", True
    task, plan = Task.objects.first(), Plan.objects.get()
    parts = {"theme": "cfp", "key": "venue", "token": "none", "kind": "ics", "task": task.pk, "job": task.job_id}
    parts |= {"plan": plan.pk, "step": plan.steps.get().pk, "view": SavedView.objects.get().pk}
    parts |= {"correction": Correction.objects.get().pk, "suggestion": 1, "name": "guide", "path": "pictures/home.png"}

    def address(name, of=record):
        own = parts | {"record": of.pk, "page": of.pages.get().pk, "copy": of.pages.get().snapshot_id}
        return reverse(name, kwargs={part: own[part] for part in PATTERNS[name].pattern.regex.groupindex})

    return address


def said(response):
    return b"".join(response.streaming_content).decode(errors="replace") if response.streaming else response.text


def admits(client, address):
    answers = client.get(address), client.post(address)
    return any(each.status_code not in (403, 405) and "/sign-in/" not in each.get("Location", "") for each in answers)


def test_every_address_has_its_place():
    assert sorted(f"{ANYONE} {READERS} {MEMBERS} {CURATORS} {OWNER}".split()) == sorted(PATTERNS)


def test_a_stranger_only_reads_and_sees_nothing_of_the_labs_own(lab, client):
    stranger, removed = Client(), Record.objects.get(status="removed")
    guarded = set(PATTERNS) - set(ANYONE.split())
    assert {name for name in guarded if admits(stranger, lab(name))} == set(READERS.split())
    addresses = {address for name in PATTERNS for address in (lab(name), lab(name, removed))}
    for address in addresses:
        for query in FORMATS:
            shown = said(stranger.get(address + query))
            assert [secret for secret in SECRETS if secret in shown] == [], address + query
    assert stranger.get("/?format=json&q=hush-note").json()["count"] == 0
    shown = "".join(said(client.get(address)) for address in (*addresses, "/?format=csv"))
    assert [secret for secret in SECRETS if secret not in shown] == []


def test_a_member_does_not_curate_nor_reach_anothers_plan_or_view(lab):
    member = Client()
    member.force_login(User.objects.create_user("member"))
    assert [name for name in CURATORS.split() if admits(member, lab(name))] == []
    assert member.get("/admin/attrdict/attribute/").url.startswith("/admin/login/")
    assert [name for name in MEMBERS.split() if not admits(member, lab(name))] == ["undo", "keep"]
    assert member.get(lab("plan")).status_code == 404
    plan = Plan.objects.get(title="hush-plan")
    assert (plan.steps.count(), SavedView.objects.filter(name="hush-view").count()) == (1, 1)
    assert Correction.objects.filter(undone_at=None).exists()


def test_a_curator_is_let_in_everywhere_but_invites_nobody(lab, client):
    addresses = {name: lab(name) for name in f"{READERS} {MEMBERS} {CURATORS}".split()}
    assert [name for name, address in addresses.items() if not admits(client, address)] == []
    assert not admits(client, lab(OWNER))
