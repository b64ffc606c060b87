"""Keys of itemsets.

The key of a set is the sum of its items' random keys, so adding or removing items needs no look at
the others. Results never rest on luck: a user of keys either confirms each match, or looks up only
sets that are in an `index`, which is checked to tell all of those apart.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.bits import GOLDEN, shift_right
from fcamine.engine.jit import inline, kernel
from fcamine.engine.sets import Sets, item_at
from fcamine.engine.structs import Int64s

_BAND = 2048


def item_keys(n_items: int, seed: int = 0) -> Int64s:
    """The stream of SplitMix64, which no version of NumPy can change."""
    keys = np.empty(n_items, np.int64)
    _split_mix((seed << 32) + 1, keys)
    return keys


@kernel
def _split_mix(first: int, keys: Int64s) -> None:
    i = 0
    while i < len(keys):
        key = (first + i) * GOLDEN
        key = (key ^ shift_right(key, 30)) * (0xBF58476D1CE4E5B9 - 2**64)
        key = (key ^ shift_right(key, 27)) * (0x94D049BB133111EB - 2**64)
        keys[i] = key ^ shift_right(key, 31)
        i += 1


@inline
def key_of(sets: Sets, row: int, of_items: Int64s) -> int:
    key, position, end = 0, sets.offsets[row], sets.offsets[row + 1]
    while position < end:
        key += of_items[item_at(sets, position)]
        position += 1
    return key


def keys_of(sets: Sets, of_items: Int64s) -> Int64s:
    keys = np.empty(len(sets), np.int64)
    sum_keys(sets, of_items, keys, 0, len(keys))
    return keys


def sum_keys(sets: Sets, of_items: Int64s, keys: Int64s, start: int, stop: int) -> None:
    sums = np.empty(len(of_items) + _BAND, np.int64)
    _sum_in_bands(sets, of_items, keys, start, stop, sums)


@kernel
def _sum_in_bands(
    sets: Sets, of_items: Int64s, keys: Int64s, start: int, stop: int, sums: Int64s
) -> None:
    """Keys as differences of running sums, which needs no loop over each short set."""
    offsets = sets.offsets
    while start < stop:
        first, sums[0], key = offsets[start], 0, 0
        for i in range(min(len(sums) - 1, offsets[stop] - first)):
            key += of_items[item_at(sets, first + i)]
            sums[i + 1] = key
        while start < stop and offsets[start + 1] - first < len(sums):
            keys[start] = sums[offsets[start + 1] - first] - sums[offsets[start] - first]
            start += 1
