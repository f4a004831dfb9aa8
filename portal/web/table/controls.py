"""The filter form's choices, from what the theme holds."""

from datetime import date
from typing import Any
from urllib.parse import urlencode

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.labels.dictionary import Role
from extraction.values.choices import Choice, listed_choices, read_choice
from extraction.values.kinds import Kind
from portal.ranking.filters import place_key
from portal.ranking.index import value_key
from portal.ranking.query import DEADLINE
from portal.ranking.selection import Selection
from portal.store import wording
from portal.teach.growing import accepted_values
from portal.web.subjects import SUBJECTS, tag_in_words

MAX_RANGES = 8
MAX_CHOICES = 300
_COMMON = 0.25
_KEPT = ("order", "sort", "round", "show", "columns", "starred", "state", "estimates")
DUE_DAYS = (30, 90)
_SIGNS = {"from": "≥", "to": "≤", "min": "≥", "max": "≤", "is": "="}


def filter_controls(selection: Selection, shown: list[str]) -> dict[str, Any]:
    """Returns what the filter form shows. A choice among the `shown` columns stands outside More filters."""
    index, query, dictionary = selection.index, selection.query, selection.dictionary
    marks = sorted(index.marked())
    place, choices = place_key(dictionary), _choices(selection)
    return {
        "has_place": bool(place and (_is_common(selection, place, Kind.PLACE) or query.data.get("near"))),
        "has_dates": query.offers_due
        or any(_is_common(selection, key, Kind.DATE) for key in _keys(selection, Kind.DATE)),
        "countries": sorted(
            ((code, wording.country_name(code)) for code in index.units(place, Kind.PLACE)), key=lambda pair: pair[1]
        )
        if place
        else [],
        "ranks": [name for kind, name in marks if kind == "rank"][:MAX_CHOICES],
        "tags": sorted(
            ((name, tag_in_words(name)) for kind, name in marks if kind == "tag"),
            key=lambda pair: (pair[0] not in SUBJECTS, pair[1]),
        )[:MAX_CHOICES],
        "due_days": sorted({*DUE_DAYS, query.get("due")} - {None}) if query.offers_due else [],
        "due": query.get("due"),
        "windows": [
            *([_range(selection, DEADLINE, _("Next deadline"), "from", "to")] if query.offers_deadline else []),
            *(
                _range(selection, key, str(selection.attributes[key]), "from", "to")
                for key in _keys(selection, Kind.DATE)
            ),
        ],
        "amounts": [
            _range(selection, key, str(selection.attributes[key]), "min", "max")
            | {
                "units": [(unit, wording.unit_in_words(unit)) for unit in index.units(key, Kind.QUANTITY)],
                "unit": query.data.get(f"unit.{key}", ""),
            }
            for key in _keys(selection, Kind.QUANTITY)
            if key in query.by_attribute or len(index.column(key, Kind.QUANTITY)["record"])
        ],
        "choices": [each for each in choices if each["key"] in shown],
        "other_choices": [each for each in choices if each["key"] not in shown],
        "vocabularies": _vocabularies(selection),
        "applied": _applied(selection),
        "kept": [(name, query.data[name]) for name in _KEPT if query.data.get(name)],
        "values": query.data,
    }


def _is_common(selection: Selection, key: str, kind: Kind) -> bool:
    """Whether enough records have the value: a few recipes that name a place are no reason to offer a map."""
    if selection.dictionary.by_key[key].role in (Role.MAIN, Role.HEADLINE):
        return True
    return len(selection.index.column(key, kind)["record"]) >= _COMMON * selection.index.listed().sum()


