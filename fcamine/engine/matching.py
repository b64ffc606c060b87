"""Which rows hold given itemsets, by bit columns over one band of rows at a time."""

from __future__ import annotations

import numpy as np

from fcamine.engine.arrays import offsets_of
from fcamine.engine.bits import fill, lowest_bit, popcount
from fcamine.engine.columns import intersect
from fcamine.engine.database import Database
from fcamine.engine.jit import kernel
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets, item_at
from fcamine.engine.structs import Int32s, Int64s

BAND_WORDS = 64


def count_each(rows: Database, kept: Int64s, sets: Sets, run: Run) -> Int64s:
    """The weighted count of each set, whose item `i` is the item `kept[i]` of the rows."""
    counts = np.zeros(len(sets), np.int64)
    _scan(rows, kept, sets, counts, np.empty(0, np.int32), run)
    return counts


def holders(rows: Database, kept: Int64s, sets: Sets, run: Run) -> tuple[Int64s, Int32s]:
    """`starts` and `found`: the rows `found[starts[s]:starts[s + 1]]` hold set s, at any weight."""
    rows = rows._replace(weights=np.ones_like(rows.weights))
    starts = offsets_of(count_each(rows, kept, sets, run))
    run.charge(4 * int(starts[-1]))
    found = np.empty(starts[-1], np.int32)
    _scan(rows, kept, sets, starts[:-1].copy(), found, run)
    return starts, found


def _scan(rows: Database, kept: Int64s, sets: Sets, sums: Int64s, found: Int32s, run: Run) -> None:
    numbers = np.full(len(rows.counts), len(kept), np.int64)  # other items share a spare column
    numbers[kept] = np.arange(len(kept))
    matrix = np.empty((len(kept) + 2) * BAND_WORDS, np.int64)
    live = np.flatnonzero(rows.weights)
    for first in range(0, len(live), 64 * BAND_WORDS):
        band = live[first : first + 64 * BAND_WORDS]
        _pack(rows.offsets, rows.items, band, numbers, matrix)
        weights = rows.weights[band]
        weights = weights if (weights != 1).any() else weights[:0]

        def match(start: int, stop: int, band: Int64s = band, weights: Int64s = weights) -> None:
            both = np.empty(BAND_WORDS, np.int64)
            _match(matrix, band, weights, sets, start, sums[start:stop], found, both)
            run.charge(0)

        run.map_range(match, len(sets), 4096, 8192)


@kernel
def _pack(offsets: Int64s, items: Int32s, band: Int64s, numbers: Int64s, matrix: Int64s) -> None:
    """The last column gets all the rows of the band."""
    fill(matrix, 0)
    for i in range(len(band)):
        matrix[len(matrix) - BAND_WORDS + (i >> 6)] |= 1 << (i & 63)
        for position in range(offsets[band[i]], offsets[band[i] + 1]):
            matrix[numbers[items[position]] * BAND_WORDS + (i >> 6)] |= 1 << (i & 63)


@kernel
def _match(
    matrix: Int64s,
    band: Int64s,
    weights: Int64s,
    sets: Sets,
    first: int,
    sums: Int64s,
    found: Int32s,
    both: Int64s,
) -> None:
    """Add to each set's sum. Where rows are to be `found`, the sum is their next place there."""
    everything = matrix[len(matrix) - BAND_WORDS :]
    for i in range(len(sums)):
        intersect(everything, everything, both)
        for position in range(sets.offsets[first + i], sets.offsets[first + i + 1]):
            intersect(both, matrix[item_at(sets, position) * BAND_WORDS :], both)
        total = sums[i]
        for word in range(BAND_WORDS):
            bits = both[word]
            if len(found) or len(weights):
                while bits:
                    row = 64 * word + lowest_bit(bits)
                    if len(found):
                        found[total] = band[row]
                    total += weights[row] if len(weights) else 1
                    bits &= bits - 1
            else:
                total += popcount(bits)
        sums[i] = total
