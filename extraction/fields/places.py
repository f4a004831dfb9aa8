"""The headline place: under a label, beside the headline date, in a sentence, the banner or the title."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import starmap, takewhile

from extraction.fields.dates import DateFinder
from extraction.fields.features import terms
from extraction.fields.field import LEAST_CONFIDENCE, Field, Origin, field_at
from extraction.fields.proposal import Proposal
from extraction.labels.cues import Cue
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.reading import Reading
from extraction.labels.scorer import DEFAULT_SCORER
from extraction.page.document import Block, Span
from extraction.page.phrases import is_prose, paragraphs, sentences, trimmed
from extraction.page.words import fold
from extraction.values.gazetteer import prefectures
from extraction.values.kinds import Kind
from extraction.values.place_names import Certainty
from extraction.values.places import ONLINE, Place, best_town, is_located, read_address, read_place, says_hybrid

_MOST_OPTIONS, _LONGEST_CAPTION = 30, 140
# A street address with no date beside it is usually the organisers' contact address.
_STREET_ADDRESS = re.compile(r"〒|\d-\d+$|\b\d{5}\b")
# 金沢大学 and 東京支部 only say who holds the meeting.
_ORGANISER = re.compile(r"[^\s\d|()-]{0,6}?(?:大学|高専|研究室|研究所|学会|協会|支部|[都道府県市]立)| Univ")
# A place in brackets after a label of its own says where somebody works.
_AFFILIATION = re.compile(r"^[^(\d:]*+:[^(]++\(")
# "Contact: Kobe office"
_LABELLED = re.compile(r"^[^(]*:|\w ?\(")
_NOW_ONLINE = re.compile(
    r"(?i)\b(?:has|have|is|was) (?:been )?moved (?:fully )?online|オンライン(?:開催)?[にへ]変更(?:し|いたし|とな|にな)"
)
# "... MAPS 2027, the 3rd Meeting on Maps, Graz, Austria."
_ENDS_IN_PLACE = re.compile(r"\d{4}, [^.]{0,200}, ([A-Z][^,.]{2,30}, [A-Z][^,.]{1,30})\.$")
_CONTRAST = re.compile(r"(?<=[ただす]が)[、,]|, but ")
_OTHER_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def place_proposals(dates: DateFinder, stated: list[Field]) -> Iterator[Proposal]:
    """One for each mention that may be the headline place. `stated` are the fields from labels and schema.org."""
    reading, dictionary, model = dates.reading, dates.dictionary, dates.dictionary.scorers
    for entry in dictionary.with_role(Role.HEADLINE, Kind.PLACE)[:1]:
        own = (field for field in stated if field.attribute == entry.key and field.confidence >= LEAST_CONFIDENCE)
        found = _PlaceFinder(dates, entry).fields()
        fields = [field for field in (*own, *found) if is_located(field.value)][:_MOST_OPTIONS]
        if fields and says_hybrid(dates.document.folded[:12_000]):
            for field in fields:
                field.value = replace(field.value, online=True) if isinstance(field.value, Place) else field.value
        scorer = model.places if model and entry in dictionary.scored.values() else DEFAULT_SCORER
        # Of the mentions of one place, the labelled one is shown.
        ranked = sorted(fields, key=lambda f: (_kind(f) != "town", -round(f.confidence, 1), len(f.text)))
        for field in fields:
            same = [other for other in ranked if field.value and field.value.agrees(other.value)]
            if scorer is not DEFAULT_SCORER and _is_curated(reading, dictionary.curated, field):
                yield Proposal(entry, replace(same[0], confidence=0.99), same, overrules=True)
            else:
                features = {*_features(reading, field, fields), f"{field.origin} event {bool(dates.event_matches)}"}
                yield Proposal(entry, replace(same[0], confidence=field.confidence), same, features, scorer)
            for side in dictionary.with_role(Role.SIDE, Kind.PLACE)[-1:] if field.label else ():
                yield Proposal(side, replace(field, attribute=side.key), is_spare=True)


@lru_cache(maxsize=8)
def _cues(sources: tuple[str, ...]) -> list[Cue]:
    return list(map(Cue, sources))


def _kind(field: Field) -> str:
    return "town" if getattr(field.value, "has_point", False) else "online"


def _line(reading: Reading, span: Span) -> str:
    block = reading.document.block_at(span.start)
    return reading.document.folded[max(block.start, span.start - 90) : min(block.end, span.start + 90)]


def _is_curated(reading: Reading, curated: Dictionary, field: Field) -> bool:
    if field.label:
        return bool(curated.match(fold(field.label), (Kind.PLACE,)))
    span = field.span if field.origin == Origin.SENTENCE and curated.entries else None
    return bool(span and curated.match_sentence(_line(reading, span), Kind.PLACE))


def _features(reading: Reading, field: Field, fields: list[Field]) -> Iterator[str]:
    document, origin, kind = reading.document, field.origin.value, _kind(field)
    yield from ("bias", f"{origin} {field.confidence:.2f}", origin, f"{kind} {origin}", f"{kind} {document.japanese}")
    if field.span:
        yield from (*terms("label", fold(field.label or "")), *terms("line", _line(reading, field.span)))
        yield f"in {document.block_at(field.span.start).node.chrome}"
    for other in fields:
        if other is not field:
            side = "with" if field.value and field.value.agrees(other.value) else f"{kind} against"
            yield from (side, f"{side} {other.origin}", f"{side} stronger {other.confidence > field.confidence}")


class _PlaceFinder:
    def __init__(self, dates: DateFinder, entry: Entry) -> None:
        self.reading, self.dictionary, self.document = dates.reading, dates.dictionary, dates.document
        self.dates, self.entry, self._text = dates, entry, dates.document.folded_of

    def fields(self) -> list[Field]:
        spans = (*self.beside_event_date(), *self.in_sentences(), *self.in_banner())
        return [*filter(None, starmap(self.field, spans)), *self.in_title(), *self.under_directions(), *self.in_name()]

    def beside_event_date(self) -> Iterator[tuple[Span, Origin, float, Certainty]]:
        blocks = self.document.blocks
        for match in self.dates.event_matches:
            date, block = match.pair.mention.extent, self.document.block_at(match.pair.mention.span.start)
            if match.pair.sentence:
                # "After Oslo (2025), we meet in Graz": the town comes after the other year.
                start, end = match.pair.sentence
                years = _OTHER_YEAR.finditer(self.document.folded, start, date.start)
                start = max((year.end() for year in years if self.is_of_another_year(year[0])), default=start)
                # Japanese names who holds it before the date, and where after it.
                is_after = self.document.japanese and best_town(self._text(Span(date.end, end))[:200])
                yield Span(date.end if is_after else start, end), Origin.SENTENCE, 0.75, Certainty.PART_OF_NAME
            else:
                yield Span(date.end, block.end), Origin.BANNER, 0.8, Certainty.PART_OF_NAME
                yield Span(block.start, date.start), Origin.BANNER, 0.8, Certainty.ALONE
            is_banner = match.origin == Origin.BANNER or (not match.pair.own and date.start < self.reading.banner_end)
            around = {1: 0.72, -1: 0.72, 2: 0.62, -2: 0.62} if is_banner else {1: 0.6} if block.span.length < 60 else {}
            for distance, confidence in around.items():
                line = blocks[block.index + distance] if 0 <= block.index + distance < len(blocks) else None
                labelled = _AFFILIATION if is_banner else _LABELLED
                if line and self._is_caption(line) and not labelled.search(self._text(line.span)):
                    yield line.span, Origin.BANNER, confidence, Certainty.PART_OF_NAME

    def in_sentences(self) -> Iterator[tuple[Span, Origin, float, Certainty]]:
        for paragraph in takewhile(lambda each: each.start <= 12_000, paragraphs(self.document)):
            if paragraph.start >= 1000 and not self.dictionary.may_match_sentence(self._text(paragraph), self.entry):
                continue
            for sentence in sentences(self.document, paragraph):
                text = self._text(sentence)[:500]
                if sentence.start < 1000 and (end := _ENDS_IN_PLACE.search(text)) and not self.is_of_another_year(text):
                    yield Span(sentence.start + end.start(1), sentence.end), Origin.SENTENCE, 0.65, Certainty.QUALIFIED
                if not self.dictionary.may_match_sentence(text, self.entry):
                    continue
                # "Last year we met in Oslo, but this year ..."
                contrast = _CONTRAST.search(self.document.folded, *sentence)
                is_past = contrast and self._is_side(Span(sentence.start, contrast.start()))
                clause = Span(contrast.end(), sentence.end) if contrast and is_past else sentence
                text = self._text(clause)[:500]
                if self.dictionary.match_sentence(text, Kind.PLACE) is self.entry and not self.is_of_another_year(text):
                    # "Has moved online" must win, because pages leave the old venue in place.
                    yield clause, Origin.SENTENCE, 1 if _NOW_ONLINE.search(text) else 0.65, Certainty.PART_OF_NAME

    def _is_side(self, span: Span) -> bool:
        return self.dictionary.match_sentence(self._text(span)[:500], Kind.PLACE) not in (None, self.entry)

    def in_title(self) -> Iterator[Field]:
        for text in (self.document.title, self.document.meta.get("description", "")[:160]):
            town = best_town(text, Certainty.QUALIFIED)
            if town and not self.is_of_another_year(text):
                words = text[town.start : town.end]
                yield Field(self.entry.key, words, read_place(words), origin=Origin.TITLE, confidence=0.55)

    def under_directions(self) -> Iterator[Field]:
        """An address under a heading that matches the place's link cues, such as "Access"."""
        document, key, cues = self.document, self.entry.key, _cues(self.entry.link_cues)
        for label in self.reading.outline.labels:
            if label.span.length < 12 and any(cue.holds(self._text(label.span), "") for cue in cues):
                for line in document.blocks_in(label.value)[:4]:
                    if not self._is_side(line.span) and (place := read_address(self._text(line.span))):
                        yield field_at(document, key, line.span, value=place, origin=Origin.HEADING, confidence=0.55)
                        return

    def in_name(self) -> Iterator[Field]:
        """Japanese meetings carry their town in their name: 地図会議＠金沢, 第3回 金沢大会."""
        title = fold(self.document.title[:120])
        town = best_town(title) if self.document.japanese else None
        if not town or _ORGANISER.match(title, town.start + 2) or self.is_of_another_year(title):
            return
        words = self.document.title[town.start : town.end]
        # A prefecture counts only if its capital has the same name: 福岡 does, and 栃木 does not.
        is_town = town.certainty > Certainty.REGION or words == "東京" or f"{words}市" in prefectures().values()
        if is_town or title[: town.start].endswith(("@", "in ")):
            yield Field(self.entry.key, words, read_place(words), origin=Origin.TITLE, confidence=0.5)

    def in_banner(self) -> Iterator[tuple[Span, Origin, float, Certainty]]:
        for block in self.document.blocks_in(Span(0, self.reading.banner_end)):
            text = self._text(block.span)
            # With no event, a footer's address is the publisher's.
            if block.node.chrome == "footer" and not self.dates.event_matches:
                continue
            if self.is_of_another_year(text) or _STREET_ADDRESS.search(text) or _AFFILIATION.match(text):
                continue
            found = block.span, Origin.BANNER, 0.58, Certainty.QUALIFIED
            # Few lines name a place, and telling a caption takes the tagger.
            if len(text) < _LONGEST_CAPTION and self.field(*found) and self._is_caption(block):
                yield found

    def field(self, span: Span, origin: Origin, confidence: float, at_least: Certainty) -> Field | None:
        span = trimmed(self.document, Span(span.start, max(span.start, min(span.end, span.start + 500))))
        text = fold(self.document.unstruck_of(span))
        town = best_town(text, at_least)
        online = ONLINE.search(text) if origin == Origin.SENTENCE or len(text) < 40 else None
        place = read_place(text, at_least=at_least) if town or online else None
        if town and place and place.has_point:
            confidence = round(confidence - 0.1 * (town.certainty == Certainty.PART_OF_NAME), 2)
            found = town.start, town.end
        elif online and is_located(place):
            found = online.span()
        else:
            return None
        if origin == Origin.SENTENCE:
            span = Span(span.start + found[0], span.start + found[1])
        return field_at(self.document, self.entry.key, span, value=place, origin=origin, confidence=confidence)

    def is_of_another_year(self, text: str) -> bool:
        years = _OTHER_YEAR.findall(text)
        return bool(years and (own := self.dates.context.own_years) and own.isdisjoint(map(int, years)))

    def _is_caption(self, block: Block) -> bool:
        """Whether the line is a short phrase that is neither a menu's nor about some other place."""
        text = self._text(block.span)
        is_menu = block.node.chrome == "nav" and self.document.is_linked(block.span)
        if len(text) >= _LONGEST_CAPTION or is_menu or is_prose(text[:80]):
            return False
        headings = [self._text(each.span) for each in self.reading.outline.headings_over(block.start)[:1]]
        return not (self._is_side(block.span) or self.dictionary.side_for(" ".join([*headings, text]), Kind.PLACE))
