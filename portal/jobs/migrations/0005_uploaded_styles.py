"""An upload's stylesheets are stored once, and its tasks hold their digests."""

import hashlib
import zlib

from django.apps.registry import Apps
from django.db import migrations


def store_styles(apps: Apps, schema_editor: object) -> None:
    tasks, sheets = apps.get_model("jobs", "Task").objects, apps.get_model("pages", "Stylesheet").objects
    for pk in list(tasks.filter(step="upload").values_list("pk", flat=True)):
        options, state = tasks.values_list("options", "state").get(pk=pk)
        digests = {}
        for name, css in options.get("styles", {}).items() if state != "done" else ():
            digests[name] = hashlib.sha256(css.encode()).hexdigest()
            sheets.get_or_create(pk=digests[name], defaults={"packed": zlib.compress(css.encode())})
        tasks.filter(pk=pk).update(options=options | {"styles": digests})


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_asking_and_meaning"), ("pages", "0011_series_and_plans")]
    operations = [migrations.RunPython(store_styles, migrations.RunPython.noop)]
