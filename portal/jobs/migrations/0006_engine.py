"""Tasks run on huey. Those that were waiting or running are handed to it afresh."""

from django.apps.registry import Apps
from django.db import migrations, models

import portal.core.clock


def reopen(apps: Apps, schema_editor: object) -> None:
    tasks = apps.get_model("jobs", "Task").objects
    tasks.filter(state="running").update(state="waiting")
    steps = ["url", "check", "follow", "feed", "next edition"]
    fetching = list(tasks.filter(step__in=steps).exclude(state="done").only("source"))
    for task in fetching:
        task.host = task.source.lower().split("://", 1)[-1].partition("/")[0].removeprefix("www.")[:300]
    tasks.bulk_update(fetching, ["host"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0005_uploaded_styles"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="task",
            name="jobs_task_job_id_d888a2_idx",
        ),
        migrations.RemoveField(
            model_name="task",
            name="attempts",
        ),
        migrations.RemoveField(
            model_name="task",
            name="holder",
        ),
        migrations.AddField(
            model_name="task",
            name="host",
            field=models.CharField(blank=True, help_text="That it fetches from.", max_length=300),
        ),
        migrations.AddField(
            model_name="task",
            name="interruptions",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="task",
            name="ticket",
            field=models.UUIDField(help_text="While the engine has it. Each start takes a new one.", null=True),
        ),
        migrations.AlterField(
            model_name="task",
            name="due_at",
            field=models.DateTimeField(
                default=portal.core.clock.now, help_text="With no word of it by then, it may have been lost."
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["job", "state", "stage", "id"], name="tasks_in_order"),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("ticket__isnull", False)), fields=["ticket"], name="tasks_in_the_engine"
            ),
        ),
        migrations.RunPython(reopen, migrations.RunPython.noop),
    ]
