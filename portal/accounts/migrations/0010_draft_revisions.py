from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("lab", "0009_one_notice_for_one_news"),
    ]

    operations = [
        migrations.AddField(
            model_name="plan",
            name="draft_revision",
            field=models.PositiveIntegerField(default=0, help_text="How often the draft's days have changed."),
        ),
        migrations.AddField(
            model_name="plan",
            name="draft_changed_at",
            field=models.DateTimeField(null=True),
        ),
    ]
