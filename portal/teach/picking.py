"""Lists picked in the viewer: their table, and collecting their links."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from attrdict.models import DEFAULT_THEME, Theme
from attrdict.themes import open_theme
from portal.collect.lists.picked_lists import Clicks, Item, pick_columns, source_of, web_links
from portal.collect.lists.rows import PickedRows
from portal.collect.options import Address
from portal.core.addresses import key_of_link
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Job
from portal.jobs.parsers import shared_parsers
from portal.jobs.queue import start_job
from portal.store import rules
from portal.store.models import Feed, Page
from portal.store.snapshots import raw_of_snapshot

PREVIEW_ROWS = 200


class Picked:
    def __init__(self, page: Page, snapshot: int, picks: list[Clicks]) -> None:
        """Elements are numbered within one snapshot, so the clicks mean nothing in any other."""
        shown = page.snapshots.filter(pk=snapshot).first()
        if shown is None:
            raise ProblemError(Problem.PICKED_PAGE_CHANGED)
        self.page, self._raw, self._picks = page, raw_of_snapshot(shown), picks
        self.columns, self.rows = shared_parsers().run(pick_columns, self._raw, picks)

    def preview(self) -> dict[str, Any]:
        links = self._links()[1]
        return {
            "columns": self.columns,
            "rows": [[_text(cell)[:120] for cell in row] for row in self.rows[:PREVIEW_ROWS]],
            "summary": _("Rows: %(rows)s. Links: %(links)s.") % {"rows": len(self.rows), "links": len(links)},
            "has_links": bool(links),
        }

    def csv_rows(self) -> Iterator[list[str]]:
        linked = [any(item.href for row in self.rows for item in row[column]) for column in range(len(self.columns))]
        yield [name for n, has_links in enumerate(linked, 1) for name in (f"text {n}", f"link {n}")[: 1 + has_links]]
        for row in self.rows:
            pairs = ((_text(cell), " ".join(item.href or "" for item in cell).strip()) for cell in row)
            yield [part for pair, has_links in zip(pairs, linked, strict=True) for part in pair[: 1 + has_links]]

    def collect(self, owner: User) -> Job:
        if not (links := self._links()[1]):
            raise ProblemError(Problem.NO_LINKS_PICKED)
        return start_job(self._theme(), Job.Kind.IMPORT, map(Address(listed=True).task, links), owner=owner)

    def make_records(self, owner: User) -> Job:
        """Starts a job that makes a record of each row in which the first column lies."""
        if self.page.theme.is_sample or self.page.listed_on_id or not self.columns[0]:
            raise ProblemError(Problem.NO_ROWS_PICKED)
        pattern = shared_parsers().run(source_of, self._raw, self._picks, 0, {}).pattern
        task = PickedRows(self.page.pk, pattern).task(self.page.source)
        return start_job(self.page.theme, Job.Kind.IMPORT, [task], owner=owner)

    def keep_as_source(self, *, needs_links: bool) -> None:
        """Saves the pick, so that the list is checked for new links. A later pick of one list replaces the earlier."""
        column, links = self._links()
        if needs_links and not links:
            raise ProblemError(Problem.NO_LINKS_PICKED)
        if not (links and self.page.fetch_url):
            return
        theme = self._theme()
        saved = {feed.pk: feed.pattern for feed in self._sources(theme)}
        pattern, replaces = shared_parsers().run(source_of, self._raw, self._picks, column, saved)
        with transaction.atomic():
            rules.lock(theme)
            # The other half of a double click may have saved it meanwhile.
            same = [feed for feed in self._sources(theme) if feed.pk in replaces or feed.pattern == pattern]
            feed = same[0] if same else Feed(theme=theme, url=self.page.fetch_url)
            feed.pattern = pattern
            feed.save()
            theme.feeds.filter(pk__in=[other.pk for other in same[1:]]).delete()

    def _theme(self) -> Theme:
        return open_theme(DEFAULT_THEME) if self.page.theme.is_sample else self.page.theme

    def _sources(self, theme: Theme) -> list[Feed]:
        feeds = theme.feeds.filter(pattern__isnull=False).order_by("pk")
        return [feed for feed in feeds if key_of_link(feed.url) == key_of_link(self.page.fetch_url)]

    def _links(self) -> tuple[int, list[str]]:
        """Returns the number of the first column that has web links, and those links."""
        for column in range(len(self.columns)):
            if links := web_links([item for row in self.rows for item in row[column]]):
                return column, links
        return 0, []


def _text(cell: list[Item]) -> str:
    return "; ".join(item.text for item in cell)
