"""Asks the reader about one page, and keeps the answer for its copy."""

import time
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import transaction

from extraction.fields.field import Field
from extraction.page.document import Span
from extraction.page.quotes import occurrences
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.work import Work
from portal.second_reader import client, questions, quotes, weighing
from portal.second_reader.models import Answer, Budget, Reader
from portal.store import rules
from portal.store.models import Change, Page, Record, Snapshot
from portal.store.reader import ParsedPage
from portal.store.resolving import resolve_fields
from portal.store.snapshots import raw_of

LONGEST_PART, SHORTEST_PART, MOST_PARTS = 24_000, 1_500, 8
_LONGEST_WAIT, _MOST_WAITS = 60, 3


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
    has_changed, known, raw = answer.due == Answer.Due.CHANGED, rules.published(work.theme), raw_of(page)
    columns = questions.columns_of(work.theme, is_private=may_see_private(reader))
    exchange = Exchange(work, *questions.question(work.theme, columns))
    try:
        text, digest = work.parsers.run(quotes.page_text, raw, page.checked_at.date())
    except ProblemError as problem:
        return _store_failure(answer, problem.message, due="")
    if digest != answer.digest:
        try:
            replies = exchange.answers(text)
            if not all(isinstance(reply.get("values"), list) for reply in replies):
                raise client.PageError(Problem.READER_NO_ANSWER)
        except client.PageError as problem:
            answer.digest = digest
            return _store_failure(answer, problem.message, due="")
        except ProblemError as problem:
            _store_failure(answer, problem.message, due=answer.due or Answer.Due.ASKED)
            raise
        answer.reader, answer.digest, answer.columns = reader, digest, [each.key for each in columns]
        rows = (row for reply in replies for row in questions.rows_in(reply, "values", *quotes.Quote._fields))
        answer.quotes = [row for row in dict.fromkeys(map(tuple, rows)) if row[0] in answer.columns and row[2]]
        answer.absent = [] if exchange.shortfall else sorted({*answer.columns} - {row[0] for row in answer.quotes})
        answer.problem = Message.of(exchange.shortfall) if exchange.shortfall else None
        answer.tokens, answer.asked_at = exchange.tokens, clock.now()
    fields = work.parsers.run(quotes.read_quotes, raw, known.packed, [quotes.Quote(*row) for row in answer.quotes])
    answer.found = _distinct([replace(each, said=page.said_at) for each in fields if each])
    counts = weighing.compared(page.found, answer, known.dictionary)
    answer.agreed, answer.differed, answer.missed = counts["agreed"], counts["differed"], counts["missed"]
    answer.differed, answer.due = answer.differed + fields.count(None), ""
    return _store(answer, page, Change.Cause.SOURCE if has_changed else "")


def carry_over(old: Snapshot, new: Snapshot, was: list[Field], parsed: ParsedPage) -> bool:
    """Gives a page's new copy what still holds of the old one's answer. Says whether that is all of it."""
    if not (answer := Answer.objects.filter(pk=old.pk).first()):
        return True
    changed, held = weighing.changed_keys(was, parsed.findings.fields), []
    for field in (each for each in answer.found if each.attribute not in changed or not each.value):
        if places := occurrences(parsed.text, field.text):
            held.append(_moved(field, min(places, key=lambda place: abs(place.start - field.position))))
    is_whole = len(held) == len(answer.found)
    lost = [each for each in answer.found if each.value and not any(each.text == other.text for other in held)]
    # The old copy may stay, and its agreement must not count twice.
    Answer.objects.filter(pk=old.pk).update(agreed=0, differed=0, missed=0, tokens=0)
    answer.snapshot, answer.found, answer.absent = new, held, sorted({*answer.absent} - changed)
    answer.digest, answer.due = answer.digest if is_whole else "", answer.due or Answer.Due.CHANGED
    answer.save(force_insert=True)
    return not lost


def _moved(field: Field, place: Span) -> Field:
    shift = place.start - field.span.start if field.span else 0
    return replace(field, span=place, label_spans=[] if shift else field.label_spans)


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
