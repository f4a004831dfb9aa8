"""Whether rows are things of the theme's kind, and not one thing's dates, tracks, talks or news."""

import re
from collections.abc import Iterable
from datetime import date

from extraction.fields.field import Field
from extraction.labels.dictionary import Role
from extraction.listings.days import dates_in
from extraction.listings.drafting import is_bare, is_list_name
from extraction.listings.groups import holds
from extraction.listings.heads import Heads
from extraction.listings.rows import Draft
from extraction.page.document import Document
from extraction.page.words import fold, label_words
from extraction.values.dates import DateValue, period_of
from extraction.values.editions import read_name
from extraction.values.kinds import Kind
from extraction.values.rounds import ROUND

# A programme, or the workshops of one meeting, fit in fewer days.
_LEAST_SPREAD = 10
_LEAST_GOOD = 0.6
_SENTENCE = re.compile(
    r"\b(?:is|are|was|were|has|have|will|now|[Ww]e|[Oo]ur)\b|\b[a-z]{3,}ed(?:$| (?:to|at|in|for|by|on)\b)|!$"
    r"|[はがをのに]$|(?:ました|ます|です|ください|公開|掲載|更新|開設|報告|受賞)(?:$|[。.!( ])"
)
# What is left of "第3回大会(5月3日)の受付を始めました" after its name and date.
_PREDICATE = re.compile(r"(?:[^()]{0,40}\))?(?:[のをがはに][^。]*(?:ました|ます)| ?(?:is|has|was)\b)")
_NEWS = re.compile(r"(?i)\b(?:news|blog|posts|updates|new)\b|ニュース|新着|最新|更新")


def is_list(found: Iterable[Draft], most: int, heads: Heads) -> bool:
    """Whether the drafts, `most` at most, make a list. Drafting is slow, so it stops once too few can be good."""
    drafts, signs, seen = [], [], set()
    fewest = 2
    for draft in found:
        if draft.span not in seen and _days(draft, heads):
            drafts.append(draft)
            signs.append(signs_of(draft, heads))
            # Two rows make a list only if each is clearly an edition of something.
            if signs[-1] < 2 or not (draft.name_head or read_name(draft.name).has_edition):
                fewest = 3
        else:
            most -= 1
        seen.add(draft.span)
        if most - signs.count(0) < max(fewest, _LEAST_GOOD * most):
            return False
    good = [draft for draft, count in zip(drafts, signs, strict=True) if count]
    names = {draft.name if draft.is_unnamed else read_name(draft.name) for draft in good}
    days = [day for draft in good for day in _days(draft, heads)]
    return (
        len(good) >= _LEAST_GOOD * len(drafts)
        and len(names) >= max(fewest, 0.4 * len(good))
        and (max(days) - min(days)).days >= _LEAST_SPREAD
    )


def is_about_one(document: Document, name: str, drafts: list[Draft], events: list[Field], heads: Heads) -> bool:
    """Whether a page that has a list is yet one thing's own. `events` are the headline dates of the whole page."""
    spans, found = [draft.span for draft in drafts], read_name(name)
    # The name that was found for a list is often that of one of its rows.
    opening = f"{document.title} {document.unlinked[: spans[0].start]}".lower()
    rows = [read_name(draft.name) for draft in drafts]
    edition = found.number, found.year
    is_a_rows = any(row.short == found.short if found.short else (row.number, row.year) == edition for row in rows)
    if is_a_rows and not (found.short in opening and str(found.number or found.year)[-2:] in opening):
        name = document.title
    page = read_name(name)
    # A society's news may repeat the date of one of its rows.
    outside = [field.value for field in events if not (field.span and holds(spans, field.span))]
    days = {day for draft in drafts for day in _days(draft, heads)} if outside else set()
    if any(isinstance(value, DateValue) and value.start not in days for value in outside):
        return True
    if not (page.number or page.year) or (is_list_name(name) and not page.short):
        return False
    # Under one edition's name, the rows must be of other editions, and most of what the page says.
    others = sum(
        row.year not in (None, page.year) if row.year and page.year else row.number not in (None, page.number)
        for row in rows
    )
    blocks = (block for block in document.blocks if not block.node.chrome and not block.heading_level)
    rest = sum(b.span.length for b in blocks if not holds(spans, b.span) and not document.is_linked(b.span))
    return others < 0.75 * len(rows) or rest > 0.5 * sum(span.length for span in spans)


def may_be_row(draft: Draft, heads: Heads) -> bool:
    if not draft.name or heads.known(draft.name) or _SENTENCE.search(fold(draft.name)):
        return False
    return not any(_PREDICATE.match(fold(text)) for label, text in draft.cells if not label)


def _days(draft: Draft, heads: Heads) -> list[date]:
    """The day that the row is about: its event's, else its first."""
    cells = sorted(draft.cells, key=lambda cell: heads.of_date(cell.label) is not heads.event)
    periods = (period_of(each, near=date(2000, 7, 1), day_first=True) for cell in cells for each in dates_in(cell.text))
    return [period[0] for period in periods if period][:1]


def signs_of(draft: Draft, heads: Heads) -> int:
    """How many signs the row has of being a thing of its own. None, if anything speaks against it."""
    if not may_be_row(draft, heads) or ROUND.fullmatch(fold(draft.name)) or heads.says_due(draft.name):
        return 0
    name = read_name(draft.name)
    dated = [(heads.of_date(label), found) for label, text in draft.cells if label and (found := dates_in(text))]
    events = [found[0] for entry, found in dated if entry is heads.event]
    has_main = any(entry and entry.role == Role.MAIN for entry, _ in dated)
    has_place = any(heads.entry(label, Kind.PLACE) is heads.place is not None for label, _ in draft.cells)
    is_numbered = bool(name.year or name.number)
    if not (events or has_main) or (is_bare(draft.name) and not (events or has_place)):
        return 0
    # "MapConf 2027 Poster Track" and "第3回大会のお知らせ" are about a part of the thing.
    last_words = [" ".join(label_words(fold(draft.name))[-1:]), *([] if is_numbered else [draft.name])]
    entries = [heads.entry(words, Kind.DATE, Kind.TEXT) for words in last_words]
    if any(entry and entry is not heads.event for entry in entries) and not (has_place and events):
        return 0
    is_named = is_numbered or name.leads_with_short or any(map(heads.names_an_event, (draft.name, draft.name_head)))
    is_full = bool(events) and (has_place or has_main)
    has_range = any(written.last for written in events)
    if not (is_full or has_range or has_main) and (not is_numbered or _is_aside(draft.headings[:-1], heads)):
        return 0
    return is_named + is_full if is_named or has_place else 0


def _is_aside(headings: list[str], heads: Heads) -> bool:
    """Whether the row stands under a heading such as "News", where a single day is that of the post."""
    entries = (heads.known(heading) for heading in headings[:2])
    return any(entry and entry.role == Role.TITLE for entry in entries) or any(map(_NEWS.search, headings[:2]))
