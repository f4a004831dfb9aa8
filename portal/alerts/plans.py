"""A paper's plan: its steps with today's dates, and the fitting venues that could follow each."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from urllib.parse import urlencode
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils import timezone
from django.utils.text import Truncator

from attrdict.models import Theme
from extraction.labels.dictionary import Role
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind
from portal.accounts.models import Notice, Plan, Step
from portal.accounts.users import profile_of
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.ranking.chances import FOLLOWED_DAYS, Chance, chances_of, first_after, safe_day, series_id
from portal.ranking.index import fields_of
from portal.ranking.selection import Selection
from portal.store import rules
from portal.store.models import Field, Record, ThemeCounter
from portal.store.records import load_records
from portal.store.series import steps_of

MAX_PLANS, MAX_STEPS = 200, 20
SUGGESTED = 8
# Of the best fitting, and within this time: a perfect venue in eleven months is no next step.
_CONSIDERED = 80
_WAIT = timedelta(days=240)
_UNRELATED = 1
# Enough for most papers' titles. A longer first line is likelier the abstract itself.
_LONGEST_TITLE = 120

# By a theme's id and token, the revision up to which this process has followed its plans.
_followed: dict[tuple[int, UUID], int] = {}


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
    other_rounds: list[Chance] = field(default_factory=list)
    """Those of its series that it could move to."""
    duties: list[tuple[str, Field]] = field(default_factory=list)
    """What falls due once it is accepted, each with its title."""

    @property
    def is_in_play(self) -> bool:
        is_listed = self.record.status == Record.Status.LISTED
        return is_listed and not self.is_needless and self.step.state != Step.State.REJECTED

    @property
    def draft_on(self) -> date | None:
        days, is_ahead = self.step.plan.draft_days, self.is_in_play and self.step.state == Step.State.PLANNED
        return self.chance.due - timedelta(days=days) if self.chance and days and is_ahead else None

    @property
    def is_too_late(self) -> bool:
        """Whether its decision comes after the day by which the plan needs one."""
        return self.is_in_play and not self.step.decided_on and self.free_on > (self.step.plan.needed_by or date.max)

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
        chance = _chance_meant(step, chances[step.record_id])
        own = PlannedStep(step, chance.record if chance else records[step.record_id], chance)
        own.is_needless = is_accepted and step.state == Step.State.PLANNED
        own.days_between = (chance.first_due - planned[-1].free_on).days if planned and chance else None
        if step.state == Step.State.PLANNED and own.is_in_play:
            own.other_rounds = [each for each in chances[step.record_id] if each.can_be_entered(clock.now())]
        if step.state == Step.State.ACCEPTED and chance and not chance.estimate:
            own.duties = _duties(step, chance, chances[step.record_id])
        planned.append(own)
    taken = [each.chance for each in planned]
    for own in planned:
        own.other_rounds = [each for each in own.other_rounds if each not in taken]
    if current := _current_step(planned):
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
    taken = {(series_id(each.record), each.chance and each.chance.due) for each in steps}

    def after(step: PlannedStep | None) -> list[Suggestion]:
        day, apart_from = (step.free_on, step.record) if step else (today, None)
        # A decision that is still to come may take all of its day.
        start = max(day + timedelta(days=1) if step and not step.step.decided_on else day, today)
        found: dict[int, Suggestion] = {}
        for record in records:
            series, chance = series_id(record), first_after(chances[record.pk], start)
            if not chance or (series, chance.due) in taken or series in found or chance.record == apart_from:
                continue
            if (
                chance.decided <= (plan.needed_by or date.max)
                and chance.due <= start + _WAIT
                and len(found) < SUGGESTED
            ):
                fits = ranking.fits is None or ranking.fits[record.pk]
                found[series] = Suggestion(chance, (chance.first_due - day).days, ranking.reason(record), bool(fits))
        return sorted(found.values(), key=lambda each: each.chance.due)

    for each in steps:
        if each.step.state != Step.State.ACCEPTED and not each.is_needless:
            each.suggestions = after(each)
    return [] if steps else after(None)


def plans_to_ask_about(user: User, record: Record) -> list[Plan]:
    """Returns the person's plans that a call could join, or none if one has it already. Raises ProblemError."""
    plans = Plan.objects.filter(user=user, theme=record.theme)
    return [] if _plans_with_step(plans.filter(abstract=""), record).exists() else list(plans)


