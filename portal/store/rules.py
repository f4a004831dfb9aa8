"""Publishes what a theme's pages are read with, and marks the pages that a change touches."""

import json
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any

from django.db import transaction

from attrdict.entries import entries_of
from attrdict.models import Theme
from extraction.labels.dictionary import Dictionary, Entry, Role, entry_from_json, label_key
from portal.store.models import Candidate, Field, Page, Record, ThemeCounter, ThemeRules


@dataclass(frozen=True)
class Rules:
    version: uuid.UUID
    dictionary: Dictionary
    packed: str
    """For the worker processes."""
    aliases: dict[str, str]


def published(theme: Theme) -> Rules:
    version = ThemeRules.objects.filter(theme=theme).values_list("version", flat=True).first()
    return _load(theme.pk, version or ThemeRules.objects.get_or_create(theme=theme)[0].version)


def lock(theme: Theme) -> ThemeCounter:
    """Take the theme's write lock for the rest of the transaction."""
    return ThemeCounter.objects.select_for_update().get_or_create(theme=theme)[0]


def publish_dictionary(theme: Theme) -> int:
    """Returns how many pages and records must be worked out again."""
    lock(theme)
    stored = ThemeRules.objects.only("entries").get_or_create(theme=theme)[0]
    old, new = list(map(entry_from_json, stored.entries)), entries_of(theme.attributes.all())
    if old == new:
        return 0
    ThemeRules.objects.filter(theme=theme).update(entries=[asdict(entry) for entry in new], version=uuid.uuid4())
    return _mark_touched(theme, old, new)


@transaction.atomic
def publish_finder(theme: Theme, **finder: Any) -> None:
    """Put a learner or grown values to use. They may find something on any page."""
    lock(theme)
    published(theme)
    if ThemeRules.objects.filter(theme=theme).values(*finder).get() != json.loads(json.dumps(finder)):
        ThemeRules.objects.filter(theme=theme).update(version=uuid.uuid4(), **finder)
        theme.pages.update(stale=True)


@lru_cache(maxsize=16)
def _load(theme_id: int, version: uuid.UUID) -> Rules:
    stored = ThemeRules.objects.defer("anchors").get(theme=theme_id)
    entries = list(map(entry_from_json, stored.entries))
    aliases = {alias: entry.key for entry in entries for alias in entry.aliases}
    packed = json.dumps([stored.entries, stored.learner, stored.grown])
    return Rules(stored.version, Dictionary(entries), packed, aliases)


def _mark_touched(theme: Theme, old: list[Entry], new: list[Entry]) -> int:
    if _cue_rules(old) != _cue_rules(new):
        return theme.pages.update(stale=True)
    before, after = ({entry.key: entry for entry in entries} for entries in (old, new))
    names: set[str] = set()
    keys = []
    for key in before.keys() | after.keys():
        was, now = before.get(key, Entry("")), after.get(key, Entry(""))
        if replace(was, names=(), refused=()) != replace(now, names=(), refused=()):
            names |= {*was.names, *now.names}
            keys.append(key)
        else:
            names |= {*was.names} ^ {*now.names}
    marked = 0
    labels = iter(_labels_holding(theme, names))
    while batch := list(islice(labels, 500)):
        pages = Candidate.objects.filter(theme=theme, key__in=batch).values("page")
        marked += Page.objects.filter(pk__in=pages).update(stale=True)
    having = Field.objects.filter(theme=theme, attribute__in=keys).values("record")
    marked += Page.objects.filter(record__in=having).update(stale=True)
    # Records with no page, or with a correction under a key that came back, have nothing to be read again.
    unread = Record.objects.filter(theme=theme, corrections__attribute__in=keys) | Record.objects.filter(
        pk__in=having, pages=None
    )
    return marked + Record.objects.filter(pk__in=unread.values("pk")).update(stale=True)


def _cue_rules(entries: list[Entry]) -> list[Entry]:
    """What can match a page that has none of the entry's names."""
    ruling = (entry for entry in entries if entry.cues or entry.sentence_cues or entry.role != Role.ANY)
    return [
        replace(entry, names=entry.names if entry.role == Role.TITLE else (), refused=(), aliases=())
        for entry in ruling
    ]


def _labels_holding(theme: Theme, names: Iterable[str]) -> list[str]:
    keys = set(filter(None, map(label_key, names)))
    if not keys:
        return []
    japanese = [key for key in keys if not key.isascii()]
    by_word: dict[str, list[set[str]]] = {}
    for key in keys:
        by_word.setdefault(max(key.split(), key=len), []).append(set(key.split()))

    def holds(label: str) -> bool:
        words = set(label.split())
        in_words = any(wanted <= words for word in words for wanted in by_word.get(word, ()))
        return in_words or (not label.isascii() and any(key in label for key in japanese))

    return list(filter(holds, Candidate.objects.filter(theme=theme).values_list("key", flat=True).distinct()))
