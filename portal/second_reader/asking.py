"""Asks the reader about one page, and keeps the answer for its copy."""

import time
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import transaction

from extraction.fields.field import Field
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.work import Work
from portal.second_reader import client, questions, quotes, weighing
from portal.second_reader.models import Answer, Budget, Reader
from portal.store import rules
from portal.store.models import Change, Page, Record, Snapshot
from portal.store.resolving import resolve_fields
from portal.store.snapshots import raw_of

LONGEST_PART, SHORTEST_PART, MOST_PARTS = 24_000, 1_500, 8
_LONGEST_WAIT, _MOST_WAITS = 60, 3


class ServerError(Exception):
    """A problem that the next page would have too."""

    def __init__(self, problem: ProblemError) -> None:
        self.problem = problem


class Exchange:
    """The requests about one page, with the tokens that they took."""

    def __init__(self, work: Work, instructions: str, schema: dict[str, Any]) -> None:
        self._work, self._instructions, self._schema = work, instructions, schema
        self.tokens = 0
        self.shortfall: Problem | None = None
        """Why the answers are not of the whole page."""

    def answers(self, text: str) -> list[dict[str, Any]]:
        """Returns an answer for each part of the text. A part that is too long for the model is halved."""
        answers: list[dict[str, Any]] = []
        waiting, longest = [text], LONGEST_PART
        while waiting and len(answers) < MOST_PARTS:
            if len(part := waiting.pop()) > longest:
                middle = part.rfind("\n", len(part) // 3, len(part) // 2) + 1 or len(part) // 2
                waiting += [part[middle:], part[:middle]]
                continue
            try:
                answer, is_cut = self._ask(part)
                answers.append(answer)
                self.shortfall = Problem.READER_CUT if is_cut else self.shortfall
            except client.PageError as problem:
                if problem.code != Problem.READER_CONTEXT or len(part) < SHORTEST_PART:
                    raise
                waiting, longest = [*waiting, part], len(part) * 3 // 4
        self.shortfall = Problem.READER_PARTLY if waiting else self.shortfall
        return answers

    def _ask(self, text: str, waits: int = 0) -> client.Reply:
        self._work.report(self._work.task.progress)
        try:
            return client.ask(self._instructions, text, self._schema, self._spend)
        except RetryLaterError as problem:
            if problem.seconds > _LONGEST_WAIT or waits == _MOST_WAITS:
                raise
            time.sleep(problem.seconds)
        return self._ask(text, waits + 1)

    @transaction.atomic
    def _spend(self, tokens: int) -> None:
        self.tokens += tokens
        budget = Budget.objects.select_for_update().get_or_create(pk=1)[0]
        budget.used_that_day, budget.used_in_all = budget.used_today + tokens, budget.used_in_all + tokens
        budget.day = clock.now().date()
        budget.save()


def may_see_private(reader: Reader) -> bool:
    return reader.may_see_private or client.is_local()


def read_page(work: Work, reader: Reader, page: Page) -> None:
    """Raises a problem that is the server's and not the page's. What was known of the page stays in either case."""
    assert page.snapshot
    answer = Answer.objects.filter(pk=page.snapshot_id).first() or Answer(snapshot=page.snapshot, reader=reader)
    known, raw = rules.published(work.theme), raw_of(page)
    cause = Change.Cause.SOURCE if answer.due == Answer.Due.CHANGED else ""
    try:
        text, digest = work.parsers.run(quotes.page_text, raw, page.checked_at.date())
        if digest != answer.digest:
            answer.digest = digest
            _ask(work, reader, answer, text)
        fields = work.parsers.run(quotes.read_quotes, raw, known.packed, [quotes.Quote(*row) for row in answer.quotes])
    except ServerError as error:
        # A server may refuse one page for what it says, again and again.
        is_hopeless = answer.problem and error.problem.message.details.get("status") == "400"
        answer.digest = ""
        _store_failure(answer, error.problem.message, due="" if is_hopeless else answer.due or Answer.Due.ASKED)
        raise error.problem from None
    except ProblemError as problem:
        return _store_failure(answer, problem.message, due="")
    answer.found = _distinct([replace(each, said=page.said_at) for each in fields if each])
    counts = weighing.compared(page.found, answer, known.dictionary)
    answer.agreed, answer.differed, answer.missed = counts["agreed"], counts["differed"], counts["missed"]
    answer.differed, answer.due = answer.differed + fields.count(None), ""
    return _store(answer, page, cause)


def _ask(work: Work, reader: Reader, answer: Answer, text: str) -> None:
    """Puts the reader's quotes into the answer."""
    columns = questions.columns_of(work.theme, is_private=may_see_private(reader))
    exchange = Exchange(work, *questions.question(work.theme, columns))
    try:
        replies = exchange.answers(text)
    except ProblemError as problem:
        raise problem if isinstance(problem, client.PageError) else ServerError(problem) from None
    if not all(isinstance(reply.get("values"), list) for reply in replies):
        raise client.PageError(Problem.READER_NO_ANSWER)
    answer.reader, answer.columns = reader, [each.key for each in columns]
    rows = [tuple(row) for reply in replies for row in questions.rows_in(reply, "values", *quotes.Quote._fields)]
    usable = [row for row in rows if row[0] in answer.columns and row[2]]
    # What an empty or faulty answer leaves out says nothing of the page.
    is_sound = usable and len(usable) == sum(len(reply["values"]) for reply in replies) and not exchange.shortfall
    answer.quotes = list(dict.fromkeys(usable))
    answer.absent = sorted({*answer.columns} - {row[0] for row in usable}) if is_sound else []
    answer.problem = Message.of(exchange.shortfall) if exchange.shortfall else None
    answer.tokens, answer.asked_at = exchange.tokens, clock.now()


def _distinct(fields: list[Field]) -> list[Field]:
    return list({(each.attribute, each.value or each.text): each for each in reversed(fields)}.values())[::-1]


@transaction.atomic
def _store_failure(answer: Answer, problem: Message, due: str) -> None:
    rules.lock(answer.reader.theme)
    answer.problem, answer.due, answer.asked_at = problem, due, clock.now()
    if Snapshot.objects.filter(pk=answer.pk).exists():
        answer.save()


@transaction.atomic
def _store(answer: Answer, page: Page, cause: str) -> None:
    """A page that has changed meanwhile is left to be read again."""
    rules.lock(page.theme)
    if record := Record.objects.filter(pages__snapshot=answer.pk).first():
        answer.save()
        is_backfill = not cause and record.added_at < max(answer.reader.connected_at, clock.now() - timedelta(days=1))
        resolve_fields(record, Change.Cause.BACKFILL if is_backfill else cause)
