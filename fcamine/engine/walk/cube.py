"""The first children of a node, with all their subtrees, from one table.

The subtrees of the first `size` children hold subsets of the first `size` candidates only. Each row
is entered in the cell of the candidates that it has, and a zeta transform (Yates's method) hands it
on to all subsets. A cell then has the count of its subset, and the entries that its rows share.
That takes about a cycle for a cell, with no branch, where a step of the walk takes hundreds.

Ascending cells are the walk's own order as long as it does not sort the candidates again. So those
subtrees are *frozen*, whether they come from a table or not.
"""

from __future__ import annotations

from fcamine.engine.bits import (
    BLOCK,
    LANES,
    broadcast,
    broadcast_lanes,
    equal,
    lanes_from,
    less,
    load,
    load_lanes,
    lowest_bit,
    sign_bits,
    store,
    store_int32,
)
from fcamine.engine.jit import helper, inline
from fcamine.engine.sets import copy_blocks, put_item
from fcamine.engine.structs import Int32s, Int64s
from fcamine.engine.walk.tree import (
    GENERATORS,
    SPARSE,
    WORD,
    Node,
    Walk,
    as_int32s,
    has_room,
    has_scratch,
)

_LOW_BITS = 6
"""Cells are reported in runs of 64, which share their higher candidates."""
_GROUP = 32
"""The entries that one table of shared entries covers."""


@inline
def n_frozen(node: Node) -> int:
    """How many of the first children are frozen. Few rows fill no large table."""
    return 9 if node.count <= 64 else 12


@inline
def useful_size(walk: Walk, node: Node) -> int:
    """The number of children to take from a table, or 0 where the walk is as quick."""
    size = min(node.stop, n_frozen(node))
    if node.layout == SPARSE or node.count >> 31 or len(node.items) > 8 * _GROUP:
        return 0
    if node.n_chosen + node.n_implied + size > walk.max_length:
        return 0
    if node.layout == WORD:
        return size if size >= 3 else 0
    return size if size >= 4 and 1 << size >= len(node.tidset) else 0


