"""Trains the learner on a theme's corrections, and puts it to use where it proves itself."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from attrdict.models import Theme
from extraction.fields.field import Field as Found
from extraction.labels.dictionary import Dictionary
from extraction.learn.model import Model
from extraction.learn.selftrain import Example, train
from extraction.learn.units import Unit, text_key
from extraction.page.quotes import find_quote
from extraction.values.kinds import Kind
from portal.core.codes import Note
from portal.core.problems import Message, ProblemError
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.jobs.work import Commit, Work
from portal.store import reader, rules
from portal.store.facts import fact_of, same_fact
from portal.store.models import Correction, Page, Record
from portal.store.snapshots import raw_of

MAX_LABELLED = 300
MAX_UNLABELLED = 300
HELD_OUT_EVERY = 3


@dataclass(eq=False)
class Lesson:
    page: Page
    example: Example
    answers: dict[str, list[Correction]]


def request_learning(theme: Theme) -> None:
    """Queues a run of the learner unless one waits, which serves any number of corrections."""
    waiting = Task.objects.filter(job__theme=theme, job__finished_at=None, step="learn", state=Task.State.WAITING)
    if not waiting.exists():
        start_job(theme, Job.Kind.LEARN, [Task(step="learn")])


def learn_step(work: Work) -> Commit:
    dictionary = rules.published(work.theme).dictionary
    lessons = _lessons(work)
    labelled = Counter(key for lesson in lessons for key in lesson.example.labels)
    names = {
        key: [key.replace("_", " "), *dictionary.by_key[key].names[:10]] for key, count in labelled.items() if count > 1
    }
    proven = _proven(work, lessons, names) if names else {}
    examples = [lesson.example for lesson in lessons]
    model = train(examples, proven, report=lambda share: work.report(0.6 + 0.4 * share)) if proven else None

    def commit() -> None:
        rules.publish_finder(work.theme, learner=model and model.to_json())
        unused = [key for key in labelled if key not in proven]
        work.task.note = Message.of(Note.LEARNED, used=", ".join(proven) or "—", unused=", ".join(unused) or "—")

    return commit


def _lessons(work: Work) -> list[Lesson]:
    """Returns the pages to learn from: the corrected ones, then others of their sites, then others of the theme."""
    theme, known = work.theme, rules.published(work.theme)
    latest: dict[int, dict[tuple[str, str], Correction]] = defaultdict(dict)
    in_force = Correction.objects.filter(record__theme=theme, undone_at=None, overtaken=False, is_proposal=False)
    for correction in in_force.exclude(page=None):
        key = known.aliases.get(correction.attribute, correction.attribute)
        if key in known.dictionary.by_key:
            latest[correction.page_id or 0][key, correction.round] = correction
    pages = theme.pages.filter(record__status=Record.Status.LISTED).select_related("record", "snapshot").order_by("-pk")
    labelled = list(pages.filter(pk__in=sorted(latest)[-MAX_LABELLED:]))
    if len(labelled) < 2:
        labelled, pages = labelled[:1], pages.none()
    others, sites = pages.exclude(pk__in=[page.pk for page in labelled]), {page.record.site for page in labelled}
    chosen = [*labelled, *others.filter(record__site__in=sites)[: MAX_UNLABELLED // 2]]
    chosen += others.exclude(record__site__in=sites)[: MAX_UNLABELLED + len(labelled) - len(chosen)]
    # Pages are stored as they finish, and that order must not change what is learned.
    chosen.sort(key=lambda page: (page.source, page.key))
    lessons = []
    results = work.parsers.each(reader.units_of, ((raw_of(page), page.record.site) for page in chosen))
    for number, (page, units) in enumerate(zip(chosen, results, strict=True)):
        if number % 20 == 0:
            work.report(0.2 * number / len(chosen))
        if not isinstance(units, ProblemError):
            answers: dict[str, list[Correction]] = defaultdict(list)
            for (key, _), correction in latest.get(page.pk, {}).items():
                answers[key].append(correction)
            example = Example(page.record.site, units, _labels(page, units, answers, known.dictionary))
            lessons.append(Lesson(page, example, dict(answers)))
    return lessons


def _labels(
    page: Page, units: list[Unit], answers: dict[str, list[Correction]], dictionary: Dictionary
) -> dict[str, list[int]]:
    """Returns for each attribute the units that are its value. A value that is not on the page teaches nothing."""
    labels = {}
    for key, corrections in answers.items():
        found: list[int] = []
        for correction in (each for each in corrections if each.text):
            context = correction.context if correction.author_id else None
            pointed = context and find_quote(page.contents.text, correction.text, *context)
            wanted, is_date = text_key(correction.text[:400]), dictionary.by_key[key].kind == Kind.DATE
            same = [
                number
                for number, unit in enumerate(units)
                if unit.key == wanted or (is_date and unit.is_date and unit.key.startswith(wanted))
            ]
            found += [number for number in same if pointed and units[number].span.overlaps(pointed)] or same
        if found or not any(each.text for each in corrections):
            labels[key] = sorted(set(found))
    return labels


def _proven(work: Work, lessons: list[Lesson], names: dict[str, list[str]]) -> dict[str, list[str]]:
    """Returns the attributes where a model does no worse than the rules alone, on labelled pages held out from it."""
    by_site = sorted(lessons, key=lambda lesson: lesson.example.site)
    held_out = {key: [each for each in by_site if key in each.example.labels][1::HELD_OUT_EVERY] for key in names}
    examples = []
    for lesson in lessons:
        labels = {key: units for key, units in lesson.example.labels.items() if lesson not in held_out.get(key, ())}
        examples.append(replace(lesson.example, labels=labels))
    trial = train(examples, names, report=lambda share: work.report(0.2 + 0.4 * share))
    tested = [lesson for lesson in lessons if any(lesson in own for own in held_out.values())]
    with_model, without = (_marks(work, tested, model) for model in (trial, None))
    proven, dictionary = {}, rules.published(work.theme).dictionary
    for key, own in held_out.items():
        marks = [(with_model[lesson.page.pk, key], without[lesson.page.pk, key]) for lesson in own]
        # A model that answers nothing does no worse, but has shown nothing either.
        has_answered = key in trial.classifiers and any(new > 0 for new, _ in marks)
        # Cues hold on every site, so only a gain is reason to overrule them.
        if has_answered and sum(new - old for new, old in marks) >= bool(dictionary.by_key[key].cues):
            proven[key] = names[key]
    return proven


def _marks(work: Work, lessons: list[Lesson], model: Model | None) -> Counter[tuple[int, str]]:
    """Returns by page and key 1 for a right first answer and -1 for a wrong one, since a blank is better than that."""
    entries, _, *others = json.loads(rules.published(work.theme).packed)
    packed = json.dumps([entries, model and model.to_json(), *others])
    marks: Counter[tuple[int, str]] = Counter()
    results = work.parsers.each(reader.read, ((raw_of(lesson.page), packed, lesson.example.site) for lesson in lessons))
    for lesson, findings in zip(lessons, results, strict=True):
        fields = () if isinstance(findings, ProblemError) else findings.fields
        for key, corrections in lesson.answers.items():
            if first := next((each for each in fields if each.attribute == key), None):
                marks[lesson.page.pk, key] = 1 if any(_agrees(first, each) for each in corrections) else -1
    return marks


def _agrees(found: Found, correction: Correction) -> bool:
    return bool(correction.text) and (
        text_key(found.text) == text_key(correction.text) or same_fact(fact_of(found), fact_of(correction))
    )
