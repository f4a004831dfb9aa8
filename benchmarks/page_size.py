"""What ten times the page costs, for each shape that could make reading quadratic.

uv run python -m benchmarks.page_size
"""

import time
from collections.abc import Callable

from benchmarks.corpus import show
from benchmarks.scratch import set_up

SHAPES: dict[str, Callable[[int], str]] = {
    "long table": lambda n: (
        "<table>" + "".join(f"<tr><td>Track {i} deadline<td>{i % 28 + 1} May 2027" for i in range(n))
    ),
    "wide table": lambda n: "<table>" + "".join("<tr>" + f"<td>{cell}" * n for cell in ("Deadline", "5 May 2027")),
    "siblings": lambda n: "<h2>Topics</h2>" + "".join(f"<p>Topic number {i}</p>" for i in range(n)),
    "headings": lambda n: "<h2>Venue</h2><p>Kobe, Japan</p><h2>Topics</h2><ul><li>Maps</ul>" * (n // 2),
    "lines": lambda n: "<p>" + "Paper deadline: 5 May 2027<br>" * n,
    "one line of dates": lambda n: "<p>" + "Deadline <b>5 May 2027</b>, " * n,
    "struck dates": lambda n: "<p>Deadline: " + "<s>5 May 2027</s> " * n + "9 May 2027",
    "digits": lambda n: "<p>Fee: " + "1234567890" * 10 * n,
    "digits and marks": lambda n: "<p>Date: " + "1/2-3.4, " * n,
    "spaces": lambda n: "<pre>Date: 5" + " " * 50 * n + "May" + "\u3000" * 50 * n + "x",
    "brackets": lambda n: "<p>Venue " + "(a [b " * 5 * n,
    "Japanese prose": lambda n: "<p>" + "会場は神戸市で、締切は2027年5月5日です。" * n,
    "stylesheet": lambda n: (
        "<style>" + "".join(f".c{i} b,#d{i}{{font-size:{i}px}}" for i in range(10 * n)) + "</style>x"
    ),
    "rules and elements": lambda n: "".join(
        f"<style>.c{i}{{font-weight:bold}}</style><p class=c{i}>a" for i in range(n)
    ),
}
SMALL = 500

if __name__ == "__main__":
    with set_up():
        from attrdict.themes import open_theme
        from portal.store import reader, rules

        known = rules.published(open_theme("cfp")).packed
    reader.collect_garbage_seldom()
    for name, shape in SHAPES.items():
        times = []
        for size in (10, SMALL, 10 * SMALL):
            raw = reader.RawPage(f"<title>Conf 2027</title>{shape(size)}".encode(), "https://site.example/", "utf-8")
            start = time.process_time()
            reader.parse(raw, known, "")
            times.append(time.process_time() - start)
        show(shape=name, seconds=times[2], ratio=times[2] / times[1])
