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
_UNRELATED = 1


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
    """Another step was accepted."""
    suggestions: list[Suggestion] = field(default_factory=list)

    @property
    def free_on(self) -> date:
        """When the paper may go elsewhere."""
        return self.step.decided_on or (self.chance.decided if self.chance else self.step.due)

    @property
    def is_missed(self) -> bool:
        return self.step.state == Step.State.PLANNED and bool(self.chance and not self.chance.is_open(clock.now()))

    @property
    def has_begun(self) -> bool:
        return bool(self.chance and not self.chance.can_be_entered(clock.now()))


def steps_in(plan: Plan) -> list[PlannedStep]:
    steps = list(plan.steps.all())
    records = {record.pk: record for record in load_records({step.record_id for step in steps})}
    chances = _chances(plan.theme, list(records.values()))
    is_accepted = any(step.state == Step.State.ACCEPTED for step in steps)
    planned: list[PlannedStep] = []
    for step in steps:
        chance = _meant(step, chances[step.record_id])
        own = PlannedStep(step, chance.record if chance else records[step.record_id], chance)
        own.is_needless = is_accepted and step.state == Step.State.PLANNED
        own.days_between = (chance.first_due - planned[-1].free_on).days if planned and chance else None
        planned.append(own)
    if current := _current(planned):
        current.is_current = True
    return planned


def suggest(plan: Plan, steps: list[PlannedStep]) -> list[Suggestion]:
    """Gives each step the venues that could follow it, and returns those for a first step."""
    query = urlencode({"like": plan.abstract, "estimates": "yes", "order": "closeness"})
    # With no abstract, the first choice stands for the paper.
    pinned = steps[0].record if steps and not plan.abstract else None
    selection = Selection(plan.theme, QueryDict(query), plan.user, pinned)
    selection.ids = selection.in_reach
    records, ranking = list(load_records(selection.ordered(0, _CONSIDERED))), selection.ranking
    # What has nothing in common with the paper is no suggestion, however few the others are.
    records = [record for record in records if ranking.distance[record.pk] < _UNRELATED]
    chances, today = _chances(plan.theme, records), clock.today()
    taken = {(each.record.first_edition or -each.record.pk, each.chance and each.chance.due) for each in steps}

    def after(step: PlannedStep | None) -> list[Suggestion]:
        day, apart_from = (step.free_on, step.record) if step else (today, None)
        # A decision that is still to come may take all of its day.
        start = max(day + timedelta(days=1) if step and not step.step.decided_on else day, today)
        found: dict[int, Suggestion] = {}
        for record in records:
            series, chance = record.first_edition or -record.pk, first_after(chances[record.pk], start)
            is_new = (
                chance and (series, chance.due) not in taken and series not in found and chance.record != apart_from
            )
            if chance and is_new and chance.due <= start + _WAIT and len(found) < SUGGESTED:
                fits = ranking.good_below is None or ranking.distance[record.pk] < ranking.good_below
                found[series] = Suggestion(chance, (chance.first_due - day).days, ranking.reason(record), bool(fits))
        return sorted(found.values(), key=lambda each: each.chance.due)

    for each in steps:
        if each.step.state != Step.State.ACCEPTED and not each.is_needless:
            each.suggestions = after(each)
    return [] if steps else after(None)


@transaction.atomic
def start_plan(user: User, record: Record, abstract: str) -> Plan:
    """With the record as its first choice. An abstract has one plan, which further records join."""
    rules.lock(record.theme)
    twins = Plan.objects.filter(user=user, theme=record.theme, abstract=abstract)
    # The step may be for another edition than the record that was chosen.
    meant = [] if abstract else [record, _chance_of(record, None).record]
    if twin := (twins if abstract else twins.filter(steps__record__in=meant)).first():
        add_step(twin, record)
        return twin
    if Plan.objects.filter(user=user).count() >= MAX_PLANS:
        raise ProblemError(Problem.TOO_MANY_PLANS)
    title = " ".join(abstract.strip().partition("\n")[0].split()) or str(record)
    plan = Plan.objects.create(user=user, theme=record.theme, title=Truncator(title).chars(60), abstract=abstract)
    add_step(plan, record)
    return plan


@transaction.atomic
def add_step(plan: Plan, record: Record, due: date | None = None) -> None:
    """For the chance that was offered as due on that day, though it may have moved since; else for the next one."""
    rules.lock(plan.theme)
    chance = _chance_of(record, due)
    if chance in [each.chance for each in steps_in(plan)]:
        return
    if plan.steps.count() >= MAX_STEPS:
        raise ProblemError(Problem.TOO_MANY_PLANS)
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
    taken = [each.chance for each in planned]
    for each in later if state == Step.State.REJECTED else ():
        chances = _chances(step.plan.theme, [each.record])[each.record.pk]
        if chance := first_after((other for other in chances if other not in taken), today):
            Step.objects.filter(pk=each.step.pk).update(record=chance.record, due=chance.due)
            taken.append(chance)


def _chance_of(record: Record, due: date | None) -> Chance:
    """The open chance nearest to that day, or else the next one. Raises ProblemError."""
    record = next(load_records([record.joined_id or record.pk]))
    chances = _chances(record.theme, [record])[record.pk]
    chances = [each for each in chances if each.is_open(clock.now())]
    # Someone may have registered an abstract, so a call that still takes papers comes before next year's.
    usual = min(chances, key=lambda each: (bool(each.estimate), not each.can_be_entered(clock.now())), default=None)
    chance = _nearest(chances, due) if due else usual
    if chance is None or record.status != Record.Status.LISTED:
        raise ProblemError(Problem.NO_CHANCE, name=record)
    return chance


def _chances(theme: Theme, records: list[Record]) -> dict[int, list[Chance]]:
    return chances_of(records, steps_of(rules.published(theme).dictionary))


def _current(steps: list[PlannedStep]) -> PlannedStep | None:
    """Where the paper is, or else where it goes next. A step that was skipped does not hold the plan up."""
    tried = max((number for number, each in enumerate(steps) if each.step.decided_on), default=0)
    ahead = [each for number, each in enumerate(steps) if number >= tried or not each.is_missed]
    states = (Step.State.ACCEPTED, Step.State.SUBMITTED, Step.State.PLANNED)
    return next((each for state in states for each in ahead if each.step.state == state), None)


def _meant(step: Step, chances: list[Chance]) -> Chance | None:
    """The nearest to the day that was chosen. A step that is only planned follows its series however far it moves."""

    def may_be_meant(chance: Chance) -> bool:
        is_ahead = chance.due > step.due or chance.is_open(clock.now())
        return abs((chance.due - step.due).days) <= FOLLOWED_DAYS or (is_ahead and step.state == Step.State.PLANNED)

    return _nearest(list(filter(may_be_meant, chances)), step.due)


def _nearest(chances: list[Chance], day: date) -> Chance | None:
    return min(chances, key=lambda each: abs((each.due - day).days), default=None)
