"""Finds pages through a search engine. It runs only when a person asks."""

import json
import time
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.models import User

from attrdict.models import Theme, lines
from extraction.labels.dictionary import Role
from extraction.page.words import has_japanese
from extraction.values.texts import shared_words, term_index, vector_from_bytes
from portal.collect.discovery import engines
from portal.collect.identity.finding import page_at
from portal.collect.options import Address, Search
from portal.core.addresses import key_of_link
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError
from portal.fetch.fetcher import StatusError, fetch
from portal.fetch.proxies import proxy_for
from portal.jobs.models import Job, Task
from portal.jobs.parsers import Parsers
from portal.jobs.queue import start_job
from portal.jobs.work import Commit, Work
from portal.store import rules
from portal.store.models import Record

MAX_RESULTS = 1000
MAX_RESULT_PAGES = 10
SECONDS_BETWEEN = 1.0
_FIRST_ROUND_SHARE = 0.6


def start_search(theme: Theme, queries: list[str], most: int, *, owner: User | None = None) -> Job:
    """Starts a search in two rounds: the queries as they are, then with the words of the dictionary that it taught."""
    queries = queries or list(lines(theme.keywords))
    if not queries:
        raise ProblemError(Problem.NO_KEYWORDS)
    if not 1 <= most <= MAX_RESULTS:
        raise ProblemError(Problem.BAD_RESULT_COUNT, limit=MAX_RESULTS)
    first = Search(queries, max(round(most * _FIRST_ROUND_SHARE), 1)).task(" | ".join(queries))
    second = Search(queries, most, with_dictionary=True).task(stage=2)
    return start_job(theme, Job.Kind.SEARCH, [first, Task(step="rebuild", stage=1), second], owner=owner)


def queries_like(record: Record) -> list[str]:
    """The theme's first keywords in the record's language, with the record's own subject."""
    lists = {entry.key for entry in rules.published(record.theme).dictionary.with_role(Role.LIST)}
    text = " ".join([record.name, *(field.text for field in record.fields.filter(attribute__in=lists))])
    own = vector_from_bytes(record.terms)
    stems = [line for line in lines(record.theme.keywords) if has_japanese(line) == has_japanese(text)][:1]
    general = {term_index(word) for line in lines(record.theme.keywords) for word in line.lower().split()}
    weights = {index: 1.0 for index in own["index"].tolist() if index not in general}
    return [" ".join([*stems, *shared_words(text, own, weights, most=4)])]


def search_step(work: Work) -> Commit | None:
    task, options = work.task, Search.of(work.task)
    asked = {key_of_link(url) for url in task.job.tasks.filter(step="url").values_list("source", flat=True)}
    wanted = options.most - len(asked)
    queries = [_with_dictionary(work.theme, query) if options.with_dictionary else query for query in options.queries]
    Task.objects.filter(pk=task.pk).update(source=" | ".join(queries))
    found: list[str] = []
    problem = None
    for number, query in enumerate(queries):
        work.report(number / len(queries))
        share = -((len(found) - wanted) // (len(queries) - number))
        try:
            # The list keeps what it has taken when a later page of results fails.
            found.extend(islice(_new_results(work, query, asked), max(share, 0)))
        except ProblemError as error:
            problem = error
    if problem and not found:
        raise problem

    def commit() -> None:
        task.note = problem.message if problem else Message.of(Note.NEW_ADDRESSES, count=len(found))
        work.add(*map(Address(queries=options.queries, follow=options.follow).task, found))

    return commit


def result_page(query: str, number: int, parsers: Parsers) -> list[str]:
    return _from_searxng(query, number) if settings.SEARXNG_URL else _from_engines(query, number, parsers)


def _with_dictionary(theme: Theme, query: str) -> str:
    in_use = theme.attributes.filter(enabled=True, page_count__gt=0, merged_into=None)
    names = (lines(attribute.names) for attribute in in_use)
    fitting = (next((name for name in each if has_japanese(name) == has_japanese(query)), "") for each in names)
    return " ".join([query, *islice((name for name in fitting if name and name.lower() not in query.lower()), 3)])


def _new_results(work: Work, query: str, asked: set[str | None]) -> Iterator[str]:
    listed: set[str] = set()
    for number in range(1, MAX_RESULT_PAGES + 1):
        time.sleep(SECONDS_BETWEEN if number > 1 else 0)
        urls = [url for url in result_page(query, number, work.parsers) if url not in listed]
        # Neither engine says which page is the last: it is empty, or repeats the one before.
        if not urls:
            return
        listed.update(urls)
        for url in urls:
            key = key_of_link(url)
            if key and key not in asked and not page_at(work.theme, url):
                asked.add(key)
                yield url


def _from_searxng(query: str, number: int) -> list[str]:
    language = "ja" if has_japanese(query) else "en"
    asked = urlencode({"q": query, "format": "json", "pageno": number, "language": language})
    try:
        reply = fetch(f"{settings.SEARXNG_URL}/search?{asked}", headers={"Accept-Language": language}, trusted=True)
        answer = json.loads(reply.body)
        urls = [result["url"] for result in answer["results"] if isinstance(result.get("url"), str)]
        failed = "; ".join(f"{each[0]}: {each[1]}" for each in answer.get("unresponsive_engines", ()))
    except StatusError as error:
        if error.status == 403:
            raise ProblemError(Problem.SEARXNG_REFUSES_JSON) from None
        if error.status == 429:
            raise ProblemError(Problem.SEARXNG_LIMITS_US) from None
        raise
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ProblemError(Problem.NOT_SEARXNG) from None
    if not urls and failed:
        raise ProblemError(Problem.SEARXNG_ENGINES_DOWN, cause=failed)
    return urls


def _from_engines(query: str, number: int, parsers: Parsers) -> list[str]:
    """Returns the results of the first engine that has some. A refusal must not pass for the end of the list."""
    # ddgs makes its own connections, past our guard.
    if "public" not in settings.FETCH_HOSTS:
        raise ProblemError(Problem.SEARCH_NOT_ALLOWED)
    failure = None
    for name in engines.REGIONS:
        proxy = proxy_for(f"https://{name}.com/")
        try:
            if urls := parsers.run(engines.result_links, name, query, number, has_japanese(query), proxy and proxy.url):
                return urls
        except ProblemError as problem:
            failure = failure or problem
    if failure or number == 1:
        raise failure or ProblemError(Problem.SEARCH_EMPTY)
    return []
