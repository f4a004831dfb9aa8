"""Which attribute each of a catalogue's dates belongs to. Its type says little: posters are "deadlines" too."""

import re
from dataclasses import dataclass, replace
from datetime import date

from extraction.labels.dictionary import Dictionary, Role
from extraction.page.words import fold
from extraction.values.date_grammar import find_dates
from extraction.values.dates import DateValue, read_date
from extraction.values.kinds import Kind, Value
from extraction.values.rounds import ROUND

ABSTRACT, PAPER, NOTIFICATION, OTHER = "abstract_deadline", "paper_deadline", "notification", "other_dates"
_ADDITION = re.compile(r"(?i)\((?:including|with|and)\b[^()]*\)")
_BOTH = re.compile(r" and | ?[/&] ?")
# On a page these may be the call's own, so the dictionary lets them pass. Beside a series' papers they never are.
_SIDE_HERE = re.compile(r"(?i)\b(?:workshop|revision)s\b")
_DAYS_TO_REGISTER = 21


@dataclass(frozen=True)
class Stated:
    key: str
    text: str
    value: Value | None
    label: str = ""
    is_typed: bool = True
    """Whether the catalogue says what is due, so that only another track's label overrules it."""

    @property
    def day(self) -> date | None:
        return self.value.last_day if isinstance(self.value, DateValue) else None

    @property
    def round_name(self) -> str:
        named = ROUND.search(self.label)
        return named[0] if named else ""


def dated(key: str, when: str, zone: str, label: str, *, is_typed: bool) -> Stated:
    text = f"{when} {zone}".strip() if re.search(r"\d", when) else when
    return Stated(key, text, read_date(text), " ".join(label.split())[:300], is_typed)


def with_attributes(dates: list[Stated], dictionary: Dictionary) -> list[Stated]:
    """Returns the dates in the order of time, each under the attribute that its type and its label give."""
    dates = sorted(dict.fromkeys(dates), key=lambda each: each.day or date.max)
    keys = [_key_by_label(each, dictionary) for each in dates]
    if PAPER not in keys:
        # After an abstract, the "final paper" is the first that anyone reads.
        late = (n for n, each in enumerate(dates) if each.key == PAPER and keys[n] in ("camera_ready", ABSTRACT))
        for number in list(late)[-1:]:
            keys[number] = PAPER
    papers = [each.day for each, key in zip(dates, keys, strict=True) if key == PAPER and each.day]
    for number, each in enumerate(dates):
        if keys[number] == "registration_deadline" and each.key == PAPER and (day := each.day):
            is_of_paper = any(0 < (paper - day).days <= _DAYS_TO_REGISTER for paper in papers)
            keys[number] = ABSTRACT if is_of_paper else keys[number]
    # An early rejection is not the decision.
    notices = [number for number, key in enumerate(keys) if key == NOTIFICATION]
    for number in notices[:-1] if len(papers) == 1 else ():
        keys[number] = OTHER
    return [replace(each, key=key) for each, key in zip(dates, keys, strict=True)]


def _key_by_label(stated: Stated, dictionary: Dictionary) -> str:
    label = _ADDITION.sub("", fold(stated.label))
    days = [(each.first.month, each.first.day) for each in find_dates(label) if each.first]
    # "Submissions open on 8 January" is a remark, unless this is that day.
    is_remark = bool(days) and not (stated.day and (stated.day.month, stated.day.day) in days and len(label) < 70)
    entry = dictionary.match(label, [Kind.DATE]) if label and not is_remark else None
    if entry and _SIDE_HERE.search(label) and stated.key == PAPER:
        return OTHER
    title = dictionary.named(label, [Kind.TEXT])
    if not entry or entry.role == Role.HEADLINE or (title and title.role == Role.TITLE):
        return stated.key
    if entry.role != Role.SIDE and stated.is_typed:
        return stated.key
    # "Research / industry track" and "papers and posters" are the main track's too.
    parts = _BOTH.split(re.sub("[()]", "", label)) if stated.key == PAPER and entry.key in (OTHER, ABSTRACT) else []
    others = [
        dictionary.match(f"{part} deadline", [Kind.DATE])
        for part in parts
        if len(parts) > 1 and "title" not in part.lower()
    ]
    return PAPER if any(other and other.key == PAPER for other in others) else entry.key
