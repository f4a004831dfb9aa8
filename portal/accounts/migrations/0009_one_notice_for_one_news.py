from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("lab", "0008_plans_follow_chances"),
    ]

    operations = [
        migrations.AddField(
            model_name="notice",
            name="also_about",
            field=models.JSONField(default=list, help_text="Further changes that came with it."),
        ),
        migrations.AddField(
            model_name="notice",
            name="is_draft",
            field=models.BooleanField(default=False, help_text="The rest of its news is still to be added."),
        ),
    ]
