"""Finds the addresses in pasted text and in lists. Worker processes load it, so it uses no database."""

import csv
import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from turbohtml.clean import LinkDetector

from portal.core.addresses import MAX_LENGTH, looks_like_url

# Enough of an over-long address for `clean_url` to refuse it.
_ADDRESS_KEPT = 2 * MAX_LENGTH
_ROW_KEPT = 300
_SAMPLE = 200_000
# In bytes, since a Japanese letter says more. A name and a date fit beside an address; a paragraph does not.
_CAPTION = 160

_DETECTOR = LinkDetector(tlds=("example", "test", "local", "internal"), schemes=("file",))
_UNSEEN = dict.fromkeys(map(ord, "\0\u200b\ufeff"))
_MARKUP = re.compile(r"(?i)\A\s*<(?:[!?]|[a-z][a-z0-9]*[\s>])|<(?:html|body|a\s+href)\b")
_COMMENT = re.compile(r"#(?!\d)")
_HEADER = re.compile(
    r"(?i)(?!no )(?:\w+[ _])?(?:url|uri|link|address|(?:web|home)? ?(?:site|page)|web|cfp|source)(?:e?s)?:?"
    r"|.{0,12}(?:url|hp|リンク|アドレス|サイト|ページ)"
)
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+-]{0,20}://|(?:javascript|data|about|file|https?):\S")
_FULL = re.compile(r"(?i)www\.|[^/]*/")
_WIDE = re.compile(r"(?i)ｈｔｔｐｓ?：／／[！-～]+")
# An archive's address holds another after "/", and a redirector's after "=" or "?".
_NEXT = re.compile(r"(?i)(?<![/=?])(?=https?://)|(?<=[:\x80-\uffff])(?=www\.)|[,;、]\s|\t")
_SPACED_PATH = re.compile(
    r"(?i)(?:\w+://)?+[^\s/]+/[^\s?#]*(?<![/.,])(?<!\.html)(?<!\.htm)(?<!\.php)(?<!\.pdf)"
    r"(?:[ \u3000][^\s?#:]+){1,8}(?:(?<!\s)/|\.(?:s?html?|php|aspx?|pdf|txt|docx?))(?:[?#]\S*)?"
)
# Japanese puts no space after an address, and a path may be Japanese too. Only these surely start a sentence.
_SENTENCE = (
    r"[。、，．]$|(?<=[!-~])[。、，（「『【［＜：※]|を?(?:ご覧|ご参照|ご確認)|を(?:参照|確認)"
    r"|(?<=[!-~])(?:[をにでへ]|から|より|まで)[^/]{0,60}(?:ください|下さい|ます)|(?<=[!-~])(?:です|[とや]$)"
)
_AFTER_LONE = re.compile(_SENTENCE)
# Within a sentence, so do any particle or punctuation, and a word that does not go on as a path ("2027年/").
_AFTER_QUOTED = re.compile(
    _SENTENCE + r"|[を。、，．（）「」『』【】［］＜＞〈〉《》！？；：…“”‘’→｜]"
    r"|(?<=[!-~])(?:[にでへはがのとやも]|から|より|まで|など|参照)"
    r"|(?<=[A-Za-z0-9])[\u3000-\u9fff](?![^/.]{0,80}(?:/(?!\d)|\.[a-z]))"
)


class Addresses(NamedTuple):
    found: list[str]
    skipped: list[tuple[int, str]]
    """The number and the start of each row that gave no address, apart from titles, headers and comments."""


class _Row(NamedTuple):
    number: int
    text: str
    cells: list[str]
    addresses: list[str]


def find_addresses(text: str) -> Addresses:
    """Each address once, in order and as written. Whether it can be requested is for `clean_url` to say."""
    rows = _read_rows(text)
    return Addresses(
        list(dict.fromkeys(address[:_ADDRESS_KEPT] for row in rows for address in row.addresses)),
        [(row.number, row.text[:_ROW_KEPT]) for row in rows if not row.addresses],
    )


def is_address_list(text: str) -> bool:
    """Whether most rows give an address, in a table or with few words beside it."""
    sample = text[:_SAMPLE]
    if _MARKUP.search(sample):
        return False
    rows = _read_rows(sample)
    # One sentence with an address in it is a notice.
    most = _CAPTION if len(rows) > 1 else 0
    listed = sum(len(row.cells) > 1 or _bytes_beside(row) <= most for row in rows if row.addresses)
    return 2 * listed > len(rows)


def is_running_text(text: str) -> bool:
    """Whether pasted text may be a call itself, and not only addresses or a slip of the keyboard."""
    sample = text[:_SAMPLE]
    lines = [line for line in sample.splitlines() if line.strip()]
    rows = _read_rows(sample)
    if linked := sum(bool(row.addresses) for row in rows):
        return len(lines) > 2 * linked or sum(map(_bytes_beside, rows)) > 2 * _CAPTION * linked
    return len(sample.encode(errors="replace")) > 24 and bool(re.search(r"\d", sample) or len(lines) > 2)


def _bytes_beside(row: _Row) -> int:
    size = len(row.text.encode(errors="replace"))
    # Two bytes may part an address from the next.
    return size - sum(len(address.encode(errors="replace")) + 2 for address in row.addresses)


