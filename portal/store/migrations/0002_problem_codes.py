from typing import Any

from django.db import migrations

from portal.store.migrations._sentences import to_codes


def store_codes(apps: Any, _editor: Any) -> None:
    for name in ("Record", "Page"):
        to_codes(apps.get_model("pages", name), "problem")


class Migration(migrations.Migration):
    dependencies = [("pages", "0001_initial")]

    operations = [migrations.RunPython(store_codes, migrations.RunPython.noop)]
