"""Lists the regular expressions whose time grows faster than their input, and fails if there are any.

uv run python -m tools.patterns [part of a path]

A pattern is pumped at each of its open repeats. It is tried from the start alone if the code only ever calls
`match` or `fullmatch` on it. Patterns that are put together from a function's variables are not seen.
"""

import ast
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.scratch import set_up

# These only ever see short text, so they may be slow on long text. Each says what bounds its text.
BOUNDED = {
    "extraction/fields/called_off.py:_VERBS": "150 characters before the word",
    "extraction/fields/called_off.py:_REASON": "150 characters before the word",
    "extraction/fields/called_off.py:_PARTICLES": "150 characters before the word",
    "extraction/fields/called_off.py:_ONLY_MARKS": "150 characters before the word",
    "extraction/values/editions.py:_SHORT_NAME": "the first 300 characters of a name",
    "extraction/values/places.py:_ADDRESS": "a line under 100 characters",
}

_PARSER = import_module("re._parser")
_FILLERS = (" ", "\n", "1", "a", "A", "あ", "ア", "a ", "A ", "1 ", ".", ",", "-")
_CLASSES = {"DIGIT": "1", "SPACE": " ", "WORD": "a", "NOT_DIGIT": "a", "NOT_SPACE": "a", "NOT_WORD": "-"}
_CALLS = ("compile", "search", "match", "fullmatch", "sub", "subn", "split", "findall", "finditer")
# Eight times the text takes a linear pattern 8 times as long, and a quadratic one 64 times.
_SHORT, _LONG, _RATIO = 2000, 16_000, 24
_NOTICEABLE, _LIMIT = 0.0001, 0.25


class Use(NamedTuple):
    name: str
    line: int
    pattern: re.Pattern[Any]
    method: str


def uses(path: Path, all_code: str) -> Iterator[Use]:
    source = path.read_text(encoding="utf-8")
    if not re.search(r"\bre\.", source):
        return
    module = import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
    for statement in ast.parse(source).body:
        target = statement.targets[0] if isinstance(statement, ast.Assign) else getattr(statement, "target", None)
        name = getattr(target, "id", "") or getattr(statement, "name", "")
        if compiled := list(_within(getattr(module, name, None))):
            users = source if name.startswith("_") else all_code
            mentions = set(re.findall(rf"\b{name}\b(?! = )(?:\.(\w+))?", users))
            is_anchored = mentions and mentions <= {"match", "fullmatch"}
            for pattern in compiled:
                yield Use(f"{path}:{name}", statement.lineno, pattern, min(mentions) if is_anchored else "sub")
            continue
        for call in (node for node in ast.walk(statement) if isinstance(node, ast.Call)):
            owner, _, method = ast.unparse(call.func).partition(".")
            if owner == "re" and method in _CALLS:
                with suppress(NameError):
                    pattern = re.compile(eval(ast.unparse(call.args[0]), dict(vars(module))))
                    yield Use(f"{path}:{name}", call.lineno, pattern, method if "match" in method else "sub")


def _within(value: object) -> Iterator[re.Pattern[Any]]:
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _within(each)


def _spell(items: Any, before: str, pumps: list[tuple[str, str]]) -> str:
    """`before` and a text that the parsed items match. Notes the way to each open repeat, and what it repeats."""
    for code, value in items:
        match str(code):
            case "LITERAL":
                before += chr(value)
            case "ANY" | "NOT_LITERAL":
                before += "a"
            case "IN":
                kind, first = str(value[0][0]), value[0][1]
                if kind in ("LITERAL", "RANGE"):
                    before += chr(first if kind == "LITERAL" else first[0])
                else:
                    before += _CLASSES.get(str(first).removeprefix("CATEGORY_"), "a")
            case "BRANCH":
                before = [_spell(branch, before, pumps) for branch in value[1]][0]  # noqa: RUF015
            case "SUBPATTERN" | "ATOMIC_GROUP":
                before = _spell(value[-1] if isinstance(value, tuple) else value, before, pumps)
            case "ASSERT" | "ASSERT_NOT":
                _spell(value[1], before, pumps)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                piece = _spell(value[2], before, pumps)[len(before) :]
                if value[1] > _SHORT:
                    literals = re.findall(r"LITERAL, (\d+)", repr(value[2]))[:8]
                    pumps += [(before, each) for each in (piece, *(chr(int(code)) for code in literals))]
                before += piece * value[0]
    return before


def _seconds(use: Use, text: str) -> float:
    subject = text if isinstance(use.pattern.pattern, str) else text.encode()
    arguments = (subject[:0], subject) if use.method == "sub" else (subject,)
    started = time.thread_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, _LIMIT)
    try:
        getattr(use.pattern, use.method)(*arguments)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return float("inf")
    return time.thread_time() - started


def slow_input(use: Use) -> tuple[str, str] | None:
    """A beginning, and a piece whose repeats after it take more than linear time."""
    pumps: list[tuple[str, str]] = []
    _spell(_PARSER.parse(use.pattern.pattern, use.pattern.flags), "", pumps)
    tries = [pair for before, piece in pumps for pair in ((before, piece), ("", before + piece), ("", before))]
    tries += [(before, filler) for before, _ in pumps for filler in _FILLERS]
    for before, piece in dict.fromkeys(pair for pair in tries if pair[1]):
        for end in ("", "\n\0x"):
            short, long = (before + piece * (size // len(piece)) + end for size in (_SHORT, _LONG))
            # Twice, since one measure may be noise.
            if all(
                (first := _seconds(use, short)) > _NOTICEABLE and _seconds(use, long) >= _RATIO * first
                for _ in range(2)
            ):
                return before, piece
    return None


def _give_up(*_: object) -> None:
    raise TimeoutError


def main(part: str = "") -> int:
    signal.signal(signal.SIGVTALRM, _give_up)
    paths = sorted(path for top in ("extraction", "attrdict", "portal") for path in Path(top).rglob("*.py"))
    all_code = re.sub(r"(?m)^from .*", "", "".join(path.read_text(encoding="utf-8") for path in paths))
    with set_up():
        found = [use for path in paths if part in str(path) for use in uses(path, all_code)]
    slow = [(use, pump) for use in found if use.name not in BOUNDED and (pump := slow_input(use))]
    for use, (before, piece) in slow:
        print(f"{use.name}, line {use.line}: {use.method} on {before!r} and many {piece!r}")
    print(f"{len(found)} patterns, {sum(use.name in BOUNDED for use in found)} on bounded text, {len(slow)} slow")
    return bool(slow)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
