"""Rebuilds a theme's learned attributes from its pages' stored candidates. What a person edited stays."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction

from attrdict.deadlines import find_deadlines
from attrdict.entries import entries_of
from attrdict.grouping import Group, group_labels, head_groups
from attrdict.models import KEY_LENGTH, Attribute, Theme, lines
from attrdict.signals import dictionary_edited, dictionary_editing
from attrdict.weights import Usage
from extraction.labels.candidates import Candidate, is_proper_name
from extraction.labels.dictionary import Dictionary, label_key
from extraction.page.words import has_japanese
from extraction.values.kinds import Kind

# For each language, since a theme in two needs the names of both.
MAX_LEARNED = 300
# A head word such as "deadline" covers many labels, so it weighs less than a whole label that is as common.
HEAD_WORD_SHARE = 0.4
MAX_LABELS = 1500
MIN_LAYOUT = 0.4
SITES_TO_COUNT_BY_SITE = 4
_UNDATED = (Kind.TEXT, Kind.PLACE, Kind.QUANTITY)


def rebuild(theme: Theme, occurrences: Iterable[tuple[int, str, Candidate]]) -> None:
    """`occurrences` are (page, site, candidate). The new dictionary replaces the old in one transaction."""
    usages: dict[tuple[str, bool], Usage] = defaultdict(Usage)
    sites = set()
    for page, site, candidate in occurrences:
        usages[candidate.key, candidate.kind == Kind.DATE].add(page, site, candidate)
        sites.add(site)
    with transaction.atomic():
        dictionary_editing.send(Theme, theme=theme)
        _Builder(theme, list(usages.values()), len(sites)).save()
        dictionary_edited.send(Theme, theme=theme)


def free_key(title: str, taken: Iterable[str]) -> str:
    stem = "_".join(re.findall(r"\w+", title.lower()))[: KEY_LENGTH - 6] or "attribute"
    taken = set(taken)
    return next(key for key in (stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 3))) if key not in taken)


class _Builder:
    def __init__(self, theme: Theme, usages: list[Usage], sites: int) -> None:
        self.theme, self.by_site, self.vocabulary = theme, sites >= SITES_TO_COUNT_BY_SITE, len(usages)
        self.common = max(5, sites // 15)
        self.usages = sorted(usages, key=lambda usage: (-self._weight(usage), usage.name))
        self.pages = _count_by_language(usages, by_site=False)
        self.has_many_sites = sites > 1
        self.sources = _count_by_language(usages, by_site=self.has_many_sites)
        self.attributes = list(theme.attributes.all())
        self.kept = [attribute for attribute in self.attributes if not attribute.belongs_to_learner]

    def save(self) -> None:
        curated = Dictionary(entries_of(self.kept))
        refused = {label_key(name) for attribute in self.kept for name in lines(attribute.refused_names)}
        by_attribute: dict[str, Usage] = defaultdict(Usage)
        free = []
        for usage in self.usages:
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
            elif label_key(usage.name) not in refused and _may_name_attribute(usage):
                free.append(usage)
        for attribute in self.kept:
            self._measure(attribute, by_attribute.get(attribute.key))
        Attribute.objects.bulk_update(self.kept, ["weight", "size_weight", "bold_weight", "page_count", "examples"])
        has_cues = any(entry.cues for entry in curated.entries)
        groups = [
            group
            for group in self._groups(free, with_heads=not has_cues)
            if label_key(group.names[0]) not in refused and not (group.is_head and curated.named(group.names[0]))
        ]
        self._save_learned(groups, self._deadlines(groups, curated, by_attribute))

    def _deadlines(self, groups: list[Group], curated: Dictionary, usages: dict[str, Usage]) -> list[Group]:
        """Kept attributes compete too, so that no other takes the place of one whose mark a person cleared."""
        if any(attribute.origin == Attribute.Origin.STARTER for attribute in self.kept):
            return []
        kept = {key: Group([usage.name], usage) for key, usage in usages.items()}
        found = find_deadlines([*kept.values(), *groups], self.pages)
        return found if all(kept.get(key) in found for key in curated.deadline_keys) else []

    def _groups(self, free: list[Usage], *, with_heads: bool) -> list[Group]:
        recurring = [usage for usage in free if self._recurs(usage)][:MAX_LABELS]
        groups = group_labels(recurring, self.sources, by_site=self.has_many_sites)
        if with_heads:
            groups += head_groups([usage for usage in free if not self._recurs(usage)], groups)
        else:
            # Beside a curated dictionary, only labels that many sites use are learned.
            groups = [group for group in groups if self._source_count(group.usage) >= self.common]
        by_language: dict[bool, list[Group]] = defaultdict(list)
        for group in sorted(groups, key=lambda group: -self._weight(group.usage) * _share(group)):
            by_language[has_japanese(group.names[0])].append(group)
        return [group for heaviest in by_language.values() for group in heaviest[:MAX_LEARNED]]

    def _save_learned(self, groups: list[Group], deadlines: list[Group]) -> None:
        old = {attribute.key: attribute for attribute in self.attributes if attribute.belongs_to_learner}
        key_by_name = {(label_key(name), a.kind == Kind.DATE): a.key for a in old.values() for name in lines(a.names)}
        taken = {attribute.key for attribute in self.attributes}
        for group in groups:
            keys = (key_by_name.get((label_key(name), group.usage.kind == Kind.DATE)) for name in group.names)
            attribute = old.pop(next((key for key in keys if key in old), ""), None)
            if attribute is None:
                attribute = Attribute(
                    theme=self.theme, key=free_key(group.names[0], taken), origin=Attribute.Origin.LEARNED
                )
                taken.add(attribute.key)
            attribute.title, attribute.names, attribute.kind = group.names[0], "\n".join(group.names), group.usage.kind
            attribute.default_names, attribute.is_deadline = attribute.names, group in deadlines
            self._measure(attribute, group.usage, _share(group))
            attribute.save()
        Attribute.objects.filter(pk__in=[attribute.pk for attribute in old.values()]).delete()

    def _recurs(self, usage: Usage) -> bool:
        """On two sites, or on several pages of one."""
        return self._source_count(usage) >= 2 or len(usage.pages) >= 3

    def _source_count(self, usage: Usage) -> int:
        return len(usage.best_by_site if self.by_site else usage.pages)

    def _weight(self, usage: Usage) -> float:
        return usage.weights(self.vocabulary, by_site=self.by_site)[0]

    def _measure(self, attribute: Attribute, usage: Usage | None, share: float = 1) -> None:
        weights = usage.weights(self.vocabulary, by_site=self.by_site) if usage else (0, 0, 0)
        attribute.weight, attribute.size_weight, attribute.bold_weight = (
            round(weight * share, 3) for weight in weights
        )
        attribute.page_count = len(usage.pages) if usage else 0
        attribute.examples = [example for example in usage.examples if example][:3] if usage else []


def _may_name_attribute(usage: Usage) -> bool:
    return usage.mean("layout") >= MIN_LAYOUT and not usage.is_boilerplate and not is_proper_name(usage.name)


def _count_by_language(usages: list[Usage], *, by_site: bool) -> dict[bool, int]:
    """How many sites or pages have a Japanese label (True), and how many have none."""
    having: dict[bool, set[str | int]] = {False: set(), True: set()}
    for usage in usages:
        having[has_japanese(usage.name)].update(usage.best_by_site if by_site else usage.pages)
    return {True: len(having[True]), False: len(having[False] - having[True])}


def _share(group: Group) -> float:
    return HEAD_WORD_SHARE if group.is_head else 1


def _kinds_like(usage: Usage) -> tuple[Kind, ...]:
    return (Kind.DATE,) if usage.kind == Kind.DATE else _UNDATED
