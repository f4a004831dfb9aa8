"""Rebuilds a theme's learned attributes from its pages' stored candidates. What a person edited stays."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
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
from extraction.labels.candidates import NAME_KEY, Candidate
from extraction.labels.dictionary import Dictionary, head_keys, label_key
from extraction.page.words import has_japanese
from extraction.values.choices import choice_line
from extraction.values.kinds import Kind

# For each language, since a theme in two needs the names of both.
MAX_LEARNED = 300
# A head word such as "deadline" covers many labels, so it weighs less than a whole label that is as common.
HEAD_WORD_SHARE = 0.4
MAX_LABELS = 2500
SITES_TO_COUNT_BY_SITE = 4
_FOR_SAME_UNIT = 0.6
_MEASURES = ["merit", "weight", "size_weight", "bold_weight", "page_count", "examples"]
_UNDATED = (Kind.TEXT, Kind.PLACE, Kind.QUANTITY, Kind.CHOICE)


def rebuild(theme: Theme, occurrences: Iterable[tuple[int, str, Candidate]], meaning: Meaning | None = None) -> None:
    """`occurrences` are (page, site, candidate). The new dictionary replaces the old in one transaction."""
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

    def save(self) -> None:
        curated = Dictionary(entries_of(self.kept))
        refused = {label_key(name) for attribute in self.kept for name in lines(attribute.refused_names)}
        by_attribute: dict[str, Usage] = defaultdict(Usage)
        free = []
        for usage in self.usages:
            if usage.slot:
                if entry := curated.by_slot.get(usage.slot):
                    by_attribute[entry.key].absorb(usage)
                elif usage.slot != NAME_KEY and self.templates.is_value(usage):
                    free.append(usage)
                continue
            # A label that only ends in a curated name, such as "Banquet venue", may still be learned by itself.
            kinds = _kinds_like(usage)
            entry = curated.named(usage.name, kinds) or next(iter(curated.cued(usage.name, kinds)), None)
            entry = entry or (
                curated.named(usage.name)
                if usage.kind != Kind.DATE or curated.is_claimed(usage.name) or not any(e.cues for e in curated.entries)
                else None
            )
            if entry:
                by_attribute[entry.key].absorb(usage)
            elif label_key(usage.name) not in refused and self.templates.is_label(usage):
                free.append(usage)
        for attribute in self.kept:
            self._measure(attribute, by_attribute.get(attribute.key))
        Attribute.objects.bulk_update(self.kept, _MEASURES)
        has_cues = any(entry.cues for entry in curated.entries)
        groups = [
            group
            for group in self._groups(free, curated.by_slot, with_heads=not has_cues)
            if label_key(group.title) not in refused and not (group.is_head and curated.named(group.title))
        ]
        self._save_learned(groups, self._deadlines(groups, curated, by_attribute))

    def _deadlines(self, groups: list[Group], curated: Dictionary, usages: dict[str, Usage]) -> list[Group]:
        """Kept attributes compete too, so that no other takes the place of one whose mark a person cleared."""
        if any(attribute.origin == Attribute.Origin.STARTER for attribute in self.kept):
            return []
        kept = {key: Group([usage.name], usage) for key, usage in usages.items()}
        found = find_deadlines([*kept.values(), *(group for group in groups if group.names)], self.pages)
        return found if all(kept.get(key) in found for key in curated.deadline_keys) else []

    def _groups(self, free: list[Usage], taken: Container[str], *, with_heads: bool) -> list[Group]:
        naming = self.templates.naming([*free, *(each for each in self.usages if each.slot and each.slot not in taken)])
        # A rare label may still word a common fact.
        joining = [usage for usage in free if usage not in naming and (with_heads or self._recurs(usage))]
        common = [usage for usage in joining if self._recurs(usage)]
        # "Ingredients for the dip" is read by its head word, with no name of its own.
        heads = {label_key(usage.name) for usage in common if not usage.slot}
        rare = (u for u in joining if not self._recurs(u) and (u.slot or heads.isdisjoint(head_keys(u.name))))
        likely = list(filterfalse(self.templates.is_stray, [*common, *rare]))
        groups = list(filter(self._is_column, group_usages(likely[:MAX_LABELS], self.meaning)))
        if with_heads:
            grouped = {name for group in groups for name in group.names}
            groups += head_groups([u for u in joining if not (u.slot or u.name in grouped or u.is_boilerplate)], groups)
        else:
            # Beside a curated dictionary, only labels that many sites use are learned.
            groups = [group for group in groups if self._source_count(group.usage) >= max(5, len(self.sites) // 15)]
        by_language: dict[bool, list[Group]] = defaultdict(list)
        for group in sorted(groups, key=lambda group: -self._weight(group.usage) * _share(group)):
            by_language[has_japanese(group.title)].append(group)
        has_name = any(each.is_name for each in self.kept)
        named = [replace(group_of(naming), is_name=True)] if naming and not has_name else []
        return [*named, *(group for heaviest in by_language.values() for group in heaviest[:MAX_LEARNED])]

    def _is_column(self, group: Group) -> bool:
        is_borne_out = group.names or len(group.slots) > 1 or self.templates.stands_alone(group.usage)
        return bool(is_borne_out) and self._recurs(group.usage) and not group.usage.is_boilerplate

    def _save_learned(self, groups: list[Group], deadlines: list[Group]) -> None:
        old = {attribute.key: attribute for attribute in self.attributes if attribute.belongs_to_learner}
        key_by_name = {
            (label_key(name), each.kind == Kind.DATE): each.key
            for each in old.values()
            for name in (*lines(each.names), *lines(each.slots))
        }
        taken, units, saved = {each.key for each in self.attributes}, Counter[str](), dict[Group | None, Attribute]()
        for group in sorted(groups, key=lambda group: -self._merit(group.usage)):
            is_date = group.usage.kind == Kind.DATE
            keys = (key_by_name.get((label_key(name), is_date)) for name in (*group.names, *group.slots))
            attribute = old.pop(next((key for key in keys if key in old), ""), None) or Attribute(
                theme=self.theme, key=free_key(group.title, taken), origin=Attribute.Origin.LEARNED
            )
            taken.add(attribute.key)
            _describe(attribute, group)
            self._measure(attribute, group.usage, _share(group))
            # A fourth price tells less than a first size.
            attribute.merit *= _FOR_SAME_UNIT ** units[group.usage.unit]
            units.update(filter(None, [group.usage.unit]))
            attribute.is_deadline, attribute.maybe_same = group in deadlines, saved.get(group.maybe_same)
            attribute.save()
            saved[group] = attribute
        Attribute.objects.filter(pk__in=[attribute.pk for attribute in old.values()]).delete()

    def _recurs(self, usage: Usage) -> bool:
        """On two sites, or on several pages of one."""
        return self._source_count(usage) >= 2 or len(usage.pages) >= 3

    def _source_count(self, usage: Usage) -> int:
        return len(usage.best_by_site if self.by_site else usage.pages)

    def _merit(self, usage: Usage) -> float:
        return usage.merit(sum(self.sites.values()), len(self.sites))

    def _weight(self, usage: Usage) -> float:
        return usage.weights(self.vocabulary, by_site=self.by_site)[0]

    def _measure(self, attribute: Attribute, usage: Usage | None, share: float = 1) -> None:
        weights = usage.weights(self.vocabulary, by_site=self.by_site) if usage else (0, 0, 0)
        attribute.weight, attribute.size_weight, attribute.bold_weight = (
            round(weight * share, 3) for weight in weights
        )
        attribute.merit = round(self._merit(usage) * share, 4) if usage else 0
        attribute.page_count = len(usage.pages) if usage else 0
        attribute.examples = [example for example in usage.examples if example][:3] if usage else []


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


def _kinds_like(usage: Usage) -> tuple[Kind, ...]:
    return (Kind.DATE,) if usage.kind == Kind.DATE else _UNDATED
