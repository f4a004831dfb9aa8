import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def copy_templates(apps: Apps, schema_editor: object) -> None:
    """Until now they were kept only in the published rules."""
    attributes, templates = apps.get_model("attrdict", "Attribute"), apps.get_model("teach", "GrownTemplates")
    for theme, grown in apps.get_model("pages", "ThemeRules").objects.values_list("theme", "grown"):
        for attribute in attributes.objects.filter(theme=theme, key__in=list(grown)):
            data = grown[attribute.key]
            templates.objects.create(attribute=attribute, by_name=data["candidates"], longest=data["longest"])


class Migration(migrations.Migration):
    dependencies = [("attrdict", "0002_default_names"), ("pages", "0003_plain_names"), ("teach", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="GrownTemplates",
            fields=[
                (
                    "attribute",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="attrdict.attribute",
                    ),
                ),
                ("by_name", models.JSONField(help_text="Each template's left side, right side, header and Prob.")),
                ("longest", models.IntegerField(help_text="The most tokens that a value may have.")),
            ],
            options={"default_permissions": ()},
        ),
        migrations.RunPython(copy_templates, migrations.RunPython.noop),
    ]
