"""The step that gives each listed record its vector."""

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet

from attrdict.models import Theme
from extraction.values.encoder import Floats, unit
from portal.core import clock
from portal.jobs.models import Job, Task
from portal.jobs.queue import LEASE
from portal.jobs.work import Commit, NotYetError, Work
from portal.meaning import language_model
from portal.meaning.lines import embed_lines, lines_of, pack
from portal.meaning.models import Subject
from portal.meaning.scopes import scopes_of
from portal.store import rules
from portal.store.models import Field, Record

EMBED = "embed"
# A few seconds' work, after which it looks whether to stop or give way.
_BATCH = 16
_GIVE_WAY_SECONDS = 2
# The vector of a record of n lines is longer by this much over n; `_subject` says why.
_FEW_LINES_BONUS = 0.45
_COMMONPLACES = (
    "International Conference",
    "Workshop",
    "Research papers",
    "Computer science",
    "Methods, models and applications",
    "Systems and technology",
)


def outdated(theme: Theme) -> QuerySet[Record]:
    """The listed records that have no vector of this model, or have changed since."""
    current = Subject.objects.filter(
        theme=theme, model=language_model.fingerprint(), read_revision=F("record__revision")
    )
    return theme.records.filter(status=Record.Status.LISTED).exclude(pk__in=current.values("record"))


def embed_step(work: Work) -> Commit | None:
    if language_model.can_be_fetched() or language_model.is_turned_off():
        return None
    _give_way(work)
    language_model.encoder()
    ids = _open_first(work.theme)
    for start in range(0, len(ids), _BATCH):
        work.report(start / len(ids))
        _give_way(work)
        _embed(work.theme, ids[start : start + _BATCH])

    def take_latecomers() -> None:
        rules.lock(work.theme)
        if outdated(work.theme).exists():
            work.add(Task(step=EMBED, options=work.task.options))

    return take_latecomers


def _give_way(work: Work) -> None:
    """Raises NotYetError if nobody asked for this work and a person's job is running."""
    running = Job.objects.filter(finished_at=None, owner__isnull=False, touched_at__gt=clock.now() - LEASE)
    if work.task.options.get("gives_way") and running.exists():
        raise NotYetError(_GIVE_WAY_SECONDS)


def _open_first(theme: Theme) -> list[int]:
    deadlines = Field.objects.filter(theme=theme, attribute__in=rules.published(theme).dictionary.deadline_keys)
    is_open = set(deadlines.filter(number__gte=clock.now().toordinal() - 1).values_list("record", flat=True))
    return sorted(outdated(theme).values_list("pk", flat=True), key=lambda pk: (pk not in is_open, -pk))


def _embed(theme: Theme, ids: list[int]) -> None:
    model = language_model.fingerprint()
    records = Record.objects.filter(pk__in=ids).only("name", "revision").prefetch_related("fields")
    scopes = scopes_of(theme)
    lines = {record: lines_of(record, scopes.get(record.pk)) for record in records}
    vectors = embed_lines({*_COMMONPLACES, *(line for own in lines.values() for line in own)})
    common = unit(np.mean([vectors[line] for line in _COMMONPLACES], axis=0))
    subjects = {record: _subject([vectors[line] for line in own], common) for record, own in lines.items()}
    store_subjects(theme, model, subjects)


def _subject(lines: list[Floats], common: Floats) -> Floats:
    """The lines' mean, less half of what any call would say.

    A mean of many lines is nearer to every text than one line is, so a record of few lines gets a longer vector.
    """
    mean = np.mean(lines, axis=0)
    return unit(mean - common * (mean @ common) / 2) * (1 + _FEW_LINES_BONUS / max(len(lines), 2))


@transaction.atomic
def store_subjects(theme: Theme, model: str, vectors: dict[Record, Floats]) -> None:
    """Stores the vectors under a new revision of the theme, by which other processes find what they have not loaded."""
    counter = rules.lock(theme)
    counter.revision += 1
    counter.save(update_fields=["revision"])
    shared = {"theme": theme, "model": model, "revision": counter.revision}
    Subject.objects.filter(record__in=vectors).delete()
    Subject.objects.bulk_create(
        Subject(record=record, read_revision=record.revision, vector=pack(vector), **shared)
        for record, vector in vectors.items()
    )
