"""Writing out the items of a cube's cell, a word at a time."""

from __future__ import annotations

from fcamine.engine.bits import BLOCK, broadcast, load, popcount, store, store_int64
from fcamine.engine.jit import inline
from fcamine.engine.sets import Sets
from fcamine.engine.structs import Bytes, Int64s
from fcamine.engine.walk.tree import Cube, Walk

LARGEST = 12
"""The most candidates in a cube."""
LONGEST_STEP = 6


@inline
def spell_out(walk: Walk, items: Int64s, cube: Cube, with_keys: bool) -> None:
    """For each few candidates, as many as fit in a word, table the items of all their subsets."""
    width, first, words, keys = walk.found.width, 0, cube.spellings, cube.keys
    step = _step(width)
    while first < cube.size:
        one, other = items[first], items[min(first + 1, cube.size - 1)]
        words[1], words[2], words[3] = one, other, one << 8 * width | other
        if with_keys:
            one, other = walk.item_keys[one], walk.item_keys[other]
            keys[1], keys[2], keys[3] = one, other, one + other
        for bit in range(2, min(step, cube.size - first)):
            item, subset = items[first + bit], 0
            while subset < 1 << bit:
                longer = load(words, subset) << broadcast(8 * width) | broadcast(item)
                store(words, subset + (1 << bit), longer)
                if with_keys:
                    sums = load(keys, subset) + broadcast(walk.item_keys[item])
                    store(keys, subset + (1 << bit), sums)
                subset += BLOCK
        first, words, keys = first + step, words[1 << step :], keys[1 << step :]


@inline
def put_cell(sets: Sets, end: int, cube: Cube, cell: int) -> tuple[int, int]:
    """Write the candidates of a cell. Returns where they end, and their key."""
    if sets.width == 1:  # constants unroll the loop
        return _put_steps(sets.data, 1, end, cube, cell, LARGEST)
    return _put_steps(sets.data, sets.width, end, cube, cell, cube.size)


@inline
def _put_steps(
    data: Bytes, width: int, end: int, cube: Cube, cell: int, size: int
) -> tuple[int, int]:
    first, table, key, step = 0, 0, 0, _step(width)
    while True:
        subset = (cell >> first) & ((1 << step) - 1)
        store_int64(data, end * width, cube.spellings[table + subset])
        key += cube.keys[table + subset]
        first, table, end = first + step, table + (1 << step), end + popcount(subset)
        if first >= size:
            return end, key


@inline
def _step(width: int) -> int:
    return min(8 >> (width >> 1), LONGEST_STEP)
