"""Occurrence deliver: counting and projecting while the rows are sparse.

Uno, Asai, Uchida and Arimura, "An Efficient Algorithm for Enumerating Closed Patterns in
Transaction Databases", 2004. One pass over the rows of a child counts all of its entries, so the
cost follows the non-zeros, however many items there are.
"""

from __future__ import annotations

from fcamine.engine.bits import (
    LANES,
    broadcast_lanes,
    fill,
    load_lanes,
    lowest_bit,
    popcount,
    prefetch,
    shift_right,
    store,
)
from fcamine.engine.columns import N_POWERS, count_powers, lay_out, words_needed
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int32s
from fcamine.engine.walk.tree import (
    BLOCKS,
    SPARSE,
    WORD,
    Node,
    Walk,
    as_int32s,
    carve,
    carve_int32s,
    has_scratch,
)
from fcamine.engine.walk.words import find_frequent

BAND = 1 << 15
"""The cells after which a band of rows ends, unless there are many entries."""
STRIDE = 3 * LANES


@inline
def _rows_of(parent: Node, position: int) -> Int32s:
    starts = parent.occurrence_starts
    return parent.occurrences[starts[position] : starts[position + 1]]


@helper
def _gather(walk: Walk, parent: Node, rows: Int32s, first: int) -> tuple[int, int]:
    """Copy a band of rows into one flat list, noting each cell's row. Returns where both end.

    A loop over each short row would lose more to its unpredictable end than to its cells.
    """
    if first == 0 and walk.n_gathered:
        return len(rows), walk.n_gathered
    starts, cells, band, owners = parent.row_starts, parent.cells, walk.band, walk.owners
    i, n_cells, limit = first, 0, max(BAND, len(parent.items) >> 1)
    while i < len(rows) and n_cells < limit:
        if i + 12 < len(rows):
            prefetch(starts, rows[i + 12])
            prefetch(cells, starts[rows[i + 6]])
            prefetch(cells, starts[rows[i + 6]] + 16)
        cell, end = starts[rows[i]], starts[rows[i] + 1]
        place, owner = n_cells, broadcast_lanes(i - first)
        n_cells += end - cell
        if end + STRIDE <= len(cells):
            while cell < end:
                for block in range(STRIDE // LANES):
                    store(band, place + block * LANES, load_lanes(cells, cell + block * LANES))
                    store(owners, place + block * LANES, owner)
                cell, place = cell + STRIDE, place + STRIDE
        while cell < end:
            band[place], owners[place] = cells[cell], i - first
            cell, place = cell + 1, place + 1
        i += 1
    walk.work += n_cells >> 5
    walk.n_gathered = n_cells if i - first == len(rows) else 0
    return i, n_cells


@helper
def deliver(walk: Walk, parent: Node, position: int, count: int) -> tuple[int, int]:
    """Tally the parent's entries over the child's rows, which number `count`.

    The frequent ones go to `walk.ahead` and `walk.behind`; returns how many to each. At a count of
    64 or less each row adds bits of its own, so a tally is a whole column.
    """
    tally, band, owners, shares = walk.tally, walk.band, walk.owners, walk.shares
    if walk.n_touched < 0:
        fill(tally[: -walk.n_touched], 0)
    for i in range(walk.n_touched):
        tally[band[i]] = 0

    rows, n_entries = _rows_of(parent, position), len(parent.items)
    first = n_bits = walk.n_gathered = 0
    if walk.depth == 0 and count > 64:  # the root has the counts of the data
        for i in range(n_entries):
            tally[i] = parent.counts[i]
        first = len(rows)
    while first < len(rows):
        last, n_cells = _gather(walk, parent, rows, first)
        is_few = 2 * n_cells < n_entries and last - first == len(rows)
        if count == len(rows) and count > 64 and not is_few:
            for cell in range(n_cells):
                tally[band[cell]] += 1
            first = last
            continue
        i = first
        while i < last:
            weight = 1 if count == len(rows) else parent.weights[rows[i]]
            shares[i - first] = shift_right(-1, 64 - weight) << n_bits if count <= 64 else weight
            n_bits += weight
            i += 1
        if is_few:
            return _tally_few(walk, position, count, n_cells)
        for cell in range(n_cells):
            tally[band[cell]] += shares[owners[cell]]
        first = last

    walk.n_touched = -n_entries
    bits, min_count = -(count <= 64), walk.min_count
    return (
        find_frequent(tally, 0, position, bits, min_count, walk.ahead),
        find_frequent(tally, position + 1, n_entries, bits, min_count, walk.behind),
    )


@inline
def _tally_few(walk: Walk, position: int, count: int, n_cells: int) -> tuple[int, int]:
    """Where a scan of all tallies would cost more than the cells, catch each as it gets frequent."""
    tally, band, owners, shares = walk.tally, walk.band, walk.owners, walk.shares
    frequent, min_count, n_frequent = walk.spare, walk.min_count, 0
    for cell in range(n_cells):
        frequent[n_frequent] = entry = band[cell]
        before = tally[entry]
        tally[entry] = after = before + shares[owners[cell]]
        if count <= 64:
            before, after = popcount(before), popcount(after)
        n_frequent += shift_right((before - min_count) & ~(after - min_count), 63)
    walk.n_touched = n_cells

    ahead, behind, n_ahead, n_behind, i = walk.ahead, walk.behind, 0, 0, 0
    while i < n_frequent:
        ahead[n_ahead] = behind[n_behind] = entry = frequent[i]
        n_ahead += entry < position
        n_behind += entry > position
        i += 1
    return n_ahead, n_behind


@inline
def tallied(walk: Walk, position: int, count: int) -> int:
    """The count of the parent's entry in the rows just delivered, which number `count`."""
    return popcount(walk.tally[position]) if count <= 64 else walk.tally[position]


@helper
def project(walk: Walk, parent: Node, position: int, node: Node) -> None:
    """Give the child of a sparse node its projection, in the layout that will be fastest.

    Until then, its columns are the positions of its entries in the parent.
    """
    rows, columns = _rows_of(parent, position), node.columns
    as_bits = _is_dense(node, len(rows))
    if as_bits and node.count <= 64:
        node.layout, node.word = WORD, shift_right(-1, 64 - node.count)
        for i in range(len(node.items)):
            columns[i] = walk.tally[columns[i]]
        return

    # The slots map the parent's positions to the child's. Dropped entries go to a spare one.
    slots = walk.slots
    for i in range(-walk.n_touched):
        slots[i] = len(node.items)
    for i in range(walk.n_touched):
        slots[walk.band[i]] = len(node.items)
    for i in range(len(node.items)):
        slots[columns[i]] = i
    if as_bits:
        _pack_rows(walk, parent, rows, node)
    else:
        _copy_rows(walk, parent, rows, node)


@inline
def _is_dense(node: Node, n_rows: int) -> bool:
    """Whether a child costs less by popcounts than by deliver. This also bounds the matrix."""
    n_entries = len(node.items)
    if node.count <= 64 and n_entries <= 256:
        return True
    of_children = of_all = 0.0
    for i in range(n_entries):
        of_all += node.counts[i]
        of_children += node.counts[i] * (i < node.stop)
    child_rows = n_rows * of_children / (node.stop * float(node.count))
    by_deliver = child_rows * (3.0 * of_all / node.count + 20.0) + 100.0
    per_entry = 0.75 if node.count <= 64 else 6.0 + n_rows / 64.0
    return n_entries * per_entry < by_deliver


@helper
def _copy_rows(walk: Walk, parent: Node, rows: Int32s, node: Node) -> None:
    slots, n_entries, n_cells = walk.slots, len(node.items), 1
    for i in range(n_entries):
        n_cells += min(node.counts[i], len(rows))
    if not has_scratch(walk, node, 2 * len(rows) + n_entries + 3 * (n_cells + STRIDE) // 2):
        return
    starts, weights = carve(walk, node, len(rows) + 1), carve(walk, node, len(rows))
    cells, ends = carve_int32s(walk, node, n_cells + STRIDE), carve(walk, node, n_entries + 2)
    occurrences = carve_int32s(walk, node, n_cells)
    cell_rows = as_int32s(walk.scratch[node.top :])

    band, owners = walk.band, walk.owners
    starts[0] = first = end = 0
    while first < len(rows):
        last, n_gathered = _gather(walk, parent, rows, first)
        for cell in range(n_gathered):
            slot, row = slots[band[cell]], first + owners[cell]
            cells[end], cell_rows[end] = slot, row
            end += slot < n_entries
            starts[row + 1] = end
        first = last
    for i in range(len(rows)):
        weights[i] = 1 if node.count == len(rows) else parent.weights[rows[i]]

    # A counting sort by entry. `ends[p + 1]` moves from the start of p's rows to their end.
    fill(ends, 0)
    for cell in range(end):
        ends[cells[cell] + 2] += 1
    for i in range(n_entries):
        ends[i + 2] += ends[i + 1]
        node.columns[i] = i
    for cell in range(end):
        slot = cells[cell] + 1
        occurrences[ends[slot]] = cell_rows[cell]
        ends[slot] += 1

    node.layout, node.row_starts, node.cells, node.weights = SPARSE, starts, cells, weights
    node.occurrence_starts, node.occurrences = ends, occurrences


@helper
def _pack_rows(walk: Walk, parent: Node, rows: Int32s, node: Node) -> None:
    slots, n_entries = walk.slots, len(node.items)
    if not has_scratch(walk, node, N_POWERS):
        return
    places = carve(walk, node, N_POWERS)
    fill(places, 0)
    if node.count == len(rows):
        places[0] = len(rows)
    else:
        for i in range(len(rows)):
            count_powers(parent.weights[rows[i]], places)
    n_words = words_needed(places)
    if not has_scratch(walk, node, (n_entries + 3) * n_words):
        return
    shifts, tidset = carve(walk, node, n_words), carve(walk, node, n_words)
    matrix = carve(walk, node, (n_entries + 1) * n_words)
    lay_out(places, shifts, tidset)
    fill(matrix, 0)

    band, owners, first = walk.band, walk.owners, 0
    while first < len(rows) and node.count == len(rows):
        last, n_cells = _gather(walk, parent, rows, first)
        for cell in range(n_cells):
            place = first + owners[cell]
            matrix[slots[band[cell]] * n_words + (place >> 6)] |= 1 << (place & 63)
        first = last
    starts, cells = parent.row_starts, parent.cells
    for i in range(first, len(rows)):
        weight = parent.weights[rows[i]]
        while weight:
            place = places[lowest_bit(weight)]
            places[lowest_bit(weight)] = place + 1
            words, bit = matrix[place >> 6 :], 1 << (place & 63)
            for cell in range(starts[rows[i]], starts[rows[i] + 1]):
                words[slots[cells[cell]] * n_words] |= bit
            weight &= weight - 1

    for i in range(n_entries):
        node.columns[i] = i * n_words
    node.layout, node.shifts, node.tidset, node.matrix = BLOCKS, shifts, tidset, matrix
