"""Measures how much say a reader has: by the portal's sure values, and by people's corrections."""

from collections import defaultdict
from typing import NamedTuple

from django.db import transaction
from django.db.models import Sum

from extraction.fields.field import Field
from portal.second_reader.models import Reader
from portal.second_reader.weighing import agrees
from portal.store import rules
from portal.store.facts import fact_of, same_fact
from portal.store.models import Change, Correction, Record

# A change of say has every record resolved again, so it moves in steps.
_STEPS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98)
# A new reader counts as right 7 times in 10, on so many values.
_FIRST_SAY, _FIRST_VALUES = 0.7, 4
# Beside people's corrections, agreement with the portal counts as so many values.
_AGREEMENT_VALUES = 30


class Tally(NamedTuple):
    agreed: int
    differed: int
    missed: int
    reviewed: int
    """Its values in the records that someone has corrected or confirmed."""
    overruled: int

    @property
    def say(self) -> float:
        by_agreement = (self.agreed + _FIRST_SAY * _FIRST_VALUES) / (self.agreed + self.differed + _FIRST_VALUES)
        upheld = self.reviewed - self.overruled + by_agreement * _AGREEMENT_VALUES
        return _step(min(by_agreement, upheld / (self.reviewed + _AGREEMENT_VALUES)))

    @property
    def thoroughness(self) -> float:
        given = (self.agreed + _FIRST_VALUES / 2) / (self.agreed + self.missed + _FIRST_VALUES)
        return max(min(_step(given), self.say), 0.5)


def tally_of(reader: Reader) -> Tally:
    sums = reader.answers.aggregate(**{name: Sum(name, default=0) for name in ("agreed", "differed", "missed")})
    corrections = defaultdict(list)
    for each in Correction.objects.filter(record__theme=reader.theme_id, undone_at=None, is_proposal=False):
        corrections[each.record_id].append(each)
    corrected = reader.answers.filter(snapshot__page__record__in=list(corrections)[-500:])
    reviewed = overruled = 0
    for record, taken_at, found in corrected.values_list("snapshot__page__record", "snapshot__taken_at", "found"):
        # A correction says nothing of a copy that came after it.
        own = [each for each in corrections[record] if each.made_at >= taken_at]
        reviewed += len(found) if own else 0
        overruled += len({each.attribute for each in own if _overrules(each, found)})
    return Tally(**sums, reviewed=reviewed, overruled=overruled)


def measure(reader: Reader) -> bool:
    """Brings its say up to date, and marks the records that it has read. Says whether the say changed."""
    tally = tally_of(reader)
    measured = {"say": tally.say, "thoroughness": tally.thoroughness}
    if all(getattr(reader, name) == value for name, value in measured.items()):
        return False
    with transaction.atomic():
        rules.lock(reader.theme)
        Reader.objects.filter(pk=reader.pk).update(**measured)
        mark_stale(reader)
    reader.refresh_from_db(fields=list(measured))
    return True


def mark_stale(reader: Reader) -> None:
    """Has the next closing step resolve the records that it has read, with no notice of what that merely fills in."""
    read = Record.objects.filter(pages__snapshots__answer__reader=reader)
    read.filter(last_told__isnull=True).update(change_cause=Change.Cause.BACKFILL)
    read.update(stale=True)


def _overrules(correction: Correction, found: list[Field]) -> bool:
    given = [each for each in found if each.attribute == correction.attribute]
    if not correction.text:
        return any(same_fact(fact_of(each), correction.found_then) for each in given)
    said = Field(correction.attribute, correction.text, correction.value)
    return bool(given) and not any(agrees(said, each) for each in given)


def _step(share: float) -> float:
    return max(step for step in _STEPS if step <= share + 1e-9)
