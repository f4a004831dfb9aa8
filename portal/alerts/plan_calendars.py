"""A plan as iCalendar."""

from collections.abc import Iterator
from datetime import date, timedelta

from django.utils.translation import gettext as _
from icalendar import Alarm, Event

from extraction.values.dates import DateValue
from portal.accounts.models import Plan, Step
from portal.alerts.calendars import REMINDERS, calendar_of_events, estimate_event, field_event
from portal.alerts.plans import PlannedStep
from portal.core import clock
from portal.core.text import one_line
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
    url, name = base_url + record.get_absolute_url(), next_name(record, estimate) if estimate else str(record)
    if estimate:
        yield _with_alarms(estimate_event(record, estimate, base_url), is_due=is_ahead)
    if estimate and estimate.lead:
        summary = _("[estimate] %(name)s: first step") % {"name": name}
        yield _with_alarms(_day_event(estimate.first_id, summary, estimate.first, url), is_due=is_ahead)
    for field in (*chance.fields, *duties):
        assert isinstance(field.value, DateValue)
        event = field_event(record, field, field.value, titles.get(field.attribute, ""), base_url)
        is_due = (is_ahead and field in chance.deadlines) or (field in duties and not chance.is_called_off)
        yield _with_alarms(event, is_due=is_due)
    if step.draft_on and is_ahead:
        summary = "".join([f"[{_('estimate')}] " * bool(estimate), f"{name}: {_('Draft')}"])
        uid = f"{chance.id}/draft/{step.step.plan_id}"
        yield _with_alarms(_day_event(uid, summary, step.draft_on, url), is_due=True)


def _day_event(uid: str, summary: str, day: date, url: str) -> Event:
    event = Event()
    for key, value in (
        ("uid", f"{uid}@my-portal-viewer"),
        ("dtstamp", clock.now()),
        ("summary", one_line(summary)),
        ("url", url),
        ("transp", "TRANSPARENT"),
        ("dtstart", day),
        ("dtend", day + timedelta(days=1)),
    ):
        event.add(key, value)
    return event


def _with_alarms(event: Event, *, is_due: bool) -> Event:
    for ahead in REMINDERS if is_due else ():
        alarm = Alarm()
        for key, detail in (("action", "DISPLAY"), ("description", event["summary"]), ("trigger", ahead)):
            alarm.add(key, detail)
        event.add_component(alarm)
    return event
