"""Runs BootCross over a theme's stored pages, and turns what curators accept into a finder."""

import hashlib
import math
import sys
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import receiver

from attrdict.models import Attribute, Theme, lines
from extraction.fields.field import Origin
from extraction.learn.bootcross import Growth, Seeds, grow
from extraction.learn.templates import Words
from portal.collect.options import Search
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError
from portal.jobs.models import Job
from portal.jobs.options import Options
from portal.jobs.queue import request_update, start_job
from portal.jobs.work import Commit, Work
from portal.store import reader, rules
from portal.store.facts import GivenBy
from portal.store.models import Correction, Field, Page, Record
from portal.store.snapshots import raw_of
from portal.teach.learning import request_learning
from portal.teach.models import GrownTemplates, GrownValue

MAX_PAGES = 3000
MAX_SEED_LENGTH = 200
SEEDS_FROM_FIELDS = 10
SEARCH_CYCLES = 3
_QUERIES_A_CYCLE = 3
_PLACES_KEPT = 5
State = GrownValue.State


@dataclass(frozen=True)
class Grow(Options):
    step = "grow"
    attributes: list[int]
    accept: bool
    budget: int
    cycle: int = 0


def start_growing(
    theme: Theme, attributes: list[Attribute], *, owner: User | None = None, accept: bool = False, page_budget: int = 0
) -> Job:
    """Starts a job that grows the attributes. With a page budget, each cycle also searches the web for more pages."""
    task = Grow([attribute.pk for attribute in attributes], accept, page_budget).task(", ".join(map(str, attributes)))
    return start_job(theme, Job.Kind.GROW, [task], owner=owner)


def seeds_from_fields(attribute: Attribute) -> list[str]:
    """Returns short values to grow from: corrections first, then the surest labelled values."""
    fields = Field.objects.filter(
        theme=attribute.theme_id, attribute=attribute.survivor.key, origin__in=(GivenBy.CORRECTION, Origin.LABEL)
    )
    texts = (text.strip() for text in fields.order_by("-confidence").values_list("text", flat=True)[:500])
    return list(dict.fromkeys(text for text in texts if 0 < len(text) <= 80 and "\n" not in text))[:SEEDS_FROM_FIELDS]


def grow_step(work: Work) -> Commit:
    options = Grow.of(work.task)
    attributes = list(dict.fromkeys(each.survivor for each in work.theme.attributes.filter(pk__in=options.attributes)))
    seeds = {attribute.key: _seeds(attribute) for attribute in attributes}
    if short := [key for key, each in seeds.items() if len(each.values) < 2]:
        raise ProblemError(Problem.TOO_FEW_SEEDS, names=", ".join(short))
    listed = work.theme.pages.filter(record__status=Record.Status.LISTED).order_by("-pk")
    stored = list(listed.values_list("pk", "record")[:MAX_PAGES])[::-1]
    raws = ((raw_of(Page.objects.select_related("snapshot").get(pk=pk)),) for pk, _ in stored)
    pages, owners = [], []
    for number, tokens in enumerate(work.parsers.each(reader.tokens_of, raws)):
        if number % 50 == 0:
            work.report(0.6 * number / len(stored))
        if not isinstance(tokens, ProblemError):
            tokens.words = list(map(sys.intern, tokens.words))
            pages.append(tokens)
            owners.append(stored[number])
    growth = grow(pages, seeds, report=lambda share: work.report(0.6 + 0.4 * share))

    def commit() -> None:
        rules.lock(work.theme)
        for attribute in attributes:
            _store(attribute, growth, owners, accept=options.accept)
        _publish(work.theme)
        work.task.note = Message.of(Note.NEW_VALUES, count=sum(map(len, growth.values.values())))
        if options.budget and options.cycle < SEARCH_CYCLES:
            _search_then_grow(work, seeds, growth)

    return commit


@transaction.atomic
def decide(values: list[GrownValue], state: str) -> None:
    for value in values:
        value.state = state
    GrownValue.objects.bulk_update(values, ["state"], batch_size=500)
    for theme in Theme.objects.filter(attributes__in={value.attribute_id for value in values}).distinct():
        if _publish(theme):
            request_update(theme)


def accepted_values(theme: Theme) -> dict[str, list[str]]:
    """Returns the accepted values by attribute, with those of the ones merged into it, the commonest first."""
    accepted = GrownValue.objects.filter(attribute__theme=theme, state=State.ACCEPTED).order_by("-page_count", "pk")
    texts: dict[str, dict[str, str]] = {}
    rows = accepted.values_list("attribute__key", "attribute__merged_into__key", "key", "text")
    for own, survivor, key, text in rows:
        texts.setdefault(survivor or own, {}).setdefault(key, text)
    return {key: list(own.values()) for key, own in texts.items()}


