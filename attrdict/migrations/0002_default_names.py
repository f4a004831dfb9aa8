from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import F


def keep_names_as_defaults(apps: Apps, schema_editor: object) -> None:
    """Which names a person added to a built-in or learned attribute was not stored, so none is taken as theirs."""
    apps.get_model("attrdict", "Attribute").objects.exclude(origin="entered").update(default_names=F("names"))


class Migration(migrations.Migration):
    dependencies = [("attrdict", "0001_initial")]

    operations = [
        migrations.AddField(
            "attribute",
            "default_names",
            models.TextField(blank=True, editable=False, help_text="The names that no person gave it."),
        ),
        migrations.RunPython(keep_names_as_defaults, migrations.RunPython.noop),
    ]
