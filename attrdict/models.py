from pathlib import Path

from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from extraction.labels.dictionary import Role, label_key
from extraction.values.kinds import Kind

DEFAULT_THEME = "cfp"
STARTERS = Path(__file__).parent / "starters"
KEY_LENGTH = 80
KEY_PATTERN = r"\w[\w.-]*"
_is_key = RegexValidator(rf"^{KEY_PATTERN}\Z", _("Use letters, digits, hyphens and underscores."))


def lines(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line.strip() for line in text.splitlines() if line.strip()))


def shipped_models() -> list[tuple[str, str]]:
    names = sorted(path.name.removesuffix(".weights.json") for path in STARTERS.glob("*.weights.json"))
    return [(name, name) for name in names]


class Theme(models.Model):
    name = models.CharField(_("name"), max_length=KEY_LENGTH, unique=True, validators=[_is_key])
    title = models.CharField(_("title"), max_length=200, blank=True)
    title_ja = models.CharField(_("title in Japanese"), max_length=200, blank=True)
    keywords = models.TextField(_("search keywords"), blank=True, help_text=_("One search a line."))
    subject_words = models.TextField(
        _("subject words"),
        blank=True,
        help_text=_("Separated by semicolons. A page that a search finds is listed only if it has two of them."),
    )
    is_sample = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["is_sample", "pk"]
        verbose_name = _("theme")
        verbose_name_plural = _("themes")

    def __str__(self) -> str:
        return (get_language() == "ja" and self.title_ja) or self.title or self.name


