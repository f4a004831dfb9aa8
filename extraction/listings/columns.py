"""Reads a table whose columns have heads."""

import re
import unicodedata
from itertools import accumulate

from extraction.labels.dictionary import Entry, Role
from extraction.labels.reading import Reading
from extraction.listings.days import DAYS, PERIOD, dates_in, is_month, respelled
from extraction.listings.heads import LAST_DAY, REMARKS, Heads, label_for
from extraction.listings.links import ADDRESS, own_link
from extraction.listings.rows import Cell, Draft, marked, plain, unstruck
from extraction.page.document import Node, Span
from extraction.page.tables import Grid
from extraction.page.words import fold
from extraction.values.editions import read_name
from extraction.values.kinds import Kind
from extraction.values.places import is_located, read_place
from extraction.values.rounds import ROUND

_NAME = re.compile(r"(?i)\b(?:name|acronym)\b|名称|略称|名前|(?<![者氏場])名$")
_TITLE = re.compile(r"(?i)\btitle\b|タイトル")
_LINK = re.compile(r"(?i)\b(?:url|link|web ?site|web|home ?page|hp)\b|リンク|サイト|ホームページ")
_EDITION = re.compile(r"(?i)(?:開催|通算)?回[数次]?|edition")
_COUNTER = re.compile(r"(?i)no\.?|#|id|番号|項番|")
_PERIOD = re.compile(r"(?i)(?:開催)?(?:年度?|年?月|時期)|year|month")
_TOWN = re.compile(r"(?i)city|town|country|都市|国")
_DITTO = re.compile(r"(?i)〃|同上|ditto")
_TOTAL = re.compile(r"(?i)(?:[合小総]?計|total)[ :]*(?:\d+ ?件?)?")
_ASIDE = re.compile(r"(?i)担当者?|幹事|世話人|座長|連絡先|contacts?|organi[sz]ers?|hosts?|chairs?")
_SAMPLE = 30
_NO_COLUMN = -1


