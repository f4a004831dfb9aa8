from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pages", "0002_problem_codes")]

    operations = [
        migrations.AlterModelTable("Knowledge", "pages_knowledge"),
        migrations.RenameModel("Knowledge", "ThemeRules"),
        migrations.AlterModelTable("Tally", "pages_tally"),
        migrations.RenameModel("Tally", "ThemeCounter"),
        migrations.RemoveIndex("Record", "unsettled_records"),
        migrations.RenameField("Record", "unsettled", "stale"),
        migrations.AddIndex(
            "Record", models.Index(fields=["theme"], condition=models.Q(stale=True), name="stale_records")
        ),
    ]
