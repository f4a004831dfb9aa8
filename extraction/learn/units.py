"""The pieces of a page that the learner classifies, each with its structure, style and text features."""

import re
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from extraction.labels.pairing import Pair
from extraction.labels.reading import Reading
from extraction.page.document import Node, Span
from extraction.page.phrases import stripped
from extraction.page.words import fold, label_words

MAX_UNITS = 4000
MAX_LENGTH = 400
# A unit's first features describe its own site's template.
TEMPLATE_FEATURES = 7
_STEM = 6
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]{3,}")


@dataclass(slots=True)
class Unit:
    span: Span
    key: str
    """Its text, for comparing."""
    features: list[int]
    path: int
    slots: tuple[int, int]
    """Its place in the site's template: by its path with the words before it, and by its exact path."""
    label_words: frozenset[str]
    markup_words: frozenset[str]
    is_date: bool


def text_key(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text).casefold()))


def stems(text: str) -> list[str]:
    """The first letters of each word, so that "Director" and "Directed by" match."""
    return [word[:_STEM] for word in label_words(text)]


def feature_id(name: str) -> int:
    return zlib.crc32(name.encode())


def find_units(reading: Reading, site: str, pairs: Sequence[Pair] | None = None) -> list[Unit]:
    """The page's units. `pairs` stand in for the reading's own, where an event's days have been joined."""
    return list(_UnitBuilder(reading, site, reading.pairs if pairs is None else pairs).units())


