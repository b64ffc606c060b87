"""Weighted bit columns: a set of rows as whole blocks of words.

A weight is split into powers of two, and each word holds rows of one power. A weighted count is
thus a popcount and a shift, which does the job of Zaki's diffsets without a second kind of set.
"""

from __future__ import annotations

from fcamine.engine.bits import (
    BLOCK,
    broadcast,
    fill,
    is_subset,
    load,
    lowest_bit,
    popcounts,
    shift_right,
    store,
    total,
    whole_blocks,
)
from fcamine.engine.jit import helper, inline
from fcamine.engine.structs import Int64s

N_POWERS = 64
TILE = 64 * BLOCK
"""Words in a tile: one 64 × 64 bit matrix in each word position of 64 blocks."""


@inline
def count_both(tidset: Int64s, column: Int64s, shifts: Int64s) -> int:
    """The weight of the rows in both sets."""
    sums = popcounts(load(tidset, 0) & load(column, 0)) << load(shifts, 0)
    i = BLOCK
    while i < len(tidset):
        sums = sums + (popcounts(load(tidset, i) & load(column, i)) << load(shifts, i))
        i += BLOCK
    return total(sums)


@inline
def lies_in(tidset: Int64s, column: Int64s) -> bool:
    i = 0
    while is_subset(load(tidset, i), load(column, i)):
        i += BLOCK
        if i == len(tidset):
            return True
    return False


@inline
def intersect(tidset: Int64s, column: Int64s, both: Int64s) -> None:
    i = 0
    while i < len(tidset):
        store(both, i, load(tidset, i) & load(column, i))
        i += BLOCK


@inline
def count_powers(weight: int, places: Int64s) -> None:
    """Note a row in `places`, which `lay_out` then turns from counts into positions."""
    while weight:
        places[lowest_bit(weight)] += 1
        weight &= weight - 1


@helper
def words_needed(places: Int64s) -> int:
    n_words = 0
    for power in range(N_POWERS):
        n_words += (places[power] + 63) >> 6
    return whole_blocks(n_words)


@helper
def lay_out(places: Int64s, shifts: Int64s, tidset: Int64s) -> None:
    """Give each power its words, and set `places[power]` to the position of its first bit."""
    fill(shifts, 0)
    fill(tidset, 0)
    word = 0
    for power in range(N_POWERS):
        n_rows, places[power] = places[power], 64 * word
        while n_rows > 0:
            shifts[word] = power
            tidset[word] = shift_right(-1, max(64 - n_rows, 0))
            n_rows -= 64
            word += 1


@inline
def take_place(places: Int64s, weight: int) -> int:
    """After `lay_out`, the next free bit among the rows of the weight's lowest power of two."""
    place = places[lowest_bit(weight)]
    places[lowest_bit(weight)] = place + 1
    return place


@helper
def transpose(tile: Int64s) -> None:
    """Transpose each bit matrix of the tile, by swapping ever smaller corners."""
    side, mask = 32, 0xFFFFFFFF
    while side:
        _swap_corners(tile, side, mask)
        side >>= 1
        mask ^= mask << side


@inline
def _swap_corners(tile: Int64s, side: int, mask: int) -> None:
    places, low_halves = broadcast(side), broadcast(mask)
    row = 0
    while row < 64:
        upper, lower = load(tile, row * BLOCK), load(tile, (row + side) * BLOCK)
        change = ((upper >> places) ^ lower) & low_halves
        store(tile, row * BLOCK, upper ^ (change << places))
        store(tile, (row + side) * BLOCK, lower ^ change)
        row = (row + side + 1) & ~side
