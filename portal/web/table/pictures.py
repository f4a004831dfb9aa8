"""The timeline and the map, as numbers for their templates."""

import math
from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import Any

from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind
from extraction.values.places import Place
from portal.core import clock
from portal.ranking.filters import place_key
from portal.ranking.index import valued_fields
from portal.ranking.selection import Selection
from portal.store import wording
from portal.store.models import Field, Record

MAP_RECORDS = 1000
MAP_UNITS_A_DEGREE = 10
_MAP_SHAPE = 2.0
_TIMELINE_TICKS = 12


def timeline(selection: Selection, records: list[Record]) -> dict[str, Any]:
    entries = [
        entry for entry in selection.dictionary.entries if entry.kind == Kind.DATE and entry.key in selection.attributes
    ]
    entries = [entry for entry in entries if entry.role in (Role.MAIN, Role.HEADLINE)] or entries[:5]
    dated = {
        record: [(entry, f) for entry in entries for f in valued_fields(record, entry.key, Kind.DATE)]
        for record in records
    }
    days = [day for marks in dated.values() for _, f in marks for day in (f.number or 0, f.second_number or 0)]
    if not days:
        return {"rows": []}
    first, last = min(days) - 10, max(days) + 10

    def percent(day: float) -> str:
        return f"{100 * (day - first) / (last - first):.2f}"

    rows = []
    for record, marks in dated.items():
        if marks:
            start, end = min(f.number or 0 for _, f in marks), max(f.number or 0 for _, f in marks)
            points = [
                {
                    "left": percent((f.second_number if entry.role == Role.HEADLINE else f.number) or 0),
                    "shape": "event" if entry.role == Role.HEADLINE else "deadline" if entry.is_deadline else "step",
                    "label": f"{selection.attributes[entry.key]}: {wording.field_in_words(f)}",
                    "is_doubtful": f.is_doubtful,
                }
                for entry, f in marks
            ]
            rows.append(
                {"record": record, "left": percent(start), "width": percent(first + end - start), "points": points}
            )
    today = clock.today().toordinal()
    months = [day for day in map(date.fromordinal, range(int(first), int(last))) if day.day == 1]
    ticks = [
        (percent(day.toordinal()), wording.month_in_words(day)) for day in months[:: len(months) // _TIMELINE_TICKS + 1]
    ]
    return {"rows": rows, "ticks": ticks, "today": percent(today) if first < today < last else None}


def world_map(selection: Selection) -> dict[str, Any]:
    """Longitude and latitude are x and y, as in static/world.svg."""
    ids = selection.ordered(0, MAP_RECORDS)
    fields = Field.objects.filter(record__in=ids, attribute=place_key(selection.dictionary) or "").exclude(number=None)
    towns: dict[tuple[float, float], list[Field]] = defaultdict(list)
    for field in fields.select_related("record").only(
        "number", "second_number", "value", "record__name", "record__source"
    ):
        # Just after a change of kind, a field still holds a value of the old one.
        if isinstance(field.value, Place):
            x, y = (field.second_number or 0) * MAP_UNITS_A_DEGREE, -(field.number or 0) * MAP_UNITS_A_DEGREE
            towns[x, y].append(field)
    if not towns:
        return {"towns": []}
    xs, ys = zip(*towns, strict=True)
    width = min(max((max(xs) - min(xs)) * 1.25, (max(ys) - min(ys)) * 1.4 * _MAP_SHAPE, 250), 3700)
    box = (max(xs) + min(xs) - width) / 2, (max(ys) + min(ys) - width / _MAP_SHAPE) / 2, width, width / _MAP_SHAPE
    listed = [
        {
            "x": f"{x:.1f}",
            "y": f"{y:.1f}",
            "radius": f"{width / 200 * (1 + math.log(len(found)) / 2):.1f}",
            "name": wording.value_in_words(found[0].value and replace(found[0].value, online=False)),
            "records": [field.record for field in found],
        }
        for (x, y), found in sorted(towns.items(), key=lambda town: -len(town[1]))
    ]
    placed = len({field.record_id for found in towns.values() for field in found})
    return {"towns": listed, "box": " ".join(f"{side:.0f}" for side in box), "placed": placed}
