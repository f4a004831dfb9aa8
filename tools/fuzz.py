"""Fuzzes our own parsers. Any exception is a fault; keep its input as a test.

uv run --with atheris python -m tools.fuzz dates|places|styles|fields -max_total_time=120
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date

import atheris

with atheris.instrument_imports(include=["extraction"]):
    from extraction.page.layout import lay_out
    from extraction.page.markup import Markup, TooDeepError
    from extraction.values.dates import read_date
    from extraction.values.places import read_typed_place
    from extraction.values.quantities import read_quantity
    from portal.store import reader

from benchmarks.scratch import set_up

# Random bytes rarely spell a date or a tag, so most bytes stand for one of these.
_DATES = (
    "2027|0|1|5|12|24|29|31|99|May|Feb|Dec|Mon|th|-|/|.|:|,| | |(|)|AoE|UTC|+|PST|pm|to|and|"
    "令和|元|年|月|日|時|午後|~|TBA|'|²|٣"
)
_PLACES = (
    "Kobe|Japan|Paris|TX|USA|St.|New|York|online|hybrid|University of|"
    "京都|市|府|東京|大学|北海道|府中|,| | |(|)|-|İ|ß|.|\n"
)
_STYLES = (
    "p|.a|#b|*|{|}|;|:|(|)|[|]|,|>|\\|'|\"| |/*|*/|@media|@import|url(|min-width|font|font-size|font-weight|display|"
    "var(|--x|calc(|1|.|9e9|em|px|%|bold|none|!important|:not(|:has(|:nth-child("
)
_PAGES = (
    "<table>|<tr>|<td>|<th>|<td colspan=2>|<td rowspan=0>|</table>|<dl>|<dt>|<dd>|<ul>|<li>|</ul>|<h1>|<h2>|</h2>|"
    "<p>|<br>|<b>|</b>|<s>|</s>|<pre>|<nav>|<title>|</title>|<a href=x>|</a>|\n| |: |→|(|)|Paper deadline|Round 2|"
    "Notification|Venue|Topics|Poster|extended to|will be held|in|5 May 2027|29 Feb|3-5 June|TBA|9999|12|Kobe, Japan|"
    "締切|会場|5月5日|【|】|　|$5"
)


def spelt(data: bytes, pieces: str) -> str:
    words = pieces.split("|")
    return "".join(words[byte % len(words)] if byte < 220 else chr(3 * (byte - 220) + 33) for byte in data)


def dates(data: bytes) -> None:
    read_date(spelt(data, _DATES), near=date(2027, 1, 1))
    read_quantity(spelt(data, _DATES))


def places(data: bytes) -> None:
    read_typed_place(spelt(data, _PLACES))


def styles(data: bytes) -> None:
    lay_out(Markup(f"<style>{spelt(data, _STYLES)}</style><p class=a id=b>x".encode()))


def fields(data: bytes) -> None:
    with suppress(TooDeepError):
        reader.parse(reader.RawPage(spelt(data, _PAGES).encode(), "https://site.example/", "utf-8"), RULES, "")


if __name__ == "__main__":
    with set_up():
        from attrdict.themes import open_theme
        from portal.store import rules

        RULES = rules.published(open_theme("cfp")).packed
    targets: dict[str, Callable[[bytes], None]] = {each.__name__: each for each in (dates, places, styles, fields)}
    atheris.Setup([sys.argv[0], "-max_len=120", "-len_control=0", *sys.argv[2:]], targets[sys.argv[1]])
    atheris.Fuzz()