class _UnitBuilder:
    def __init__(self, reading: Reading, site: str, pairs: Sequence[Pair]) -> None:
        self.reading, self.site, self.document = reading, site, reading.document
        self.pairs = pairs
        document = self.document
        self.texts = [span for run in document.runs if (span := self._trimmed(Span(run.start, run.end)))]
        self.order = {span.start: number for number, span in enumerate(self.texts)}
        self.repeats = Counter(text_key(document.words_of(span)) for span in self.texts)
        self.title = text_key(document.title)
        self.title_words = set(label_words(document.title[:300]))
        self.sizes = sorted({run.style.size for run in document.runs}, reverse=True)
        self.paths: dict[Node | None, tuple[int, int]] = {None: (0, 0)}
        places: Counter[tuple[Node | None, str]] = Counter()
        for node in document.nodes:
            loose, exact = self.paths[node.parent]
            name = re.sub(r"\d+", "", f"{node.tag} {node.attributes.get('class', '')} {node.attributes.get('id', '')}")
            places[node.parent, name] += 1
            self.paths[node] = (
                zlib.crc32(name.encode(), loose),
                zlib.crc32(f"{name}{places[node.parent, name]}".encode(), exact),
            )

    def units(self) -> Iterator[Unit]:
        seen: Counter[object] = Counter()
        for span, (form, label) in sorted(self._spans().items())[:MAX_UNITS]:
            yield self._unit(span, form, label, seen)

    def _spans(self) -> dict[Span, tuple[str, Span | None]]:
        document, reading = self.document, self.reading
        spans: dict[Span, tuple[str, Span | None]] = {}
        for block in document.blocks:
            if block.span.length < MAX_LENGTH and (span := self._trimmed(block.span)):
                spans[span] = "line", None
        spans |= {span: ("text", None) for span in self.texts if span.length < MAX_LENGTH}
        for label in reading.outline.labels:
            if label.value.length and label.rank != 0.1 and (span := self._trimmed(label.value)):
                spans[span] = spans.get(span, (label.form.value,))[0], label.span
        for pair in self.pairs:
            if pair.mention.written.first:
                spans[pair.mention.span] = "date", pair.own or next(iter(pair.near), None) or pair.clause
        return spans

    def _trimmed(self, span: Span) -> Span | None:
        span = stripped(self.document, span)
        opening = self.document.text[span.start : min(span.end, span.start + MAX_LENGTH)]
        return span if re.search(r"\w", opening) else None

    def _text_at(self, number: int) -> str:
        return self.document.folded_of(self.texts[number])[:80] if 0 <= number < len(self.texts) else ""

    def _unit(self, span: Span, form: str, label: Span | None, seen: Counter[object]) -> Unit:
        document = self.document
        text, run = document.folded_of(span)[:MAX_LENGTH], document.runs_in(Span(span.start, span.start + 1))[0]
        key, number = text_key(text), self.order.get(span.start)
        if number is None:
            number = bisect_left(self.texts, span) - 1
            before = document.folded[max(run.start, span.start - 40) : span.start]
        else:
            before = self._text_at(number - 1)
        naming = document.folded_of(label)[-80:] if label else before if len(before) < 40 else ""
        near_names = [
            word.lower()
            for node in list(run.node.lineage())[:3]
            for name in ("class", "id", "itemprop", "href")
            for word in _NAME_PARTS.findall(node.attributes.get(name, "")[:60])
        ]
        loose, exact = self.paths[run.node]
        by_label, by_place = f"{loose} {form} {text_key(naming)}", f"{exact} {form} {run.origin.in_tail}"
        seen.update([by_label, by_place, key, (loose, form), (shape := _shape(text))])
        by_place += f" {seen[by_place]}"
        template = [
            by_label,
            f"{by_label} {seen[by_label]}",
            by_place,
            f"{loose} {form}",
            f"{loose} {form} {seen[loose, form]}",
            f"{text_key(naming)} {run.node.tag} {form} {seen[by_label] == 1}",
            f"{loose} next {text_key(self._text_at(number + 1))}",
        ]
        general = [
            f"form {form}",
            f"shape {shape}",
            f"shape first {shape} {seen[shape] == 1}",
            f"first {seen[key] == 1}",
            f"like {min(seen[loose, form], 4)}",
            f"length {len(text).bit_length()}",
            f"place {10 * span.start // len(document.text)}",
            f"repeats {min(self.repeats[key], 4)}",
            f"tag {run.node.tag}",
            f"block {document.block_at(span.start).node.tag}",
            f"heading {document.block_at(span.start).heading_level}",
            f"style {run.style.bold} {run.linked}",
            f"size {min(self.sizes.index(run.style.size), 3)} {run.style.size > document.body_size}",
            f"chrome {run.node.chrome}",
            f"struck {run.style.struck}",
            f"own label {text.endswith(':') or document.folded[span.end : span.end + 1] == ':'}",
            *self._title_features(key, text),
            *(f"word {word}" for word in label_words(text[:100])[:12]),
            *(f"part {_shape(part)}" for part in text.split()[:8]),
            *(f"label {word}" for word in stems(naming)[-6:]),
            *(f"earlier {word}" for word in label_words(self._text_at(number - 2))[-3:]),
            *(f"after {word}" for word in label_words(self._text_at(number + 1))[:2]),
            *(f"name {word}" for word in near_names[:10]),
        ]
        features = [
            *(feature_id(f"{self.site} {index} {name}") for index, name in enumerate(template)),
            *map(feature_id, set(general)),
        ]
        slots = feature_id(f"{by_label} {seen[by_label]}"), feature_id(by_place)
        markup_words = frozenset(name[:_STEM] for name in near_names)
        return Unit(span, key, features, loose, slots, frozenset(stems(naming)), markup_words, is_date=form == "date")

    def _title_features(self, key: str, text: str) -> Iterator[str]:
        """Yields how much of the text is in the title, where a page's subject stands on any site."""
        words = set(label_words(text[:200]))
        yield f"title share {round(4 * len(words & self.title_words) / max(len(words), 1))}"
        yield f"title cover {round(5 * len(words & self.title_words) / max(len(self.title_words), 1))}"
        if len(key) > 2 and key in self.title:
            yield "in title"
            yield f"in title at {min(4 * self.title.index(key) // len(self.title), 3)}"


def _shape(text: str) -> str:
    shape = re.sub(r"[^\W\d_]+", lambda word: "A" if word[0][0].isupper() else "a", text[:80])
    shape = re.sub(r"\d+", lambda digits: "9" * min(len(digits[0]), 5) if len(digits[0]) > 2 else "9", shape)
    return re.sub(r"(?:[Aa] )+", "w ", shape)[:20]
