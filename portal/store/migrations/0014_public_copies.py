"""Marks the copies, records and fields that need no sign-in. All others are private."""

import zlib
from typing import Any

from django.db import migrations, models
from django.db.models import Q

from portal.store.columns import PackedBytesField


def is_from_bookmarklet(packed: bytes) -> bool:
    body = zlib.decompress(packed)
    return body.startswith("\ufeff<!doctype html><html".encode()) and body.endswith(b"</style></html>")


def mark_public(apps: Any, schema_editor: Any) -> None:
    copies, records = apps.get_model("pages", "Snapshot").objects, apps.get_model("pages", "Record").objects
    # A PDF under an address may have been uploaded there, so it stays private until it is next fetched.
    own = copies.filter(format="html", page__source__iregex=r"^https?://|\.[sx]?html?$", page__listed_on=None)
    own.update(is_public=True)
    uploaded = own.filter(encoding="").values_list("pk", "packed").iterator(200)
    for pk in [pk for pk, packed in uploaded if is_from_bookmarklet(packed)]:
        copies.filter(pk=pk).update(is_public=False)
    copies.filter(page__listed_on__snapshot__is_public=True).update(is_public=True)

    typed = apps.get_model("pages", "Statement").objects.filter(origin="hand").values("record")
    is_private = Q(pk__in=copies.filter(is_public=False).values("page__record")) | Q(pk__in=typed)
    records.exclude(is_private).update(is_public=True)
    records.filter(is_private).update(stale=True)
    apps.get_model("pages", "Field").objects.filter(record__is_public=True).update(is_public=True)
    # The links' words were learned from private pages too.
    themes = records.filter(is_public=False).values("theme")
    apps.get_model("pages", "ThemeRules").objects.filter(theme__in=themes).update(anchors={}, learned_from=0)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("pages", "0013_packed_fields_and_labels")]
    operations = [
        migrations.AddField(
            "snapshot",
            "is_public",
            models.BooleanField(default=False, help_text="A web page or an HTML file, which needs no sign-in."),
        ),
        migrations.AddField(
            "record", "is_public", models.BooleanField(default=False, help_text="All its sources are: see `privacy`.")
        ),
        migrations.AddField(
            "record",
            "public_terms",
            PackedBytesField(default=b"", help_text="In place of `terms` for strangers, unless it is public."),
        ),
        migrations.AddField(
            "field", "is_public", models.BooleanField(default=False, help_text="Its words need no sign-in.")
        ),
        migrations.RunPython(mark_public, migrations.RunPython.noop),
    ]
