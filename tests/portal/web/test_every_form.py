"""Finds every form by following links, and sends each twice, twice at once, and from a page that has gone stale."""

import inspect
import json
import re
import uuid
from collections import Counter
from dataclasses import dataclass
from functools import partial
from urllib.parse import urljoin, urlsplit

import lxml.html
import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import Resolver404, resolve

from attrdict.editing import save_edited
from attrdict.models import Attribute, Theme
from portal.accounts.users import new_link_path
from portal.collect.intake.sources import url_tasks
from portal.core.codes import Problem
from portal.core.problems import Message
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.meaning import language_model
from portal.second_reader.jobs import saved_reader
from portal.second_reader.models import Answer, Suggestion
from portal.store.models import Correction, Feed, Record, ThemeCounter
from portal.teach.models import GrownValue
from portal.web.urls import urlpatterns
from tests.forms import at_once, forms_in, values_of
from tests.support import call_page, document_of, home_page

FIRST_PAGE = call_page(notice="1 April 2027", extra="<p>Curtain falls: 9 April<p><a href=/one/>One</a>")
LINK = next(node for node in document_of(FIRST_PAGE).nodes if node.tag == "a")
# What is typed into an empty box. Any other gets a word if it is required.
TYPED = {
    "urls": "http://127.0.0.1:9/call/",
    "like": "Maps of rivers",
    "text": "19 March 2027",
    "picks": json.dumps([{"wanted": [LINK.id], "unwanted": []}]),
    **dict.fromkeys(("password1", "password2", "new_password1", "new_password2"), "a long pass phrase"),
}
UNCOMPARED_TABLES = {"django_session", "django_admin_log", "lab_signinattempt", "pages_tally"}
UNCOMPARED_COLUMNS = re.compile("id|.*token|digest|revision|password|last_login")


@dataclass
class Submission:
    name: str
    form: lxml.html.FormElement
    address: str
    data: dict

    def sender(self, **changes):
        """Signs in now, and sends when it is called."""
        client = Client()
        client.force_login(User.objects.get(username="curator"))
        files = self.form.xpath(".//input[@type='file'][@required]/@name")
        data = self.data | {name: SimpleUploadedFile("a.csv", b"key,names\nnew,New") for name in files} | changes
        return partial(client.post, self.address, data)

    def send(self, **changes):
        return self.sender(**changes)()

    def edits(self):
        """A change to each of its fields, and of rows that are alike, to the first."""
        edits = {}
        for box in self.form.xpath(".//textarea | .//select | .//input[not(@type='hidden' or @type='submit')][@name]"):
            now = self.data.get(box.name, [])
            if box.tag == "select":
                value = [option for option in box.value_options if option not in now][-1:]
            elif box.get("type") == "checkbox":
                value = list({*now} ^ {box.get("value", "on")})
            else:
                value = ["".join(now) + "2"]
            edits.setdefault(re.sub(r"\d+", "", box.name), {box.name: value})
        # An admin's action is an order, not an edit.
        return [edit for name, edit in edits.items() if name not in ("action", "_selected_action")]


class Database:
    """Every row, to compare and to go back to."""

    def __init__(self):
        self.tables = connection.introspection.table_names()
        self.saved = self.read()

    def read(self):
        with connection.cursor() as cursor:
            return {table: self._rows(cursor, table) for table in self.tables}

    def state(self):
        """Without what differs harmlessly: ids, secrets, and exactly when something happened."""
        return Counter(
            (
                table,
                *(
                    (name, bool(value) if name.endswith("_at") else value)
                    for name, value in row.items()
                    if not UNCOMPARED_COLUMNS.fullmatch(name)
                ),
            )
            for table, rows in self.read().items()
            for row in rows
            if table not in UNCOMPARED_TABLES
        )

    def counts(self):
        return Counter(table for table, *_ in self.state().elements())

    @transaction.atomic
    def restore(self):
        with connection.cursor() as cursor:
            for table, rows in self.saved.items():
                if self._rows(cursor, table) != rows:
                    cursor.execute(f"DELETE FROM {table}")
                    marks = ", ".join(["%s"] * len(rows[0])) if rows else ""
                    if rows:
                        cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", [[*row.values()] for row in rows])
        # What was cached of the later rows must go.
        for counter in ThemeCounter.objects.all():
            ThemeCounter.objects.filter(pk=counter.pk).update(token=uuid.uuid4())

    def _rows(self, cursor, table):
        cursor.execute(f"SELECT * FROM {table} ORDER BY 1")
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


