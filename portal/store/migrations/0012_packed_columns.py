"""Compresses the bulkiest derived columns."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations

from portal.store.columns import PackedField, PackedFoundField

COLUMNS = {"contents": ["text", "words", "prominence", "links"], "page": ["found"], "snapshot": ["found"]}
PAIRS = [(model, name) for model, names in COLUMNS.items() for name in names]


def copy(apps: Apps, schema_editor: Any) -> None:
    for model, names in COLUMNS.items():
        rows = apps.get_model("pages", model).objects
        for pk in list(rows.values_list("pk", flat=True)):
            values = rows.values_list(*names).get(pk=pk)
            rows.filter(pk=pk).update(**{f"new_{name}": value for name, value in zip(names, values, strict=True)})
    # PostgreSQL alters no table that has checks still to run.
    schema_editor.connection.check_constraints()


def packed(name: str, **options: Any) -> PackedField:
    return PackedFoundField(default=list) if name == "found" else PackedField(**options)


class Migration(migrations.Migration):
    dependencies = [("pages", "0011_series_and_plans")]
    operations = [
        *(
            migrations.AddField(model, f"new_{name}", packed(name, default=""), name == "found")
            for model, name in PAIRS
        ),
        migrations.RunPython(copy, migrations.RunPython.noop),
        *(migrations.RemoveField(model, name) for model, name in PAIRS),
        *(migrations.RenameField(model, f"new_{name}", name) for model, name in PAIRS),
    ]