@inline
def report(walk: Walk, node: Node, size: int, miner: int) -> bool:
    """Output the closed sets or the generators in the subtrees, unless a buffer is too small."""
    n_cells = max(1 << size, 1 << _LOW_BITS)
    n_words = (1 + (len(node.items) + _GROUP - 1) // _GROUP) * n_cells // 2
    n_implied = 0 if miner == GENERATORS else node.n_implied
    length = node.n_chosen + n_implied
    if not (has_room(walk, n_cells, length + size) and has_scratch(walk, node, n_words)):
        return False
    tables = as_int32s(walk.scratch[node.top : node.top + n_words])
    _fill_tables(node, size, n_cells, tables, walk.spare)

    width = walk.chosen.width
    copy_blocks(walk.implied.data, walk.chosen.data[node.n_chosen * width :], n_implied * width)
    first = 0
    while first < n_cells:
        if tables[len(tables) - n_cells + first] >= walk.min_count:
            if miner == GENERATORS:
                cells = _generators(tables, n_cells, first, walk.min_count)
            else:
                cells = _closed(tables, n_cells, first, walk.min_count)
            cells &= -1 if first else -2  # cell 0 is the node itself
            if cells:
                _emit(walk, node, length, size, tables, first, cells, miner)
        first += 1 << _LOW_BITS
    walk.work += n_cells >> 4
    return True


@helper
def _fill_tables(node: Node, size: int, n_cells: int, tables: Int32s, words: Int64s) -> None:
    """The tables of shared entries come first, and the table of counts last."""
    shared, counts = tables[: len(tables) - n_cells], tables[len(tables) - n_cells :]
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
        entries = _entries_of(row, words, min(n_entries, _GROUP))
        cell = entries & ((1 << size) - LANES)
        subsets = equal(lanes_from(0) & broadcast_lanes(~entries), broadcast_lanes(0))
        others = subsets ^ broadcast_lanes(-1)
        store(counts, cell, load_lanes(counts, cell) + (subsets & broadcast_lanes(weight)))
        first = 0
        while True:
            store(shared, cell, load_lanes(shared, cell) & (others | broadcast_lanes(entries)))
            cell, first = cell + len(counts), first + _GROUP
            if first >= n_entries:
                break
            entries = _entries_of(row, words[first:], min(n_entries - first, _GROUP))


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


@inline
def _closed(tables: Int32s, n_cells: int, first: int, min_count: int) -> int:
    """A mask of the run's cells that are frequent, and whose rows share no further entry."""
    counts, too_few, cells = tables[len(tables) - n_cells :], broadcast_lanes(min_count - 1), 0
    for block in range(64 // LANES):
        cell = first + block * LANES
        is_closed = equal(load_lanes(tables, cell), lanes_from(cell))
        cells |= sign_bits(is_closed & less(too_few, load_lanes(counts, cell))) << block * LANES
    start = n_cells + first
    while start < len(tables) - n_cells:
        unshared = 0
        for block in range(64 // LANES):
            shared = load_lanes(tables, start + block * LANES)
            unshared |= sign_bits(equal(shared, broadcast_lanes(0))) << block * LANES
        cells &= unshared
        start += n_cells
    return cells


@inline
def _generators(tables: Int32s, n_cells: int, first: int, min_count: int) -> int:
    """A mask of the run's cells that are frequent, and below the count of each of their subsets."""
    start, too_few, cells = len(tables) - n_cells + first, broadcast_lanes(min_count - 1), 0
    for block in range(64 // LANES):
        counts = load_lanes(tables, start + block * LANES)
        passing = less(too_few, counts)
        for bit in range(_LOW_BITS):
            lacks = equal(lanes_from(block * LANES) & broadcast_lanes(1 << bit), broadcast_lanes(0))
            subsets = load_lanes(tables, start + block * LANES - (1 << bit))
            passing = passing & (lacks | less(counts, subsets))
        cells |= sign_bits(passing) << block * LANES
    while first:
        below, other = 0, start - (first & -first)
        for block in range(64 // LANES):
            counts = load_lanes(tables, start + block * LANES)
            subsets = load_lanes(tables, other + block * LANES)
            below |= sign_bits(less(counts, subsets)) << block * LANES
        cells &= below
        first &= first - 1
    return cells


@inline
def _emit(
    walk: Walk,
    node: Node,
    length: int,
    size: int,
    tables: Int32s,
    first: int,
    cells: int,
    miner: int,
) -> None:
    """Output cells of a run. The first `length` items of `walk.chosen` are in each."""
    prefix, items, n_cells = walk.chosen, node.items, max(1 << size, 1 << _LOW_BITS)
    keys, key, higher = walk.item_keys, node.key, first
    while higher:
        put_item(prefix, length, items[lowest_bit(higher)])
        if miner == GENERATORS:
            key += keys[items[lowest_bit(higher)]]
        length += 1
        higher &= higher - 1
    low_items, low_keys = walk.ahead, walk.behind
    for bit in range(_LOW_BITS):
        low_items[bit] = items[min(bit, size - 1)]
        if miner == GENERATORS:
            low_keys[bit] = keys[low_items[bit]]

    width, source, data, offsets = prefix.width, prefix.data, walk.found.data, walk.found.offsets
    counts, found_counts, row = tables[len(tables) - n_cells :], walk.found_counts, walk.n_found
    start, min_length = offsets[row], walk.min_length
    while cells:
        cell = first + lowest_bit(cells)
        cells &= cells - 1
        copy_blocks(source, data[start * width :], length * width)
        end, own_key = start + length, key
        for bit in range(_LOW_BITS):
            store_int32(data, end * width, low_items[bit])
            end += (cell >> bit) & 1
            if miner == GENERATORS:
                own_key += low_keys[bit] & -((cell >> bit) & 1)
        offsets[row + 1], found_counts[row] = end, counts[cell]
        if miner == GENERATORS:
            walk.found_keys[row] = own_key + _implied_key(keys, items, tables, n_cells, cell)
        if end - start >= min_length:
            row, start = row + 1, end
    walk.n_found = row


@inline
def _implied_key(keys: Int64s, items: Int64s, tables: Int32s, n_cells: int, cell: int) -> int:
    """The key of the entries that a cell's rows share, beyond its own candidates."""
    key, first, own = 0, 0, cell
    while first < len(items):
        shared = (tables[cell] ^ own) & ((1 << _GROUP) - 1)
        while shared:
            key += keys[items[first + lowest_bit(shared)]]
            shared &= shared - 1
        cell, first, own = cell + n_cells, first + _GROUP, 0
    return key
