from django.db import migrations

import portal.store.columns


class Migration(migrations.Migration):
    dependencies = [
        ("pages", "0003_plain_names"),
    ]

    # Only the Python types change.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="change",
                    name="new",
                    field=portal.store.columns.FactField(),
                ),
                migrations.AlterField(
                    model_name="change",
                    name="old",
                    field=portal.store.columns.FactField(null=True),
                ),
                migrations.AlterField(
                    model_name="correction",
                    name="found_then",
                    field=portal.store.columns.FactField(
                        help_text="What the portal had found when it was corrected.", null=True
                    ),
                ),
                migrations.AlterField(
                    model_name="correction",
                    name="value",
                    field=portal.store.columns.ValueField(null=True),
                ),
                migrations.AlterField(
                    model_name="field",
                    name="beside",
                    field=portal.store.columns.FactField(
                        help_text="A differing value that this one outranks.", null=True
                    ),
                ),
                migrations.AlterField(
                    model_name="field",
                    name="origin",
                    field=portal.store.columns.OriginField(max_length=40),
                ),
                migrations.AlterField(
                    model_name="field",
                    name="value",
                    field=portal.store.columns.ValueField(null=True),
                ),
                migrations.AlterField(
                    model_name="geocoded",
                    name="value",
                    field=portal.store.columns.ValueField(null=True),
                ),
                migrations.AlterField(
                    model_name="page",
                    name="found",
                    field=portal.store.columns.FoundField(default=list),
                ),
                migrations.AlterField(
                    model_name="page",
                    name="problem",
                    field=portal.store.columns.MessageField(null=True),
                ),
                migrations.AlterField(
                    model_name="record",
                    name="problem",
                    field=portal.store.columns.MessageField(null=True),
                ),
                migrations.AlterField(
                    model_name="statement",
                    name="origin",
                    field=portal.store.columns.OriginField(max_length=40),
                ),
                migrations.AlterField(
                    model_name="statement",
                    name="value",
                    field=portal.store.columns.ValueField(null=True),
                ),
            ]
        )
    ]
