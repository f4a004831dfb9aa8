"""Tells apart fields that share a path, by their slot in the record: a column, a label, or a place among siblings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from extraction.learn.likeness import Shapes, shared_parts, up
from extraction.page.document import Node
from extraction.page.tables import Grid, Grids

MAX_FIELDS_A_RECORD = 8
_LEVELS = 4


class Slots:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes, self._grids = shapes, Grids()
        self._heads = cache(self._find_heads)

    def narrow(self, example: Node, nodes: list[Node]) -> list[Node]:
        """Those of the nodes that fill the example's slot. The example is among them."""
        nodes = self._in_column(example, nodes)
        return self._under_label(example, nodes) or self._at_same_position(example, nodes)

    def other_cells(self, example: Node, own: list[Node]) -> set[Node]:
        """The cells of the example's table that hold other fields. `own` is the example's kind."""
        cell = example.closest("td", "th")
        if cell is None or (grid := self._grids.of(cell)) is None:
            return set()
        cells = [holder for node in own if (holder := node.closest("td", "th")) and holder in grid.places]
        if self._lays_out(grid, cell, cells):
            return set()
        others = {each for each, (_, column) in grid.places.items() if column != grid.places[cell][1]}
        # A timetable may give each room's cells a class of their own.
        return set() if self._holds_records(cell, [cell], list(others)) else others

    def _in_column(self, example: Node, nodes: list[Node]) -> list[Node]:
        cell = example.closest("td", "th")
        if cell is None or (grid := self._grids.of(cell)) is None:
            return nodes
        tables: dict[Grid | None, dict[Node, Node]] = defaultdict(dict)
        for node in nodes:
            holder = node.closest("td", "th") or node
            tables[self._grids.of(holder)][node] = holder
        if self._lays_out(grid, cell, list(tables[grid].values())):
            return nodes
        own = self._column(example, grid, tables.pop(grid), grid.places[cell][1], _width(grid, cell))
        kept, look, columns = set(own), self._shapes.look(own), _columns(grid)
        head = next((text for each, text in self._heads(grid).items() if _covers(grid, each, cell)), "")
        for other, cells in tables.items():
            if other is None:
                continue
            named = [other.places[each][1] for each, text in self._heads(other).items() if text == head]
            column = named[0] if named and grid.places[cell][1] not in named else grid.places[cell][1]
            found = self._column(example, other, cells, column, _width(grid, cell))
            is_other_table = head and self._heads(other) and _columns(other) != columns
            # Where each record is a table, one cell is too little to judge its text by.
            is_twin = len(tables) > 2 and (len(other.rows), _columns(other)) == (len(grid.rows), columns)
            if found and (named or is_twin or (not is_other_table and self._shapes.look(found).reads_like(look))):
                kept.update(found)
        return [node for node in nodes if node in kept]

    def _lays_out(self, grid: Grid, cell: Node, cells: list[Node]) -> bool:
        """Whether cells hold whole lists or whole records, as a timetable's do, and so columns are no fields."""
        if cells.count(cell) > 2 and len({grid.places[each][0] for each in cells}) < 3 and not self._heads(grid):
            return True
        column = grid.places[cell][1]
        own = [each for each in cells if grid.places[each][1] == column]
        others = [each for each in cells if grid.places[each][1] != column]
        return self._holds_records(cell, own, others)

    def _holds_records(self, cell: Node, own: list[Node], others: list[Node]) -> bool:
        """Whether the cells of other columns have the same several parts."""
        others = sorted((each for each in others if each.children and each.end > each.start), key=lambda each: each.id)
        if not (self._have_fields([cell]) or self._have_fields(others)) or not others:
            return False
        ours, theirs = self._shapes.parts(own), self._shapes.parts(others)
        is_card = sum(bool(classes) for _, classes in ours & theirs) > 1
        is_alike = shared_parts(ours, theirs) >= max(2, 0.7 * len(ours | theirs))
        return is_card or (is_alike and self._shapes.look(own).reads_like(self._shapes.look(others)))

    def _have_fields(self, cells: list[Node]) -> bool:
        """Whether most of the cells hold text in several elements."""
        counts = [len({run.node for run in self._shapes.document.lettered_runs(cell.span)}) for cell in cells[:40]]
        return 2 * sum(count > 1 for count in counts) > len(counts)

    def _column(self, example: Node, grid: Grid, cells: dict[Node, Node], column: int, width: int) -> list[Node]:
        """Returns the column's nodes, without its head and without cells that run across others, as "Lunch" does."""
        heads = self._heads(grid)
        is_head = self._is_head(example)
        found = [node for node, cell in cells.items() if grid.places[cell][1] == column and (cell in heads) == is_head]
        kept = [node for node in found if _width(grid, cells[node]) == width]
        return kept if example in cells or kept else [node for node in found if _width(grid, cells[node]) == 1]

    def _is_head(self, node: Node) -> bool:
        cell = node.closest("td", "th")
        grid = self._grids.of(cell) if cell else None
        return grid is not None and cell in self._heads(grid)

    def _find_heads(self, grid: Grid) -> dict[Node, str]:
        """The text of the cells of the top row, if it is set apart from the rest."""
        rows = ([cell for cell in dict.fromkeys(row.values()) if cell.end > cell.start] for row in grid.rows[:6])
        filled = [row for row in rows if len(row) > 1][:2]
        is_bold = [all(self._shapes.document.is_bold(cell.span) for cell in row) for row in filled]
        if not filled:
            return {}
        is_marked = filled[0][0].closest("thead", "table") is not filled[0][0].closest("table")
        is_set_apart = is_marked or is_bold in ([True, False], [True])
        return {cell: self._shapes.text(cell) for cell in filled[0] if is_set_apart}

    def _under_label(self, example: Node, nodes: list[Node]) -> list[Node]:
        """Returns the nodes with the example's label, where each record is a small table or definition list."""
        labels = {node: self._label(node) for node in nodes}
        if not (own := labels[example]):
            return []
        records: dict[Node, set[str]] = defaultdict(set)
        for record, text in filter(None, labels.values()):
            records[record].add(text)
        uses = Counter(text for texts in records.values() for text in texts)
        repeated = [text for text in records[own[0]] if uses[text] > max(1, len(records) / 2)]
        if uses[own[1]] < 2 or len(repeated) < max(2, 0.6 * len(records[own[0]])):
            return []
        return [node for node, label in labels.items() if label and label[1] == own[1]]

    def _label(self, node: Node) -> tuple[Node, str] | None:
        """The table or list that the node lies in, and the words before it."""
        value = node.closest("td", "dd")
        record = value.closest("table", "dl") if value else None
        if value is None or record is None or value.parent is None or len(value.parent.children) > 60:
            return None
        before = value.parent.children[: value.parent.children.index(value)]
        label = next((each for each in reversed(before) if each.tag != "dd"), None)
        text = self._shapes.text(label) if label and (value.tag == "dd" or len(before) == 1) else ""
        # Each day of a programme has its "10:00".
        return (record, text) if text and not any(map(str.isdigit, text)) else None

    def _at_same_position(self, example: Node, nodes: list[Node]) -> list[Node]:
        paths, ordinals = self._shapes.paths, self._shapes.ordinals
        own = [node for node in nodes if paths[node] == paths[example]]
        level = self._position_level(example, own)
        if level is None:
            return nodes
        slot = up(example, level)
        return [
            node for node in nodes if up(node, level).tag != slot.tag or ordinals[up(node, level)] == ordinals[slot]
        ]

    def _position_level(self, example: Node, own: Sequence[Node]) -> int | None:
        """How far above the example is the element whose place among its siblings tells fields apart."""
        is_named = False
        for level, node in enumerate(list(example.lineage())[:_LEVELS]):
            if node.tag in ("td", "th"):
                return None
            is_named = is_named or bool(self._shapes.signatures[node][1])
            counts = Counter(slot.parent for slot in {up(other, level) for other in own})
            count = counts[node.parent]
            if count < 2:
                continue
            if count > MAX_FIELDS_A_RECORD or len(counts) < 3:
                return None
            is_regular = sum(other == count for other in counts.values()) >= 0.9 * len(counts)
            if is_regular and not is_named and node.tag not in ("li", "tr", "article"):
                return level
            # A card among others holds more than the item, and is a record whatever its place.
            if node.span != example.span or len(counts) < 4:
                return None
            is_steady = sum(abs(other - count) <= 1 for other in counts.values()) >= 0.9 * len(counts)
            return level if is_steady and self._positions_differ(own, level, len(counts)) else None
        return None

    def _positions_differ(self, own: Sequence[Node], level: int, records: int) -> bool:
        """Whether what stands in one place is unlike what stands in another, as dates are unlike towns."""
        places = defaultdict(list)
        for node in own:
            places[self._shapes.ordinals[up(node, level)]].append(node)
        looks = [self._shapes.look(nodes) for nodes in places.values() if len(nodes) >= max(3, 0.7 * records)]
        return any(not look.is_like(other) for look in looks for other in looks)


def _width(grid: Grid, cell: Node) -> int:
    """How many columns the cell covers. One that has a row to itself covers all."""
    row = list(grid.rows[grid.places[cell][0]].values())
    return 0 if len(set(row)) == 1 else row.count(cell)


def _covers(grid: Grid, head: Node, cell: Node) -> bool:
    return grid.rows[grid.places[head][0]].get(grid.places[cell][1]) is head


def _columns(grid: Grid) -> int:
    return max(map(len, grid.rows))
