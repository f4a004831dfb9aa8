import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import portal.core.clock
import portal.store.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attrdict", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Page",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.TextField()),
                (
                    "key",
                    models.CharField(
                        help_text="A digest of the address, the same for all its spellings.", max_length=64
                    ),
                ),
                ("fetch_url", models.TextField(blank=True, help_text="Empty for a file or an upload.")),
                ("pasted", models.BooleanField(default=False)),
                ("validators", models.JSONField(default=dict, help_text="Headers for a conditional request.")),
                ("checked_at", models.DateTimeField(default=portal.core.clock.now)),
                ("problem", models.JSONField(null=True)),
                ("stale", models.BooleanField(default=False)),
                ("name", models.TextField(blank=True)),
                ("year", models.IntegerField(null=True)),
                ("found", models.JSONField(default=list)),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="attrdict.theme"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Geocoded",
            fields=[
                ("question", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("value", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Knowledge",
            fields=[
                (
                    "theme",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="attrdict.theme",
                    ),
                ),
                ("version", models.UUIDField(default=uuid.uuid4)),
                ("entries", models.JSONField(default=list)),
                ("learner", models.JSONField(null=True)),
                ("grown", models.JSONField(default=dict)),
                ("reader_version", models.IntegerField(default=portal.store.models.current_reader)),
                ("learned_from", models.IntegerField(default=0, help_text="Pages at the last rebuild.")),
                ("anchors", models.JSONField(default=dict, help_text="A link word's expected words.")),
            ],
        ),
        migrations.CreateModel(
            name="Stylesheet",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("packed", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "theme",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="attrdict.theme",
                    ),
                ),
                ("token", models.UUIDField(default=uuid.uuid4, help_text="Tells apart themes that had the same id.")),
                ("revision", models.BigIntegerField(default=0)),
                ("pages", models.IntegerField(default=0)),
                (
                    "looked_at",
                    models.DateTimeField(default=portal.core.clock.now, help_text="When due checks were last queued."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Contents",
            fields=[
                (
                    "page",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="pages.page"
                    ),
                ),
                ("text", models.TextField()),
                ("words", models.JSONField()),
                ("prominence", models.JSONField()),
                ("terms", models.BinaryField()),
                ("links", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Feed",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField(verbose_name="address")),
                (
                    "pattern",
                    models.JSONField(editable=False, help_text="The picked list; none for RSS or Atom.", null=True),
                ),
                ("seen", models.JSONField(default=list, editable=False)),
                (
                    "checked_at",
                    models.DateTimeField(default=portal.core.clock.now, editable=False, verbose_name="last checked"),
                ),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feeds",
                        to="attrdict.theme",
                        verbose_name="theme",
                    ),
                ),
            ],
            options={
                "verbose_name": "source",
                "verbose_name_plural": "sources",
            },
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("source", models.TextField(verbose_name="source")),
                ("site", models.TextField()),
                (
                    "series",
                    models.CharField(
                        blank=True, db_index=True, help_text="Its id in an imported list.", max_length=200
                    ),
                ),
                ("name", models.TextField(blank=True, verbose_name="name")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("listed", "listed"),
                            ("aside", "put aside"),
                            ("removed", "removed"),
                            ("joined", "joined to another"),
                        ],
                        default="listed",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("rank", models.CharField(blank=True, max_length=40, verbose_name="rank")),
                ("tags", models.JSONField(blank=True, default=list)),
                ("notes", models.TextField(blank=True, verbose_name="notes")),
                ("added_at", models.DateTimeField(default=portal.core.clock.now, verbose_name="added")),
                ("listed_ranks", models.JSONField(default=list, help_text="From an imported list.")),
                ("checked_at", models.DateTimeField(null=True)),
                ("problem", models.JSONField(null=True)),
                ("doubt", models.FloatField(default=0, help_text="How much a correction here would teach.")),
                ("terms", models.BinaryField(default=b"")),
                ("revision", models.BigIntegerField(default=0)),
                ("unsettled", models.BooleanField(default=False, help_text="Its fields must be chosen again.")),
                (
                    "joined",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="pages.record",
                    ),
                ),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="records",
                        to="attrdict.theme",
                        verbose_name="theme",
                    ),
                ),
            ],
            options={
                "verbose_name": "record",
                "verbose_name_plural": "records",
                "permissions": [("curate", "Can rank, tag and remove records, and teach the portal")],
            },
        ),
        migrations.AddField(
            model_name="page",
            name="record",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="pages", to="pages.record"
            ),
        ),
        migrations.CreateModel(
            name="Field",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("attribute", models.CharField(max_length=80)),
                ("round", models.CharField(max_length=140)),
                ("round_name", models.TextField(blank=True)),
                ("order", models.IntegerField()),
                ("position", models.IntegerField(help_text="Characters from the top of its page.", null=True)),
                ("label", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("value", models.JSONField(null=True)),
                ("origin", models.CharField(max_length=40)),
                ("confidence", models.FloatField()),
                ("beside", models.JSONField(help_text="A differing value that this one outranks.", null=True)),
                (
                    "number",
                    models.FloatField(
                        help_text="A date's last day as an ordinal, an amount, or a latitude.", null=True
                    ),
                ),
                ("second_number", models.FloatField(help_text="A date's first day, or a longitude.", null=True)),
                ("instant", models.FloatField(null=True)),
                ("unit", models.CharField(blank=True, help_text="A unit, or a country.", max_length=20)),
                ("online", models.BooleanField(default=False)),
                ("terms", models.BinaryField(default=b"")),
                (
                    "page",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="pages.page"
                    ),
                ),
                (
                    "theme",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="attrdict.theme",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="fields", to="pages.record"
                    ),
                ),
            ],
            options={
                "ordering": ["order"],
            },
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("attribute", models.CharField(max_length=80)),
                ("round", models.CharField(max_length=140)),
                ("text", models.TextField(blank=True)),
                ("value", models.JSONField(null=True)),
                (
                    "context",
                    models.JSONField(
                        help_text="The words before and after the text, where it was pointed at.", null=True
                    ),
                ),
                (
                    "label",
                    models.CharField(blank=True, help_text="The label that the page gives the text.", max_length=200),
                ),
                (
                    "found_then",
                    models.JSONField(help_text="What the portal had found when it was corrected.", null=True),
                ),
                ("overtaken", models.BooleanField(default=False, help_text="The page's own value has changed since.")),
                ("made_at", models.DateTimeField(default=portal.core.clock.now)),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "page",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="corrections",
                        to="pages.page",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="corrections", to="pages.record"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("attribute", models.CharField(max_length=80)),
                ("round", models.CharField(max_length=140)),
                ("old", models.JSONField(null=True)),
                ("new", models.JSONField()),
                ("seen_at", models.DateTimeField(default=portal.core.clock.now)),
                ("announced", models.BooleanField(db_index=True, default=False)),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="pages.record"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("packed", models.BinaryField()),
                ("encoding", models.CharField(blank=True, max_length=40)),
                ("sheets", models.JSONField(default=dict, help_text="Each stylesheet's digest, by address.")),
                ("digest", models.CharField(max_length=64)),
                ("taken_at", models.DateTimeField(default=portal.core.clock.now)),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="snapshots", to="pages.page"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="page",
            name="snapshot",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="pages.snapshot"
            ),
        ),
        migrations.CreateModel(
            name="Statement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("attribute", models.CharField(max_length=80)),
                ("text", models.TextField()),
                ("value", models.JSONField(null=True)),
                ("origin", models.CharField(max_length=40)),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="statements", to="pages.record"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=120)),
                ("text", models.TextField()),
                ("kind", models.CharField(max_length=10)),
                ("size", models.FloatField()),
                ("bold", models.BooleanField()),
                ("layout", models.FloatField()),
                ("example", models.TextField()),
                (
                    "theme",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="attrdict.theme",
                    ),
                ),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="candidates", to="pages.page"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["theme", "key"], name="pages_candi_theme_i_c2eaf5_idx")],
            },
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(condition=models.Q(("unsettled", True)), fields=["theme"], name="unsettled_records"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["theme", "revision"], name="pages_recor_theme_i_caf33f_idx"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["theme", "status", "-doubt"], name="pages_recor_theme_i_075efb_idx"),
        ),
        migrations.AddIndex(
            model_name="field",
            index=models.Index(fields=["theme", "attribute", "record"], name="pages_field_theme_i_d89c35_idx"),
        ),
        migrations.AddIndex(
            model_name="page",
            index=models.Index(condition=models.Q(("stale", True)), fields=["theme"], name="stale_pages"),
        ),
        migrations.AddConstraint(
            model_name="page",
            constraint=models.UniqueConstraint(fields=("theme", "key"), name="one_page_an_address"),
        ),
    ]
