"""Puts near-synonyms into one attribute, and finds the head words that link labels never seen before."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from attrdict.likeness import Meaning, are_contrasted, likeness
from attrdict.weights import Usage
from extraction.labels.candidates import is_proper_name
from extraction.labels.dictionary import head_keys, label_key
from extraction.page.words import split_words
from extraction.values.kinds import Kind

MIN_HEAD_LABELS = 3
MIN_HEAD_SITES = 3
MAX_SHARED_PAGES = 0.15
_UNSURE = 0.75
_UNLABELLED = {
    Kind.TEXT: ("Detail", "項目"),
    Kind.DATE: ("Date", "日付"),
    Kind.PLACE: ("Place", "場所"),
    Kind.QUANTITY: ("Amount", "数量"),
}


@dataclass(eq=False)
class Group:
    names: list[str]
    usage: Usage
    is_head: bool = False
    members: list[Usage] = field(default_factory=list)
    caption: str = ""
    """The words that a site always has before one of its slots."""
    is_name: bool = False
    slots: list[str] = field(default_factory=list)
    maybe_same: "Group | None" = None

    @property
    def title(self) -> str:
        """Its commonest label; with none, a word for its kind."""
        return next(iter(self.names), self.caption) or _UNLABELLED[self.usage.kind][0]

    @property
    def title_ja(self) -> str:
        return "" if self.names or self.caption else _UNLABELLED[self.usage.kind][1]


def group_usages(usages: list[Usage], meaning: Meaning | None, *, apart: int = 0) -> list[Group]:
    """Joins the likest labels and slots first, while no page has two of a group.

    `usages` come heaviest first, but for the first `apart`, which never join one another.
    """
    if not usages:
        return []
    scores = likeness(usages, meaning)
    members, joined = [[number] for number in range(len(usages))], list(usages)
    leader, unsure = list(range(len(usages))), dict[int, int]()
    pairs = np.argwhere(np.triu(scores, 1) >= _UNSURE)
    for first, second in pairs[np.argsort(-scores[tuple(pairs.T)], kind="stable")].tolist():
        one, other = sorted((leader[first], leader[second]))
        is_one_kind = (usages[one].kind == Kind.DATE) == (usages[other].kind == Kind.DATE)
        if one == other or other < apart or not is_one_kind or not seldom_meet(joined[one], joined[other]):
            continue
        # The mean keeps a chain of neighbours from joining unlike ends.
        is_sure = scores[first, second] >= 1 and not are_contrasted(usages[first], usages[second])
        if is_sure and scores[np.ix_(members[one], members[other])].mean() >= _UNSURE:
            for number in members[other]:
                leader[number] = one
            members[one], members[other] = members[one] + members[other], []
            joined[one] = group_of([joined[one], joined[other]]).usage
        else:
            unsure.setdefault(second, first)
    groups = {number: group_of([usages[each] for each in sorted(own)]) for number, own in enumerate(members) if own}
    for second, first in unsure.items():
        lighter, heavier = groups[max(leader[first], leader[second])], groups[min(leader[first], leader[second])]
        if lighter is not heavier and seldom_meet(lighter.usage, heavier.usage):
            lighter.maybe_same = lighter.maybe_same or heavier
    return list(groups.values())


def group_of(usages: list[Usage]) -> Group:
    group = Group([usage.name for usage in usages if not usage.slot], Usage(), slots=[u.slot for u in usages if u.slot])
    for usage in usages:
        group.members.append(usage)
        group.caption = group.caption or usage.name
        group.usage.absorb(usage)
    return group


def head_groups(rare: list[Usage], groups: list[Group]) -> list[Group]:
    """Returns a group for each ending, such as 締切 or "deadline", that many different rare labels have."""
    known = {(label_key(name), group.usage.kind == Kind.DATE) for group in groups for name in group.names}
    ending_in: dict[tuple[str, bool], list[Usage]] = defaultdict(list)
    for usage in rare:
        keys = [(key, usage.kind == Kind.DATE) for key in head_keys(usage.name)]
        if keys and not known.intersection(keys):
            # One kanji, such as 日 or 法, says too little.
            ending_in[next((key for key in reversed(keys) if len(key[0]) > 1), keys[0])].append(usage)
    # Labels that are attributes already vouch for their ending too: 応募資格 and 参加資格 for a rare 受験資格.
    vouching: dict[tuple[str, bool], list[Usage]] = defaultdict(list)
    for group in groups:
        for key in head_keys(group.title)[1:]:
            vouching[key, group.usage.kind == Kind.DATE].append(group.usage)
    heads = []
    for slot, members in ending_in.items():
        witnesses = members + vouching[slot]
        sites = {site for witness in witnesses for site in witness.best_by_site}
        if len(witnesses) < MIN_HEAD_LABELS or len(sites) < MIN_HEAD_SITES:
            continue
        name = next(filter(None, (_wording(slot[0], witness.name) for witness in witnesses)), None)
        if name and not is_proper_name(name):
            heads.append(Group([name], Usage(), is_head=True))
            for member in members:
                heads[-1].usage.absorb(member)
    return heads


def _wording(key: str, label: str) -> str | None:
    """Returns the shortest run of the label's words that has the key."""
    words = list(split_words(label))
    texts = (
        label[first.start : last.end]
        for first in words
        for last in words
        # The "Don" of "Don't" is no word.
        if first.start < last.end and first.part == "noun" and not label.startswith("'t", last.end)
    )
    text = min((text for text in texts if label_key(text) == key), key=len, default=None)
    return text and text.capitalize()


def seldom_meet(one: Usage, other: Usage, share: float = MAX_SHARED_PAGES) -> bool:
    """Whether few of the rarer one's pages have both, with different values."""
    shared = one.pages & other.pages
    values = (sorted((one.by_page.get(page, ""), other.by_page.get(page, "")), key=len) for page in shared)
    repeated = sum(len(short) > 3 and short in long for short, long in values) if one.slot or other.slot else 0
    return len(shared) - repeated <= share * min(len(one.pages), len(other.pages))
