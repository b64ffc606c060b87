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
    popcount,
    prefetch,
    shift_right,
    store,
)
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int32s
from fcamine.engine.walk.tree import (
    Node,
    Walk,
)
from fcamine.engine.walk.words import find_frequent

SHORTEST_BAND, LONGEST_BAND = 1 << 15, 1 << 21
STRIDE = 3 * LANES
_AHEAD = 12


def band_size(n_cells: int, n_items: int) -> int:
    """The cells after which a band of rows ends. A child that fits in one is gathered only once.

    A child with few cells for its entries always fits, so the size cannot change how it is tallied.
    """
    return max(SHORTEST_BAND, min(n_cells // 8, LONGEST_BAND), n_items // 2 + 1)


@inline
def open_rows(walk: Walk, parent: Node, position: int) -> None:
    """Start on the child at `position`. The band still tells which tallies the last one used."""
    _clear_tallies(walk)
    starts = parent.occurrence_starts
    walk.rows = parent.occurrences[starts[position] : starts[position + 1]]
    walk.weights, walk.n_gathered = parent.weights[:0], 0


@inline
def weight_of(walk: Walk, parent: Node, i: int, count: int) -> int:
    """The weight of one of the child's rows, which weigh `count` in all."""
    if count == len(walk.rows):
        return 1
    return walk.weights[i] if len(walk.weights) else parent.weights[walk.rows[i]]


@helper
def gather(walk: Walk, parent: Node, first: int) -> tuple[int, int]:
    """Copy a band of rows into one flat list, noting each cell's row. Returns where both end.

    A loop over each short row would lose more to its unpredictable end than to its cells.
    """
    rows = walk.rows
    if first == 0 and walk.n_gathered:
        return len(rows), walk.n_gathered
    if len(parent.cells) < (LANES - 1) * len(parent.weights):
        last, n_cells = _gather(walk, parent, rows, first, LANES)
    else:
        last, n_cells = _gather(walk, parent, rows, first, STRIDE)
    walk.work += n_cells >> 5
    walk.n_gathered = n_cells if last - first == len(rows) else 0
    return last, n_cells


@inline
def _gather(walk: Walk, parent: Node, rows: Int32s, first: int, stride: int) -> tuple[int, int]:
    """One `stride` should cover most rows, and little more, since each line may miss the cache."""
    starts, cells, band, owners = parent.row_starts, parent.cells, walk.band, walk.owners
    i, n_cells, limit = first, 0, walk.band_size
    while i < len(rows) and n_cells < limit:
        if i + 2 * _AHEAD < len(rows):
            prefetch(starts, rows[i + 2 * _AHEAD])
            prefetch(cells, starts[rows[i + _AHEAD]])
            prefetch(cells, starts[rows[i + _AHEAD]] + min(stride - 1, 16))
        cell, end = starts[rows[i]], starts[rows[i] + 1]
        place, owner = n_cells, broadcast_lanes(i - first)
        n_cells += end - cell
        if end + stride <= len(cells):
            while cell < end:
                for block in range(stride // LANES):
                    store(band, place + block * LANES, load_lanes(cells, cell + block * LANES))
                    store(owners, place + block * LANES, owner)
                cell, place = cell + stride, place + stride
        while cell < end:
            band[place], owners[place] = cells[cell], i - first
            cell, place = cell + 1, place + 1
        i += 1
    return i, n_cells


@helper
def deliver(walk: Walk, parent: Node, position: int, count: int) -> tuple[int, int]:
    """Tally the parent's entries over the child's rows, which number `count`.

    The frequent ones go to `walk.ahead` and `walk.behind`; returns how many to each. At a count of
    64 or less each row adds bits of its own, so a tally is a whole column.
    """
    tally, band, owners, shares = walk.tally, walk.band, walk.owners, walk.shares
    rows, n_entries, first = walk.rows, len(parent.items), 0
    if walk.depth == 0 and count > 64:  # the root has the counts of the data
        for i in range(n_entries):
            tally[i] = parent.counts[i]
        first = len(rows)
    while first < len(rows):
        last, n_cells = gather(walk, parent, first)
        is_few = 2 * n_cells < n_entries and last - first == len(rows)
        if count == len(rows) and count > 64 and not is_few:
            for cell in range(n_cells):
                tally[band[cell]] += 1
        else:
            _set_shares(walk, parent, first, last, count)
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
def _clear_tallies(walk: Walk) -> None:
    tally, band = walk.tally, walk.band
    if walk.n_touched < 0:
        fill(tally[: -walk.n_touched], 0)
    for i in range(walk.n_touched):
        tally[band[i]] = 0
    walk.n_touched = 0


@inline
def _set_shares(walk: Walk, parent: Node, first: int, last: int, count: int) -> None:
    """What each row of the band adds to a tally: its weight, or that many new bits."""
    shares, n_bits, i = walk.shares, walk.n_bits * (first > 0), first
    while i < last:
        weight = weight_of(walk, parent, i, count)
        shares[i - first] = shift_right(-1, 64 - weight) << n_bits if count <= 64 else weight
        n_bits += weight
        i += 1
    walk.n_bits = n_bits


@inline
def _tally_few(walk: Walk, position: int, count: int, n_cells: int) -> tuple[int, int]:
    """Catch each entry as it gets frequent, since a scan of all tallies would cost more."""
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
