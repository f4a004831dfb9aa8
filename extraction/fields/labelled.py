"""Fields whose label the dictionary knows: texts, quantities and places, and dates that are still undecided."""

import re
from itertools import chain, takewhile

from extraction.fields.field import Field, Origin, field_at
from extraction.fields.lists import counted_share, leading_list
from extraction.labels.date_context import DateContext
from extraction.labels.dictionary import Dictionary, Entry, Role, head_keys, label_key
from extraction.labels.outline import Form, Label, tag_and_class
from extraction.labels.pieces import find_pieces
from extraction.labels.reading import Reading
from extraction.page.document import Block, Span
from extraction.page.phrases import without_asides
from extraction.page.words import fold
from extraction.values.date_grammar import find_dates
from extraction.values.dates import is_undecided
from extraction.values.kinds import UNDATED, Kind, read_value
from extraction.values.place_names import Certainty
from extraction.values.places import Place, is_located, read_address, read_hybrid_place, read_place
from extraction.values.quantities import find_amounts, read_quantity

SHORT_VALUE = 200


def labelled_fields(
    reading: Reading, dictionary: Dictionary, known: list[tuple[Label, Entry]], taken: list[Span]
) -> list[Field]:
    """A field for each known label, except those in `taken`, which already name a date."""
    dated, starts = {span.start for span in taken}, set()
    fields: list[Field] = []
    for label, entry in known:
        # "Date and venue" names both.
        if label.span.start in starts or (label.span.start in dated and entry.kind != Kind.PLACE):
            continue
        if label.value.length or label.rank:
            field = _field(reading, dictionary, label, entry)
            if (label.form == Form.UNMARKED and not field.value) or _is_other_number(entry, field):
                continue
            starts.add(label.span.start)
            if fields and _continues(fields[-1], field):
                earlier = fields[-1]
                earlier.span = Span(min(earlier.label_spans[0].start, label.span.start), label.value.end)
                earlier.text = reading.document.words_of(earlier.span)
                earlier.label_spans.append(label.span)
            elif field.text or label.form == Form.HEADING:
                fields.append(field)
    return fields


def slot_fields(reading: Reading, dictionary: Dictionary, context: DateContext, site: str) -> list[Field]:
    """For each attribute, the text in its first slot that has a value of its kind."""
    fields: dict[str, Field] = {}
    found = find_pieces(reading, site) if dictionary.by_slot else []
    # A slot of the template is surer than one of running text.
    for span, slot, *_ in sorted(found, key=lambda piece: piece.is_in_prose):
        if (entry := dictionary.by_slot.get(slot)) and entry.key not in fields:
            text = reading.document.words_of(span)
            pair = context.pair_at(span) if entry.kind == Kind.DATE else None
            value = context.value(pair, None) if pair else read_value(entry.kind, text, entry.choices)
            if value or pair or entry.kind not in (Kind.DATE, Kind.QUANTITY):
                fields[entry.key] = Field(entry.key, text, value, span, origin=Origin.TEMPLATE, confidence=0.91)
    return list(fields.values())


def _is_other_number(entry: Entry, field: Field) -> bool:
    """Whether a date's label has some other number after it, as in "Abstract: 300 words"."""
    text = fold(field.text[:SHORT_VALUE])
    return entry.kind == Kind.DATE and bool(re.search(r"\d", text)) and not find_dates(text, japanese=True)


def _continues(earlier: Field, later: Field) -> bool:
    """Whether two sections in a row are one value, as "Ingredients for the dough" and "… for the filling" are."""
    if earlier.attribute != later.attribute or earlier.value or not (earlier.text and earlier.span and later.text):
        return False
    first, second = earlier.label or "", later.label or ""
    is_part = label_key(first) != label_key(second) and head_keys(first)[:1] == head_keys(second)[:1]
    return is_part and 0 < later.position - earlier.span.end < 4


def known_labels(reading: Reading, dictionary: Dictionary) -> list[tuple[Label, Entry]]:
    """The page's labels that the dictionary knows, each with its entry."""
    return [(label, entry) for label in reading.labels if (entry := _entry_for(reading, dictionary, label))]


def _entry_for(reading: Reading, dictionary: Dictionary, label: Label) -> Entry | None:
    document = reading.document
    text = document.folded_of(label.span)
    if document.block_at(label.span.start).node.chrome == "footer":
        return dictionary.named(text, (Kind.PLACE,))
    if label.form == Form.PLAIN_LINE:
        return dictionary.named(text, UNDATED)
    # In "Topics - see below" any words could follow, so an unmarked label needs a place or an amount after it.
    if label.form == Form.UNMARKED:
        return dictionary.named(text, (Kind.PLACE, Kind.QUANTITY))
    kinds = (Kind.DATE,) if dictionary.named(text) else UNDATED
    entry = dictionary.named(text, UNDATED) or dictionary.match(text, kinds, reading.lowered)
    if entry and entry.kind == Kind.DATE and entry.role != Role.ANY and label.value.length > 60:
        return dictionary.match(text, UNDATED, reading.lowered)
    return None if entry and entry.role == Role.TITLE else entry


