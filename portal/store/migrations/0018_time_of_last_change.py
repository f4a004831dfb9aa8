from django.db import migrations, models

import portal.core.clock


class Migration(migrations.Migration):
    dependencies = [
        ("pages", "0017_event_ids"),
    ]

    operations = [
        migrations.AddField(
            model_name="record",
            name="changed_at",
            field=models.DateTimeField(
                default=portal.core.clock.now, help_text="When its name, values or outlook last changed."
            ),
        ),
    ]
