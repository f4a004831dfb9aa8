"""Fuzzes our own parsers. Any exception but a stated refusal is a fault; keep its input as a test.

uv run --with atheris python -m tools.fuzz TARGET [SECONDS]

Without atheris, the inputs are seeded random bytes, and the first input of each fault is printed in hex.
"""

import re
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from datetime import date
from importlib import import_module
from importlib.util import find_spec
from io import BytesIO
from random import Random
from typing import Any
from zipfile import ZipFile

from benchmarks.scratch import set_up

atheris: Any = find_spec("atheris") and import_module("atheris")

with atheris.instrument_imports(include=["extraction", "portal"]) if atheris else nullcontext(), set_up():
    from attrdict.themes import open_theme
    from extraction.page.formats import Format, RefusedError, format_of
    from extraction.page.formats.mail import without_addresses
    from extraction.page.layout import lay_out
    from extraction.page.markup import Markup, TooDeepError, TooManyElementsError
    from extraction.values.dates import read_date
    from extraction.values.places import read_typed_place
    from extraction.values.quantities import read_quantity
    from portal.collect.catalogues.reading import read_catalogue
    from portal.collect.intake.packing import pack
    from portal.collect.lists.feed_links import feed_links
    from portal.core.problems import ProblemError
    from portal.fetch.robots import read_robots
    from portal.store import reader, rules
    from tools import fuzz_seeds as seeds

    RULES = rules.published(open_theme("cfp")).packed

_URL = "https://site.example/"
_LONGEST_INPUT, _SECONDS_AN_INPUT = 120, 10
_NUMBERS = (b"0", b"1", b"-1", b"31", b"99", b"9999", b"0.0001", b"1e999", b"4294967295", b"9" * 30, b"9" * 5000)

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
    _parse(spelt(data, _PAGES).encode(), Format.HTML, "utf-8")


def mutated(data: bytes, files: list[bytes], pieces: str) -> bytes:
    """The file that the first byte chooses, with an edit for each further four. The second says how many to make."""
    if len(data) < 2:
        return files[0]
    body, edits = files[data[0] % len(files)], data[2 : 6 + 4 * (data[1] % 12)]
    # Most edits to an archive only break its checksum, so it is mostly one member that is edited.
    if not body.startswith(b"PK") or data[0] > 220:
        return _edited(body, edits, pieces)
    packed = BytesIO()
    with ZipFile(BytesIO(body)) as old, ZipFile(packed, "w") as new:
        names = old.namelist()
        chosen = max(names, key=lambda name: len(old.read(name))) if data[1] % 5 else names[data[0] // 4 % len(names)]
        for name in names:
            new.writestr(name, _edited(old.read(name), edits[:12], pieces) if name == chosen else old.read(name))
    return packed.getvalue()


def _edited(body: bytes, edits: bytes, pieces: str) -> bytes:
    words = pieces.encode().split(b"|")
    for high, low, kind, value in zip(*[iter(edits)] * 4, strict=False):
        at, word = (256 * high + low) * len(body) >> 16, words[value % len(words)]
        # A tag that is put between two others, or a number for a number, leaves a file well formed.
        if kind % 2 and (word.startswith(b"<") or word.endswith(b"\n")):
            at = body.find(b">" if word.startswith(b"<") else b"\n", at) + 1
        before, after = body[:at], body[at:]
        body = before + (
            bytes([value]) + after[1:],
            word + after,
            after[1 + value % 16 :],
            word + after,
            after[:value] + after,
            word * (1 + kind // 8) + after,
            word + after[len(word) :],
            re.sub(rb"\d+", _NUMBERS[value % len(_NUMBERS)], after, count=1),
        )[kind % 8]  # fmt: skip
    return body


def _parse(body: bytes, form: Format, encoding: str = "") -> None:
    with suppress(RefusedError, TooDeepError, TooManyElementsError):
        format_of(body, "text/plain")
        reader.read_calls(reader.RawPage(body, _URL, encoding, format=form), RULES, "")


def text(data: bytes) -> None:
    body = mutated(data, seeds.TEXTS, seeds.TEXT_PIECES)
    reader.pasted_to_keep(body.decode(errors="replace").encode())
    _parse(body, Format.TEXT)


def mail(data: bytes) -> None:
    body = mutated(data, seeds.MAILS, seeds.MAIL_PIECES)
    with suppress(RefusedError):
        _parse(without_addresses(body), Format.MAIL)
    _parse(body, Format.MAIL)


def pdf(data: bytes) -> None:
    _parse(mutated(data, seeds.PDFS, seeds.PDF_PIECES), Format.PDF)


def word(data: bytes) -> None:
    _parse(mutated(data, seeds.WORD_FILES, seeds.WORD_PIECES), Format.WORD)


def sheets(data: bytes) -> None:
    _parse(mutated(data, seeds.SHEETS, seeds.SHEET_PIECES), Format.SHEET)


def lists(data: bytes) -> None:
    _parse(mutated(data, seeds.LISTS, _PAGES), Format.HTML, "utf-8")


def catalogues(data: bytes) -> None:
    files = [*seeds.CATALOGUES, *seeds.CATALOGUES, pack({"a.yml": seeds.CATALOGUES[0]})]
    read_catalogue("a.yml", mutated(data, files, seeds.YAML_PIECES), RULES)


def feeds(data: bytes) -> None:
    with suppress(ProblemError):
        feed_links(mutated(data, seeds.FEEDS, seeds.FEED_PIECES), _URL)


def robots(data: bytes) -> None:
    body = mutated(data, seeds.ROBOTS, seeds.ROBOTS_PIECES)
    _, delay = read_robots(body.decode(errors="replace"), f"{_URL}cfp/a?b=%20", "MyPortalViewer")
    assert delay >= 0


def _give_up(*_: object) -> None:
    # No parser takes this for a damaged file.
    raise SystemExit("too slow")


def run_unguided(target: Callable[[bytes], None], seconds: int) -> int:
    """The number of places at which the target failed."""
    signal.signal(signal.SIGALRM, _give_up)
    random, end, count, places = Random(0), time.monotonic() + seconds, 0, set()
    while time.monotonic() < end:
        data, count = random.randbytes(random.randint(1, _LONGEST_INPUT)), count + 1
        signal.alarm(_SECONDS_AN_INPUT)
        try:
            target(data)
        except KeyboardInterrupt:
            raise
        # A panic in a library's Rust is no Exception.
        except BaseException as error:
            if (place := (type(error), *traceback.extract_tb(error.__traceback__)[-1][:2])) not in places:
                places.add(place)
                print(f"Input {data.hex()}", *traceback.format_exception(error, limit=-4), sep="\n", flush=True)
    signal.alarm(0)
    print(f"{target.__name__}: {count:,} inputs, {len(places)} faults")
    return len(places)


TARGETS = (dates, places, styles, fields, text, mail, pdf, word, sheets, lists, catalogues, feeds, robots)

if __name__ == "__main__":
    chosen = {each.__name__: each for each in TARGETS}[sys.argv[1]]
    duration = int(sys.argv[2]) if sys.argv[2:] else 40
    if not atheris:
        # Under a worker's limit on memory.
        reader.start_worker()
        sys.exit(bool(run_unguided(chosen, duration)))
    atheris.Setup([sys.argv[0], f"-max_len={_LONGEST_INPUT}", "-len_control=0", f"-max_total_time={duration}"], chosen)
    atheris.Fuzz()
