"""A small portal, and what its two users and its sites can do. Every step is followed by the checks.

Steps take plain values and do nothing where they do not apply, so any list of them can be played again.
"""

import logging
from contextlib import contextmanager
from datetime import date
from functools import wraps
from itertools import cycle

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.forms import model_to_dict
from django.test import Client

from attrdict.models import Attribute, Theme, lines
from attrdict.themes import open_theme
from extraction.values.choices import Choice
from extraction.values.dates import DateValue
from extraction.values.places import Place
from extraction.values.quantities import Quantity
from portal.accounts.models import Notice, SavedView
from portal.accounts.users import curators, profile_of
from portal.collect.upkeep.freshness import check_theme
from portal.jobs.queue import request_update
from portal.store import rules
from portal.store.models import Correction, Field, Page, Record
from portal.teach.models import GrownValue
from tests.portal.machine.calls import CALLS, MAILS, in_english
from tests.portal.machine.observing import body_of, look, notice_faults, resolved_fields, told_since

ATTRIBUTES = "/admin/attrdict/attribute/"
VIEWS = {
    "all": ("/themes/cfp/", ""),
    "after 10 March": ("/themes/cfp/", "from.paper_deadline=2027-03-10"),
    "near Osaka": ("/themes/cfp/", "near=Osaka,+Japan&km=200"),
    "starred": ("/themes/cfp/", "starred=on"),
    "in Aspen Hall": ("/themes/cfp/", "is.hall=Aspen+Hall"),
    "pinned": ("/pages/{map}/paper_deadline/", "country=PT"),
    "pinned posters": ("/pages/{map}/other_dates/", ""),
}
NEW_ATTRIBUTES = {"poster": ("Poster deadline", "date"), "walk": ("Lantern walk", "date"), "hall": ("Hall", "text")}
# The first is part of "11 May 2027", which a page holds; the second is that page's date after one extension.
TYPED_DAYS = {in_english(day): day for day in (date(2027, 5, 1), date(2027, 5, 18), date(2027, 2, 20))}
_VALUES = {"date": DateValue, "place": Place, "quantity": Quantity, "choice": Choice, "text": ()}
_ONLY_QUEUED = ("collect", "change", "check_daily", "mail", "vanish")
_GENERAL_PAGES = (
    "/",
    "/themes/cfp/?state=all&columns=all",
    "/themes/cfp/?show=timeline",
    "/themes/cfp/?show=map",
    *(f"/themes/cfp/?state=all&format={kind}" for kind in ("json", "csv", "atom")),
    "/themes/cfp/review/",
    "/themes/cfp/aside/",
    "/watching/",
    "/admin/attrdict/theme/",
    f"{ATTRIBUTES}?q=deadline",
    "/admin/teach/grownvalue/",
)


def step(method=None, *, is_own_doing=False):
    """A step acts, then yields if it did anything. What follows runs after the jobs, and checks its own promise."""

    def decorate(method):
        @wraps(method)
        def run(self, *arguments):
            self.history.append((method.__name__, *arguments))
            self.touched = None, None
            with self.noting_errors():
                rest = method(self, *arguments)
                if next(rest, "skipped") == "skipped":
                    self.history.pop()
                else:
                    self.settle(rest, is_own_doing)

        return run

    return decorate(method) if method else decorate


