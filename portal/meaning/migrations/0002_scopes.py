from typing import Any

from django.db import migrations
from django.db.models import Q


def forget_series(apps: Any, schema_editor: Any) -> None:
    """Their vectors lack their scopes. The background job makes them again."""
    listed = apps.get_model("pages", "Record").objects.exclude(series="")
    of_series = Q(record__in=listed) | Q(record__first_edition__in=listed.values("first_edition"))
    apps.get_model("meaning", "Subject").objects.filter(of_series).delete()


class Migration(migrations.Migration):
    dependencies = [("meaning", "0001_initial"), ("pages", "0011_series_and_plans")]

    operations = [migrations.RunPython(forget_series, migrations.RunPython.noop)]
