"""Scores the shipped weights on invented calls that they were not trained on.

python -m benchmarks.first_look [tools/written/unseen.jsonl]

A set is unseen only until something is mended for it. Then rename it to the next round, which is trained on.
"""

import sys
from pathlib import Path

from benchmarks.corpus import show
from benchmarks.cross_validation import report
from tools.examples import ROOT, written
from tools.train import shipped

if __name__ == "__main__":
    dictionary = shipped()
    path = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "tools/written/unseen.jsonl"
    show(**report([(example, dictionary) for example in written(path)]))
