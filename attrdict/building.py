"""Rebuilds a theme's learned attributes from its pages' stored candidates. What a person edited stays."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import filterfalse

from django.db import transaction

from attrdict.deadlines import find_deadlines
from attrdict.entries import entries_of
from attrdict.grouping import Group, group_of, group_usages, head_groups
from attrdict.likeness import Meaning
from attrdict.models import KEY_LENGTH, Attribute, Theme, lines
from attrdict.signals import dictionary_edited, dictionary_editing
from attrdict.templates import Templates
from attrdict.weights import Usage
from extraction.labels.candidates import Candidate
from extraction.labels.dictionary import Dictionary, Entry, head_keys, label_key
from extraction.learn.units import text_key
from extraction.page.words import has_japanese
from extraction.values.choices import choice_line
from extraction.values.kinds import UNDATED, Kind

# For each language, since a theme in two needs the names of both.
MAX_LEARNED = 300
# A head word such as "deadline" covers many labels, so it weighs less than a whole label that is as common.
HEAD_WORD_SHARE = 0.4
MAX_LABELS = 2500
SITES_TO_COUNT_BY_SITE = 4
_MERIT_OF_REPEATED_UNIT = 0.6
_MOST_KEPT_CHOICES = 30
_MEASURES = ["merit", "weight", "size_weight", "bold_weight", "page_count", "examples"]


def rebuild(theme: Theme, occurrences: Iterable[tuple[int, str, Candidate]], meaning: Meaning | None = None) -> None:
    """Learns the theme's attributes anew, in one transaction. `occurrences` are (page, site, candidate)."""
    usages: dict[tuple[str, bool], Usage] = defaultdict(Usage)
    sites: dict[str, set[int]] = defaultdict(set)
    for page, site, candidate in occurrences:
        usages[candidate.key, candidate.kind == Kind.DATE and not candidate.is_slot].add(page, site, candidate)
        sites[site].add(page)
    with transaction.atomic():
        dictionary_editing.send(Theme, theme=theme)
        _Builder(theme, list(usages.values()), {site: len(pages) for site, pages in sites.items()}, meaning).save()
        dictionary_edited.send(Theme, theme=theme)


def free_key(title: str, taken: Iterable[str]) -> str:
    """Returns a key made of the title, with a number after it if it is taken."""
    stem = "_".join(re.findall(r"\w+", title.lower()))[: KEY_LENGTH - 6] or "attribute"
    taken = set(taken)
    return next(key for key in (stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 3))) if key not in taken)


