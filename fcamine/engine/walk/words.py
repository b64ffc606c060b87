"""Scans over columns of one word each, a block of entries at a time."""

from __future__ import annotations

from fcamine.engine.bits import (
    BLOCK,
    broadcast,
    equal,
    less,
    load,
    lowest_bit,
    popcounts,
    shift_right,
    sign_bits,
)
from fcamine.engine.jit import inline
from fcamine.engine.structs import Int64s


@inline
def any_holds(columns: Int64s, start: int, stop: int, rows: int) -> bool:
    """Whether one of the last columns has all these rows. A block of zeros must follow them."""
    wanted, hits = broadcast(rows), broadcast(0)
    while start < stop:
        end = min(start + 64, stop)  # a short list is quicker without an early exit
        while start < end:
            hits = hits | equal(load(columns, start) & wanted, wanted)
            start += BLOCK
        if sign_bits(hits):
            return True
    return False


@inline
def find_frequent(
    words: Int64s, start: int, stop: int, rows: int, min_count: int, found: Int64s
) -> int:
    """List the positions whose word has `min_count` of the rows, and return how many there are.

    With no `rows` the words are counts themselves. The scan reads up to a block too far.
    """
    n_found, wanted, too_few = 0, broadcast(rows), broadcast(min_count - 1)
    while start < stop:
        size, hits, i = min(stop - start, 64), 0, 0
        while i < size:
            block = load(words, start + i)
            counts = popcounts(block & wanted) if rows else block
            hits |= sign_bits(less(too_few, counts)) << i
            i += BLOCK
        hits &= shift_right(-1, 64 - size)
        while hits:
            found[n_found] = start + lowest_bit(hits)
            n_found += 1
            hits &= hits - 1
        start += 64
    return n_found
