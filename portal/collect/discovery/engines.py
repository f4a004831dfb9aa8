"""One page of one public search engine. Worker processes load it, so it uses no database.

ddgs knows how to ask each engine. Its own front end decodes addresses twice and hides refusals, so we call its
engines, and pyproject.toml bounds its version.
"""

from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote

from lxml.etree import LxmlError

from portal.core.codes import Problem
from portal.core.problems import ProblemError

# Each engine's name for Japanese results, and for English ones. Yahoo takes none.
REGIONS = {"duckduckgo": ("jp-jp", "us-en"), "startpage": ("jp-ja", "us-en"), "yahoo": ("", "")}


def result_links(name: str, query: str, number: int, is_japanese: bool, proxy: str | None) -> list[str]:
    from ddgs.engines import ENGINES  # noqa: PLC0415 (slow to load)
    from ddgs.exceptions import DDGSException  # noqa: PLC0415

    class Engine(ENGINES["text"][name]):  # type: ignore[misc]
        result_type = SimpleNamespace

        def request(self, *arguments: Any, **options: Any) -> str:
            reply = self.http_client.request(*arguments, **options)
            if reply.status_code != 200:
                raise ProblemError(Problem.SEARCH_REFUSED, cause=f"{name}: HTTP {reply.status_code}")
            return reply.text

    try:
        results = Engine(proxy=proxy, timeout=10).search(query, region=REGIONS[name][not is_japanese], page=number)
    except DDGSException as error:
        # Its message may quote the proxy's address, with the password.
        raise ProblemError(Problem.SEARCH_UNREACHABLE, cause=f"{name}: {type(error.__cause__).__name__}") from None
    except LxmlError:
        # Startpage's front page is parsed whatever its status, and a refusal may be blank.
        raise ProblemError(Problem.SEARCH_REFUSED, cause=f"{name}: blank page") from None
    # DuckDuckGo's addresses come escaped, out of its own redirect.
    return [each.href if "://" in each.href else unquote(each.href) for each in results or () if each.href]
