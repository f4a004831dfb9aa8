"""What an announcement is about: one of the theme's attributes, or something else, such as a hotel's deadline."""

import re
from functools import lru_cache

from extraction.labels.cues import Cue
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.mentions import EXTENDED
from extraction.page.words import STOP_WORDS, has_japanese, label_words, nouns
from extraction.values.editions import Name, names_other_edition, read_name
from extraction.values.kinds import Kind

_COMPOUND = r"[^\Wぁ-ん]{1,40}(?:[しめりみ][^\Wぁ-ん]{0,9}){0,3}"
_JAPANESE_TOPIC = re.compile(rf"((?:{_COMPOUND}の)?{_COMPOUND})(?:を|は|が|につ)")
# A word for a time, with the words before and after it that say of what.
_TIME_OF = re.compile(
    r"(?i)((?:[\w'-]{1,30} ){0,3})(?:deadlines?|dates?|period)\b"
    r"( (?:for|of)(?: (?!(?:has|have|is|are|was|will|to|from|until|by)\b)[\w'-]{1,30}){1,9})?"
)

# These say which version of a date is meant, and not what it is for.
_VERSIONS = (
    "correct corrected actual right current official original previous old early earlier later next definitive"
    " amended changed general overall 正しい、正式、当初、最終、各種、本"
)


def entry_named(subject: str, kind: Kind, dictionary: Dictionary, page: str) -> Entry | None:
    labels = _topics(subject) or [subject] * subject.rstrip().endswith(":")
    named = next((entry for topic in labels if (entry := dictionary.match(topic, [kind], page))), None)
    found = [named, dictionary.match_sentence(subject, kind, page), *dictionary.cued(subject, [kind])[:1]]
    return min(filter(None, found), key=lambda entry: entry.role == Role.HEADLINE, default=None)


def unnamed_deadline(subject: str, sentence: str, title: str, dictionary: Dictionary) -> Entry | None:
    """The deadline that an extension means when it names no attribute, or None if it is of something else."""
    entries = [dictionary.by_key[key] for key in dictionary.deadline_keys]
    named = next((entry for entry in entries if not is_vague(sentence, entry.key, dictionary)), None)
    known = {word for entry in entries for name in entry.names for word in label_words(name)}
    others = {*nouns(EXTENDED.sub(" ", subject))} - {*nouns(title)}
    return named or (entries[-1] if entries and (not others or known & {*label_words(sentence)}) else None)


def is_vague(words: str, key: str, dictionary: Dictionary) -> bool:
    """Whether the words could name another of the deadlines as well, as "submission deadline" could."""
    return key in dictionary.deadline_keys and dictionary.own_words[key].isdisjoint(label_words(words))


def is_of_something_else(subject: str, own: Name, dictionary: Dictionary) -> bool:
    """Whether a deadline is qualified by another meeting's name, or by a word that no main attribute has."""
    if has_japanese(subject):
        before, _, after = "".join(_topics(subject)).rpartition("の")
        owner = before if read_name(before).has_edition or len(before) > 6 else ""
        words = [] if read_name(after).has_edition else nouns(after if owner else before + after)
    else:
        before, owner = next(reversed(_TIME_OF.findall(subject)), ("", ""))
        last_stop = max((n + 1 for n, word in enumerate(before.split()) if word.lower() in STOP_WORDS), default=0)
        qualifiers = [*before.lower().split()[last_stop:], *filter(str.islower, owner.split())]
        words = nouns(" ".join(word for word in qualifiers if word not in (own.short or "").lower().split()))
    named = read_name(owner)
    is_other = (named.short and own.short and named.short != own.short) or names_other_edition(named, own)
    known = main_words(dictionary).union(label_words(_VERSIONS), own.words if has_japanese(subject) else own.theme)
    return bool(is_other) or any(word not in known and not word.isdigit() for word in words)


def _topics(subject: str) -> list[str]:
    return _JAPANESE_TOPIC.findall(subject)[-1:] if has_japanese(subject) else []


@lru_cache(maxsize=8)
def main_words(dictionary: Dictionary) -> frozenset[str]:
    """The words of the main attributes' names, and those that their cues ask for."""
    entries = dictionary.with_role(Role.MAIN)
    parts = (part for entry in entries for cue in (*entry.cues, *entry.sentence_cues) for part in Cue(cue).parts)
    cued = [text for mark, phrases in parts if mark in ("", "=") for _, text in phrases]
    return frozenset(word for text in (*cued, *(n for e in entries for n in e.names)) for word in label_words(text))
