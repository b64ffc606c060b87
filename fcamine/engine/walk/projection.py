"""Giving a node the layout in which its subtree will be fastest.

Rows stay sparse for as many levels as that pays, then become bit columns, and shrink to one word
when few are left. The choice between rows and bits depends on the node alone, never on what was
walked before, because it affects the order of the candidates.
"""

from __future__ import annotations

from fcamine.engine.bits import (
    BLOCK,
    fill,
    shift_right,
)
from fcamine.engine.columns import N_POWERS, count_powers, lay_out, take_place, words_needed
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int64s
from fcamine.engine.walk import bit_rows, reduction
from fcamine.engine.walk.deliver import STRIDE, gather, weight_of
from fcamine.engine.walk.tree import (
    BLOCKS,
    RARE,
    SPARSE,
    WORD,
    Node,
    Walk,
    as_int32s,
    carve,
    carve_int32s,
    has_scratch,
    needs_barred_counts,
)

_N_SPARE = 8
"""With one spare column, each dropped cell would wait for the one before."""


@inline
def project(walk: Walk, miner: int, parent: Node, node: Node, n_tabled: int) -> None:
    """`n_tabled` children need no columns of their own."""
    may_skip = miner != RARE  # which needs the counts of the infrequent entries too
    node.layout, node.bit_rows, forecast = parent.layout, walk.scratch[:0], parent.last_subtree
    if parent.layout == SPARSE:
        _from_sparse(walk, parent, node, may_skip)
        most = 1 << min(node.stop, 40)
        forecast = min(forecast + node.stop, most) if walk.depth else most
    elif parent.layout == BLOCKS:
        node.shifts, node.matrix = parent.shifts, parent.matrix
    if node.layout == BLOCKS and not walk.wanted and node.stop > 2:
        _shorten(walk, node, forecast, n_tabled, needs_barred_counts(miner))
        if may_skip and node.layout == BLOCKS and not walk.wanted:
            bit_rows.reserve(walk, node)


@inline
def _shorten(walk: Walk, node: Node, forecast: int, n_tabled: int, keeps_barred: bool) -> None:
    """Reduce the columns, if the subtree will repay it."""
    n_words = len(node.tidset)
    if node.stop <= n_tabled and n_words <= 1 << node.stop:
        return
    if node.count <= 64:
        reduction.narrow(walk, node)
    elif n_words > 2 * BLOCK and node.stop > 4 and forecast > 30:
        n_rows = reduction.n_rows_of(node)
        if forecast * (n_words - 2 * BLOCK) > 5 * (n_rows + 4 * n_words):
            reduction.merge(walk, node, n_rows, len(node.items) if keeps_barred else node.stop)


@helper
def _from_sparse(walk: Walk, parent: Node, node: Node, may_skip: bool) -> None:
    """So far the node's columns are the positions of its entries in the parent."""
    rows, columns = walk.rows, node.columns
    as_bits = _is_dense(node, len(rows), may_skip)
    if as_bits and node.count <= 64:
        node.layout, node.word = WORD, shift_right(-1, 64 - node.count)
        for i in range(len(node.items)):
            columns[i] = walk.tally[columns[i]]
        return
    if not as_bits and walk.depth == 0 and len(walk.holder_starts) == len(node.items) + 1:
        node.layout, node.row_starts, node.cells = SPARSE, parent.row_starts, parent.cells
        node.weights = parent.weights  # a root that has all items needs no copy of the data
        node.occurrence_starts, node.occurrences = walk.holder_starts, walk.holders
        return

    # The slots map the parent's positions to the child's. Dropped entries go to spare ones.
    slots = walk.slots
    for i in range(-walk.n_touched):
        slots[i] = len(node.items) + (i & (_N_SPARE - 1))
    for i in range(walk.n_touched):
        slots[walk.band[i]] = len(node.items)
    for i in range(len(node.items)):
        slots[columns[i]] = i
    if as_bits:
        _pack_rows(walk, parent, node)
    else:
        _copy_rows(walk, parent, node)


