"""What a page tells the dictionary learner: its label candidates and its words, each with how it is set."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import simplemma

from extraction.labels.dictionary import label_key
from extraction.labels.mentions import date_filling
from extraction.labels.outline import Form
from extraction.labels.pieces import SLOT_MARK, Piece, find_pieces
from extraction.labels.reading import Reading
from extraction.page.document import Document, Span
from extraction.page.json_ld import property_labels
from extraction.page.phrases import is_prose, without_asides
from extraction.page.words import fold, has_japanese, lemmas, nouns, width
from extraction.values.kinds import Kind
from extraction.values.place_names import Certainty
from extraction.values.places import ONLINE, best_town
from extraction.values.quantities import find_amounts, read_quantity

MAX_EXAMPLE = 80
MAX_KEY = 120
NAME_KEY = f"{SLOT_MARK}name"
_MOST_PIECES, _NEAR = 80, 600
_WIDEST_PLACE_LABEL = 20
_BY_FORM = {Form.LEAD: 1.0, Form.CELL: 1.0, Form.HEADING: 0.9, Form.PLAIN_LINE: 0.15}
_BY_CHROME = {"": 1.0, "aside": 0.55, "footer": 0.05, "nav": 0.0}
_COMMENT_OR_BYLINE = re.compile(r"(?i)(?<![a-z])(?:comments?|(?:author|reviewer|user)[_-]*name)(?![a-z])")
_ID = re.compile(r"0\d|\d{7}|\d+-\d+-\d|\d{3}-\d{4}|[A-Z]+-?\d{4}")
_LONGEST_COMMENT = 1500


class Candidate(NamedTuple):
    key: str
    text: str
    kind: Kind
    size: float
    """Relative to the page's body text."""
    bold: bool
    layout: float
    """From 0 to 1: how much its place and form say that it names a fact of this page.

    At 0 it teaches nothing, and is kept only so that a dictionary edit finds the page.
    """
    example: str
    nearness: float = 0.5
    """From 0 to 1: how near it stands to the page's name."""

    @property
    def is_slot(self) -> bool:
        return self.key.startswith(SLOT_MARK)


def find_template_candidates(reading: Reading, name: str, site: str) -> list[Candidate]:
    """The labels, the page's name, and the unlabelled texts nearest to it."""
    document = reading.document
    shown = (block for block in document.blocks if name and document.words_of(block.span).startswith(name[:40]))
    top = max(shown, key=lambda block: document.relative_size(block.span), default=None)
    origin = top.start if top else 0
    found = find_pieces(reading, site)
    pieces = sorted(found, key=lambda piece: -piece.is_in_prose - _nearness(piece.span, origin))[:_MOST_PIECES]
    own = Candidate(NAME_KEY, "", Kind.TEXT, 1, False, 1, name[:MAX_EXAMPLE])
    return [own, *find_candidates(reading, origin), *(_slot_candidate(document, piece, origin) for piece in pieces)]


def _slot_candidate(document: Document, piece: Piece, origin: int) -> Candidate:
    text, chrome = document.folded_of(piece.span), document.block_at(piece.span.start).node.chrome
    found = _candidate(document, piece.span, piece.span, Kind.TEXT, 1, origin)
    found = found._replace(key=piece.slot, text=piece.before, layout=_BY_CHROME[chrome] * 0.5)
    date = date_filling(text, japanese=document.japanese)
    return found._replace(kind=Kind.DATE if date and date.first else _kind(found._replace(layout=0), text))


def _nearness(span: Span, origin: int) -> float:
    """From 0 to 1: how near it is to the page's name. What stands above that is mostly the site's, so counts as far."""
    return round(1 / (1 + max(span.start - origin, 4 * (origin - span.start)) / _NEAR), 2)


def find_candidates(reading: Reading, origin: int = 0) -> list[Candidate]:
    """One for each label and kind: its best placed occurrence."""
    best: dict[tuple[str, Kind], tuple[Candidate, str]] = {}
    for candidate, value in _occurrences(reading, origin):
        slot = candidate.key, candidate.kind
        if candidate.key and (slot not in best or candidate.layout > best[slot][0].layout):
            best[slot] = candidate, value
    return [each._replace(kind=_kind(each, value)) if value else each for each, value in best.values()]


def count_words(document: Document) -> dict[str, tuple[int, float, int]]:
    """Each common noun's occurrences, summed font size in pixels, and bold occurrences."""
    counts: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
    for run in document.runs:
        size, bold = run.style.size, run.style.bold
        for lemma, part in lemmas(document.folded[run.start : run.end]):
            if part == "noun":
                count = counts[lemma]
                count[0] += 1
                count[1] += size
                count[2] += bold
    return {lemma: (int(times), round(size, 1), int(bold)) for lemma, (times, size, bold) in counts.items()}


