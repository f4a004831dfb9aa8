"""Publishes what a theme's pages are read with. What is stale follows from the difference between two publications."""

import json
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Count, Q
from django.dispatch import Signal

from attrdict.entries import entries_of
from attrdict.models import Theme
from attrdict.themes import weights_file
from extraction.fields.field import Origin
from extraction.fields.taught import taught_entries
from extraction.labels.cue_reach import CueReach
from extraction.labels.dictionary import Cue, Dictionary, Entry, Role, entry_from_json, label_key
from extraction.labels.scorer import load_scorers
from extraction.learn.templates import value_words
from extraction.page.words import fold
from extraction.values.texts import vector_from_bytes
from portal.store.models import Contents, Correction, Field, Labels, Page, Statement, ThemeCounter, ThemeRules

# Pages are searched while the theme is locked. For more values than this, they are all read again instead.
_MOST_VALUES_TO_SEARCH = 50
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


@dataclass
class _Reach:
    """Where two publications may give different fields."""

    everywhere: bool = False
    labels: set[str] = field(default_factory=set)
    """Pages with a label that holds one of these names."""
    values: set[str] = field(default_factory=set)
    """Pages whose text holds one of these."""
    cues: set[str] = field(default_factory=set)
    """Pages on which one of these could hold."""
    keys: set[str] = field(default_factory=set)
    """Records with a field, a correction or a statement of one of these attributes."""
    renamed: set[str] = field(default_factory=set)
    """Records with a field of one of these from a sentence, in which a name becomes the link."""


def published(theme: Theme) -> Rules:
    version = ThemeRules.objects.filter(theme=theme).values_list("version", flat=True).first()
    return _load(theme.pk, version or ThemeRules.objects.get_or_create(theme=theme)[0].version)


def lock(theme: Theme) -> ThemeCounter:
    """Take the theme's write lock for the rest of the transaction."""
    return ThemeCounter.objects.select_for_update().get_or_create(theme=theme)[0]


def in_turns(theme: Theme, batch: Callable[[ThemeCounter], bool]) -> None:
    """Runs a batch under the lock for as long as it says that more waits, and lets other writers in between."""
    while True:
        with transaction.atomic():
            if not batch(lock(theme)):
                return
        time.sleep(_SECONDS_BETWEEN_TURNS)


def publish_dictionary(theme: Theme) -> int:
    """Returns how many pages and records must be worked out again."""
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
    new, reach = published(theme), _Reach()
    _compare_entries(old.dictionary, new.dictionary, reach)
    _compare_vocabularies(old, new, reach)
    _compare_learners(old, new, reach)
    marked = _mark(theme, reach)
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


def _compare_entries(old: Dictionary, new: Dictionary, reach: _Reach) -> None:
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


def _compare_cues(old: Entry, new: Entry, reach: _Reach) -> None:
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


def _compare_vocabularies(old: Rules, new: Rules, reach: _Reach) -> None:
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


def _compare_learners(old: Rules, new: Rules, reach: _Reach) -> None:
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


def _mark(theme: Theme, reach: _Reach) -> int:
    if reach.everywhere or len(reach.values) > _MOST_VALUES_TO_SEARCH:
        return theme.pages.update(stale=True) + theme.records.filter(pages=None).update(stale=True)
    marked = 0
    pages = _pages_labelled(theme, reach.labels) | _pages_holding(theme, reach.values) | _pages_cued(theme, reach.cues)
    for ids in _batches(pages):
        marked += Page.objects.filter(pk__in=ids).update(stale=True)
    if not reach.keys and not reach.renamed:
        return marked
    fields = Field.objects.filter(theme=theme)
    corrected = Correction.objects.filter(record__theme=theme, attribute__in=reach.keys).values("record")
    stated = Statement.objects.filter(record__theme=theme, attribute__in=reach.keys).values("record")
    having = Q(pk__in=fields.filter(attribute__in=reach.keys).values("record")) | Q(
        pk__in=fields.filter(attribute__in=reach.renamed, origin=Origin.SENTENCE).values("record")
    )
    # A correction may hide what its page gives. A statement may be all that a record has.
    marked += Page.objects.filter(record__in=theme.records.filter(having | Q(pk__in=corrected))).update(stale=True)
    return marked + theme.records.filter(Q(pk__in=corrected) | Q(pk__in=stated)).update(stale=True)


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, 500)), [])


def _pages_holding(theme: Theme, values: Iterable[str]) -> set[int]:
    wanted = [words for words in map(value_words, values) if words]
    if not wanted:
        return set()
    texts = Contents.objects.filter(page__theme=theme).values_list("page", "text").iterator(chunk_size=200)
    lowered = ((page, fold(text).lower()) for page, text in texts)
    return {page for page, text in lowered if any(all(word in text for word in words) for words in wanted)}


def _pages_cued(theme: Theme, cues: set[str]) -> set[int]:
    """Also those with earlier copies, which values may be kept from and whose text is not stored."""
    if not cues:
        return set()
    reach = CueReach(cues)
    rows = Contents.objects.filter(page__theme=theme, page__stale=False).values_list("page", "text", "terms")
    touched = [page for page, text, terms in rows.iterator(200) if reach.touches(text, vector_from_bytes(terms))]
    copied = theme.pages.annotate(copies=Count("snapshots")).filter(copies__gt=1, stale=False)
    return {*touched, *copied.values_list("pk", flat=True)}


def _pages_labelled(theme: Theme, names: Iterable[str]) -> set[int]:
    keys = set(filter(None, map(label_key, names)))
    if not keys:
        return set()
    japanese = [key for key in keys if not key.isascii()]
    by_word: dict[str, list[set[str]]] = {}
    for key in keys:
        by_word.setdefault(max(key.split(), key=len), []).append(set(key.split()))

    @cache
    def holds(label: str) -> bool:
        words = set(label.split())
        in_words = any(wanted <= words for word in words for wanted in by_word.get(word, ()))
        return in_words or (not label.isascii() and any(key in label for key in japanese))

    rows = Labels.objects.filter(page__theme=theme).values_list("page", "keys")
    return {page for page, labels in rows.iterator(2000) if any(map(holds, labels.split("\n")))}
