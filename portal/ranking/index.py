"""A theme's listed records as arrays, for ranking and filtering in milliseconds.

Records are held in segments by id. A change reloads only its own segment, so the index is always exact.
Dense arrays here are indexed by record id.
"""

import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from django.db.models import Case, F, Max, Q, QuerySet, When
from numpy.typing import NDArray

from attrdict.models import Theme
from extraction.values.approximate import Approximate
from extraction.values.choices import Choice
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind
from extraction.values.places import Place
from extraction.values.quantities import Quantity
from extraction.values.texts import Vector, sum_of, vector_from_bytes
from portal.ranking import segment_files
from portal.ranking.postings import Postings
from portal.store.facts import GivenBy
from portal.store.models import Field, Record, ThemeCounter
from portal.store.privacy import VISIBLE_FIELDS, VISIBLE_WORDS

SEGMENT = 2048
ROW = np.dtype(
    [("record", "i4"), ("number", "f8"), ("second", "f8"), ("instant", "f8"), ("unit", "U10"), ("online", "?")]
)
_STORED = ("record_id", "number", "second_number", "instant", "unit", "online")
# Each kind's classes, and a key that only its JSON has.
_VALUES: dict[Kind, tuple[tuple[type, ...], str]] = {
    Kind.DATE: ((DateValue, Approximate), "start"),
    Kind.PLACE: ((Place,), "lat"),
    Kind.QUANTITY: ((Quantity,), "amount"),
    Kind.CHOICE: ((Choice,), "choice"),
}

Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]
Column = dict[str, NDArray[Any]]
"""One attribute's values, in order of record: an array for each name in ROW.

`round` is a row's place among its record's rows, from 0, and `rounds` is how many those are.
"""


def fields_of(record: Record, key: str) -> list[Field]:
    return [field for field in record.fields.all() if field.attribute == key]


def valued_fields(record: Record, key: str, kind: Kind) -> list[Field]:
    """Those with a value of the kind. After a change of kind, fields hold the old one until they are resolved."""
    return [field for field in fields_of(record, key) if isinstance(field.value, _VALUES[kind][0])]


def column_of(fields: list[Field]) -> Column:
    return _column([_rows(map(attrgetter(*_STORED), fields))])


def _rows(stored: Iterable[tuple[Any, ...]]) -> NDArray[np.void]:
    return np.array([tuple(np.nan if cell is None else cell for cell in row) for row in stored], ROW)


def _column(segments: list[NDArray[np.void]]) -> Column:
    rows = np.concatenate([np.empty(0, ROW), *segments])
    column = {name: np.ascontiguousarray(rows[name]) for name in ROW.names or ()}
    _ids, firsts, counts = np.unique(column["record"], return_index=True, return_counts=True)
    return column | {"round": np.arange(len(rows)) - np.repeat(firsts, counts), "rounds": np.repeat(counts, counts)}


def value_key(text: str) -> str:
    return " ".join(text.casefold().split())


class _Store:
    def __init__(self, token: uuid.UUID | None, *, only_writes: bool = False) -> None:
        self.token, self.only_writes, self.revision, self.size = token, only_writes, -1, 1
        self.segments: dict[int, int] = {}
        """Each one's latest revision, in order."""
        self.private: set[int] = set()
        """The segments that strangers see less of."""
        self.parts: dict[object, dict[int, Any]] = defaultdict(dict)
        self.joined: dict[object, Any] = {}
        self.lock = threading.RLock()

    def catch_up(self, theme: Theme, revision: int) -> None:
        changed = theme.records.filter(revision__gt=self.revision).annotate(segment=F("pk") / SEGMENT).values("segment")
        for segment, latest, last_id in changed.values_list("segment", Max("revision"), Max("pk")).order_by():
            self.segments[segment], self.size = latest, max(self.size, last_id + 1)
            for part in self.parts.values():
                part.pop(segment, None)
        self.private |= set(changed.filter(is_public=False).values_list("segment", flat=True).distinct())
        self.segments, self.joined, self.revision = dict(sorted(self.segments.items())), {}, revision


_stores: dict[int, _Store] = {}
_stores_lock = threading.Lock()


def index_of(theme: Theme, *, for_stranger: bool = False) -> "Index":
    token, revision = ThemeCounter.objects.filter(theme=theme).values_list("token", "revision").first() or (None, 0)
    with _stores_lock:
        if theme.pk not in _stores or _stores[theme.pk].token != token:
            _stores[theme.pk] = _Store(token)
        store = _stores[theme.pk]
    with store.lock:
        if store.revision < revision:
            store.catch_up(theme, revision)
        return Index(theme, store, store.size, for_stranger)


