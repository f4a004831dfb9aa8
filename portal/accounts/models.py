"""Each person's own things. Every query for them names the user."""

import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from attrdict.models import Theme
from portal.core import clock
from portal.store.models import Record


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Profile(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    place = models.CharField(max_length=200, blank=True)
    zone = models.CharField(max_length=60, blank=True, help_text="Empty to follow the browser.")
    browser_zone = models.CharField(max_length=60, blank=True, help_text="For reminders and feeds, which have none.")
    language = models.CharField(max_length=10, default="en", help_text="For mail and feeds, which have no browser.")
    wants_mail = models.BooleanField(default=True)
    news_token = models.CharField(max_length=40, default=new_token, unique=True)

    def __str__(self) -> str:
        return str(self.user)

    @property
    def time_zone(self) -> str:
        """The chosen zone, or else that of the browser which they last used."""
        return self.zone or self.browser_zone or "UTC"


class Star(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    record = models.ForeignKey(Record, models.CASCADE, related_name="stars")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "record"], name="one_star")]

    def __str__(self) -> str:
        return str(self.record)


class Visit(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    record = models.ForeignKey(Record, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "record"], name="one_visit")]

    def __str__(self) -> str:
        return str(self.record)


class Abstract(models.Model):
    key = models.CharField(max_length=24, primary_key=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    text = models.TextField()
    used_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.key


class SavedView(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    theme = models.ForeignKey(Theme, models.CASCADE, related_name="+")
    name = models.CharField(max_length=200)
    path = models.TextField()
    query = models.TextField(blank=True)
    token = models.CharField(max_length=40, default=new_token, unique=True)
    seen = models.JSONField(default=list, help_text="Ids of the records in its calendar, as its owner knows them.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{self.path}?{self.query}".rstrip("?")


class ColumnChoice(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    theme = models.ForeignKey(Theme, models.CASCADE, related_name="+")
    shown = models.JSONField(default=list, help_text="Keys, in order.")
    offered = models.JSONField(default=list, help_text="The keys that were taught by then. Later ones come into view.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "theme"], name="one_column_choice")]

    def __str__(self) -> str:
        return ", ".join(self.shown)


class Notice(models.Model):
    class Kind(models.TextChoices):
        MATCH = "match"
        LEFT = "left"
        PROPOSAL = "proposal"
        CHANGE = "change"
        OVERTAKEN = "overtaken"
        EDITION = "edition"
        REMINDER = "reminder"
        REMOVED = "removed"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    record = models.ForeignKey(Record, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    about = models.BigIntegerField(default=0, help_text="The change or correction, if any.")
    also_about = models.JSONField(default=list, help_text="Further changes that came with it.")
    is_draft = models.BooleanField(default=False, help_text="The rest of its news is still to be added.")
    view_name = models.CharField(max_length=200, blank=True)
    left_view = models.CharField(max_length=200, blank=True, help_text="A view that it left as it entered that one.")
    at = models.DateTimeField(default=clock.now)
    read = models.BooleanField(default=False)
    mailed = models.BooleanField(default=False, db_index=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.kind}: {self.record}"


class Plan(models.Model):
    """Where one paper is to go, and where next if it is rejected."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    theme = models.ForeignKey(Theme, models.CASCADE, related_name="+")
    title = models.CharField(max_length=200)
    abstract = models.TextField(blank=True)
    is_shared = models.BooleanField(default=False, help_text="All who are signed in may read it.")
    needed_by = models.DateField(null=True, help_text="The day by which the paper must have been accepted.")
    draft_days = models.PositiveSmallIntegerField(null=True, help_text="A draft is due so long before each deadline.")
    draft_revision = models.PositiveIntegerField(default=0, help_text="How often the draft's days have changed.")
    draft_changed_at = models.DateTimeField(null=True)
    token = models.CharField(max_length=40, default=new_token, unique=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("plan", args=[self.pk])


class Step(models.Model):
    """One try of a plan. Its dates are looked up anew each time, so that it follows extensions and new editions."""

    class State(models.TextChoices):
        PLANNED = "planned", _("planned")
        SUBMITTED = "submitted", _("submitted")
        ACCEPTED = "accepted", pgettext_lazy("of a paper", "accepted")
        REJECTED = "rejected", pgettext_lazy("of a paper", "rejected")

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="steps")
    record = models.ForeignKey(Record, models.CASCADE, related_name="+")
    due = models.DateField(help_text="Which of its series' deadlines is meant: the nearest to this day.")
    chance = models.CharField(max_length=400, blank=True, help_text="Its real round's id; empty while it is estimated.")
    is_removed = models.BooleanField(default=False, help_text="Its owner knows that its record was removed.")
    state = models.CharField(max_length=10, choices=State, default=State.PLANNED)
    decided_on = models.DateField(null=True)

    class Meta:
        ordering = ["due", "pk"]

    def __str__(self) -> str:
        return f"{self.record} {self.due}"


class SignInLink(models.Model):
    digest = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.user)


class SignInAttempt(models.Model):
    username = models.CharField(max_length=150, db_index=True)
    at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return self.username


class Milestone(models.Model):
    """Something that is done once in a portal's life."""

    name = models.CharField(max_length=40, primary_key=True)

    def __str__(self) -> str:
        return self.name
