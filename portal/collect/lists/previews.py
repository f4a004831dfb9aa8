"""Shows what a spreadsheet would give, before it makes any record."""

from portal.collect.ingest.loading import LoadedPage
from portal.collect.lists.rows import ReadRow
from portal.collect.options import Handed
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work

SHOWN_ROWS = 20


def preview_commit(work: Work, loaded: LoadedPage, rows: list[ReadRow]) -> Commit:
    """The task then waits for a yes, with the preview among its options."""
    sheet = loaded.parsed.sheet
    assert sheet
    keys = list(dict.fromkeys(key for _, key in sheet.columns if key in loaded.read_with.dictionary.by_key))

    def cell(row: ReadRow, key: str) -> list[dict[str, object]]:
        fields = (field for field in row.findings.fields if field.attribute == key)
        return [{"text": field.text[:120], "value": field.value and field.value.to_json()} for field in fields]

    shown = {
        "columns": sheet.columns,
        "keys": keys,
        "rows": [[row.row.name, [cell(row, key) for key in keys]] for row in rows[:SHOWN_ROWS]],
        "count": len(rows),
        "skipped": len(sheet.skipped),
    }
    work.task.options |= Handed(shown=shown).to_json()
    return lambda: setattr(work.task, "state", Task.State.ASKING)
