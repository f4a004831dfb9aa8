"""Puts near-synonyms into one attribute, and finds the head words that link labels never seen before."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from attrdict.weights import Usage
from extraction.labels.candidates import is_proper_name
from extraction.labels.dictionary import head_keys, label_key
from extraction.page.words import has_japanese, label_words, split_words
from extraction.values.kinds import Kind

MIN_HEAD_LABELS = 3
MIN_HEAD_SITES = 3
MAX_SHARED_PAGES = 0.15
# A page with a second place, such as its dinner's, often gives it the other name.
MAX_SHARED_PAGES_OF_PLACES = 0.25
# Never meeting is evidence if chance would have brought two labels together, or if each is on a good part of the pages.
MIN_EXPECTED_MEETINGS = 1.5
MIN_ALTERNATIVE_SHARE = 0.15
MOST_PAGES = 0.7
MIN_UNIT_SHARE = 0.2
_UNIT_REACH = 24
# These only say what kind the value is: "Release date" is no "Review date".
_BARE_HEADS = frozenset({"date", "day", "time", "日", "日時", "時間", "数"})


@dataclass(eq=False)
class Group:
    names: list[str]
    usage: Usage
    is_head: bool = False


def group_labels(usages: list[Usage], sources: dict[bool, int], *, by_site: bool) -> list[Group]:
    """Two names for one thing have values of one kind and words in common, and seldom share a page.

    `usages` come heaviest first. `sources` counts the sites, or else the pages, by whether they are Japanese.
    """
    groups: list[Group] = []
    for usage in usages:
        group = next((group for group in groups if _is_rewording(usage, group)), None)
        if group is None:
            groups.append(group := Group([], Usage()))
        group.names.append(usage.name)
        group.usage.absorb(usage)
    return _join_alternatives(groups, sources, by_site)


def head_groups(rare: list[Usage], groups: list[Group]) -> list[Group]:
    """Endings such as 締切 and "deadline" that close many different rare labels."""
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
        for key in head_keys(group.names[0])[1:]:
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
    """Whether few of the rarer one's pages have both."""
    return len(one.pages & other.pages) <= share * min(len(one.pages), len(other.pages))


def _is_rewording(usage: Usage, group: Group) -> bool:
    """Whether one has the other's words, and few more: "Total cooking time" and "Cooking time"."""
    if len(usage.pages & group.usage.pages) > MAX_SHARED_PAGES * len(usage.pages) or usage.kind != group.usage.kind:
        return False
    words = _stems(usage.name)
    for name in group.names[:3]:
        theirs = _stems(name)
        nested = words <= theirs or theirs <= words
        shared = len(words & theirs)
        if nested and shared * 2 >= len(words | theirs) and (shared > 1 or _head(usage.name) == _head(name)):
            return True
    return False


def _join_alternatives(groups: list[Group], sources: dict[bool, int], by_site: bool) -> list[Group]:
    """Joins groups that have something in common, and avoid one another more than chance would have it."""
    joined: list[Group] = []
    for group in groups:
        # Most texts are sections, and a page may lack any of them, so their avoiding one another says little.
        rivals = [] if group.usage.kind == Kind.TEXT else joined
        other = next((other for other in rivals if _is_alternative(group, other, sources, by_site)), None)
        if other is None:
            joined.append(group)
        else:
            other.names += group.names
            other.usage.absorb(group.usage)
    return joined


def _is_alternative(group: Group, other: Group, sources: dict[bool, int], by_site: bool) -> bool:
    name, theirs = group.names[0], other.names[0]
    # Labels in two languages never share a page, whatever they mean.
    if has_japanese(name) != has_japanese(theirs) or (kind := group.usage.kind) != other.usage.kind:
        return False
    if not seldom_meet(
        group.usage, other.usage, MAX_SHARED_PAGES_OF_PLACES if kind == Kind.PLACE else MAX_SHARED_PAGES
    ):
        return False
    counts = [len(each.usage.best_by_site if by_site else each.usage.pages) for each in (group, other)]
    total = sources[has_japanese(name)]
    is_telling = counts[0] * counts[1] >= MIN_EXPECTED_MEETINGS * total or min(counts) >= MIN_ALTERNATIVE_SHARE * total
    # The labels of one site's template never meet those of another's.
    if min(counts) < 2 or not is_telling:
        return False
    if kind == Kind.PLACE:
        # A page has few places, so one word or kanji in common is enough, or being on most pages between them.
        return bool(_parts(name) & _parts(theirs)) or sum(counts) >= MOST_PAGES * total
    if kind == Kind.QUANTITY and (_counts_in(group, other) or _counts_in(other, group)):
        return True
    return _head(name) == _head(theirs) and _head(name) not in _BARE_HEADS


def _counts_in(group: Group, other: Group) -> bool:
    """Whether the other's name is the unit of its values, as in "Yield: 4 servings"."""
    units, examples = _stems(other.names[0]), group.usage.examples
    named = sum(times for example, times in examples.items() if units <= _stems(example[:_UNIT_REACH]))
    return named >= max(2, MIN_UNIT_SHARE * examples.total())


@lru_cache(maxsize=10_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, label_words(text)))


def _stem(lemma: str) -> str:
    """The lemmas of "Serves" and "Servings" still differ by their endings."""
    return re.sub(r"(?<=[a-z]{4})(?:ing|ed|e)$", "", lemma)


@lru_cache(maxsize=10_000)
def _head(name: str) -> str:
    return _stem("".join(head_keys(name)[-1:]))


def _parts(name: str) -> set[str]:
    return {*_stems(name), *re.findall("[\u3400-\u9fff]", name)}
