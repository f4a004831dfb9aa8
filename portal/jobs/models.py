from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from attrdict.models import Theme
from portal.core import clock
from portal.store.columns import MessageField
from portal.store.models import Record


class Job(models.Model):
    class Kind(models.TextChoices):
        COLLECT = "collect", _("Collect pages")
        SEARCH = "search", _("Find more")
        IMPORT = "import", _("Import a list")
        CHECK = "check", _("Check for changes")
        UPDATE = "update", _("Update the dictionary and fields")
        LEARN = "learn", _("Learn from corrections")
        GROW = "grow", _("Grow values")
        MEANING = "meaning", _("Prepare matching by meaning")
        READ = "read", _("Second reading")

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=10, choices=Kind)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    started_at = models.DateTimeField(default=clock.now)
    touched_at = models.DateTimeField(default=clock.now)
    finished_at = models.DateTimeField(null=True, db_index=True)
    cancelled = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])


class Task(models.Model):
    """One step of a job. It ends in the transaction that stores its result, so the result is stored once."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        ASKING = "asking"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    job = models.ForeignKey(Job, models.CASCADE, related_name="tasks", db_index=False)
    step = models.CharField(max_length=20)
    source = models.TextField(blank=True)
    options = models.JSONField(default=dict)
    body = models.BinaryField(default=b"")
    stage = models.IntegerField(default=0, help_text="It waits for the job's tasks of earlier stages.")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    host = models.CharField(max_length=300, blank=True, help_text="That it fetches from.")
    ticket = models.UUIDField(null=True, help_text="While the engine has it. Each start takes a new one.")
    due_at = models.DateTimeField(default=clock.now, help_text="With no word of it by then, it may have been lost.")
    interruptions = models.IntegerField(default=0)
    progress = models.FloatField(default=0)
    problem = MessageField(null=True)
    note = MessageField(null=True)
    record = models.ForeignKey(Record, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(fields=["job", "state", "stage", "id"], name="tasks_in_order"),
            models.Index(fields=["ticket"], condition=models.Q(ticket__isnull=False), name="tasks_in_the_engine"),
        ]

    def __str__(self) -> str:
        return self.source or self.step


class Host(models.Model):
    """What all workers know of a site that they fetch from."""

    origin = models.CharField(max_length=300, primary_key=True)
    free_at = models.DateTimeField(default=clock.now)
    barred_until = models.DateTimeField(null=True, help_text="From Retry-After.")
    robots = models.TextField(blank=True)
    robots_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.origin
