"""Publishes what a theme's pages are read with. What is stale follows from the difference between two publications."""

import json
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from typing import Any

from django.db import connection, transaction
from django.dispatch import Signal

from attrdict.entries import entries_of
from attrdict.models import Theme
from attrdict.themes import weights_file
from extraction.fields.taught import taught_entries
from extraction.labels.cues import Cue
from extraction.labels.dictionary import Dictionary, Entry, Role, entry_from_json
from extraction.labels.scorer import load_scorers
from portal.store.models import Page, ThemeCounter, ThemeRules
from portal.store.staleness import BATCH, Reach, note_change, pages_to_mark

# SQLite keeps no queue: a writer that waits tries again every tenth of a second.
_SECONDS_BETWEEN_TURNS = 0.11
_CUE_LISTS = ("cues", "sentence_cues", "link_cues")

dictionary_published = Signal()
"""Sent with `theme` and `redefined`: the keys in use whose entry changed in more than its names."""


@dataclass(frozen=True)
class Rules:
    version: uuid.UUID
    dictionary: Dictionary
    learner: dict[str, Any] | None
    grown: dict[str, Any]
    packed: str
    """For the worker processes."""

    @property
    def aliases(self) -> dict[str, str]:
        return self.dictionary.aliases


def published(theme: Theme) -> Rules:
    version = ThemeRules.objects.filter(theme=theme).values_list("version", flat=True).first()
    return _load(theme.pk, version or ThemeRules.objects.get_or_create(theme=theme)[0].version)


def lock(theme: Theme) -> ThemeCounter:
    """Take the theme's write lock for the rest of the transaction."""
    return ThemeCounter.objects.select_for_update().get_or_create(theme=theme)[0]


def next_revision(theme: Theme, *, pages: int = 0) -> int:
    """Returns a revision that is later than all before, and counts any new pages. It takes the theme's lock."""
    with connection.cursor() as cursor:
        # One statement, where the ORM would need two for every record.
        change = "SET revision = revision + 1, pages = pages + %s WHERE theme_id = %s RETURNING revision"
        cursor.execute(f"UPDATE {ThemeCounter._meta.db_table} {change}", [pages, theme.pk])
        row = cursor.fetchone()
    if row is None:
        lock(theme)
    return row[0] if row else next_revision(theme, pages=pages)


def in_turns(theme: Theme, batch: Callable[[ThemeCounter], bool]) -> None:
    """Runs a batch under the lock for as long as it says that more waits, and lets other writers in between."""
    while True:
        with transaction.atomic():
            if not batch(lock(theme)):
                return
        time.sleep(_SECONDS_BETWEEN_TURNS)


def mark_changed_pages(theme: Theme) -> None:
    """Marks as stale the pages that the published changes touch."""

    def mark(batches: Iterator[list[int]], _counter: ThemeCounter) -> bool:
        ids = next(batches, [])
        Page.objects.filter(pk__in=ids).update(stale=True)
        return len(ids) == BATCH

    while change := theme.rules_changes.order_by("pk").first():
        in_turns(theme, partial(mark, pages_to_mark(change)))
        change.delete()


def publish_dictionary(theme: Theme) -> int:
    """Returns 0 if no page or record need be worked out again."""
    lock(theme)
    old = published(theme).dictionary
    marked = _publish(theme, entries=[asdict(entry) for entry in entries_of(theme.attributes.all())])
    new = published(theme).dictionary
    in_use = {key for entry in new.entries if entry.enabled for key in (entry.key, *entry.aliases)}
    dictionary_published.send(Theme, theme=theme, redefined=_redefined(old, new, _definition) & in_use)
    return marked


def publish_finder(theme: Theme, **finder: Any) -> int:
    """Puts a `learner` or `grown` vocabularies to use. Returns what `publish_dictionary` does."""
    return _publish(theme, **finder)


@transaction.atomic
def _publish(theme: Theme, **parts: Any) -> int:
    lock(theme)
    old, stored = published(theme), ThemeRules.objects.filter(theme=theme)
    if stored.values(*parts).get() == json.loads(json.dumps(parts)):
        return 0
    stored.update(version=uuid.uuid4(), **parts)
    new, reach = published(theme), Reach()
    _compare_entries(old.dictionary, new.dictionary, reach)
    _compare_vocabularies(old, new, reach)
    _compare_learners(old, new, reach)
    marked = note_change(theme, reach)
    # Every record's doubt counts a missing deadline, and its name and dates may come from its fields.
    if _resolved_by(old.dictionary) != _resolved_by(new.dictionary):
        marked += theme.records.update(stale=True)
    return marked


def _resolved_by(dictionary: Dictionary) -> tuple[object, ...]:
    naming = [(entry.key, entry.is_chosen_name) for entry in dictionary.entries if entry.is_name and entry.enabled]
    return dictionary.deadline_keys, naming, dictionary.derivations


