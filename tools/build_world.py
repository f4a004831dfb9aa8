"""Rebuild static/world.svg from Natural Earth's 1:50m land (public domain).

    uv run python tools/build_world.py LAND_50M_JSON

LAND_50M_JSON is land-50m.json of the npm package world-atlas, a TopoJSON file.
"""

import json
import sys
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

UNITS_A_DEGREE = 10
TARGET = Path(__file__).parent.parent / "static" / "world.svg"

Point = tuple[int, int]


def rings(topology: dict) -> Iterator[list[Point]]:
    (x_scale, y_scale), (west, south) = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [
        [
            (round((x * x_scale + west) * UNITS_A_DEGREE), -round((y * y_scale + south) * UNITS_A_DEGREE))
            for x, y in zip(*map(accumulate, zip(*arc, strict=True)), strict=True)
        ]
        for arc in topology["arcs"]
    ]
    for geometry in topology["objects"]["land"]["geometries"]:
        for ring in (ring for polygon in geometry["arcs"] for ring in polygon):
            yield [point for index in ring for point in (arcs[index] if index >= 0 else arcs[~index][::-1])]


def outline(ring: list[Point]) -> str:
    """Steps are taken the short way round, so that land across the date line stays in one piece."""
    half = 180 * UNITS_A_DEGREE
    steps = [((x - last_x + half) % (2 * half) - half, y - last_y) for (last_x, last_y), (x, y) in pairwise(ring)]
    steps = [step for step in steps if step != (0, 0)]
    is_antarctica = ring[0][1] > 60 * UNITS_A_DEGREE
    if len(steps) < 3 or is_antarctica:
        return ""
    xs = list(accumulate((x for x, _ in steps), initial=ring[0][0]))
    start = ring[0][0] + (2 * half if sum(xs) / len(xs) < -half else 0)
    return f"M{start} {ring[0][1]}l" + " ".join(f"{x} {y}" for x, y in steps).replace(" -", "-") + "z"


def main() -> None:
    path = "".join(map(outline, rings(json.loads(Path(sys.argv[1]).read_bytes()))))
    credit = "<!-- Made with Natural Earth (public domain), by tools/build_world.py. -->"
    TARGET.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg">{credit}<path id="land" stroke-width="0" d="{path}"/></svg>\n'
    )


if __name__ == "__main__":
    main()
