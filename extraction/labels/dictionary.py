"""A theme's attributes, as the finders use them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any

from extraction.labels.cues import Cue, spelled, stem_patterns
from extraction.labels.scorer import Scorers, cue_mark
from extraction.page.phrases import without_asides
from extraction.page.words import fold, has_japanese, label_words, split_words
from extraction.values.choices import Choice
from extraction.values.kinds import Kind, Value

_QUALIFIER = re.compile(r"\([^\x00-\x7f]{2,5}\)")
_CONJUNCTION = re.compile(r"(?i) and | ?[&/・、] ?|および|及び|(?<=[^ぁ-ん])と(?=[^ぁ-ん])")


class Role(StrEnum):
    ANY = "any"
    """Every labelled value is kept."""
    MAIN = "main"
    """One value a round."""
    HEADLINE = "headline"
    """One value, which may stand unlabelled in the banner. Other dates take their year from it."""
    SIDE = "side"
    """Dates or places that are not the main ones, such as those under "Posters". It wins where its cues match."""
    LIST = "list"
    """A list, which a sentence may introduce."""
    SINGLE = "single"
    """One amount or choice: that which the page's mentions support best."""
    LOWEST = "lowest"
    """One amount: the lowest that the page mentions."""
    TITLE = "title"
    """Words about the kind of page, which are left out of a record's name."""


@dataclass(frozen=True)
class Entry:
    key: str
    kind: Kind = Kind.TEXT
    role: Role = Role.ANY
    names: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    sentence_cues: tuple[str, ...] = ()
    link_cues: tuple[str, ...] = ()
    """Words of the links that lead to this attribute."""
    slots: tuple[str, ...] = ()
    """Where sites' templates hold its value with no label."""
    aliases: tuple[str, ...] = ()
    """Keys of the attributes that were merged into it."""
    is_deadline: bool = False
    """A record is open until its last such date."""
    refused: tuple[str, ...] = ()
    """Names that a person took away, which no cue or head word may bring back."""
    enabled: bool = True
    """A disabled entry still matches its labels, so that they do not go to another attribute."""
    claimed: tuple[str, ...] = ()
    """Those of its names that a person gave. They win over the default names and the cues of other entries."""
    model: str = ""
    """The name of the trained weights that score its values."""
    stage: int | None = None
    """Its place in the usual order of a page's dates."""
    longest_days: int | None = None
    """The most days that a range may last."""
    within_days: int | None = None
    """The most days between it and the headline date."""
    choices: tuple[str, ...] = ()
    """The lines that list its values, if it is a choice, or the qualifiers of its amounts."""
    is_name: bool = False
    """Its text names a record, in place of the name that was found."""
    is_chosen_name: bool = False
    """A person, and not the learner, said so."""
    name_words: tuple[str, ...] = ()
    """Words that end the proper names which are its values, such as "Society"."""
    counted_from: str = ""
    days_before: int | None = None
    """Where nothing gives its date, that is so many days before the date of the attribute `counted_from`."""
    excused_by: str = ""
    """KEY=VALUE: a record with that choice is not expected to have this attribute."""

    def __hash__(self) -> int:
        # Hashing every name and cue would be slow, and entries are keys in the loop over a page's dates.
        return hash(self.key)

    @property
    def is_weighed(self) -> bool:
        """Whether its one value is chosen by weighing all that the page says of it."""
        return self.role in (Role.SINGLE, Role.LOWEST) and self.kind in (Kind.QUANTITY, Kind.CHOICE)

    @property
    def is_read_in_sentences(self) -> bool:
        """Whether it takes the first likely amount or proper name of running text."""
        if self.is_weighed or self.role == Role.TITLE:
            return False
        return bool(self.sentence_cues if self.kind == Kind.QUANTITY else self.kind == Kind.TEXT and self.name_words)

    @property
    def is_leading(self) -> bool:
        """Whether it is one of the attributes that a record is about, which have one value a round."""
        return self.role in (Role.MAIN, Role.HEADLINE)


