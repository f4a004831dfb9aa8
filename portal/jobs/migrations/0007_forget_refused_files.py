"""A file that was refused is not kept in its task. One that waits for an answer is."""

from django.apps.registry import Apps
from django.db import migrations


def forget(apps: Apps, schema_editor: object) -> None:
    failed = apps.get_model("jobs", "Task").objects.filter(state="failed", step__in=("upload", "import", "row"))
    failed.exclude(body=b"").exclude(problem__code="UPLOAD_IS_OTHER").update(body=b"", step="")


class Migration(migrations.Migration):
    dependencies = [("jobs", "0006_engine")]
    operations = [migrations.RunPython(forget, migrations.RunPython.noop)]
