"""What a curator can do to a table's columns, and undo."""

from dataclasses import dataclass
from typing import Any

from attrdict.editing import can_merge
from attrdict.models import Attribute
from portal.ranking.selection import Selection
from portal.web.forms.columns import ColumnForm
from portal.web.table.columns import Head

MOST_TARGETS = 100


@dataclass
class Menu:
    attribute: Attribute
    form: ColumnForm
    former: str
    """Its title and kind before they were changed here, if they were."""
    targets: list[Attribute]
    """Those that it can be merged into, the shown ones first."""
    aliases: list[Attribute]
    proposals: list[tuple[Attribute, Attribute, Attribute]]
    """For each unsure merge: the other attribute, the one that would go, and the one that would stay."""


def column_menus(selection: Selection, heads: list[Head]) -> dict[str, Any]:
    """Each head with its menu, and the columns that were taken out of the table."""
    attributes, shown = list(selection.theme.attributes.all()), {head.key for head in heads}
    live = {each.key: each for each in attributes if each.key in selection.attributes}
    by_id, in_use = {each.pk: each for each in live.values()}, selection.index.keys_in_use()
    pairs = [(each, by_id[each.maybe_same_id]) for each in live.values() if each.maybe_same_id in by_id]
    pairs = [(one, other) for one, other in pairs if other.key not in one.kept_apart and can_merge(one, other)]
    targets = sorted(live.values(), key=lambda each: (each.key not in shown, each.key not in in_use))

    def menu(own: Attribute) -> Menu:
        kinds, former = dict(Attribute.KINDS), sorted(own.former.items(), reverse=True)
        return Menu(
            own,
            ColumnForm(own),
            former=", ".join(str(kinds[was] if name == "kind" else was) for name, was in former),
            targets=[each for each in targets if can_merge(own, each)][:MOST_TARGETS],
            aliases=[each for each in attributes if each.merged_into_id == own.pk],
            proposals=[(kept if own == gone else gone, gone, kept) for gone, kept in pairs if own in (gone, kept)],
        )

    return {
        "menus": [(head, menu(live[head.key]) if head.key in live else None) for head in heads],
        "hidden_columns": [each for each in live.values() if each.is_hidden],
        "name_column": live.get(selection.dictionary.name_key),
    }
