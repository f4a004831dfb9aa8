from portal.core import clock
from portal.jobs.models import Job
from portal.store import wording
from portal.store.models import Change, Record

MAX_LISTED = 200


def changes_in_words(job: Job) -> list[tuple[Record, str]]:
    """What changed, while the job ran, in the records that it touched."""
    changes = Change.objects.filter(
        record__in=job.tasks.values("record"),
        cause__in=(Change.Cause.SOURCE, Change.Cause.HIDDEN),
        seen_at__range=(job.started_at, job.finished_at or clock.now()),
    )
    titles = {attribute.key: attribute for attribute in job.theme.attributes.all()}
    return [
        (change.record, wording.change_in_full(change, titles.get(change.attribute, change.attribute)))
        for change in changes.select_related("record")[:MAX_LISTED]
    ]