@inline
def _is_dense(node: Node, n_rows: int, may_skip: bool) -> bool:
    """Whether a child costs less by popcounts than by deliver. This also bounds the matrix."""
    n_entries = len(node.items)
    if node.count <= 64 and n_entries <= 256:
        return True
    of_children = of_all = 0.0
    for i in range(n_entries):
        of_all += node.counts[i]
        of_children += node.counts[i] * (i < node.stop)
    child_rows = n_rows * of_children / (node.stop * float(node.count))
    child_cells = child_rows * of_all / node.count
    by_deliver = 3.0 * child_cells + 20.0 * child_rows + 100.0
    if node.count <= 64:
        return 0.75 * n_entries < by_deliver
    by_deliver += min(0.5 * n_entries, 7.0 * child_cells)  # to find the frequent tallies
    per_entry = 6.0 + n_rows / 32.0
    by_bits = n_entries * per_entry
    if may_skip and bit_rows.suit(node):  # they leave some 50 entries for the columns to count
        by_bits = min(by_bits, 2.5 * bit_rows.cost(child_rows, n_entries) + 50 * per_entry)
    return by_bits < by_deliver


@helper
def _copy_rows(walk: Walk, parent: Node, node: Node) -> None:
    rows, slots, n_entries, n_cells = walk.rows, walk.slots, len(node.items), 1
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
        last, n_gathered = gather(walk, parent, first)
        for cell in range(n_gathered):
            slot, row = slots[band[cell]], first + owners[cell]
            cells[end], cell_rows[end] = slot, row
            end += slot < n_entries
            starts[row + 1] = end
        first = last
    for i in range(len(rows)):
        weights[i] = weight_of(walk, parent, i, node.count)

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
def _pack_rows(walk: Walk, parent: Node, node: Node) -> None:
    rows, slots, n_entries = walk.rows, walk.slots, len(node.items)
    if not has_scratch(walk, node, N_POWERS):
        return
    places = carve(walk, node, N_POWERS)
    fill(places, 0)
    is_weighted = node.count > len(rows)
    if is_weighted:
        for i in range(len(rows)):
            count_powers(weight_of(walk, parent, i, node.count), places)
    else:
        places[0] = len(rows)
    n_words = words_needed(places)
    if not has_scratch(walk, node, (n_entries + _N_SPARE + 2) * n_words):
        # Were the merge that follows to lack scratch too, all rows would be packed once more.
        _, _, _, for_merge = reduction.plan(n_entries, len(rows), node.stop)
        walk.wanted += for_merge
        return
    shifts, tidset = carve(walk, node, n_words), carve(walk, node, n_words)
    matrix = carve(walk, node, (n_entries + _N_SPARE) * n_words)
    lay_out(places, shifts, tidset)
    fill(matrix, 0)

    band, owners, row_places, first = walk.band, walk.owners, walk.shares, 0
    while first < len(rows):
        last, n_cells = gather(walk, parent, first)
        for i in range(first, last if is_weighted else first):
            weight = weight_of(walk, parent, i, node.count)
            row_places[i - first] = take_place(places, weight)
            while weight & (weight - 1):  # most rows have one power of two
                weight &= weight - 1
                place, row = take_place(places, weight), rows[i]
                for cell in range(parent.row_starts[row], parent.row_starts[row + 1]):
                    _set_bit(matrix, slots[parent.cells[cell]] * n_words, place)
        for cell in range(n_cells):
            place = row_places[owners[cell]] if is_weighted else first + owners[cell]
            _set_bit(matrix, slots[band[cell]] * n_words, place)
        first = last

    for i in range(n_entries):
        node.columns[i] = i * n_words
    node.layout, node.shifts, node.tidset, node.matrix = BLOCKS, shifts, tidset, matrix


@inline
def _set_bit(matrix: Int64s, column: int, place: int) -> None:
    matrix[column + (place >> 6)] |= 1 << (place & 63)
