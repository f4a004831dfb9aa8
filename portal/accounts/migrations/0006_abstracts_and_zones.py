import django.db.models.deletion
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.http import QueryDict

import portal.core.clock
from portal.accounts.abstracts import abstract_key


def take_abstracts_out_of_addresses(apps: Apps, _editor: object) -> None:
    for view in apps.get_model("lab", "SavedView").objects.filter(query__contains="like="):
        query = QueryDict(view.query, mutable=True)
        if text := query.pop("like", [""])[-1].strip():
            query["paper"] = abstract_key(view.user_id, text)
            apps.get_model("lab", "Abstract").objects.get_or_create(key=query["paper"], user_id=view.user_id, text=text)
            view.query = query.urlencode()
            view.save(update_fields=["query"])


class Migration(migrations.Migration):
    dependencies = [
        ("lab", "0005_reminders"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="profile",
            name="browser_zone",
            field=models.CharField(blank=True, help_text="For reminders and feeds, which have none.", max_length=60),
        ),
        migrations.CreateModel(
            name="Abstract",
            fields=[
                ("key", models.CharField(max_length=24, primary_key=True, serialize=False)),
                ("text", models.TextField()),
                ("used_at", models.DateTimeField(default=portal.core.clock.now)),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.RunPython(take_abstracts_out_of_addresses, migrations.RunPython.noop),
    ]
