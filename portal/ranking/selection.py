"""One view of a theme: its rows in order, and its columns. Pages, exports, feeds and watches all ask this."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Q
from django.http import QueryDict
from django.utils.translation import gettext as _

from attrdict.editing import resolve
from attrdict.models import Attribute, Theme
from extraction.labels.dictionary import Entry, Role
from extraction.values.kinds import Kind
from extraction.values.places import Place
from portal.accounts.users import profile_of
from portal.core import clock
from portal.ranking import closeness
from portal.ranking.chances import Chance, own_chances
from portal.ranking.closeness import Ranking
from portal.ranking.deadlines import Deadlines, next_rounds
from portal.ranking.filters import Matches, Window, in_windows, matching, place_key, windows_of
from portal.ranking.index import Column, Mask, Scores, fields_of, index_of, valued_fields
from portal.ranking.interests import by_interest
from portal.ranking.query import DEADLINE, Query, place_named
from portal.ranking.rounds import Rounds, round_title
from portal.store import rules
from portal.store.estimates import Estimate
from portal.store.models import Correction, Field, Record
from portal.store.records import load_records
from portal.store.series import steps_of
from portal.store.themes import first_theme

ROWS_A_PAGE = 25
_HOME_COLUMNS = 8
_TAUGHT_COLUMNS = 3
# Above any distance, so that groups never mix.
_GROUP = 1e7


class Selection:
    """With a `pinned` record it is a merged page, ranked by that record's attribute `key` or else by its whole page."""

    def __init__(
        self,
        theme: Theme,
        parameters: QueryDict,
        user: User | None,
        pinned: Record | None = None,
        key: str | None = None,
    ) -> None:
        known = rules.published(theme)
        self.theme, self.user, self.pinned, self.dictionary = theme, user, pinned, known.dictionary
        self.key = key and known.aliases.get(key, key)
        self.query = Query(parameters, self.dictionary, user)
        self.index, self.now = index_of(theme, for_stranger=not user), clock.now()
        self.deadlines = self.dictionary.deadline_keys
        self.steps = steps_of(self.dictionary)
        self.status = Deadlines(self.index, self.steps, self.now)
        self.rounds = Rounds(self.index, self.deadlines, self.now, self._is_wanted)
        self.is_valid = self.query.is_valid()
        self.only_estimates = self.query.get("state") == "estimated"
        self.shows_estimates = self.only_estimates or self.query.get("estimates") == "yes"

    @cached_property
    def expected(self) -> Mask:
        """The rows that stand for their series' next edition."""
        return self.status.is_expected & (self.shows_estimates and not self.is_by_value)

    @property
    def drops_estimates(self) -> bool:
        """Whether there are estimated calls that it cannot list, because it goes by value."""
        is_dropping = self.shows_estimates and self.is_by_value and self.open_only
        return is_dropping and bool((self.status.is_expected & ~self.status.is_open).any())

    @cached_property
    def _round_days(self) -> Column:
        return self.status.rounds(self.expected)

    @cached_property
    def _windows(self) -> list[Window]:
        return list(windows_of(self.query, self.dictionary, self.status, self._round_days)) if self.is_valid else []

    def _is_wanted(self, key: str, column: Column) -> Mask:
        entry = self.dictionary.by_key.get(key)
        return in_windows(self._windows, key, column, has_rounds=not entry or entry.role == Role.MAIN)

    @cached_property
    def _next(self) -> tuple[Scores, np.ndarray]:
        return next_rounds(self.index.size, self._round_days, self._is_wanted("", self._round_days))

    def chance_of(self, record: Record) -> Chance | None:
        """The round that its row shows and is sorted by: the next that met the filters, or else its last."""
        is_indexed = record.pk < self.index.size
        is_expected = is_indexed and self.expected[record.pk] and record is not self.pinned
        chances = [each for each in own_chances(record, self.steps) if bool(each.estimate) == is_expected]
        if is_indexed and is_expected == self.expected[record.pk] and 0 <= self._next[1][record.pk] < len(chances):
            return chances[self._next[1][record.pk]]
        return next((each for each in chances if each.is_open(self.now)), chances[-1] if chances else None)

    @property
    def is_by_value(self) -> bool:
        """Whether it ranks or filters by an edition's own dates or place, which say nothing of the next one's."""
        query, ranked_by = self.query, self.dictionary.by_key.get(self.key) if self.key else self.sorted_by
        is_ranked = ranked_by and ranked_by.kind != Kind.TEXT and not query.get("like")
        return bool(is_ranked or query.by_attribute or any(map(query.get, ("near", "country", "online"))))

    def estimate_of(self, record: Record) -> Estimate | None:
        chance = record.pk < self.index.size and self.expected[record.pk] and self.chance_of(record)
        return chance.estimate if chance else None

    def is_open(self, record: Record) -> bool:
        return record.pk < self.index.size and bool(self.status.is_open[record.pk])

    @property
    def fits_well(self) -> bool:
        """Whether any row fits well, where the ranking can tell."""
        return self.ranking.fits is None or not self.count or bool(self.ranking.fits[self.ids].any())

    @cached_property
    def is_live(self) -> Mask:
        return self.status.is_open | self.expected

    @property
    def in_reach(self) -> np.ndarray:
        """The matches that one can still submit to, now or in their next edition."""
        return np.flatnonzero(self.matching_mask & self.is_live)

    @property
    def has_plans(self) -> bool:
        """Whether its records are calls that one plans to answer, and not just things with a closing date."""
        return bool(self.deadlines and self.dictionary.leading_keys)

    @property
    def abstract(self) -> str:
        return self.query.get("like") or ""

    @property
    def open_only(self) -> bool:
        return self.query.get("state") in ("open", "estimated") or not (
            self.pinned or self.query.get("state") or self.query.get("starred")
        )

    @cached_property
    def _matches(self) -> Matches:
        if not self.is_valid:
            return Matches(self.index.mask([]), self.index.mask([]))
        others = ~self.index.mask([self.pinned.pk] if self.pinned else [])
        return matching(self.index, self.query, self.dictionary, self.user, self._windows) & Matches(others, others)

    @cached_property
    def matching_mask(self) -> Mask:
        """The records that answer the query, whether they are open or closed."""
        return self._matches.blank if self.query.get("blanks") else self._matches.sure

    @cached_property
    def ids(self) -> np.ndarray:
        return self._in_state(self.matching_mask)

    @property
    def blank_count(self) -> int:
        """How many records the filters drop only for a blank. `blanks=only` lists them."""
        return len(self._in_state(self._matches.blank))

    def _in_state(self, mask: Mask) -> np.ndarray:
        live = self.expected if self.only_estimates else self.is_live
        return np.flatnonzero(mask & live if self.open_only else mask)

    def keep(self, earlier: list[int], wider: "Selection") -> None:
        """Keeps the rows that were in this view and still answer the wider one, though they have closed since."""
        # Another thread may have grown the index between the two.
        still = np.flatnonzero(wider.matching_mask[: self.index.size])
        self.ids = np.union1d(self.ids, still[np.isin(still, earlier)])

    @property
    def count(self) -> int:
        return len(self.ids)

    @property
    def title(self) -> str:
        if self.pinned is None:
            return str(self.theme)
        ranked_by = self.attributes.get(self.key, self.key) if self.key else _("Similar pages")
        return f"{ranked_by} · {self.pinned}"

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        """The enabled attributes by key, heaviest first."""
        attributes = self.theme.attributes.filter(enabled=True, merged_into=None).only(
            "theme", "key", "title", "title_ja", "kind", "page_count", "merit", "is_hidden", "in_summary"
        )
        if not self.user:
            # A learned name is some document's words.
            attributes = attributes.filter(~Q(origin=Attribute.Origin.LEARNED) | Q(key__in=self.index.keys_in_use()))
        return {attribute.key: attribute for attribute in attributes if attribute.key in self.dictionary.by_key}

    @cached_property
    def home(self) -> Place | None:
        """The reader's own place."""
        return place_named(profile_of(self.user).place) if self.user else None

    @cached_property
    def ranking(self) -> Ranking:
        query, index = self.query, self.index
        if query.get("like"):
            topics = next((entry.key for entry in self.dictionary.with_role(Role.LIST)), None)
            return closeness.by_abstract(index, topics, query.get("like"))
        if self.pinned and self.key:
            entry = self.dictionary.by_key.get(self.key, Entry(self.key))
            return closeness.by_attribute(self.rounds, entry, self.pinned, query.get("round"))
        if self.pinned:
            return closeness.by_page(index, self.pinned)
        if query.get("order") == "for-you":
            caveat = _("Open or star some calls first. Until then, the rows are in the usual order.")
            return (self.user and by_interest(index, self.user)) or replace(self._sorted(), caveat=caveat)
        return self._sorted()

    @property
    def sorted_by(self) -> Entry | None:
        """The attribute that `sort` names. A stored address may name one that has since been deleted or disabled."""
        entry = self.dictionary.by_key.get(self.query.get("sort") or "")
        return entry if entry and entry.enabled else None

    def _sorted(self) -> Ranking:
        """By the column that was chosen, or else in the usual order."""
        query, index, sort = self.query, self.index, self.sorted_by
        if sort and sort.kind == Kind.PLACE:
            place = query.get("near") or self.home
            caveat = "" if place else _("To sort by distance, fill in “Near”, or set your place under Account.")
            return replace(closeness.by_place(index, sort.key, place), caveat=caveat)
        if sort:
            return closeness.by_attribute(self.rounds, sort)
        if (key := query.get("sort")) and not (key == DEADLINE and self.deadlines):
            caveat = _("This theme has no “%(text)s” to sort by, so the rows are in the usual order.") % {"text": key}
            return replace(self._in_usual_order(), caveat=caveat)
        return self._in_usual_order()

    def _in_usual_order(self) -> Ranking:
        """By the next deadline, or else newest first."""
        query, index = self.query, self.index
        newest = (index.size - np.arange(index.size)) / index.size
        if query.get("order") == "newest" or not self.deadlines:
            return Ranking(newest)
        # An estimate follows the real deadlines of its day, those that end AoE too.
        hours = (self._next[0] - self.now.timestamp()) / 3600 + 22 * self.expected
        return Ranking(np.where(np.isfinite(hours), hours, _GROUP / 2 + newest))

    @cached_property
    def pinned_rounds(self) -> dict[Field, str]:
        """The names of the dates that a merged page could rank by, where its own record has several fields."""
        entry = self.dictionary.by_key.get(self.key or "")
        if not (self.pinned and entry and entry.kind == Kind.DATE and self.ranking.reference):
            return {}
        fields = valued_fields(self.pinned, entry.key, Kind.DATE)
        return {field: title for field in fields if (title := round_title(entry, self.pinned, field))}

    @property
    def round_title(self) -> str:
        """The name of the pinned record's round that the rows are ranked by."""
        return self.pinned_rounds.get(self.ranking.reference, "") if self.ranking.reference else ""

    def ordered(self, start: int, stop: int) -> list[int]:
        """Returns a slice of the ids in order. Open calls come before closed ones, and missing values last."""
        distance = self.ranking.distance[self.ids]
        is_mixed = self.query.get("order") in ("closeness", "newest")
        group = np.where(np.isinf(distance), 2, 0) + (~self.is_live[self.ids] & (not is_mixed))
        return closeness.in_order(group * _GROUP + np.where(np.isinf(distance), 0, distance), self.ids, start, stop)

    @cached_property
    def page(self) -> Page[Record]:
        """The page that was asked for. Past the last it is empty, by which a script knows that it has them all."""
        paginator, number = Paginator(self, ROWS_A_PAGE), self.query.get("page") or 1
        return paginator.page(number) if number <= paginator.num_pages else Page([], number, paginator)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: slice) -> list[Record]:
        return list(self.load(self.ordered(rows.start, rows.stop)))

    def all_records(self) -> Iterator[Record]:
        return self.load(self.ordered(0, self.count))

    def load(self, ids: Iterable[int]) -> Iterator[Record]:
        """The records, as this reader may see them."""
        return load_records(ids, for_stranger=not self.user)

    @cached_property
    def columns(self) -> list[str]:
        keys = self.chosen_columns or (self._neighbours(self.pinned) if self.pinned else self._leading())
        keys = keys if self.chosen_columns else [*keys, *self.taught]
        return [key for key in dict.fromkeys(keys) if key in self.attributes and key not in self.left_out]

    @cached_property
    def left_out(self) -> set[str]:
        """The columns that a curator hid or made the name, unless the address asks for them."""
        if self.query.get("columns") == "all":
            return set()
        hidden = {key for key, attribute in self.attributes.items() if attribute.is_hidden}
        return {*hidden, self.dictionary.name_key} - {self.key, *self.chosen_columns}

    @cached_property
    def taught(self) -> list[str]:
        """The newest attributes that someone taught or grew, and that have values. They are shown however rare."""
        keys = [key for key in taught_keys(self.theme) if key in self.attributes and key not in self.left_out]
        return [key for key in keys if self.index.given(key).any()][:_TAUGHT_COLUMNS]

    @property
    def chosen_columns(self) -> list[str]:
        """Those that the address names, in its order. `DEADLINE` is the next deadline's."""
        return self.known_columns((self.query.get("columns") or "").split(","))

    def known_columns(self, keys: Iterable[str]) -> list[str]:
        """Those of the keys that are still columns, merges followed."""
        keys = (self.dictionary.aliases.get(key, key) for key in keys)
        return [key for key in dict.fromkeys(keys) if key in self.attributes or (key == DEADLINE and self.deadlines)]

    def _neighbours(self, record: Record) -> list[str]:
        """The clicked attribute, then the others by their distance from it on the user's page."""
        fields = list(record.fields.all())
        own = sorted(fields_of(record, self.key or ""), key=lambda field: field.round != self.query.get("round"))
        if not own:
            usual = [*filter(None, [self.key]), *self.deadlines[::-1], *self._leading()]
            return [*usual, *(field.attribute for field in fields)]
        clicked = self.ranking.reference or own[0]
        at = clicked.position or 0
        fields.sort(key=lambda f: (f.page_id != clicked.page_id, f.position is None, abs((f.position or 0) - at)))
        return [clicked.attribute, *(field.attribute for field in fields)]

    def _leading(self) -> list[str]:
        headline = [entry.key for entry in self.dictionary.with_role(Role.HEADLINE)]
        asked = [*self.query.by_attribute, self.query.get("sort") or ""]
        if self.query.get("like"):
            asked += [entry.key for entry in self.dictionary.with_role(Role.LIST)]
        if self.query.get("near") or self.query.get("online"):
            asked.append(place_key(self.dictionary) or "")
        entries, in_use = self.dictionary.by_key, self.index.keys_in_use()
        filled = (key for key in self.attributes if key in in_use and entries[key].role != Role.TITLE)
        # Only labels give merit.
        best = sorted(filled, key=lambda key: (not entries[key].is_read_in_sentences, -self.attributes[key].merit))
        return [*(headline or [key for key in best if key not in self.left_out][:_HOME_COLUMNS]), *asked]


def taught_keys(theme: Theme) -> list[str]:
    """The attributes with seeds, and those that a person made and gave values; the newest first."""
    corrected = Correction.objects.filter(record__theme=theme, undone_at=None).values("attribute")
    is_taught = ~Q(seeds="") | Q(origin=Attribute.Origin.ENTERED, key__in=corrected)
    return list(theme.attributes.filter(is_taught).order_by("-pk").values_list("key", flat=True))


def selection_at(
    parameters: QueryDict,
    user: User | None,
    *,
    theme: str | None = None,
    record: int | None = None,
    key: str | None = None,
) -> Selection:
    """Returns the view for the arguments of a theme's or a merged page's address. Raises ObjectDoesNotExist."""
    if record is None:
        return Selection(Theme.objects.get(name=theme) if theme else first_theme(), parameters, user)
    found = Record.objects.only("joined").get(pk=record)
    pinned = next(load_records([found.joined_id or found.pk], for_stranger=not user))
    if key and not resolve(pinned.theme, key):
        raise Attribute.DoesNotExist
    return Selection(pinned.theme, parameters, user, pinned, key)
