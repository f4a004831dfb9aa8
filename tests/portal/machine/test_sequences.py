"""After any sequence of steps, fields equal a rebuild, every page answers, and calendars and notices agree.

The usual run is seeded. MYPORTAL_TEST_EXAMPLES=200 asks for that many unseeded sequences instead.
Each kind of fault is reported once, with the shortest sequence that showed it; `World` plays those steps again.
"""

import os
import threading
from concurrent.futures import Future

import pytest
from hypothesis import HealthCheck, Phase, assume, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from portal.jobs import engine, runner
from portal.jobs.parsers import Parsers
from tests.portal.machine.calls import CHANGES, MAILS
from tests.portal.machine.world import TYPED_DAYS, VIEWS, World

EXAMPLES = int(os.environ.get("MYPORTAL_TEST_EXAMPLES", "0"))

# Chance needs hundreds of steps to line these up, so each seeded sequence starts with one and goes on from there.
OPENINGS = {
    "corrections": [
        ("correct", "curator", "map", "paper_deadline", "1 May 2027", 2),
        ("correct", "member", "map", "paper_deadline", ""),
        ("undo", "member", "map"),
        ("change", "map", "extension"),
        ("keep", "map"),
        ("change", "map", "extension"),
        ("correct", "member", "map", "event_dates", "18 May 2027"),
        ("change_kind", "event_dates", "place"),
    ],
    "dictionary": [
        ("switch", "hall"),
        ("switch", "hall"),
        ("toggle_line", "hall", "seeds", "Birch Hall"),
        ("merge_attributes", "hall", "notes"),
        ("add_attribute", "poster"),
        ("merge_attributes", "fees", "paper_deadline"),
        ("merge_attributes", "camera_ready", "last_updated"),
        ("correct", "curator", "map", "abstract_deadline", "20 February 2027"),
        ("merge_attributes", "abstract_deadline", "paper_deadline"),
    ],
    "notices": [
        ("change", "map", "extension"),
        ("change", "geo", "extension"),
        ("change", "geo", "time"),
        ("change", "geo", "time"),
        ("change", "map", "undecided"),
        ("change", "geo", "cancelled"),
        ("collect", "row"),
        ("change", "row", "extension"),
    ],
    "histories": [
        ("mail", 4),
        ("mail", 0),
        ("mail", 3),
        ("change", "geo", "extension"),
        ("vanish", "geo"),
        ("correct", "curator", "geo", "venue", "Oslo, Norway"),
        ("merge_and_undo", "map", "geo"),
    ],
}


def one_of(*choices):
    """A choice that is named twice is twice as likely."""
    return st.sampled_from(choices)


users = one_of("curator", "member")
# Faults lie where steps meet, so most steps fall on one call and one attribute.
pages = one_of("map", "map", "map", "geo", "geo", "chizu")
calls = one_of("map", "map", "map", "geo", "geo", "chizu", "row", "net")
changes = one_of("extension", "extension", "time", *CHANGES)
keys = one_of("paper_deadline", "paper_deadline", "hall", "hall", "abstract_deadline", "venue", "event_dates", "fees")
corrections = one_of(
    *(("paper_deadline", text) for text in (*TYPED_DAYS, *TYPED_DAYS, "", "", "TBA", "soon")),
    ("abstract_deadline", "20 February 2027"),
    ("abstract_deadline", ""),
    ("event_dates", "18 May 2027"),
    ("venue", "Oslo, Norway"),
    ("venue", ""),
    ("hall", "Yew Hall"),
    ("fees", "250 EUR"),
)
merges = one_of(
    ("abstract_deadline", "paper_deadline"),
    ("other_dates", "paper_deadline"),
    ("abstract_deadline", "submission_opens"),
    ("paper_deadline", "registration_deadline"),
    ("hall", "notes"),
    ("other_dates", "camera_ready"),
    ("fees", "paper_deadline"),
    ("abstract_deadline", "last_updated"),
)
lines = one_of(
    ("hall", "seeds", "Birch Hall"),
    ("hall", "seeds", "Cedar Hall"),
    ("paper_deadline", "names", "Paper deadline"),
    ("notification", "names", "Lantern walk"),
    ("camera_ready", "names", "Poster deadline"),
    ("venue", "names", "Venue"),
)


