"""A page's dates, with struck and extended ones folded into the date that replaced them."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field, replace

from extraction.document import Block, Document, Span
from extraction.values.date_grammar import Written, find_dates

EXTENDED = re.compile(r"(?i)\b(?:exten(?:ded(?! abstract| paper| version)|sion)|postponed|new deadline)\b|延長|延期")
FILLER = re.compile(
    r"(?i)\b(?:extended|extension|postponed|changed|moved|updated?|new|now|final(?=\W*(?:ext|dead|$))|firm|hard|strict"
    r"|(?<=firm )deadline|(?<=hard )deadline|(?<=extended )deadline|(?<=final )deadline"
    r"|further|again|closed|passed|tentative|to|till|until|from|on|by)\b"
    r"|再?延長(?:しました|後)?|締め?切りました|必着|厳守|予定|まで|から|より|\d{4}年|[\W_]"
)
_ARROW = re.compile(r"→|⇒|➔|➡|⟶|->|=>|>>")
_MOVED_FROM = re.compile(r"(?i)\b(?:was|originally|previously|formerly|(?:extended|postponed|moved|changed) from)\W*$")
_MIGHT_HOLD_DATE = re.compile(r"(?i)\d|TB[ADC]|T\.B|to be|soon|未定|調整中|early|mid|late|end of")


@dataclass(slots=True, eq=False)
class Mention:
    span: Span
    """The current date's words."""
    extent: Span
    """Those, with the dates that it replaced."""
    written: Written
    struck: bool = False
    replaced: list[Written] = field(default_factory=list)


def find_mentions(document: Document) -> list[Mention]:
    mentions: list[Mention] = []
    for block in document.blocks:
        if _MIGHT_HOLD_DATE.search(document.folded, block.start, block.end):
            for mention in _mentions_in(document, block):
                if not (mentions and _absorb(document, mentions, mention)):
                    mentions.append(mention)
    return mentions


def is_filler(text: str) -> bool:
    return not FILLER.sub("", text)


def _mentions_in(document: Document, block: Block) -> list[Mention]:
    line = document.folded_of(block.span)
    struck = _struck_spans(block)
    if not struck:
        return _read(document, line, block.start)
    masked, parted = list(line), _parted(block, line)
    for span in struck:
        masked[span.start - block.start : span.end - block.start] = " " * span.length
    live = _read(document, "".join(masked), block.start)
    if not any(mention.written.first for mention in live):
        # With nothing in its place, a strike only says that the day has passed.
        found = _read(document, parted, block.start)
        for mention in found:
            mention.struck = any(run.style.struck for run in document.runs_in(mention.span))
        return found
    found = list(live)
    for span in struck:
        gone = [
            m
            for m in _read(document, parted[span.start - block.start : span.end - block.start], span.start)
            if m.written.first
        ]
        nearest = bisect_left(live, span.start, key=lambda mention: mention.span.end + 3)
        host = next((m for m in live[nearest : nearest + 1] if m.span.start - 3 <= span.end), None)
        if host and host.written.first and not gone:
            day = host.written.last or host.written.first
            for number in re.findall(r"(?<![\d:])\d\d?(?![\d:])", document.folded_of(span)):
                host.replaced.append(Written(0, 0, replace(day, day=int(number), weekday=None)))
            host.extent = Span(min(host.extent.start, span.start), max(host.extent.end, span.end))
        for mention in gone:
            mention.struck = True
        found += gone
    return sorted(found, key=lambda mention: mention.span.start)


def _parted(block: Block, line: str) -> str:
    """<s>3 May 2027</s><s>10 May 2027</s> glues a year to a day. The year gives up its digits to keep offsets."""
    for run in block.runs[1:]:
        cut = run.start - block.start
        if re.fullmatch(r"\D(?:19|20)\d{3}", line[max(cut - 5, 0) : cut + 1]):
            line = f"{line[: cut - 4]}    {line[cut:]}"
    return line


def _read(document: Document, text: str, offset: int) -> list[Mention]:
    found = []
    for written in find_dates(text, japanese=document.japanese):
        span = Span(offset + written.start, offset + written.end)
        found.append(Mention(span, span, written))
    return found


def _struck_spans(block: Block) -> list[Span]:
    spans: list[Span] = []
    for run in block.runs:
        if run.style.struck and run.start < block.end:
            start = spans.pop().start if spans and spans[-1].end == run.start else run.start
            spans.append(Span(start, min(run.end, block.end)))
    return spans


def _absorb(document: Document, mentions: list[Mention], later: Mention) -> bool:
    """Fold two neighbouring dates into one mention, where one replaces the other."""
    earlier = mentions[-1]
    if later.extent.start - earlier.extent.end > 60 or not earlier.written.first or not later.written.first:
        return False
    between = document.folded[earlier.extent.end : later.extent.start]
    if not is_filler(_MOVED_FROM.sub("", between)) or not _share_cell(document, earlier, later):
        return False
    line_end = document.block_at(later.span.start).end
    after = document.folded[later.span.end : min(later.span.end + 24, line_end)]
    if _MOVED_FROM.search(between) or (later.struck and not earlier.struck):
        current, old = earlier, later
    elif (
        earlier.struck
        or _ARROW.search(between)
        or EXTENDED.search(between)
        or EXTENDED.search(after)
        or _MOVED_FROM.search(document.folded[max(earlier.span.start - 20, 0) : earlier.span.start])
    ):
        current, old = later, earlier
    else:
        return False
    if "\n" in between and (current.struck or _opens_pair(document, later)):
        return False
    # An extension moves a date later, whichever is written first.
    if (
        current.struck == old.struck
        and not _ARROW.search(between)
        and 0 < (_day_of_year(old) - _day_of_year(current)) % 372 < 100
    ):
        current, old = old, current
    # The longer list is the one that grows, so that a long chain is not copied at each link.
    shorter, current.replaced = sorted((current.replaced, old.replaced), key=len)
    current.replaced += [*shorter, old.written]
    current.extent = Span(min(earlier.extent.start, later.extent.start), max(earlier.extent.end, later.extent.end))
    mentions[-1] = current
    return True


def _day_of_year(mention: Mention) -> int:
    day = mention.written.last or mention.written.first
    return day.month * 31 + day.day if day else 0


def _opens_pair(document: Document, mention: Mention) -> bool:
    """Whether a label follows on the date's line, which makes it an entry of its own."""
    return not is_filler(
        re.sub(r"\(.*?\)", "", document.folded[mention.span.end : document.block_at(mention.span.start).end])
    )


def _share_cell(document: Document, earlier: Mention, later: Mention) -> bool:
    """Two cells of a row are two columns, unless the second says that it extends the first."""
    first, second = (document.block_at(mention.span.start) for mention in (earlier, later))
    apart = first.node.closest("td", "th") is not second.node.closest("td", "th")
    return not apart or bool(
        EXTENDED.search(document.folded_of(second.span))
        and not later.replaced
        and first.node.closest("tr") is second.node.closest("tr")
    )
