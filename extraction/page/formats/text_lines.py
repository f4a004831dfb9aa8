"""Lines of plain text: what each one is, and which were cut only because they reached the margin."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import groupby

from extraction.page.words import fold, has_japanese

_RULE = re.compile(r"(?:[-=*~_#+^─-╿＝－＊ー―−■□◆◇☆★] ?){3,}+")
_BULLET = re.compile(
    r"(?:[-*+–—o](?=\s)|[-*](?=[A-Z][a-z][^*]*+$|[ぁ-鿿][^*]*+$)"
    r"|[•·・･●○〇◎■□◆◇▪►▶➢▼▽★☆](?![・･●○■□◆◇★☆])"
    # Any other sign, or what a wrong encoding made of one. "¥ 3000" is a price.
    r"|[¡-¨ª-¿\u25a0-\u27bf\ue000-\uf8ff](?=\s++[^\W\d]))\s*+(?=\S)"
)
# "1.5 hours" and "3. 5. 2027" open with no item's number.
_NUMBER = re.compile(
    r"(?:\d\d?(?:[.．)）]|\.\d\.?(?= +[A-Zぁ-鿿]))(?!\s?\d\d?[./]|\d)|[(（](?:\d\d?|[a-z]|[ivx]{2,4})[)）]"
    r"|[a-h]\)|[①-⑳]|[IVX]{1,4}\.(?= ))\s*+(?=\S)"
)
_LABEL = re.compile(r"[^:.,。、]{1,45}(?<!\d):(?!//)|【|※|\[[^\]]{1,20}\]")
_LINKING = r"(?:an?|the|of|on|in|at|to|by|for|from|with|and|or|is|are|be|as|&)"
_ENDS_OPEN = re.compile(rf"(?:\b{_LINKING}|\b(?:ON|OF|FOR|AND|THE)| &)$")
_OPENS_LINKED = re.compile(r"(?:on|of|for|and) ")
_SENTENCE = re.compile(r"[a-z\d)]{2}[.!?:](?: |$)|\b(?:is|are|will|[Ww]e)\b|[。．]|[ぁ-ん][、，,.]")
_GAP = re.compile(r"[ \u3000\xa0]*+(?P<leader>(?:[.．・･] ?){4,}+|\.{3}(?= )|[…‥]++|・{3}|[-_]{4,}+)?[ \u3000\xa0]*+")
_MAY_PART = re.compile(r"(?<![ \u3000\xa0])(?:[ \u3000\xa0]|[.．・･…‥_-]{3}|[…‥])")
# A time, a weekday or a new date belongs to the date before it.
_REST_OF_DATE = re.compile(r"\d\d?:\d\d|\d\d?[時月日]|\d{4}$|[(→⇒~-]|=>")
_SPACED_WORD = re.compile(r"(?<!\w)[一-鿿]\|[一-鿿](?!\w)")
_NARROWEST, _WIDEST = 40, 100


@dataclass(eq=False)
class Line:
    text: str
    indent: int = 0
    marker: str = ""
    """The bullet or number that `text` opens with."""
    cells: list[str] = field(default_factory=list)
    has_leader: bool = False

    @property
    def is_rule(self) -> bool:
        return bool(_RULE.fullmatch(self.text))

    @property
    def is_numbered(self) -> bool:
        return bool(self.marker and _NUMBER.match(self.text))

    @property
    def end(self) -> int:
        return self.indent + columns(self.text)


def columns(text: str) -> int:
    """The width in a fixed-pitch font."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def lines_of(raw: list[str]) -> list[Line]:
    """The text's lines, with wrapped ones joined. One empty line stands for any number."""
    lines: list[Line] = []
    for is_blank, group in groupby(map(_line, raw), lambda line: not line.text):
        lines += [Line("")] if is_blank else _rejoined(list(group))
    return lines


def _line(raw: str) -> Line:
    raw = raw.expandtabs().rstrip()
    text = raw.lstrip()
    line = Line(text, columns(raw[: len(raw) - len(text)]))
    # The sides of a box.
    if len(text) > 8 and text[0] in "*|#│┃║" and text[-1] == text[0] and text[1].isspace() and text[-2].isspace():
        line.text = text[1:-1].strip()
    if not line.is_rule:
        marker = _BULLET.match(line.text) or _NUMBER.match(line.text)
        line.marker = marker[0] if marker else ""
        _cut_into_cells(line)
    return line


