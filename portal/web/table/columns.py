"""Which columns a table shows, and where their heads lead."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.http import QueryDict
from django.urls import reverse
from django.utils.translation import gettext as _

from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind
from portal.accounts.models import ColumnChoice
from portal.ranking.filters import place_key
from portal.ranking.index import fields_of
from portal.ranking.query import DEADLINE
from portal.ranking.selection import Selection
from portal.store.estimates import Estimate, is_edition_of
from portal.store.models import Field, Record

# More would not fit a laptop's screen.
MOST_BY_DEFAULT = 5
MOST_TO_CHOOSE = 60
_LEAST_FILLED = 0.25


@dataclass
class Head:
    key: str
    title: str
    kind: str
    href: str = ""
    is_active: bool = False
    is_filtered: bool = False


def is_next_deadline(selection: Selection, key: str) -> bool:
    return key == DEADLINE and key not in selection.attributes


def is_of_last_edition(record: Record, estimate: Estimate, kind: str) -> bool:
    """Whether an estimate's row would show the last edition's date or town, which says nothing of the next."""
    return kind in (Kind.DATE, Kind.PLACE, "deadline") and not is_edition_of(record.outlook, estimate)


def repeats_name(record: Record, field: Field) -> bool:
    """Whether a text is only most of the call's name again, as the topics of a call from a catalogue are."""
    name = str(record).casefold()
    return not field.value and field.text.casefold() in name and 2 * len(field.text) >= len(name)


def shown_columns(selection: Selection, records: list[Record]) -> list[str]:
    """Returns the keys of the clicked column, its filled neighbours on the page, and the deadline, dates and place."""
    if own := selection.chosen_columns or remembered_columns(selection):
        return selection.known_columns([*own, *filtered_columns(selection)])
    query, offered = selection.query, selection.query.offers_deadline
    # Beside the last kind of deadline, a row says when an earlier step falls due. No other kind does as much.
    is_own = [selection.key] == selection.steps.deadlines[-1:] and all(
        fields_of(record, selection.key or "") or not selection.chance_of(record) for record in records
    )
    deadline = [DEADLINE] if offered and not is_own else []
    estimates = {record: estimate for record in records if (estimate := selection.estimate_of(record))}
    if query.get("columns") == "all":
        return (
            [*selection.columns[:1], *deadline, *selection.columns[1:]]
            if selection.key
            else [*deadline, *selection.columns]
        )

    def share(key: str) -> float:
        kind = selection.dictionary.by_key[key].kind
        own = (each for each in records if not (each in estimates and is_of_last_edition(each, estimates[each], kind)))
        filled = (any(f.text and not repeats_name(record, f) for f in fields_of(record, key)) for record in own)
        return sum(filled) / max(len(records), 1)

    def is_section(key: str) -> bool:
        """Whether it is a heading such as "Important dates", whose text only repeats the deadlines."""
        entry = selection.dictionary.by_key[key]
        return (entry.kind, entry.role) == (Kind.TEXT, Role.ANY) and any(
            due.text and due.text in field.text
            for record in records
            for field in fields_of(record, key)
            for each in selection.deadlines
            for due in fields_of(record, each)
        )

    headlines = [entry.key for entry in selection.dictionary.with_role(Role.HEADLINE) if share(entry.key)]
    asked = [
        key for key in (selection.key, query.get("sort"), *filtered_columns(selection)) if key in selection.attributes
    ]
    counted = filter(share, selection.dictionary.derivations)
    first = [*asked[:1] * bool(selection.key), *deadline, *counted, *headlines, *asked, *selection.taught]
    always = [
        key
        for key in dict.fromkeys(first)
        if key not in selection.left_out or key in (*deadline, *filtered_columns(selection))
    ]
    near = (key for key in selection.columns if key not in (*always, *selection.deadlines * offered))
    # A weighed value is in the row's summary, or in the opened row.
    apart = {entry.key for entry in selection.dictionary.entries if entry.role == Role.SIDE or entry.is_weighed}
    filled = [key for key in near if share(key) >= _LEAST_FILLED and key not in apart and not is_section(key)]
    # A text that was clicked is there to be read, so it takes the room of two columns.
    is_text = selection.key in selection.attributes and selection.attributes[selection.key or ""].kind == Kind.TEXT
    kept = [*always, *filled[: max(MOST_BY_DEFAULT - is_text - len(always), 0)]]
    if not selection.key:
        return kept
    # The next deadline stands where the page has its own.
    order = [DEADLINE if key in selection.deadlines and key != selection.key else key for key in selection.columns]
    return sorted(kept, key=lambda key: order.index(key) if key in order else len(order))


