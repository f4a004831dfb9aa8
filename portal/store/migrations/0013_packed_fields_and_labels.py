"""Compresses word vectors and fields' texts, and gives a page's label candidates one row."""

import zlib
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import migrations, models

from portal.store.columns import PackedBytesField, PackedField

BATCH = 500


def rewrite(connection: Any, table: str, key: str, source: str, target: str, change: Callable[[Any], bytes]) -> None:
    with connection.cursor() as cursor:
        last = 0
        while True:
            cursor.execute(f"SELECT {key}, {source} FROM {table} WHERE {key} > %s ORDER BY 1 LIMIT {BATCH}", [last])
            if not (rows := cursor.fetchall()):
                return
            changed = [(change(value), pk) for pk, value in rows]
            cursor.executemany(f"UPDATE {table} SET {target} = %s WHERE {key} = %s", changed)
            last = rows[-1][0]


def pack(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    for table, key in (("pages_record", "id"), ("pages_contents", "page_id"), ("pages_field", "id")):
        rewrite(connection, table, key, "terms", "terms", lambda terms: zlib.compress(terms) if terms else b"")
    packed: PackedField = PackedField()
    rewrite(connection, "pages_field", "id", "text", "new_text", packed.get_prep_value)
    rows = apps.get_model("pages", "Candidate").objects.order_by("page", "pk")
    rows = rows.values_list("page", "key", "text", "kind", "size", "bold", "layout", "example")
    labels = apps.get_model("pages", "Labels").objects
    for page, group in groupby(rows.iterator(BATCH), itemgetter(0)):
        candidates = [row[1:] for row in group]
        labels.create(page_id=page, keys="\n".join(each[0] for each in candidates), candidates=candidates)
    # PostgreSQL alters no table that has checks still to run.
    connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("pages", "0012_packed_columns")]
    operations = [
        migrations.CreateModel(
            "Labels",
            [
                ("page", models.OneToOneField("pages.page", models.CASCADE, primary_key=True, serialize=False)),
                ("keys", models.TextField(help_text="One a line.")),
                ("candidates", PackedField()),
            ],
        ),
        migrations.AddField("field", "new_text", PackedField(default="")),
        migrations.RunPython(pack, migrations.RunPython.noop),
        migrations.DeleteModel("Candidate"),
        migrations.RemoveField("field", "text"),
        migrations.RenameField("field", "new_text", "text"),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField("record", "terms", PackedBytesField(default=b"")),
                migrations.AlterField("contents", "terms", PackedBytesField()),
                migrations.AlterField("field", "terms", PackedBytesField(default=b"")),
            ]
        ),
    ]
