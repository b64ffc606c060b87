"""Which motifs take no letter to the left, decided without their occurrences.

Let M take no letter inside or to the right, and let x be the nearest letter that it takes to the
left within the span. Then x, some wildcards and M form a motif with M's count that takes no letter
inside or to the right either, so it was found too. M is therefore closed unless it is the *tail*
(what is left without the first letter and the wildcards after it) of a motif of the same count.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.arrays import longest_row
from fcamine.engine.bits import fill, load_int32, shift_right
from fcamine.engine.jit import inline, kernel
from fcamine.engine.patterns.occurrences import WILDCARD
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets
from fcamine.engine.structs import Bytes, Int64s
from fcamine.engine.walk.walker import Chunk

POSITIONS_SHIFT = 32
"""Where counts are of sequences, the keys hold the number of positions from this bit on."""

_ROW = (1 << 32) - 1
"""A slot holds a row, counted from 1, in these bits, and a part of its hash in the others."""
_MIXER = 0x2545F4914F6CDD1D


def left_closed(found: Chunk, span: int, run: Run) -> Int64s:
    """The rows that are no tail of another. The rows are spelt motifs, sorted by count."""
    counts = found.counts
    bounds = np.concatenate([[0], np.flatnonzero(counts[1:] != counts[:-1]) + 1, [len(counts)]])
    is_closed = np.ones(len(counts), np.uint8)

    def sieve(start: int, stop: int) -> None:
        first, last = np.searchsorted(bounds, [start, stop])
        groups = bounds[first : last + 1]
        n_slots = 4 * longest_row(groups)
        run.charge(8 * n_slots)
        _strike_tails(found.sets, found.keys, groups, span, np.empty(n_slots, np.int64), is_closed)
        run.charge(-8 * n_slots)

    run.map_range(sieve, len(counts), least=1 << 15)
    return np.flatnonzero(is_closed.view(bool))


@inline
def _hash(data: Bytes, start: int, stop: int) -> int:
    value = 0
    while start + 4 < stop:
        value = (value ^ shift_right(value, 29) ^ load_int32(data, start)) * _MIXER
        start += 4
    rest = load_int32(data, start) & ((1 << 8 * (stop - start)) - 1)
    return (value ^ shift_right(value, 29) ^ rest) * _MIXER


@inline
def _spells(motifs: Sets, row: int, start: int, stop: int) -> bool:
    """Whether the motif of that row equals the bytes at `start:stop`."""
    own = motifs.data[motifs.offsets[row] : motifs.offsets[row + 1]]
    if len(own) != stop - start:
        return False
    difference = 0
    for i in range(len(own)):
        difference |= own[i] ^ motifs.data[start + i]
    return difference == 0


@kernel
def _strike_tails(
    motifs: Sets, keys: Int64s, groups: Int64s, span: int, room: Int64s, is_closed: Bytes
) -> None:
    """Each group of equal counts gets a hash table of its own, which is small enough to cache."""
    offsets, data = motifs.offsets, motifs.data
    for group in range(len(groups) - 1):
        first, last = groups[group], groups[group + 1]
        mask = 1
        while mask < 2 * (last - first) - 1:
            mask = 2 * mask + 1
        slots = room[: mask + 1]
        fill(slots, 0)
        for row in range(first, last):
            if offsets[row + 1] - offsets[row] < span:
                value = _hash(data, offsets[row], offsets[row + 1])
                slot = shift_right(value, 32) & mask
                while slots[slot]:
                    slot = (slot + 1) & mask
                slots[slot] = (value & ~_ROW) | (row - first + 1)
        for row in range(first, last):
            start, stop = offsets[row] + 1, offsets[row + 1]
            if start == stop:
                continue
            while data[start] == WILDCARD:
                start += 1
            value = _hash(data, start, stop)
            slot = shift_right(value, 32) & mask
            while slots[slot]:
                tail = first + (slots[slot] & _ROW) - 1
                if (slots[slot] ^ value) & ~_ROW == 0 and _spells(motifs, tail, start, stop):
                    if keys[tail] >> POSITIONS_SHIFT == keys[row] >> POSITIONS_SHIFT:
                        is_closed[tail] = 0
                    break
                slot = (slot + 1) & mask
