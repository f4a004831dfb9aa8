from django.db import migrations

import portal.store.columns


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_problem_codes"),
    ]

    # Only the Python types change.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="task",
                    name="note",
                    field=portal.store.columns.MessageField(null=True),
                ),
                migrations.AlterField(
                    model_name="task",
                    name="problem",
                    field=portal.store.columns.MessageField(null=True),
                ),
            ]
        )
    ]
