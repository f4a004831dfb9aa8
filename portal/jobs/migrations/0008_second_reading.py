from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0007_forget_refused_files"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("collect", "Collect pages"),
                    ("search", "Find more"),
                    ("import", "Import a list"),
                    ("check", "Check for changes"),
                    ("update", "Update the dictionary and fields"),
                    ("learn", "Learn from corrections"),
                    ("grow", "Grow values"),
                    ("meaning", "Prepare matching by meaning"),
                    ("read", "Second reading"),
                ],
                max_length=10,
            ),
        ),
    ]
