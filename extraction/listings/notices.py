"""What a row's short remark says of its meeting as a whole."""

import re

from extraction.listings.days import dates_in
from extraction.listings.heads import REMARKS, Heads
from extraction.listings.rows import STRIKE, Draft, unstruck
from extraction.page.words import fold, has_japanese
from extraction.values.kinds import Kind

# Nothing but a reason may come first: "懇親会は中止" and "雨天中止" call no meeting off.
_STAMP = re.compile(
    r"(?i)\W*(?:[^、。はが]{1,30}(?:ため|により|に伴い)[、,]?)?(?:開催[をは]?)?"
    r"(?:(?P<cancelled>中止|取り?[や止]め|cancell?ed|called off)|延期|postponed)"
    r"(?:(?:と?(?:いた)?し|[とに]なり)ま(?:した|す)|です|決定| (?:due to|because of|owing to|until) .{0,200})?"
    r"\W{0,9}?(?:$|[。.(:;,、].*)"
)
_LAST_ASIDE = re.compile(r"[(【\[※][^(【\[※]*$")


def notice_of(draft: Draft, heads: Heads) -> str:
    """A sentence that says the meeting is off, as a page of its own would, or ""."""
    for label, marked in draft.cells:
        text = fold(unstruck(marked))
        is_headline = bool(label) and any(
            entry and heads.entry(label, kind) is entry
            for entry, kind in ((heads.event, Kind.DATE), (heads.place, Kind.PLACE))
        )
        # In a deadline's column, 延期 is said of the deadline.
        if len(text) > 120 or not (is_headline or not label or REMARKS.fullmatch(fold(label))):
            continue
        aside = _LAST_ASIDE.search(text) if is_headline and heads.of_date(label) else None
        stamp = _STAMP.fullmatch(text) or (aside and _STAMP.fullmatch(aside[0]))
        if stamp and stamp["cancelled"]:
            return "開催中止" if has_japanese(text) else "This edition is cancelled."
        if stamp and not _has_new_date(draft, heads):
            return "開催延期" if has_japanese(text) else "This edition is postponed."
    return ""


def _has_new_date(draft: Draft, heads: Heads) -> bool:
    """Whether the row's days stand beside struck ones, so that its postponement is over."""
    return any(STRIKE in text and dates_in(unstruck(text)) for text in heads.event_texts(draft.cells))
