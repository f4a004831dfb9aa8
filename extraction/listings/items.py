"""Reads a row that has no column heads: a list item, a card or a section."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from extraction.labels.reading import Reading
from extraction.listings.days import DAYS, MONTH_IN, PERIOD, respelled
from extraction.listings.heads import Heads, label_for
from extraction.listings.links import ADDRESS, own_link
from extraction.listings.rows import UNLABELLED, Cell, Draft, marked, plain
from extraction.page.document import Block, Span
from extraction.page.phrases import is_prose
from extraction.page.words import width
from extraction.values.editions import read_name
from extraction.values.kinds import Kind
from extraction.values.place_names import Certainty
from extraction.values.places import best_town, is_located, read_place

_EDGES = " \n,;:.|/-·•、。@~■□◆◇●○◎★☆▼▽"
_LEAD = re.compile(r"[^,;.|/()、。·•]*$")
_LABELLED = re.compile(r"[【\[]?([^:,;.|/()、。·•【】\[\]]{1,30}?) ?[:】\]]")
_BREAK = re.compile(r"[,:、] ?| [-|/·•] | ?[(@]| (?:in|at) |(?<=[^\x00-\x7f]) ")
_LONG_LINE = 200


class Items:
    def __init__(self, reading: Reading, heads: Heads) -> None:
        self.reading, self.document, self.heads = reading, reading.document, heads
        self.dates = sorted([*(pair.mention.extent for pair in reading.pairs), *self._bare_days()])
        self._places: dict[Span, bool] = {}

    def _bare_days(self) -> Iterator[Span]:
        """Days that open a line, somewhere under a line that is a month."""
        is_under_month = False
        for block in self.document.blocks:
            if block.span.length < 16 and PERIOD.fullmatch(text := self.document.folded_of(block.span)):
                is_under_month = not re.fullmatch(r"\d+年?度?", text)
            elif block.heading_level and MONTH_IN.search(self.document.folded_of(block.span)):
                is_under_month = True
            elif is_under_month and (days := DAYS.match(self.document.folded, block.start, block.end)):
                after = self.document.folded[days.end() : days.end() + 4]
                if re.match(r"\n|:\D| -" if days[0].isdecimal() or days[0][-1] in "tdh" else r"[\s:,]", after):
                    yield Span(*days.span())

    def dates_in(self, span: Span) -> list[Span]:
        return self.dates[bisect_left(self.dates, (span.start, 0)) : bisect_left(self.dates, (span.end, 0))]

    def draft(self, span: Span, spanning: list[Span]) -> Draft:
        """The draft of a row. `spanning` holds the cells of rows above that reach into this one."""
        draft = Draft(span)
        blocks = [block for each in (*spanning, span) for block in self.document.blocks_in(each)]
        parts: list[tuple[str, Span]] = []
        label = ""
        for block in blocks:
            text = plain(self.document.folded_of(block.span)).strip(_EDGES)
            if PERIOD.fullmatch(text) and not label and not block.heading_level:
                draft.headings.insert(0, text)
            elif not label and block is not blocks[-1] and self._is_label(block, text):
                label = text
            elif not (text.isdecimal() and not label and not self.dates_in(block.span)):
                parts += [(label, block.span)] if label else self._parts(block)
                label = ""
        free = [part for label, part in parts if not label and not self._is_date(part)]
        name = self._name_among(free)
        if name:
            index = parts.index(("", name))
            name, place = self._name_and_place(name)
            parts[index : index + 1] = [("", place)] if place else []
            draft.name = plain(self.document.words_of(name))
        draft.cells = self._cells(parts, draft.name)
        linking = [part for label, part in parts if not (label and self.heads.entry(label, Kind.PLACE))]
        draft.link = own_link(self.document, name, linking, self._is_place)
        return draft

    def _is_label(self, block: Block, text: str) -> bool:
        is_known = self.heads.known(text) or (width(text) < 30 and self.heads.says_due(text))
        return bool(is_known) and not self.dates_in(block.span) and not self.document.is_linked(block.span)

    def _parts(self, block: Block) -> Iterator[tuple[str, Span]]:
        """A line cut at its dates and labels."""
        if width(self.document.words_of(block.span)) > _LONG_LINE:
            yield "", block.span
            return
        position = block.start
        for date in self.dates_in(block.span):
            before = self.document.folded[position : date.start].rstrip(" :】]")
            lead = _LEAD.findall(before)[0]
            # In "第3回 地図研究会 締切" only the last word is the label.
            if read_name(lead).has_edition or not lead.isascii():
                lead = re.split(r"\d+回?|(?<=\S\S) (?=[^\x00-\x7f])", lead)[-1]
            label = lead.strip(f"{_EDGES}【[")
            is_label = bool(self.heads.says_due(label) or self.heads.known(label))
            if not is_label and width(label) < 30 and not block.heading_level:
                is_label = self.heads.of_date(label) not in (None, self.heads.event)
            after = re.match(r" ?\(?([^\d(),]{1,12})\)?$", self.document.folded[date.end : block.end])
            yield from self._undated_parts(Span(position, position + len(before) - len(lead) * bool(is_label)))
            if not is_label and after and self.heads.says_due(after[1]):
                yield after[1], date
                return
            yield label if is_label else "", date
            position = date.end
        yield from self._undated_parts(Span(position, block.end))

    def _undated_parts(self, span: Span) -> Iterator[tuple[str, Span]]:
        """Text with no date, cut at its first known label."""
        for match in _LABELLED.finditer(self.document.folded, span.start, max(span.end, span.start)):
            label = next(filter(self.heads.known, (match[1].strip(), match[1].rpartition(" ")[2])), "")
            if label and (value := self._trimmed(Span(match.end(), span.end))):
                before = self._trimmed(Span(span.start, match.end(1) - len(label)))
                yield from [("", before)] if before else []
                yield label, value
                return
        if whole := self._trimmed(span):
            yield "", whole

    def _trimmed(self, span: Span) -> Span | None:
        text = self.document.folded_of(span)
        start = span.end - len(text.lstrip(f"{_EDGES})】]・"))
        text = self.document.folded[start : span.end].rstrip(f"{_EDGES}(【[")
        text = text.removesuffix(")") if "(" not in text else text
        return Span(start, start + len(text)) if re.search(r"\w", text) else None

    def _is_date(self, span: Span) -> bool:
        return span in self.dates_in(span)

    def _is_place(self, span: Span) -> bool:
        if span not in self._places:
            self._places[span] = self._names_place(span)
        return self._places[span]

    def _names_place(self, span: Span) -> bool:
        text = plain(self.document.folded_of(span))
        if width(text) > 120 or self.dates_in(span) or is_prose(text.split(",")[0]):
            return False
        is_brief = width(text) < 30 or ((town := best_town(text)) and 2 * (town.end - town.start) > len(text))
        return is_located(read_place(text, at_least=Certainty.REGION if is_brief else Certainty.QUALIFIED))

    def _name_among(self, parts: list[Span]) -> Span | None:
        """Of the parts that rank highest, one that is no place; then one that is set off. Places are slow to tell."""
        ranks = {part: self._name_rank(part) for part in parts}
        top = max(ranks.values(), default=())
        best = [part for part in parts if ranks[part] == top]
        if len(best) > 1 and any(top):
            best.sort(key=self._is_set_off, reverse=True)
            return next((part for part in best if not self._is_place(part)), best[0])
        return best[0] if best else None

    def _is_set_off(self, span: Span) -> bool:
        document = self.document
        return (document.is_bold(span) or document.is_linked(span)) and width(document.folded_of(span)) > 8

    def _name_rank(self, span: Span) -> tuple[bool, ...]:
        document, text = self.document, self.document.folded_of(span)
        if width(text) > _LONG_LINE or ADDRESS.match(text):
            return (False,)
        name, is_heading = read_name(text), bool(document.block_at(span.start).heading_level)
        is_numbered = bool(name.year or name.number) and not is_prose(text)
        return True, is_heading, is_numbered

    def _name_and_place(self, span: Span) -> tuple[Span, Span | None]:
        """The span cut into a name and the place after it, if it has one: "MapConf 2027, Kobe, Japan"."""
        for cut in _BREAK.finditer(self.document.folded, span.start + 2, span.end):
            name, place = Span(span.start, cut.start()), self._trimmed(Span(cut.end(), span.end))
            if place and self.document.is_linked(Span(name.end - 1, place.start + 1)) and cut[0] == " ":
                continue
            if place and (
                self.document.is_linked(name) or read_name(self.document.words_of(name)).has_edition or "," in cut[0]
            ):
                text = self.document.folded_of(place)
                town = best_town(text)
                is_plain = not town or town.certainty >= Certainty.QUALIFIED or town.start == 0
                is_name = (
                    self.heads.names_an_event(text)
                    or read_name(text).has_edition
                    or (town and town.certainty < Certainty.QUALIFIED and len(text) - town.end > 3)
                )
                if is_plain and not is_name and self._is_place(place):
                    return name, place
        return span, None

    def _cells(self, parts: list[tuple[str, Span]], name: str) -> list[Cell]:
        heads, cells = self.heads, []
        has_place = any(label and heads.entry(label, Kind.PLACE) for label, _ in parts)
        for label, span in parts:
            text = marked(self.document, span)
            if not label and self._is_date(span):
                label = UNLABELLED
            elif not label and not has_place and self._is_place(span):
                label, has_place = label_for(heads.place, name + text), True
            cells.append(Cell(label, respelled(text, self.reading) if label and self.dates_in(span) else text))
        if not any(label and self.dates_in(span) for (label, _), (_, span) in zip(cells, parts, strict=True)):
            # The row's only dates stand in running text.
            for date in [date for _, span in parts for date in self.dates_in(span)][:1]:
                start = max(date.start - 60, self.document.block_at(date.start).start)
                around = self.document.folded[start : date.end + 12]
                if heads.dictionary.match_sentence(around, Kind.DATE) in (None, heads.event):
                    cells.insert(0, Cell(UNLABELLED, marked(self.document, date)))
        return cells
