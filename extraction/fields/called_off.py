"""Whether a page says that its event is cancelled or postponed."""

import re
from enum import StrEnum

from extraction.labels.reading import Reading
from extraction.page.document import Span
from extraction.page.phrases import sentences
from extraction.page.words import fold, width
from extraction.values.editions import read_name

_OPENING = 2000
_WORD = re.compile(
    r"(?i)(?P<cancelled>\bcancell?ed\b|called off|will not (?:be held|take place)|中止)|\bpostponed\b|延期"
)
# "If the event is cancelled", "中止する場合", "the deadline is postponed", "the on-site part is cancelled".
_NOT_A_FACT = re.compile(
    r"(?i)\b(?:if|should|unless|in case|not been|not be cancel|(?-i:may)|might|could|whether|previous|last year"
    r"|deadline|submission|notification|in[- ]person|on-?site|physical|online|virtual)"
    r"|場合|可能性|際|とき|ことがあ|ません|せず|判断|締め?切|〆切|期限|現地|対面|オンライン|前回|昨年|していた|されていた"
)
_EVENT = (
    r"(?:event|meeting|conference|workshop|symposium|congress|school|edition|開催|大会|研究会|会議|シンポジウム|本会)"
)
_SAYS_IT = re.compile(
    rf"(?i)(?:{_EVENT}|\d\d)\W{{0,3}}(?: ?\w+ly)?(?: (?:is|has|been|had to be|was|will be|now|\w+ly))* ?$"
    rf"|(?:{_EVENT}|\d\d)(?:[はをがの]|につきましては|については)?[、,]?(?:\w{{0,20}}(?:ため|により|から|受け)[、,]?)?(?:開催[をが]?)?$"
)
_ONLY_MARKS = re.compile(r"(?i)\W*(?:開催|重要|update|notice)?\W*")


class CalledOff(StrEnum):
    CANCELLED = "cancelled"
    POSTPONED = "postponed"


def find_called_off(reading: Reading, year: int | None) -> CalledOff | None:
    """By the title, or by an opening line whose subject is the event itself."""
    document = reading.document
    if not _WORD.search(f"{document.title} {document.folded[:_OPENING]}"):
        return None
    own = read_name(document.title)
    lines = [(fold(document.title), True)] + [
        (document.folded_of(sentence).strip(), block.start < reading.banner_end and block.node.tag not in ("td", "li"))
        for block in document.blocks_in(Span(0, _OPENING))
        if not block.node.chrome and not document.is_linked(block.span)
        for sentence in sentences(document, block.span)
    ]
    for text, in_banner in lines:
        match = _WORD.search(text)
        if not match or _NOT_A_FACT.search(text):
            continue
        before, named = text[: match.start()], read_name(text[: match.start()])
        is_another = (year and named.year and named.year != year) or (named.number and named.number != own.number)
        # 【中止】 before a name, or "CANCELLED" on a line of its own.
        is_stamp = in_banner and _ONLY_MARKS.fullmatch(before) and (width(text) < 16 or _is_set_off(text, match))
        if not is_another and (is_stamp or _SAYS_IT.search(before[-80:])):
            return CalledOff.CANCELLED if match["cancelled"] else CalledOff.POSTPONED
    return None


def _is_set_off(text: str, match: re.Match[str]) -> bool:
    rest = text[match.end() :].lstrip()
    return rest.startswith(("】", "]", ")", ":", "-")) and read_name(rest).has_edition
