"""A Document as BootCross sees it: words, marks and tags in one row."""

import re
from dataclasses import dataclass

from extraction.labels.outline import Form
from extraction.labels.reading import Reading
from extraction.page.document import Node, Span
from extraction.page.words import label_words, split_words

_MARK = re.compile(r"\S")


@dataclass
class Tokens:
    words: list[str]
    """Each is its part of speech, a space and its lower-case text. Tags have the part "tag"."""
    starts: list[int]
    ends: list[int]
    text: str
    headers: list[tuple[int, int, tuple[str, ...]]]
    """The span that each row head, column head or list heading governs, and its nouns: the paper's USP."""

    def span(self, first: int, stop: int) -> Span:
        return Span(self.starts[first], self.ends[stop - 1])

    def words_of(self, first: int, stop: int) -> str:
        return self.text[self.starts[first] : self.ends[stop - 1]]


def is_tag(token: str) -> bool:
    return token.startswith("tag ")


def tokenise(reading: Reading) -> Tokens:
    document = reading.document
    tokens = Tokens([], [], [], document.text, _headers(reading))

    def add(word: str, start: int, end: int) -> None:
        tokens.words.append(word)
        tokens.starts.append(start)
        tokens.ends.append(end)

    open_nodes: list[Node] = []
    for block in document.blocks:
        for run in block.runs:
            if not (words := text_tokens(document.folded[run.start : run.end])):
                continue
            lineage = list(run.node.lineage())[::-1]
            shared = sum(one is other for one, other in zip(open_nodes, lineage, strict=False))
            tags = [*(f"</{node.tag}>" for node in reversed(open_nodes[shared:])), *map(_opening, lineage[shared:])]
            for tag in tags or (["<br>"] if run is block.runs[0] else []):
                add(f"tag {tag}", run.start, run.start)
            open_nodes = lineage
            for word, start, end in words:
                add(word, run.start + start, run.start + end)
    for node in reversed(open_nodes):
        add(f"tag </{node.tag}>", len(document.text), len(document.text))
    return tokens


def text_tokens(text: str) -> list[tuple[str, int, int]]:
    tokens, position = [], 0
    for word in split_words(text):
        tokens += [(f"mark {mark[0]}", *mark.span()) for mark in _MARK.finditer(text, position, word.start)]
        tokens.append((f"{word.part} {text[word.start : word.end].lower()}", word.start, word.end))
        position = word.end
    return tokens + [(f"mark {mark[0]}", *mark.span()) for mark in _MARK.finditer(text, position)]


def _opening(node: Node) -> str:
    """Returns the opening tag with its first class, which on today's pages says more than its name."""
    name = re.sub(r"\d+", "", "".join((node.attributes.get("class") or node.attributes.get("id", "")).split()[:1]))
    return f"<{node.tag}.{name}>" if name else f"<{node.tag}>"


def _headers(reading: Reading) -> list[tuple[int, int, tuple[str, ...]]]:
    document, outline = reading.document, reading.outline
    governed = [(label.value, label.span) for label in outline.labels if label.form != Form.PLAIN_LINE]
    for cell in (node for node in document.nodes if node.tag == "td" and 0 < node.span.length < 300):
        if grid := outline.grids.of(cell):
            governed += [(cell.span, head.span) for head in grid.column_heads(cell)[:1]]
    return [(*value, label_words(document.folded_of(name))) for value, name in governed if name.length < 60]
