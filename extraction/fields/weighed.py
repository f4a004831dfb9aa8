"""One amount or choice for an attribute, from all that a page's labels, sentences and links say of it.

docs/dictionary.md gives the form of such an attribute's sentence cues.
"""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from extraction.fields.field import Field, Origin, field_at
from extraction.labels.clauses import amount_clauses
from extraction.labels.cues import Cue
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.reading import Reading
from extraction.page.document import Document, Span
from extraction.page.phrases import paragraphs, sentences
from extraction.page.words import fold
from extraction.values.choices import Choice, read_choice, telling_letters
from extraction.values.kinds import Kind
from extraction.values.quantities import Quantity

# docs/accuracy.md gives how often each sort is right.
_SURE, _IN_DOUBT = 0.95, 0.7
_MOST_SENTENCES, _LONGEST_SENTENCE, _SHORT_VALUE = 200, 700, 60
_VERDICT = re.compile(r'(?:([^"+|:]*?)(\??): )?(.*)')
_NEGATION = re.compile(r"(?i)\b(?:will|do|does|is|are) (?:not|no longer)\b|(?:では?|は)(?:行|使|用)\w{0,3}ません")
_LISTED, _NOTHING, _NAME = "*", "-", "<name>"


@dataclass(frozen=True)
class _Rule:
    """A sentence cue, with what it makes of the words that it holds in."""

    rank: int
    verdict: str
    is_weak: bool
    cue: Cue


@dataclass(frozen=True)
class _Mention:
    field: Field
    rank: int = -1
    is_weak: bool = False

    @property
    def key(self) -> object:
        value = self.field.value
        return (value.amount, value.unit) if isinstance(value, Quantity) else value


def with_weighed_fields(reading: Reading, dictionary: Dictionary, labelled: list[Field], name: str) -> list[Field]:
    """The labelled fields, with one in place of each weighed attribute's. `name` is the record's."""
    fields = labelled
    for entry in (each for each in dictionary.entries if each.is_weighed and each.enabled):
        passages = [field for field in labelled if field.attribute == entry.key]
        if entry.kind == Kind.CHOICE:
            mentions = [_Mention(field) for field in passages if field.value and len(field.text) < _SHORT_VALUE]
            mentions += _choices(reading, entry, name)
        else:
            mentions = list(_amounts(reading, entry, passages))
        # Cues see neither a bare number nor anything at all while a curator has written none.
        unseen = (each for each in passages if not (entry.sentence_cues and getattr(each.value, "unit", True)))
        mentions = mentions or [_Mention(field) for field in unseen if field.value]
        if mentions:
            best = _best(entry, mentions)
            labels = dict.fromkeys(span for field in (best, *passages) for span in field.label_spans)
            own = [replace(best, label_spans=list(labels) if best.label else [])]
        else:
            own = [replace(field, value=None) for field in passages[:1]]
        fields = [*(field for field in fields if field.attribute != entry.key), *own]
    return fields


def _best(entry: Entry, mentions: list[_Mention]) -> Field:
    """That of the earliest cue. It is in doubt if the cue is weak, or unless it outnumbers its rivals two to one."""
    rivals = [each for each in mentions if not each.is_weak] or mentions
    counts = Counter(each.key for each in rivals)
    best = min(rivals, key=lambda each: (each.rank, -counts[each.key] * (entry.kind == Kind.CHOICE)))
    if isinstance(first := best.field.value, Quantity):
        # A page has many amounts, and those of later cues are for other things.
        rivals = [each for each in rivals if each.rank == best.rank]
        if entry.role == Role.LOWEST:
            alike = (each for each in rivals if first.distance(each.field.value) < math.inf)
            best = min(alike, key=lambda each: Quantity(0, None).distance(each.field.value))
            rivals = [best]
        qualified = (each for each in mentions if each.key == best.key and getattr(each.field.value, "qualifier", None))
        best = replace(best, field=next(qualified, best).field)
    support = sum(each.key == best.key for each in rivals)
    is_sure = not best.is_weak and support >= 2 * (len(rivals) - support)
    return replace(best.field, confidence=_SURE if is_sure else _IN_DOUBT)


@lru_cache(maxsize=64)
def _rules(lines: tuple[str, ...]) -> list[_Rule]:
    matches = filter(None, (_VERDICT.match(fold(line)) for line in lines))
    return [_Rule(rank, (match[1] or "").strip(), bool(match[2]), Cue(match[3])) for rank, match in enumerate(matches)]


def _first_holding(rules: list[_Rule], words: str, reading: Reading) -> _Rule | None:
    """The first rule whose cue holds in the words, unless its verdict is that they say nothing."""
    for rule in rules:
        if rule.cue.holds(words, reading.lowered):
            return None if rule.verdict == _NOTHING else rule
    return None


def _amounts(reading: Reading, entry: Entry, passages: list[Field]) -> Iterator[_Mention]:
    document, rules = reading.document, _rules(entry.sentence_cues)
    for clause in amount_clauses(document) if rules else ():
        passage = next((each for each in reversed(passages) if each.span and each.span.overlaps(clause.span)), None)
        label = passage.label_spans[0] if passage else None
        words = " ".join([*([document.folded_of(label)] if label else []), *clause.heads, clause.words])
        rule = _first_holding(rules, words, reading)
        if rule:
            value = replace(clause.value, qualifier=_qualifier(document, entry, clause.span, clause.sentence))
            origin = Origin.LABEL if label else Origin.SENTENCE
            field = field_at(document, entry.key, clause.span, label, value=value, origin=origin)
            yield _Mention(field, rule.rank, rule.is_weak or _names_last_year(reading, clause.sentence))


