"""Dates that a theme counts back from others, such as an internal deadline a week before the real one."""

from datetime import timedelta

from extraction.labels.dictionary import Dictionary
from extraction.values.dates import DateValue
from portal.store.choosing import Slot
from portal.store.facts import GivenBy, fact_of
from portal.store.models import Field


def derived_dates(fields: dict[Slot, Field], blank: set[Slot], dictionary: Dictionary) -> dict[Slot, Field]:
    """A field for each round of a source, unless a page or a person has given that round's own, or left it blank."""
    derived = {}
    for key, (source_key, days) in dictionary.derivations.items():
        sources = _days_of(source_key, fields)
        # A date of its own stands for the first round that it comes before.
        own = [value.last_day for value, _ in _days_of(key, fields)]
        given = [next((at for value, at in sources if value.last_day >= day), sources[-1][1]) for day in own if sources]
        for value, (_, round_key) in sources:
            source, slot = fields[source_key, round_key], (key, round_key)
            if (source_key, round_key) in given or slot in blank or (slot in fields and fields[slot].text):
                continue
            day = value.last_day - timedelta(days=days)
            derived[slot] = Field(
                attribute=key,
                round=round_key,
                round_name=source.round_name,
                text=day.isoformat(),
                value=DateValue(day, tentative=value.tentative),
                origin=GivenBy.DERIVED,
                confidence=source.confidence if _is_doubtful(source, dictionary) else 1,
                beside=fact_of(source, GivenBy.DERIVED),
            )
    return derived


def _days_of(key: str, fields: dict[Slot, Field]) -> list[tuple[DateValue, Slot]]:
    dated = [(f.value, slot) for slot, f in fields.items() if slot[0] == key and isinstance(f.value, DateValue)]
    return sorted(dated, key=lambda each: each[0].last_day)


def _is_doubtful(field: Field, dictionary: Dictionary) -> bool:
    """A field's doubt depends on its role, which a corrected one does not have until it is saved."""
    field.role = dictionary.by_key[field.attribute].role
    return field.is_doubtful
