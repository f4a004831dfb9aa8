"""Chooses the weights of portal/ranking/venues.py on invented papers: python -m tools.weigh_venues CCF_FOLDER

The papers are model-written, so that no weight comes from the real ones that measure the ranking.
It needs the language model: run `myportal meaning` once first.
"""

import json
import sys
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.corpus import show
from benchmarks.meaning import abstracts, run
from benchmarks.scratch import set_up

PAPERS = Path(__file__).parent / "written/papers.jsonl"
GRID = {"subject": (0, 0.5, 1, 1.5, 2, 3), "distance": (0, 0.2, 0.35, 0.5, 1, 2), "rank": (0, 0.025, 0.05, 0.1)}


def parts_of(text: str) -> dict[str, Any]:
    from attrdict.models import Theme
    from portal.ranking import meanings
    from portal.ranking.closeness import by_meaning
    from portal.ranking.index import index_of
    from portal.ranking.venues import Fit

    index = index_of(Theme.objects.get(name="cfp"))
    fit = Fit(index, text)
    distance = by_meaning(index, meanings.of_text(index, text), lambda: sys.exit("Not all are embedded.")).distance
    parts = {name: getattr(fit, name) for name in ("ids", "words", "subject", "rank", "trust")}
    return parts | {"distance": -distance[fit.ids]}


def main(folder: Path, home: Path) -> None:
    from portal.store.models import Record

    run(home, "import", folder, "--no-fetch")
    run(home, "meaning")
    records = {record.pk: record for record in Record.objects.all()}
    papers = list(map(json.loads, PAPERS.read_bytes().splitlines()))
    texts = [(paper, text) for paper in papers for text in (f"{paper['title']}. {paper['abstract']}", paper.get("ja"))]
    scored = [(paper, parts_of(text)) for paper, text in texts if text]

    def figures(weights: dict[str, float]) -> tuple[float, float]:
        found = []
        for paper, parts in scored:
            fit = parts["words"] + sum(weight * parts[name] for name, weight in weights.items())
            top = [records[pk] for pk in parts["ids"][np.argsort(-fit)[:10]]]
            is_found = any(each.name.startswith((f"{paper['series']} ", f"{paper['series']}:")) for each in top)
            found.append((float(is_found), sum(paper["subject"] in each.tags for each in top[:3]) / 3))
        return tuple(np.mean(found, axis=0).tolist())

    tried = (dict(zip(GRID, each, strict=True)) for each in product(*GRID.values()))
    best = max(tried, key=lambda weights: sum(figures(weights)))
    show(**best, top10=figures(best)[0], right_subject=figures(best)[1])

    def goodness(parts: dict[str, Any]) -> float:
        return float((parts["words"] + best["subject"] * parts["subject"]).max() * parts["trust"])

    outside = [goodness(parts_of(row[key])) for row in abstracts() if row["subject"] == "-" for key in ("en", "ja")]
    inside = [goodness(parts) for _, parts in scored]
    show(highest_outside=max(outside), inside_below_it=float(np.mean(np.array(inside) <= max(outside))))


if __name__ == "__main__":
    with set_up(model="") as home:
        main(Path(sys.argv[1]), home)
