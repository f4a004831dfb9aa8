"""Puts near-synonyms into one attribute, and finds the head words that link labels never seen before."""

from collections import defaultdict
from dataclasses import dataclass

from attrdict.weights import Usage
from extraction.labels.dictionary import head_keys, label_key
from extraction.page.words import label_words, split_words
from extraction.values.kinds import Kind

MIN_HEAD_LABELS = 3
MIN_HEAD_SITES = 3


@dataclass
class Group:
    names: list[str]
    usage: Usage
    is_head: bool = False


def group_labels(usages: list[Usage]) -> list[Group]:
    """`usages` come heaviest first. Two names for one thing share words, and seldom share a page."""
    groups: list[Group] = []
    for usage in usages:
        group = next((group for group in groups if _is_synonym(usage, group)), None)
        if group is None:
            groups.append(group := Group([], Usage()))
        group.names.append(usage.name)
        group.usage.absorb(usage)
    return groups


def head_groups(rare: list[Usage], groups: list[Group]) -> list[Group]:
    """Endings such as 締切 and "deadline" that close many different rare labels."""
    known = {(label_key(name), group.usage.kind == Kind.DATE) for group in groups for name in group.names}
    ending_in: dict[tuple[str, bool], list[Usage]] = defaultdict(list)
    for usage in rare:
        keys = [(key, usage.kind == Kind.DATE) for key in head_keys(usage.name)]
        if keys and not known.intersection(keys):
            # One kanji, such as 日 or 法, says too little.
            ending_in[next((key for key in reversed(keys) if len(key[0]) > 1), keys[0])].append(usage)
    heads = []
    for (key, _), members in ending_in.items():
        usage = Usage()
        for member in members:
            usage.absorb(member)
        name = next(filter(None, (_wording(key, member.name) for member in members)), None)
        if name and len(members) >= MIN_HEAD_LABELS and len(usage.best_by_site) >= MIN_HEAD_SITES:
            heads.append(Group([name], usage, is_head=True))
    return heads


def _wording(key: str, label: str) -> str | None:
    words = list(split_words(label))
    texts = (
        label[first.start : last.end]
        for first in words
        for last in words
        if first.start < last.end and first.part == "noun"
    )
    text = min((text for text in texts if label_key(text) == key), key=len, default=None)
    return text and text.capitalize()


def _is_synonym(usage: Usage, group: Group) -> bool:
    if usage.kind != group.usage.kind or len(usage.pages & group.usage.pages) > 0.15 * len(usage.pages):
        return False
    words, head = set(label_words(usage.name)), head_keys(usage.name)[-1:]
    for name in group.names[:3]:
        theirs = set(label_words(name))
        nested = words <= theirs or theirs <= words
        shared = len(words & theirs)
        if nested and shared * 2 >= len(words | theirs) and (shared > 1 or head == head_keys(name)[-1:]):
            return True
    return False