def _occurrences(reading: Reading, origin: int) -> Iterator[tuple[Candidate, str]]:
    """Each as a date or a text, with the opening of its value if that may show a more exact kind."""
    document = reading.document
    dated = set()
    for pair in reading.pairs:
        label = pair.own or (pair.near[0] if pair.near and not pair.clause else None)
        is_dated = pair.mention.written.first or pair.mention.written.is_rough
        if label and is_dated and not is_prose(document.folded_of(label)):
            # In "Publisher: Knopf (1 May 2010)" the date is not the value.
            if ":" in document.folded_of(label):
                continue
            dated.add(label.start)
            yield _candidate(document, label, pair.mention.span, Kind.DATE, 1.0, origin), ""
        for other in pair.near[:3]:
            yield _candidate(document, other, pair.mention.span, Kind.DATE, 0), ""
    for name in sorted(property_labels(document.json_ld)):
        yield Candidate(label_key(name)[:MAX_KEY], name, Kind.TEXT, 1, False, 0, ""), ""
    forms = {node.start for node in document.nodes if node.tag in ("form", "button", "label")}
    for found in reading.labels:
        if found.form == Form.UNMARKED:
            yield _candidate(document, found.span, found.value, Kind.TEXT, 0), ""
        elif found.span.start not in dated:
            opening = Span(found.value.start, min(found.value.end, found.value.start + 300))
            runs = document.lettered_runs(opening) if opening.length else []
            linked = sum(min(run.end, opening.end) - run.start for run in runs if run.linked)
            # A menu's value is links, and a form's is its controls.
            is_menu = linked > 0.6 * opening.length and len(runs) > 1 and (found.rank or len(runs) > 8)
            is_form = found.span.start in forms or opening.start in forms
            is_link = not found.rank and document.is_linked(found.span)
            layout = _BY_FORM[found.form] * (0.05 if is_menu or is_form or is_link or not runs else 1)
            candidate = _candidate(document, found.span, found.value, Kind.TEXT, layout, origin)
            yield candidate, document.folded_of(opening) if candidate.layout else ""


def _candidate(document: Document, label: Span, value: Span, kind: Kind, layout: float, origin: int = 0) -> Candidate:
    text = without_asides(document.folded_of(label))
    layout *= _BY_CHROME[document.block_at(label.start).node.chrome] * (1 - 0.3 * label.start / len(document.text))
    if layout and _is_in_comment_or_byline(document, label):
        layout = 0
    return Candidate(
        key=label_key(text)[:MAX_KEY],
        text=re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", text),
        kind=kind,
        size=round(min(document.relative_size(label), 2.0), 2),
        bold=document.is_bold(label),
        # With a number in it, as in "Day 2" or "ISBN-13", only a site's template can show that it is a label.
        layout=round(min(layout, _BY_FORM[Form.PLAIN_LINE]) if re.search(r"\d", text) else layout, 2),
        example=" ".join(document.text[value.start : min(value.end, value.start + MAX_EXAMPLE)].split()),
        nearness=_nearness(label, origin),
    )


def _is_in_comment_or_byline(document: Document, label: Span) -> bool:
    """Whether it lies in a comment or a byline, where a writer's name stands above a text just as a label would."""
    # A whole article may have the class "has-comments".
    longest = min(_LONGEST_COMMENT, len(document.text) / 2)
    small = takewhile(lambda node: node.end - node.start < longest, document.block_at(label.start).node.lineage())
    return bool(_COMMENT_OR_BYLINE.search(" ".join([node.attributes.get("class", "") for node in small])))


def is_proper_name(label: str) -> bool:
    """Whether it is a byline, or a word that the lexicon knows only as a name: "Sarah", "Sarah says", 田中."""
    if has_japanese(label):
        return all(part == "name" for _, part in lemmas(label))
    if re.fullmatch(r"by [A-Z].*|By [A-Z]\S+ [A-Z].*|[A-Z]\w+ (?:says|said|wrote)", label):
        return True
    name = re.fullmatch(r"(?:By |About |Meet )?([A-Z][a-z]+)(?: [A-Z]\.?)?", label)
    return bool(name and simplemma.lemmatize(name[1].lower(), lang="en").istitle())


def _kind(candidate: Candidate, value: str) -> Kind:
    """Whether the opening of its value shows an amount, a place, or mere text."""
    line = value.partition("\n")[0]
    if _ID.match(line):
        return Kind.TEXT
    amounts = find_amounts(line[:60])
    if (amounts and amounts[0].start < 16 and width(line) < 90) or (width(line) < 16 and read_quantity(line)):
        return Kind.QUANTITY
    opening = " ".join(value.split("\n")[:2])[:140]
    # Looking for towns is slow, and most candidates are titles and names that no theme will learn.
    may_be_place = width(candidate.text) <= _WIDEST_PLACE_LABEL and candidate.layout >= 0.1
    town = best_town(opening, Certainty.PART_OF_NAME) if may_be_place else None
    # A list of people names towns too, in their affiliations.
    is_plain = town and town.certainty > Certainty.PART_OF_NAME and town.end - town.start > len(line) / 4
    return Kind.PLACE if is_plain or (town and not opening.isascii()) or ONLINE.match(line) else Kind.TEXT


def prominent_words(document: Document) -> dict[str, float]:
    """From 0 to 1: the words that say what the page is about, in its title and its earliest headings."""
    own = (b for b in document.blocks if not b.node.chrome and b.span.length < 120 and not document.is_linked(b.span))
    headings = (b for b in own if b.heading_level or document.relative_size(b.span) > 1.15 or document.is_bold(b.span))
    prominence = dict.fromkeys(nouns(fold(document.title)), 1.0)
    for number, block in enumerate(islice(headings, 40)):
        for word in nouns(document.folded_of(block.span)):
            prominence[word] = round(min(prominence.get(word, 0) + 4 / (4 + number), 2), 2)
    return {word: value / 2 for word, value in prominence.items()}
