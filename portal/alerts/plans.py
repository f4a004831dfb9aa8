"""A paper's plan: its steps with today's dates, and the fitting venues that could follow each."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.db import transaction
from django.http import QueryDict
from django.utils.text import Truncator

from attrdict.models import Theme
from portal.accounts.models import Plan, Step
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.ranking.chances import FOLLOWED_DAYS, Chance, chances_of, first_after
from portal.ranking.selection import Selection
from portal.store import rules
from portal.store.models import Record
from portal.store.records import load_records
from portal.store.series import steps_of

MAX_PLANS, MAX_STEPS = 200, 20
SUGGESTED = 8
# Of the best fitting, and within this time: a perfect venue in eleven months is no next step.
_CONSIDERED = 80
_WAIT = timedelta(days=240)


@dataclass
class Suggestion:
    chance: Chance
    days_between: int
    why: str
    fits_well: bool


@dataclass
class PlannedStep:
    step: Step
    record: Record
    chance: Chance | None
    """None where the call has lost its deadline."""
    days_between: int | None = None
    """From the decision on the step before. Below zero, the two clash."""
    is_current: bool = False
    is_needless: bool = False
    """An earlier step was accepted."""
    suggestions: list[Suggestion] = field(default_factory=list)

    @property
    def free_on(self) -> date:
        """When the paper may go elsewhere."""
        return self.step.decided_on or (self.chance.decided if self.chance else self.step.due)

    @property
    def is_missed(self) -> bool:
        last = self.chance and (self.chance.estimate.latest if self.chance.estimate else self.chance.due)
        return self.step.state == Step.State.PLANNED and bool(last and last < clock.today())


def steps_in(plan: Plan) -> list[PlannedStep]:
    steps = list(plan.steps.all())
    records = {record.pk: record for record in load_records({step.record_id for step in steps})}
    chances = _chances(plan.theme, list(records.values()))
    planned: list[PlannedStep] = []
    for step in steps:
        chance = _meant(step, chances[step.record_id])
        own = PlannedStep(step, chance.record if chance else records[step.record_id], chance)
        states = [each.step.state for each in planned]
        own.is_needless = Step.State.ACCEPTED in states and step.state == Step.State.PLANNED
        own.is_current = step.state != Step.State.REJECTED and set(states) <= {Step.State.REJECTED}
        own.days_between = (chance.first_due - planned[-1].free_on).days if planned and chance else None
        planned.append(own)
    return planned


def suggest(plan: Plan, steps: list[PlannedStep]) -> list[Suggestion]:
    """Gives each step the venues that could follow it, and returns those for a first step."""
    query = urlencode({"like": plan.abstract, "estimates": "yes", "order": "closeness"})
    # With no abstract, the first choice stands for the paper.
    pinned = steps[0].record if steps and not plan.abstract else None
    selection = Selection(plan.theme, QueryDict(query), plan.user, pinned)
    selection.ids = selection.in_reach
    records, ranking = list(load_records(selection.ordered(0, _CONSIDERED))), selection.ranking
    chances, today = _chances(plan.theme, records), clock.today()
    taken = {(each.record.first_edition or -each.record.pk, each.chance and each.chance.due) for each in steps}

    def after(day: date, apart_from: Record | None) -> list[Suggestion]:
        found: dict[int, Suggestion] = {}
        for record in records:
            series, chance = record.first_edition or -record.pk, first_after(chances[record.pk], max(day, today), today)
            is_new = (
                chance and (series, chance.due) not in taken and series not in found and chance.record != apart_from
            )
            if chance and is_new and chance.due <= max(day, today) + _WAIT and len(found) < SUGGESTED:
                fits = ranking.good_below is None or ranking.distance[record.pk] < ranking.good_below
                found[series] = Suggestion(chance, (chance.first_due - day).days, ranking.reason(record), bool(fits))
        return sorted(found.values(), key=lambda each: each.chance.due)

    for each in steps:
        if each.step.state != Step.State.ACCEPTED and not each.is_needless:
            each.suggestions = after(each.free_on + timedelta(days=1), each.record)
            for suggestion in each.suggestions:
                suggestion.days_between += 1
    return [] if steps else after(today, None)


@transaction.atomic
def start_plan(user: User, record: Record, abstract: str) -> Plan:
    """With the record as its first choice. An abstract has one plan, which further records join."""
    rules.lock(record.theme)
    twins = Plan.objects.filter(user=user, theme=record.theme, abstract=abstract)
    if twin := (twins if abstract else twins.filter(steps__record=record)).first():
        add_step(twin, record, clock.today())
        return twin
    if Plan.objects.filter(user=user).count() >= MAX_PLANS:
        raise ProblemError(Problem.TOO_MANY_PLANS)
    title = " ".join(abstract.strip().partition("\n")[0].split()) or str(record)
    plan = Plan.objects.create(user=user, theme=record.theme, title=Truncator(title).chars(60), abstract=abstract)
    add_step(plan, record, clock.today())
    return plan


@transaction.atomic
def add_step(plan: Plan, record: Record, not_before: date) -> None:
    """For the first chance of the record's series from that day on."""
    rules.lock(plan.theme)
    record = next(load_records([record.joined_id or record.pk]))
    chances = _chances(plan.theme, [record])[record.pk]
    chance = next((each for each in chances if each.due == not_before), None) or first_after(
        chances, max(not_before, clock.today()), clock.today()
    )
    if chance is None:
        raise ProblemError(Problem.NO_CHANCE, name=record)
    if plan.steps.count() >= MAX_STEPS:
        raise ProblemError(Problem.TOO_MANY_PLANS)
    if chance not in [each.chance for each in steps_in(plan)]:
        Step.objects.create(plan=plan, record=chance.record, due=chance.due)


@transaction.atomic
def set_state(step: Step, state: Step.State) -> None:
    """A rejection moves the plan on: later steps that have closed meanwhile go to their series' next chance."""
    rules.lock(step.plan.theme)
    planned, today = steps_in(step.plan), clock.today()
    own = next((each for each in planned if each.step == step), None)
    if own is None or own.step.state == state:
        return
    step.state, step.decided_on = state, today if state in (Step.State.ACCEPTED, Step.State.REJECTED) else None
    step.record, step.due = own.record, own.chance.due if own.chance else step.due
    step.save()
    later = [each for each in planned[planned.index(own) + 1 :] if each.is_missed]
    for each in later if state == Step.State.REJECTED else ():
        if chance := first_after(_chances(step.plan.theme, [each.record])[each.record.pk], today, today):
            Step.objects.filter(pk=each.step.pk).update(record=chance.record, due=chance.due)


def _chances(theme: Theme, records: list[Record]) -> dict[int, list[Chance]]:
    return chances_of(records, steps_of(rules.published(theme).dictionary))


def _meant(step: Step, chances: list[Chance]) -> Chance | None:
    """The nearest to the day that was chosen. Of a real date and an estimate that are both near, the real one."""
    near = [each for each in chances if abs((each.due - step.due).days) <= FOLLOWED_DAYS or each.record == step.record]
    exact = [each for each in near if each.due == step.due]
    close = [each for each in near if not each.estimate and abs((each.due - step.due).days) <= FOLLOWED_DAYS]
    return min(exact or close or near, key=lambda each: abs((each.due - step.due).days), default=None)
