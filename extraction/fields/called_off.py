"""Whether a page says that its event is cancelled or postponed."""

import re
from enum import StrEnum

from extraction.labels.dictionary import Dictionary, Role
from extraction.labels.reading import Reading
from extraction.page.document import Span
from extraction.page.phrases import sentences
from extraction.page.words import fold, has_japanese, width
from extraction.values.editions import Name, read_name
from extraction.values.kinds import Kind

_OPENING = 2000
_WORD = re.compile(
    r"(?i)(?=[cwp中延取見])(?:(?P<cancelled>\bcancel(?:l?ed|lation)?\b|call(?:ed)? off"
    r"|(?:will not|will no longer|cannot) (?:be held|take place|go ahead)|中止|取り?[や止]め|(?<=開催[をは])見送)"
    r"|\bpostpone(?:d|ment)?\b|延期)"
)
# "We have decided to cancel the meeting", "Postponement of MapConf 2027".
_OBJECT = re.compile(
    r"(?i)(?:cancel|call off|postpone|(?:cancellation|postponement) of) (.{3,120}?)"
    r"(?:[.,;:(]| (?:due|because|owing|until|indefinitely|for|to|which|that|planned|scheduled|as)\b|$)"
)
# "If the event is cancelled", "中止する場合".
_NOT_A_FACT = re.compile(
    r"(?i)\b(?:if|should|unless|in case|not been|not be cancel|(?-i:may)|might|could|whether)\b"
    r"|場合|可能性|する際|の際|とき|ことがあ|ません|せず|可否"
)
_FORMERLY = re.compile(r"(?i)originally (?:cancel|postpon)|(?:中止|延期)(?:と?して|されて|となって)いた")
_VERBS = re.compile(r"(?i)(?: (?:is|has|been|had to be|was|will be|now|\w+ly))*+\W*$")
_CLAUSE_END = re.compile(r"(?i)[,:;、]|\bthat\b")
# A clause that ends in a verb, and so is not the topic.
_REASON = re.compile(
    r"(?<=[、,])[^、,は]*(?:[ずりくいで]|ため)[、,]|[^、,はが]*(?:ため|により|に伴い|から|を受け|鑑み)[、,]?"
)
_PARTICLES = re.compile(
    r"(?:につきまして|について|ですが|やむを得ず|やむなく|誠に|残念ながら|[はをがの、,\s【]|開催)*$"
)
_REMARK = re.compile(r"\([^()]*\)|, (?:which|planned|scheduled|originally|due|to be)\b.*")
# 先にご案内しました第9回研究会, 6月に予定しておりました大会.
_RELATIVE = re.compile(r"^.*(?:した|ていた|された|予定の|予定だった)")
# With any other word, as in "the social event" or 併設シンポジウム, it is only a part of the event.
_ONE_NOUN = re.compile(
    r"(?i)(?:the|this|our)(?: whole| entire| year's)? (\w+)"
    r"|(?:[本当同]|[上下標表]記の?|今回の|今年度?の)?(?:国際)?(\w{1,7})"
)
_PART = re.compile(r"\d{4} (?:[a-z]+ )?([a-z]+)$|(?<=[会\d])の(\w{1,7})$")
_WORD_FOR_TIME = re.compile(r"(?i)date|day|time|[日期]")
_ONLY_MARKS = re.compile(r"(?i)\W*(?:開催|重要|update|notice)?\W*")


class CalledOff(StrEnum):
    CANCELLED = "cancelled"
    POSTPONED = "postponed"


def find_called_off(reading: Reading, dictionary: Dictionary, year: int | None, name: str) -> CalledOff | None:
    """By the title, or by an opening line whose subject is the event itself."""
    document = reading.document
    if not _WORD.search(f"{document.title} {document.folded[:_OPENING]}"):
        return None
    own = read_name(f"{document.title} {name}")
    lines = [(fold(document.title), True)] + [
        (document.folded_of(sentence).strip(), block.start < reading.banner_end and block.node.tag not in ("td", "li"))
        for block in document.blocks_in(Span(0, _OPENING))
        if not block.node.chrome and not document.is_linked(block.span)
        for sentence in sentences(document, block.span)
    ]
    for text, in_banner in lines:
        match = _WORD.search(text)
        if not match or _NOT_A_FACT.search(text) or _FORMERLY.search(text, 0, match.end() + 8):
            continue
        before = text[: match.start()][-150:]
        # 【中止】 before a name, or "CANCELLED" on a line of its own.
        is_stamp = in_banner and _ONLY_MARKS.fullmatch(before) and (width(text) < 16 or _is_set_off(text, match))
        subject = named[1] if (named := _OBJECT.match(text, match.start())) else before
        is_bare_verb = match[0].lower() in ("cancel", "postpone") and not named
        if not is_bare_verb and (is_stamp or _is_the_event(subject, own, year, dictionary)):
            return CalledOff.CANCELLED if match["cancelled"] else CalledOff.POSTPONED
    return None


def _is_the_event(before: str, own: Name, year: int | None, dictionary: Dictionary) -> bool:
    """Whether the words before "cancelled" have the whole event as their subject."""
    if has_japanese(before):
        subject = _PARTICLES.sub("", _REASON.sub("", before)).strip()
        if not subject:
            return "開催" in before
    else:
        subject = _VERBS.sub("", before)
    # A subject may be followed by a remark between commas, or by a colon.
    clauses = _CLAUSE_END.split(_REMARK.sub("", subject).strip(" :-"))
    subject = _RELATIVE.sub("", clauses[-1]).strip()
    named = read_name(subject)
    is_other_edition = named.year not in (None, year, own.year) or named.number not in (None, own.number)
    is_own_name = bool(named.words) and named.words <= own.words and not is_other_edition
    # A mail's subject may name a part: "MapConf 2027 banquet".
    if part := _PART.search(subject):
        is_own_name = is_own_name and _is_word_for_event(f"the {part[1]}" if part[1] else part[2], dictionary)
    return is_own_name or _is_word_for_event(subject, dictionary)


def _is_word_for_event(subject: str, dictionary: Dictionary) -> bool:
    """Whether it is the thing whose days are the theme's headline date, as "the festival" may be."""
    if not (match := _ONE_NOUN.fullmatch(subject)):
        return False
    noun = match[1] or match[2]
    entry = None if _WORD_FOR_TIME.search(noun) else dictionary.match(noun, [Kind.DATE])
    return noun.lower() in ("edition", "イベント", "会") or bool(entry and entry.role == Role.HEADLINE)


def _is_set_off(text: str, match: re.Match[str]) -> bool:
    rest = text[match.end() :].lstrip()
    return rest.startswith(("】", "]", ")", ":", "-")) and read_name(rest).has_edition
