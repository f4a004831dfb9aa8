"""Cuts a mail or a text into its messages: a note, what it quotes or forwards, a digest's items, files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time
from email.utils import parsedate_to_datetime
from itertools import islice, pairwise

from extraction.page.formats import Format, RefusedError, format_of
from extraction.page.formats.forwarded import find_headers, plain_subject, quoted_lines
from extraction.page.formats.mail_reading import Letter, Part, cut_at_headers

MAX_MESSAGES = 60
_DAY = re.compile(r"(\d{4}) ?[年/-] ?(\d\d?) ?[月/-] ?(\d\d?)")
_CLOCK = re.compile(r"(?i)(午後 ?)?(\d\d?):(\d\d)(?::\d\d)?( ?p\.?m)?")
_ENGLISH_DAY = re.compile(r"(?i)(\d\d?) ([a-z]{3})[a-z.]{0,7},? (\d{4})|([a-z]{3})[a-z.]{0,7} (\d\d?),? (\d{4})")


def messages_of(letter: Letter) -> list[Letter]:
    """Returns letters of one part each, newest first. One with no subject of its own has that of the one around it."""
    return list(islice(_messages(letter), MAX_MESSAGES))


def sending_time(header: str) -> datetime | None:
    """Reads a Date header, or the date that a mail program writes over a quotation. With no zone, it is UTC."""
    with suppress(ValueError, OverflowError):
        sent = parsedate_to_datetime(header)
        if sent.tzinfo:
            return sent.astimezone(UTC)
    with suppress(ValueError):
        if english := _ENGLISH_DAY.search(header):
            parts = english.group(1, 2, 3) if english[1] else english.group(5, 4, 6)
            day = datetime.strptime(" ".join(parts), "%d %b %Y")
        elif digits := _DAY.search(header):
            day = datetime(int(digits[1]), int(digits[2]), int(digits[3]))
        else:
            return None
        clock = _CLOCK.search(header)
        hour = clock and (int(clock[2]) % 12 + 12 if clock[1] or clock[4] else int(clock[2]))
        return datetime.combine(day, time(hour or 0, int(clock[3]) if clock else 0), UTC)
    return None


def _messages(letter: Letter) -> Iterator[Letter]:
    for part in letter.parts:
        if isinstance(part.content, Letter):
            yield from _messages(part.content._replace(subject=part.content.subject or letter.subject))
        elif isinstance(part.content, bytes) or part.name:
            # A file has its own title, so it does not take the mail's subject.
            yield from [Letter("", letter.sent, [part])] if _is_readable(part) else []
        else:
            pieces = cut_at_headers(part.content) if part.media_type == "text/html" else _text_messages(part.content)
            for number, (subject, sent, text) in enumerate(pieces):
                if text.strip() or (letter.subject and not number):
                    own = part._replace(content=text)
                    yield Letter(plain_subject(subject or letter.subject), sent if number else letter.sent, [own])


def _is_readable(part: Part) -> bool:
    try:
        return not isinstance(part.content, bytes) or format_of(part.content, part.media_type) is not Format.HTML
    except RefusedError:
        return False


def _text_messages(text: str) -> list[tuple[str, str, str]]:
    """Each message's subject, date and words. A reply may stand above, below or between the lines that it quotes."""
    quoted = quoted_lines(text)
    found = list(find_headers([line for _, line in quoted]))
    messages: list[tuple[str, str, list[str]]] = [("", "", [])]
    by_depth = {0: messages[0]}
    for headers, following in pairwise([None, *found, None]):
        lines = quoted[headers.end if headers else 0 : following.start if following else None]
        depth = next((depth for depth, line in lines if line), 0) if headers else 0
        if headers:
            messages.append((headers.subject, headers.sent, []))
            by_depth[depth] = messages[-1]
        for own_depth, line in lines:
            depth = own_depth if line else depth
            if depth not in by_depth:
                messages.append(("", "", []))
                by_depth[depth] = messages[-1]
            by_depth[depth][2].append(line)
    return [(subject, sent, "\n".join(lines)) for subject, sent, lines in messages]
