"""Fields that the self-trained learner proposes."""

from collections.abc import Iterable, Iterator

import numpy as np

from extraction.fields.field import Field, Origin, field_at
from extraction.labels.date_context import DateContext
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.reading import Reading
from extraction.learn.model import Model, features_of
from extraction.learn.units import Unit, find_units
from extraction.values.kinds import Kind, read_value

LEAST_CHANCE = 0.3
_LEAST_CHANCE_BESIDE_RULES = 0.9
_MAX_VALUES = 8


def taught_entries(keys: Iterable[str], dictionary: Dictionary) -> dict[str, Entry]:
    """The entry that each of these classifiers fills. One that was trained before a merge fills the survivor."""
    entries = {key: dictionary.by_key.get(dictionary.aliases.get(key, key)) for key in keys}
    return {key: entry for key, entry in entries.items() if entry and entry.enabled}


def taught_fields(
    reading: Reading, dictionary: Dictionary, context: DateContext, model: Model, site: str
) -> Iterator[Field]:
    # An attribute with cues uses the learner only on taught sites. Elsewhere, a blank is usually right.
    entries = {
        key: entry
        for key, entry in taught_entries(model.classifiers, dictionary).items()
        if not entry.cues or site in model.taught_sites[key]
    }
    units = find_units(reading, site, context.pairs) if entries else []
    if not units:
        return
    features = features_of(units, model.fixed_texts.get(site, set()))
    for key, entry in entries.items():
        chances = model.classifiers[key].chances(features)
        least = _LEAST_CHANCE_BESIDE_RULES if entry.cues else LEAST_CHANCE
        keys: set[str] = set()
        for index in np.argsort(-chances, kind="stable")[: _MAX_VALUES if entry.role == Role.ANY else 1]:
            unit, chance = units[index], float(chances[index])
            if chance < (max(least, 0.7) if keys else least):
                break
            if unit.key not in keys and (field := _field(context, entry, unit)):
                keys.add(unit.key)
                field.confidence = round(0.5 + 0.49 * chance, 3)
                yield field


def _field(context: DateContext, entry: Entry, unit: Unit) -> Field | None:
    field = field_at(context.document, entry.key, unit.span, origin=Origin.LEARNER)
    if entry.kind == Kind.DATE and (pair := context.pair_at(unit.span)):
        field.value = context.value(pair, None, is_event=entry.role == Role.HEADLINE)
    else:
        field.value = read_value(entry.kind, field.text, entry.choices)
    return field if field.value or entry.kind == Kind.TEXT or entry.role == Role.ANY else None
