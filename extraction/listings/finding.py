"""The way into listings: the rows of a page, of a person's pick, or of a sheet."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from statistics import median
from typing import NamedTuple

from extraction.fields.findings import NAME_META, Findings
from extraction.labels.dictionary import Dictionary, Role
from extraction.labels.reading import Reading
from extraction.learn.wrapper import Wrapper
from extraction.listings.columns import Columns
from extraction.listings.drafting import Drafter, completed, written
from extraction.listings.groups import extents, holds, repeated, runs_of_lines, widened
from extraction.listings.heads import Heads
from extraction.listings.judging import is_about_one, is_list, may_be_row, signs_of
from extraction.listings.rows import MAX_ROWS, Draft, Row, plain
from extraction.page.document import Node, Span
from extraction.page.formats import Refusal, RefusedError
from extraction.page.tables import Grids
from extraction.values.dates import DateValue
from extraction.values.editions import read_name
from extraction.values.kinds import Kind

_SAMPLE = 40
_LONGEST_ROW = 5000
_SURE_EVENT = 0.6


class Sheet(NamedTuple):
    rows: list[Row]
    """Empty if no head names a date or a place: the sheet is then only a list of addresses."""
    columns: list[tuple[str, str]]
    """Each head, with its attribute's key, or "name", "link" or ""."""
    skipped: list[tuple[int, str]]
    """The number and text of each row that has no name."""


def find_rows(reading: Reading, dictionary: Dictionary, findings: Findings) -> list[Row]:
    """The page's rows if it is a list, else none. `findings` are the whole page's."""
    document = reading.document
    keys = {entry.key for entry in dictionary.with_role(Role.HEADLINE, Kind.DATE)} | set(dictionary.deadline_keys)
    if not keys & set(dictionary.leading_keys) or NAME_META in document.meta:
        return []
    drafter, page = Drafter(reading, dictionary), read_name(document.title)
    dates = drafter.items.dates
    groups = [
        (nodes, extents(document, nodes)) for nodes in (*repeated(document, dates), *runs_of_lines(document, dates))
    ]
    # A date of the page's own, outside every row, shows that the page is about one thing.
    stated = [field for field in findings.fields if field.attribute in keys and isinstance(field.value, DateValue)]
    deadlines = [field for field in stated if field.attribute in dictionary.deadline_keys]
    events = [
        field for field in stated if field not in deadlines and (field.confidence > _SURE_EVENT or not field.span)
    ]
    holders = [
        [number for number, (_, spans) in enumerate(groups) if field.span and holds(spans, field.span)]
        for field in (*deadlines, *(events if page.year or page.number else ()))
    ]
    is_listed = cache(lambda number: _is_list(drafter, *groups[number]))
    # Judging a group is slow, so the date that the fewest hold comes first.
    if not all(any(map(is_listed, numbers)) for numbers in sorted(holders, key=len)):
        return []
    lists = _innermost([group for number, group in enumerate(groups) if is_listed(number)])
    found = (draft for nodes in lists for draft in drafter.drafts(_with_undated(drafter, nodes)[:MAX_ROWS]))
    drafts = list({draft.span: draft for draft in found if may_be_row(draft, drafter.heads)}.values())
    if not drafts:
        return []
    drafts = sorted([*drafts, *_similar_rows(drafter, lists, drafts)], key=lambda draft: draft.span)
    if is_about_one(document, findings.name, drafts, events, drafter.heads):
        return []
    return _rows(drafts, drafter.heads)


def rows_at(reading: Reading, dictionary: Dictionary, nodes: list[Node]) -> list[Row]:
    """The rows that a person picked, whole or by one part of each."""
    drafter = Drafter(reading, dictionary)
    rows = widened(sorted(set(nodes), key=lambda node: node.id))
    are_dated = 2 * sum(bool(drafter.items.dates_in(row.span)) for row in rows) > len(rows)
    drafts = drafter.drafts(rows[:MAX_ROWS], run_on=not are_dated)
    return _rows([draft for draft in drafts if draft.name], drafter.heads)