def filtered_columns(selection: Selection) -> list[str]:
    """Returns the keys that the view filters by, since a row must show why it is there."""
    query = selection.query
    place = place_key(selection.dictionary) if any(map(query.get, ("near", "country", "online"))) else None
    is_by_deadline = query.deadline_bounds or (query.offers_deadline and query.get("due") is not None)
    return [*[DEADLINE] * bool(is_by_deadline), *query.by_attribute, *filter(None, [place])]


def remembered_columns(selection: Selection) -> list[str]:
    """Returns the reader's own choice, with the clicked column and with what was taught since."""
    if not selection.user or selection.query.get("columns") == "all":
        return []
    choice = ColumnChoice.objects.filter(user=selection.user, theme=selection.theme).first()
    if not (choice and selection.known_columns(choice.shown)):
        return []
    taught = [key for key in selection.taught if key not in choice.offered]
    return selection.known_columns([selection.key or "", *choice.shown, *taught])


def choices(selection: Selection, shown: list[str]) -> list[Head]:
    """Returns the columns to choose from: the shown ones in their order, and then the others."""
    titles = {entry.key for entry in selection.dictionary.with_role(Role.TITLE)}
    leading = sorted(selection.attributes, key=lambda key: key not in selection.dictionary.leading_keys)
    keys = dict.fromkeys([*shown, *[DEADLINE] * selection.query.offers_deadline, *leading])
    return [_head(selection, key) for key in keys if key not in titles][:MOST_TO_CHOOSE]


def heads(selection: Selection, shown: list[str], parameters: QueryDict) -> list[Head]:
    dropped = ("page", "round", "like", "paper", "sort")
    kept = {name: value for name, value in parameters.items() if name not in dropped}
    if kept.get("order") != "closeness":
        kept.pop("order", None)
    found = [_head(selection, key) for key in shown]
    for head in found:
        head.is_filtered = head.key in filtered_columns(selection)
        is_next, pinned = is_next_deadline(selection, head.key), selection.pinned
        if pinned:
            own = [key for key in selection.deadlines[::-1] if fields_of(pinned, key)] or selection.deadlines[-1:]
            key = own[0] if is_next else head.key
            query = urlencode(kept | _same_round(selection, key))
            head.href = f"{reverse('merged', args=[pinned.pk, key])}?{query}".rstrip("?")
            head.is_active = key == selection.key
        elif is_next:
            head.href = f"?{urlencode(kept)}"
            head.is_active = not (selection.sorted_by or any(map(selection.query.get, ("like", "order"))))
        elif head.kind != Kind.TEXT:
            head.href = f"?{urlencode(kept | {'sort': head.key})}"
            head.is_active = head.key == selection.query.get("sort")
    return found


def _head(selection: Selection, key: str) -> Head:
    if is_next_deadline(selection, key):
        return Head(key, _("Next deadline"), "deadline")
    attribute = selection.attributes[key]
    return Head(key, str(attribute), "deadline" if key in selection.deadlines else attribute.kind)


def _same_round(selection: Selection, key: str) -> dict[str, str]:
    """Returns the parameter that keeps the clicked round, for the head of a column that has that round too."""
    clicked, pinned = selection.query.get("round"), selection.pinned
    if not (clicked and pinned and selection.key):
        return {}
    entries = [selection.dictionary.by_key.get(each) for each in (key, selection.key)]
    share_rounds = key == selection.key or all(entry and entry.role == Role.MAIN for entry in entries)
    return {"round": clicked} if share_rounds and clicked in [field.round for field in fields_of(pinned, key)] else {}
