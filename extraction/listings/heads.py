"""What a column's head, a label or a list's heading says, by the dictionary."""

import re
from functools import cache

from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.listings.rows import Cell
from extraction.page.phrases import without_asides
from extraction.page.words import fold, has_japanese, label_words, width
from extraction.values.kinds import Kind

# They say that a date follows, but not what it is.
_ANY_DAY = re.compile(r"(?i)(?:開催)?年?月?日付?|期間|開始日?時?|days?|period|from|(?:start|begin)s?(?: date)?")
LAST_DAY = re.compile(r"(?i)終了日?時?|to|until|ends?(?: date)?")
_DUE = re.compile(r"(?i)\b(?:due|deadlines?|closes|closing)\b|締め?切|〆|期限")
REMARKS = re.compile(r"(?i)備考欄?|摘要|注記?|メモ|状況|状態|その他|notes?|remarks?|comments?|status")


class Heads:
    def __init__(self, dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self.event = next(iter(dictionary.with_role(Role.HEADLINE, Kind.DATE)), None)
        self.place = next(iter(dictionary.with_role(Role.HEADLINE, Kind.PLACE)), None)
        self.entry = cache(self._entry)

    def _entry(self, label: str, *kinds: Kind) -> Entry | None:
        """The label's entry, of the first kind that has one."""
        found = (self.dictionary.match(fold(label), [kind]) for kind in kinds if 0 < width(label) < 80)
        return next(filter(None, found), None)

    def known(self, label: str) -> Entry | None:
        return self.dictionary.named(fold(label)) if 0 < width(label) < 80 else None

    def of_date(self, label: str) -> Entry | None:
        return self.entry(label, Kind.DATE) or (self.event if _ANY_DAY.fullmatch(fold(label)) else None)

    def bare_due(self, label: str) -> Entry | None:
        """The main deadline whose name ends in a label that no entry has: in a list, 申込締切 is 発表申込締切."""
        if not self.says_due(label) or self.known(label):
            return None
        ending = "".join(label_words(without_asides(fold(label))))
        mains = (entry for entry in self.dictionary.with_role(Role.MAIN, Kind.DATE) if entry.is_deadline)
        fitting = [each for each in mains if any("".join(label_words(n)).endswith(ending) for n in each.names)]
        return fitting[0] if ending and len(fitting) == 1 else None

    def event_texts(self, cells: list[Cell]) -> list[str]:
        """The texts of a row's cells that are labelled as its headline date."""
        return [text for label, text in cells if label and self.of_date(label) is self.event]

    def is_main(self, label: str) -> bool:
        entry = self.of_date(label)
        return bool(entry and entry.role == Role.MAIN)

    def says_due(self, text: str) -> bool:
        return bool(_DUE.search(fold(text)))

    def due_in(self, headings: list[str]) -> str:
        """The word of the nearest headings which says that the dates below are deadlines, or ""."""
        words = (word for heading in headings[:3] if self.says_due(heading) for word in label_words(fold(heading)))
        return next((word.capitalize() for word in words if self.says_due(word)), "")

    def names_an_event(self, name: str) -> bool:
        """Whether one of its words is a name of the headline date, as "Workshop" is."""
        return any(self.event and self.entry(word, Kind.DATE) is self.event for word in label_words(fold(name)))


def label_for(entry: Entry | None, beside: str) -> str:
    """The entry's shortest name, which is its most general, in the language of the text beside it."""
    names = [name for name in entry.names if len(name) > 1] if entry else []
    return min(names, key=lambda name: (has_japanese(name) != has_japanese(beside), len(name)), default="")