@receiver(rules.dictionary_published)
def follow_dictionary(theme: Theme, redefined: set[str], **_: object) -> None:
    """Renews the vocabularies and the learner, which depend on the attributes too."""
    if _publish(theme):
        request_update(theme)
    if Correction.objects.filter(record__theme=theme, attribute__in=redefined, undone_at=None).exists():
        request_learning(theme)


def _publish(theme: Theme) -> int:
    """Works the vocabularies out from the stored attributes, templates and decisions alone."""
    rules.lock(theme)
    grown: dict[Attribute, list[GrownTemplates]] = {}
    stored = GrownTemplates.objects.filter(attribute__theme=theme).select_related("attribute__merged_into")
    for templates in stored.order_by("pk"):
        grown.setdefault(templates.attribute.survivor, []).append(templates)
    vocabularies = {attribute.key: _vocabulary(attribute, own) for attribute, own in grown.items() if attribute.enabled}
    return rules.publish_finder(theme, grown=vocabularies)


def _vocabulary(attribute: Attribute, grown: list[GrownTemplates]) -> dict[str, Any]:
    """Returns what the finder uses. A template needs accepted values, each rejection counting as three of those."""
    decided, seeds = _decided(attribute), _gathered(attribute, "seeds")
    votes: Counter[str] = Counter()
    for value in decided:
        votes.update(dict.fromkeys(value.templates, 1 if value.state == State.ACCEPTED else -3))
    templates = {name: parts for each in grown for name, parts in each.by_name.items()}
    return {
        "accepted": [*seeds, *(value.text for value in decided if value.state == State.ACCEPTED)],
        "rejected": [value.text for value in decided if value.state == State.REJECTED],
        "templates": [templates[name] for name in sorted(templates) if votes[name] > 0],
        "longest": max(each.longest for each in grown),
    }


def _with_aliases(attribute: Attribute) -> QuerySet[Attribute]:
    return Attribute.objects.filter(Q(pk=attribute.pk) | Q(merged_into=attribute)).order_by("pk")


def _gathered(attribute: Attribute, column: str) -> list[str]:
    """Returns the lines of one of its columns, and then those of the attributes merged into it."""
    texts = [getattr(attribute, column), *_with_aliases(attribute).values_list(column, flat=True)]
    return list(lines("\n".join(texts)))


def _decided(attribute: Attribute) -> list[GrownValue]:
    """Returns the accepted and rejected values. Where merged attributes disagree, the rejection holds."""
    values = GrownValue.objects.filter(attribute__in=_with_aliases(attribute)).exclude(state=State.PROPOSED)
    return list({value.key: value for value in values.defer("places").order_by("state", "pk")}.values())


def _seeds(attribute: Attribute) -> Seeds:
    decided = sorted(_decided(attribute), key=lambda value: -value.confidence)
    accepted = [value.text for value in decided if value.state == State.ACCEPTED]
    values = [*(_gathered(attribute, "seeds") or seeds_from_fields(attribute)), *accepted]
    return Seeds(
        _gathered(attribute, "names"),
        [value for value in values if len(value) <= MAX_SEED_LENGTH],
        [value.text for value in decided if value.state == State.REJECTED],
    )


def _key(words: Words) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()


def _store(attribute: Attribute, growth: Growth, owners: list[tuple[int, int]], *, accept: bool) -> None:
    by_name = {
        str(template): [template.left, template.right, template.header, round(probability, 3)]
        for template, probability in sorted(growth.templates.items())
        if template.attribute == attribute.key
    }
    GrownTemplates(attribute=attribute, by_name=by_name, longest=growth.longest).save()
    GrownValue.objects.filter(attribute__in=_with_aliases(attribute), state=State.PROPOSED).delete()
    values = [
        GrownValue(
            attribute=attribute,
            key=_key(words),
            text=value.text,
            state=State.ACCEPTED if accept else State.PROPOSED,
            confidence=round(value.confidence, 3),
            templates=list(map(str, value.templates)),
            places=[[*owners[number], start, end] for number, start, end in value.places[:_PLACES_KEPT]],
            page_count=len({number for number, *_ in value.places}),
        )
        for words, value in growth.values[attribute.key].items()
    ]
    GrownValue.objects.bulk_create(values, ignore_conflicts=True, batch_size=500)


def _search_then_grow(work: Work, seeds: dict[str, Seeds], growth: Growth) -> None:
    options, stage = Grow.of(work.task), work.task.stage
    cycle, queries = options.cycle, []
    for key, own in seeds.items():
        grown = (value.text for value in growth.values[key].values())
        values = [*own.values[:_QUERIES_A_CYCLE], *grown, *own.values[_QUERIES_A_CYCLE:]]
        name, start = "".join(own.names[:1]), cycle * _QUERIES_A_CYCLE
        queries += [f'{name} "{value}"' for value in values[start : start + _QUERIES_A_CYCLE]]
    search = Search(queries, math.ceil(options.budget * (cycle + 1) / SEARCH_CYCLES), follow=False)
    work.add(search.task(stage=stage + 1), replace(options, cycle=cycle + 1).task(work.task.source, stage=stage + 2))