class Columns:
    """A table's heads, and what each column holds. `heads` is empty if it has no row of heads."""

    def __init__(self, reading: Reading, grid: Grid, meanings: Heads) -> None:
        self.reading, self.document, self.meanings = reading, reading.document, meanings
        self.heads: dict[int, str] = {}
        self._above: list[str] = []
        self.body = list(accumulate(self._take_heads(grid.rows), self._without_dittos))
        full = [cells for cells in self.body[: 2 * _SAMPLE] if len(self._filled(cells)) > 1] or self.body[:_SAMPLE]
        self._samples = {
            column: [text for cells in full[:_SAMPLE] if (text := self._text(cells.get(column)))]
            for column in self.heads
        }
        self.entries = {column: entry for column in self.heads if (entry := self._entry(column))}
        self.link = next((column for column in self.heads if self._is_link(column)), _NO_COLUMN)
        self._edition_column = next((c for c, head in self.heads.items() if _EDITION.fullmatch(head)), _NO_COLUMN)
        self.name = self._name_column()
        self._label_column, self._date_column = self._label_and_date_columns()
        entries = list(self.entries.values())
        has_main = any(entry.role == Role.MAIN for entry in entries)
        self._is_schedule = meanings.event in entries and (has_main or meanings.place in entries)

    def key(self, column: int) -> str:
        entry = self.entries.get(column)
        return "name" if column == self.name else "link" if column == self.link else entry.key if entry else ""

    def drafts(self) -> list[tuple[Node, Draft]]:
        """Each filled row's element and draft. Rows that are about one thing share their draft."""
        band: list[str] = []
        found: list[tuple[Node, Draft]] = []
        latest: dict[str, Draft] = {}
        named_above = None
        for cells in self.body:
            filled = self._filled(cells)
            if not filled or sum(self._text(cells.get(c)) == head for c, head in self.heads.items() if head) > 1:
                continue
            text = self._text(filled[0])
            if len(filled) == 1 and (PERIOD.fullmatch(text) or "colspan" in filled[0].attributes):
                band = [text, *[each for each in band if read_name(each).year and PERIOD.fullmatch(text)][:1]]
            elif not _TOTAL.fullmatch(text) and (row := max(filled, key=lambda cell: cell.id).parent):
                draft, named = self._draft(row, cells, [*band, *self._above]), cells.get(max(self.name, 0))
                above = found[-1][1] if found else None
                if above and not draft.name and self._label_in(cells):
                    draft.name = above.name
                first = above if named is named_above else latest.get(draft.name) if draft.name else None
                if first and ((named is named_above and _goes_on(first, draft)) or self._adds_a_date(first, draft)):
                    first.cells += [cell for cell in draft.cells if cell not in first.cells]
                    first.span = Span(first.span.start, draft.span.end) if first is above else first.span
                    first.link, draft = first.link or draft.link, first
                named_above, latest[draft.name] = named, draft
                found.append((row, draft))
        return found

    def _adds_a_date(self, first: Draft, second: Draft) -> bool:
        """Whether a row of the same name is the same thing again, with another of its deadlines."""
        meanings, known = self.meanings, {label: text for label, text in first.cells if label}
        if first.name != second.name or first.headings != second.headings or not first.name:
            return False
        shared = [cell for cell in second.cells if cell.label in known and not REMARKS.fullmatch(cell.label)]
        differing = [label for label, text in shared if known[label] != text]
        if not all(meanings.says_due(label) or meanings.is_main(label) for label in differing):
            return False
        # A monthly meeting has one name too, so something must show that it is the same edition.
        is_same_day = any(meanings.of_date(label) is meanings.event and dates_in(text) for label, text in shared)
        return is_same_day or (
            not differing and (self._label_column != _NO_COLUMN or read_name(first.name).has_edition)
        )

    def _label_and_date_columns(self) -> tuple[int, int]:
        """Where a name has a row for each of its dates: the column that says which, and that of the dates."""
        names = [self._text(cells.get(self.name)) for cells in self.body[:200]] if self.name != _NO_COLUMN else []
        goes_on = len(set(names) - {""}) < len(names)
        dated = [column for column in self.heads if goes_on and self._has_dates(column)]
        dated = [column for column in dated if self.meanings.says_due(self.heads[column])] or dated
        for column in self.heads if dated else ():
            texts = self._samples[column]
            if column == self.name or self._has_dates(column) or REMARKS.fullmatch(self.heads[column]):
                continue
            date_column = next((other for other in dated if other > column), dated[-1])
            labels = [text for text in texts if self._is_date_label(text, self.heads[date_column])]
            if len(set(texts)) > 1 and 3 * len(labels) >= 2 * len(texts):
                return column, date_column
        return _NO_COLUMN, _NO_COLUMN

    def _is_date_label(self, text: str, head: str) -> bool:
        entry = self.meanings.entry(text, Kind.DATE) or self.meanings.known(f"{text} {head}")
        return bool(
            ROUND.fullmatch(text) or self.meanings.says_due(text) or (entry and entry is not self.meanings.event)
        )

    def _label_in(self, cells: dict[int, Node]) -> str:
        """What the row itself calls its date, or ""."""
        if not (words := self._text(cells.get(self._label_column))):
            return ""
        head = self.heads[self._date_column]
        is_clear = self.meanings.says_due(words) or self.meanings.of_date(words)
        return f"{words} {head}" if self.meanings.says_due(head) and not is_clear else words

    def _draft(self, row: Node, cells: dict[int, Node], headings: list[str]) -> Draft:
        draft = Draft(row.span, headings=headings, is_unnamed=self.name == _NO_COLUMN and self._is_schedule)
        named = cells.get(self.name)
        draft.name, draft.name_head = self._name(cells), self.heads.get(self.name, "")
        seen, linking = {named}, []
        for column, head in self.heads.items():
            cell, entry = cells.get(column), self.entries.get(column)
            words = self._text(cell)
            if not (cell and words) or cell in seen or column in (self._edition_column, self._label_column):
                continue
            seen.add(cell)
            text = marked(self.document, cell.span)
            if column == self.link or not entry or entry.role == Role.TITLE:
                linking.append(cell.span)
            if column == self._date_column and (label := self._label_in(cells)):
                self._add(draft, label, self.meanings.of_date(label), text)
            elif _PERIOD.fullmatch(head) and words.isdecimal() and int(words) <= 12:
                draft.headings = [f"{words}月", *draft.headings]
            elif PERIOD.fullmatch(words) and (not entry or self._has_days(column + 1)):
                draft.headings = [words, *draft.headings]
            elif not (_COUNTER.fullmatch(head) and words.rstrip(".").isdecimal()):
                is_wide = cells.get(column + 1) is cell and self.heads.get(column + 1) != head and not dates_in(text)
                self._add(draft, "" if is_wide else head, None if is_wide else entry, text)
        own, name = cells.get(self.link), named.span if named else None
        draft.link = (own and own_link(self.document, own.span, [])) or own_link(self.document, name, linking)
        return draft

    def _add(self, draft: Draft, head: str, entry: Entry | None, text: str) -> None:
        if (entry and entry.kind == Kind.DATE) or dates_in(text):
            text = respelled(text, self.reading)
        if entry and self.meanings.entry(head, entry.kind) is not entry:
            head = label_for(entry, head)
        # A last day goes with its first, and a town with its hall.
        if entry and entry in (self.meanings.event, self.meanings.place):
            for index, (label, earlier) in enumerate(draft.cells):
                if self.meanings.entry(label, entry.kind) is entry:
                    joint = " - " if entry.kind == Kind.DATE else ", "
                    draft.cells[index] = Cell(label, earlier if earlier == text else earlier + joint + text)
                    return
        draft.cells.append(Cell(head, text))

    def _name(self, cells: dict[int, Node]) -> str:
        cell = cells.get(self.name)
        words = marked(self.document, cell.span) if cell else ""
        name = unstruck(words) or plain(words)
        edition = self._text(cells.get(self._edition_column))
        if edition.isdecimal():
            edition = f"#{edition}" if self.heads[self._edition_column].isascii() else f"第{edition}回"
        if self.name == self._edition_column:
            return edition
        years = (self._text(cells.get(c)) for c, head in self.heads.items() if _PERIOD.fullmatch(head))
        year = next((text for text in years if re.fullmatch(r"\d{4}", text)), "")
        return name and f"{edition} {name} {'' if edition or read_name(name).has_edition else year}".strip()

    def _take_heads(self, rows: list[dict[int, Node]]) -> list[dict[int, Node]]:
        """Sets `heads` from the first row of heads, and returns the rows under it."""
        for number, cells in enumerate(rows[:_SAMPLE]):
            filled = self._filled(cells)
            texts = [self._text(cell) for cell in filled]
            if number + 1 < len(rows) and (stacked := self._stacked_heads(cells, rows[number + 1])):
                self.heads = stacked
                return rows[number + 2 :]
            if len(filled) > 1 and self._are_heads(filled):
                self.heads = {column: self._text(cell) for column, cell in sorted(cells.items())}
                lower = rows[number + 1] if number + 1 < len(rows) else {}
                # Under a head that spans two columns, the next row tells them apart.
                if not (set(lower.values()) & set(filled)):
                    return rows[number + 1 :]
                for column, cell in lower.items():
                    if cell not in filled:
                        self.heads[column] = f"{self._text(cell)} {self.heads.get(column, '')}".strip()
                return rows[number + 2 :]
            self._above = [*texts[:1], *self._above] if len(filled) == 1 and len(texts[0]) < 100 else self._above
        return []

    def _stacked_heads(self, upper: dict[int, Node], lower: dict[int, Node]) -> dict[int, str]:
        """Heads in two rows, where one stands over several and leaves blanks to its right, as in a sheet. Else none."""
        columns = sorted(upper.keys() | lower.keys())
        tops, lows = ({column: self._text(cells.get(column)) for column in columns} for cells in (upper, lower))
        own = {column: text for column, text in lows.items() if text and text != tops[column]}
        over: dict[int, str] = {}
        for column in own:
            over[column] = tops[column] or over.get(column - 1, "")
        groups = {text for column, text in over.items() if text and over.get(column - 1) == text}
        # A title starts in the first column; and a row of values has one under each head.
        first = next((column for column in columns if tops[column] or lows[column]), None)
        if not groups or (first is not None and over.get(first)) or not groups >= set(filter(None, over.values())):
            return {}
        if any(len(text) > 80 or dates_in(text) for text in (*tops.values(), *lows.values())):
            return {}
        if not any(len(cells) > 1 and self._are_heads(cells) for cells in map(self._filled, (upper, lower))):
            return {}
        return {c: self._joined_head(over[c], own[c]) if c in own else tops[c] for c in columns}

    def _joined_head(self, upper: str, lower: str) -> str:
        """Two stacked heads as one. Blanks do not show where the upper ends, so a clear lower one stays alone."""
        meanings = self.meanings
        is_clear = (
            any(pattern.fullmatch(lower) for pattern in (LAST_DAY, REMARKS, _TOWN, _LINK))
            or meanings.entry(lower, Kind.PLACE)
            or meanings.says_due(lower)
            or (meanings.event and meanings.of_date(lower) is meanings.event and not meanings.says_due(upper))
        )
        return lower if is_clear else f"{lower} {upper}".strip()

    def _without_dittos(self, above: dict[int, Node], cells: dict[int, Node]) -> dict[int, Node]:
        return {c: above.get(c, cell) if _DITTO.fullmatch(self._text(cell)) else cell for c, cell in cells.items()}

    def _are_heads(self, cells: list[Node]) -> bool:
        if any(cell.span.length > 80 or dates_in(self._text(cell)) for cell in cells):
            return False
        texts, meanings = [self._text(cell) for cell in cells], self.meanings
        typed = [t for t in texts if meanings.of_date(t) or meanings.entry(t, Kind.PLACE) or meanings.says_due(t)]
        known = [t for t in texts if t in typed or _NAME.search(t) or _LINK.search(t) or meanings.known(t)]
        # "Venue | Kobe" is a label and its value.
        return all(cell.tag == "th" for cell in cells) or len(known) > 1 or (bool(typed) and texts[0] not in typed)

    def _entry(self, column: int) -> Entry | None:
        """The attribute that a column holds, by its head and a sample of its cells."""
        head, meanings = self.heads[column], self.meanings
        if _PERIOD.fullmatch(head) and not self._has_dates(column):
            return meanings.event if meanings.event and self._has_months(column, meanings.event) else None
        if place := meanings.entry(head, Kind.PLACE) or (_TOWN.fullmatch(head) and meanings.place):
            if self._has_names(column):
                return None
            return meanings.event if meanings.of_date(head) and self._has_dates(column) else place
        # A head such as 申込締切 is date_column by the heads beside it.
        beside = " ".join([*self.heads.values(), *self._above]).lower()
        dated = meanings.of_date(head) or meanings.dictionary.match(head, [Kind.DATE], beside)
        if not any(map(meanings.is_main, self.heads.values())) and not (dated and dated.role == Role.MAIN):
            dated = meanings.bare_due(head) or dated
        if not dated and (LAST_DAY.fullmatch(head) or (not head and self._has_dates(column))):
            dated = meanings.event
        # "Conference" heads names as often as dates.
        is_blank = not self._samples[column] or (dated is not meanings.event and not meanings.known(head))
        is_due = meanings.says_due(head)
        if dated and (is_blank or is_due or self._has_dates_or_days(column) or self._has_months(column, dated)):
            return dated
        other = meanings.entry(head, Kind.QUANTITY, Kind.TEXT, Kind.CHOICE)
        return None if dated is meanings.event is not None and not other else other

    def _has_names(self, column: int) -> bool:
        """Whether a place's head stands over the rows' names: to researchers, a "venue" is also where they publish."""
        others = [head for other, head in self.heads.items() if other != column]
        if not self.heads[column].isascii() or any(map(_NAME.search, others)) or self._has_dates(column):
            return False
        is_first = all(
            _COUNTER.fullmatch(head) or _PERIOD.fullmatch(head) for other, head in self.heads.items() if other < column
        )
        texts = self._samples[column]
        names = [t for t in texts if (name := read_name(t)).year or (is_first and name.leads_with_short)]
        return 2 * sum(not is_located(read_place(text)) for text in names) > len(texts)

    def _has_dates(self, column: int) -> bool:
        texts = self._samples[column]
        return 3 * sum(bool(dates_in(respelled(text, self.reading))) for text in texts) >= max(len(texts), 1)

    def _has_days(self, column: int) -> bool:
        return any(DAYS.fullmatch(text) for text in self._samples.get(column, ()))

    def _has_dates_or_days(self, column: int) -> bool:
        return self._has_dates(column) or self._has_days(column)

    def _has_months(self, column: int, entry: Entry) -> bool:
        """Whether months are all that is known of the entry. Beside a column of its days, they only complete those."""
        texts = self._samples[column]
        if 3 * sum(is_month(respelled(text, self.reading)) for text in texts) < max(len(texts), 1):
            return False
        alike = (other for other, head in self.heads.items() if self.meanings.of_date(head) is entry)
        return not (self._has_days(column + 1) or any(map(self._has_dates_or_days, alike)))

    def _is_link(self, column: int) -> bool:
        head, texts = self.heads[column], self._samples[column]
        is_headed = _LINK.search(head) and not (_NAME.search(head) or _TITLE.search(head))
        return column not in self.entries and bool(is_headed or (texts and all(map(ADDRESS.fullmatch, texts))))

    def _name_column(self) -> int:
        def rank(column: int) -> tuple[float, ...]:
            head, texts = self.heads[column], self._samples[column]
            is_headed = _NAME.search(head) or self.meanings.names_an_event(head)
            are_words = any(re.search(r"[^\W\d]", text) and not PERIOD.fullmatch(text) for text in texts)
            numbered = are_words and 2 * sum(read_name(text).has_edition for text in texts) > len(texts)
            is_year = bool(texts) and all(read_name(text).year and PERIOD.fullmatch(text) for text in texts)
            is_first = are_words and column <= min(self.heads) + 1
            signs = (
                is_headed and are_words,
                column == self._edition_column,
                numbered,
                _TITLE.search(head),
                is_first,
                is_year,
            )
            return (*map(bool, signs), are_words, -column)

        free = (c for c in self.heads if c != self.link and (_NAME.search(self.heads[c]) or not self._has_dates(c)))
        free = (c for c in free if not (REMARKS.fullmatch(self.heads[c]) or _ASIDE.fullmatch(self.heads[c])))
        free = (c for c in free if c not in self.entries or _NAME.search(self.heads[c]))
        return max(free, key=rank, default=_NO_COLUMN)

    def _text(self, cell: Node | None) -> str:
        return plain(fold(unicodedata.normalize("NFKC", self.document.words_of(cell.span)))) if cell else ""

    @staticmethod
    def _filled(cells: dict[int, Node]) -> list[Node]:
        return [cell for cell in dict.fromkeys(cells.values()) if cell.end > cell.start]


def _goes_on(first: Draft, second: Draft) -> bool:
    """Whether two rows under one spanning name are one thing: no head has a value of its own in each."""
    known = {label: text for label, text in first.cells if label}
    return first.name == second.name and all(known.get(label, text) == text for label, text in second.cells)
