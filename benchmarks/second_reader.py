"""The portal without and with a second reader.

    python -m benchmarks.second_reader ../shared/score.py FOLDER [--misses]
    python -m benchmarks.second_reader ../shared/score.py --live http://127.0.0.1:8080/v1

The first writes the portal's own requests to FOLDER/requests/ID.txt, and replays FOLDER/answers/ID.json. Have a model
answer those that wait, and run it again. A subject takes two such rounds: its columns are suggested and accepted first.
The second asks a real server about 30 calls.
"""

import argparse
import hashlib
import json
import runpy
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.corpus import Row, f1, reading_of, rows_of, show
from benchmarks.scratch import set_up

SUBJECTS = ("concerts-ja", "degrees-en", "postdocs-en")
UNSEEN = Path(__file__).parent.parent / "tools/written/unseen.jsonl"
_NO_LABELS: Row = {
    key: [] for key in ("other_dates", "abstract_deadline", "paper_deadline", "notification", "camera_ready")
}
_NO_LABELS |= dict.fromkeys(("event_start", "event_end", "city", "topics", "name"))
Records = dict[str, Row]


class Replay:
    """A server's answers, from files. A request with no answer is declined."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.waiting, self.name = folder, 0, ""
        self.characters: list[int] = []
        (folder / "requests").mkdir(parents=True, exist_ok=True)

    def __call__(self, handler: Any) -> tuple[int, dict[str, str], str]:
        request = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        schema = json.dumps(request["response_format"]["json_schema"]["schema"], ensure_ascii=False)
        messages = [f"=== {each['role']}\n{each['content']}\n" for each in request["messages"]]
        text = "".join([f"=== schema\n{schema}\n", *messages])
        # Not by the columns: learned ones differ a little with the order in which pages are stored.
        asked = "values" if '"values"' in schema else "columns"
        name = f"{self.name}-{asked}-{hashlib.sha256(messages[-1].encode()).hexdigest()[:10]}"
        (self.folder / "requests" / f"{name}.txt").write_text(text, "utf-8")
        answer = self.folder / "answers" / f"{name}.json"
        content = answer.read_text("utf-8") if answer.exists() else None
        self.waiting += content is None
        self.characters.append(len("".join(messages)) + len(content or ""))
        return 200, {}, json.dumps({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]})


class Trial:
    """One theme of labelled pages."""

    def __init__(self, score: dict[str, Any], name: str, rows: list[Row], home: Path, *, are_calls: bool) -> None:
        from attrdict.themes import load_starter, open_theme
        from portal.collect.intake.sources import argument_tasks
        from portal.jobs.models import Job
        from portal.jobs.queue import start_job
        from portal.jobs.runner import run_job

        self.score, self.rows, self.theme, self.are_calls = score, rows, open_theme(name), are_calls
        if are_calls:
            self.theme.title = "Calls for papers"
            self.theme.save()
            load_starter(self.theme, "cfp")
        for row in rows:
            (folder := home / name / str(row.get("site", row["id"]))).mkdir(parents=True, exist_ok=True)
            if "html" in row:
                (folder / f"{row['id']}.html").write_text(row["html"], "utf-8")
            else:
                score["copy_with_styles"](Path(row["file"]).parent, f"{row['id']}.html", folder)
        run_job(start_job(self.theme, Job.Kind.COLLECT, argument_tasks([str(home / name)])))

    def records(self) -> Records:
        from portal.store.records import load_records, record_json

        found = map(record_json, load_records(self.theme.records.filter(status="listed").values_list("pk", flat=True)))
        return defaultdict(lambda: {"name": "", "fields": []}, {self.score["stem"](each): each for each in found})

    def accept_suggestions(self) -> None:
        from attrdict.editing import MergeError
        from portal.jobs.runner import run_job
        from portal.second_reader import jobs, suggesting
        from portal.second_reader.models import Budget, Suggestion

        # With no budget, no reading starts by itself.
        Budget(pk=1, daily_tokens=0).save()
        run_job(suggesting.start_suggesting(self.theme, None))
        for suggestion in Suggestion.objects.filter(theme=self.theme):
            try:
                suggesting.accept(suggestion)
            except MergeError as error:
                print(error)
        run_job(jobs.request_update(self.theme))

    def read(self) -> None:
        from portal.jobs.runner import run_job
        from portal.second_reader import jobs, trust
        from portal.second_reader.models import Budget, Reader

        Budget(pk=1).save()
        jobs.follow_changes(self.theme)
        if job := jobs.open_job(self.theme):
            run_job(job)
        reader = Reader.of(self.theme)
        problems = Counter(
            each.code.name if each else "read" for each in reader.answers.values_list("problem", flat=True)
        )
        show(say=reader.say, **trust.tally_of(reader)._asdict(), **problems, tokens=Budget.current().used_today)

    def call_figures(self, records: Records, *, misses: bool = False) -> tuple[float, set[tuple[str, str, str]], Row]:
        """Returns F1, the wrong dates and places that are not marked as doubtful, and how many are marked."""
        from extraction.fields.field import DOUBT_BELOW

        tally: Counter[str] = Counter()
        wrong, marked = set(), []
        for row in (_NO_LABELS | row for row in self.rows):
            record = records[row["id"]]
            sure = record | {"fields": [each for each in record["fields"] if each["confidence"] >= DOUBT_BELOW]}
            answers = (self.score["cfp_answers"](each, row) for each in (record, sure))
            for (name, right, got, wanted), (_, sure_right, sure_got, _) in zip(*answers, strict=True):
                if name not in row.get("skip", ()):
                    tally.update(right=right, given=len(got), wanted=len(wanted))
                    if misses and not right == len(got) == len(wanted):
                        print(row["id"], name, str(got)[:200], str(wanted)[:200], sep="\t")
                    if name not in ("name", "topics"):
                        marked += [True] * (len(got) - len(sure_got)) + [False] * len(sure_got)
                        wrong |= {(row["id"], name, str(sure_got))} if sure_right < len(sure_got) else set()
        return f1(**tally), wrong, {"marked": statistics.mean(marked), "unmarked_wrong": len(wrong)}

    def column_scores(self, records: Records, *, misses: bool = False) -> Iterator[float]:
        """Yields the F1 of each fact's best column, as the scorer's `subjects` has it."""
        columns = {field["attribute"] for record in records.values() for field in record["fields"]}
        for fact in sorted({fact for row in self.rows for fact, right in row["fields"].items() if right}):
            tallies: dict[str, Counter[str]] = {column: Counter() for column in columns}
            for row in self.rows:
                right = row["fields"].get(fact, [])
                for column, tally in tallies.items():
                    got = [each["text"] for each in self.score["fields"](records[row["id"]], column) if each["text"]][
                        :1
                    ]
                    is_right = bool(got) and self.score["states"](got[0], right)
                    tally.update(right=is_right, given=len(got), wanted=bool(right))
            best = max(sorted(tallies), key=lambda column: f1(**tallies[column]))
            if misses:
                print(fact, best, dict(tallies[best]), sep="\t")
            yield f1(**tallies[best])

    def compare(self, before: Records, *, misses: bool) -> None:
        after = self.records()
        if not self.are_calls:
            without, now = list(self.column_scores(before)), list(self.column_scores(after, misses=misses))
            return show(
                set=self.theme.name, facts=len(now), without=statistics.mean(without), columns=statistics.mean(now)
            )
        old_f1, old_wrong, marks = self.call_figures(before)
        show(set=self.theme.name, reader=False, pages=len(self.rows), f1=old_f1, **marks)
        new_f1, new_wrong, marks = self.call_figures(after, misses=misses)
        return show(set=self.theme.name, reader=True, f1=new_f1, **marks, made_wrong=sorted(new_wrong - old_wrong))


def spread(rows: list[Row], count: int) -> list[Row]:
    """Returns so many rows, evenly from all."""
    return [rows[number * len(rows) // count] for number in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("score", type=Path)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--live", metavar="URL")
    parser.add_argument("--only", default="", metavar="SET")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    score, corpus = runpy.run_path(str(options.score)), options.score.parent / "corpus"
    calls, subjects = rows_of(corpus, "cfp"), rows_of(corpus, "subjects")
    # A small model on a CPU takes minutes over a long page.
    short = sorted(calls, key=lambda row: len(reading_of(row).document.text.encode()))[:60] if options.live else []
    sets = {
        "japanese": spread([row for row in calls if row["lang"] == "ja"], 40),
        "other-fields": list(map(json.loads, UNSEEN.read_bytes().splitlines())),
        **{name: [row for row in subjects if row["subject"] == name] for name in SUBJECTS},
    }
    with set_up() as home, ExitStack() as stack:
        from django.conf import settings

        from tests.support import Site

        site = stack.enter_context(Site())
        replay = Replay(options.folder or home)
        site.serve("/v1/chat/completions", replay)
        for name, rows in ({"calls": spread(short, 30)} if options.live else sets).items():
            if options.only in name:
                settings.READER_URL, replay.name, replay.waiting, replay.characters = "", name, 0, []
                trial = Trial(score, name, rows, home, are_calls=name not in SUBJECTS)
                before, settings.READER_URL = trial.records(), options.live or f"{site.url}/v1"
                if not trial.are_calls:
                    trial.accept_suggestions()
                if not replay.waiting:
                    trial.read()
                    trial.compare(before, misses=options.misses)
                show(set=name, unanswered=replay.waiting, characters=round(statistics.mean(replay.characters or [0])))


if __name__ == "__main__":
    main()
