"""From a row's elements to a draft, and from a draft to its page."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import date

from extraction.labels.dictionary import Dictionary
from extraction.labels.outline import Form
from extraction.labels.reading import Reading
from extraction.listings.columns import Columns
from extraction.listings.days import PERIOD, dates_in, with_month, with_year
from extraction.listings.groups import extents
from extraction.listings.heads import Heads, label_for
from extraction.listings.items import Items
from extraction.listings.notices import notice_of
from extraction.listings.rows import UNLABELLED, Cell, Draft, Row, plain, unstruck, write_row
from extraction.page.document import Node, Span
from extraction.page.words import fold, has_japanese
from extraction.values.date_grammar import MONTHS
from extraction.values.dates import has_year, period_of
from extraction.values.editions import read_name
from extraction.values.kinds import Kind

# Words that any list's heading may have, whatever it lists.
_OF_ANY_LIST = re.compile(
    r"(?i)\b(?:upcoming|past|previous|future|next|schedule|calendar|list|history|archives?|editions?|events)\b"
    r"(?: of\b)?"
    r"|(?:過去|今後|これまで|次回|今年度)の?"
    # Only where a compound ends: 情報可視化研究会 and 記録管理学会 are names.
    r"|(?:の?(?:開催)?(?:予定表?|一覧|日程|スケジュール|履歴|記録|ご?案内|情報)){1,5}+(?![一-鿿ァ-ヺA-Za-z]|と\w{1,30}会)"
    r"|(?:(?:19|20)\d\d|令和\d+)(?:年度?の?)?"
)


class Drafter:
    def __init__(self, reading: Reading, dictionary: Dictionary) -> None:
        self.reading, self.document, self.heads = reading, reading.document, Heads(dictionary)
        self.items = Items(reading, self.heads)
        self._tables: dict[Node, dict[Node, Draft] | None] = {}
        short = (block.span for block in self.document.blocks if block.span.length < 16)
        self._periods = [span for span in short if PERIOD.fullmatch(self.document.folded_of(span))]

    def drafts(self, nodes: list[Node], *, run_on: bool = False) -> Iterator[Draft]:
        return self.drafts_at(zip(nodes, extents(self.document, nodes, run_on=run_on), strict=True))

    def drafts_at(self, rows: Iterable[tuple[Node, Span]]) -> Iterator[Draft]:
        """A draft of each row, which is given as its node and its extent."""
        for node, span in rows:
            headed = self.headed(node) if node.tag == "tr" else None
            if headed is None:
                yield self._under_headings(self.items.draft(span, self._spanning(node)))
            elif node in headed:
                yield headed[node]

    def headed(self, row: Node) -> dict[Node, Draft] | None:
        """The drafts of the row's table, if that has heads."""
        table = row.closest("table")
        if table and table not in self._tables and row.children:
            grid = self.reading.outline.grids.of(row.children[0])
            columns = Columns(self.reading, grid, self.heads) if grid else None
            drafts = list(columns.drafts()) if columns and columns.heads else None
            self._tables[table] = (
                None if drafts is None else {node: self._under_headings(each, table) for node, each in drafts}
            )
        return self._tables.get(table) if table else None

    def _spanning(self, row: Node) -> list[Span]:
        grid = self.reading.outline.grids.of(row.children[0]) if row.tag == "tr" and row.children else None
        cells = grid.rows[grid.places[row.children[0]][0]].values() if grid else ()
        return [cell.span for cell in dict.fromkeys(cells) if cell.parent is not row]

    def _under_headings(self, draft: Draft, table: Node | None = None) -> Draft:
        """The draft with the page's headings, and its dates completed by them."""
        document, start = self.document, table.start if table else draft.span.start
        if table:
            draft.headings += [plain(document.words_of(c.span)) for c in table.children[:1] if c.tag == "caption"]
        over = [h.span for h in self.reading.outline.headings_over(start) if h.form == Form.HEADING]
        # A bare year or month is no label, so the outline does not have it.
        index = bisect_left(self._periods, (start, 0))
        periods = self._periods[max(index - 13, 0) : index][::-1]
        years = [span for span in periods if read_name(document.words_of(span)).year]
        over += [span for span in (*periods[:1], *years[:1]) if not over or span.start > over[-1].start]
        draft.headings += [plain(document.words_of(span)) for span in sorted(set(over), reverse=True)]
        draft.headings.append(document.title)
        return completed(draft, self.heads)