class Attribute(models.Model):
    class Origin(models.TextChoices):
        STARTER = "starter", _("built in")
        LEARNED = "learned", _("learned")
        ENTERED = "entered", _("entered")

    KINDS = [
        (Kind.TEXT.value, _("text")),
        (Kind.DATE.value, _("date")),
        (Kind.PLACE.value, _("place")),
        (Kind.QUANTITY.value, _("quantity")),
        (Kind.CHOICE.value, _("choice")),
    ]
    ROLES = [
        (Role.ANY.value, _("any number of values")),
        (Role.MAIN.value, _("main: one value a round")),
        (Role.HEADLINE.value, _("headline: may stand unlabelled in the banner")),
        (Role.SIDE.value, _("side: takes values away from the main ones")),
        (Role.LIST.value, _("list")),
        (Role.SINGLE.value, _("single: the best supported amount or choice")),
        (Role.LOWEST.value, _("lowest: the lowest amount")),
        (Role.TITLE.value, _("title words: left out of names")),
    ]

    theme = models.ForeignKey(Theme, models.CASCADE, related_name="attributes", verbose_name=_("theme"))
    key = models.CharField(
        _("key"),
        max_length=KEY_LENGTH,
        blank=True,
        validators=[_is_key],
        help_text=_("Used in addresses and JSON. It never changes. Leave it empty to take it from the title."),
    )
    title = models.CharField(_("title"), max_length=200)
    title_ja = models.CharField(_("title in Japanese"), max_length=200, blank=True)
    description = models.TextField(
        _("description"), blank=True, max_length=500, help_text=_("What belongs in it, where its title leaves a doubt.")
    )
    kind = models.CharField(_("kind"), max_length=10, choices=KINDS, default=Kind.TEXT.value)
    role = models.CharField(_("role"), max_length=10, choices=ROLES, default=Role.ANY.value)
    names = models.TextField(_("names"), blank=True, help_text=_("The labels that pages use for it, one a line."))
    choices = models.TextField(
        _("listed values"),
        blank=True,
        help_text=_("For a choice. One a line, such as: online / オンライン: remote|virtual"),
    )
    cues = models.TextField(
        _("label cues"), blank=True, help_text=_("One a line, such as: deadline|due + paper + -poster")
    )
    sentence_cues = models.TextField(_("sentence cues"), blank=True)
    link_cues = models.TextField(_("link cues"), blank=True)
    name_words = models.TextField(
        _("endings of proper names"),
        blank=True,
        help_text=_("For a text that is an organisation's name: one a line, such as Society."),
    )
    seeds = models.TextField(
        _("seed values"), blank=True, help_text=_("About ten examples, one a line, to grow more from.")
    )
    enabled = models.BooleanField(_("enabled"), default=True)
    is_deadline = models.BooleanField(
        _("deadline"), default=False, help_text=_("A call is open until its last such date.")
    )
    precedence = models.IntegerField(
        _("precedence"), default=1000, help_text=_("Where cues of several attributes match, the lowest number wins.")
    )
    stage = models.PositiveIntegerField(
        _("stage"), null=True, blank=True, help_text=_("Its place in the usual order of a page's dates.")
    )
    longest_days = models.PositiveIntegerField(
        _("longest range"), null=True, blank=True, help_text=_("In days. A longer range is not its value.")
    )
    within_days = models.PositiveIntegerField(
        _("distance from the headline date"),
        null=True,
        blank=True,
        help_text=_("In days. A date further off is not its value."),
    )
    days_before = models.PositiveIntegerField(
        _("days before"),
        null=True,
        blank=True,
        validators=[MaxValueValidator(3650)],
        help_text=_("Where no page or person gives this date, it is so many days before the other."),
    )
    counted_from = models.CharField(_("counted from"), max_length=KEY_LENGTH, blank=True)
    excused_by = models.CharField(
        _("not expected with"),
        max_length=200,
        blank=True,
        help_text=_("A choice with which a record does not count as missing it, such as: format=online"),
    )
    in_summary = models.BooleanField(
        _("in the summary"), default=False, help_text=_("Its value is in the short line under each row of the table.")
    )
    model = models.CharField(
        _("model"),
        max_length=KEY_LENGTH,
        blank=True,
        choices=shipped_models,
        help_text=_("The built-in weights that score its values, if any."),
    )
    merged_into = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="aliases", verbose_name=_("merged into")
    )
    maybe_same = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", editable=False, help_text="An unsure merge."
    )
    kept_apart = models.JSONField(default=list, blank=True, editable=False, help_text="Keys that a person says differ.")
    is_hidden = models.BooleanField(default=False, editable=False, help_text="It is not among the default columns.")
    is_name = models.BooleanField(default=False, editable=False, help_text="Its text names the records.")
    is_chosen_name = models.BooleanField(default=False, editable=False, help_text="A person said so.")
    former = models.JSONField(
        default=dict, blank=True, editable=False, help_text="Its title and kind before they were changed in a table."
    )
    origin = models.CharField(_("origin"), max_length=10, choices=Origin, default=Origin.ENTERED, editable=False)
    edited = models.BooleanField(_("edited"), default=False, editable=False)
    default_names = models.TextField(blank=True, editable=False, help_text="The names that no person gave it.")
    refused_names = models.TextField(blank=True, editable=False)
    slots = models.TextField(blank=True, editable=False, help_text="Where sites give it with no label, one a line.")

    merit = models.FloatField(default=0, editable=False, help_text="How good a column it makes.")
    weight = models.FloatField(_("weight"), default=0, editable=False)
    size_weight = models.FloatField(_("by size"), default=0, editable=False)
    bold_weight = models.FloatField(_("by boldness"), default=0, editable=False)
    page_count = models.IntegerField(_("pages"), default=0, editable=False)
    examples = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["-weight", "precedence", "pk"]
        constraints = [models.UniqueConstraint(fields=["theme", "key"], name="one_key_a_theme")]
        verbose_name = _("attribute")
        verbose_name_plural = _("attributes")

    def __str__(self) -> str:
        return (get_language() == "ja" and self.title_ja) or self.title

    @property
    def belongs_to_learner(self) -> bool:
        """Whether a rebuild may change or drop it."""
        return self.origin == self.Origin.LEARNED and not self.edited

    @property
    def survivor(self) -> "Attribute":
        """Itself, or the attribute that it was merged into."""
        return self.merged_into or self

    @property
    def claimed_names(self) -> tuple[str, ...]:
        """The names that a person gave it."""
        if self.names == self.default_names:
            return ()
        defaults = set(map(label_key, lines(self.default_names)))
        return tuple(name for name in lines(self.names) if label_key(name) not in defaults)
