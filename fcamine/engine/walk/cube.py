"""The first children of a node, with all their subtrees, from one table.

The subtrees of the first `size` children hold subsets of the first `size` candidates only. Each row
is entered in the cell of the candidates that it has, and a zeta transform (Yates's method) hands it
on to all subsets. A cell then has the count of its subset, and the entries that its rows share.
That takes about a cycle for a cell, with no branch, where a step of the walk takes hundreds.

Ascending cells are the walk's own order as long as it does not sort the candidates again. So those
subtrees are *frozen*, whether they come from a table or not.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.bits import (
    BLOCK,
    LANES,
    broadcast,
    broadcast_lanes,
    equal,
    lanes_from,
    load,
    load_lanes,
    lowest_bit,
    sign_bits,
    store,
)
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int32s, Int64s
from fcamine.engine.walk import cells
from fcamine.engine.walk.cells import GROUP, LOW_BITS
from fcamine.engine.walk.spelling import LARGEST, LONGEST_STEP
from fcamine.engine.walk.tree import (
    CLOSED,
    GENERATORS,
    SPARSE,
    TOUCH,
    WORD,
    Cube,
    Node,
    Walk,
    as_int32s,
    has_room,
    has_scratch,
)


def blank_cube() -> Cube:
    n_subsets = LARGEST // LONGEST_STEP << LONGEST_STEP
    cube = Cube(keys=np.zeros(n_subsets, np.int64))
    cube.allot(spellings=n_subsets, leads=1 << LARGEST, generators=1 << LARGEST >> LOW_BITS)
    return cube


@inline
def is_used_by(miner: int) -> bool:
    return miner == CLOSED or miner == GENERATORS or miner == TOUCH


@inline
def n_frozen(node: Node) -> int:
    """How many of the first children are frozen. Few rows fill no large table."""
    return 9 if node.count <= 64 else LARGEST


@inline
def useful_size(walk: Walk, node: Node) -> int:
    """The number of children to take from a table, or 0 where the walk is as quick."""
    size = min(node.stop, n_frozen(node))
    if node.layout == SPARSE or node.count >> 31 or len(node.items) > 8 * GROUP:
        return 0
    if node.n_chosen + node.n_implied + size > walk.max_length:
        return 0
    if node.layout == WORD:
        return size if size >= 3 else 0
    if size < 4 or 1 << size < len(node.tidset):
        return 0
    share = node.counts[1] / node.count  # if no three of them go together, most cells are in vain
    return 0 if share < 0.4 and node.count * share * share * share < walk.min_count else size


@inline
def report(walk: Walk, node: Node, size: int, miner: int) -> bool:
    """Output the closed sets or the generators in the subtrees, unless a buffer is too small."""
    n_cells = max(1 << size, 1 << LOW_BITS)
    n_words = (1 + (len(node.items) + GROUP - 1) // GROUP) * n_cells // 2
    n_rows = n_cells * (1 + (miner == TOUCH))
    length = node.n_chosen + node.n_implied * (miner != GENERATORS) + size
    if not (has_room(walk, n_rows, length) and has_scratch(walk, node, n_words)):
        return False
    cube, tables = walk.cube, as_int32s(walk.scratch[node.top : node.top + n_words])
    cube.size, cube.tables = size, tables
    cube.shared, cube.counts = tables[: len(tables) - n_cells], tables[len(tables) - n_cells :]
    _fill_tables(node, cube, walk.spare)
    cells.report(walk, node, cube, miner)
    walk.work += n_cells >> 4
    return True


@helper
def _fill_tables(node: Node, cube: Cube, words: Int64s) -> None:
    size, tables, shared, counts = cube.size, cube.tables, cube.shared, cube.counts
    for block in range(len(tables) // LANES):
        store(tables, block * LANES, broadcast_lanes(-(block * LANES < len(shared))))
    n_entries = len(node.items)
    if node.layout == WORD:
        _enter_rows(node.columns, n_entries, node.word, 1, size, shared, counts)
    else:
        for word in range(len(node.tidset)):
            if node.tidset[word]:
                matrix, columns, i = node.matrix[word:], node.columns, 0
                store(words, n_entries, broadcast(0))
                while i < n_entries:
                    words[i] = matrix[columns[i]]
                    i += 1
                weight = 1 << node.shifts[word]
                _enter_rows(words, n_entries, node.tidset[word], weight, size, shared, counts)
    _pass_down(counts, 1 << size, True)
    _pass_down(shared, 1 << size, False)
    counts[0] = node.count  # rows without any item are not stored


@inline
def _enter_rows(
    words: Int64s, n_entries: int, rows: int, weight: int, size: int, shared: Int32s, counts: Int32s
) -> None:
    """Enter the rows of one word. Each goes to all subsets within its block of cells at once."""
    while rows:
        row = lowest_bit(rows)
        rows &= rows - 1
        entries = _entries_of(row, words, min(n_entries, GROUP))
        cell = entries & ((1 << size) - LANES)
        subsets = equal(lanes_from(0) & broadcast_lanes(~entries), broadcast_lanes(0))
        others = subsets ^ broadcast_lanes(-1)
        store(counts, cell, load_lanes(counts, cell) + (subsets & broadcast_lanes(weight)))
        first = 0
        while True:
            store(shared, cell, load_lanes(shared, cell) & (others | broadcast_lanes(entries)))
            cell, first = cell + len(counts), first + GROUP
            if first >= n_entries:
                break
            entries = _entries_of(row, words[first:], min(n_entries - first, GROUP))


@inline
def _entries_of(row: int, words: Int64s, n_words: int) -> int:
    """Bit `row` of each word."""
    entries, i, to_sign = 0, 0, broadcast(63 - row)
    while i < n_words:
        entries |= sign_bits(load(words, i) << to_sign) << i
        i += BLOCK
    return entries


@inline
def _pass_down(tables: Int32s, n_used: int, add: bool) -> None:
    """The zeta transform across blocks, by sums or by intersections, two candidates in a pass."""
    step = LANES
    while 4 * step <= n_used:
        cell = 0
        while cell < len(tables):
            both = load_lanes(tables, cell + 3 * step)
            high, low = load_lanes(tables, cell + 2 * step), load_lanes(tables, cell + step)
            low = low + both if add else low & both
            none = load_lanes(tables, cell)
            store(tables, cell, none + high + low if add else none & high & low)
            store(tables, cell + step, low)
            store(tables, cell + 2 * step, high + both if add else high & both)
            cell = (cell + 3 * step + LANES) & ~(3 * step)
        step *= 4
    cell = 0
    while step < n_used and cell < len(tables):
        none, high = load_lanes(tables, cell), load_lanes(tables, cell + step)
        store(tables, cell, none + high if add else none & high)
        cell = (cell + step + LANES) & ~step
