"""Snapshots, records, statements and corrections are the data. Labels, contents and fields are derived."""

import hashlib
import re
import uuid
import zlib

from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from attrdict.models import KEY_LENGTH, Theme
from extraction.fields.field import DOUBT_BELOW, LEAST_CONFIDENCE, Origin
from extraction.labels.dictionary import Role
from extraction.values.editions import read_name
from extraction.values.kinds import is_definite
from portal.core import clock
from portal.core.addresses import without_folders
from portal.core.codes import Problem
from portal.store import reader
from portal.store.columns import (
    FactField,
    MessageField,
    OriginField,
    PackedBytesField,
    PackedField,
    PackedFoundField,
    ValueField,
)
from portal.store.facts import GivenBy


def current_reader() -> int:
    return reader.VERSION


class ThemeRules(models.Model):
    """The dictionary, learner and grown values that a theme's pages are read with, as last published."""

    theme = models.OneToOneField(Theme, models.CASCADE, primary_key=True)
    version = models.UUIDField(default=uuid.uuid4)
    entries = models.JSONField(default=list)
    learner = models.JSONField(null=True)
    grown = models.JSONField(default=dict)
    reader_version = models.IntegerField(default=current_reader)
    learned_from = models.IntegerField(default=0, help_text="Pages at the last rebuild.")
    anchors = models.JSONField(default=dict, help_text="A link word's expected words.")

    class Meta:
        db_table = "pages_knowledge"

    def __str__(self) -> str:
        return f"{self.theme} {self.version}"


class RulesChange(models.Model):
    """A change of a theme's rules, until the pages that it touches have been looked for: see `staleness`."""

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="rules_changes")
    reach = models.JSONField()

    def __str__(self) -> str:
        return f"{self.theme} {self.pk}"


class ThemeCounter(models.Model):
    """A theme's running counts. Writers lock this row, so revisions are committed in order."""

    theme = models.OneToOneField(Theme, models.CASCADE, primary_key=True)
    token = models.UUIDField(default=uuid.uuid4, help_text="Tells apart themes that had the same id.")
    revision = models.BigIntegerField(default=0)
    pages = models.IntegerField(default=0)
    series_revision = models.BigIntegerField(default=0, help_text="The revision up to which series are worked out.")
    looked_at = models.DateTimeField(default=clock.now, help_text="When due checks were last queued.")

    class Meta:
        db_table = "pages_tally"

    def __str__(self) -> str:
        return f"{self.theme} {self.revision}"