class World:
    """`report(fault, details, history)` is told of each fault, and the world goes on."""

    def __init__(self, site, work, report):
        self.site, self.work, self.report = site, work, report
        self.history, self.calls, self.told = [], dict(CALLS), []
        self.mails = set()
        self.general_pages = cycle(_GENERAL_PAGES)
        self.overtaken, self.touched = ({}, None), (None, None)
        Theme.objects.all().delete()
        self.theme = open_theme("cfp")
        self.clients = {name: _signed_in(name) for name in ("curator", "member")}
        self.post("/add/", urls="\n".join(map(self.serve, ("map", "geo", "chizu"))))
        seeds = "Aspen Hall\nBirch Hall"
        self.post(f"{ATTRIBUTES}add/", **self.new_attribute_form("hall") | {"seeds": seeds})
        self.work()
        self.act("grow", "hall")
        self.work()
        self.post_view("member", "pinned")
        self.post_view("curator", "after 10 March")
        self.post(f"/records/{self.record('geo').pk}/star/", starred="yes")
        self.work()
        self.sight = look(self.clients["curator"])

    # Pages and catalogues

    @step
    def collect(self, call):
        self.touched = call, None
        if call == "row":
            self.post("/add/", files=SimpleUploadedFile("list.yml", self.calls[call].yaml.encode()))
        else:
            self.post("/add/", "member", urls=self.serve(call))
        yield

    @step
    def change(self, call, how):
        if not (record := self.record(call)):
            return
        self.touched = call, "paper_deadline"
        self.calls[call] = self.calls[call].changed(how)
        if call == "row":
            self.post("/add/", files=SimpleUploadedFile("list.yml", self.calls[call].yaml.encode()))
        else:
            self.serve(call)
            self.post(f"/records/{record.pk}/check/", "member")
        yield
        now, record = self.calls[call], self.record(call)
        is_alone = record.pages.count() == 1 and not record.series and not record.pages.get().problem
        if now.is_cancelled and is_alone and not now.is_other_page:
            statuses = {event.status for event in self.sight.everything.get(record.pk, {}).values()}
            self.expect(not statuses or "CANCELLED" in statuses, "a cancelled meeting is not marked in the calendar")

    @step
    def vanish(self, call):
        """Its address answers 404 until the call next changes."""
        if not (record := self.record(call)):
            return
        self.touched = call, None
        self.site.pages.pop(f"/{call}/", None)
        before = _values_of(record)
        self.post(f"/records/{record.pk}/check/", "member")
        yield
        self.expect(_values_of(record) == before, "silence changed a value", before, _values_of(record))

    @step
    def mail(self, number):
        self.mails.add(number)
        self.post("/add/", files=SimpleUploadedFile("mail.eml", MAILS[number][0].encode()))
        yield
        records = Record.objects.filter(pages__source="mail.eml").distinct()
        self.expect(len(records) == 1, "mails of one call gave several records", records)
        # Where the dictionary has been edited, the mails may be read otherwise.
        if not self.theme.attributes.filter(edited=True).exclude(key="hall").exists():
            days = [field.value.start for field in records[0].fields.filter(attribute="paper_deadline")]
            self.expect(days == [MAILS[max(self.mails)][1]], "the latest mail did not win", self.mails, days)

    @step
    def check_daily(self):
        check_theme(self.theme, with_closed=True)
        yield

    # Corrections

    @step
    def correct(self, user, call, key, text, times=1):
        """With no text, it marks the value as wrong."""
        record, attribute = self.record(call), self.attribute(key)
        if not (record and attribute and attribute.enabled):
            return
        self.touched, attribute = (call, key), attribute.merged_into or attribute
        shown = record.fields.filter(attribute=attribute.key)
        round_key = shown.values_list("round", flat=True).first() or "1"
        shown = shown.filter(round=round_key)
        in_slot = record.corrections.filter(attribute=attribute.key, round=round_key, undone_at=None)
        earlier, was = list(in_slot), [(field.text, field.value) for field in shown]
        curated = [each for each in earlier if each.author.username == "curator"] if user == "member" else []
        page = record.pages.first()
        form = {"attribute": attribute.key, "round": round_key, "page": page.pk if page else "", "text": text}
        for _ in range(times):
            self.post(f"/records/{record.pk}/correct/", user, **form, wrong="" if text else "1")
        made = list(in_slot.exclude(pk__in=[each.pk for each in earlier]))
        yield
        now = [(field.text, field.value) for field in shown.all()]
        self.expect(len(made) <= 1, "a double click stored two corrections")
        proposals = [each for each in self.told if (each.user, each.kind) == ("curator", "proposal")]
        if curated and not curated[-1].overtaken:
            self.expect(now == was, "a member overruled a curator", was, now)
            self.expect(len(proposals) == bool(made), "a proposal was not told to the curator once", proposals)
        elif (
            made and not proposals and attribute.enabled and attribute.kind == "date" and (day := TYPED_DAYS.get(text))
        ):
            stored = [(written, value and value.start) for written, value in now]
            self.expect(stored == [(text, day)], "a typed date was not stored as typed", stored)

    @step
    def undo(self, user, call):
        if correction := self.corrections(call).filter(author__username=user).last():
            self.touched = call, correction.attribute
            self.post(f"/corrections/{correction.pk}/undo/", user)
            yield

    @step
    def keep(self, call):
        if correction := self.corrections(call).filter(overtaken=True).last():
            self.touched = call, correction.attribute
            self.post(f"/corrections/{correction.pk}/keep/", correction.author.username)
            yield

    @step
    def teach(self, key):
        """Points at the hall in two pages, which is as few as the learner takes."""
        if not self.attribute(key):
            return
        self.touched = "chizu", key
        for call in ("map", "geo"):
            if page := self.page(call):
                hall = self.calls[call].hall
                form = {"attribute": key, "page": page.pk, "text": hall, "before": "We meet in", "pointed": "1"}
                self.post(f"/records/{page.record_id}/correct/", **form)
        self.post("/themes/cfp/learn/")
        yield

    # The dictionary

    @step
    def switch(self, key):
        if attribute := self.attribute(key):
            self.touched = "map", key
            self.act("disable" if attribute.enabled else "enable", key)
            yield

    @step
    def toggle_line(self, key, box, line):
        """Adds a name or a seed, or removes it if it is there."""
        if attribute := self.attribute(key):
            old = lines(getattr(attribute, box))
            self.edit(
                attribute, **{box: "\n".join([each for each in old if each != line] if line in old else [*old, line])}
            )
            yield

    @step
    def change_kind(self, key, kind):
        if (attribute := self.attribute(key)) and attribute.kind != kind:
            self.edit(attribute, kind=kind)
            # Values of the old kind meet the new one in whatever draws or measures them.
            drawn = [f"/themes/cfp/?sort={key}&show={show}" for show in ("timeline", "map")]
            self.visit(*drawn)
            yield
            self.visit(*drawn, *self.touched_pages())

    @step
    def merge_attributes(self, key, into):
        attribute, survivor = self.attribute(key), self.attribute(into)
        if not (attribute and survivor) or attribute.merged_into:
            return
        grown = Field.objects.filter(attribute=key, origin="grown").exclude(record__fields__attribute=into)
        held = set(grown.values_list("record", "text"))
        own = set(Field.objects.filter(attribute=into).values_list("record", "text"))
        self.edit(attribute, merged_into=survivor.pk)
        yield
        if self.attribute(key).merged_into:
            self.expect(attribute.kind == survivor.kind, "attributes of two kinds were merged")
            self.expect(survivor.enabled or not attribute.enabled, "a disabled attribute survived a merge")
            now = set(Field.objects.filter(attribute=into).values_list("record", "text"))
            corrected = set(Field.objects.filter(attribute=into, origin="correction").values_list("record", "text"))
            replaced = {record for record, _ in own - now} & {record for record, _ in corrected - own}
            self.expect(not replaced, "a merged attribute's correction replaced the survivor's value", own - now)
            is_corrected = Correction.objects.filter(attribute=into, undone_at=None).exists()
            self.expect(held <= now or is_corrected or not survivor.enabled, "a merge dropped grown values", held - now)

    @step
    def unmerge(self, key):
        if (attribute := self.attribute(key)) and attribute.merged_into:
            self.edit(attribute, merged_into="")
            yield

    @step
    def add_attribute(self, key):
        if self.attribute(key):
            return
        self.touched = "map", key
        title = NEW_ATTRIBUTES[key][0]
        labelled = set(Field.objects.filter(label__startswith=title, is_kept=False).values_list("record", flat=True))
        # Between two names that a curator gave, cues decide. "Other dates" has its name built in.
        is_contested = (
            self.theme.attributes.filter(names__contains=title, edited=True).exclude(key="other_dates").exists()
        )
        self.post(f"{ATTRIBUTES}add/", **self.new_attribute_form(key))
        yield
        filled = set(Field.objects.filter(attribute=key).values_list("record", flat=True))
        self.expect(labelled <= filled or is_contested, "a new attribute did not get the values under its name")

    @step
    def run_action(self, action, key):
        """Grow, take_seeds or rebuild."""
        if self.attribute(key):
            self.touched = "chizu", key
            self.act(action, key)
            yield

    @step
    def decide(self, action):
        if value := GrownValue.objects.order_by("text").first():
            self.touched = "chizu", "hall"
            self.post("/admin/teach/grownvalue/", action=action, _selected_action=value.pk)
            yield

    # Watching

    @step(is_own_doing=True)
    def star(self, user, call):
        if record := self.record(call):
            self.post(
                f"/records/{record.pk}/star/", user, starred="no" if (user, record.pk) in self.sight.stars else "yes"
            )
            yield

    @step(is_own_doing=True)
    def watch(self, user, view):
        """Saves the view, or deletes it if it is saved."""
        if saved := SavedView.objects.filter(user__username=user, name=view).first():
            self.post(f"/watching/{saved.pk}/delete/", user)
        else:
            self.post_view(user, view)
        yield

    # Records

    @step
    def remove_or_restore(self, call):
        if record := self.record(call):
            self.touched = call, None
            self.post(f"/records/{record.pk}/{'remove' if record.status == 'listed' else 'restore'}/")
            yield

    @step
    def merge_records(self, call, other):
        kept, merged = self.record(call), self.record(other)
        if kept and merged and kept != merged:
            self.touched = call, "paper_deadline"
            self.post(f"/records/{kept.pk}/merge/", other=f"#{merged.pk}")
            yield

    def merge_and_undo(self, call, other):
        kept, merged = self.record(call), self.record(other)
        if kept and merged and kept != merged:
            before = _belongings_of(kept), _belongings_of(merged)
            self.merge_records(call, other)
            self.undo_merge(other)
            after = _belongings_of(kept), _belongings_of(merged)
            self.expect(after == before, "undoing a merge did not give both back", before, after)

    @step
    def undo_merge(self, call):
        if merged := Record.objects.filter(joined=self.record(call), brought__isnull=False).order_by("revision").last():
            self.touched = call, "paper_deadline"
            self.post(f"/records/{merged.pk}/unmerge/")
            yield

    @step
    def split(self, call):
        if (page := self.page(call)) and (page.record.pages.count() > 1 or page.record.series):
            self.touched = call, "paper_deadline"
            self.post(f"/frames/{page.pk}/split/")
            yield

    # The checks

    def settle(self, rest_of_step, is_own_doing):
        before = self.sight
        if self.history[-1][0] not in _ONLY_QUEUED:
            self.visit(*self.touched_pages()[-1:], next(self.general_pages))
        self.work()
        self.sight, self.told = look(self.clients["curator"]), told_since(before.last_notice)
        self.visit(*self.touched_pages()[len(self.history) % 2 :][:1])
        for fault, details in notice_faults(before, self.sight, self.told, is_own_doing=is_own_doing):
            self.expect(False, fault, details)
        self.check_overtaken()
        next(rest_of_step, None)
        if not is_own_doing:
            self.check_fields()
            self.check_against_rebuild()

    def check_overtaken(self):
        """Its author is told when the page overtakes a correction, and of each further value that the page takes."""
        now = {each: each.found_last for each in Correction.objects.filter(overtaken=True)}
        version = rules.published(self.theme).version
        before, version_before = self.overtaken
        # Under other rules, another value is another reading of the same page.
        moved = {each for each in before if version == version_before and now.get(each) != before[each]}
        newly = [each for each in now if (each not in before or each in moved) and not each.undone_at]
        due, self.overtaken = sorted(each.author.username for each in newly), (now, version)
        told = sorted(each.user for each in self.told if each.kind == "overtaken")
        self.expect(due == told, "an overtaken correction was not told to its author once", due, told)

    def check_fields(self):
        attributes = {each.key: each for each in self.theme.attributes.all()}
        seeds = {seed for each in attributes.values() for seed in lines(each.seeds)}
        has_templates = GrownValue.objects.filter(state="accepted").exists()
        for field in Field.objects.all():
            is_of_kind = field.value is None or isinstance(field.value, _VALUES[attributes[field.attribute].kind])
            self.expect(is_of_kind, "a value is not of its attribute's kind", field.attribute, field.value)
            if field.origin == "grown" and not has_templates:
                self.expect(field.text in seeds, "a removed seed still fills a field", field.text)

    def check_against_rebuild(self):
        kept = resolved_fields()
        Page.objects.update(stale=True, found=[])
        Record.objects.update(stale=True)
        self.work(request_update(self.theme))
        rebuilt = resolved_fields()
        differing = {
            slot: (kept.get(slot), rebuilt.get(slot)) for slot in kept | rebuilt if kept.get(slot) != rebuilt.get(slot)
        }
        self.expect(not differing, "fields differ from a rebuild", differing)
        has_told = Notice.objects.filter(pk__gt=self.sight.last_notice).exists()
        self.expect(not has_told, "a rebuild sent notices", has_told and told_since(self.sight.last_notice))
        if differing or has_told:
            self.sight = look(self.clients["curator"])

    def touched_pages(self):
        """The viewer and the merged page that show what the step touched."""
        call, key = self.touched
        record = call and self.record(call)
        return [f"/pages/{record.pk}/", f"/pages/{record.pk}/{key or 'venue'}/"] if record else []

    def visit(self, *addresses):
        for address in addresses:
            self.get(address)

    def visit_all(self):
        with self.noting_errors():
            self.visit(*_GENERAL_PAGES)
            self.get("/watching/", "member")
            for record in Record.objects.filter(joined=None):
                self.get(f"/pages/{record.pk}/", "member")
            # Each attribute is ranked from a record that has it, a corrected one if there is any.
            fields = sorted(Field.objects.all(), key=lambda field: (field.origin == "correction", field.record_id))
            for key, record in {field.attribute: field.record_id for field in fields}.items():
                self.get(f"/pages/{record}/{key}/")

    @contextmanager
    def noting_errors(self):
        """Jobs and calendars log an exception and go on, and so does Django when it answers 500."""
        handler = logging.Handler(logging.ERROR)
        handler.emit = lambda entry: self.expect(
            False, f"crashed: {entry.exc_info[1]!r:.80}" if entry.exc_info else entry.msg, handler.format(entry)
        )
        loggers = [logging.getLogger(name) for name in ("portal", "django.request")]
        for logger in loggers:
            logger.addHandler(handler)
        try:
            yield
        finally:
            for logger in loggers:
                logger.removeHandler(handler)

    def expect(self, holds, fault, *details):
        if not holds:
            self.report(fault, details, list(self.history))

    # Hands

    def get(self, address, user="curator"):
        response = self.clients[user].get(address)
        body_of(response)
        self.expect(response.status_code < 500, "a page answered 500", address)

    def post(self, address, user="curator", /, **data):
        response = self.clients[user].post(address, data)
        self.expect(response.status_code < 500, "a form answered 500", address, data)
        return response

    def post_view(self, user, name):
        path, query = VIEWS[name]
        self.post("/watching/save/", user, name=name, path=path.format(map=self.record("map").pk), query=query)

    def act(self, action, key):
        self.post(ATTRIBUTES, action=action, _selected_action=self.attribute(key).pk)

    def edit(self, attribute, **changes):
        self.touched = "map", attribute.key
        form = model_to_dict(attribute) | changes
        self.post(
            f"{ATTRIBUTES}{attribute.pk}/change/",
            **{name: value for name, value in form.items() if value not in (None, False)},
        )

    def new_attribute_form(self, key):
        title, kind = NEW_ATTRIBUTES[key]
        form = {"theme": self.theme.pk, "key": key, "title": title, "kind": kind}
        return form | {"role": "any", "precedence": 1000, "enabled": "on"}

    def serve(self, call):
        return self.site.serve(f"/{call}/", self.calls[call].html)

    def attribute(self, key):
        return Attribute.objects.filter(key=key).first()

    def page(self, call):
        return Page.objects.filter(source__endswith=f"/{call}/").order_by("-retired", "pk").last()

    def record(self, call):
        if call == "row":
            record = Record.objects.exclude(series="").order_by("pk").last()
            return record and (record.joined or record)
        page = self.page(call)
        return page and page.record

    def corrections(self, call):
        return Correction.objects.filter(record=self.record(call), undone_at=None)


def _values_of(record):
    return {(field.attribute, field.round): field.value for field in record.fields.all() if field.value}


def _belongings_of(record):
    rows = (record.pages, record.corrections.filter(undone_at=None), record.statements)
    details = Record.objects.values_list("name", "status", "series").get(pk=record.pk)
    stars = set(record.stars.values_list("user", flat=True))
    return details, stars, _values_of(record), *(set(each.values_list("pk", flat=True)) for each in rows)


def _signed_in(name):
    user = User.objects.get_or_create(username=name, is_staff=name == "curator")[0]
    user.groups.set([curators()] if user.is_staff else [])
    profile_of(user)
    client = Client(raise_request_exception=False)
    client.force_login(user)
    return client
