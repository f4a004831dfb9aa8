"""The map, as numbers for its template. Longitude and latitude are x and y, as in static/world.svg."""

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
_SHAPE = 1.7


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
    towns: dict[tuple[float, float], list[Field]] = defaultdict(list)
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
    return {
        "towns": sorted(listed, key=lambda town: (not town["is_own"], -len(town["fields"]))),
        "online": online,
        "home": home and _marker(_point(home), home),
        "box": _box([*towns, *([_point(home)] if home else [])]),
        "placed": len({field.record_id for found in towns.values() for field in found} - {own}),
    }


def _point(place: Place) -> tuple[float, float]:
    return (place.lon or 0) * UNITS_A_DEGREE, -(place.lat or 0) * UNITS_A_DEGREE


def _marker(point: tuple[float, float], place: Any) -> dict[str, Any]:
    name = wording.value_in_words(replace(place, online=False))
    return {"x": f"{point[0]:.1f}", "y": f"{point[1]:.1f}", "name": name, "label": name.partition(",")[0]}


def _box(points: list[tuple[float, float]]) -> str:
    xs, ys = zip(*(points or [(0.0, 0.0)]), strict=True)
    width = min(max((max(xs) - min(xs)) * 1.25, (max(ys) - min(ys)) * 1.4 * _SHAPE, 250), 3700)
    box = (max(xs) + min(xs) - width) / 2, (max(ys) + min(ys) - width / _SHAPE) / 2, width, width / _SHAPE
    return " ".join(f"{side:.0f}" for side in box)
