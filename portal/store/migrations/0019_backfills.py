from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pages", "0018_time_of_last_change"),
    ]

    operations = [
        migrations.AlterField(
            model_name="change",
            name="cause",
            field=models.CharField(
                choices=[
                    ("source", "Source"),
                    ("correction", "Correction"),
                    ("reading", "Reading"),
                    ("backfill", "a reading of many old pages, of which only moved values are told"),
                    ("copy", "a curator went back to a copy"),
                    ("hidden", "the source changed under a correction"),
                ],
                default="source",
                max_length=10,
            ),
        ),
    ]
