"""Which pages and records a change of a theme's rules may touch. They are marked as stale, to be worked out again."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cache
from itertools import islice
from typing import Any

from django.db.models import Count, Q

from attrdict.models import Theme
from extraction.fields.field import Origin
from extraction.labels.cue_reach import CueReach
from extraction.labels.dictionary import label_key
from extraction.learn.templates import value_words
from extraction.page.words import fold
from extraction.values.texts import vector_from_bytes
from portal.store.models import Contents, Correction, Field, Labels, Page, RulesChange, Statement

# For more values than this, reading every page again is quicker than searching.
_MOST_VALUES_TO_SEARCH = 50
BATCH = 2000


@dataclass
class Reach:
    """Where two publications may give different fields."""

    everywhere: bool = False
    labels: set[str] = field(default_factory=set)
    """Pages with a label that holds one of these names."""
    values: set[str] = field(default_factory=set)
    """Pages whose text holds one of these."""
    cues: set[str] = field(default_factory=set)
    """Pages on which one of these could hold."""
    keys: set[str] = field(default_factory=set)
    """Records with a field, a correction or a statement of one of these attributes."""
    renamed: set[str] = field(default_factory=set)
    """Records with a field of one of these from a sentence, in which a name becomes the link."""


def note_change(theme: Theme, reach: Reach) -> int:
    """Marks what needs no search, and leaves the rest to `pages_to_mark`. Returns 0 if nothing is touched."""
    searched = {name: sorted(asdict(reach)[name]) for name in ("labels", "values", "cues")}
    is_wide = reach.everywhere or len(reach.values) > _MOST_VALUES_TO_SEARCH
    marked = 0
    if (is_wide or any(searched.values())) and theme.pages.exists():
        marked += bool(RulesChange.objects.create(theme=theme, reach={} if is_wide else searched))
    if is_wide:
        return marked + theme.records.filter(pages=None).update(stale=True)
    if not reach.keys and not reach.renamed:
        return marked
    fields = Field.objects.filter(theme=theme)
    corrected = Correction.objects.filter(record__theme=theme, attribute__in=reach.keys).values("record")
    stated = Statement.objects.filter(record__theme=theme, attribute__in=reach.keys).values("record")
    having = Q(pk__in=fields.filter(attribute__in=reach.keys).values("record")) | Q(
        pk__in=fields.filter(attribute__in=reach.renamed, origin=Origin.SENTENCE).values("record")
    )
    # A correction may hide what its page gives. A statement may be all that a record has.
    marked += Page.objects.filter(record__in=theme.records.filter(having | Q(pk__in=corrected))).update(stale=True)
    return marked + theme.records.filter(Q(pk__in=corrected) | Q(pk__in=stated)).update(stale=True)


def pages_to_mark(change: RulesChange) -> Iterator[list[int]]:
    """Returns the ids of the pages that it touches, in batches. That may search every page, so hold no lock."""
    theme, reach = change.theme, change.reach
    if not reach:
        return _batches(list(theme.pages.values_list("pk", flat=True)))
    labelled, holding = _pages_labelled(theme, reach["labels"]), _pages_holding(theme, reach["values"])
    return _batches(sorted(labelled | holding | _pages_cued(theme, set(reach["cues"]))))


def is_being_read(theme: Theme) -> bool:
    """Whether any page or record awaits a closing step."""
    waiting = theme.rules_changes.all(), theme.pages.filter(stale=True), theme.records.filter(stale=True)
    return any(each.exists() for each in waiting)


def _batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, BATCH)), [])


def _pages_holding(theme: Theme, values: Iterable[str]) -> set[int]:
    wanted = [words for words in map(value_words, values) if words]
    if not wanted:
        return set()
    texts = Contents.objects.filter(page__theme=theme).values_list("page", "text").iterator(chunk_size=200)
    lowered = ((page, fold(text).lower()) for page, text in texts)
    return {page for page, text in lowered if any(all(word in text for word in words) for words in wanted)}


def _pages_cued(theme: Theme, cues: set[str]) -> set[int]:
    """Also those with earlier copies, which values may be kept from and whose text is not stored."""
    if not cues:
        return set()
    reach = CueReach(cues)
    rows = Contents.objects.filter(page__theme=theme).values_list("page", "text", "terms")
    touched = [page for page, text, terms in rows.iterator(200) if reach.touches(text, vector_from_bytes(terms))]
    copied = theme.pages.annotate(copies=Count("snapshots")).filter(copies__gt=1)
    return {*touched, *copied.values_list("pk", flat=True)}


def _pages_labelled(theme: Theme, names: Iterable[str]) -> set[int]:
    keys = set(filter(None, map(label_key, names)))
    if not keys:
        return set()
    japanese = [key for key in keys if not key.isascii()]
    by_word: dict[str, list[set[str]]] = {}
    for key in keys:
        by_word.setdefault(max(key.split(), key=len), []).append(set(key.split()))

    @cache
    def holds(label: str) -> bool:
        words = set(label.split())
        in_words = any(wanted <= words for word in words for wanted in by_word.get(word, ()))
        return in_words or (not label.isascii() and any(key in label for key in japanese))

    rows = Labels.objects.filter(page__theme=theme).values_list("page", "keys")
    return {page for page, labels in rows.iterator(2000) if any(map(holds, labels.split("\n")))}