class Record(models.Model):
    class Status(models.TextChoices):
        LISTED = "listed", _("listed")
        ASIDE = "aside", _("put aside")
        LIST = "list", _("a list of others")
        REMOVED = "removed", _("removed")
        JOINED = "joined", _("joined to another")

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="records", verbose_name=_("theme"))
    uid = models.UUIDField(default=uuid.uuid4, editable=False)
    source = models.TextField(_("source"))
    site = models.TextField()
    series = models.CharField(max_length=200, blank=True, db_index=True, help_text="Its id in an imported list.")
    name = models.TextField(_("name"), blank=True)
    given_name = models.CharField(max_length=300, blank=True, help_text="A curator's name for it, which wins.")
    listed_name = models.TextField(blank=True, help_text="From an imported list.")
    series_key = models.CharField(max_length=200, blank=True, help_text="From its name, to find its like.")
    previous = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="later", editable=False, help_text="The edition before it."
    )
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.LISTED)
    is_restored = models.BooleanField(default=False, help_text="A curator listed it, whatever its page looks like.")
    joined = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+", editable=False)
    brought = models.JSONField(null=True, help_text="What it gave the record that it joined, so as to take it back.")
    maybe_same = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+", help_text="For Review.")
    rank = models.CharField(_("rank"), max_length=40, blank=True)
    given_tags = models.JSONField(default=list, help_text="Those that a curator added.")
    dropped_tags = models.JSONField(default=list, help_text="Those of its series that a curator took away.")
    notes = models.TextField(_("notes"), blank=True)
    in_charge = models.CharField(_("in charge"), max_length=100, blank=True)
    added_at = models.DateTimeField(_("added"), default=clock.now)

    listed_ranks = models.JSONField(default=list, help_text="Its series'.")
    listed_tags = models.JSONField(default=list, help_text="Its series' subjects.")
    acceptance = models.JSONField(default=list, help_text="Its series' acceptance rates, the latest first.")
    tags = models.JSONField(default=list, blank=True)
    checked_at = models.DateTimeField(null=True)
    link_problem = MessageField(null=True, help_text="Why a page that it links to could not be had.")
    problem = MessageField(null=True, help_text="That, or a problem of one of its pages.")
    called_off = models.CharField(max_length=10, blank=True, help_text="Cancelled or postponed.")
    denied_call_off = models.CharField(max_length=10, blank=True, help_text="What a curator says it is not.")
    first_edition = models.BigIntegerField(
        null=True, db_index=True, help_text="The least id among its series' records."
    )
    outlook = models.JSONField(null=True, help_text="When its series is likely to fall due again: see `estimates`.")
    is_announced = models.BooleanField(default=False, help_text="Its series' watchers know that it has a deadline.")
    event_ids = models.JSONField(default=dict, help_text="The ids that its dates have taken over: see `event_ids`.")
    sought_at = models.DateTimeField(null=True, help_text="When its next edition was last looked for.")
    last_told = models.JSONField(null=True, help_text="Its values as watchers know them, while they differ from now.")
    change_cause = models.CharField(max_length=10, blank=True, help_text="Why they differ, unless by a new reading.")
    doubt = models.FloatField(default=0, help_text="How much a correction here would teach.")
    terms = PackedBytesField(default=b"")
    is_public = models.BooleanField(default=False, help_text="All its sources are: see `privacy`.")
    public_terms = PackedBytesField(default=b"", help_text="In place of `terms` for strangers, unless it is public.")
    revision = models.BigIntegerField(default=0)
    changed_at = models.DateTimeField(default=clock.now, help_text="When its name, values or outlook last changed.")
    stale = models.BooleanField(default=False, help_text="Its fields must be chosen again.")

    class Meta:
        indexes = [
            models.Index(fields=["theme"], condition=models.Q(stale=True), name="stale_records"),
            models.Index(fields=["theme"], condition=models.Q(last_told__isnull=False), name="untold_records"),
            models.Index(fields=["theme", "revision"], condition=models.Q(is_public=False), name="private_records"),
            models.Index(fields=["theme", "revision"]),
            models.Index(fields=["theme", "series_key"]),
            models.Index(fields=["theme", "site"]),
            models.Index(fields=["theme", "status", "-doubt"]),
        ]
        permissions = [("curate", "Can rank, tag and remove records, and teach the portal")]
        verbose_name = _("record")
        verbose_name_plural = _("records")

    def __str__(self) -> str:
        return self.name or (without_folders(self.source) if self.is_public else gettext("A call with no name"))

    def get_absolute_url(self) -> str:
        # `reverse` would make every command load the views.
        return f"/pages/{self.pk}/"

    def found_name(self, pages: list["Page"]) -> str:
        """The list's name; else the first page's that says which edition it is. A call's comes before a note's."""

        def rank(page: Page) -> tuple[object, ...]:
            values, sent = sum(bool(each.value) for each in page.found), page.said_at and page.said_at.timestamp()
            return not read_name(page.name).has_edition, page.is_document, page.is_document and (-values, sent or 0)

        named = [page for page in pages if page.name]
        return self.listed_name or (min(named, key=rank).name if named else "")

    @property
    def ranks(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.rank, *self.listed_ranks))))

    @property
    def listed_as(self) -> str:
        """Its series' id in the catalogues, if one of them lists this edition."""
        return self.series.rpartition("/")[0]


