"""A plan's calendar."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from portal.accounts.models import Plan, Step
from portal.alerts.calendars import REMINDERS, chance_events, field_events
from portal.alerts.ical import Event, write_calendar
from portal.alerts.plans import PlannedStep
from portal.ranking.chances import Chance


def plan_calendar(plan: Plan, steps: list[PlannedStep], base_url: str) -> Iterator[bytes]:
    """Yields the calendar of the steps that are still in play. Estimates are part of a plan, so they are in it."""
    titles = {attribute.key: str(attribute) for attribute in plan.theme.attributes.all()}
    groups = (_events(each, each.chance, titles) for each in steps if each.chance and each.is_in_play)
    return write_calendar(plan.title, groups, base_url)


def _events(step: PlannedStep, chance: Chance, titles: dict[str, str]) -> Iterator[Event]:
    """Yields the step's dates. What is still to be done has alarms."""
    record, plan = chance.record, step.step.plan
    yield from chance_events(chance, titles, REMINDERS if step.step.state == Step.State.PLANNED else ())
    yield from field_events(record, filter(None, [chance.decision]), titles, ())
    yield from field_events(record, (field for _title, field in step.duties), titles, REMINDERS)
    if (day := step.draft_on) and not chance.is_called_off:
        summary = "".join([f"[{_('estimate')}] " * bool(chance.estimate), f"{chance.name}: {_('Draft')}"])
        draft = Event(record, f"{chance.id}/draft/{plan.pk}", summary, day, day, alarms=REMINDERS)
        # It moves with the plan as well as with the call.
        draft.own_revisions, draft.changed_at = plan.draft_revision, plan.draft_changed_at
        yield draft
