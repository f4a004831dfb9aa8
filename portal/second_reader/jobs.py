"""The reader's work in the background: which pages wait, in what order, and when it rests."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from attrdict.models import Attribute, Theme
from portal.core import clock
from portal.core.codes import Note
from portal.core.problems import Message, ProblemError, RetryLaterError
from portal.jobs.models import Job, Task
from portal.jobs.options import Options
from portal.jobs.queue import OPEN_STATES, request_update, start_job
from portal.jobs.work import Commit, Work
from portal.second_reader import questions, trust
from portal.second_reader.asking import may_see_private, read_page
from portal.second_reader.models import Answer, Budget, Reader
from portal.store import rules
from portal.store.models import Field, Page, Record

REST = timedelta(minutes=30)
_PAGES_AT_A_TIME = 20


@dataclass(frozen=True)
class Read(Options):
    step = "second reading"
    record: int = 0
    """Only this one, whatever the budget."""


def readable_pages(reader: Reader) -> QuerySet[Page]:
    """Returns the pages that it may be sent. A list's rows come under heads, and need no second reading."""
    pages = Page.objects.filter(theme=reader.theme_id, record__status=Record.Status.LISTED, listed_on=None)
    return pages if may_see_private(reader) else pages.filter(snapshot__is_public=True)


def waiting_pages(reader: Reader) -> QuerySet[Page]:
    return readable_pages(reader).filter(Q(snapshot__answer=None) | Q(snapshot__answer__due__gt=""), stale=False)


def in_order(reader: Reader, pages: QuerySet[Page]) -> QuerySet[Page]:
    """Returns open calls first, the most doubtful at the top. A page that the server failed on comes last."""
    keys, today = rules.published(reader.theme).dictionary.deadline_keys, clock.today().toordinal()
    deadlines = Field.objects.filter(record=OuterRef("record"), attribute__in=keys, number__isnull=False)
    ranked = pages.annotate(
        failed_at=Subquery(Answer.objects.filter(pk=OuterRef("snapshot"), problem__isnull=False).values("asked_at")),
        is_open=Exists(deadlines.filter(number__gte=today)) | ~Exists(deadlines),
    )
    return ranked.select_related("snapshot", "theme").order_by(
        F("failed_at").asc(nulls_first=True), "-is_open", "-record__doubt", "-pk"
    )


@transaction.atomic
def saved_reader(theme: Theme) -> Reader:
    """Returns the theme's reader, with the theme locked."""
    rules.lock(theme)
    if not (reader := Reader.of(theme)).pk:
        reader.save()
    return reader


def open_job(theme: Theme) -> Job | None:
    return theme.jobs.filter(finished_at=None, tasks__step=Read.step, tasks__state__in=OPEN_STATES).first()


def follow_changes(theme: Theme, **_: object) -> None:
    """Queues a job for the pages that wait, unless the reader is off, resting, out of budget or at work."""
    if not settings.READER_URL or theme.is_sample or Budget.current().is_spent:
        return
    with transaction.atomic():
        reader = saved_reader(theme)
        _ask_for_new_columns(reader)
        last = theme.jobs.filter(kind=Job.Kind.READ).first()
        # After any failure too, or a fault of ours would spend the budget on one page.
        was_stopped = last and (last.cancelled or last.tasks.filter(step=Read.step, state=Task.State.FAILED).exists())
        rests = [reader.rests_until, last.touched_at + REST if last and was_stopped else None]
        if any(until and until > clock.now() for until in rests) or open_job(theme):
            return
        if waiting_pages(reader).exists() and questions.columns_of(theme, is_private=may_see_private(reader)):
            start_job(theme, Job.Kind.READ, [Read().task()])


def follow_all() -> None:
    """For what no job brings: a new day's budget, the end of a rest, a correction."""
    for reader in Reader.objects.select_related("theme"):
        if trust.measure(reader):
            request_update(reader.theme)
    for theme in Theme.objects.all() if settings.READER_URL else ():
        follow_changes(theme)


def try_on(record: Record, owner: User) -> Job:
    return start_job(record.theme, Job.Kind.READ, [Read(record.pk).task(record=record)], owner=owner)


