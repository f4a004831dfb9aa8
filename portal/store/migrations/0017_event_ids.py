from typing import Any

from django.db import migrations, models


def estimate_again(apps: Any, schema_editor: Any) -> None:
    """Estimates now have ids and a first step."""
    apps.get_model("pages", "ThemeCounter").objects.update(series_revision=0)


class Migration(migrations.Migration):
    dependencies = [("pages", "0016_what_a_series_remembers")]

    operations = [
        migrations.AddField(
            model_name="record",
            name="event_ids",
            field=models.JSONField(default=dict, help_text="The ids that its dates have taken over: see `event_ids`."),
        ),
        migrations.RunPython(estimate_again, migrations.RunPython.noop),
    ]
