"""A page's dates, with struck and extended ones folded into the date that replaced them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from extraction.page.document import Document, Run, Span
from extraction.page.formats.forwarded import UNDATED
from extraction.page.phrases import without_asides
from extraction.values.date_grammar import MONTHS, WrittenDate, find_dates

# Before a word for a piece of writing, "extended" means that it is long.
EXTENDED = re.compile(
    r"(?i)\b(?:exten(?:ded(?! abstract| paper(?! submission deadline| deadline)| version)|sion)|postponed"
    r"|new(?: deadline|(?=:)))\b|延長|延期|に変更"
)
FILLER = re.compile(
    r"(?i)\b(?:extended|extension|postponed|changed|moved|updated?|new|now|final(?=\W*(?:ext|dead|$))|firm|hard|strict"
    r"|(?<=firm )deadline|(?<=hard )deadline|(?<=extended )deadline|(?<=final )deadline"
    r"|further|again|midday|closed|passed|tentative|to|till|until|from|on|by)\b"
    r"|再?延長(?:しました|後)?|締め?切りました|必着|厳守|予定|まで|から|より|\d{4}年|[\W_]"
)
# An extension's own words: "(extended by one week, to 9 May)", "※締切を9日に変更しました".
_ABOUT_EXTENSION = re.compile(
    r"(?i)\b(?:the|deadline|has|been|is|a|one|two|weeks?|days?)\b|締め?切り?|〆切|期限|変更|いたしました|しました|[をにはへ]"
)
_ARROW = re.compile(r"→|⇒|➔|➡|⟶|->|=>|>>")
_TO = re.compile(r" ?[-~] ?")
_NEW = re.compile(r"(?i)\bnew\b")
_MOVED_FROM = re.compile(r"(?i)\b(?:was|originally|previously|formerly|(?:extended|postponed|moved|changed) from)\W*$")
_MONTH = f"(?:{'|'.join(month[:3] for month in MONTHS)})[a-z]{{0,6}}\\.?"
_DAYS, _YEAR = r"\d\d?(?:st|nd|rd|th)?(?: ?- ?\d\d?)?", r"(?:19|20)\d\d"
# One date set on several lines, as on a calendar leaf or in a wrapped mail, or a range that goes on in the next line.
_DATE_ACROSS_LINES = re.compile(
    rf"\n(?:(?:{_MONTH}\s{_DAYS}|{_DAYS}\s{_MONTH})(?:,?\s{_YEAR})?(?=\n)|{_YEAR}年?\n(?=\d\d?[./月]\d)"
    rf"|(?<=[^\n]{{47}}\d\n)(?={_MONTH},? {_YEAR})|(?<=[^\n]{{47}}[a-z,]\n)(?=(?:{_DAYS},? )?{_YEAR}\b)"
    r"|(?=~ ?\d|\d\d?日 ?\())",
    re.I,
)
_DIGIT = re.compile(r"\d")
# A search is several times quicker when every branch opens with a plain letter.
_DATE_WORD = re.compile(
    r"TB|tb|T\.B|To [Bb]e|to [Bb]e|TO BE|Soon|soon|SOON|未定|調整中"
    r"|月[一二三四五六七八九十]|the [Ff]irst of|last day of|Early|early|Mid|mid|Late|late|End of|end of"
)


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    span: Span
    """The current date's words."""
    extent: Span
    """Those, with the dates that it replaced."""
    written: WrittenDate
    struck: bool
    replaced: tuple[WrittenDate, ...]


@dataclass(slots=True, eq=False)
class _Draft:
    """A Mention that may still take in the dates beside it."""

    span: Span
    extent: Span
    written: WrittenDate
    struck: bool = False
    replaced: list[WrittenDate] = field(default_factory=list)


def find_mentions(document: Document) -> list[Mention]:
    mentions: list[_Draft] = []
    for line in _lines(document):
        might_hold_date = _DIGIT.search(document.folded, *line) or _DATE_WORD.search(document.folded, *line)
        if might_hold_date and UNDATED not in document.block_at(line.start).node.attributes:
            for mention in _mentions_in(document, line):
                if not (mentions and _merge_with_previous(document, mentions, mention)):
                    mentions.append(mention)
    return [Mention(each.span, each.extent, each.written, each.struck, tuple(each.replaced)) for each in mentions]


def _lines(document: Document) -> Iterator[Span]:
    joints = {
        offset
        for match in _DATE_ACROSS_LINES.finditer(document.folded)
        for offset in range(min(match.start() + 2, match.end()), match.end() + 1)
    }
    start = 0
    for block, following in zip(document.blocks, [*document.blocks[1:], None], strict=False):
        if following is None or following.start not in joints:
            yield Span(start, block.end)
            start = following.start if following else 0


def date_filling(text: str, *, japanese: bool = False) -> WrittenDate | None:
    """The date that takes up more than half of the text, if one does."""
    return next((date for date in find_dates(text, japanese=japanese) if date.end - date.start > len(text) / 2), None)


def day_of_year(written: WrittenDate) -> int:
    """Its last day's number in a year of twelve months of 31 days, or 0 if it has no day."""
    day = written.last or written.first
    return day.month * 31 + day.day if day else 0


def is_filler(text: str) -> bool:
    return not FILLER.sub("", text)