class Machine(RuleBasedStateMachine):
    """A rule is a step with those that often follow it. The checks run after each step, in `World.settle`."""

    def __init__(self, new_world):
        super().__init__()
        self.new_world, self.world = new_world, None

    @initialize(is_varied=st.booleans())
    def start(self, is_varied):
        # Hypothesis begins with its simplest example, which is one rule over and over.
        assume(is_varied)
        self.world = self.new_world()

    def teardown(self):
        if self.world:
            self.world.visit_all()

    @rule(call=one_of("row", "row", "net", "map"), how=st.none() | changes)
    def collect(self, call, how):
        self.world.collect(call)
        if how:
            self.world.change(call, how)

    @rule(call=calls, hows=st.lists(changes, min_size=1, max_size=3))
    def change(self, call, hows):
        for how in hows:
            self.world.change(call, how)

    @rule(order=st.permutations(range(len(MAILS))), count=st.integers(1, len(MAILS)))
    def mail(self, order, count):
        for number in order[:count]:
            self.world.mail(number)

    @rule(call=pages, how=changes, comes_back=st.booleans())
    def vanish(self, call, how, comes_back):
        self.world.change(call, how)
        self.world.vanish(call)
        if comes_back:
            self.world.change(call, "extension")

    @rule(call=calls, other=calls)
    def merge_and_undo(self, call, other):
        self.world.merge_and_undo(call, other)

    @rule(user=users, call=calls, correction=corrections, times=one_of(1, 1, 2), is_undone=one_of(False, False, True))
    def correct(self, user, call, correction, times, is_undone):
        self.world.correct(user, call, *correction, times)
        if is_undone:
            self.world.undo(user, call)

    @rule(user=users, call=pages, text=one_of(*TYPED_DAYS, ""), first=changes, second=changes)
    def correct_and_be_overtaken(self, user, call, text, first, second):
        self.world.correct(user, call, "paper_deadline", text)
        self.world.change(call, first)
        self.world.keep(call)
        self.world.change(call, second)

    @rule(call=pages, first=one_of(*TYPED_DAYS, ""), second=one_of("", *TYPED_DAYS), undoer=st.none() | users)
    def disagree(self, call, first, second, undoer):
        self.world.correct("curator", call, "paper_deadline", first)
        self.world.correct("member", call, "paper_deadline", second)
        if undoer:
            self.world.undo(undoer, call)

    @rule(user=users, call=calls)
    def undo_and_keep(self, user, call):
        self.world.undo(user, call)
        self.world.keep(call)

    @rule(key=keys, meanwhile=st.none() | changes, is_taken_back=one_of(True, True, True, False))
    def switch(self, key, meanwhile, is_taken_back):
        self.world.switch(key)
        if meanwhile:
            self.world.change("map", meanwhile)
        if is_taken_back:
            self.world.switch(key)

    @rule(line=lines)
    def add_or_remove_line(self, line):
        self.world.toggle_line(*line)

    @rule(key=keys, kind=one_of("place", "date", "text", "quantity"), is_taken_back=one_of(True, True, False))
    def change_kind(self, key, kind, is_taken_back):
        was = self.world.attribute(key).kind
        self.world.change_kind(key, kind)
        if is_taken_back:
            self.world.change_kind(key, was)

    @rule(pair=merges, is_taken_back=st.booleans())
    def merge_attributes(self, pair, is_taken_back):
        self.world.merge_attributes(*pair)
        if is_taken_back:
            self.world.unmerge(pair[0])

    @rule(key=one_of("poster", "walk"))
    def add_attribute(self, key):
        self.world.add_attribute(key)

    @rule(action=one_of("grow", "grow", "take_seeds", "rebuild"), decision=one_of("accept", "accept", "reject"))
    def grow(self, action, decision):
        self.world.run_action(action, "hall")
        self.world.decide(decision)

    @rule(key=one_of("hall", "notes"))
    def teach(self, key):
        self.world.teach(key)

    @rule(user=users, view=one_of(*VIEWS), call=calls, how=changes)
    def watch(self, user, view, call, how):
        self.world.watch(user, view)
        self.world.star(user, call)
        self.world.change(call, how)

    @rule(call=calls, is_taken_back=one_of(True, True, False))
    def remove(self, call, is_taken_back):
        self.world.remove_or_restore(call)
        self.world.check_daily()
        if is_taken_back:
            self.world.remove_or_restore(call)

    @rule(call=calls, other=one_of("geo", "chizu", "map", "row"), is_taken_back=one_of(True, True, False))
    def merge_records(self, call, other, is_taken_back):
        self.world.merge_records(call, other)
        if is_taken_back:
            self.world.split(call if other == "row" else other)


@pytest.fixture
def parsing_in_place(monkeypatch):
    """Starting worker processes, each to compile every new dictionary, would take a third of the run."""
    lock = threading.Lock()

    def start(_parsers, function, arguments):
        future = Future()
        with lock:
            future.set_result(function(*arguments))
        return future

    monkeypatch.setattr(Parsers, "_start", start)


@pytest.fixture
def run_machine(theme, site, work, parsing_in_place, monkeypatch):
    monkeypatch.setattr(runner, "_LOOK_SECONDS", 0.02)
    # Tasks then end in one order, so that a sequence plays the same again.
    monkeypatch.setattr(engine, "THREADS", 1)
    faults = {}

    def report(fault, details, history):
        name, *arguments = history[-1] if history else ["the start"]
        fault = f"{fault}, after {name}" + (repr(tuple(arguments)) if name == "change" else "")
        if fault not in faults or len(history) < len(faults[fault][0]):
            faults[fault] = history, details

    def run(opening, *, examples, rules, seed_number=None):
        def new_world():
            world = World(site, work, report)
            for name, *arguments in opening:
                getattr(world, name)(*arguments)
            return world

        def new_machine():
            return Machine(new_world)

        # Shrinking would take minutes, and would stop at the first fault.
        chosen = settings(
            max_examples=examples,
            stateful_step_count=rules + 1,
            database=None,
            derandomize=False,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(
            new_machine if seed_number is None else seed(seed_number)(new_machine), settings=chosen
        )
        if faults:
            pytest.fail("\n\n".join(_in_words(fault, *shown) for fault, shown in faults.items()), pytrace=False)

    return run


def _in_words(fault, history, details):
    steps = [f"    world.{name}({', '.join(map(repr, arguments))})" for name, *arguments in history]
    return "\n".join([f"* {fault}", *steps, *(f"    # {detail}" for detail in details)])


@pytest.mark.skipif(EXAMPLES > 0, reason="a long run was asked for")
@pytest.mark.parametrize("opening", OPENINGS)
def test_seeded_sequences(run_machine, opening):
    run_machine(OPENINGS[opening], examples=1, rules=3, seed_number=opening)


@pytest.mark.skipif(EXAMPLES == 0, reason="MYPORTAL_TEST_EXAMPLES asks for it")
def test_unseeded_sequences(run_machine):
    run_machine([], examples=EXAMPLES, rules=6)
