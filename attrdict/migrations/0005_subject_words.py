"""Adds a theme's subject words, and gives the starters' to the themes that began with one."""

import tomllib
from typing import Any

from django.db import migrations, models

from attrdict.models import STARTERS


def give_starters_words(apps: Any, schema_editor: Any) -> None:
    themes = apps.get_model("attrdict", "Theme").objects
    for name, details in tomllib.loads((STARTERS / "themes.toml").read_text("utf-8")).items():
        themes.filter(name=name, attributes__origin="starter").update(subject_words=details["subject_words"])


class Migration(migrations.Migration):
    dependencies = [("attrdict", "0004_present_cues")]

    operations = [
        migrations.AddField(
            model_name="theme",
            name="subject_words",
            field=models.TextField(
                blank=True,
                help_text="Separated by semicolons. A page that a search finds is listed only if it has two of them.",
                verbose_name="subject words",
            ),
        ),
        migrations.RunPython(give_starters_words, migrations.RunPython.noop),
    ]
