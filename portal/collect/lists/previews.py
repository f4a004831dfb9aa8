"""Shows what a spreadsheet would give, before it makes any record."""

from collections.abc import Iterable
from html import escape
from typing import Any

from django.db import transaction

from portal.collect.ingest import loading
from portal.collect.ingest.loading import LoadedPage
from portal.collect.ingest.placing import Intent, ingest
from portal.collect.lists.rows import ReadRow, ingest_row, is_unchanged, paired_with_stored, row_tasks
from portal.collect.options import Handed
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store import reader
from portal.store.models import Page, Record

SHOWN_ROWS = 20


def preview_commit(work: Work, loaded: LoadedPage, intent: Intent, rows: list[ReadRow], stored: Page | None) -> Commit:
    """The task then waits for a yes, with the preview among its options. `stored` is the sheet's earlier copy."""
    task, sheet, dictionary = work.task, loaded.parsed.sheet, loaded.read_with.dictionary
    assert sheet
    # A row for each deadline gives attributes that head no column.
    keys = [*(key for _, key in sheet.columns), *(field.attribute for row in rows for field in row.findings.fields)]
    keys = [key for key in dict.fromkeys(keys) if key in dictionary.by_key]
    old, pairs = paired_with_stored(stored, rows, dictionary) if stored else ([], {})
    changed = [n for n, index in sorted(pairs.items()) if stored and not _says_the_same(stored, old[index], rows[n])]
    new = [number for number in range(len(rows)) if number not in pairs]
    marks = dict.fromkeys(changed, "changed") | dict.fromkeys(new, "new" if old else "")
    # What would change comes first, since only some rows are shown.
    numbers = list(dict.fromkeys([*marks, *range(len(rows))]))[:SHOWN_ROWS]
    raws = {number: reader.raw_of_row(rows[number].row.html.encode(), loaded.raw.url) for number in numbers}
    parsed = {number: loading.parse(work.theme, raw, loaded.site, work.parsers) for number, raw in raws.items()}

    def try_row(number: int, page: Page, row_task: Task) -> list[Any]:
        record = ingest_row(parsed[number], page, row_task)
        if record.status == Record.Status.REMOVED:
            marks[number] = "removed"
            return [rows[number].row.name, [[] for _ in keys]]
        if number not in pairs and (record.series or record.pages.count() > 1):
            marks[number] = "known"
        fields = list(record.fields.all())
        return [record.name, [[_cell(field) for field in fields if field.attribute == key] for key in keys]]

    @transaction.atomic
    def commit() -> None:
        # The rows are stored and taken back, since a call's other sources and corrections also decide its values.
        _, page, task.problem, task.note = ingest(loaded, intent)
        if page and not (task.problem or task.note):
            tasks = row_tasks(page, rows, old, pairs, fetch=False)
            shown = {
                "columns": sheet.columns,
                "keys": keys,
                "rows": [try_row(number, page, tasks[number]) for number in numbers],
                "marks": [marks.get(number, "") for number in numbers],
                "update": old and {"changed": len(changed), "new": len(new), "same": len(pairs) - len(changed)},
                "count": len(rows),
                "skipped": len(sheet.skipped),
            }
            task.options, task.state = task.options | Handed(shown=shown).to_json(), Task.State.ASKING
        transaction.set_rollback(True)

    return commit


def _cell(field: Any) -> dict[str, object]:
    return {"text": field.text[:120], "value": field.value and field.value.to_json()}


def _says_the_same(sheet: Page, was: Page, row: ReadRow) -> bool:
    """Moving a column, or saving dates in another format, changes no row."""

    def values(fields: Iterable[Any]) -> list[str]:
        return sorted(f"{each.attribute} {each.value.to_json() if each.value else each.text}" for each in fields)

    return is_unchanged(sheet, was, row) or (
        (was.name, was.called_off, values(was.found))
        == (row.findings.name, row.findings.called_off or "", values(row.findings.fields))
        and bool(was.snapshot and escape(row.row.link).encode() in was.snapshot.body)
    )
