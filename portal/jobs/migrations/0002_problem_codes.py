from typing import Any

from django.db import migrations

from portal.store.migrations._sentences import to_codes


def store_codes(apps: Any, _editor: Any) -> None:
    to_codes(apps.get_model("jobs", "Task"), "problem", "note")


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [migrations.RunPython(store_codes, migrations.RunPython.noop)]
