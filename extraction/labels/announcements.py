"""Sentences that announce a change: "The deadline is extended from 5 to 19 March", 会場を神戸市に変更します."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from extraction.labels.mentions import EXTENDED
from extraction.labels.pairing import Pair
from extraction.labels.reading import Reading
from extraction.page.document import Span
from extraction.page.phrases import paragraphs, sentences

_LONGEST_SENTENCE, _NEAR = 600, 120
_FORMER_LABEL = re.compile(r"(?i)\W*(?:old|original|previous|旧|誤)")
_CHANGED = re.compile(
    r"(?i)\b(?:postpon|reschedul|relocat)\w+|\b(?:mov(?:ed?|ing)|changed?|brought|bring|pushed|shifted|correct(?:ed|ion)?"
    r"|erratum|should (?:read|have)|instead of|rather than|now)\b|, not\b"
    r"|変更|訂正|正しく|誤り|繰り?[上下]げ|前倒し|延期|早め"
)
_EXTENDS = re.compile(
    r"(?i)\bextend(?:ing)?\b|\bprolonged|(?:more|extra|additional) (?:time|days|weeks?)"
    r"|延ば|延べ|引き続き.{0,30}まで"
    r"|\b(?:giv\w+|still|remains?|stays?|keep\w*|re-?open\w*|agreed|decided)\b[^.;]{0,40}\buntil\b"
)
# Whatever those two or EXTENDED match has one of these. Plain searches find them far sooner.
_CHANGE_STEMS = (
    *("exten", "postpon", "new:", "new d", "reschedul", "relocat", "mov", "chang", "brought", "bring", "pushed"),
    *("shifted", "correct", "erratum", "should read", "should have", "instead of", "rather than", "now", ", not"),
    *("prolonged", "more ", "extra ", "additional ", "until"),
    *("延", "変更", "訂正", "正しく", "誤り", "繰", "前倒し", "早め", "引き続き"),
)
# "There will be no further extension", "It may be moved", 延長はありません.
_NO_CHANGE = re.compile(
    r"(?i)\b(?:no|not|cannot|if|unless|might|(?-i:may)|subject to) (?:\w+ ){0,3}(?:exten|chang|mov|postpon)\w+"
    r"|(?:延長|変更|延期)[^。、]{0,10}?(?:ません|なし|無し|ない|場合|可能性|ことがあ)"
)
# "Can it be extended to 19 March?", "Authors may request an extension until 19 March".
_ASKED = re.compile(
    r"(?i)\?\W{0,3}$|(?:でしょう|ます|ません)か\W{0,3}$"
    r"|\b(?:whether|(?:request|ask for|apply for) an? |(?:can|could|might|would) be (?:exten|mov|chang|postp))"
)
_FORMER_BEFORE = re.compile(
    r"(?i)\b(?:from|was|not|of|than|originally(?: \w+){0,3}|previously(?: \w+){0,3}|formerly|said|gave|read"
    r"|(?:stated|given|listed|announced|planned|scheduled) (?:as|for)"
    r"|(?:old|original|previous)(?: \w+){0,3})\W*(?:the |on )?$"
    r"|(?:当初の?|従来の?|旧\w{0,4}|変更前|延長前|誤)\W*$"
)
_FORMER_AFTER = re.compile(
    r"(?i)\W{0,2}(?:postponed(?! from)|から|より|ではなく|は誤"
    r"|(?:まで)?と[^。、]{0,10}(?:ていた|ました(?:が|締)|ておりました)|に予定)"
)
_NEW_BEFORE = re.compile(
    r"(?i)(?:\b(?:to|until|till|through|is|are|be|read|and(?: \w+){1,3} on"
    r"|now(?: \w+){0,4}|new \w+ of)|:)\W*(?:the |on )?$"
    r"|(?:正しくは|正|変更後|延長後|新\w{0,4})\W*$"
)
_NEW_AFTER = re.compile(r"\W{0,2}(?:(?:まで|迄|に|へ)(?!(?:開催|実施)?(?:予定|され|の))|と[しないさ致す]|です|が正)")
# Where the words about one thing end, and those about the next begin.
_CLAUSE = re.compile(r"(?i)[;、]|[,:] |\b(?:and the|while|but|that)\b")
_NEW_PLACE = re.compile(
    r"(?i)\b(?:moved|relocated|changed|moves?|moving)(?: from (?:(?! to ).){2,80})? (?:to |(?=online))"
    r"(?P<en>[^;(]{3,120})"
    r"|\bnow (?:be held|take place) (?:in |at |(?=online))(?P<now>(?:(?! instead| rather)[^;(]){3,120})"
    r"|(?:から|より|[をは])、?(?P<ja>(?:(?!から|より)[^をは、。]){2,60}?)(?:に|へ)(?:と)?(?:変更|移)"
)


class News(StrEnum):
    EXTENDED = "extended"
    """It speaks only against earlier dates."""
    CHANGED = "changed"


@dataclass(frozen=True)
class Announcement:
    sentence: Span
    news: News
    new: Span
    subjects: list[Span]
    """The words that may say what has changed, nearest first."""
    pair: Pair | None = None
    """The new date. Without one, `new` may name a place."""
    former: tuple[Pair, ...] = ()


@lru_cache(maxsize=16)
def is_only_asked(sentence: str) -> bool:
    """Whether a change is merely asked for, or offered to some."""
    return bool(_ASKED.search(sentence)) and _has_change_word(sentence)


@lru_cache(maxsize=16)
def news_in(text: str) -> News | None:
    """Returns the kind of change that the words announce, if any. A line of one sentence is asked about thrice."""
    if not _has_change_word(text) or _ASKED.search(text):
        return None
    text = _NO_CHANGE.sub(" ", text)
    change = next((found for found in _CHANGED.finditer(text) if found[0].lower() != "now"), None)
    is_extended = _EXTENDS.search(text) or re.search(r"(?i)extend|extension|延長", "".join(EXTENDED.findall(text)))
    if is_extended and not change:
        return News.EXTENDED
    return News.CHANGED if change or EXTENDED.search(text) or re.search(r"(?i)\b(?:is|are|will) now\b", text) else None


def find_announcements(reading: Reading) -> Iterator[Announcement]:
    """The page's announcements, in order.

    What has changed may be said a line or two above, and the former date on a line of its own.
    """
    document, pairs = reading.document, reading.pairs
    lead_in: Span | None = None
    former: list[Pair] = []
    stems = reading.offsets_of(_CHANGE_STEMS)
    for paragraph in paragraphs(document):
        has_stem = bisect_left(stems, paragraph.start) < bisect_left(stems, paragraph.end)
        if not (has_stem or _FORMER_LABEL.match(document.folded, *paragraph)):
            continue
        if lead_in and paragraph.start - lead_in.end > _NEAR:
            lead_in, former = None, []
        for sentence in sentences(document, paragraph) if _is_about_change(document.folded_of(paragraph)) else ():
            first, last = (bisect_left(pairs, at, key=lambda pair: pair.mention.span.start) for at in sentence)
            dated = [pair for pair in pairs[first:last] if pair.mention.written.first]
            if sentence.length < _LONGEST_SENTENCE and _is_about_change(text := document.folded_of(sentence)):
                news, (old, new) = news_in(text), _former_and_new(reading, sentence, dated)
                yield from _new_dates(reading, sentence, news, old or former, new, lead_in) if news else ()
                former = [] if new else old
                if news and (place := _NEW_PLACE.search(document.folded, *sentence)):
                    subjects = _subjects(reading, sentence.start, place.start() + 1)
                    yield Announcement(sentence, News.CHANGED, Span(*place.span(place.lastgroup or 0)), subjects)
            lead_in = lead_in if former or _FORMER_LABEL.match(document.folded, *sentence) else sentence


def _has_change_word(text: str) -> bool:
    return bool(EXTENDED.search(text) or _CHANGED.search(text) or _EXTENDS.search(text))


def _is_about_change(text: str) -> bool:
    """Whether the words announce a change, or give the value from before one."""
    return bool(news_in(text) or _FORMER_LABEL.match(text))


def _former_and_new(reading: Reading, sentence: Span, pairs: list[Pair]) -> tuple[list[Pair], list[Pair]]:
    text, former, new = reading.document.folded, [], []
    for pair in pairs:
        start, end = pair.mention.extent
        before, after = text[max(sentence.start, start - 50) : start], text[end : sentence.end]
        is_new = _NEW_BEFORE.search(before) or _NEW_AFTER.match(after)
        is_former = _FORMER_AFTER.match(after) or (_FORMER_BEFORE.search(before) and "new " not in before[-20:])
        if is_former and not pair.mention.replaced and not (is_new and pair.mention.written.last and "from" in before):
            former.append(pair)
        elif is_new or pair.mention.replaced:
            new.append(pair)
    return former, new


def _new_dates(
    reading: Reading, sentence: Span, news: News, former: list[Pair], new: list[Pair], lead_in: Span | None
) -> Iterator[Announcement]:
    start = sentence.start
    for pair in new:
        subjects = _subjects(reading, start, pair.mention.extent.start)
        subjects += [Span(pair.mention.extent.end, sentence.end)] * (pair is new[-1]) + ([lead_in] if lead_in else [])
        own = tuple(old for old in former if len(new) == 1 or start <= old.mention.span.start < pair.mention.span.start)
        yield Announcement(sentence, news, pair.mention.span, subjects, pair, own)
        start = pair.mention.extent.end


def _subjects(reading: Reading, start: int, end: int) -> list[Span]:
    cuts = [start, *(cut.end() for cut in _CLAUSE.finditer(reading.document.folded, start, end)), end]
    return [Span(cuts[index], cuts[index + 1]) for index in reversed(range(len(cuts) - 1))]
