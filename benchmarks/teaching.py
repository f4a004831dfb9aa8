"""What correcting 5 and 20 calls does to the score of the others.

    uv run python -m benchmarks.teaching SCORE.PY

The scorer runs this module as the product's command, so that teaching follows its `collect`.
"""

import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.corpus import Row, reading_of, rows_of, show
from extraction.values.date_grammar import find_dates
from portal import cli

DEADLINES = ("paper_deadline", "abstract_deadline", "notification", "camera_ready")


def lesson_of(row: Row, folder: Path) -> Row:
    """The right values as the page words them, which is what a person would select."""
    document = reading_of(row).document
    wording: dict[str, str] = {}
    for block in document.blocks:
        line = document.folded_of(block.span)
        for written in find_dates(line, japanese=document.japanese):
            if day := written.first:
                wording.setdefault(f"{day.month:02}-{day.day:02}", line[written.start : written.end])
    days = {key: row[key] for key in DEADLINES} | {"event_dates": list(filter(None, [row["event_start"]]))}
    fields = {
        key: [wording[day[5:]] for day in own] for key, own in days.items() if {day[5:] for day in own} <= {*wording}
    }
    if row["city"] and row["city"] in document.text:
        fields["venue"] = [row["city"]]
    return {"source": str(folder / row["site"] / f"{row['id']}.html"), "fields": fields}


def act_as_product(lessons: Path, arguments: list[str]) -> int:
    status = cli.main(arguments)
    if arguments[0] != "collect" or status:
        return status
    rows = map(json.loads, lessons.read_bytes().splitlines())
    worded = lessons.with_name("lessons.txt")
    worded.write_text("\n".join(json.dumps(lesson_of(row, Path(arguments[1]))) for row in rows))
    return cli.main(["teach", str(worded)])


def compare(scorer: Path, count: int, calls: Path) -> None:
    corpus = scorer.resolve().parent / "corpus"
    rows = rows_of(corpus, "cfp")
    taught = random.Random(count).sample([row for row in rows if row["split"] == "tune"], count)
    (calls / "pages").symlink_to(corpus / "cfp" / "pages")
    parts = {"labels": [row for row in rows if row not in taught], "taught": taught}
    for name, part in (parts | {"unlabelled": rows_of(corpus, "cfp", "unlabelled.jsonl")}).items():
        (calls / f"{name}.jsonl").write_text("\n".join(map(json.dumps, part)))
    commands = {
        "before": ["manage.py"],
        "after": ["-m", "benchmarks.teaching", "--taught", str(calls / "taught.jsonl")],
    }
    for when, command in commands.items():
        environment = os.environ | {"MYPORTAL": shlex.join([sys.executable, *command])}
        printed = subprocess.check_output([sys.executable, scorer, "cfp", "--corpus", calls.parent], env=environment)
        show(corrected=count, when=when, score=printed.decode().splitlines()[-1])


if __name__ == "__main__":
    if sys.argv[1] == "--taught":
        sys.exit(act_as_product(Path(sys.argv[2]), sys.argv[3:]))
    for corrected in (5, 20):
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / "cfp").mkdir()
            compare(Path(sys.argv[1]), corrected, Path(scratch) / "cfp")
