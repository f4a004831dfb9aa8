"""The page that every format is written into."""

from html import escape

_CSS = (
    "body{font:16px/1.6 system-ui,sans-serif;max-width:48em;margin:2em auto;padding:0 1em;overflow-wrap:anywhere}"
    "table{border-collapse:collapse}td,th{padding:.2em 1.2em .2em 0;text-align:left;vertical-align:top}"
)


def page_of(body: str, title: str = "", meta: dict[str, str] | None = None) -> str:
    """`body` is HTML; the rest is text."""
    tags = "".join(f'<meta name="{name}" content="{escape(value)}">' for name, value in (meta or {}).items())
    return f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title>{tags}<style>{_CSS}</style><body>{body}'
