"""Shows what a spreadsheet would give, before it makes any record."""

from portal.collect.ingest.loading import LoadedPage
from portal.collect.lists.rows import ReadRow, is_unchanged, paired_with_stored
from portal.collect.options import Handed
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store.models import Page

SHOWN_ROWS = 20


def preview_commit(work: Work, loaded: LoadedPage, rows: list[ReadRow], stored: Page | None) -> Commit:
    """The task then waits for a yes, with the preview among its options. `stored` is the sheet's earlier copy."""
    sheet = loaded.parsed.sheet
    assert sheet
    keys = list(dict.fromkeys(key for _, key in sheet.columns if key in loaded.read_with.dictionary.by_key))

    def cell(row: ReadRow, key: str) -> list[dict[str, object]]:
        fields = (field for field in row.findings.fields if field.attribute == key)
        return [{"text": field.text[:120], "value": field.value and field.value.to_json()} for field in fields]

    old, pairs = paired_with_stored(stored, rows, loaded.read_with.dictionary) if stored else ([], {})
    changed = [n for n, index in sorted(pairs.items()) if stored and not is_unchanged(stored, old[index], rows[n])]
    new = [number for number in range(len(rows)) if number not in pairs]
    # What would change comes first, since only some rows are shown.
    numbers = list(dict.fromkeys([*changed, *new, *range(len(rows))]))[:SHOWN_ROWS]
    shown = {
        "columns": sheet.columns,
        "keys": keys,
        "rows": [[row.row.name, [cell(row, key) for key in keys]] for row in (rows[n] for n in numbers)],
        "marks": ["changed" if n in changed else "new" if old and n in new else "" for n in numbers],
        "update": {"changed": len(changed), "new": len(new), "same": len(pairs) - len(changed)} if old else None,
        "count": len(rows),
        "skipped": len(sheet.skipped),
    }
    work.task.options |= Handed(shown=shown).to_json()
    return lambda: setattr(work.task, "state", Task.State.ASKING)
