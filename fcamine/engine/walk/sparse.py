"""Occurrence deliver: counting and projecting while the rows are sparse.

Uno, Asai, Uchida and Arimura, "An Efficient Algorithm for Enumerating Closed Patterns in
Transaction Databases", 2004. One pass over the rows of a child counts all of its entries, so the
cost follows the non-zeros, however many items there are.
"""

from __future__ import annotations

from fcamine.engine.bits import fill, lowest_bit, popcount, prefetch, select, shift_right
from fcamine.engine.columns import N_POWERS, count_powers, lay_out, words_needed
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int32s, Table
from fcamine.engine.walk.tree import (
    BLOCKS,
    ENTRY_WORDS,
    SPARSE,
    WORD,
    Entry,
    Node,
    Walk,
    as_entries,
    as_int32s,
    carve,
    carve_int32s,
    has_scratch,
)


@inline
def _rows_of(parent: Node, position: int) -> Int32s:
    starts = parent.occurrence_starts
    return parent.occurrences[starts[position] : starts[position + 1]]


@helper
def deliver(walk: Walk, parent: Node, position: int, count: int) -> None:
    """Tally the parent's entries over the child's rows, and list in `seen` those that occur.

    At a count of 64 or less each row adds bits of its own, so a tally is a whole column.
    """
    tally, seen = walk.tally, walk.seen
    for i in range(walk.n_seen):
        tally[seen[i]] = 0
    rows = _rows_of(parent, position)
    starts, cells, weights = parent.row_starts, parent.cells, parent.weights
    n_seen = n_bits = n_cells = 0
    for i in range(len(rows)):
        if i + 8 < len(rows):
            prefetch(starts, rows[i + 8])
            prefetch(cells, starts[rows[i + 4]])
        row = rows[i]
        share = weights[row]
        if count <= 64:
            share, n_bits = shift_right(-1, 64 - share) << n_bits, n_bits + share
        cell, end = starts[row], starts[row + 1]
        n_cells += end - cell
        while cell < end:
            entry = cells[cell]
            seen[n_seen] = entry
            n_seen += tally[entry] == 0
            tally[entry] += share
            cell += 1
    walk.n_seen = n_seen
    walk.work += n_cells >> 4


@inline
def tallied(walk: Walk, position: int, count: int) -> int:
    """The count of the parent's entry in the rows just delivered, which number `count`."""
    return popcount(walk.tally[position]) if count <= 64 else walk.tally[position]


@helper
def frequent_entries(
    walk: Walk, parent: Node, position: int, node: Node
) -> tuple[Table[Entry], Table[Entry]]:
    """The parent's entries ahead of and behind `position` that are frequent in the child."""
    seen, n_seen, n_frequent = walk.seen, walk.n_seen, 0
    positions = as_int32s(walk.scratch[node.top + ENTRY_WORDS * (n_seen + 1) :])
    for i in range(n_seen):
        positions[n_frequent] = seen[i]
        n_frequent += (tallied(walk, seen[i], node.count) >= walk.min_count) & (seen[i] != position)
    entries = as_entries(carve(walk, node, ENTRY_WORDS * n_frequent))
    n_ahead = 0
    for i in range(n_frequent):
        is_ahead = positions[i] < position
        place = select(is_ahead, n_ahead, n_frequent - 1 - i + n_ahead)
        entries[place] = parent.entries[positions[i]]
        n_ahead += is_ahead
    return entries[:n_ahead], entries[n_ahead:]


@helper
def project(walk: Walk, parent: Node, position: int, node: Node) -> None:
    """Give the child of a sparse node its projection, in the layout that will be fastest."""
    rows, entries = _rows_of(parent, position), node.entries
    as_bits = _is_dense(node, len(rows))
    if as_bits and node.count <= 64:
        node.layout, node.word = WORD, shift_right(-1, 64 - node.count)
        for i in range(len(entries)):
            entries[i].column = walk.tally[entries[i].column]
        return

    # The slots map the parent's positions to the child's. Dropped entries go to a spare one.
    for i in range(walk.n_seen):
        walk.slots[walk.seen[i]] = len(entries)
    for i in range(len(entries)):
        walk.slots[entries[i].column] = i
    if as_bits:
        _pack_rows(walk, parent, rows, node)
    else:
        _copy_rows(walk, parent, rows, node)


