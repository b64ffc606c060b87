"""From a parent to a child: its rows, its closure and its entries, in each of the three layouts.

`layout` is the parent's. Callers pass a constant, so each layout compiles to loops of its own. The
fate of an entry cannot be predicted, so it is written to each list, and only the counters decide.
"""

from __future__ import annotations

from fcamine.engine.bits import BLOCK, broadcast, popcount, store
from fcamine.engine.columns import count_both, intersect, lies_in
from fcamine.engine.grouping import sort_distinct
from fcamine.engine.jit import inline
from fcamine.engine.sets import put_item
from fcamine.engine.structs import Int64s
from fcamine.engine.walk import bit_rows
from fcamine.engine.walk.deliver import tallied
from fcamine.engine.walk.tree import BLOCKS, SPARSE, WORD, Node, Walk, carve
from fcamine.engine.walk.words import any_holds, find_frequent

_LOW = (1 << 31) - 1


@inline
def select_rows(walk: Walk, parent: Node, position: int, node: Node, layout: int) -> None:
    if layout == WORD:
        node.word = parent.columns[position]
    elif layout == BLOCKS:
        node.tidset = carve(walk, node, len(parent.tidset))
        intersect(parent.tidset, parent.matrix[parent.columns[position] :], node.tidset)


@inline
def frequent_among(
    walk: Walk, parent: Node, node: Node, start: int, stop: int, found: Int64s, layout: int
) -> int:
    """List the positions in `start:stop` that are frequent in the node's bits. Returns how many."""
    min_count = walk.min_count
    if layout == WORD:
        return find_frequent(parent.columns, start, stop, node.word, min_count, found)
    tidset, shifts, matrix, columns = node.tidset, parent.shifts, parent.matrix, parent.columns
    measured, n_found = walk.measured, 0
    walk.work += (stop - start) * len(tidset) >> 7
    if len(parent.bit_rows) and bit_rows.are_quicker(parent, node.count, stop - start):
        n_found = bit_rows.find_frequent(walk, parent, start, stop, tidset, found)
        for i in range(n_found):
            measured[found[i]] = count_both(tidset, matrix[columns[found[i]] :], shifts)
        return n_found
    while start < stop:
        measured[start] = count = count_both(tidset, matrix[columns[start] :], shifts)
        found[n_found] = start
        n_found += count >= min_count
        start += 1
    return n_found


@inline
def count_at(walk: Walk, parent: Node, node: Node, position: int, layout: int) -> int:
    """The count in the node's rows of an entry of the parent, once delivered or scanned."""
    if layout == WORD:
        return popcount(node.word & parent.columns[position])
    if layout == BLOCKS:
        return walk.measured[position]
    return tallied(walk, position, node.count)


@inline
def implies(walk: Walk, parent: Node, node: Node, position: int, layout: int) -> bool:
    """Whether an entry of the parent is in all of the node's rows."""
    if layout != BLOCKS:
        return count_at(walk, parent, node, position, layout) == node.count
    if parent.counts[position] < node.count:
        return False
    return lies_in(node.tidset, parent.matrix[parent.columns[position] :])


@inline
def implies_behind(
    walk: Walk, parent: Node, node: Node, position: int, n_behind: int, layout: int
) -> bool:
    """Whether any entry behind `position` is. A sparse parent has delivered `n_behind` of them."""
    if layout == WORD:
        return any_holds(parent.columns, position + 1, len(parent.items), node.word)
    if layout == BLOCKS and len(parent.bit_rows) and position + 16 < len(parent.items):
        return bit_rows.any_holds(walk, parent, position + 1, node.tidset)
    for i in range(n_behind if layout == SPARSE else len(parent.items) - position - 1):
        other = walk.behind[i] if layout == SPARSE else position + 1 + i
        if implies(walk, parent, node, other, layout):
            return True
    return False


@inline
def take_implied(walk: Walk, parent: Node, node: Node, positions: Int64s, layout: int) -> int:
    """Move the implied entries from the list to the node's items. Returns how many stay."""
    implied, items, own, n_implied = walk.implied, parent.items, node.count, node.n_implied
    n_left = i = 0
    while i < len(positions):
        positions[n_left] = position = positions[i]
        is_implied = count_at(walk, parent, node, position, layout) == own
        put_item(implied, n_implied, items[position])
        n_implied += is_implied
        n_left += not is_implied
        i += 1
    node.n_implied = n_implied
    return n_left


@inline
def sort_candidates(walk: Walk, parent: Node, node: Node, positions: Int64s, layout: int) -> None:
    """By descending count. The order only serves speed, so very large counts may pass for equal."""
    i = 0
    while i < len(positions):
        count = count_at(walk, parent, node, positions[i], layout)
        positions[i] |= (_LOW - min(count, _LOW)) << 31
        i += 1
    sort_distinct(positions, walk.spare)


@inline
def make_entries(
    walk: Walk, parent: Node, node: Node, ahead: Int64s, behind: Int64s, layout: int
) -> None:
    """Give the node these entries of the parent as its candidates and its barred items."""
    n_entries = len(ahead) + len(behind)
    node.items, node.counts = carve(walk, node, n_entries), carve(walk, node, n_entries)
    node.columns = carve(walk, node, n_entries + BLOCK)
    _copy_entries(walk, parent, node, ahead, 0, layout)
    _copy_entries(walk, parent, node, behind, len(ahead), layout)
    store(node.columns, n_entries, broadcast(0))


@inline
def _copy_entries(
    walk: Walk, parent: Node, node: Node, positions: Int64s, first: int, layout: int
) -> None:
    items, counts, columns = node.items[first:], node.counts[first:], node.columns[first:]
    old_items, old_columns = parent.items, parent.columns
    rows = node.word if layout == WORD else -1
    i = 0
    while i < len(positions):
        position = positions[i] & _LOW
        counts[i] = count_at(walk, parent, node, position, layout)
        items[i] = old_items[position]
        columns[i] = position if layout == SPARSE else old_columns[position] & rows
        i += 1