def entry_from_json(data: dict[str, Any]) -> Entry:
    plain: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in data.items()}
    plain.update(kind=Kind(data["kind"]), role=Role(data["role"]))
    return Entry(**plain)


@lru_cache(maxsize=20_000)
def label_key(text: str) -> str:
    """The same for a label's spellings, and for "Deadline for papers" and "Paper deadline"."""
    words = label_words(without_asides(fold(text)))
    return "".join(words) if has_japanese(text) else " ".join(sorted(words))


@lru_cache(maxsize=20_000)
def head_keys(text: str) -> list[str]:
    """Keys of ever shorter endings of a label: 原稿提出締切, 提出締切, 締切."""
    text = re.sub(r"(?i) (?:of|for|to|on|at|in) .*|について$|のお知らせ$", "", without_asides(fold(text)))
    words = label_words(text)
    endings = (words[start:] for start in range(len(words)))
    return ["".join(ending) if has_japanese(text) else " ".join(sorted(ending)) for ending in endings]


class _Cues:
    """Cues in order of precedence, indexed by a word or a run of letters that each needs."""

    def __init__(self, sources: Iterable[tuple[Entry, str]]) -> None:
        self._cues = [(entry, Cue(source)) for entry, source in sources]
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_initial: dict[Kind, dict[str, list[tuple[str, int]]]] = {kind: defaultdict(list) for kind in Kind}
        for number, (entry, cue) in enumerate(self._cues):
            words, runs = cue.index_terms
            for word in words:
                self._by_word[word].append(number)
            for letters in runs:
                self._by_initial[entry.kind][letters[:1]].append((letters, number))

    def holding(self, text: str, kinds: Collection[Kind], page: str) -> Iterator[Entry]:
        """The entry of each cue of those kinds that holds in the text."""
        words, lowered = self._by_word.keys() & spelled(text).split(), text.lower()
        numbers = {number for word in words for number in self._by_word[word]}
        for runs in filter(None, map(self._by_initial.get, kinds)):
            initials = runs.keys() & {"", *lowered}
            numbers |= {number for initial in initials for letters, number in runs[initial] if letters in lowered}
        for number in sorted(numbers):
            entry, cue = self._cues[number]
            if entry.kind in kinds and cue.holds(text, page):
                yield entry


def _by_name(entries: list[Entry], names_of: Callable[[Entry], Iterable[str]]) -> dict[str, list[Entry]]:
    """The entries that have each name, by the name's key."""
    found = defaultdict(list)
    for entry in entries:
        for key in dict.fromkeys(filter(None, map(label_key, names_of(entry)))):
            found[key].append(entry)
    return found