def _names_last_year(reading: Reading, sentence: Span) -> bool:
    year, text = reading.date_context.stated_year, reading.document.folded_of(sentence)
    return bool(year and re.search(rf"(?i)\bin {year - 1}\b|{year - 1}年度?[はの]", text))


def _qualifier(document: Document, entry: Entry, amount: Span, sentence: Span) -> Choice | None:
    """The listed value that stands nearest after the amount, or else in its sentence, or in the next."""
    following = sentences(
        document, Span(sentence.end, min(document.block_at(sentence.end - 1).end, sentence.end + 200))
    )
    near = [Span(amount.start, min(amount.end + length, sentence.end)) for length in (45, 200)]
    texts = (document.folded_of(span)[:_LONGEST_SENTENCE] for span in (*near, sentence, *following[:1]))
    return next(filter(None, (_listed_in(text, entry) for text in texts)), None) if entry.choices else None


def _listed_in(text: str, entry: Entry) -> Choice | None:
    """The listed value of the first side of a "but" that has one, since each side's "not" is its own."""
    sides = text.split(" but ")
    # In "with maps but not keys", the words of the two sides would together say the opposite.
    whole = [text] if len(sides) > 1 and " but not " not in text else []
    return next(filter(None, (read_choice(each, entry.choices) for each in (*sides, *whole))), None)


def cued_choice(reading: Reading, entry: Entry, words: str) -> Choice | None:
    """Returns the value that the entry's sentence cues make of the words."""
    return _choice_and_rule(reading, entry, words)[0]


def _choice_and_rule(reading: Reading, entry: Entry, words: str) -> tuple[Choice | None, _Rule | None]:
    listed = read_choice(words, entry.choices)
    words = f"{words.replace(_LISTED, ' ')} {_LISTED * bool(listed)}"
    if not (rule := _first_holding(_rules(entry.sentence_cues), words, reading)):
        return None, None
    return read_choice(rule.verdict, entry.choices) if rule.verdict else listed, rule


def _choices(reading: Reading, entry: Entry, name: str) -> Iterator[_Mention]:
    document = reading.document
    for span, words in [
        (None, f"{fold(name)} {_NAME}"),
        *_sentences_with(reading, _letters(entry.sentence_cues, entry.choices)),
    ]:
        value, rule = _choice_and_rule(reading, entry, words)
        if value and rule:
            if span:
                field = field_at(document, entry.key, span, value=value, origin=Origin.SENTENCE)
            else:
                field = Field(entry.key, name, value, _span_of_name(document, name), origin=Origin.TITLE)
            # A cue with a verdict of its own has weighed its "not".
            is_unsure = span and (_names_last_year(reading, span) or (not rule.verdict and _NEGATION.search(words)))
            yield _Mention(field, rule.rank, rule.is_weak or bool(is_unsure))


def _span_of_name(document: Document, name: str) -> Span | None:
    """Where the page has the name, or its longest part."""
    parts = sorted(name.split(": "), key=len, reverse=True)
    return next((Span(at, at + len(part)) for part in parts if (at := document.text.find(part)) >= 0), None)


@lru_cache(maxsize=64)
def _letters(cues: tuple[str, ...], choices: tuple[str, ...]) -> frozenset[str]:
    """The runs of letters of which a sentence must have one for these cues to give it a value."""
    giving = (rule.cue for rule in _rules(cues) if rule.verdict != _NOTHING)
    letters = frozenset(each for cue in giving for first in cue.stems[:1] for each in first)
    letters = letters - {_LISTED} | telling_letters(choices) if _LISTED in letters else letters
    # A search for "double" also finds "not double".
    return frozenset(each for each in letters if not any(other in each for other in letters - {each}))


def _sentences_with(reading: Reading, letters: frozenset[str]) -> Iterator[tuple[Span, str]]:
    """The sentences that have any of the letters, each as its words and then the addresses that it links to."""
    document = reading.document
    blocks, (links, addresses) = paragraphs(document), _links(document)
    hits = set(reading.offsets_of(letters, _MOST_SENTENCES))
    linked = [each for each in letters if each in addresses]
    hits |= {at for at, href in links if any(each in href.lower() for each in linked)} if linked else set()
    by_paragraph = defaultdict(list)
    for at in sorted(hits)[:_MOST_SENTENCES] if blocks else ():
        by_paragraph[blocks[bisect_right(blocks, (at + 1, math.inf), 1) - 1]].append(at + 1)
    for paragraph, offsets in by_paragraph.items():
        for span in sentences(document, paragraph):
            if span.length < _LONGEST_SENTENCE and any(span.start <= at <= span.end for at in offsets):
                hrefs = (href for at, href in links if span.start - 1 <= at < span.end and "//" in href)
                words = " ".join([*fold(document.unstruck_of(span)).split(), *hrefs])
                yield Span(span.end - len(document.folded_of(span).lstrip()), span.end), words


@lru_cache(maxsize=1)
def _links(document: Document) -> tuple[list[tuple[int, str]], str]:
    """Each link's offset and address, and all the addresses as one text in lower case."""
    links = [(node.start, node.attributes.get("href", "")[:200]) for node in document.nodes if node.tag == "a"]
    return links, " ".join(href for _, href in links).lower()
