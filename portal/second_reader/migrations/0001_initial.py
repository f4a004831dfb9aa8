import django.db.models.deletion
from django.db import migrations, models

import portal.core.clock
import portal.store.columns


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attrdict", "0011_descriptions"),
        ("pages", "0019_backfills"),
    ]

    operations = [
        migrations.CreateModel(
            name="Budget",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("daily_tokens", models.PositiveIntegerField(default=2000000)),
                ("day", models.DateField(null=True)),
                ("used_that_day", models.BigIntegerField(default=0)),
                ("used_in_all", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Reader",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("model", models.TextField()),
                ("connected_at", models.DateTimeField(default=portal.core.clock.now)),
                ("may_see_private", models.BooleanField(default=False)),
                (
                    "entered_keys",
                    models.JSONField(default=list, help_text="The columns that people had added when it last looked."),
                ),
                ("say", models.FloatField(default=0.7, help_text="The chance that a value which it gives is right.")),
                (
                    "thoroughness",
                    models.FloatField(default=0.5, help_text="The chance that it gives a value which the page has."),
                ),
                ("problem", portal.store.columns.MessageField(help_text="Why it last stopped.", null=True)),
                ("rests_until", models.DateTimeField(null=True)),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="attrdict.theme"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "snapshot",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="answer",
                        serialize=False,
                        to="pages.snapshot",
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        blank=True, help_text="Of what the page said. Empty to ask in any case.", max_length=64
                    ),
                ),
                ("columns", models.JSONField(default=list, help_text="The keys that were asked for.")),
                ("quotes", portal.store.columns.PackedField(default=list)),
                ("found", portal.store.columns.PackedFoundField(default=list)),
                (
                    "absent",
                    models.JSONField(
                        default=list, help_text="The keys for which it saw the whole page, and gave nothing."
                    ),
                ),
                ("agreed", models.IntegerField(default=0, help_text="The portal's sure values that it gave too.")),
                (
                    "differed",
                    models.IntegerField(
                        default=0, help_text="Those that it contradicted, and the words that it made up."
                    ),
                ),
                ("missed", models.IntegerField(default=0, help_text="Those that it left out.")),
                ("tokens", models.IntegerField(default=0)),
                ("problem", portal.store.columns.MessageField(null=True)),
                (
                    "due",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("changed", "it was carried over from an earlier copy"),
                            ("asked", "it is to be asked again"),
                        ],
                        max_length=10,
                    ),
                ),
                ("asked_at", models.DateTimeField(default=portal.core.clock.now)),
                (
                    "reader",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="answers", to="second_reader.reader"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(blank=True, max_length=200)),
                (
                    "kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("text", "text"),
                            ("date", "date"),
                            ("place", "place"),
                            ("quantity", "quantity"),
                            ("choice", "choice"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "examples",
                    models.JSONField(default=list, help_text="The words of its value on each page that has one."),
                ),
                (
                    "merged",
                    models.JSONField(default=list, help_text="The survivor's key and the other's, if it is a merge."),
                ),
                ("is_declined", models.BooleanField(default=False)),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="attrdict.theme"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="reader",
            constraint=models.UniqueConstraint(fields=("theme", "url", "model"), name="one_reader_a_model"),
        ),
    ]