def _field(reading: Reading, dictionary: Dictionary, label: Label, entry: Entry) -> Field:
    document = reading.document
    span = label.value if label.value.length or entry.kind != Kind.TEXT else label.fallback or label.value
    if label.form == Form.PLAIN_LINE:
        span = _plain_section(reading, dictionary, label)
    field = field_at(document, entry.key, span, label.span, confidence=0.7 if label.form == Form.PLAIN_LINE else 0.9)
    # Of several sections with one name, the list is the value, not the chat about it or a menu.
    if entry.kind == Kind.TEXT and not entry.cues and label.rank and (listed := leading_list(reading, span)):
        merit = counted_share(reading, listed) + bool(dictionary.named(field.label or "")) / 2
        return field_at(document, entry.key, listed, label.span, confidence=round(0.91 + 0.04 * merit, 2))
    if entry.kind == Kind.QUANTITY:
        field.value = read_quantity(field.text[: SHORT_VALUE * 2])
        # An amount's section goes on with conditions and buttons.
        lines = (line for line in document.blocks_in(span)[:3] if find_amounts(document.folded_of(line.span)))
        if not entry.cues and label.rank and (line := next(lines, None)):
            return field_at(document, entry.key, line.span, label.span, value=field.value)
    elif entry.kind == Kind.CHOICE:
        field.value = read_value(entry.kind, field.text, entry.choices)
    elif entry.kind == Kind.PLACE:
        _read_place(reading, dictionary, label, field)
        if not (isinstance(field.value, Place) and field.value.has_point):
            _add_in_person_venue(reading, label, field)
        for heading in reading.outline.headings_over(label.span.start)[:1]:
            is_title = document.block_at(heading.span.start).heading_level == 1
            if not is_title and dictionary.side_for(f"{document.folded_of(heading.span)} {field.label}", Kind.PLACE):
                field.confidence = 0.3
    return field


def _plain_section(reading: Reading, dictionary: Dictionary, label: Label) -> Span:
    """The section under a plain-line heading. It ends at a marked heading or at another known name."""
    document = reading.document
    first = document.block_at(label.span.start)
    holder = next((node for node in first.node.lineage() if node.end > first.end + 30), first.node)
    end = first.end
    for block in document.blocks[first.index + 1 : first.index + 80]:
        inner = reading.outline.headings_over(block.end + 1)[:1]
        opens_section = inner and block.span.holds(inner[0].span.start) and inner[0].rank > 1
        is_alike = block.span.length < 40 and tag_and_class(block.node) == tag_and_class(first.node)
        if block.end > holder.end or opens_section or (is_alike and dictionary.named(document.folded_of(block.span))):
            break
        end = block.end
    return Span(min(first.end + 1, end), end)


def _read_place(reading: Reading, dictionary: Dictionary, label: Label, field: Field) -> None:
    """Cuts the field to its first lines that name a place. Further down come stations, airports and hotels."""
    document = reading.document
    after = document.block_at(label.span.start).index + 1
    lines = document.blocks_in(field.span)[:4] if field.span else []
    lines[1:] = takewhile(lambda line: not _is_someone_elses_address(reading, dictionary, line), lines[1:])
    # The hall's name may be a heading as large as its label.
    lines = lines or document.blocks[after : after + 1]
    for count in range(1, len(lines) + 1):
        span = Span(max(lines[0].start, label.value.start), min(lines[count - 1].end, lines[0].start + SHORT_VALUE * 3))
        short = span.length <= SHORT_VALUE
        text = document.unstruck_of(span)
        place = read_place(text, at_least=Certainty.REGION if short else Certainty.ALONE)
        if is_located(place):
            whole = Span(span.start, lines[min(count + 1, len(lines) - 1)].end)
            if whole.length <= SHORT_VALUE and not read_place(text, at_least=Certainty.QUALIFIED):
                fuller = read_place(document.unstruck_of(whole), at_least=Certainty.QUALIFIED)
                if fuller and fuller.has_point:
                    place, span = fuller, whole
            field.span, field.text, field.value = span, document.unstruck_of(span).strip(), place
            field.confidence -= 0 if short else 0.2
            return
        field.value = field.value or (place if short else None)
    if lines and not is_undecided(field.text[:30]) and (place := _address_of(reading, dictionary, lines[0], label)):
        field.value, field.confidence = place, 0.7


def _is_someone_elses_address(reading: Reading, dictionary: Dictionary, line: Block) -> bool:
    """Whether the line opens with words such as "Organised by:", so that its address is not the hall's."""
    label, colon, _ = reading.document.folded_of(line.span)[:16].partition(":")
    entry = dictionary.match_sentence(label, Kind.PLACE) if colon else None
    return bool(entry and entry.role == Role.SIDE)


def _add_in_person_venue(reading: Reading, label: Label, field: Field) -> None:
    """Extends the field to a hybrid meeting's hall, which may follow its online room on a line of its own."""
    document = reading.document
    first, value = document.block_at(label.span.start).index, fold(field.text[:SHORT_VALUE])
    for line in document.blocks[first + 1 : first + 5]:
        if place := read_hybrid_place(value, document.folded_of(line.span)):
            field.span = Span(label.value.start, line.end)
            field.text, field.value = document.unstruck_of(field.span).strip(), place
            return


def _address_of(reading: Reading, dictionary: Dictionary, line: Block, label: Label) -> Place | None:
    """The place in a hall's address: further down its section, just below it, or where the page names it again."""
    document = reading.document
    hall = without_asides(document.folded[max(line.start, label.value.start) : line.end])[:14]
    again = [match.end() for match in re.finditer(re.escape(hall), document.folded)][:6] if len(hall) > 3 else []
    indexes = [document.block_at(offset).index for offset in (line.end, *again)]
    below = (document.blocks[index : index + 3] for index in indexes)
    for near in chain(document.blocks_in(label.value)[:12], *below):
        text = document.folded_of(near.span)
        place = read_address(text)
        if place and not dictionary.side_for(f"{text[:20]} {document.folded_of(label.span)}", Kind.PLACE):
            return place
    return None
