"""The title and abstract of a paper that someone dropped. Worker processes load it."""

import re

from portal.store.reader import RawPage

_START = re.compile(r"(?im)^\W{0,3}(?:abstract|summary|概\s?要|要\s?旨|あらまし|抄録)\b[\s.:：—–-]*")
_END = re.compile(
    r"(?im)^\W{0,3}(?:(?:1|I|１)[.．\s]+)?"
    r"(?:introduction|key ?words|index terms|ccs concepts|キーワード|はじめに|まえがき|序論)"
)


def abstract_in(raw: RawPage) -> str:
    """Returns the paper's title and abstract. A text with no heading for one is taken from its start."""
    document = raw.document()
    text = document.text[:20_000]
    start = _START.search(text)
    body = text[start.end() :] if start else text
    end = _END.search(body, 20)
    # A plain text's only heading may be the abstract's own.
    named = "" if _START.match(document.title or "") else document.title
    title = (named or text.partition("\n")[0]) if start and start.start() else ""
    return f"{title}\n{body[: end.start() if end else None]}".strip()
