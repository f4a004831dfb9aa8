"""Lists picked in the viewer: their table, and collecting their links."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from attrdict.models import DEFAULT_THEME
from attrdict.themes import open_theme
from portal.collect.picked_lists import Clicks, Item, pick_columns, web_links
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Job, Task
from portal.jobs.parsers import shared_parsers
from portal.jobs.queue import start_job
from portal.store.models import Feed, Page
from portal.store.snapshots import raw_of

MAX_COLUMNS, MAX_CLICKS, PREVIEW_ROWS = 20, 50, 200


def parse_picks(text: str) -> list[Clicks]:
    try:
        picks = [(list(map(int, column["wanted"])), list(map(int, column["unwanted"]))) for column in json.loads(text)]
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        picks = []
    if not 0 < len(picks) <= MAX_COLUMNS or any(len(wanted) + len(unwanted) > MAX_CLICKS for wanted, unwanted in picks):
        raise ProblemError(Problem.BAD_PICK)
    return picks


class Picked:
    def __init__(self, page: Page, picks: list[Clicks]) -> None:
        self.page = page
        self.columns, self.rows, self.patterns = shared_parsers().run(pick_columns, raw_of(page), picks)

    def preview(self) -> dict[str, Any]:
        return {
            "columns": self.columns,
            "rows": [[_text(cell)[:120] for cell in row] for row in self.rows[:PREVIEW_ROWS]],
            "summary": _("Rows: %(rows)s. Links: %(links)s.")
            % {"rows": len(self.rows), "links": len(self._links()[1])},
            "has_links": bool(self._links()[1]),
        }

    def csv_rows(self) -> Iterator[list[str]]:
        linked = [any(item.href for row in self.rows for item in row[place]) for place in range(len(self.columns))]
        yield [
            name
            for place, has_links in enumerate(linked, 1)
            for name in (f"text {place}", f"link {place}")[: 1 + has_links]
        ]
        for row in self.rows:
            pairs = ((_text(cell), " ".join(item.href or "" for item in cell).strip()) for cell in row)
            yield [part for pair, has_links in zip(pairs, linked, strict=True) for part in pair[: 1 + has_links]]

    @transaction.atomic
    def collect(self, owner: User, *, keep_checking: bool) -> Job:
        place, links = self._links()
        if not links:
            raise ProblemError(Problem.NO_LINKS_PICKED)
        theme = open_theme(DEFAULT_THEME) if self.page.theme.is_sample else self.page.theme
        if keep_checking and self.page.fetch_url:
            Feed.objects.create(theme=theme, url=self.page.fetch_url, pattern=self.patterns[place])
        return start_job(
            theme,
            Job.Kind.IMPORT,
            (Task(step="url", source=link, options={"listed": True}) for link in links),
            owner=owner,
        )

    def _links(self) -> tuple[int, list[str]]:
        """The first column that has web links, and those."""
        by_column = (
            web_links([item for row in self.rows for item in row[place]]) for place in range(len(self.columns))
        )
        return next(((place, links) for place, links in enumerate(by_column) if links), (0, []))


def _text(cell: list[Item]) -> str:
    return "; ".join(item.text for item in cell)
