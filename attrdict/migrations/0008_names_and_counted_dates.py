import csv
from pathlib import Path
from typing import Any

import django.core.validators
from django.db import migrations, models


def fill_edited_attributes(apps: Any, schema_editor: Any) -> None:
    """An edited attribute is not renewed from the starter. Those that are now read in sentences get their empty cells."""
    built_in = apps.get_model("attrdict", "Attribute").objects.filter(origin="starter", edited=True)
    starter = (Path(__file__).parents[1] / "starters/grants.csv").read_text("utf-8")
    for row in csv.DictReader(starter.splitlines(keepends=True)):
        if row["key"] in ("amount", "total_budget", "funder"):
            own = built_in.filter(key=row["key"], kind=row["kind"])
            own.filter(sentence_cues="").update(sentence_cues=row["sentence_cues"])
            own.update(name_words=row["name_words"].replace("; ", "\n"))


class Migration(migrations.Migration):
    dependencies = [
        ("attrdict", "0007_column_choices"),
    ]

    operations = [
        migrations.AddField(
            model_name="attribute",
            name="counted_from",
            field=models.CharField(blank=True, max_length=80, verbose_name="counted from"),
        ),
        migrations.AddField(
            model_name="attribute",
            name="days_before",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Where no page or person gives this date, it is so many days before the other.",
                null=True,
                validators=[django.core.validators.MaxValueValidator(3650)],
                verbose_name="days before",
            ),
        ),
        migrations.AddField(
            model_name="attribute",
            name="name_words",
            field=models.TextField(
                blank=True,
                help_text="For a text that is an organisation's name: one a line, such as Society.",
                verbose_name="endings of proper names",
            ),
        ),
        migrations.RunPython(fill_edited_attributes, migrations.RunPython.noop),
    ]
