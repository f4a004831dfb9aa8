"""The sample theme: invented calls, dated from today, so that the first screen is not empty."""

import tomllib
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import F
from django.template import Context, Engine
from django.utils import translation

from attrdict.models import DEFAULT_THEME, Theme
from attrdict.themes import load_starter, open_theme
from portal.accounts.models import Milestone, Notice
from portal.collect.options import Upload
from portal.core import clock
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.jobs.runner import run_job
from portal.store.models import Change, Page, Snapshot

FOLDER = Path(__file__).parent
REDATE_AFTER = timedelta(days=30)


def prepare_themes() -> None:
    """Makes the default theme, and the sample once. While the sample is kept, it moves its dates on."""
    open_theme(DEFAULT_THEME)
    with transaction.atomic():
        if Milestone.objects.get_or_create(name="sample offered")[1]:
            theme = Theme.objects.create(
                name="sample-calls", title="Sample (invented calls)", title_ja="サンプル（架空の募集）", is_sample=True
            )
            load_starter(theme, DEFAULT_THEME)
    for theme in Theme.objects.filter(is_sample=True):
        if not Page.objects.filter(theme=theme, checked_at__gt=clock.now() - REDATE_AFTER).exists():
            # As an HTML file, each needs no sign-in.
            pages = sample_pages(clock.today())
            tasks = (Upload(url=url, replace=True).task(f"{url}index.html", body=body) for url, body in pages)
            run_job(start_job(theme, Job.Kind.COLLECT, tasks))
            # New dates in the sample are no news.
            Notice.objects.filter(record__theme=theme).delete()
            Change.objects.filter(record__theme=theme).delete()
            Snapshot.objects.filter(page__theme=theme).exclude(page__snapshot=F("pk")).delete()


def sample_pages(today: date) -> Iterator[tuple[str, bytes]]:
    engine = Engine(dirs=[str(FOLDER / "layouts")])
    for number, call in enumerate(tomllib.loads((FOLDER / "calls.toml").read_text("utf-8"))["calls"], 1):
        due, gap = today + timedelta(days=call["due"]), call["gap"]
        offsets = {
            "due": 0,
            "abstract": -7,
            "notice": min(gap // 3, 45),
            "final": gap * 2 // 3,
            "start": gap,
            "end": gap + 2,
            "second_due": 120,
            "second_notice": 165,
        }
        days = {name: due + timedelta(days=offset) for name, offset in offsets.items()}
        with translation.override("en"):
            context = Context(call | days | {"hue": number * 47 % 360}, use_l10n=False)
            page = engine.get_template(f"{call['layout']}.html").render(context)
        yield f"https://call-{number}.example/", page.encode()
