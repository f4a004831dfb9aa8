"""Picking a list: by the paper's rule, by one click, and by a second click on the first mistake.

uv run python -m benchmarks.picking CORPUS
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.corpus import Row, f1, key_of, reading_of, rows_of, show
from extraction.learn.wrapper import Wrapper, like_by_paper, node_with_text


def picks(row: Row) -> Iterator[tuple[str, list[str]]]:
    document, wanted = reading_of(row).document, set(map(key_of, row["expected"]))
    keys = {node: key_of(document.words_of(node.span)) for node in document.nodes}
    example, wrapper = node_with_text(document, row["example"]), Wrapper(document)
    assert example, row["id"]
    first = wrapper.pick([example])
    wrong = [node for node in first if keys[node] not in wanted]
    missing = wanted - {keys[node] for node in first}
    missed = [node for text in row["expected"] if key_of(text) in missing and (node := node_with_text(document, text))]
    second = wrapper.pick([example, *missed[:1]]) if len(missed) > len(wrong) else wrapper.pick([example], wrong[:1])
    for method, nodes in (("paper", like_by_paper(document, example)), ("one click", first), ("two clicks", second)):
        yield method, [keys[node] for node in nodes]


if __name__ == "__main__":
    marks = defaultdict(list)
    for page in rows_of(Path(sys.argv[1]), "lists"):
        expected = list(map(key_of, page["expected"]))
        for name, got in picks(page):
            right = (Counter(got) & Counter(expected)).total()
            marks[name].append((f1(right, len(got), len(expected)), float(got == expected)))
    for name, own in marks.items():
        show(method=name, f1=mean(mark[0] for mark in own), exact=mean(mark[1] for mark in own))