@transaction.atomic
def start_plan(user: User, record: Record, abstract: str) -> Plan:
    """Returns a plan with the record as its first choice. An abstract has one plan, which further records join."""
    rules.lock(record.theme)
    twins = Plan.objects.filter(user=user, theme=record.theme, abstract=abstract)
    if twin := (twins if abstract else _plans_with_step(twins, record)).first():
        add_step(twin, record)
        return twin
    if Plan.objects.filter(user=user).count() >= MAX_PLANS:
        raise ProblemError(Problem.TOO_MANY_PLANS)
    title = " ".join(abstract.strip().partition("\n")[0].split()) or _chance_of(record, None).name
    title = Truncator(title).chars(_LONGEST_TITLE)
    plan = Plan.objects.create(user=user, theme=record.theme, title=title, abstract=abstract)
    add_step(plan, record)
    return plan


@transaction.atomic
def add_step(plan: Plan, record: Record, due: date | None = None) -> None:
    """Adds a step for the chance that was offered as due on that day, though it may have moved; else for the next."""
    rules.lock(plan.theme)
    chance = _chance_of(record, due)
    if chance in [each.chance for each in steps_in(plan)]:
        return
    if plan.steps.count() >= MAX_STEPS:
        raise ProblemError(Problem.TOO_MANY_PLANS)
    _save_step(Step(plan=plan), chance)


@transaction.atomic
def choose_round(step: Step, chance_id: str) -> None:
    """Moves the step to one of its `other_rounds`. One that is no longer on offer changes nothing."""
    rules.lock(step.plan.theme)
    offered = (chance for each in steps_in(step.plan) if each.step == step for chance in each.other_rounds)
    if chance := next((each for each in offered if each.id == chance_id), None):
        _save_step(step, chance)


@transaction.atomic
def set_state(step: Step, state: Step.State) -> None:
    """Saves the step's state. After a rejection, later steps that have closed go to their series' next chance."""
    rules.lock(step.plan.theme)
    planned, today = steps_in(step.plan), clock.today()
    own = next((each for each in planned if each.step == step), None)
    if own is None or own.step.state == state:
        return
    step.state, step.decided_on = state, today if state in (Step.State.ACCEPTED, Step.State.REJECTED) else None
    _save_step(step, own.chance)
    later = [each for each in planned[planned.index(own) + 1 :] if each.step.state == Step.State.PLANNED]
    taken = [each.chance for each in planned]
    for each in later if state == Step.State.REJECTED else ():
        if each.has_begun and (chance := first_after((c for c in each.other_rounds if c not in taken), today)):
            _save_step(each.step, chance)
            taken.append(chance)


def follow_plans(theme: Theme, **_details: object) -> None:
    """Moves steps from estimates to the rounds that were announced, and tells of planned calls that were removed.

    After a process's first call, it opens only the plans with a step in a series that has changed since the last.
    """
    counter = ThemeCounter.objects.get_or_create(theme=theme)[0]
    changed = theme.records.filter(revision__gt=_followed.get((theme.pk, counter.token), -1))
    in_changed_series = Q(record__in=changed) | Q(record__first_edition__in=changed.values("first_edition"))
    # A step on a removed call is awaited again when a decision is taken back, which changes no record.
    is_untold = Q(is_removed=False) & ~Q(record__status=Record.Status.LISTED)
    steps = Step.objects.filter(in_changed_series | is_untold, plan__theme=theme, plan__user__is_active=True)
    for pk in sorted(set(steps.values_list("plan", flat=True)), reverse=True):
        with transaction.atomic():
            rules.lock(theme)
            if plan := Plan.objects.filter(pk=pk).first():
                with timezone.override(profile_of(plan.user).time_zone):
                    _follow(plan)
    _followed[theme.pk, counter.token] = counter.revision


def planned_records(theme: Theme) -> set[tuple[int, int]]:
    """Returns the pairs of a user and a record that they watch by planning for it."""
    steps = Step.objects.filter(plan__theme=theme, plan__user__is_active=True).exclude(state=Step.State.REJECTED)
    done = Plan.objects.filter(theme=theme, steps__state=Step.State.ACCEPTED)
    return set(steps.exclude(plan__in=done, state=Step.State.PLANNED).values_list("plan__user", "record"))


