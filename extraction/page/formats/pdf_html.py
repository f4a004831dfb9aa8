"""Ordered lines and tables as HTML."""

from collections import Counter
from html import escape
from itertools import groupby

from extraction.page.formats.pdf_columns import Table
from extraction.page.formats.pdf_glyphs import Glyph, text_of
from extraction.page.formats.pdf_lines import BULLET, Line
from extraction.page.formats.pdf_paragraphs import Paragraph, joined_glyphs, paragraph_groups, vocabulary_of

_MAX_HEADING = 160


class Writer:
    """Sizes are written relative to the commonest, since a flyer's own are too small for a screen."""

    def __init__(self, lines: list[Line]) -> None:
        self._vocabulary = vocabulary_of(lines)
        self._size = Counter(round(g.size, 1) for line in lines for g in line.glyphs).most_common(1)[0][0]
        self._largest = max((line.size for line in lines if any(map(str.isalpha, line.text))), default=0)
        self.heading = ""
        """The words of the main heading, once it is written."""

    def write(self, parts: list[Line | Table]) -> str:
        html = []
        for is_table, run in groupby(parts, lambda part: isinstance(part, Table)):
            if is_table:
                html.append(self._table([row for part in run if isinstance(part, Table) for row in part.rows]))
            else:
                html.append(self._text([part for part in run if isinstance(part, Line)]))
        return "\n".join(html)

    def _table(self, rows: list[list[list[Line]]]) -> str:
        written = ("".join(f"<td>{self._cell(cell)}</td>" for cell in row) for row in rows)
        return "<table>" + "\n".join(f"<tr>{row}</tr>" for row in written) + "</table>"

    def _cell(self, lines: list[Line]) -> str:
        text = "<br>".join(self._inline(paragraph) for group in paragraph_groups(lines) for paragraph in group)
        style = self._style(lines[0]) if lines else ""
        return f"<span{style}>{text}</span>" if style else text

    def _text(self, lines: list[Line]) -> str:
        html, items = [], []
        for group in paragraph_groups(lines):
            for listed, paragraphs in groupby(group, _is_item):
                if listed:
                    items += list(paragraphs)
                else:
                    html += [self._list(items), self._block(list(paragraphs))]
                    items = []
        return "\n".join(filter(None, [*html, self._list(items)]))

    def _block(self, paragraphs: list[Paragraph]) -> str:
        first, tag = paragraphs[0][0], "p"
        length = sum(len(line.text) for paragraph in paragraphs for line in paragraph)
        worded = any(map(str.isalpha, first.text))
        if first.size > 1.15 * self._size and length < _MAX_HEADING and len(paragraphs) < 3 and worded:
            tag = "h1" if first.size > 0.97 * self._largest and not self.heading else "h2"
        if tag == "h1":
            glyphs = (joined_glyphs(paragraph, self._vocabulary) for paragraph in paragraphs)
            self.heading = " ".join(map(text_of, glyphs))
        return f"<{tag}{self._style(first)}>" + "<br>\n".join(map(self._inline, paragraphs)) + f"</{tag}>"

    def _list(self, items: list[Paragraph]) -> str:
        html = ""
        indents: list[float] = []
        above = None
        for item in items:
            line = item[0]
            # The list goes on in another column.
            if above and line.base < above.base:
                indents = [indent + line.left - indents[0] for indent in indents]
            while len(indents) > 1 and line.left < indents[-1] - line.size / 2:
                html += "</ul>"
                indents.pop()
            if not indents or line.left > indents[-1] + line.size / 2:
                html += "<ul>"
                indents.append(line.left)
            html += f"\n<li{self._style(line)}>{self._inline(item, skip=1)}"
            above = line
        return html + "</ul>" * len(indents)

    def _style(self, line: Line) -> str:
        ratio = line.size / self._size
        return "" if 0.93 < ratio < 1.07 else f' style="font-size:{round(16 * min(max(ratio, 0.75), 2.5))}px"'

    def _inline(self, paragraph: Paragraph, skip: int = 0) -> str:
        glyphs = joined_glyphs(paragraph, self._vocabulary)[skip:]
        return "".join(_run(list(run)) for _, run in groupby(glyphs, lambda glyph: glyph.look)).strip()


def _is_item(paragraph: Paragraph) -> bool:
    return bool(BULLET.match(paragraph[0].text))


def _run(glyphs: list[Glyph]) -> str:
    look = glyphs[0].look
    html = escape(text_of(glyphs), quote=False)
    for tag, wanted in (("sup", look.raised), ("b", look.bold), ("s", look.struck)):
        html = f"<{tag}>{html}</{tag}>" if wanted else html
    return " " * glyphs[0].spaced + (f'<a href="{escape(look.href)}">{html}</a>' if look.href else html)