def _applied(selection: Selection) -> list[tuple[str, str]]:
    """Returns each filter in words, with the address that drops it."""
    query = selection.query
    near, country, due, like = map(query.get, ("near", "country", "due", "like"))
    worded = [
        (
            near
            and "km" not in query.errors
            and _("within %(km)s km of %(place)s")
            % {"km": wording.amount_in_words(query.radius, None), "place": wording.value_in_words(near)},
            ("near", "km"),
        ),
        (country and wording.country_name(country.upper()), ("country",)),
        (query.get("online") and (_("or online") if near or country else _("online")), ("online",)),
        (query.get("rank"), ("rank",)),
        (query.get("tag") and tag_in_words(query.get("tag")), ("tag",)),
        (
            due is not None and ngettext("due within %(days)s day", "due within %(days)s days", due) % {"days": due},
            ("due",),
        ),
        (query.get("q") and f"“{query.get('q')}”", ("q",)),
        (query.get("estimates") == "no" and _("no estimates"), ("estimates",)),
        (like and _("like “%(text)s”") % {"text": Truncator(like).chars(30)}, ("like", "paper")),
    ]
    bounded = [
        (DEADLINE, _("Next deadline"), query.deadline_bounds),
        *((key, str(selection.attributes.get(key, key)), bounds) for key, bounds in query.by_attribute.items()),
    ]
    for key, title, bounds in bounded:
        for name in (f"{bound}.{key}" for bound in bounds if bound in _SIGNS):
            value = query.get(name)
            words = wording.day_in_words(value) if isinstance(value, date) else query.data[name]
            if name.startswith("is."):
                words = wording.value_in_words(_asked_choice(selection, key)) or words
            unit = wording.unit_in_words(query.get(f"unit.{key}") or "") if isinstance(value, float) else ""
            worded.append((f"{title} {_SIGNS[name.partition('.')[0]]} {words} {unit}".strip(), (name,)))
    # Other filters leave other blanks, so a change of filters goes back to the matches.
    dropped = ("page", "blanks")
    return [
        (words, "?" + urlencode({name: value for name, value in query.data.items() if name not in (*names, *dropped)}))
        for words, names in worded
        if words
    ]


def _keys(selection: Selection, kind: Kind) -> list[str]:
    entries = [selection.dictionary.by_key[key] for key in selection.attributes]
    fitting = sorted(
        (entry for entry in entries if entry.kind == kind),
        key=lambda entry: (not entry.is_deadline, entry.role not in (Role.MAIN, Role.HEADLINE)),
    )
    return [
        entry.key
        for number, entry in enumerate(fitting)
        if number < MAX_RANGES or entry.key in selection.query.by_attribute
    ]


def _range(selection: Selection, key: str, title: str, low: str, high: str) -> dict[str, Any]:
    typed = {
        bound: selection.query.get(f"{bound}.{key}") if low == "from" else selection.query.data.get(f"{bound}.{key}")
        for bound in (low, high)
    }
    return {
        "key": key,
        "title": title,
        "low": str(typed[low] or ""),
        "high": str(typed[high] or ""),
        "is_main": _is_main(selection, key) or any(typed.values()),
    }


def _is_main(selection: Selection, key: str) -> bool:
    """Whether its bounds are offered at once. The next deadline stands for each kind of deadline."""
    steps = selection.steps
    return key in (DEADLINE, steps.decision, steps.event) or not selection.dictionary.leading_keys


def _asked_choice(selection: Selection, key: str) -> Choice | None:
    """Returns the listed value that the address asks for, if the reader can see it in use."""
    asked = read_choice(selection.query.get(f"is.{key}") or "", selection.dictionary.by_key[key].choices)
    return asked if asked and asked.name in selection.index.chosen(key) else None


def _choices(selection: Selection) -> list[dict[str, Any]]:
    """Returns, for each choice, the values that are in use, and the one that is asked for."""
    found = []
    for key, attribute in selection.attributes.items():
        entry = selection.dictionary.by_key[key]
        if entry.kind != Kind.CHOICE:
            continue
        values = [each for each in listed_choices(entry.choices) if each.name in selection.index.chosen(key)]
        asked = _asked_choice(selection, key) or Choice(selection.query.get(f"is.{key}") or "")
        options = {each.name: wording.value_in_words(each) for each in (*values, asked) if each.name}
        if options:
            found.append({"key": key, "title": str(attribute), "chosen": asked.name, "options": [*options.items()]})
    return found


def _vocabularies(selection: Selection) -> list[dict[str, Any]]:
    def may_offer(key: str, value: str) -> bool:
        """Whether the reader may see the value, which may have been grown from a private document."""
        return bool(selection.user) or value_key(value) in selection.index.valued(key)

    accepted = accepted_values(selection.theme)
    asked = (key for key, bounds in selection.query.by_attribute.items() if "is" in bounds)
    keys = dict.fromkeys([*accepted, *asked])
    return [
        {
            "key": key,
            "title": str(selection.attributes[key]),
            "chosen": selection.query.data.get(f"is.{key}", ""),
            "values": sorted([each for each in accepted.get(key, []) if may_offer(key, each)][:MAX_CHOICES]),
        }
        for key in keys
        if key in selection.attributes and selection.dictionary.by_key[key].kind != Kind.CHOICE
    ]