def rows_named(reading: Reading, dictionary: Dictionary, names: Collection[str]) -> list[Row]:
    """What is left of a known list that has become too short to be recognised, as at the end of a year."""
    drafter = Drafter(reading, dictionary)
    holders = (reading.document.block_at(date.start).node.closest("tr", "li") for date in drafter.items.dates[:_SAMPLE])
    drafts = [draft for node in dict.fromkeys(filter(None, holders)) for draft in drafter.drafts([node])]
    rows = _rows([draft for draft in drafts if draft.name and signs_of(draft, drafter.heads)], drafter.heads)
    return rows if any(row.name in names for row in rows) else []


def sheet_rows(reading: Reading, dictionary: Dictionary) -> Sheet:
    """The rows of the page that `formats.sheet` wrote."""
    document, heads, grids, sheet = reading.document, Heads(dictionary), Grids(), Sheet([], [], [])
    title: list[str] = []
    for node in document.nodes:
        if node.tag == "h2":
            title = [document.words_of(node.span)]
        cell = document.block_at(node.start).node if node.tag == "table" and node.span.length else None
        if not (grid := cell and grids.of(cell)):
            continue
        columns = Columns(reading, grid, heads)
        named = [(head, columns.key(column)) for column, head in columns.heads.items() if head]
        sheet.columns.extend([each for each in named if each not in sheet.columns])
        if not any(entry.kind in (Kind.DATE, Kind.PLACE) for entry in columns.entries.values()):
            continue
        # A meeting on several rows has one draft.
        for row, draft in {draft.span: (row, draft) for row, draft in columns.drafts()}.values():
            draft.headings += title
            completed(draft, heads)
            if not draft.name:
                sheet.skipped.append((int(row.attributes.get("data-row", 0)), plain(document.words_of(row.span))))
            elif len(sheet.rows) == MAX_ROWS:
                raise RefusedError(Refusal.TOO_LONG)
            else:
                sheet.rows.append(written(draft, heads))
    return sheet


def _with_undated(drafter: Drafter, nodes: list[Node]) -> list[Node]:
    """Of a table with heads, all rows: some may have no date yet."""
    headed = drafter.headed(nodes[0]) if nodes[0].tag == "tr" else None
    return list(headed) if headed else nodes


def _is_list(drafter: Drafter, nodes: list[Node], spans: list[Span]) -> bool:
    if median(span.length for span in spans) > _LONGEST_ROW:
        return False
    sample = list(zip(nodes, spans, strict=True))[:: len(nodes) // _SAMPLE + 1]
    # Most groups are no list, and their shortest rows show that at least cost.
    sample.sort(key=lambda row: row[1].length)
    return is_list(drafter.drafts_at(sample), len(sample), drafter.heads)


def _innermost(groups: list[tuple[list[Node], list[Span]]]) -> list[list[Node]]:
    """Of lists that overlap, the one with the shortest rows: a year's section is no row."""
    kept: list[list[Node]] = []
    taken: list[Span] = []
    for nodes, spans in sorted(groups, key=lambda group: sum(span.length for span in group[1]) / len(group[1])):
        if not any(holds(taken, span) for span in spans):
            kept.append(nodes)
            for span in spans:
                taken.insert(bisect_left(taken, span), span)
    return kept


def _similar_rows(drafter: Drafter, lists: list[list[Node]], drafts: list[Draft]) -> list[Draft]:
    """Rows like those found, but too few in their own place to count as a list. The wrapper finds them."""
    taken = sorted(draft.span for draft in drafts)
    examples = [nodes[0] for nodes in sorted(lists, key=len) if nodes[0].parent][-1:]
    if not examples or all(holds(taken, date) for date in drafter.items.dates):
        return []
    like = Wrapper(drafter.document).pick(examples)
    others = [node for node in like if not holds(taken, node.span)][:MAX_ROWS]
    found = [draft for draft in drafter.drafts(others) if not holds(taken, draft.span)]
    return [draft for draft in found if signs_of(draft, drafter.heads)]


def _rows(drafts: list[Draft], heads: Heads) -> list[Row]:
    rows = list(dict.fromkeys(written(draft, heads) for draft in drafts[:MAX_ROWS]))
    # A page that rows of different names link to is no row's own.
    uses = Counter(link for link, _ in {(row.link, read_name(row.name)) for row in rows})
    return [row if uses[row.link] == 1 else replace(row, link="") for row in rows]
