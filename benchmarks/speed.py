"""Reading pages, against trafilatura on the same pages.

uv run python -m benchmarks.speed FOLDER
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import trafilatura

from benchmarks.scratch import set_up
from extraction.fields import features
from extraction.labels import dictionary
from extraction.listings import days
from extraction.page import words
from extraction.values import editions, gazetteer
from tests.processes import Portal

ROUNDS = 3
COLD_ROUNDS = 5
ADD_CUE = """from attrdict.editing import save_edited
paper = Attribute.objects.get(key="paper_deadline")
paper.cues += "\\nmanuscript + cut-off|closing"
save_edited(paper)
from portal.store.rules import mark_changed_pages
mark_changed_pages(paper.theme)
print(Page.objects.filter(stale=True).count())"""
TEXT_CACHES = (
    dictionary.spelled,
    dictionary.label_key,
    dictionary.head_keys,
    features.terms,
    editions.read_name,
    words.label_words,
    words._japanese_words,
    days.dates_in,
    gazetteer.locality_key,
    gazetteer.may_open_longer_name,
)
BASELINE = """import sys, pathlib, trafilatura
for path in pathlib.Path(sys.argv[1]).rglob("*.html"): trafilatura.extract(path.read_bytes())"""


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def in_process(folder: Path) -> dict[str, float]:
    from attrdict.themes import open_theme
    from portal.collect.ingest.files import files_under
    from portal.collect.ingest.loading import raw_from_file
    from portal.jobs.parsers import Parsers
    from portal.store import reader, rules

    known = rules.published(open_theme("cfp")).packed
    with Parsers() as parsers:
        pages = [raw_from_file(file, parsers) for file in files_under(folder)]
    reader.collect_garbage_seldom()
    ours = theirs = 0.0
    # The first round fills the stylesheet cache. The two take turns, so that both meet the same machine.
    for is_timed in (False, *[True] * ROUNDS):
        # Meeting the same sentences again would flatter us.
        for cached in TEXT_CACHES:
            cached.cache_clear()
        for raw in pages:
            ours += is_timed * seconds(partial(reader.read, raw, known, ""))
            theirs += is_timed * seconds(partial(trafilatura.extract, raw.body))
    each = 1000 / len(pages) / ROUNDS
    return {"pages": len(pages), "ms_a_page": ours * each, "trafilatura_ms": theirs * each, "ratio": ours / theirs}


def cold(folder: Path) -> dict[str, float]:
    def collect() -> None:
        with tempfile.TemporaryDirectory() as home:
            Portal(home).run("collect", folder)

    baseline = partial(subprocess.run, [sys.executable, "-c", BASELINE, folder], check=True)
    ours, theirs = map(median, zip(*((seconds(collect), seconds(baseline)) for _ in range(COLD_ROUNDS)), strict=True))
    return {"cold_seconds": ours, "trafilatura_seconds": theirs, "cold_ratio": ours / theirs}


def stored(folder: Path) -> dict[str, float]:
    """The database's size, and how many pages a new cue makes stale."""
    with tempfile.TemporaryDirectory() as home:
        portal = Portal(home)
        pages = len(portal.lines("collect", folder))
        size = (portal.home / "portal.sqlite3").stat().st_size
        return {"database_kb_a_page": size / 1024 / pages, "pages_read_for_a_cue": portal.python(ADD_CUE)}


if __name__ == "__main__":
    with set_up():
        figures = in_process(Path(sys.argv[1])) | cold(Path(sys.argv[1])) | stored(Path(sys.argv[1]))
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))
