from typing import Any

from django.db import migrations
from django.db.models import Count, F

from portal.core.addresses import key_of_link


def fill_in(apps: Any, _editor: Any) -> None:
    Record, Page, Snapshot, Feed = (apps.get_model("pages", name) for name in ("Record", "Page", "Snapshot", "Feed"))
    Record.objects.exclude(series="").update(listed_name=F("name"))
    Record.objects.filter(pages=None).update(link_problem=F("problem"), stale=True)
    for pk, url in list(Page.objects.exclude(fetch_url="").values_list("pk", "fetch_url")):
        Page.objects.filter(pk=pk).update(fetch_key=key_of_link(url) or "")
    # The next job's closing step judges them: see portal/collect/recovery.py.
    changed = Page.objects.annotate(copies=Count("snapshots")).filter(copies__gt=1)
    Snapshot.objects.filter(page__in=changed.values("pk")).update(state="unjudged")
    kept = set()
    for feed in Feed.objects.order_by("pk"):
        source = feed.theme_id, key_of_link(feed.url), str(feed.pattern)
        if source in kept:
            feed.delete()
            continue
        kept.add(source)
        # Links that failed were marked as seen too. Those that were stored are known by their pages.
        Feed.objects.filter(pk=feed.pk).update(seen=[])


class Migration(migrations.Migration):
    dependencies = [("pages", "0005_copies_and_editions")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
