"""Lists picked in the viewer: their table, and collecting their links."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from attrdict.models import DEFAULT_THEME
from attrdict.themes import open_theme
from extraction.learn.wrapper import Wrapper, rows_of
from portal.collect.anchors import key_of_link
from portal.collect.picked_lists import Item, item_of, items_of_pattern
from portal.core.problems import ProblemError
from portal.jobs.models import Job, Task
from portal.jobs.parsers import Parsers
from portal.jobs.queue import start_job
from portal.store.models import Feed, Page
from portal.store.reader import RawPage
from portal.store.snapshots import raw_of

MAX_COLUMNS, MAX_CLICKS, PREVIEW_ROWS = 20, 50, 200

Clicks = tuple[list[int], list[int]]
"""One column's wanted and unwanted element ids."""


def parse_picks(text: str) -> list[Clicks]:
    try:
        picks = [(list(map(int, column["wanted"])), list(map(int, column["unwanted"]))) for column in json.loads(text)]
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        picks = []
    if not 0 < len(picks) <= MAX_COLUMNS or any(len(wanted) + len(unwanted) > MAX_CLICKS for wanted, unwanted in picks):
        raise ProblemError(gettext_noop("Click an item in the page first. A pick has at most 20 columns of 50 clicks."))
    return picks


class Picked:
    def __init__(self, page: Page, picks: list[Clicks]) -> None:
        self.page, self.document = page, raw_of(page).document()
        self.wrapper = Wrapper(self.document)
        nodes = {node.id: node for node in self.document.nodes}
        self.clicks = [
            tuple([nodes[number] for number in ids if number in nodes] for ids in column) for column in picks
        ]
        self.columns = [self.wrapper.pick(wanted, unwanted) for wanted, unwanted in self.clicks]
        self.rows = [[[item_of(self.document, node) for node in cell] for cell in row] for row in rows_of(self.columns)]

    def preview(self) -> dict[str, Any]:
        return {
            "columns": [[node.id for node in column] for column in self.columns],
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
            raise ProblemError(gettext_noop("The picked items have no web links."))
        theme = open_theme(DEFAULT_THEME) if self.page.theme.is_sample else self.page.theme
        if keep_checking and self.page.fetch_url:
            wanted, unwanted = ([self.wrapper.save(node) for node in nodes] for nodes in self.clicks[place])
            seen = list(map(key_of_link, links))
            Feed.objects.create(
                theme=theme, url=self.page.fetch_url, pattern={"wanted": wanted, "unwanted": unwanted}, seen=seen
            )
        return start_job(
            theme,
            Job.Kind.IMPORT,
            (Task(step="url", source=link, options={"listed": True}) for link in links),
            owner=owner,
        )

    def _links(self) -> tuple[int, list[str]]:
        """The first column that has web links, and those."""
        by_column = (
            _web_links([item for row in self.rows for item in row[place]]) for place in range(len(self.columns))
        )
        return next(((place, links) for place, links in enumerate(by_column) if links), (0, []))


def picked_links(raw: RawPage, pattern: dict[str, Any], parsers: Parsers) -> list[str]:
    if not (links := _web_links(parsers.run(items_of_pattern, raw, pattern))):
        raise ProblemError(gettext_noop("The picked list is no longer on the page. Pick it again."))
    return links


def _web_links(items: list[Item]) -> list[str]:
    hrefs = (
        item.href
        for item in items
        if item.href and item.href.startswith(("http://", "https://")) and "//upload.invalid/" not in item.href
    )
    return list({key: href for href in hrefs if (key := key_of_link(href))}.values())


def _text(cell: list[Item]) -> str:
    return "; ".join(item.text for item in cell)