def read_again(reader: Reader, *, only_failed: bool) -> None:
    """Ends its rest. The values from the present answers stay until new ones come."""
    answers = Answer.objects.filter(reader__theme=reader.theme_id)
    (answers.filter(problem__isnull=False) if only_failed else answers).update(due=Answer.Due.ASKED, digest="")
    Reader.objects.filter(pk=reader.pk).update(rests_until=None, problem=None)
    if not only_failed:
        # What it said of earlier copies would stay, as values that the page no longer gives.
        answers.exclude(snapshot__in=reader.theme.pages.values("snapshot")).delete()
    if waiting_pages(reader).exists() and not open_job(reader.theme):
        start_job(reader.theme, Job.Kind.READ, [Read().task()])


def follow_dictionary(theme: Theme, redefined: set[str], **_: object) -> None:
    """Has the quotes for a column read again when its kind changes. That asks the reader nothing."""
    answers = Answer.objects.filter(reader__theme=theme, due="", problem__isnull=True)
    for pk in [pk for pk, keys in answers.values_list("pk", "columns") if redefined & {*keys}] if redefined else ():
        Answer.objects.filter(pk=pk).update(due=Answer.Due.ASKED)


def forget(theme: Theme) -> None:
    """Deletes every reader's answers, with the values that they gave. It pauses, or it would read all again at once."""
    Budget.objects.update_or_create(pk=1, defaults={"daily_tokens": 0})
    for reader in Reader.objects.filter(theme=theme):
        trust.mark_stale(reader)
        reader.answers.all().delete()
    request_update(theme)


def read_step(work: Work) -> Commit | None:
    if not settings.READER_URL:
        return None
    reader, only = saved_reader(work.theme), Read.of(work.task).record
    try:
        done = _read_record(work, reader, only) if only else _read_waiting(work, reader)
    except ProblemError as problem:
        rest = max(timedelta(seconds=problem.seconds if isinstance(problem, RetryLaterError) else 0), REST)
        Reader.objects.filter(pk=reader.pk).update(problem=problem.message, rests_until=clock.now() + rest)
        # The queue would retry at once, or keep a command waiting for hours.
        raise ProblemError(problem.code, **problem.message.details) from None
    finally:
        trust.measure(reader)
    Reader.objects.filter(pk=reader.pk).update(problem=None, rests_until=None)
    left = 0 if only else waiting_pages(reader).count()
    work.task.note = Message.of(Note.BUDGET_SPENT if left else Note.READ_AGAIN, count=done, left=left)
    return lambda: None


def _read_record(work: Work, reader: Reader, record: int) -> int:
    pages = list(in_order(reader, readable_pages(reader).filter(record=record)))
    Answer.objects.filter(pk__in=[page.snapshot_id for page in pages]).update(digest="")
    for page in pages:
        read_page(work, reader, page)
    return len(pages)


def _read_waiting(work: Work, reader: Reader) -> int:
    done = 0
    while pages := list(in_order(reader, waiting_pages(reader)).values_list("pk", flat=True)[:_PAGES_AT_A_TIME]):
        left = waiting_pages(reader).count()
        for number, pk in enumerate(pages):
            if Budget.current().is_spent:
                return done
            # A curator may have taken a consent back meanwhile.
            reader.refresh_from_db()
            work.task.progress = done / (done + left - number)
            for page in in_order(reader, waiting_pages(reader).filter(pk=pk)):
                read_page(work, reader, page)
                done += 1
            trust.measure(reader)
    return done


def _ask_for_new_columns(reader: Reader) -> None:
    """A column that a person adds has the pages read again. One that a rebuild learns does not."""
    entered = reader.theme.attributes.filter(origin=Attribute.Origin.ENTERED, enabled=True, merged_into=None)
    if keys := set(entered.values_list("key", flat=True)) - set(reader.entered_keys):
        Reader.objects.filter(pk=reader.pk).update(entered_keys=sorted({*reader.entered_keys, *keys}))
        answers = Answer.objects.filter(reader__theme=reader.theme_id).values_list("pk", "columns")
        for pk in [pk for pk, columns in answers if keys - set(columns)]:
            Answer.objects.filter(pk=pk).update(due=Answer.Due.ASKED, digest="")
