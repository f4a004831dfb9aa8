import csv
from pathlib import Path
from typing import Any

from django.db import migrations, models


def fill_edited_attributes(apps: Any, schema_editor: Any) -> None:
    """An edited attribute is not renewed from the starter, so it gets the new cells here."""
    built_in = apps.get_model("attrdict", "Attribute").objects.filter(origin="starter", edited=True)
    starter = (Path(__file__).parents[1] / "starters/cfp.csv").read_text("utf-8")
    for row in csv.DictReader(starter.splitlines(keepends=True)):
        own = built_in.filter(key=row["key"], kind=row["kind"])
        own.update(excused_by=row["excused_by"], in_summary=row["in_summary"] == "yes")
        if row["key"] == "page_limit":
            cells = {column: row[column] for column in ("role", "sentence_cues", "choices")}
            own.filter(role="any", sentence_cues="").update(**cells)


class Migration(migrations.Migration):
    dependencies = [
        ("attrdict", "0009_slots_and_merit"),
    ]

    operations = [
        migrations.AddField(
            model_name="attribute",
            name="excused_by",
            field=models.CharField(
                blank=True,
                help_text="A choice with which a record does not count as missing it, such as: format=online",
                max_length=200,
                verbose_name="not expected with",
            ),
        ),
        migrations.AddField(
            model_name="attribute",
            name="in_summary",
            field=models.BooleanField(
                default=False,
                help_text="Its value is in the short line under each row of the table.",
                verbose_name="in the summary",
            ),
        ),
        migrations.AlterField(
            model_name="attribute",
            name="role",
            field=models.CharField(
                choices=[
                    ("any", "any number of values"),
                    ("main", "main: one value a round"),
                    ("headline", "headline: may stand unlabelled in the banner"),
                    ("side", "side: takes values away from the main ones"),
                    ("list", "list"),
                    ("single", "single: the best supported amount or choice"),
                    ("lowest", "lowest: the lowest amount"),
                    ("title", "title words: left out of names"),
                ],
                default="any",
                max_length=10,
                verbose_name="role",
            ),
        ),
        migrations.RunPython(fill_edited_attributes, migrations.RunPython.noop),
    ]
