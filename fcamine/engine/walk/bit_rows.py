"""Bit rows beside the bit columns, for a node with many entries and children with few rows.

Each row has a bit for each entry, so one operation serves 256 entries. Their counters are *sliced*:
plane `k` holds bit `k` of each, and a row is added as by a ripple-carry adder.
"""

from __future__ import annotations

from fcamine.engine.bits import (
    BLOCK,
    broadcast,
    fill,
    is_subset,
    load,
    lowest_bit,
    store,
    whole_blocks,
)
from fcamine.engine.columns import TILE
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int64s
from fcamine.engine.walk.reduction import read_tiles
from fcamine.engine.walk.tree import Node, Walk, carve, has_scratch


@inline
def suit(node: Node) -> bool:
    """Whether there are entries enough to fill a block well, and children to repay the writing."""
    return len(node.items) >= 64 and node.stop >= 24


@inline
def cost(n_rows: float, n_entries: int) -> float:
    """Rough cycles to find a child's frequent entries."""
    return (8.0 * n_rows + 20.0) * (1.0 + n_entries / (64 * BLOCK))


@inline
def are_quicker(parent: Node, count: int, n_entries: int) -> bool:
    """By half, since the frequent entries are then still counted by columns."""
    return 2.0 * cost(count, n_entries) < n_entries * (6.0 + len(parent.tidset))


@inline
def reserve(walk: Walk, node: Node) -> None:
    """Give the node room for bit rows, if a middling child would gain by them."""
    size, for_tiles = 64 * len(node.tidset) * _width(node), TILE * _width(node)
    is_wasteful = size > 1 << 20 and node.count < 16 * len(node.tidset)  # large, and mostly gaps
    if is_wasteful or not suit(node):
        return
    is_gain = are_quicker(node, node.counts[node.stop >> 1], len(node.items) >> 1)
    if is_gain and has_scratch(walk, node, size + for_tiles):
        node.bit_rows = carve(walk, node, size)


@helper
def write(walk: Walk, node: Node) -> None:
    rows, tidset, width = node.bit_rows, node.tidset, _width(node)
    n_parts = (len(node.items) + 63) >> 6
    tiles = walk.scratch[node.top : node.top + TILE * n_parts]
    for word in range(len(tidset)):
        lane, members = word & (BLOCK - 1), tidset[word]
        if lane == 0:
            read_tiles(node, word, tiles)
        while members:
            bit = lowest_bit(members)
            members &= members - 1
            row = rows[(64 * word + bit) * width :]
            store(row, width - BLOCK, broadcast(0))
            for part in range(n_parts):
                row[part] = tiles[part * TILE + bit * BLOCK + lane]
    walk.work += len(rows) >> 6


@inline
def _width(node: Node) -> int:
    return whole_blocks((len(node.items) + 63) >> 6)


@inline
def _block_of(position: int) -> int:
    """The first word of the block in which a row has that entry."""
    return (position >> 6) & -BLOCK


@helper
def any_holds(walk: Walk, parent: Node, start: int, tidset: Int64s) -> bool:
    """Whether one of the entries from `start` on has all these rows."""
    width, first, shared = _width(parent), _block_of(start), walk.spare
    fill(shared[:width], -1)
    for word in range(first, start >> 6):
        shared[word] = 0
    shared[start >> 6] <<= start & 63
    for word in range(len(tidset)):
        members = tidset[word]
        while members:
            row = parent.bit_rows[(64 * word + lowest_bit(members)) * width :]
            members &= members - 1
            left, i = broadcast(0), first
            while i < width:
                both = load(shared, i) & load(row, i)
                store(shared, i, both)
                left, i = left | both, i + BLOCK
            if is_subset(left, broadcast(0)):
                return False
    return True


@helper
def find_frequent(
    walk: Walk, parent: Node, start: int, stop: int, tidset: Int64s, found: Int64s
) -> int:
    """List the positions in `start:stop` that are frequent in these rows. Returns how many.

    The counters start at a value from which they overflow just at the threshold.
    """
    width, planes, n_planes, n_found = _width(parent), walk.spare, 0, 0
    while 1 << n_planes < walk.min_count:
        n_planes += 1
    initial, last, block = (1 << n_planes) - walk.min_count, n_planes * BLOCK, _block_of(start)
    while 64 * block < stop:
        for plane in range(n_planes):
            store(planes, plane * BLOCK, broadcast(-(initial >> plane & 1)))
        rows, frequent = parent.bit_rows[block:], broadcast(0)
        for word in range(len(tidset)):
            members, lowest = tidset[word], parent.shifts[word] * BLOCK
            while members:
                carry, i = load(rows, (64 * word + lowest_bit(members)) * width), lowest
                members &= members - 1
                while i < last:
                    digits = load(planes, i)
                    store(planes, i, digits ^ carry)
                    carry, i = digits & carry, i + BLOCK
                frequent = frequent | carry
        store(planes, 0, frequent)
        for lane in range(BLOCK):
            hits = planes[lane]
            while hits:
                found[n_found] = position = 64 * (block + lane) + lowest_bit(hits)
                n_found += (start <= position) & (position < stop)
                hits &= hits - 1
        block += BLOCK
    return n_found
