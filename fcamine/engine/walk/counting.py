"""From a parent to a child: its rows, its closure and its entries, in each of the three layouts.

`layout` is the parent's. Callers pass a constant, so each layout compiles to loops of its own.
"""

from __future__ import annotations

from fcamine.engine.bits import popcount
from fcamine.engine.columns import count_both, intersect, lies_in
from fcamine.engine.jit import inline
from fcamine.engine.sets import put_item
from fcamine.engine.structs import Table
from fcamine.engine.walk.sparse import tallied
from fcamine.engine.walk.tree import BLOCKS, WORD, Entry, Node, Walk, carve


@inline
def select_rows(walk: Walk, parent: Node, entry: Entry, node: Node, layout: int) -> None:
    if layout == WORD:
        node.word = entry.column
    elif layout == BLOCKS:
        node.tidset = carve(walk, node, len(parent.tidset))
        intersect(parent.tidset, parent.matrix[entry.column :], node.tidset)


@inline
def count_in(walk: Walk, parent: Node, node: Node, entry: Entry, layout: int) -> int:
    """The count of one of the parent's entries in the node's rows."""
    if layout == WORD:
        return popcount(node.word & entry.column)
    if layout == BLOCKS:
        return count_both(node.tidset, parent.matrix[entry.column :], parent.shifts)
    return tallied(walk, entry.column, node.count)


@inline
def implies_any(walk: Walk, parent: Node, node: Node, entries: Table[Entry], layout: int) -> bool:
    """Whether one of these entries of the parent is in all of the node's rows."""
    i = 0
    while i < len(entries):
        entry = entries[i]
        if layout == WORD:
            if node.word & ~entry.column == 0:
                return True
        elif layout == BLOCKS:
            if entry.count >= node.count and lies_in(node.tidset, parent.matrix[entry.column :]):
                return True
        elif tallied(walk, entry.column, node.count) == node.count:
            return True
        i += 1
    return False


@inline
def sift(
    walk: Walk, parent: Node, node: Node, entries: Table[Entry], n_kept: int, layout: int
) -> int:
    """Pass entries of the parent on to the node, to its implied items, or to neither.

    The node has `n_kept` entries so far; returns how many it has then. The fate of an entry cannot
    be predicted, so each is written to both lists, and only the counters decide.
    """
    kept, n_implied, own, min_count = node.entries, node.n_implied, node.count, walk.min_count
    i = 0
    while i < len(entries):
        entry, new = entries[i], kept[n_kept]
        count = count_in(walk, parent, node, entry, layout)
        item, before = entry.item, entry.count
        new.column = entry.column & node.word if layout == WORD else entry.column
        new.count, new.item, new.before = count, item, before
        put_item(walk.implied, n_implied, item)
        walk.implied_before[n_implied] = before
        n_kept += (count >= min_count) & (count != own)
        n_implied += count == own
        i += 1
    node.n_implied = n_implied
    return n_kept


@inline
def sort_candidates(entries: Table[Entry]) -> None:
    """Sort by descending count and then by item, with Shell's method: few are ever out of place."""
    gap = 1
    while 9 * gap < len(entries):
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(entries)):
            entry = entries[i]
            count, column, item, before = entry.count, entry.column, entry.item, entry.before
            j = i
            while j >= gap:
                other = entries[j - gap]
                if (other.count > count) | ((other.count == count) & (other.item < item)):
                    break
                entries[j] = other
                j -= gap
            entry = entries[j]
            entry.count, entry.column, entry.item, entry.before = count, column, item, before
        gap //= 3