def completed(draft: Draft, heads: Heads) -> Draft:
    """The draft with a label for its unlabelled date, and with months and years carried in."""
    cells = []
    for label, text in draft.cells:
        is_date = label == UNLABELLED or heads.of_date(label) or heads.says_due(label)
        cells.append(Cell(label, with_month(text, draft.headings) if is_date else text))
    has_event = any(map(dates_in, heads.event_texts(cells)))
    has_due = any(heads.says_due(label) for label, _ in cells)
    due = "" if has_due else heads.due_in(draft.headings)
    for index, (label, text) in enumerate(cells):
        if label == UNLABELLED:
            is_due = due and not any(written.last for written in dates_in(text))
            label = due if is_due else "" if has_event else label_for(heads.event, draft.name + text)
            cells[index], has_event, due = Cell(label, text), has_event or not is_due, "" if is_due else due
    has_event = any(map(dates_in, heads.event_texts(cells)))
    for index, (label, text) in enumerate(cells):
        # Other dates take their year from the event; and a deadline may fall in the year before its name's.
        if label and heads.entry(label, Kind.DATE) is heads.event:
            cells[index] = Cell(label, with_year(text, [draft.name, *draft.headings]))
        elif label and not has_event:
            cells[index] = Cell(label, with_year(text, draft.headings))
    if not any(heads.is_main(label) for label, _ in cells if label):
        cells = [Cell(label_for(heads.bare_due(label), label) or label, text) for label, text in cells]
    draft.cells = cells
    if draft.is_unnamed:
        draft.name = _name_by_month(draft, heads)
    return draft


def _name_by_month(draft: Draft, heads: Heads) -> str:
    """A name such as "地図研究会 2027年5月". Empty unless the list is of meetings, and the row has its days."""
    subject = _subject(draft.headings, heads, of_events=True)
    texts = (unstruck(text) or text for text in heads.event_texts(draft.cells))
    days = next((each for text in texts for each in dates_in(text)), None)
    if not (subject and days and (period := period_of(days, near=date(2000, 7, 1), day_first=True))):
        return ""
    year, month = period[0].year if has_year(days) else "", period[0].month
    if has_japanese(subject):
        return f"{subject} {year and f'{year}年'}{month}月"
    return f"{subject}, {MONTHS[month - 1].title()} {year}".strip()


def is_bare(name: str) -> bool:
    """Whether a name tells only its edition, as 第60回 does."""
    parts = read_name(name)
    return parts.has_edition and not parts.words and not parts.short


def is_list_name(name: str) -> bool:
    """Whether a name with a year is that of a list, as "2027年度 開催予定" is."""
    parts = read_name(name)
    is_plural = re.search(r"^(?:\d{4} .*[a-z]{3}s|(?:\w+ ){0,2}\w+[a-z]s \d{4})$", name) and not parts.short
    has_word = any(not read_name(words).year for words in _OF_ANY_LIST.findall(fold(name)))
    return not parts.number and bool(is_plural or has_word)


def written(draft: Draft, heads: Heads) -> Row:
    name = f"{_subject(draft.headings, heads)} {draft.name}" if is_bare(draft.name) else draft.name
    return write_row(name, draft.cells, draft.link, notice_of(draft, heads))


def _subject(headings: list[str], heads: Heads, *, of_events: bool = False) -> str:
    """What the list is of: its nearest heading that says so, in its fullest form."""
    parts = (part for heading in headings for part in re.split(r" - | ?\| ?", fold(heading)))
    names = [plain(_OF_ANY_LIST.sub(" ", part)).strip(" :-()") for part in parts if not PERIOD.fullmatch(part)]
    names = [name for name in names if len(name) > 1 and not heads.known(name) and not is_bare(name)]
    if of_events:
        names = [name for name in names if heads.names_an_event(name) or heads.of_date(name) is heads.event]
    return next((name for name in names[1:] if names[0] in name and len(names[0]) < 5), names[0] if names else "")
