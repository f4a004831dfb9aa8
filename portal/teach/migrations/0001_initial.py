import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attrdict", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="GrownValue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=400)),
                ("text", models.TextField(verbose_name="value")),
                (
                    "state",
                    models.CharField(
                        choices=[("proposed", "proposed"), ("accepted", "accepted"), ("rejected", "rejected")],
                        default="proposed",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("confidence", models.FloatField(default=0, verbose_name="confidence")),
                ("templates", models.JSONField(default=list)),
                (
                    "places",
                    models.JSONField(default=list, help_text="Record, page and span of some of its occurrences."),
                ),
                ("page_count", models.IntegerField(default=0, verbose_name="pages")),
                (
                    "attribute",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="values",
                        to="attrdict.attribute",
                        verbose_name="attribute",
                    ),
                ),
            ],
            options={
                "verbose_name": "grown value",
                "verbose_name_plural": "grown values",
                "ordering": ["-confidence", "pk"],
                "constraints": [models.UniqueConstraint(fields=("attribute", "key"), name="one_value_an_attribute")],
            },
        ),
    ]
