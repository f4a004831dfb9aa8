import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import portal.core.clock


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("attrdict", "0001_initial"),
        ("pages", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Host",
            fields=[
                ("origin", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("free_at", models.DateTimeField(default=portal.core.clock.now)),
                ("barred_until", models.DateTimeField(help_text="From Retry-After.", null=True)),
                ("robots", models.TextField(blank=True)),
                ("robots_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("collect", "Collect pages"),
                            ("search", "Find more"),
                            ("import", "Import a list"),
                            ("check", "Check for changes"),
                            ("update", "Update the dictionary and fields"),
                            ("learn", "Learn from corrections"),
                            ("grow", "Grow values"),
                        ],
                        max_length=10,
                    ),
                ),
                ("started_at", models.DateTimeField(default=portal.core.clock.now)),
                ("touched_at", models.DateTimeField(default=portal.core.clock.now)),
                ("finished_at", models.DateTimeField(db_index=True, null=True)),
                ("cancelled", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "theme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="attrdict.theme"
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.CharField(max_length=20)),
                ("source", models.TextField(blank=True)),
                ("options", models.JSONField(default=dict)),
                ("body", models.BinaryField(default=b"")),
                ("stage", models.IntegerField(default=0, help_text="It waits for the job's tasks of earlier stages.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                (
                    "due_at",
                    models.DateTimeField(
                        default=portal.core.clock.now, help_text="When it may start, or when its lease runs out."
                    ),
                ),
                ("holder", models.CharField(blank=True, max_length=32)),
                ("attempts", models.IntegerField(default=0)),
                ("progress", models.FloatField(default=0)),
                ("problem", models.JSONField(null=True)),
                ("note", models.JSONField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="tasks", to="jobs.job"
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="pages.record"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "indexes": [
                    models.Index(fields=["job", "state", "stage", "due_at"], name="jobs_task_job_id_d888a2_idx")
                ],
            },
        ),
    ]