class _Builder:
    def __init__(self, theme: Theme, usages: list[Usage], sites: dict[str, int], meaning: Meaning | None) -> None:
        labels = [usage for usage in usages if not usage.slot]
        self.theme, self.by_site, self.vocabulary = theme, len(sites) >= SITES_TO_COUNT_BY_SITE, len(labels)
        self.sites, self.meaning, self.templates = sites, meaning, Templates(usages, sites)
        self.usages = sorted(usages, key=lambda usage: (bool(usage.slot), -self._weight(usage), usage.name, usage.slot))
        self.pages = _count_by_language(labels)
        self.attributes = list(theme.attributes.all())
        self.kept = [attribute for attribute in self.attributes if not attribute.belongs_to_learner]
        self.saved: dict[Group, Attribute] = {}
        self.kept_by_key = {attribute.key: attribute for attribute in self.kept}

    def save(self) -> None:
        curated = Dictionary(entries_of(self.kept))
        refused = {label_key(name) for attribute in self.kept for name in lines(attribute.refused_names)}
        holders = {usage: entry.key for usage in self.usages if (entry := _entry_for(usage, curated))}
        by_attribute: dict[str, Usage] = defaultdict(Usage)
        for usage, key in holders.items():
            by_attribute[key].absorb(usage)
        free = [each for each in self.usages if each not in holders and label_key(each.name) not in refused]
        free = [each for each in free if (self.templates.is_value if each.slot else self.templates.is_label)(each)]
        if any(entry.cues for entry in curated.entries):
            # Beside a curated dictionary, only labels that many sites use are learned.
            groups = filter(self._is_column, group_usages(list(filter(self._recurs, free))[:MAX_LABELS], self.meaning))
            found = [group for group in groups if self._source_count(group.usage) >= max(5, len(self.sites) // 15)]
        else:
            naming, named = self._naming(free, holders, by_attribute)
            found = [*named, *self._groups([each for each in free if each not in naming], by_attribute)]
        for attribute in self.kept:
            self._measure(attribute, by_attribute.get(attribute.key))
            _add_choices(attribute, by_attribute.get(attribute.key))
        Attribute.objects.bulk_update(self.kept, [*_MEASURES, "names", "default_names", "slots", "choices"])
        by_language: dict[bool, list[Group]] = defaultdict(list)
        for group in sorted(found, key=lambda group: -self._weight(group.usage) * _share(group)):
            if label_key(group.title) not in refused and not (group.is_head and curated.named(group.title)):
                by_language[has_japanese(group.title)].append(group)
        heaviest = [group for own in by_language.values() for group in own[:MAX_LEARNED]]
        self._save_learned(heaviest, self._deadlines(heaviest, curated, by_attribute))

    def _deadlines(self, groups: list[Group], curated: Dictionary, usages: dict[str, Usage]) -> list[Group]:
        """Returns the groups to mark as deadlines. Kept attributes compete too, so a cleared mark goes to no other."""
        if any(attribute.origin == Attribute.Origin.STARTER for attribute in self.kept):
            return []
        kept = {key: Group([usage.name], usage) for key, usage in usages.items()}
        found = find_deadlines([*kept.values(), *(group for group in groups if group.names)], self.pages)
        return found if all(kept.get(key) in found for key in curated.deadline_keys) else []

    def _naming(
        self, free: list[Usage], holders: dict[Usage, str], by_attribute: dict[str, Usage]
    ) -> tuple[list[Usage], list[Group]]:
        """Returns the free usages that name their sites' pages, and their group unless a kept attribute takes them."""
        naming = self.templates.naming([*free, *holders, *(each for each in self.usages if each.slot)])
        new, owners = [each for each in naming if each not in holders], {holders.get(each) for each in naming} - {None}
        chosen = next((each for each in self.kept if each.is_name), None)
        if chosen and chosen.key in owners:
            _add_usages(chosen, by_attribute[chosen.key], new)
            return new, []
        # A person has chosen another name, or undone this one.
        return ([], []) if chosen or owners or not new else (new, [replace(group_of(new), is_name=True)])

    def _groups(self, free: list[Usage], by_attribute: dict[str, Usage]) -> list[Group]:
        """Returns the new groups. A kept attribute takes in what would have joined it had nobody edited it."""
        common = [usage for usage in free if self._recurs(usage)]
        # A rare label may still word a common fact. But "Ingredients for the dip" is read by its head word.
        heads = {label_key(usage.name) for usage in common if not usage.slot}
        rare = (u for u in free if not self._recurs(u) and (u.slot or heads.isdisjoint(head_keys(u.name))))
        likely = list(filterfalse(self.templates.is_stray, [*common, *rare]))[:MAX_LABELS]
        kept = {usage: self.kept_by_key[key] for key, usage in by_attribute.items()}
        groups = []
        for group in group_usages([*kept, *likely], self.meaning, apart=len(kept)):
            if attribute := kept.get(group.members[0]):
                _add_usages(attribute, group.members[0], group.members[1:])
                self.saved[group] = attribute
            elif self._is_column(group):
                groups.append(group)
        grouped = {member for group in (*groups, *self.saved) for member in group.members}
        return groups + head_groups([u for u in free if not (u.slot or u in grouped or u.is_boilerplate)], groups)

    def _is_column(self, group: Group) -> bool:
        is_borne_out = group.names or len(group.slots) > 1 or self.templates.stands_alone(group.usage)
        return bool(is_borne_out) and self._recurs(group.usage) and not group.usage.is_boilerplate

    def _save_learned(self, groups: list[Group], deadlines: list[Group]) -> None:
        old = {attribute.key: attribute for attribute in self.attributes if attribute.belongs_to_learner}
        groups = sorted(groups, key=lambda group: -self._merit(group.usage))
        # An attribute keeps its key by a name or a slot; failing that, as after a redesign, by its title.
        former: dict[Group, Attribute] = {}
        for marks in (_names_and_slots, _title):
            keys = {mark: each.key for each in old.values() for mark in marks(each)}
            for group in (group for group in groups if group not in former):
                _describe(new := Attribute(), group)
                if key := next((keys[mark] for mark in marks(new) if keys.get(mark) in old), None):
                    former[group] = old.pop(key)
        taken, units = {each.key for each in self.attributes}, Counter[str]()
        for group in groups:
            attribute = former.get(group) or Attribute(
                theme=self.theme, key=free_key(group.title, taken), origin=Attribute.Origin.LEARNED
            )
            taken.add(attribute.key)
            _describe(attribute, group)
            self._measure(attribute, group.usage, _share(group))
            # A fourth price tells less than a first size.
            attribute.merit *= _MERIT_OF_REPEATED_UNIT ** units[group.usage.unit]
            units.update(filter(None, [group.usage.unit]))
            attribute.is_deadline = group in deadlines
            attribute.maybe_same = self.saved.get(group.maybe_same) if group.maybe_same else None
            attribute.save()
            self.saved[group] = attribute
        Attribute.objects.filter(pk__in=[attribute.pk for attribute in old.values()]).delete()

    def _recurs(self, usage: Usage) -> bool:
        """Whether it is on two sites, or on several pages of one."""
        return self._source_count(usage) >= 2 or len(usage.pages) >= 3

    def _source_count(self, usage: Usage) -> int:
        return len(usage.best_by_site if self.by_site else usage.pages)

    def _merit(self, usage: Usage) -> float:
        return usage.merit(sum(self.sites.values()), len(self.sites))

    def _weight(self, usage: Usage) -> float:
        return usage.weights(self.vocabulary, by_site=self.by_site)[0]

    def _measure(self, attribute: Attribute, usage: Usage | None, share: float = 1) -> None:
        weights = usage.weights(self.vocabulary, by_site=self.by_site) if usage else (0, 0, 0)
        attribute.weight, attribute.size_weight, attribute.bold_weight = (round(each * share, 3) for each in weights)
        attribute.merit = round(self._merit(usage) * share, 4) if usage else 0
        attribute.page_count = len(usage.pages) if usage else 0
        attribute.examples = [example for example in usage.examples if example][:3] if usage else []


def _entry_for(usage: Usage, curated: Dictionary) -> Entry | None:
    """Returns the curated entry that it belongs to. One that only ends in a name, as "Banquet venue", has none."""
    if usage.slot:
        return curated.by_slot.get(usage.slot)
    kinds = (Kind.DATE,) if usage.kind == Kind.DATE else UNDATED
    entry = curated.named(usage.name, kinds) or next(iter(curated.cued(usage.name, kinds)), None)
    is_any_kind = usage.kind != Kind.DATE or curated.is_claimed(usage.name) or not any(e.cues for e in curated.entries)
    return entry or (curated.named(usage.name) if is_any_kind else None)


def _add_usages(attribute: Attribute, own: Usage, usages: list[Usage]) -> None:
    """Gives a kept attribute more labels and slots, as names that no person gave."""
    for usage in usages:
        own.absorb(usage)
        for column in ["slots"] if usage.slot else ["names", "default_names"]:
            setattr(attribute, column, f"{getattr(attribute, column)}\n{usage.slot or usage.name}".strip())


def _add_choices(attribute: Attribute, usage: Usage | None) -> None:
    """Adds new values to a learned choice's plain list, lest "Not required" be read as "Required"."""
    listed = lines(attribute.choices)
    if usage and attribute.origin == Attribute.Origin.LEARNED and listed and not re.search(" / |: ", attribute.choices):
        known = set(map(text_key, listed))
        new = {text_key(text): choice_line(text) for text in usage.short_values if text_key(text) not in known}
        attribute.choices = "\n".join([*listed, *new.values()][: max(len(listed), _MOST_KEPT_CHOICES)])


def _names_and_slots(attribute: Attribute) -> list[tuple[str, bool]]:
    return [(label_key(name), attribute.kind == Kind.DATE) for name in lines(f"{attribute.names}\n{attribute.slots}")]


def _title(attribute: Attribute) -> list[tuple[str, bool]]:
    return [(attribute.title, attribute.kind == Kind.DATE)]


def _describe(attribute: Attribute, group: Group) -> None:
    choices = [] if group.is_name or group.is_head else group.usage.choices
    attribute.title, attribute.title_ja, attribute.is_name = group.title[:200], group.title_ja, group.is_name
    attribute.names = attribute.default_names = "\n".join(group.names)
    attribute.slots, attribute.choices = "\n".join(group.slots), "\n".join(map(choice_line, choices))
    attribute.kind = Kind.CHOICE if choices else group.usage.kind


def _count_by_language(usages: list[Usage]) -> dict[bool, int]:
    """How many pages have a Japanese label (True), and how many have none."""
    having: dict[bool, set[int]] = {False: set(), True: set()}
    for usage in usages:
        having[has_japanese(usage.name)].update(usage.pages)
    return {True: len(having[True]), False: len(having[False] - having[True])}


def _share(group: Group) -> float:
    return HEAD_WORD_SHARE if group.is_head else 1
