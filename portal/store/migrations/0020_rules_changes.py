import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("attrdict", "0011_descriptions"),
        ("pages", "0019_backfills"),
    ]

    operations = [
        migrations.CreateModel(
            name="RulesChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reach", models.JSONField()),
            ],
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("is_public", False)), fields=["theme", "revision"], name="private_records"
            ),
        ),
        migrations.AddField(
            model_name="ruleschange",
            name="theme",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rules_changes", to="attrdict.theme"
            ),
        ),
    ]
