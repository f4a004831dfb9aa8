"""A series has subjects, ranks and acceptance rates, and a curator's tags are kept apart from its subjects."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def subject_of(series: str) -> str:
    origin, _, rest = series.partition("/")
    return {"ccf-deadlines": rest.partition("/")[0][:60], "ai-deadlines": "AI"}.get(origin, "")


def carry_over(apps: Any, schema_editor: Any) -> None:
    records, editions = (apps.get_model("pages", name).objects for name in ("Record", "Edition"))
    for own_id in set(editions.values_list("own_id", flat=True)):
        editions.filter(own_id=own_id).update(subject=subject_of(own_id))
    for record in records.exclude(series="", tags=[], brought__isnull=True).defer("terms", "public_terms"):
        series, _, year = record.series.rpartition("/")
        own = editions.filter(theme=record.theme_id, series=series)
        if series and not own.exists():
            details = {"origin": series.partition("/")[0], "subject": subject_of(series), "days": {}}
            details["year"] = int(year) if year.isdecimal() else 0
            editions.create(theme_id=record.theme_id, series=series, own_id=series, link=record.source, **details)
        if record.listed_ranks:
            own.filter(origin=series.partition("/")[0]).update(ranks=record.listed_ranks)
        record.listed_tags = sorted(set(own.values_list("subject", flat=True)) - {""})
        record.given_tags = [tag for tag in record.tags if tag not in record.listed_tags]
        # Only a catalogue that listed this very edition gave it a subject to take away.
        had = set(own.filter(year=year if year.isdecimal() else 0).values_list("subject", flat=True))
        record.dropped_tags = sorted(had - {"", *record.tags})
        if record.brought and "tags" in record.brought["details"]:
            record.brought["details"]["given_tags"] = record.brought["details"].pop("tags")
        record.stale = bool(series) or record.stale
        record.save(update_fields=["listed_tags", "given_tags", "dropped_tags", "brought", "stale"])
    apps.get_model("pages", "ThemeCounter").objects.update(series_revision=0)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("attrdict", "0009_slots_and_merit"),
        ("pages", "0015_claims_and_merges"),
    ]

    operations = [
        migrations.AddField(
            model_name="edition",
            name="ranks",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="edition",
            name="subject",
            field=models.CharField(blank=True, max_length=60),
        ),
        migrations.AddField(
            model_name="record",
            name="acceptance",
            field=models.JSONField(default=list, help_text="Its series' acceptance rates, the latest first."),
        ),
        migrations.AddField(
            model_name="record",
            name="dropped_tags",
            field=models.JSONField(default=list, help_text="Those of its series that a curator took away."),
        ),
        migrations.AddField(
            model_name="record",
            name="given_tags",
            field=models.JSONField(default=list, help_text="Those that a curator added."),
        ),
        migrations.AddField(
            model_name="record",
            name="listed_tags",
            field=models.JSONField(default=list, help_text="Its series' subjects."),
        ),
        migrations.AddField(
            model_name="statement",
            name="is_private",
            field=models.BooleanField(default=False, help_text="Its words there need sign-in."),
        ),
        migrations.AddField(
            model_name="statement",
            name="lender",
            field=models.ForeignKey(
                help_text="The earlier edition.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="pages.record",
            ),
        ),
        migrations.AlterField(
            model_name="record",
            name="listed_ranks",
            field=models.JSONField(default=list, help_text="Its series'."),
        ),
        migrations.CreateModel(
            name="Acceptance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(help_text="The letters of the series' title.", max_length=200)),
                ("year", models.IntegerField()),
                ("rate", models.FloatField()),
                ("accepted", models.IntegerField(null=True)),
                ("submitted", models.IntegerField(null=True)),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="acceptances", to="attrdict.theme"
                    ),
                ),
            ],
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
    ]