@pytest.fixture
def lab(site, call, client, curator, theme, work, refresh, settings, monkeypatch, tmp_path):
    """A portal in which every form has a reason to appear. Gives the pages that no link leads to."""
    User.objects.filter(pk=curator.pk).update(is_superuser=True)
    member = Client()
    member.force_login(User.objects.create_user("aiko"))
    record = call(FIRST_PAGE.replace("5 March", "1 March"), "m")
    site.serve("/geo/cfp.html", call_page("GeoDays 2027", "1 September 2027", held="3 December 2027"))
    other = call(home_page(("cfp.html", "Call for papers"), name="GeoDays 2027"), "geo")
    client.post(f"/records/{call(call_page('Removed 2027')).pk}/remove/")
    client.post(f"/records/{other.pk}/merge/", {"other": call(call_page("Merged 2027", "2 July 2027")).pk})
    Record.objects.filter(pk=other.pk).update(maybe_same=record)
    client.post(f"/records/{record.pk}/star/", {"starred": "yes"})
    client.post(f"/records/{record.pk}/details/", {"notes": "Two\nlines", "tags": "maps, ours"})
    pointed = {"attribute": "paper_deadline", "text": "9 April", "page": record.pages.get().pk, "pointed": "1"}
    client.post(f"/records/{record.pk}/correct/", pointed)
    member.post(f"/records/{record.pk}/correct/", {"attribute": "paper_deadline", "text": "2 March 2027"})
    site.serve("/m/", FIRST_PAGE)
    refresh()
    Correction.objects.filter(is_proposal=False).update(label="Curtain falls")
    call(call_page("MapConf 2026", "6 March 2026", held="14 October 2026"))
    client.post("/plans/", {"record": record.pk, "like": "Maps and routes"})
    client.post("/watching/save/", {"path": "/themes/cfp/", "query": "state=all", "name": "Mine"})
    for name, body, url in [
        ("calls.csv", "Name,Paper deadline\nTides 2027,2027-04-02\nPorts 2027,2027-05-02", ""),
        ("other.html", call_page("SoilConf 2027", "1 June 2027", "Lima, Peru", held="1 December 2027"), record.source),
        ("mail.txt", f"IceConf 2027\n\nPaper deadline: 3 May 2027\nVenue: Oslo, Norway\n\n{site.url}/ice/", ""),
    ]:
        client.post("/add/", {"files": SimpleUploadedFile(name, body.encode()), "urls": url})
    work()
    start_job(theme, Job.Kind.COLLECT, url_tasks([f"{site.url}/waiting/"]), owner=curator)
    Theme.objects.create(name="sample", is_sample=True)
    Feed.objects.create(theme=theme, url=f"{site.url}/feed")
    GrownValue.objects.create(attribute=theme.attributes.get(key="awards"), key="medal", text="Medal")
    venue = theme.attributes.get(key="venue")
    for key, do in (("notes", "hide"), ("awards", "name")):
        client.post(f"/themes/cfp/columns/{key}/", {"do": do})
    client.post("/themes/cfp/columns/venue/", {"do": "save", "title": "Town", "kind": "place"})
    save_edited(Attribute(theme=theme, title="Hall", kind="place", merged_into=venue))
    save_edited(Attribute(theme=theme, title="Room", kind="place", maybe_same=venue))
    # No task runs from here on, so the model is offered and never fetched.
    settings.MODEL_FOLDER = ""
    monkeypatch.setattr(language_model, "user_cache_path", lambda *_, **__: tmp_path)
    settings.READER_URL = "https://reader.example/v1"
    reader = saved_reader(theme)
    Answer.objects.create(snapshot=record.pages.get().snapshot, reader=reader, problem=Message.of(Problem.READER_CUT))
    Suggestion.objects.create(theme=theme, title="Childcare", kind="text")
    TYPED["other"] = str(other.pk)
    return ["/themes/sample/", "/sign-in/", "/admin/", new_link_path(User.objects.create_user("ben"))]


def route_of(address):
    try:
        return resolve(urlsplit(address).path).view_name
    except Resolver404:
        return None


