"""Which lines of a plain text are headings, and which one is its title."""

import re

from extraction.page.formats.text_lines import Line, columns
from extraction.page.words import fold, has_japanese

_ORNAMENTS = "-=*#~_+<>＝＊━─■□◆◇●○◎★☆▼▽ \u3000"
_FRAMED = re.compile(r"#{1,6} |[-=*#~_+＝＊━─■□◆◇●★☆]{2}|>>>")
_BRACKETED = re.compile(r"【[^】]+】|\[[^\]]+\]|<[^>@]+>|《[^》]+》|〈[^〉]+〉|\*[^*]+\*")
_SENTENCE = re.compile(
    r"[。、,;]$|[a-zぁ-ん]\.$|ます|です|ください|下さい|\b(?:is|are|will|[Ww]e|you|[Pp]lease|[Aa]pologies)\b"
)
_VALUE = re.compile(r":\s*\S|】\s*\S|[^\s]{2}\s{2}|://|@")
_MONTH = r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b"
_DATE = re.compile(rf"(?i){_MONTH}\.?,? \d|\d(?:st|nd|rd|th)? {_MONTH}|\d ?月 ?\d|\d/\d")
_EDITION = re.compile(
    r"第 ?[\d一二三四五六七八九十]{1,4} ?回|\d年度|\b\d{1,3}(?:st|nd|rd|th|ST|ND|RD|TH) \w"
    r"|[A-Za-zァ-鿿][ -]?(?:['’]|19|20)\d\d(?!\d)"
    r"|(?i:^(?:the )?(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w{3,5}teen)th) (?:\w+ ){3})"
    r"|^(?:The )?20\d\d [A-Z]"
)
_OPENING_LINES = 14


def find_headings(lines: list[Line]) -> dict[Line, str]:
    """Each heading's words, without their ornaments."""
    blank = Line("")
    filled = [line for line in lines if line.text]
    numbered = [False, *(line.is_numbered for line in filled), False]
    in_list = {line for index, line in enumerate(filled) if numbered[index] or numbered[index + 2]}
    padded = [blank, *lines, blank]
    return {
        line: words
        for before, line, after in zip(padded, lines, padded[2:], strict=False)
        if _is_heading(before, line, after, line in in_list) and (words := bare(line))
    }


def find_title(lines: list[Line], headings: dict[Line, str]) -> list[Line]:
    """The first opening line that says which edition it is; failing that, the first that could be a name.

    A short line just over it comes second, since it tells whose notice this is, or of what kind.
    """
    opening = [line for line in lines if line.text and not line.is_rule][:_OPENING_LINES]
    names = [
        line
        for line in opening
        if (line in headings or not (line.marker or line.has_leader or (line.cells and ":" in fold(line.text))))
        and 3 < columns(text := fold(bare(line))) <= 160
        and not (_SENTENCE.search(text) or re.search(r"://|@|:$|各位|様|さま|^Dear ", text))
    ]
    undated = [line for line in names if not _DATE.search(fold(line.text))]
    editions = (line for line in undated if _EDITION.search(fold(bare(line))))
    title = next(editions, next((line for line in undated if line in opening[:3]), None))
    if title is None:
        return []
    over = opening[: opening.index(title)][-1:]
    return [title, *(line for line in over if line in undated and columns(bare(line)) <= 40)]


def bare(line: Line) -> str:
    return line.text.strip(_ORNAMENTS if _FRAMED.match(line.text) else "■□◆◇●○◎★☆▼▽=* \u3000")


def _is_heading(before: Line, line: Line, after: Line, in_list: bool) -> bool:
    text = fold(bare(line))
    if not 0 < columns(text) <= 80 or line.is_rule or line.has_leader or _SENTENCE.search(text) or _DATE.search(text):
        return False
    opens = not before.text or before.is_rule
    if _VALUE.search(text) or (text[0] == "(" and text[-1] == ")"):
        return False
    if _FRAMED.match(line.text) or _BRACKETED.fullmatch(fold(line.text)) or line.text.endswith("==="):
        return True
    # A rule far longer than the line closes a banner or a section, unless another stands over the line.
    if after.is_rule and opens and (before.is_rule or after.end < line.end + 12 or columns(text) < 30):
        return True
    if line.is_numbered:
        return opens and not in_list and columns(text) <= 44
    if line.marker:
        mark = line.marker[0]
        return mark in "■□◆◇●◎★☆▼▽○" and mark not in (before.marker[:1], after.marker[:1]) and columns(text) <= 50
    return opens and text.isupper() and len(text) > 4 and not has_japanese(text) and not re.search(r"\d", text)
