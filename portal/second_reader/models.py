"""The reader's answers are data, like corrections. The values found from them, and its say, are derived."""

from django.conf import settings
from django.db import models

from attrdict.models import Attribute, Theme
from portal.core import clock
from portal.store.columns import MessageField, PackedField, PackedFoundField
from portal.store.models import Snapshot


class Budget(models.Model):
    """The portal's one row."""

    daily_tokens = models.PositiveIntegerField(default=2_000_000)
    day = models.DateField(null=True)
    used_that_day = models.BigIntegerField(default=0)
    used_in_all = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.used_today} of {self.daily_tokens}"

    @classmethod
    def current(cls) -> "Budget":
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def used_today(self) -> int:
        return self.used_that_day if self.day == clock.now().date() else 0

    @property
    def is_spent(self) -> bool:
        return self.used_today >= self.daily_tokens


class Reader(models.Model):
    """One server's model, as it has done in one theme. Another server or model starts with no trust and no consent."""

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="+")
    url = models.TextField()
    model = models.TextField()
    connected_at = models.DateTimeField(default=clock.now)
    may_see_private = models.BooleanField(default=False)
    entered_keys = models.JSONField(default=list, help_text="The columns that people had added when it last looked.")
    say = models.FloatField(default=0.7, help_text="The chance that a value which it gives is right.")
    thoroughness = models.FloatField(default=0.5, help_text="The chance that it gives a value which the page has.")
    problem = MessageField(null=True, help_text="Why it last stopped.")
    rests_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["theme", "url", "model"], name="one_reader_a_model")]

    def __str__(self) -> str:
        return self.model

    @classmethod
    def of(cls, theme: Theme) -> "Reader":
        """Returns the one that the settings name, which may not be saved yet."""
        named = {"theme": theme, "url": settings.READER_URL, "model": settings.READER_MODEL}
        return cls.objects.filter(**named).first() or cls(**named)


class Answer(models.Model):
    """What a reader said of one copy of a page."""

    class Due(models.TextChoices):
        CHANGED = "changed", "it was carried over from an earlier copy"
        ASKED = "asked", "it is to be asked again"

    snapshot = models.OneToOneField(Snapshot, models.CASCADE, primary_key=True, related_name="answer")
    reader = models.ForeignKey(Reader, models.CASCADE, related_name="answers")
    digest = models.CharField(max_length=64, blank=True, help_text="Of what the page said. Empty to ask in any case.")
    columns = models.JSONField(default=list, help_text="The keys that were asked for.")
    quotes = PackedField(default=list)
    found = PackedFoundField(default=list)
    absent = models.JSONField(default=list, help_text="The keys for which it saw the whole page, and gave nothing.")
    agreed = models.IntegerField(default=0, help_text="The portal's sure values that it gave too.")
    differed = models.IntegerField(default=0, help_text="Those that it contradicted, and the words that it made up.")
    missed = models.IntegerField(default=0, help_text="Those that it left out.")
    tokens = models.IntegerField(default=0)
    problem = MessageField(null=True)
    due = models.CharField(max_length=10, choices=Due, blank=True)
    asked_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return str(self.snapshot_id)


class Suggestion(models.Model):
    """A new column, or two columns that are one, for a curator to accept."""

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="+")
    title = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=10, choices=Attribute.KINDS, blank=True)
    examples = models.JSONField(default=list, help_text="The words of its value on each page that has one.")
    merged = models.JSONField(default=list, help_text="The survivor's key and the other's, if it is a merge.")
    is_declined = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title or " = ".join(self.merged)