def pages_from(client, addresses):
    """Every record and job, and one page of each other kind."""
    seen = set()
    while addresses:
        address = addresses.pop(0)
        route = route_of(address)
        kind = urlsplit(address).path if route in ("theme", "viewer", "record_pages", "job") else route
        if route and kind not in seen:
            seen.add(kind)
            response = client.get(address, follow=True)
            if "html" in response["Content-Type"] and response.status_code == 200:
                yield response
                links = lxml.html.fromstring(response.text).xpath("//a/@href")
                here = response.wsgi_request.path
                addresses += [urljoin(here, link) for link in links if not urlsplit(link).scheme]


def submissions_of(form):
    """One for each button, and in the admin's lists for each action."""
    data = values_of(form)
    for box in form.xpath(".//input[@name][not(@type='file')] | .//textarea[@name]"):
        if not box.value and (box.name in TYPED or "required" in box.attrib):
            data[box.name] = [TYPED.get(box.name, "Word")]
    for select in form.xpath(".//select[@required][@name!='action']"):
        if not select.value:
            chosen = [*filter(None, data.get(select.name, []))]
            data[select.name] = [*chosen, select.value_options[-1 - len(chosen)]]
    outside = form.xpath("//button[@form=$id]", id=form.get("id", ""))
    for button in form.xpath(".//button[not(@type='button' or @form)] | .//input[@type='submit']") + outside:
        address, name = button.get("formaction", form.get("action")), button.get("name", "")
        choices = [{name: [button.get("value", "")]} if name else {}]
        if name == "index":
            rows = form.xpath(".//input[@name='_selected_action']/@value")[:2]
            actions = filter(None, form.inputs["action"].value_options)
            choices = [choices[0] | {"action": [action], "_selected_action": rows} for action in actions]
        if "new_title" in form.inputs:
            choices.append(choices[0] | {"attribute": [""], "new_title": ["Doors open"]})
        for choice in choices if name not in ("_continue", "_addanother") else ():
            said = " ".join(f"{key}={re.sub(r'[0-9]+', '', ''.join(value))}" for key, value in choice.items())
            fields = sorted({re.sub(r"\d+", "", key) for key in data})
            yield Submission(f"{route_of(address)} {said} {fields}", form, address, data | choice)


def takes_posts(view):
    return hasattr(view.view_class, "post") if hasattr(view, "view_class") else "POST" in inspect.getsource(view)


def send_in_lock_order(submission):
    """Sends it, and checks that no row was changed or locked in a transaction before a theme's lock was taken."""
    statements, send = [], submission.sender()

    def note(execute, sql, *rest):
        if connection.in_atomic_block:
            statements.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        response = send()
    lock = next((number for number, sql in enumerate(statements) if ThemeCounter._meta.db_table in sql), 0)
    assert not [sql for sql in statements[:lock] if re.search("^DELETE|UPDATE ", sql)], submission.name
    return response


def lands_well(response):
    if response.status_code == 302:
        response = response.client.get(response.url, follow=True)
    return response.status_code in (200, 400)


def test_every_form_can_be_sent_twice_and_from_a_stale_page(lab, client):
    found = {}
    waiting = [form for page in pages_from(client, ["/", *lab]) for form in forms_in(page)]
    database = Database()
    before = database.counts()
    while waiting:
        for each in submissions_of(waiting.pop(0)):
            if found.setdefault(each.name, each) is not each:
                continue
            database.restore()
            first = send_in_lock_order(each)
            once, counts = database.state(), database.counts()
            if first.status_code == 200 and "html" in first["Content-Type"]:
                waiting += forms_in(first)
            second = each.send()
            assert database.state() - once == once - database.state() == {}, each.name
            assert lands_well(second), each.name

            # One that makes and deletes nothing edits what it shows, and must leave another tab's edits alone.
            for edit in each.edits() if counts == before and first.status_code == 302 else ():
                each.send(**edit)
                edited = database.state()
                each.send()
                assert edited - database.state() == {}, (each.name, edit)

            database.restore()
            assert {response.status_code for response in at_once(each.sender(), each.sender())} <= {200, 302, 400}, (
                each.name
            )
            assert database.counts() == counts, each.name

    routes = {each.name for each in urlpatterns if getattr(each, "name", None) and takes_posts(each.callback)}
    assert routes - {route_of(each.address) for each in found.values()} == set()

    # Each page goes stale by all that the others do: records are merged, and plans, views and themes deleted.
    database.restore()
    for each in [*found.values(), *found.values()]:
        assert each.send().status_code < 500, each.name