@lru_cache(maxsize=16)
def _load(theme_id: int, version: uuid.UUID) -> Rules:
    stored = ThemeRules.objects.defer("anchors").get(theme=theme_id)
    entries = list(map(entry_from_json, stored.entries))
    weights = weights_file(entry.model for entry in entries)
    packed = json.dumps([stored.entries, stored.learner, stored.grown, weights], ensure_ascii=False)
    return Rules(stored.version, Dictionary(entries, load_scorers(weights)), stored.learner, stored.grown, packed)


def _compare_entries(old: Dictionary, new: Dictionary, reach: Reach) -> None:
    def meaning(dictionary: Dictionary, name: str) -> tuple[object, ...]:
        return dictionary.is_claimed(name), [entry.key for entry in dictionary.holders(name)]

    reach.everywhere |= _cue_rules(old) != _cue_rules(new) or old.reworded != new.reworded
    redefined = _redefined(old, new, _outline)
    for entry in new.entries:
        _compare_cues(old.by_key.get(entry.key, entry), entry, reach)
    reach.keys |= redefined
    for one, other in ((old, new), (new, old)):
        for entry in one.entries:
            moved = {name for name in entry.names if meaning(one, name) != meaning(other, name)}
            reach.labels |= {*entry.names, *entry.refused} if entry.key in redefined else moved
            reach.labels |= {*entry.slots} if entry.key in redefined else set()
            reach.labels |= {*entry.refused} - {*other.by_key.get(entry.key, entry).refused}
            if moved and entry.sentence_cues:
                reach.renamed.add(entry.key)


def _compare_cues(old: Entry, new: Entry, reach: Reach) -> None:
    """The order of one entry's cues does not matter."""
    if changed := {cue for name in _CUE_LISTS for cue in {*getattr(old, name)} ^ {*getattr(new, name)}}:
        reach.cues |= changed
        # Such cues also see words that are not on the page: an amount's unit, and the * for a name.
        reach.everywhere |= new.is_read_in_sentences and {*old.sentence_cues} != {*new.sentence_cues}
        # Structured data has labels that are not in the page's text.
        needed = ([part for mark, part in Cue(cue).parts if mark in ("", "=")][:1] for cue in changed)
        reach.labels |= {*new.claimed, *(text for parts in needed for part in parts for _, text in part)}


def _redefined(old: Dictionary, new: Dictionary, view: Callable[[Entry], Entry]) -> set[str]:
    """The keys, merged ones included, of the entries that came, went, or changed in more than their names."""
    differing = {*map(view, old.entries)} ^ {*map(view, new.entries)}
    return {key for entry in differing for key in (entry.key, *entry.aliases)}


def _definition(entry: Entry) -> Entry:
    """All that bears on reading a page, besides names."""
    resolving: dict[str, Any] = {
        "is_deadline": False,
        "is_name": False,
        "is_chosen_name": False,
        "counted_from": "",
        "days_before": None,
    }
    return replace(entry, names=(), refused=(), claimed=(), **resolving)


def _outline(entry: Entry) -> Entry:
    """Its definition, with only whether it has cues of each sort. A title's or a weighed entry's bear on any page."""
    sorts: dict[str, Any] = {name: ("",) * bool(getattr(entry, name)) for name in _CUE_LISTS}
    return _definition(entry) if entry.role == Role.TITLE or entry.is_weighed else replace(_definition(entry), **sorts)


def _cue_rules(dictionary: Dictionary) -> list[Entry]:
    """What can match a page that has none of the entry's names."""
    return [
        replace(_outline(entry), names=entry.names if entry.role == Role.TITLE else (), aliases=())
        for entry in dictionary.entries
        if entry.cues or entry.sentence_cues or entry.name_words or entry.role != Role.ANY
    ]


def _compare_vocabularies(old: Rules, new: Rules, reach: Reach) -> None:
    reach.keys |= old.grown.keys() - new.grown.keys()
    for key, now in new.grown.items():
        was = old.grown.get(key, {"accepted": [], "rejected": [], "templates": [], "longest": 0})
        before, after = ({json.dumps([each, data["longest"]]) for each in data["templates"]} for data in (was, now))
        values = {*was["accepted"]} ^ {*now["accepted"]} | {*was["rejected"]} ^ {*now["rejected"]}
        reach.values |= values
        # A new template may match anywhere. A leading value may be kept from an earlier copy, whose text is not stored.
        reach.everywhere |= bool(after - before or (values and key in new.dictionary.leading_keys))
        if before - after:
            reach.keys.add(key)


def _compare_learners(old: Rules, new: Rules, reach: Reach) -> None:
    def in_use(known: Rules) -> dict[str, tuple[str, list[Any]]]:
        """For each classifier, the attribute that it fills and all that it answers by."""
        model = known.learner or {"classifiers": {}}
        return {
            key: (entry.key, [model["classifiers"][key], model["taught"][key], model["fixed"]])
            for key, entry in taught_entries(model["classifiers"], known.dictionary).items()
        }

    before, after = in_use(old), in_use(new)
    reach.everywhere |= any(key not in before or before[key][1] != how for key, (_, how) in after.items())
    reach.keys |= {before[key][0] for key in before.keys() - after.keys()}
