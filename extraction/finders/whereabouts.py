"""The headline place, where no label gives it: beside the headline date, in a sentence, the banner or the title."""

import re
from collections.abc import Iterator

from extraction.dictionary import Dictionary, Entry, Kind, Role
from extraction.document import Block, Span
from extraction.finders.claims import Claim
from extraction.phrases import is_prose, paragraphs, sentences, trimmed
from extraction.reading import Field, Reading
from extraction.values.place_names import Sureness
from extraction.values.places import ONLINE, best_town, is_located, read_place
from extraction.words import fold

# With no date beside it, a full address is where to write to.
_STREET_ADDRESS = re.compile(r"〒|\d-\d+$|\b\d{5}\b")
_HOST_TOWN = re.compile(r"(?:@|\d ?in) ?([^\W\d]{2,12})(?:$| [-|])")
_OTHER_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def unlabelled_places(reading: Reading, dictionary: Dictionary, event_claims: list[Claim]) -> Iterator[Field]:
    for entry in dictionary.with_role(Role.HEADLINE, Kind.PLACE)[:1]:
        finder = _Finder(reading, dictionary, entry)
        for span, origin, confidence, at_least in (*finder.beside(event_claims), *finder.spoken(), *finder.in_banner()):
            if field := finder.field(span, origin, confidence, at_least):
                yield field
        for text in (reading.document.title, reading.document.meta.get("description", "")[:160]):
            town = best_town(text, Sureness.QUALIFIED)
            if town and not finder.is_of_another_year(text):
                words = text[town.start : town.end]
                yield Field(entry.key, words, read_place(words), origin="title", confidence=0.55)
        if hosted := _HOST_TOWN.search(fold(reading.document.title)):
            place = read_place(hosted[1], at_least=Sureness.REGION)
            if is_located(place):
                yield Field(entry.key, hosted[1], place, origin="title", confidence=0.5)


class _Finder:
    def __init__(self, reading: Reading, dictionary: Dictionary, entry: Entry) -> None:
        self.reading, self.dictionary, self.entry, self.document = reading, dictionary, entry, reading.document

    def beside(self, claims: list[Claim]) -> Iterator[tuple[Span, str, float, Sureness]]:
        blocks = self.document.blocks
        for claim in claims:
            date, block = claim.pair.mention.extent, self.document.block_at(claim.pair.mention.span.start)
            if claim.pair.sentence:
                yield claim.pair.sentence, "sentence", 0.75, Sureness.PART_OF_NAME
                continue
            yield Span(date.end, block.end), "banner", 0.8, Sureness.PART_OF_NAME
            yield Span(block.start, date.start), "banner", 0.8, Sureness.ALONE
            if claim.origin == "banner":
                for distance, confidence in ((1, 0.72), (-1, 0.72), (2, 0.62), (-2, 0.62)):
                    if 0 <= block.index + distance < len(blocks) and self._is_caption(
                        line := blocks[block.index + distance]
                    ):
                        yield line.span, "banner", confidence, Sureness.PART_OF_NAME

    def spoken(self) -> Iterator[tuple[Span, str, float, Sureness]]:
        document = self.document
        for paragraph in paragraphs(document):
            if paragraph.start > 12_000:
                return
            for sentence in sentences(document, paragraph) if paragraph.length > 12 else ():
                text = document.folded_of(sentence)[:500]
                if self.dictionary.spoken_of(text, Kind.PLACE) is self.entry and not self.is_of_another_year(text):
                    yield sentence, "sentence", 0.65, Sureness.PART_OF_NAME

    def in_banner(self) -> Iterator[tuple[Span, str, float, Sureness]]:
        for block in self.document.blocks_in(Span(0, self.reading.banner_end)):
            text = self.document.folded_of(block.span)
            if self._is_caption(block) and not self.is_of_another_year(text) and not _STREET_ADDRESS.search(text):
                yield block.span, "banner", 0.58, Sureness.QUALIFIED

    def field(self, span: Span, origin: str, confidence: float, at_least: Sureness) -> Field | None:
        span = trimmed(self.document, Span(span.start, max(span.start, min(span.end, span.start + 500))))
        text = self.document.folded_of(span)
        place = read_place(text, at_least=at_least)
        if not place or not is_located(place):
            return None
        town, online = best_town(text, at_least), ONLINE.search(text)
        if town and place["lat"] is not None:
            confidence -= 0.1 * (town.sureness == Sureness.PART_OF_NAME)
            found = town.start, town.end
        elif online and (origin == "sentence" or len(text) < 40):
            found = online.span()
        else:
            return None
        if origin == "sentence":
            span = Span(span.start + found[0], span.start + found[1])
        return self.reading.field(self.entry.key, span, value=place, origin=origin, confidence=round(confidence, 2))

    def is_of_another_year(self, text: str) -> bool:
        calendar = self.reading.calendar
        own = {calendar.year, calendar.event and calendar.event[0].year} - {None}
        years = set(map(int, _OTHER_YEAR.findall(text)))
        return bool(own and years and not years & own)

    def _is_caption(self, block: Block) -> bool:
        text = self.document.folded_of(block.span)
        menu = block.node.chrome == "nav" and self.document.is_linked(block.span)
        if len(text) >= 140 or menu or is_prose(text[:80]):
            return False
        headings = [self.document.folded_of(each.span) for each in self.reading.outline.headings_over(block.start)[:1]]
        is_side = self.dictionary.spoken_of(text, Kind.PLACE) not in (None, self.entry)
        is_side = is_side or bool(self.dictionary.side_for(" ".join([*headings, text]), Kind.PLACE))
        return not is_side
