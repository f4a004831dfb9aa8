import re
from typing import Any

from django.db import migrations
from django.db.models import Q


def fill_in(apps: Any, _editor: Any) -> None:
    Field, Correction, ThemeRules = (apps.get_model("pages", name) for name in ("Field", "Correction", "ThemeRules"))
    for theme, entries in ThemeRules.objects.values_list("theme", "entries"):
        for entry in (entry for entry in entries if entry["role"] != "any"):
            Field.objects.filter(theme=theme, attribute=entry["key"]).update(role=entry["role"])
    may_curate = Q(groups__permissions__codename="curate") | Q(user_permissions__codename="curate")
    curators = apps.get_model("auth", "User").objects.filter(may_curate | Q(is_superuser=True))
    Correction.objects.exclude(author=None).exclude(author__in=curators).update(by_curator=False)
    # A merged page's own call was in its calendar, but not among the records that it had seen.
    for view in apps.get_model("lab", "SavedView").objects.all():
        if pinned := re.match(r"/(?:pages|similar)/(\d+)/", view.path):
            view.seen = sorted({*view.seen, int(pinned[1])})
            view.save(update_fields=["seen"])


class Migration(migrations.Migration):
    dependencies = [
        ("pages", "0007_notices_from_fields"),
        ("lab", "0002_notices_from_fields"),
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
