"""Attributes whose value is a list, under a heading or after a sentence that introduces it."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, groupby, islice, tee

from extraction.fields.field import Field, Origin, field_at
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.outline import Form, Label
from extraction.labels.reading import Reading
from extraction.page.document import Block, Span
from extraction.page.phrases import is_prose, paragraphs, sentences, trimmed
from extraction.page.words import width
from extraction.values.kinds import UNDATED, Kind

_BULLET = re.compile(r"[-*•·・●○■□◆◇◎〇①-⑳▪►➢✓✔✅+>o]\s?|\(?\d\d?(?:\.\d|[.)])\s")
_OPENS_LIST = re.compile(
    r":\s*|limited to\W*|includ(?:e|es|ing)\b\s*|such as\b\s*|(?:は|として|の例)[、 ]?(?=「|[^、/]{2,20}[、/])"
)
# Cards are often numbered on a line of their own.
_COUNTER = re.compile(r"(?m)^ *\d\d?\.? *(?:\n|\Z)")
# A number, a label, an affiliation, or a person's name.
_NO_PHRASE = re.compile(
    r"\d\d|[:(@]|[.。]$|Univ|大学|株式|^[A-Z][a-z]+(?: [A-Z][a-z.]+)+(?:,|$)|^[^\x00-\x7f]{1,3} [^\x00-\x7f]{1,3}$"
)
_BETWEEN_ITEMS = re.compile(r"; |(?<=[^\x00-\x7f]) ?/ ?|(?:^| )\d\d?\. ")
_LEAST_MERIT = 0.75
_MAX_PROSE_BETWEEN = 2
_MIN_ITEMS = 3
_LONGEST_ITEM = 180


def list_fields(
    reading: Reading, dictionary: Dictionary, known: list[tuple[Label, Entry]], dated: list[Span]
) -> Iterator[Field]:
    document = reading.document
    dates = {document.block_at(span.start) for span in dated}
    for entry in dictionary.with_role(Role.LIST):
        # A topic such as "Program analysis" may match a cue; only a whole name ends the list.
        others = (label.span for label, other in known if other is not entry and _is_outside_list(reading, label))
        stops = dates | {document.block_at(span.start) for span in others if dictionary.named(document.folded_of(span))}
        labels = list({label.span: label for label, other in known if other is entry}.values())
        found = []
        for label, following in zip(labels, [*labels[1:], None], strict=False):
            span = _section_list(reading, label, stops)
            if following and span.holds(following.span.start):
                span = Span(span.start, max(span.start, document.block_at(following.span.start).start - 1))
            found.append(field_at(document, entry.key, span, label.span))
        if not any(_is_list(reading, f) and dictionary.named(f.label or "") for f in found):
            found += _introduced_list(reading, dictionary, entry, stops, [f.span for f in found if f.span])
        if dated and entry.sentence_cues and not any(field.text.count("\n") > 1 for field in found):
            found += _plain_list(reading, dictionary, entry)
        for field in found:
            field.text = _COUNTER.sub("", field.text).strip()
            yield field


def leading_list(reading: Reading, section: Span) -> Span | None:
    """The section if it opens with short lines that are no menu, up to a subheading that has prose under it."""
    document = reading.document
    lines = document.blocks_in(section)[:120]
    count = next((index for index, line in enumerate(lines) if line.span.length > _LONGEST_ITEM), len(lines))
    if count <= _MIN_ITEMS or sum(document.is_linked(line.span) for line in lines[:count]) > count * 0.7:
        return None
    for index in range(max(count - 2, _MIN_ITEMS), count) if count < len(lines) else ():
        over = reading.outline.headings_over(lines[index + 1].start)[:1]
        if over and lines[index].span.holds(over[0].span.start):
            return Span(section.start, lines[index - 1].end)
    return section


def counted_share(reading: Reading, span: Span) -> float:
    """The share of the lines that open with an amount."""
    lines = reading.document.folded_of(span).splitlines()
    return sum(bool(re.match(r"\W*[\d¼½¾⅓⅔]", line)) for line in lines) / max(len(lines), 1)


def _is_list(reading: Reading, field: Field) -> bool:
    lines = reading.document.blocks_in(field.span) if field.span else []
    return len(lines) > _MIN_ITEMS and sum(_is_item(reading, line) for line in lines) > len(lines) / 2


def _introduced_list(
    reading: Reading, dictionary: Dictionary, entry: Entry, stops: set[Block], covered: list[Span]
) -> list[Field]:
    """The first list that a sentence introduces; failing that, the first sentence that is a list."""
    leads = _introductions(reading, dictionary, entry)
    first, again = tee(islice((lead for lead in leads if not any(span.overlaps(lead) for span in covered)), 8))
    for lead, span in chain(
        ((lead, _list_after(reading, lead.end, stops)) for lead in first),
        ((lead, _list_within(reading, lead)) for lead in again),
    ):
        if span and not any(other.holds(span.start) for other in covered):
            span = Span(span.start, min([span.end, *(other.start - 1 for other in covered if span.holds(other.start))]))
            found = dictionary.name_within(reading.document.folded_of(lead), entry)
            name = Span(lead.start + found[0], lead.start + found[1]) if found else None
            return [field_at(reading.document, entry.key, span, name, origin=Origin.SENTENCE, confidence=0.7)]
    return []


def _plain_list(reading: Reading, dictionary: Dictionary, entry: Entry) -> list[Field]:
    """The list that looks most like one of subjects, by its items and by the line before it, if one stands out."""
    document = reading.document
    judged = [(_merit(reading, dictionary, span, items), span) for span, items in _unnamed_lists(reading)]
    best, second = [*sorted(judged, reverse=True), (0, None), (0, None)][:2]
    if not best[1] or best[0] < _LEAST_MERIT or best[0] - second[0] < 0.1:
        return []
    return [field_at(document, entry.key, best[1], origin=Origin.SENTENCE, confidence=0.6)]


def _unnamed_lists(reading: Reading) -> Iterator[tuple[Span, list[str]]]:
    """Runs of short lines that look alike, and single lines that are cut into short parts, each with its items."""
    document = reading.document

    def form(block: Block) -> tuple[object, ...] | None:
        if block.node.chrome or block.heading_level or block.span.length > 80 or document.is_linked(block.span):
            return None
        has_bullet = _has_bullet(reading, block)
        look = (has_bullet, block.node.tag, has_bullet or document.is_bold(block.span))
        return look if has_bullet or not is_prose(document.folded_of(block.span)) else None

    for look, group in groupby(document.blocks[1:400], form):
        blocks = list(group)
        if look and len(blocks) > _MIN_ITEMS:
            yield Span(blocks[0].start, blocks[-1].end), [document.folded_of(trimmed(document, b.span)) for b in blocks]
            continue
        for block in blocks:
            items = [] if block.node.chrome else _BETWEEN_ITEMS.split(document.folded_of(block.span)[:400])
            if len(items) > _MIN_ITEMS and not document.is_linked(block.span):
                yield block.span, [item.strip() for item in items if item.strip()]


def _merit(reading: Reading, dictionary: Dictionary, span: Span, items: list[str]) -> float:
    """How much a list looks like one of subjects, up to 1.

    People, rules, dates and menus have other items than subjects have, or a label that says what they are.
    """
    document = reading.document

    def is_subject(item: str) -> bool:
        return not (is_prose(item) or _NO_PHRASE.search(item) or dictionary.named(item))

    lead = document.folded_of(document.blocks[document.block_at(span.start).index - 1].span)
    headings = [document.folded_of(each.span) for each in reading.outline.headings_over(span.start)[:1]]
    names = [] if is_prose(lead) and lead.endswith(":") else [text for text in (lead, *headings) if not is_prose(text)]
    labels = (dictionary.match(text.rstrip(":"), UNDATED) for text in names)
    is_named = any(entry and entry.role != Role.TITLE for entry in labels)
    is_led = lead.endswith(":") or is_prose(lead) or lead in headings
    return sum(map(is_subject, items)) / len(items) - 0.5 * is_named - 0.3 * (not is_led)


def _is_outside_list(reading: Reading, label: Label) -> bool:
    """Whether a label can end a list. A bulleted "Format: ..." cannot, since it is one of the items."""
    line = reading.document.block_at(label.span.start)
    return label.form == Form.HEADING or (label.form == Form.LEAD and not _has_bullet(reading, line))


def _introductions(reading: Reading, dictionary: Dictionary, entry: Entry) -> Iterator[Span]:
    document = reading.document
    for paragraph in paragraphs(document):
        is_content = paragraph.length > 10 and not document.block_at(paragraph.start).node.chrome
        if is_content and dictionary.may_match_sentence(document.folded_of(paragraph), entry):
            for sentence in sentences(document, paragraph)[-2:]:
                text = document.folded_of(sentence)[:600]
                if dictionary.may_match_sentence(text, entry) and dictionary.match_sentence(text, Kind.TEXT) is entry:
                    yield Span(sentence.start, paragraph.end)
                    break


def _section_list(reading: Reading, label: Label, stops: set[Block]) -> Span:
    document, section, form = reading.document, label.value, label.form
    if form in (Form.HEADING, Form.PLAIN_LINE):
        # Groups of topics often have headings as large as the section's own.
        listed = _list_after(reading, section.start - 1, stops)
        if listed and (listed.end > section.end and (section.length < 400 or form == Form.PLAIN_LINE)):
            return Span(min(section.start, listed.start), listed.end)
    row = document.block_at(label.span.start).node.closest("tr") if form == Form.CELL else None
    if row and section.start >= row.end and (table := row.closest("table")):
        # A column's head names every row under it.
        section = Span(row.end + 1, table.end)
    stop = next((block for block in document.blocks_in(section)[1:] if block in stops), None)
    return Span(section.start, stop.start - 1) if stop else section


def _list_after(reading: Reading, offset: int, stops: set[Block]) -> Span | None:
    document = reading.document
    lead = document.block_at(max(offset - 1, 0))
    items: list[Block] = []
    prose = 0
    headings = (document.block_at(each.span.start) for each in reading.outline.headings_over(offset - 1))
    level = min((block.heading_level for block in headings if block.heading_level), default=0)
    # A list that opens with a heading is in groups, and goes on past headings of that level.
    opening = document.blocks[lead.index + 1].heading_level if lead.index + 1 < len(document.blocks) else 0
    level = min(level, opening - 1) if opening else level
    for block in document.blocks[lead.index + 1 : lead.index + 300]:
        if block in stops or block.node.chrome != lead.node.chrome or (items and 0 < block.heading_level <= level):
            break
        if _is_item(reading, block):
            items.append(block)
            prose = 0
            continue
        prose += 1
        # A paragraph after marked items ends the list; after a subheading it describes that group.
        is_end = len(items) >= _MIN_ITEMS and _has_bullet(reading, items[-1]) and block.after_gap
        if prose > _MAX_PROSE_BETWEEN or (is_end and document.folded[block.end - 1] != ":"):
            break
    # Where any item has a bullet, the last such item ends the list.
    items = list(dropwhile(lambda item: not _has_bullet(reading, item), reversed(items)))[::-1] or items
    is_pair = len(items) == 2 and items[0].index == lead.index + 1 and all(item.node.tag == "li" for item in items)
    return Span(items[0].start, items[-1].end) if is_pair or len(items) >= _MIN_ITEMS else None


def _has_bullet(reading: Reading, block: Block) -> bool:
    return bool(block.node.closest("li", "dd") or _BULLET.match(reading.document.folded, block.start))


def _is_item(reading: Reading, block: Block) -> bool:
    document = reading.document
    text = document.folded_of(block.span)
    opens_bold = block.runs[0].style.bold and not block.runs[-1].style.bold
    is_phrase = text.endswith((";", "; and")) or (width(text) < 130 and not text.endswith((".", "。")))
    return opens_bold or is_phrase or _has_bullet(reading, block)


def _list_within(reading: Reading, lead: Span) -> Span | None:
    text = reading.document.folded_of(lead)
    start = _OPENS_LIST.search(text)
    if start and len(re.findall("[,;、/]|」「", text[start.end() :])) >= _MIN_ITEMS:
        return Span(lead.start + start.end(), lead.end)
    return None
