"""All of this is derived: from the records, by the language model."""

from django.db import models

from attrdict.models import Theme
from portal.store.models import Record


class Line(models.Model):
    """One text's vector, kept so that no text is embedded twice."""

    digest = models.CharField(max_length=32, primary_key=True, help_text="Of the model and the text.")
    vector = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class Subject(models.Model):
    """What a record is about, as one vector."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="subject")
    theme = models.ForeignKey(Theme, models.CASCADE, related_name="+", db_index=False)
    model = models.CharField(max_length=16, help_text="The model's fingerprint.")
    read_revision = models.BigIntegerField(help_text="The record's, when its lines were read.")
    revision = models.BigIntegerField(help_text="The theme's, when this was stored.")
    vector = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["theme", "model", "revision", "record"])]

    def __str__(self) -> str:
        return str(self.record_id)
