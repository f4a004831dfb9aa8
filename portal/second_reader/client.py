"""One exchange with an OpenAI-compatible server. Every way that it can fail is a problem with a cause."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings

from portal.core.addresses import is_loopback
from portal.core.codes import Problem
from portal.core.problems import ProblemError, RetryLaterError
from portal.fetch.fetcher import post_json

SECONDS = 300
MOST_REPLY_TOKENS = 3000
_SHORT_REPLY = 400
# Reasoning models refuse these, and name them as they do.
_OPTIONAL = {"temperature": 0, "max_tokens": MOST_REPLY_TOKENS}
_TOO_LONG = re.compile(r"(?i)context[ _](?:size|length|window)|too (?:long|large)|too many tokens")
_SCHEMA = re.compile(r"(?i)schema|response_format|grammar")


class PageError(ProblemError):
    """It failed on this page, and may do better on the next."""


class Reply(NamedTuple):
    answer: dict[str, Any]
    is_cut: bool


def is_local() -> bool:
    """Whether what it is sent stays on this machine. Ollama passes a model named "…cloud" on to its own service."""
    return is_loopback(urlsplit(settings.READER_URL).hostname or "") and not settings.READER_MODEL.endswith("cloud")


def ask(instructions: str, page: str, schema: dict[str, Any], spend: Callable[[int], None]) -> Reply:
    """Returns the model's answer. `spend` is told the tokens, even of a reply that fails."""
    request = {
        "model": settings.READER_MODEL,
        "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": page}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}},
    }
    # No tokeniser makes fewer tokens than half of this.
    likely = len(f"{instructions}{page}".encode()) // 4
    try:
        reply = json.loads(_post(request, _OPTIONAL))
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        read, written = int(usage.get("prompt_tokens") or likely), int(usage.get("completion_tokens") or 0)
        content, ending = choice["message"].get("content"), choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ProblemError(Problem.NOT_A_READER) from None
    except ProblemError as problem:
        spend(likely if problem.code == Problem.FETCH_TIMEOUT else 0)
        raise
    spend(min(max(read + written, 0), 10 * (likely + MOST_REPLY_TOKENS)))
    # Ollama cuts a prompt to its context without a word, and a full context ends a reply early.
    if 1000 < read < likely / 2 or (ending == "length" and 0 < written < _SHORT_REPLY):
        raise PageError(Problem.READER_CONTEXT)
    is_cut = ending == "length"
    try:
        # Of a list that was cut off, the whole items are as good as any.
        return Reply(dict(json.loads(content.rpartition("},")[0] + "}]}" if is_cut else content)), is_cut)
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise PageError(Problem.READER_CUT if is_cut else Problem.READER_NO_ANSWER) from None


def _post(request: dict[str, Any], optional: dict[str, int]) -> bytes:
    headers = {"Authorization": f"Bearer {settings.READER_KEY}"} if settings.READER_KEY else {}
    status, body, wait = post_json(f"{settings.READER_URL}/chat/completions", request | optional, headers, SECONDS)
    if status == 200:
        return body
    said = body[:2000].decode(errors="replace")
    if status in (401, 403):
        # Its own words may quote a part of the key.
        raise ProblemError(Problem.READER_KEY, status=status)
    if wait and "insufficient_quota" not in said:
        raise RetryLaterError(Problem.READER_BUSY, seconds=wait)
    if status == 413 or _TOO_LONG.search(said):
        raise PageError(Problem.READER_CONTEXT)
    if status == 400 and (refused := {name for name in optional if name in said}):
        return _post(request, {name: value for name, value in optional.items() if name not in refused})
    said = body.decode(errors="replace").replace(settings.READER_KEY or "\0", "…")
    raise ProblemError(
        Problem.READER_SCHEMA if _SCHEMA.search(said) else Problem.READER_ERROR, status=status, cause=said
    )