def _follow(plan: Plan) -> None:
    for each in steps_in(plan):
        step, is_removed = each.step, each.record.status != Record.Status.LISTED
        own = Step.objects.filter(plan__user=plan.user_id, record=each.record)
        is_awaited = not (each.is_needless or step.state == Step.State.REJECTED)
        if is_removed and is_awaited and not own.filter(is_removed=True).exists():
            Notice.objects.create(
                user=plan.user, record=each.record, kind=Notice.Kind.REMOVED, view_name=plan.title, is_draft=True
            )
        step.is_removed = is_removed and (is_awaited or step.is_removed)
        # An estimated step keeps the day that was chosen, so that it does not drift with each new estimate.
        _save_step(step, None if each.chance and each.chance.estimate and each.record == step.record else each.chance)


def _save_step(step: Step, chance: Chance | None) -> None:
    """Saves the step, first pointing it at the chance if one is given."""
    if chance:
        step.record, step.due, step.chance = chance.record, chance.due, "" if chance.estimate else chance.id
    step.save()


def _plans_with_step(plans: QuerySet[Plan], record: Record) -> QuerySet[Plan]:
    # The step may be for another edition than the record that was chosen.
    return plans.filter(steps__record__in=[record, _chance_of(record, None).record])


def _duties(step: Step, chance: Chance, chances: list[Chance]) -> list[tuple[str, Field]]:
    """Returns the dates that follow the decision, such as for the final manuscript and for registering."""
    theme, since = step.plan.theme, min(chance.decided, step.decided_on or date.max)
    steps = steps_of(rules.published(theme).dictionary)
    rounds, found = [each for each in chances if each.record == chance.record and not each.estimate], []
    for attribute in theme.attributes.filter(kind=Kind.DATE).exclude(key__in=[*steps.deadlines, steps.decision]):
        fields = [each for each in fields_of(chance.record, attribute.key) if isinstance(each.value, DateValue)]
        fields = sorted((each for each in fields if each.role in (Role.MAIN, Role.ANY)), key=safe_day)
        is_paired = len(fields) == len(rounds) and fields[0].role == Role.MAIN
        own = [fields[rounds.index(chance)]] if is_paired else fields
        found += [(str(attribute), each) for each in own if safe_day(each) >= since]
    return sorted(found, key=lambda pair: safe_day(pair[1]))


def _chance_of(record: Record, due: date | None) -> Chance:
    """Returns the open chance nearest to that day, or else the next one. Raises ProblemError."""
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


def _current_step(steps: list[PlannedStep]) -> PlannedStep | None:
    """Returns the step where the paper is, or else where it goes next. A skipped step does not hold the plan up."""
    tried = max((number for number, each in enumerate(steps) if each.step.decided_on), default=0)
    ahead = [each for number, each in enumerate(steps) if number >= tried or not each.is_missed]
    states = (Step.State.ACCEPTED, Step.State.SUBMITTED, Step.State.PLANNED)
    return next((each for state in states for each in ahead if each.step.state == state), None)


def _chance_meant(step: Step, chances: list[Chance]) -> Chance | None:
    """Returns the step's own round, or else the one nearest to the day that was chosen.

    A step that is only planned follows its series however far it moves, but to no round that cannot be entered.
    """
    if own := next((each for each in chances if each.id == step.chance and not each.estimate), None):
        return own

    def may_be_meant(chance: Chance) -> bool:
        is_near = abs((chance.due - step.due).days) <= FOLLOWED_DAYS
        if step.state != Step.State.PLANNED:
            return is_near
        if step.chance and chance.estimate:
            # A call that loses its date is not thereby put off for a year.
            return is_near
        was_chosen = chance.record == step.record and (is_near if chance.estimate else chance.due == step.due)
        return was_chosen or chance.can_be_entered(clock.now())

    return _nearest(list(filter(may_be_meant, chances)), step.due)


def _nearest(chances: list[Chance], day: date) -> Chance | None:
    return min(chances, key=lambda each: abs((each.due - day).days), default=None)
