"""A plan as iCalendar."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from icalendar import Event

from extraction.values.dates import DateValue
from portal.accounts.models import Plan, Step
from portal.alerts.calendars import REMINDERS, calendar_of_events, day_event, estimate_events, field_event, with_alarms
from portal.alerts.plans import PlannedStep
from portal.ranking.chances import Chance
from portal.store.names import next_name


def plan_calendar(plan: Plan, steps: list[PlannedStep], base_url: str) -> Iterator[bytes]:
    """The dates of the steps that are still in play. Estimates are part of a plan, so they are in it."""
    titles = {attribute.key: str(attribute) for attribute in plan.theme.attributes.all()}
    groups = (_events(each, each.chance, titles, base_url) for each in steps if each.chance and each.is_in_play)
    return calendar_of_events(plan.title, groups)


def _events(step: PlannedStep, chance: Chance, titles: dict[str, str], base_url: str) -> Iterator[Event]:
    """What is still to be done has alarms."""
    record, estimate, duties = chance.record, chance.estimate, [field for _title, field in step.duties]
    is_ahead = step.step.state == Step.State.PLANNED and not chance.is_called_off
    name = next_name(record, estimate) if estimate else str(record)
    for event in estimate_events(record, estimate, base_url) if estimate else ():
        yield with_alarms(event, REMINDERS if is_ahead else ())
    for field in (*chance.fields, *duties):
        assert isinstance(field.value, DateValue)
        event = field_event(record, field, field.value, titles.get(field.attribute, ""), base_url)
        is_due = (is_ahead and field in chance.deadlines) or (field in duties and not chance.is_called_off)
        yield with_alarms(event, REMINDERS if is_due else ())
    if step.draft_on and is_ahead:
        summary = "".join([f"[{_('estimate')}] " * bool(estimate), f"{name}: {_('Draft')}"])
        plan = step.step.plan
        event = day_event(record, f"{chance.id}/draft/{plan.pk}", summary, step.draft_on, base_url)
        # It moves with the plan as well as with the call.
        event.DTSTAMP = max(record.changed_at, plan.draft_changed_at or record.changed_at)
        event.sequence = (record.revision + plan.draft_revision) % 2**31
        yield with_alarms(event, REMINDERS)
