"""Which calls are open, and when each next closes."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.utils import timezone

from extraction.labels.dictionary import Dictionary, Role
from extraction.values.kinds import Kind
from portal.ranking.chances import end_of_day
from portal.ranking.index import Column, Index, Mask, Scores


@dataclass
class OpenStatus:
    is_open: Mask
    is_dated: Mask
    next_at: Scores
    """The next deadline as a timestamp; infinite with none."""


def open_status(index: Index, dictionary: Dictionary, now: datetime) -> OpenStatus:
    """With no deadline known, a call is open until its event. A theme with no deadlines is all open."""
    next_at, has_deadline = np.full(index.size, np.inf), np.zeros(index.size, bool)
    keys = dictionary.deadline_keys
    for column in (index.column(key, Kind.DATE) for key in keys):
        ends = ends_of(column, now)
        coming = ends > now.timestamp()
        next_at = np.minimum(next_at, index.least(column["record"][coming], ends[coming]))
        has_deadline |= index.mask(column["record"])
    is_ahead, has_event = np.zeros(index.size, bool), np.zeros(index.size, bool)
    for column in (index.column(entry.key, Kind.DATE) for entry in dictionary.with_role(Role.HEADLINE, Kind.DATE)):
        is_ahead |= index.mask(column["record"][column["second"] > timezone.localdate(now).toordinal()])
        has_event |= index.mask(column["record"])
    is_open = np.isfinite(next_at) | (~has_deadline & is_ahead) | (not keys)
    return OpenStatus(is_open, (has_deadline | has_event) & bool(keys), next_at)


def ends_of(column: Column, now: datetime) -> Scores:
    """When each of a column's dates ends."""
    return np.where(np.isnan(column["instant"]), end_of_day(column["number"], now), column["instant"])
