"""A page knows when it was said, a change what it was, and a merged record what it brought."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def carry_over(apps: Any, schema_editor: Any) -> None:
    apps.get_model("pages", "Record").objects.filter(source_changed=True).update(change_cause="source")
    attributes = apps.get_model("attrdict", "Attribute").objects.filter(is_deadline=True)
    for theme, key in attributes.values_list("theme", "key"):
        apps.get_model("pages", "Change").objects.filter(record__theme=theme, attribute=key).update(is_deadline=True)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("pages", "0014_public_copies"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="is_deadline",
            field=models.BooleanField(default=False, help_text="Only a deadline is extended."),
        ),
        migrations.AddField(
            model_name="page",
            name="said_at",
            field=models.DateTimeField(help_text="A mail's date.", null=True),
        ),
        migrations.AddField(
            model_name="record",
            name="brought",
            field=models.JSONField(
                help_text="What it gave the record that it joined, so as to take it back.", null=True
            ),
        ),
        migrations.AddField(
            model_name="record",
            name="change_cause",
            field=models.CharField(blank=True, help_text="Why they differ, unless by a new reading.", max_length=10),
        ),
        migrations.AddField(
            model_name="record",
            name="maybe_same",
            field=models.ForeignKey(
                help_text="For Review.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="pages.record",
            ),
        ),
        migrations.AlterField(
            model_name="change",
            name="cause",
            field=models.CharField(
                choices=[
                    ("source", "Source"),
                    ("correction", "Correction"),
                    ("reading", "Reading"),
                    ("copy", "a curator went back to a copy"),
                    ("hidden", "the source changed under a correction"),
                ],
                default="source",
                max_length=10,
            ),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
        migrations.RemoveField(model_name="record", name="source_changed"),
    ]