def _read_rows(text: str) -> list[_Row]:
    """The rows that should give an address."""
    numbered = enumerate(re.split(r"\r\n?|\n", text.translate(_UNSEEN)), 1)
    lines = {number: line for number, line in numbered if line.strip(' \t,;|"-:=\u3000\xa0')}
    separator = _separator([line for line in lines.values() if not _COMMENT.match(line)])
    table = {number: _cells(line, separator) for number, line in lines.items()}
    widths = Counter(len(cells) for cells in table.values() if len(cells) > 1)
    width = max(widths, key=widths.__getitem__, default=1)
    rows = []
    for number, cells in table.items():
        line = lines[number].strip()
        cells = _rejoin_query(cells, width, separator)
        addresses = _in_row(cells, is_only_row=len(lines) == 1)
        if not _COMMENT.match(line):
            rows.append(_Row(number, line, cells, addresses))
        elif addresses:
            # Commented out, and so left alone, but not in silence.
            rows.append(_Row(number, line, cells, []))
    return rows[_heading_rows(rows) :]


def _separator(lines: list[str]) -> str:
    """What parts the columns, or "" for text that is no table."""
    sample = [line[:_ADDRESS_KEPT] for line in lines[:1000]]
    # Prose has a space after its commas.
    marks = {"\t": r"\t", ";": ";(?! )", "|": r"\|(?! )", ",": ",(?! )"}
    for line in sample[:10]:
        for mark, parting in marks.items():
            if re.search(parting, line) and any(map(_HEADER.fullmatch, _cells(line, mark))):
                return mark
    # A mark in a query ("?ids=1,2") says nothing either way, nor does one anywhere in a lone address.
    within = r"\?\S*" if len(sample) > 1 else r"://\S*|/[^\s/]*"
    outside = [re.sub(within, "", line) for line in sample]

    def lead_of(mark: str) -> int:
        parted = sum(bool(re.search(marks[mark], line)) for line in outside)
        return parted - sum(not re.search(marks[mark], line) for line in sample)

    mark = max(marks, key=lead_of)
    return mark if lead_of(mark) > 0 else ""


def _cells(line: str, separator: str) -> list[str]:
    if not separator:
        return [line.strip()]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        # A cell is longer than the csv module allows.
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _rejoin_query(cells: list[str], width: int, separator: str) -> list[str]:
    """Returns the cells with an unquoted "?ids=1,2" joined again, where the row has more cells than the others."""
    if len(cells) > width:
        for start, cell in enumerate(cells[:width]):
            end = start + len(cells) - width + 1
            if "?" in cell and "/" in cell:
                if all(re.fullmatch(r"[\w.&=%+-]+", rest, re.A) for rest in cells[start + 1 : end]):
                    return [*cells[:start], separator.join(cells[start:end]), *cells[end:]]
                break
    return cells


def _heading_rows(rows: list[_Row]) -> int:
    """How many rows at the top are titles and the header. "Next year,TBA" is neither."""
    first = next((index for index, row in enumerate(rows) if row.addresses), 0)
    for index, row in enumerate(rows[:first]):
        if any(_HEADER.fullmatch(cell.strip(' "')) for cell in re.split(r"[\t;|,]", row.text)):
            return index + 1
    if not first or len(rows[first].cells) == 1:
        return 0
    return next((index for index, row in enumerate(rows[:first]) if any(row.cells[1:])), first)


def _in_row(cells: list[str], is_only_row: bool) -> list[str]:
    pieces = []
    for cell in filter(re.compile(r"[.:/。．：]|localhost").search, cells):
        parts = _NEXT.split(_WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), cell))
        parts = [part.strip() for part in parts if part.strip()]
        # What follows words lies in a sentence.
        pieces += [(part, _starts_as_address(parts[0])) for part in parts]
    is_whole_row = len(pieces) == len(cells) == 1
    found = [
        (address, address == piece)
        for piece, leads in pieces
        for address in _in_piece(piece, leads, is_whole_row and (is_only_row or (piece.isascii() and piece.islower())))
    ]
    if is_only_row and is_whole_row and re.fullmatch(r"(?i)(?:mailto|tel|doi|urn):\S+", cells[0]):
        return cells
    # "ASP.NET" is a name, and so is "socket.io" in a sentence or a table beside a full address.
    has_full = any(_FULL.match(address) for address, _ in found)
    return [
        address
        for address, stands_alone in found
        if _FULL.match(address)
        or (is_whole_row and stands_alone)
        or (address.islower() and (not has_full or (stands_alone and len(cells) == 1)))
    ]


def _starts_as_address(text: str) -> bool:
    word = text[:_ADDRESS_KEPT].split(maxsplit=1)[0]
    return bool(_SCHEME.match(word)) or (word[0].isalnum() and looks_like_url(word))


def _in_piece(piece: str, leads: bool, any_host: bool) -> list[str]:
    """Returns the addresses in part of a cell. `any_host` takes a lone "wiki.lab" too, whose ending is unknown."""
    words = piece.split()
    if _starts_as_address(piece):
        if len(words) > 1:
            rest = piece[len(words[0]) :]
            if len(piece) <= MAX_LENGTH and _SPACED_PATH.fullmatch(piece) and not _detect(rest):
                return [piece]
        elif leads and (any_host or _FULL.match(piece)):
            return [_without_closing_marks(piece)]
    return _detect(" ".join(map(_without_japanese_prose, words)))


def _without_closing_marks(word: str) -> str:
    """All of the word but what closes a sentence, even if it is malformed."""
    word = _AFTER_LONE.split(word, maxsplit=1)[0]
    detected = next(iter(_detect(word)), word)
    return word if word.removeprefix(detected).strip(".,;:)]>\"'") else detected


def _without_japanese_prose(word: str) -> str:
    if word.isascii():
        return word
    if _SCHEME.match(word) or word.startswith("www."):
        return _AFTER_QUOTED.split(word, maxsplit=1)[0]
    return re.sub(r"[\u2010-\uffff]+", " ", word)


def _detect(text: str) -> list[str]:
    # Markdown's emphasis closes with asterisks.
    return [link.text.rstrip("*") for link in _DETECTOR.find(text) if not link.is_email]