class Page(models.Model):
    record = models.ForeignKey(Record, models.CASCADE, related_name="pages")
    theme = models.ForeignKey(Theme, models.CASCADE, related_name="pages")
    source = models.TextField()
    key = models.CharField(max_length=64, help_text="A digest of the address, the same for all its spellings.")
    fetch_url = models.TextField(blank=True, help_text="Empty for a file or an upload.")
    fetch_key = models.CharField(max_length=64, blank=True, help_text="The digest of `fetch_url`.")
    retired = models.BooleanField(default=False, help_text="Its address now belongs to another record.")
    pasted = models.BooleanField(default=False)
    listed_on = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="rows", help_text="The list that it is one row of."
    )
    lists_rows = models.BooleanField(
        default=False, help_text="Its copy lists meetings, whether or not they were taken."
    )
    row_pattern = models.JSONField(null=True, help_text="What finds its rows, if a person picked them.")
    snapshot = models.ForeignKey("Snapshot", models.SET_NULL, null=True, related_name="+")
    validators = models.JSONField(default=dict, help_text="Headers for a conditional request.")
    checked_at = models.DateTimeField(default=clock.now)
    problem = MessageField(null=True)

    stale = models.BooleanField(default=False)
    name = models.TextField(blank=True)
    title = models.TextField(blank=True)
    called_off = models.CharField(max_length=10, blank=True)
    year = models.IntegerField(null=True)
    said_at = models.DateTimeField(null=True, help_text="A mail's date.")
    found = PackedFoundField(default=list)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["theme", "key"], condition=models.Q(retired=False), name="one_page_an_address"
            )
        ]
        indexes = [
            models.Index(fields=["theme"], condition=models.Q(stale=True), name="stale_pages"),
            models.Index(fields=["key"]),
            models.Index(fields=["theme", "fetch_key"], name="pages_by_fetch_key"),
        ]

    def __str__(self) -> str:
        return self.source

    @property
    def is_document(self) -> bool:
        """A mail, a PDF or the like, by its name: asking its snapshot would load the bytes."""
        return not self.listed_on_id and bool(re.search(r"(?i)\.(?:txt|eml|pdf|docx)(?:#\d+)?$", self.source))

    @property
    def is_gone(self) -> bool:
        """For good, as far as we can tell: a server that is down or a notice will pass."""
        return self.retired or bool(
            self.problem and self.problem.code in (Problem.HTTP_NOT_FOUND, Problem.SAYS_NOT_FOUND, Problem.ROW_GONE)
        )


class Contents(models.Model):
    """The bulky things derived from a page, apart so that listing pages stays light."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True)
    text = PackedField()
    words = PackedField()
    prominence = PackedField()
    terms = PackedBytesField()
    links = PackedField()

    def __str__(self) -> str:
        return str(self.page)


class Snapshot(models.Model):
    """A page's bytes at one time. They never change. One is kept for each state of the page's values."""

    class State(models.TextChoices):
        ACCEPTED = "accepted"
        REFUSED = "refused", _("another page, not used")
        REJECTED = "rejected", _("set aside by a curator")
        UNJUDGED = "unjudged"

    page = models.ForeignKey(Page, models.CASCADE, related_name="snapshots")
    url = models.TextField()
    packed = models.BinaryField()
    encoding = models.CharField(max_length=40, blank=True)
    format = models.CharField(max_length=10, default="html")
    is_public = models.BooleanField(default=False, help_text="A web page or an HTML file, which needs no sign-in.")
    sheets = models.JSONField(default=dict, help_text="Each stylesheet's digest, by address.")
    digest = models.CharField(max_length=64)
    taken_at = models.DateTimeField(default=clock.now, help_text="When the page first showed these values.")
    state = models.CharField(max_length=10, choices=State, default=State.ACCEPTED)

    name = models.TextField(blank=True, help_text="This and `found` are on the page while it is the page's snapshot.")
    found = PackedFoundField(default=list)

    class Meta:
        ordering = ["taken_at", "pk"]
        indexes = [models.Index(fields=["page"], condition=models.Q(state="unjudged"), name="unjudged_snapshots")]

    def __str__(self) -> str:
        return f"{self.url} {self.taken_at}"

    @property
    def body(self) -> bytes:
        return zlib.decompress(self.packed)


class Stylesheet(models.Model):
    digest = models.CharField(max_length=64, primary_key=True)
    packed = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class Labels(models.Model):
    """A page's label candidates. Apart from its contents, since a dictionary edit searches those of every page."""

    page = models.OneToOneField(Page, models.CASCADE, primary_key=True)
    keys = models.TextField(help_text="One a line.")
    candidates = PackedField()

    def __str__(self) -> str:
        return str(self.page)