def writing_index(theme: Theme) -> "Index | None":
    """Returns an index that holds nothing, and only writes the files that it lacks. A small theme has none."""
    counter = ThemeCounter.objects.filter(theme=theme, pages__gt=SEGMENT).first()
    if not counter:
        return None
    store = _Store(counter.token, only_writes=True)
    store.catch_up(theme, counter.revision)
    return Index(theme, store, store.size, for_stranger=False)


@dataclass
class Index:
    theme: Theme
    store: _Store
    size: int
    for_stranger: bool

    def mask(self, ids: Any) -> Mask:
        ids = np.asarray(ids, dtype=np.int64)
        mask = np.zeros(self.size, bool)
        mask[ids[ids < self.size]] = True
        return mask

    def least(self, ids: NDArray[Any], values: NDArray[Any]) -> Scores:
        """Each record's least value; infinite where it has none."""
        least = np.full(max(self.size, int(ids.max(initial=0)) + 1), np.inf)
        np.fmin.at(least, ids, values)
        return least[: self.size]

    def listed(self) -> Mask:
        return self.mask(self.marked().get(("listed", ""), ()))

    def marked(self) -> dict[tuple[str, str], NDArray[np.int64]]:
        """Record ids by ("tag", name), ("rank", name) and ("called_off", how)."""

        def load(start: int, end: int) -> Iterable[tuple[tuple[str, str], int]]:
            rows = self.records(start, end).values_list("pk", "tags", "rank", "listed_ranks", "called_off")
            for pk, tags, rank, listed_ranks, called_off in rows:
                yield ("called_off", called_off), pk
                yield ("listed", ""), pk
                yield from ((("tag", tag), pk) for tag in tags)
                yield from ((("rank", each), pk) for each in filter(None, (rank, *listed_ranks)))

        return self._grouped("marks", load)

    def noted(self) -> dict[str, NDArray[np.int64]]:
        """Record ids by their notes and who is in charge, in lower case."""

        def load(start: int, end: int) -> Iterable[tuple[str, int]]:
            rows = self.records(start, end).exclude(notes="", in_charge="").values_list("pk", "notes", "in_charge")
            return ((f"{notes}\n{in_charge}".casefold(), pk) for pk, notes, in_charge in rows)

        return self._grouped("notes", load)

    def valued(self, key: str) -> dict[str, NDArray[np.int64]]:
        """Record ids by the short texts of an attribute."""

        def load(start: int, end: int) -> Iterable[tuple[str, int]]:
            rows = self.fields(key, start, end, VISIBLE_WORDS).values_list("text", "record")
            return ((value_key(text), record) for text, record in rows if len(text) < 200)

        return self._grouped(("values", key), load)

    def chosen(self, key: str) -> dict[str, NDArray[np.int64]]:
        """Record ids by the names of an attribute's choices."""

        def load(start: int, end: int) -> Iterable[tuple[str, int]]:
            rows = self.fields(key, start, end).filter(value__has_key="choice").values_list("value", "record")
            return ((value.name, record) for value, record in rows if value)

        return self._grouped(("choices", key), load)

    def given(self, key: str) -> Mask:
        """The records that have any field of the attribute."""
        return self._having("given", key, Q())

    def given_by_call(self, key: str) -> Mask:
        """The records that have a field of the attribute from something other than a catalogue."""
        return self._having("own", key, ~Q(origin__in=[GivenBy.CCF_DEADLINES, GivenBy.AI_DEADLINES]))

    def keys_in_use(self) -> set[str]:
        """The attributes that some record has a field of."""

        def load(start: int, end: int) -> NDArray[np.str_]:
            return np.array(
                self.fields(None, start, end).order_by().values_list("attribute", flat=True).distinct(), str
            )

        return self.part("keys", load, lambda segments: {key for keys in segments for key in keys.tolist()})

    def undecided(self, key: str) -> Mask:
        """The records that have a field of the attribute with no value, such as "TBA"."""
        return self._having("undecided", key, Q(value__isnull=True))

    def column(self, key: str, kind: Kind) -> Column:
        """The fields that `valued_fields` gives, of every record."""

        def load(start: int, end: int) -> NDArray[np.void]:
            return _rows(self.fields(key, start, end).filter(value__has_key=_VALUES[kind][1]).values_list(*_STORED))

        return self.part(("column", key, kind), load, _column)

    def units(self, key: str, kind: Kind) -> list[str]:
        """Commonest first."""
        with self.store.lock:
            if ("units", key, kind) not in self.store.joined:
                units, counts = np.unique(self.column(key, kind)["unit"], return_counts=True)
                self.store.joined["units", key, kind] = list(
                    filter(None, units[np.argsort(-counts, kind="stable")].tolist())
                )
            return self.store.joined["units", key, kind]

    def postings(self, key: str | None) -> list[Postings]:
        """The words of an attribute, or with None of whole records."""

        def load(start: int, end: int) -> Postings:
            rows: Iterable[tuple[int, Any]]
            if key is None:
                hidden = Q(is_public=False) if self.for_stranger else Q(pk=None)
                terms = Case(When(hidden, then="public_terms"), default="terms")
                rows = self.records(start, end).values_list("pk", terms)
            else:
                rows = self.fields(key, start, end, VISIBLE_WORDS).values_list("record", "terms")
            vectors: dict[int, Vector] = {}
            for record, group in groupby(rows, lambda row: row[0]):
                own = [vector_from_bytes(terms) for _, terms in group]
                vectors[record] = own[0] if len(own) == 1 else sum_of(own)
            return Postings.of(vectors)

        return self.part(("postings", key), load, list)

    def records(self, start: int, end: int) -> QuerySet[Record]:
        return Record.objects.filter(theme=self.theme, pk__gte=start, pk__lt=end, status=Record.Status.LISTED)

    def fields(self, key: str | None, start: int, end: int, visible: Q = VISIBLE_FIELDS) -> QuerySet[Field]:
        fields = Field.objects.filter(record__gte=start, record__lt=end)
        fields = fields.filter(Q(record__theme=self.theme) if key is None else Q(theme=self.theme, attribute=key))
        fields = fields.filter(visible) if self.for_stranger else fields
        return fields.filter(record__status=Record.Status.LISTED).order_by("record_id", "order")

    def _having(self, name: str, key: str, condition: Q) -> Mask:
        def load(start: int, end: int) -> NDArray[np.int64]:
            return np.array(self.fields(key, start, end).filter(condition).values_list("record", flat=True), np.int64)

        return self.mask(self.part((name, key), load, lambda segments: np.concatenate([[], *segments])))

    def _grouped(
        self, name: object, load: Callable[[int, int], Iterable[tuple[Any, int]]]
    ) -> dict[Any, NDArray[np.int64]]:
        def gather(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, list[Any]]:
            groups = defaultdict(list)
            for label, item in pairs:
                groups[label].append(item)
            return groups

        def load_groups(start: int, end: int) -> dict[Any, NDArray[np.int64]]:
            return {label: np.array(ids) for label, ids in gather(load(start, end)).items()}

        def join(segments: list[dict[Any, Any]]) -> dict[Any, NDArray[np.int64]]:
            return {
                label: np.concatenate(arrays)
                for label, arrays in gather(pair for each in segments for pair in each.items()).items()
            }

        return self.part(name, load_groups, join)

    def part(self, name: object, load: Callable[[int, int], Any], join: Callable[[list[Any]], Any]) -> Any:
        """What `load` gives for each segment's range of ids, joined. It is kept until one of its records changes."""
        store = self.store
        with store.lock:
            # Strangers share with members the segments that hold nothing private.
            own = store.private if self.for_stranger else set()
            if store.only_writes:
                for segment in list(store.segments)[:-1]:
                    if not (path := self._file(name, segment, is_redacted=False)).exists():
                        segment_files.kept(path, partial(load, segment * SEGMENT, (segment + 1) * SEGMENT))
                return join([])
            if (name, bool(own)) not in store.joined:
                holders = {segment: store.parts[name, segment in own] for segment in store.segments}
                for segment, loaded in ((segment, each) for segment, each in holders.items() if segment not in each):
                    loading = partial(load, segment * SEGMENT, (segment + 1) * SEGMENT)
                    # The last segment changes with every new record.
                    is_last, path = segment == max(holders), self._file(name, segment, is_redacted=segment in own)
                    loaded[segment] = loading() if is_last else segment_files.kept(path, loading)
                store.joined[name, bool(own)] = join([loaded[segment] for segment, loaded in holders.items()])
            return store.joined[name, bool(own)]

    def _file(self, name: object, segment: int, *, is_redacted: bool) -> Path:
        state = self.store.segments[segment], SEGMENT
        return segment_files.path_of(self.theme.pk, self.store.token, segment, state, (name, is_redacted))
