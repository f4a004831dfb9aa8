import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Theme",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\w[\\w.-]*\\Z", "Use letters, digits, hyphens and underscores."
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=200, verbose_name="title")),
                ("title_ja", models.CharField(blank=True, max_length=200, verbose_name="title in Japanese")),
                (
                    "keywords",
                    models.TextField(blank=True, help_text="One search a line.", verbose_name="search keywords"),
                ),
                ("is_sample", models.BooleanField(default=False, editable=False)),
            ],
            options={
                "verbose_name": "theme",
                "verbose_name_plural": "themes",
                "ordering": ["is_sample", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Attribute",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "key",
                    models.CharField(
                        blank=True,
                        help_text="Used in addresses and JSON. It never changes. Leave it empty to take it from the title.",
                        max_length=80,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\w[\\w.-]*\\Z", "Use letters, digits, hyphens and underscores."
                            )
                        ],
                        verbose_name="key",
                    ),
                ),
                ("title", models.CharField(max_length=200, verbose_name="title")),
                ("title_ja", models.CharField(blank=True, max_length=200, verbose_name="title in Japanese")),
                (
                    "kind",
                    models.CharField(
                        choices=[("text", "text"), ("date", "date"), ("place", "place"), ("quantity", "quantity")],
                        default="text",
                        max_length=10,
                        verbose_name="kind",
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("any", "any number of values"),
                            ("main", "main: one value a round"),
                            ("headline", "headline: may stand unlabelled in the banner"),
                            ("side", "side: takes values away from the main ones"),
                            ("list", "list"),
                            ("title", "title words: left out of names"),
                        ],
                        default="any",
                        max_length=10,
                        verbose_name="role",
                    ),
                ),
                (
                    "names",
                    models.TextField(
                        blank=True, help_text="The labels that pages use for it, one a line.", verbose_name="names"
                    ),
                ),
                (
                    "cues",
                    models.TextField(
                        blank=True,
                        help_text="One a line, such as: deadline|due + paper + -poster",
                        verbose_name="label cues",
                    ),
                ),
                ("sentence_cues", models.TextField(blank=True, verbose_name="sentence cues")),
                ("link_cues", models.TextField(blank=True, verbose_name="link cues")),
                (
                    "seeds",
                    models.TextField(
                        blank=True,
                        help_text="About ten examples, one a line, to grow more from.",
                        verbose_name="seed values",
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="enabled")),
                (
                    "is_deadline",
                    models.BooleanField(
                        default=False, help_text="A call is open until its last such date.", verbose_name="deadline"
                    ),
                ),
                (
                    "precedence",
                    models.IntegerField(
                        default=1000,
                        help_text="Where cues of several attributes match, the lowest number wins.",
                        verbose_name="precedence",
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[("starter", "built in"), ("learned", "learned"), ("entered", "entered")],
                        default="entered",
                        editable=False,
                        max_length=10,
                        verbose_name="origin",
                    ),
                ),
                ("edited", models.BooleanField(default=False, editable=False, verbose_name="edited")),
                ("refused_names", models.TextField(blank=True, editable=False)),
                ("weight", models.FloatField(default=0, editable=False, verbose_name="weight")),
                ("size_weight", models.FloatField(default=0, editable=False, verbose_name="by size")),
                ("bold_weight", models.FloatField(default=0, editable=False, verbose_name="by boldness")),
                ("page_count", models.IntegerField(default=0, editable=False, verbose_name="pages")),
                ("examples", models.JSONField(default=list, editable=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="aliases",
                        to="attrdict.attribute",
                        verbose_name="merged into",
                    ),
                ),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attributes",
                        to="attrdict.theme",
                        verbose_name="theme",
                    ),
                ),
            ],
            options={
                "verbose_name": "attribute",
                "verbose_name_plural": "attributes",
                "ordering": ["-weight", "precedence", "pk"],
                "constraints": [models.UniqueConstraint(fields=("theme", "key"), name="one_key_a_theme")],
            },
        ),
    ]
