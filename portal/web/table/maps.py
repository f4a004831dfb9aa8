"""The map, as numbers for its template. Longitude and latitude are x and y, as in static/world.svg."""

import math
import statistics
from collections import defaultdict
from dataclasses import replace
from typing import Any

from extraction.values.places import Place
from portal.ranking.filters import place_key
from portal.ranking.selection import Selection
from portal.store import wording
from portal.store.models import Field

MAP_RECORDS = 1000
UNITS_A_DEGREE = 10
# The first view may leave out a fifth of the calls, if they are this many times as far away as all the others.
_FAR = 2.5
_LEAST_SIDE = 15 * UNITS_A_DEGREE

Point = tuple[float, float]


def world_map(selection: Selection) -> dict[str, Any]:
    # An expected call has only its last edition's town, unless its own meeting is already announced.
    is_placed = selection.status.is_open | ~selection.expected
    ids = [pk for pk in selection.ordered(0, MAP_RECORDS) if is_placed[pk]]
    own = selection.pinned.pk if selection.pinned else 0
    fields = Field.objects.filter(record__in=[*ids, own], attribute=place_key(selection.dictionary) or "")
    needed = (
        "value",
        "role",
        "origin",
        "confidence",
        "record__name",
        "record__called_off",
        "record__source",
        "record__is_public",
        "record__series",
        "record__given_name",
    )
    towns: dict[Point, list[Field]] = defaultdict(list)
    online = []
    for field in fields.select_related("record").only(*needed).order_by("record__name"):
        # Just after a change of kind, a field still holds a value of the old one.
        if isinstance(field.value, Place):
            online += [field] * field.value.online
            if field.value.has_point:
                towns[_point(field.value)].append(field)
    listed = [
        _marker(point, found[0].value) | {"fields": found, "is_own": any(each.record_id == own for each in found)}
        for point, found in towns.items()
    ]
    home = selection.home
    points = [point for point, found in towns.items() for _ in found] + ([_point(home)] if home else [])
    pinned = [point for point, found in towns.items() if any(each.record_id == own for each in found)]
    box, whole_box = _box([*_without_far_ones(points), *pinned]), _box(points)
    return {
        "towns": sorted(listed, key=lambda town: (not town["is_own"], -len(town["fields"]))),
        "online": online,
        "home": home and _marker(_point(home), home),
        "box": box,
        "whole_box": whole_box if whole_box != box else "",
        "placed": len({field.record_id for found in towns.values() for field in found} - {own}),
    }


def _point(place: Place) -> Point:
    return (place.lon or 0) * UNITS_A_DEGREE, -(place.lat or 0) * UNITS_A_DEGREE


def _marker(point: Point, place: Any) -> dict[str, Any]:
    name = wording.value_in_words(replace(place, online=False))
    return {"x": f"{point[0]:.1f}", "y": f"{point[1]:.1f}", "name": name, "label": wording.town_in_words(place) or name}


def _without_far_ones(points: list[Point]) -> list[Point]:
    """Returns the points but for a few far ones, which would shrink all the others to one dot."""
    if len(points) < 3:
        return points
    middle = [statistics.median(each) for each in zip(*points, strict=True)]
    distances = sorted(math.dist(point, middle) for point in points)
    reach = max(_FAR * distances[-1 - max(len(points) // 5, 1)], _LEAST_SIDE)
    return [point for point in points if math.dist(point, middle) <= reach]


def _box(points: list[Point]) -> str:
    """Returns an SVG viewBox around the points, with room for labels. The browser widens it to the map's shape."""
    xs, ys = zip(*(points or [(0.0, 0.0)]), strict=True)
    width, height = (max((max(each) - min(each)) * 1.3, _LEAST_SIDE) for each in (xs, ys))
    box = (max(xs) + min(xs) - width) / 2, (max(ys) + min(ys) - height) / 2, width, height
    return " ".join(f"{side:.0f}" for side in box)