def _cut_into_cells(line: Line) -> None:
    text, start, position = line.text, len(line.marker), len(line.marker)
    while len(text) < 200 and (found := _MAY_PART.search(text, position + 1)):
        gap = _GAP.match(text, found.start())
        assert gap
        position = max(gap.end(), found.start())
        before, after = text[start : gap.start()], fold(text[gap.end() :])
        is_wide = columns(gap[0]) > 2 or (columns(gap[0]) == 2 and before[-1] not in ".,?!。、．，")
        # 日　時 is one word, spaced out.
        is_inside = not gap["leader"] and (
            _SPACED_WORD.search(f"{before[-2:]}|{after[:2]}")
            or (_REST_OF_DATE.match(after) and re.search(r"\d", before[-8:]))
            or (re.match(r"\d\b", after) and columns(gap[0]) == 2 and before[-1].isalpha() and before.isascii())
        )
        if is_wide and after and not is_inside and not after.startswith(":") and before.strip():
            line.cells.append(before)
            line.has_leader |= bool(gap["leader"]) and columns(before) < 60 and not after[0].islower()
            start = gap.end()
    if line.cells:
        line.cells.append(text[start:])


def _rejoined(lines: list[Line]) -> list[Line]:
    ends = [line.end for line in lines if not line.is_rule and "://" not in line.text and line.end <= _WIDEST]
    margin = max([_NARROWEST, *ends])
    is_prose = sum(end > margin - 14 for end in ends) * 2 >= len(ends) - 1 and any(
        _SENTENCE.search(line.text.removesuffix(":")) and not _LABEL.match(fold(line.text)) for line in lines
    )
    groups = [[lines[0]]]
    for line in lines[1:]:
        if _is_wrapped(groups[-1][0], groups[-1][-1], line, margin, is_prose):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [_joined(group) for group in groups]


def _is_wrapped(first: Line, line: Line, following: Line, margin: int, is_prose: bool) -> bool:
    text, after = fold(line.text), fold(following.text)
    if line.is_rule or following.is_rule or following.marker or following.has_leader or line.has_leader:
        return False
    if (line.cells and following.cells and not is_prose) or text.endswith((":", "。", "】")) or line.text[-1] == "．":
        return False
    is_hanging = bool(first.marker) and following.indent > first.indent
    if _ENDS_OPEN.search(text[-6:]) and not _LABEL.match(after):
        return True
    if has_japanese(text[-12:] + after[:4]):
        is_full = margin - 8 <= line.end <= _WIDEST and columns(text) >= 30
        is_running = is_hanging or (is_prose and not first.marker and len(re.findall("[ぁ-ん]", text + after)) > 5)
        is_cut = text.endswith(("、", ",")) or (is_full and is_running and following.indent <= line.indent + 4)
        return is_cut and not _LABEL.match(after) and not after.startswith("http")
    is_full = columns(text) >= 35 and line.end + len(after.split()[0]) >= max(margin, 60) - 12
    if after[0].islower() and not re.match(r"https?:|www\.|\S{1,64}@|e-?mail", after):
        return (
            is_hanging
            or (is_full and (is_prose or bool(first.marker) or len(after) > 45))
            or bool(_OPENS_LINKED.match(after))
        )
    if _LABEL.match(after) and not (is_prose and is_full and re.search(r"\b[a-z]+,?$", text[-20:])):
        return False
    is_entry = bool(first.marker or _LABEL.match(fold(first.text)))
    is_running = following.indent > first.indent or text[-1] == "," or first is not line if is_entry else is_prose
    return is_full and is_running and line.end <= _WIDEST


def _joined(group: list[Line]) -> Line:
    first = group[0]
    if len(group) == 1:
        return first
    parts = [first.text]
    for line in group[1:]:
        last = parts[-1][-2:]
        is_tight = columns(last[-1] + line.text[0]) > 2 or (last[-1] == "-" and last[0].isalpha())
        parts += [line.text] if is_tight and not re.match("(?:and|or) ", line.text) else [" ", line.text]
    text = "".join(parts)
    is_row = first.cells and group[1].indent > first.indent + 8
    cells = [*first.cells[:-1], first.cells[-1] + text[len(first.text) :]] if is_row else []
    return Line(text, first.indent, first.marker, cells)