def _mentions_in(document: Document, where: Span) -> list[_Draft]:
    line, runs = document.folded_of(where).replace("\n", " "), document.runs_in(where)
    struck = _struck_spans(runs, where.end)
    if not struck:
        return _read(document, line, where.start)
    masked, parted = list(line), _separate_glued_years(line, [run.start - where.start for run in runs[1:]])
    for span in struck:
        masked[span.start - where.start : span.end - where.start] = " " * span.length
    live = _read(document, "".join(masked), where.start)
    # In "1 May - <s>9 June</s>" the first day only opens the struck period.
    starts = {span.start for span in struck}
    is_opening = (_TO.match(document.folded, mention.span.end) for mention in live if _is_dated(mention))
    if all(match and match.end() in starts for match in is_opening) and not any(m.written.last for m in live):
        # A struck date with no new date beside it has only passed, so it is kept.
        found = _read(document, parted, where.start)
        for mention in found:
            mention.struck = any(run.style.struck for run in document.runs_in(mention.span))
        return found
    found = list(live)
    for span in struck:
        gone = [
            m
            for m in _read(document, parted[span.start - where.start : span.end - where.start], span.start)
            if _is_dated(m)
        ]
        nearest = bisect_left(live, span.start, key=lambda mention: mention.span.end + 3)
        current = next((m for m in live[nearest : nearest + 1] if m.span.start - 3 <= span.end), None)
        if current and current.written.first and not gone:
            day = current.written.last or current.written.first
            for number in re.findall(r"(?<![\d:])\d\d?(?![\d:])", document.folded_of(span)):
                current.replaced.append(WrittenDate(0, 0, replace(day, day=int(number), weekday=None)))
            current.extent = Span(min(current.extent.start, span.start), max(current.extent.end, span.end))
        for mention in gone:
            mention.struck = True
        found += gone
    return sorted(found, key=lambda mention: mention.span.start)


def _separate_glued_years(line: str, cuts: list[int]) -> str:
    """The line with a year blanked out where it touches the next day, as in <s>3 May 2027</s><s>10 May</s>."""
    for cut in cuts:
        if re.fullmatch(r"\D(?:19|20)\d{3}", line[max(cut - 5, 0) : cut + 1]):
            line = f"{line[: cut - 4]}    {line[cut:]}"
    return line


def _read(document: Document, text: str, offset: int) -> list[_Draft]:
    found = []
    for written in find_dates(text, japanese=document.japanese):
        span = Span(offset + written.start, offset + written.end)
        found.append(_Draft(span, span, written))
    return found


def _struck_spans(runs: list[Run], end: int) -> list[Span]:
    spans: list[Span] = []
    for run in runs:
        if run.style.struck and run.start < end:
            start = spans.pop().start if spans and spans[-1].end == run.start else run.start
            spans.append(Span(start, min(run.end, end)))
    return spans


def _merge_with_previous(document: Document, mentions: list[_Draft], later: _Draft) -> bool:
    """Fold two neighbouring dates into one mention, where one replaces the other."""
    earlier = mentions[-1]
    if later.extent.start - earlier.extent.end > 60 or not _is_dated(earlier) or not _is_dated(later):
        return False
    between = document.folded[earlier.extent.end : later.extent.start]
    line_end = document.block_at(later.span.start).end
    after = document.folded[later.span.end : min(later.span.end + 24, line_end)]
    is_extension = 0 < _days_between(earlier, later) <= 45 and EXTENDED.search(between + after)
    # A finished sentence is not about the next line's date, as in a list of news.
    if not is_extension and re.search(r"[。.!]\n", between):
        return False
    if is_extension or later.written.is_rough:
        after = _ABOUT_EXTENSION.sub("", after)
    if not is_filler((_ABOUT_EXTENSION if is_extension else _MOVED_FROM).sub("", between)):
        return False
    if not _share_cell(document, earlier, later):
        return False
    if _MOVED_FROM.search(between) or (later.struck and not earlier.struck):
        current, old = earlier, later
    elif (
        is_extension
        or earlier.struck
        or _ARROW.search(between)
        or EXTENDED.search(between)
        or EXTENDED.search(after)
        or _MOVED_FROM.search(document.folded[max(earlier.span.start - 20, 0) : earlier.span.start])
    ):
        current, old = later, earlier
    else:
        return False
    # A next line with a label of its own, such as "10 May Notification", is another entry.
    if "\n" in between and (current.struck or not is_filler(without_asides(after))):
        return False
    # An extension moves a date later, whichever is written first.
    if (
        current.struck == old.struck
        and bool(current.written.first and old.written.first)
        and not (_ARROW.search(between) or _NEW.search(between))
        and 0 < _days_between(current, old) < 100
    ):
        current, old = old, current
    # The longer list is the one that grows, so that a long chain is not copied at each link.
    shorter, current.replaced = sorted((current.replaced, old.replaced), key=len)
    current.replaced += [*shorter, old.written]
    current.extent = Span(min(earlier.extent.start, later.extent.start), max(earlier.extent.end, later.extent.end))
    mentions[-1] = current
    return True


def _is_dated(mention: _Draft) -> bool:
    return bool(mention.written.first) or mention.written.is_rough


def _days_between(earlier: _Draft, later: _Draft) -> int:
    """About how many days lead forward from one to the other, whatever their years."""
    return (day_of_year(later.written) - day_of_year(earlier.written)) % 372


def _share_cell(document: Document, earlier: _Draft, later: _Draft) -> bool:
    """Whether two dates are in one cell. The next cell or row counts too if it says "extended"."""
    first, second = (document.block_at(mention.span.start) for mention in (earlier, later))
    apart = first.node.closest("td", "th") is not second.node.closest("td", "th")
    in_row = first.node.closest("tr") is second.node.closest("tr")
    words = second.span if in_row else Span(first.end, second.start)
    return not apart or bool(EXTENDED.search(document.folded_of(words)) and not later.replaced)
