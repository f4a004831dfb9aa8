"""What mail programs add to a text: quotation marks, the headers of a forwarded mail, and marks on its subject."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extraction.page.words import fold

ADDRESS_MARK = "(e-mail)"
SENT_META = "sent"
# Marks a subject or a file name, whose dates are not read: "Deadline extended: MapConf (7 June)" gives no deadline.
UNDATED = "data-undated"

# ">>> New deadline <<<" is an ornament.
_QUOTED = re.compile(r"(?: {0,2}[>＞])++ ?(?!.*<$)")
_HEADER = re.compile(
    r"(?i)\*?(?:(?P<sender>from|差出人|送信者|送信元)|(?P<subject>subject|件名|題名)|(?P<sent>date|sent|送信日時|日付|日時)"
    r"|to|b?cc|reply-to|sender|return-path|delivered-to|received|message-id|in-reply-to|references|organi[sz]ation"
    r"|importance|newsgroups|mime-version|(?:x|list|content|resent)-[a-z-]{1,40}|宛先|返信先|重要度) ?:\*?(?P<value>.*)"
)
_DIVIDER = re.compile(
    r"(?i)[-_ ]*+(?:(?:begin )?(?:forwarded|original) message|(?:転送された|転送|元の|オリジナル ?)メッセージ)[-_ :]*+"
)
_ADDRESS = rf"(?:@|{re.escape(ADDRESS_MARK)})"
_WROTE = re.compile(
    rf"On (?P<en>.{{0,30}}?\d{{4}})\b.{{0,150}}\bwrote:"
    rf"|(?:On )?(?P<ja>\d{{4}}[年/-]\d\d?[月/-]\d\d?日?).{{0,100}}(?:{_ADDRESS}.{{0,60}}>|のメール|書きました|wrote) ?:"
)
# A list numbers its mails, as in "[maps:0123]", or has a name in lower case. "[MapConf 2027]" names the call.
_SUBJECT_MARKS = re.compile(
    r"(?:\s*+(?:(?i:re|fwd?|aw|wg|転送|返信)(?:\[\d+\])? ?[:：]"
    r"|[\[(][\w.-]{1,40}(?:[:,] ?\d+| (?!(?:19|20)\d\d\b)\d+)[\])]|\[[A-Za-z_.-]{1,40}\]|\[[a-z][a-z\d_.-]{1,40}\]))*+"
)


class Headers(NamedTuple):
    """Lines `start` to `end` tell who sent the text below them, and when."""

    start: int
    end: int
    subject: str
    sent: str

    def without_people(self) -> list[str]:
        """Lines that are found as the same headers again."""
        return [f"From: {ADDRESS_MARK}", f"Date: {self.sent}", f"Subject: {self.subject}"]


def plain_subject(subject: str) -> str:
    marks = _SUBJECT_MARKS.match(subject)
    return " ".join(subject[marks.end() if marks else 0 :].split())


def quoted_lines(text: str) -> list[tuple[int, str]]:
    """Each line's depth of quotation and its words, with an empty line where a quotation begins or ends."""
    lines: list[tuple[int, str]] = []
    for line in text.splitlines():
        marks = _QUOTED.match(line)
        rest = line[marks.end() if marks else 0 :].rstrip()
        if rest and lines and lines[-1][1] and bool(marks) != bool(lines[-1][0]):
            lines.append((0, ""))
        lines.append((len(marks[0].replace(" ", "")) if marks else 0, rest))
    return lines


def find_headers(lines: list[str]) -> Iterator[Headers]:
    folded = [fold(line).strip() for line in lines]
    index = 0
    while index < len(lines):
        start, end = index, index + 1
        values: dict[str, str] = {}
        if wrote := _WROTE.fullmatch(folded[index]):
            yield Headers(start, end, "", wrote["en"] or wrote["ja"])
        elif folded[index].startswith("On ") and (wrote := _WROTE.fullmatch(" ".join(folded[index : index + 2]))):
            yield Headers(start, end := index + 2, "", wrote["en"] or wrote["ja"])
        elif _HEADER.match(folded[index]):
            end, values = _read_block(lines, folded, index)
        # "From: 3 May" over "To: 5 May" is a period, and 件名 over 日時 an announcement.
        has_address = "sent" in values and re.search(_ADDRESS, values.get("sender", ""))
        # People who paste a mail often copy its subject alone.
        is_lone_subject = start == 0 and end == 1 and "subject" in values and folded[1:2] == [""]
        if is_lone_subject or ("sender" in values and ("subject" in values or has_address)):
            start = next((at for at in range(max(start - 2, 0), start) if _DIVIDER.fullmatch(folded[at])), start)
            yield Headers(start, end, values.get("subject", ""), values.get("sent", ""))
        index = end


def _read_block(lines: list[str], folded: list[str], start: int) -> tuple[int, dict[str, str]]:
    """Where the header lines end, and the values of those that matter."""
    values: dict[str, list[str]] = {}
    current: list[str] = []
    end = start
    while end < len(lines) and folded[end]:
        if header := _HEADER.match(folded[end]):
            name = next((name for name in ("sender", "subject", "sent") if header[name]), "")
            if name in values:
                break
            current = [lines[end].strip()[header.start("value") :]]
            values |= {name: current} if name else {}
        elif _goes_on(lines, folded, end):
            current.append(lines[end])
        else:
            break
        end += 1
    return end, {name: " ".join(" ".join(parts).split()) for name, parts in values.items()}


def _goes_on(lines: list[str], folded: list[str], index: int) -> bool:
    """Whether a line is the rest of a long header. Forwarding often loses its indent."""
    following = folded[index + 1] if index + 1 < len(lines) else ""
    is_last = not following and len(folded[index - 1]) > 60
    is_indented = lines[index][0].isspace() and not lines[index - 1][0].isspace()
    return (
        is_last
        or is_indented
        or bool(_HEADER.match(following) or re.search(_ADDRESS + "[^ ]{0,80}[>,;]", folded[index]))
    )