@inline
def _is_dense(node: Node, n_rows: int) -> bool:
    """Whether a child costs less by popcounts than by deliver. This also bounds the matrix."""
    entries = node.entries
    of_candidates = of_all = 0.0
    for i in range(len(entries)):
        of_all += entries[i].count
        of_candidates += entries[i].count * (i < node.n_candidates)
    child_rows = n_rows * of_candidates / (max(node.n_candidates, 1) * node.count)
    by_deliver = child_rows * (4.0 * of_all / node.count + 20.0) + 60.0
    n_words = 1.5 if node.count <= 64 else 4.0 + n_rows / 100.0
    return len(entries) * n_words < by_deliver


@helper
def _copy_rows(walk: Walk, parent: Node, rows: Int32s, node: Node) -> None:
    entries, slots = node.entries, walk.slots
    n_entries, n_cells = len(entries), 1
    for i in range(n_entries):
        n_cells += min(entries[i].count, len(rows))
    if not has_scratch(walk, node, 2 * len(rows) + n_entries + n_cells):
        return
    starts, weights = carve(walk, node, len(rows) + 1), carve(walk, node, len(rows))
    cells, ends = carve_int32s(walk, node, n_cells), carve(walk, node, n_entries + 2)

    starts[0] = end = 0
    old_starts, old_cells = parent.row_starts, parent.cells
    for i in range(len(rows)):
        row = rows[i]
        cell, last = old_starts[row], old_starts[row + 1]
        while cell < last:
            slot = slots[old_cells[cell]]
            cells[end] = slot
            end += slot < n_entries
            cell += 1
        starts[i + 1], weights[i] = end, parent.weights[row]

    # A counting sort by entry. `ends[p + 1]` moves from the start of p's rows to their end.
    fill(ends, 0)
    for cell in range(end):
        ends[cells[cell] + 2] += 1
    for i in range(n_entries):
        ends[i + 2] += ends[i + 1]
        entries[i].column = i
    occurrences = carve_int32s(walk, node, end)
    cell = 0
    for i in range(len(rows)):
        last = starts[i + 1]
        while cell < last:
            slot = cells[cell] + 1
            occurrences[ends[slot]] = i
            ends[slot] += 1
            cell += 1

    node.layout, node.row_starts, node.cells, node.weights = SPARSE, starts, cells, weights
    node.occurrence_starts, node.occurrences = ends, occurrences


@helper
def _pack_rows(walk: Walk, parent: Node, rows: Int32s, node: Node) -> None:
    entries, slots = node.entries, walk.slots
    if not has_scratch(walk, node, N_POWERS):
        return
    places = carve(walk, node, N_POWERS)
    fill(places, 0)
    for i in range(len(rows)):
        count_powers(parent.weights[rows[i]], places)
    n_words = words_needed(places)
    if not has_scratch(walk, node, (len(entries) + 3) * n_words):
        return
    shifts, tidset = carve(walk, node, n_words), carve(walk, node, n_words)
    matrix = carve(walk, node, (len(entries) + 1) * n_words)
    lay_out(places, shifts, tidset)
    fill(matrix, 0)

    starts, cells = parent.row_starts, parent.cells
    for i in range(len(rows)):
        row = rows[i]
        weight = parent.weights[row]
        while weight:
            place = places[lowest_bit(weight)]
            places[lowest_bit(weight)] = place + 1
            words, bit = matrix[place >> 6 :], 1 << (place & 63)
            cell, last = starts[row], starts[row + 1]
            while cell < last:
                words[slots[cells[cell]] * n_words] |= bit
                cell += 1
            weight &= weight - 1

    for i in range(len(entries)):
        entries[i].column = i * n_words
    node.layout, node.shifts, node.tidset, node.matrix = BLOCKS, shifts, tidset, matrix