class Statement(models.Model):
    """A value that an imported list or an earlier edition gives. The record's own pages outrank it."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="statements")
    attribute = models.CharField(max_length=KEY_LENGTH)
    text = models.TextField()
    value = ValueField(null=True)
    label = models.TextField(blank=True, help_text="The list's own comment on it.")
    round_name = models.TextField(blank=True)
    origin = OriginField(max_length=40)
    lender = models.ForeignKey(Record, models.SET_NULL, null=True, related_name="+", help_text="The earlier edition.")
    is_private = models.BooleanField(default=False, help_text="Its words there need sign-in.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text


class Edition(models.Model):
    """What a catalogue says of one edition of a series. Past ones have no record, and serve estimates."""

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="editions", db_index=False)
    series = models.CharField(max_length=200, help_text="As in `Record.series`, without the year.")
    own_id = models.CharField(max_length=200, help_text="The series' id in this catalogue.")
    origin = models.CharField(max_length=40)
    year = models.IntegerField()
    link = models.TextField(blank=True)
    event = models.DateField(null=True)
    days = models.JSONField(help_text="Each attribute's days.")
    subject = models.CharField(max_length=60, blank=True)
    ranks = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["theme", "series"])]

    def __str__(self) -> str:
        return f"{self.series}/{self.year}"


class Acceptance(models.Model):
    """How many papers a series took in one year, as ccf-deadlines has it. The series may be imported later."""

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="acceptances")
    title = models.CharField(max_length=200, help_text="The letters of the series' title.")
    year = models.IntegerField()
    rate = models.FloatField()
    accepted = models.IntegerField(null=True)
    submitted = models.IntegerField(null=True)

    def __str__(self) -> str:
        return f"{self.title}/{self.year}"


class Subscription(models.Model):
    """A theme that takes the public catalogues."""

    theme = models.OneToOneField(Theme, models.CASCADE, primary_key=True)
    subjects = models.JSONField(default=list, help_text="Empty for all.")
    due_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.theme)


class Correction(models.Model):
    """What a person said a field is. With no text, they said that it is wrong."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="corrections")
    attribute = models.CharField(max_length=KEY_LENGTH)
    round = models.CharField(max_length=140)
    text = models.TextField(blank=True)
    value = ValueField(null=True)
    page = models.ForeignKey(Page, models.SET_NULL, null=True, related_name="corrections")
    context = models.JSONField(null=True, help_text="The words before and after the text, where it was pointed at.")
    label = models.CharField(max_length=200, blank=True, help_text="The label that the page gives the text.")
    found_then = FactField(null=True, help_text="What the portal had found when it was corrected.")
    found_last = FactField(null=True, help_text="What the portal found when it last looked.")
    overtaken = models.BooleanField(default=False, help_text="The page's own value has changed since.")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    confirms = models.BooleanField(
        default=False, help_text="It vouches for the found value, for as long as that stays."
    )
    by_curator = models.BooleanField(default=True, help_text="A curator made or accepted it.")
    is_proposal = models.BooleanField(default=False, help_text="A member's, against a curator's. It waits for one.")
    made_at = models.DateTimeField(default=clock.now)
    undone_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["made_at", "pk"]

    def __str__(self) -> str:
        return self.text


