"""A change is the difference between two states of a record's resolved fields. Calendars read the same fields."""

from collections.abc import Iterable
from datetime import date
from itertools import permutations
from typing import Any

from extraction.labels.dictionary import Dictionary, Role
from extraction.values.approximate import Approximate
from extraction.values.dates import DateValue
from extraction.values.kinds import Value
from extraction.values.places import Place
from portal.store.facts import Fact, GivenBy
from portal.store.models import Change, Field, Record

State = dict[str, dict[str, Any]]
"""Plain JSON: each field's fact, role and origin, under its attribute and round."""

_CALLED_OFF = "/"


def state_of(called_off: str, fields: Iterable[Field]) -> State:
    """Returns the values that a notice may be about. Plain texts and last time's values are no news."""
    state = {
        f"{field.attribute}/{field.round}": {
            "fact": Fact(field.text, _exact_value(field), doubtful=field.is_doubtful).to_json(),
            "role": field.role,
            "round_name": field.round_name or (field.label if field.role in (Role.SIDE, Role.ANY) else ""),
            "is_corrected": field.origin == GivenBy.CORRECTION,
        }
        for field in fields
        if not field.is_lent and (field.value or (field.text and not field.terms))
    }
    if called_off:
        state[_CALLED_OFF] = {"fact": Fact(called_off, None).to_json(), "role": Role.HEADLINE, "is_corrected": False}
    return state


def _exact_value(field: Field) -> Value | None:
    """Returns its value unless that is approximate, since only an exact day is news."""
    return None if isinstance(field.value, Approximate) else field.value


def event_span(role: str, value: DateValue) -> tuple[date, date]:
    """A date's first and last day in a calendar, or twice its instant. A period's deadline is its end."""
    if value.utc and role != Role.HEADLINE:
        return value.utc, value.utc
    return value.last_day if role == Role.MAIN else value.start, value.last_day


def changes_since_told(record: Record, dictionary: Dictionary) -> list[tuple[Change, bool]]:
    """Returns unsaved changes, each with whether it is of a side date, which few calendars hold."""
    after = state_of(record.called_off, record.fields.all())
    before = _renumbered(record.last_told or {}, after)
    corrected = {f"{each.attribute}/{each.round}" for each in record.corrections.all() if not each.text}
    changes, has_roles = [], bool(dictionary.leading_keys)
    # PostgreSQL does not keep the order of stored keys.
    for slot in dict.fromkeys([*after, *sorted(before)]):
        sides = [before.get(slot), after.get(slot)]
        is_side = all(side["role"] == Role.SIDE for side in sides if side)
        # A date that becomes a side date leaves the calendar.
        sides = [side if side and (is_side or side["role"] != Role.SIDE) else None for side in sides]
        old, new = (side and Fact.from_json(side["fact"]) for side in sides)
        roles = [side["role"] if side else "" for side in sides]
        values = [fact.value if fact else None for fact in (old, new)]
        if slot == _CALLED_OFF:
            differs = old != new
        else:
            matters = any(_is_worth_a_notice(role, value, has_roles) for role, value in zip(roles, values, strict=True))
            differs = matters and not _is_same(roles, values[0], values[1])
        if differs:
            is_corrected = any(side["is_corrected"] for side in sides if side) or (
                slot in corrected and record.change_cause in ("", Change.Cause.BACKFILL)
            )
            attribute, _, round_key = slot.partition("/")
            change = Change(record=record, attribute=attribute, round=round_key, old=old, new=new)
            change.round_name = next((side.get("round_name", "") for side in reversed(sides) if side), "")
            change.cause = Change.Cause.CORRECTION if is_corrected else record.change_cause or Change.Cause.READING
            change.is_deadline = attribute in dictionary.deadline_keys
            if change.cause == Change.Cause.BACKFILL:
                change.cause = Change.Cause.READING
                if not all(values):
                    continue
            changes.append((change, is_side))
    return changes


def _renumbered(before: State, after: State) -> State:
    """Returns the former state with today's round numbers, so that a dropped round looks like no extension."""

    def date_at(state: State, slot: str) -> Value | None:
        value = slot in state and state[slot]["role"] == Role.MAIN and Fact.from_json(state[slot]["fact"]).value
        return value if isinstance(value, DateValue) else None

    state = dict(before)
    for new, old in permutations(dict.fromkeys([*after, *before]), 2):
        value = old.partition("/")[0] == new.partition("/")[0] and date_at(after, new)
        if value and date_at(state, old) == value and value not in (date_at(state, new), date_at(after, old)):
            displaced, state[new] = state.get(new), state.pop(old)
            state |= {old: displaced} if displaced else {}
    return state


def _is_worth_a_notice(role: str, value: Value | None, has_roles: bool) -> bool:
    return isinstance(value, DateValue) or (bool(value) and (role in (Role.MAIN, Role.HEADLINE) or not has_roles))


def _is_same(roles: list[str], old: Value | None, new: Value | None) -> bool:
    if isinstance(old, DateValue) and isinstance(new, DateValue):
        is_same_span = event_span(roles[0], old) == event_span(roles[1], new)
        return is_same_span and (old.start, old.end, old.utc) == (new.start, new.end, new.utc) and _same_time(old, new)
    if isinstance(old, Place) and isinstance(new, Place):
        return old.is_same_town(new) and old.online == new.online
    return old == new


def _same_time(old: DateValue, new: DateValue) -> bool:
    """One instant may be written in two zones."""
    return bool(old.utc) or old.time == new.time
