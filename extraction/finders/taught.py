"""Fields that the self-trained learner proposes."""

from collections.abc import Iterator

import numpy as np

from extraction.dictionary import Dictionary, Entry, Kind, Role
from extraction.learn.model import Model, features_of
from extraction.learn.units import Unit, find_units
from extraction.reading import Field, Reading
from extraction.values.typed import read_value

ORIGIN = "learner"
LEAST_CHANCE = 0.3
_LEAST_CHANCE_BESIDE_RULES = 0.9
# On a site that nobody taught, the learner fills blanks and does not overrule the dictionary's cues.
_CEILING_BESIDE_RULES = 0.5
_MAX_VALUES = 8


def taught_fields(
    reading: Reading, dictionary: Dictionary, model: Model, site: str, by_rules: list[Field]
) -> Iterator[Field]:
    units = find_units(reading, site)
    features = features_of(units, model.fixed_texts.get(site, set()))
    for key, classifier in model.classifiers.items():
        entry = dictionary.by_key.get(key)
        if not entry or not units:
            continue
        chances = classifier.chances(features)
        has_rules, is_taught = bool(entry.cues), site in model.taught_sites[key]
        least = _LEAST_CHANCE_BESIDE_RULES if has_rules else LEAST_CHANCE
        keys: set[str] = set()
        for index in np.argsort(-chances, kind="stable")[: _MAX_VALUES if entry.role == Role.ANY else 1]:
            unit, chance = units[index], float(chances[index])
            if chance < (max(least, 0.7) if keys else least):
                break
            is_claimed = any(
                other.span == unit.span and other.attribute != key and other.origin == "label" for other in by_rules
            )
            if (
                unit.key not in keys
                and not (has_rules and is_claimed and not is_taught)
                and (field := _field(reading, entry, unit))
            ):
                keys.add(unit.key)
                field.confidence = round(
                    _CEILING_BESIDE_RULES if has_rules and not is_taught else 0.5 + 0.49 * chance, 3
                )
                yield field


def _field(reading: Reading, entry: Entry, unit: Unit) -> Field | None:
    field = reading.field(entry.key, unit.span, origin=ORIGIN)
    pair = (
        next((pair for pair in reading.pairs if pair.mention.span == unit.span), None)
        if entry.kind == Kind.DATE
        else None
    )
    field.value = (
        reading.calendar.value(pair, None, is_event=entry.role == Role.HEADLINE)
        if pair
        else read_value(entry.kind, field.text)
    )
    return field if field.value or entry.kind == Kind.TEXT or entry.role == Role.ANY else None