class Dictionary:
    """Entries in order of precedence."""

    def __init__(self, entries: Iterable[Entry], scorers: Scorers | None = None) -> None:
        self.entries, self.scorers = list(entries), scorers
        self.by_key = {entry.key: entry for entry in self.entries}
        self._claimed = _by_name(self.entries, lambda entry: entry.claimed)
        self._named = _by_name(self.entries, lambda entry: entry.names) | self._claimed
        self._refused = {(entry.key, label_key(name)) for entry in self.entries for name in entry.refused}
        self._cues = _Cues((entry, cue) for entry in self.entries for cue in entry.cues)
        unweighed = [entry for entry in self.entries if not entry.is_weighed]
        self._sentence_cues = _Cues((entry, cue) for entry in unweighed for cue in entry.sentence_cues)
        self._by_role = {role: [each for each in self.entries if each.role == role and each.enabled] for role in Role}

    def with_role(self, role: Role, kind: Kind | None = None) -> list[Entry]:
        return [entry for entry in self._by_role[role] if kind in (None, entry.kind)]

    @cached_property
    def deadline_keys(self) -> list[str]:
        return [entry.key for entry in self.entries if entry.is_deadline and entry.enabled and entry.kind == Kind.DATE]

    @cached_property
    def leading_keys(self) -> list[str]:
        """The attributes that a record is about: those with the main or the headline role."""
        return [entry.key for entry in self.entries if entry.is_leading and entry.enabled]

    @cached_property
    def by_slot(self) -> dict[str, Entry]:
        return {slot: entry for entry in reversed(self.entries) for slot in entry.slots}

    @cached_property
    def name_key(self) -> str:
        """The attribute that names the records, or "" if none does."""
        return next((entry.key for entry in self.entries if entry.is_name and entry.enabled), "")

    @cached_property
    def aliases(self) -> dict[str, str]:
        """For each merged key, the key that it goes on as."""
        return {alias: entry.key for entry in self.entries for alias in entry.aliases}

    @cached_property
    def derivations(self) -> dict[str, tuple[str, int]]:
        """For each date that is counted back from another, that one's key and the days."""
        return {
            entry.key: (self.aliases.get(entry.counted_from, entry.counted_from), entry.days_before)
            for entry in self.entries
            if entry.days_before is not None and entry.enabled and entry.kind == Kind.DATE
        }

    def excused(self, values: Iterable[tuple[str, Value | None]]) -> set[str]:
        """The attributes that a record is not expected to have, given each of its fields' key and value."""
        chosen = {f"{key}={value.name}" for key, value in values if isinstance(value, Choice)}
        return {entry.key for entry in self.entries if entry.excused_by in chosen}

    def holders(self, name: str) -> list[Entry]:
        """The entries that a name leads to."""
        return self._named.get(label_key(name), [])

    def is_claimed(self, name: str) -> bool:
        return bool(self._claimed) and label_key(name) in self._claimed

    @cached_property
    def without_sides(self) -> "Dictionary":
        return Dictionary((entry for entry in self.entries if entry.role != Role.SIDE), self.scorers)

    @cached_property
    def curated(self) -> "Dictionary":
        """Only the names and cues that a person gave."""

        def added(cues: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(cue for cue in cues if self.scorers and cue_mark(cue) not in self.scorers.cues)

        own = (
            replace(e, names=e.claimed, cues=added(e.cues), sentence_cues=added(e.sentence_cues)) for e in self.entries
        )
        return Dictionary(entry for entry in own if entry.names or entry.cues or entry.sentence_cues)

    @cached_property
    def reworded(self) -> set[str]:
        """The keys of the entries with a person's cues, once a built-in cue is gone: it may have been narrowed."""
        marks = {cue_mark(cue) for entry in self.entries for cue in (*entry.cues, *entry.sentence_cues)}
        is_whole = not self.scorers or self.scorers.cues <= marks
        return set() if is_whole else {entry.key for entry in self.curated.entries if entry.cues or entry.sentence_cues}

    @cached_property
    def scored(self) -> dict[str, Entry]:
        """The entry that each of the scorers' classes fills, merges followed."""
        parts = ((Kind.DATE, self.scorers.dates), (Kind.PLACE, self.scorers.places)) if self.scorers else ()
        return {
            key: entry
            for kind, scorer in parts
            for key in scorer.classes
            if (entry := self.by_key.get(self.aliases.get(key, key)))
            and entry.model
            and entry.kind == kind
            and entry.is_leading
        }

    def trained_key(self, entry: Entry | None) -> str:
        """The key by which the scorers know an entry, or "" if they do not."""
        if not entry or not entry.model:
            return ""
        return next((key for key in (entry.key, *entry.aliases) if key in self.scored), entry.key)

    def named(self, label: str, kinds: Collection[Kind] = tuple(Kind)) -> Entry | None:
        holders = self.holders(label)
        return next((entry for entry in holders if entry.kind in kinds), None) if holders else None

    def match(self, label: str, kinds: Collection[Kind], page: str = "") -> Entry | None:
        """By name; else by cue; else by the name that the label ends in, for entries with no cues."""
        named = self.named(label, kinds) or self._named_in_part(label, kinds)
        sharing = [entry for entry in self.holders(label) if entry.kind == named.kind] if named else []
        if named and "(" not in label and len(sharing) < 2:
            return named
        holding = self.cued(label, kinds, page)
        # A word in brackets overrules the name where it breaks that attribute's own cues: 参加申込締切(発表者).
        is_overruled = not named or (_QUALIFIER.search(label) and named.cues and named not in holding)
        if holding and (is_overruled or holding[0].role == Role.SIDE or holding[0] in sharing):
            return holding[0]
        if named or self.is_claimed(label):
            return named
        endings = (entry for key in head_keys(label) for entry in self._named.get(key, ()))
        return next(
            (entry for entry in endings if entry.kind in kinds and not entry.cues and self.allows(entry, label)), None
        )

    def _named_in_part(self, label: str, kinds: Collection[Kind]) -> Entry | None:
        """The headline entry that half of a double label names, as in "Date and venue"."""
        parts = _CONJUNCTION.split(label) if len(label) < 30 else []
        if len(parts) != 2 or not all(self.named(part) for part in parts):
            return None
        typed = (self.named(part, [kind for kind in kinds if kind != Kind.TEXT]) for part in parts)
        return next((entry for entry in typed if entry and entry.role == Role.HEADLINE), None)

    def cued(self, label: str, kinds: Collection[Kind], page: str = "") -> list[Entry]:
        holding = [entry for entry in self._cues.holding(label, kinds, page) if self.allows(entry, label)]
        if not holding or not self.is_claimed(label):
            return holding
        # Against a person's name, only words in brackets count: "Closing day (posters)".
        by_name = list(self._cues.holding(without_asides(label), kinds, page))
        return [entry for entry in holding if entry in self.holders(label) or entry not in by_name]

    def allows(self, entry: Entry, label: str) -> bool:
        return not entry.refused or (entry.key, label_key(label)) not in self._refused

    @cached_property
    def own_words(self) -> dict[str, set[str]]:
        """By deadline, the words that tell it from the others: in its first name against theirs, or in any."""
        found: dict[str, set[str]] = {key: set() for key in self.deadline_keys}
        for count in (1, None):
            words = {key: {w for name in self.by_key[key].names[:count] for w in label_words(name)} for key in found}
            for key, own in words.items():
                found[key] |= own.difference(*(theirs for other, theirs in words.items() if other != key))
        return found

    def side_for(self, heading: str, kind: Kind, page: str = "") -> Entry | None:
        """The entry of role SIDE whose cues hold in a heading such as "Posters"."""
        return next((entry for entry in self._cues.holding(heading, (kind,), page) if entry.role == Role.SIDE), None)

    def match_sentence(self, clause: str, kind: Kind, page: str = "") -> Entry | None:
        """The first entry whose sentence cues hold in a clause such as "papers are due on"."""
        return next(self._sentence_cues.holding(clause, (kind,), page), None)

    def may_match_sentence(self, sentence: str, entry: Entry) -> bool:
        """A quick filter before `match_sentence`: tagging every sentence of a page would double the time.

        It tests the stems as typed, and so misses a word that is spelled another way.
        """
        any_first, cues = stem_patterns(() if entry.is_weighed else entry.sentence_cues)
        letters = sentence.lower()
        for parts in cues if any_first.search(letters) else ():
            # The loop is written out because it runs for every sentence.
            for stems in parts:
                if not stems.search(letters):
                    break
            else:
                return True
        return False

    def name_within(self, text: str, entry: Entry) -> tuple[int, int] | None:
        """Where a sentence words one of the entry's names; the longest."""
        words = [word for word in split_words(text.replace("〆", "締")) if word.part != "function"]
        spans = (
            (first.start, last.end)
            for size in range(5, 0, -1)
            for first, last in zip(words, words[size - 1 :], strict=False)
            if last.end - first.start < 50 and (size > 1 or not text.isascii())
        )
        return next((span for span in spans if entry in self.holders(text[span[0] : span[1]])), None)
