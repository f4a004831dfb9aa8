"""What the scorers see of a date or a place: the dictionary's matches, the words around it, and its setting."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from extraction.fields.date_attributes import DateMatch, DateMatcher
from extraction.labels.dictionary import Dictionary, Role
from extraction.labels.mentions import day_of_year
from extraction.labels.pairing import Pair
from extraction.labels.reading import Reading
from extraction.labels.scorer import steps
from extraction.labels.subjects import main_words
from extraction.page.document import Span
from extraction.page.phrases import without_asides
from extraction.page.words import label_words, nouns
from extraction.values.kinds import Kind
from extraction.values.place_names import Certainty
from extraction.values.places import best_town

_JAPANESE = re.compile(r"[ぁ-ヿ㐀-鿿〆]+")


@lru_cache(maxsize=4096)
def terms(slot: str, text: str) -> tuple[str, ...]:
    """Lemmas, with pairs of them in English and pairs of letters in Japanese."""
    words = [word for word in label_words(text) if not word.isdigit()]
    pairs = [f"{first} {second}" for first, second in pairwise(words) if first.isascii()]
    letters = [first + second for run in _JAPANESE.findall(text) for first, second in pairwise(run)]
    return tuple(map(f"{slot}:".__add__, (*words, *pairs, *letters)))


def date_features(reading: Reading, matcher: DateMatcher, matches: dict[Pair, DateMatch]) -> list[set[str]]:
    """The features of each of the page's dates. The dictionary's verdicts start with "=", and words have a colon."""
    found = [matches.get(pair) for pair in reading.pairs]
    keys = ["", *(matcher.dictionary.trained_key(match.entry if match else None) for match in found), ""]
    days = [day_of_year(pair.mention.written) for pair in reading.pairs]
    leading = matcher.dictionary.scored
    known = [
        (key, day)
        for key, day, match in zip(keys[1:], days, found, strict=False)
        if match and key in leading and day and not match.track
    ]
    known = list(dict.fromkeys(known))[:20]
    rows, seen, asked = [], set(), _asked_for(reading, matcher.dictionary) if found else set()
    for index, (pair, match) in enumerate(zip(reading.pairs, found, strict=True)):
        key = keys[index + 1]
        setting = list(_setting(reading, pair))
        row = {"bias", *setting, *_words(reading, pair), f"after {keys[index]}", f"before {keys[index + 2]}"}
        gaps = [(other, (days[index] - day) % 372) for other, day in known if days[index]]
        order = {f"{other} {'earlier' if gap < 186 else 'later'}" for other, gap in gaps if gap}
        row |= order
        row.update(asked if not key or key in matcher.dictionary.deadline_keys else ())
        if match and match.track:
            row.add("track")
        if key and match:
            marks = [match.origin, f"sure {match.confidence:.2f}", f"again {key in seen}", f"track {bool(match.track)}"]
            if match.label and match.entry.role == Role.MAIN:
                # A word that no main attribute has may make it the date of something else.
                words = nouns(without_asides(reading.document.folded_of(match.label)))
                row.add(f"=strange word {not main_words(matcher.dictionary).issuperset(words)} {setting[0]}")
            row.update(f"={key} {mark}" for mark in ("", *marks, *setting[:2]))
            row.update(f"={key} {mark}" for mark in order if key in leading)
            seen.add(key)
        for slot, spans in (("own", [pair.own]), ("near", pair.near[:2]), ("above", pair.above[:1])):
            entries = (matcher.entry_at(span) for span in spans if span)
            row.update(f"={slot} {matcher.dictionary.trained_key(entry)}" for entry in entries if entry)
        for heading in pair.above[:2]:
            if section := matcher.dictionary.named(reading.document.folded_of(heading), (Kind.TEXT,)):
                row.add(f"section {section.key}")
        rows.append(row)
    return rows


def _asked_for(reading: Reading, dictionary: Dictionary) -> set[str]:
    """Which deadline's own words the page uses more. It tells what a bare "Submissions close" is for."""
    counts = {key: sum(map(reading.lowered[:12_000].count, words)) for key, words in dictionary.own_words.items()}
    most = max(counts.values(), default=0)
    return {f"asks {key} {'none' if not n else 'most' if n == most else 'some'}" for key, n in counts.items()}


def _words(reading: Reading, pair: Pair) -> list[str]:
    """The terms of the date's labels, headings and line."""
    document, (start, end) = reading.document, pair.mention.extent
    labels = [span for span in (pair.own, pair.trailing) if span]
    beside = list(pair.near[:2])
    if not labels and not pair.clause:
        labels, beside = (beside, []) if pair.crossing else (beside[:1], beside[1:])
    reach = 40 if document.japanese else 90
    if pair.clause:
        labels += [Span(max(pair.clause.start, start - reach), start), Span(end, min(pair.clause.end, end + reach))]
        beside += [pair.lead_in] if pair.lead_in else []
    found: list[str] = []
    for slot, spans in (("label", labels), ("near", beside), ("above", pair.above[:2])):
        for span in spans:
            found += terms(slot, document.folded_of(span)[: 2 * reach])
    # Whatever the pairing chose, the words beside the date may say what it is.
    line = pair.sentence or document.block_at(start).span
    found += terms("line", document.folded[max(line.start, start - 2 * reach) : min(line.end, end + reach)])
    rest = document.folded[end : min(end + 12, document.block_at(end - 1).end)]
    return [*found, *terms("rest", rest), f"next:{rest.strip()[:2]}"]


def _setting(reading: Reading, pair: Pair) -> Iterator[str]:
    """How the date is written and where it stands. The page's language and the sort of label come first."""
    document, mention = reading.document, pair.mention
    block, first, last = document.block_at(mention.span.start), mention.written.first, mention.written.last
    line = document.folded_of(pair.sentence or block.span)[:300]
    yield f"japanese {document.japanese}"
    yield "clause" if pair.clause else "own" if pair.own else "near" if pair.near else "bare"
    flags = {
        "date first": pair.date_first,
        "banner": block.start < reading.banner_end,
        "range": last,
        "few days": first and last and 0 < (day_of_year(mention.written) - first.month * 31 - first.day) < 8,
        f"town {bool(pair.clause)}": best_town(line, Certainty.PART_OF_NAME if pair.clause else Certainty.ALONE),
        "struck": mention.struck,
        "replaces": mention.replaced,
        "time": mention.written.minutes is not None,
        "seconds": re.search(r":\d\d:(?!00|59)\d\d", document.folded[mention.span.start : mention.span.end + 9]),
        "zone": mention.written.zone,
        "weekday": first and first.weekday is not None,
        "no year": first and not first.year,
        "digits": not re.search(r"[A-Za-z月]", document.folded_of(mention.span)),
        "heading": block.heading_level,
        "bold": document.is_bold(mention.span),
        "link": document.is_linked(mention.span),
        "cell": block.node.closest("td", "th"),
        "first": pair is reading.pairs[0],
        f"in {block.node.chrome}": block.node.chrome,
    }
    yield from (name for name, holds in flags.items() if holds)
    yield from steps("dates", len(reading.pairs), (3, 10, 30))
    if first and first.year and (year := reading.date_context.stated_year):
        yield f"years {max(min(first.year - year, 1), -2)}"
