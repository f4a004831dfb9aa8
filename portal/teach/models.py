from django.db import models
from django.utils.translation import gettext_lazy as _

from attrdict.models import Attribute


class GrownValue(models.Model):
    class State(models.TextChoices):
        PROPOSED = "proposed", _("proposed")
        ACCEPTED = "accepted", _("accepted")
        REJECTED = "rejected", _("rejected")

    attribute = models.ForeignKey(Attribute, models.CASCADE, related_name="values", verbose_name=_("attribute"))
    key = models.CharField(max_length=400)
    text = models.TextField(_("value"))
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PROPOSED)
    confidence = models.FloatField(_("confidence"), default=0)
    templates = models.JSONField(default=list)
    places = models.JSONField(default=list, help_text="Record, page and span of some of its occurrences.")
    page_count = models.IntegerField(_("pages"), default=0)

    class Meta:
        ordering = ["-confidence", "pk"]
        constraints = [models.UniqueConstraint(fields=["attribute", "key"], name="one_value_an_attribute")]
        verbose_name = _("grown value")
        verbose_name_plural = _("grown values")

    def __str__(self) -> str:
        return self.text


class GrownTemplates(models.Model):
    """The templates that an attribute's last growing found, trusted or not."""

    attribute = models.OneToOneField(Attribute, models.CASCADE, primary_key=True, related_name="+")
    by_name = models.JSONField(help_text="Each template's left side, right side, header and Prob.")
    longest = models.IntegerField(help_text="The most tokens that a value may have.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.attribute)