class Field(models.Model):
    """A record's chosen value. The columns after `beside` serve ranking."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="fields")
    theme = models.ForeignKey(Theme, models.CASCADE, related_name="+", db_index=False)
    page = models.ForeignKey(Page, models.SET_NULL, null=True, related_name="+")
    attribute = models.CharField(max_length=KEY_LENGTH)
    round = models.CharField(max_length=140)
    role = models.CharField(max_length=10, default="any", help_text="Its attribute's, when it was resolved.")
    round_name = models.TextField(blank=True)
    order = models.IntegerField()
    position = models.IntegerField(null=True, help_text="Characters from the top of its page.")
    label = models.TextField(blank=True)
    text = PackedField(default="")
    value = ValueField(null=True)
    origin = OriginField(max_length=40)
    confidence = models.FloatField()
    is_kept = models.BooleanField(default=False, help_text="From an earlier copy: the page no longer gives it.")
    is_public = models.BooleanField(default=False, help_text="Its words need no sign-in.")
    beside = FactField(null=True, help_text="A differing value that this one outranks.")

    number = models.FloatField(null=True, help_text="A date's last day as an ordinal, an amount, or a latitude.")
    second_number = models.FloatField(null=True, help_text="A date's first day, or a longitude.")
    instant = models.FloatField(null=True)
    unit = models.CharField(max_length=20, blank=True, help_text="A unit, or a country.")
    online = models.BooleanField(default=False)
    terms = PackedBytesField(default=b"")

    class Meta:
        ordering = ["order"]
        indexes = [models.Index(fields=["theme", "attribute", "record"])]

    def __str__(self) -> str:
        return self.text

    @property
    def digest(self) -> str:
        """Returns a short mark of the text and value, by which a form says what it showed."""
        return hashlib.sha256(ascii((self.text, self.value)).encode()).hexdigest()[:16]

    @property
    def is_lent(self) -> bool:
        """Whether it is an earlier edition's, which stands in."""
        return self.origin == GivenBy.EARLIER_EDITION

    @property
    def is_doubtful(self) -> bool:
        """Only confidences that were measured count, and those that a rival or a changed page has lowered."""
        is_measured = is_definite(self.value) and self.role in (Role.MAIN, Role.HEADLINE, Role.SINGLE, Role.LOWEST)
        is_measured &= isinstance(self.origin, Origin) or self.confidence <= LEAST_CONFIDENCE
        is_measured |= bool(self.beside and self.beside.origin == GivenBy.OTHER_READING)
        is_taught = self.origin in (Origin.LEARNER, Origin.GROWN, Origin.QUOTE, GivenBy.CORRECTION, GivenBy.DERIVED)
        return (is_measured or is_taught) and self.confidence < DOUBT_BELOW


class Change(models.Model):
    """A difference between two states of a record's fields. With no attribute, of whether it is called off."""

    class Cause(models.TextChoices):
        SOURCE = "source"
        CORRECTION = "correction"
        READING = "reading"
        BACKFILL = "backfill", "a reading of many old pages, of which only moved values are told"
        COPY = "copy", "a curator went back to a copy"
        HIDDEN = "hidden", "the source changed under a correction"

    record = models.ForeignKey(Record, models.CASCADE, related_name="changes")
    attribute = models.CharField(max_length=KEY_LENGTH)
    round = models.CharField(max_length=140)
    round_name = models.TextField(blank=True)
    old = FactField(null=True)
    new = FactField(null=True)
    is_deadline = models.BooleanField(default=False, help_text="Only a deadline is extended.")
    cause = models.CharField(max_length=10, choices=Cause, default=Cause.SOURCE)
    seen_at = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.attribute}: {self.old} → {self.new}"


class Feed(models.Model):
    """A feed, or a list picked on a page, whose links are collected and which is checked again."""

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="feeds", verbose_name=_("theme"))
    url = models.TextField(_("address"))
    pattern = models.JSONField(null=True, editable=False, help_text="The picked list; none for RSS or Atom.")
    seen = models.JSONField(default=list, editable=False, help_text="Digests of the links that were dealt with.")
    checked_at = models.DateTimeField(_("last checked"), default=clock.now, editable=False)

    class Meta:
        verbose_name = _("source")
        verbose_name_plural = _("sources")

    def __str__(self) -> str:
        return self.url


class Geocoded(models.Model):
    """A geocoder's answer, kept so that it is asked once."""

    question = models.CharField(max_length=64, primary_key=True)
    value = ValueField(null=True)

    def __str__(self) -> str:
        return self.question

    @staticmethod
    def question_about(text: str) -> str:
        return text.strip().partition("\n")[0][:120]

    @classmethod
    def key_of(cls, text: str) -> str:
        return hashlib.sha256(cls.question_about(text).encode()).hexdigest()
