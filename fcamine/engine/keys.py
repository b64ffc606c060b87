"""Keys of itemsets, and the hash index that finds a row by its key.

The key of a set is the sum of its items' random keys, so adding or removing items needs no look at
the others. Results never rest on luck: a user of the index either confirms each match, or looks up
only sets that are in it and has `index_sets` check that it tells all of those apart.
"""

from __future__ import annotations

import functools
import itertools
from typing import NamedTuple

import numpy as np

from fcamine.engine.bits import (
    BLOCK,
    broadcast,
    claim,
    equal,
    load,
    lowest_bit,
    prefetch,
    shift_right,
    sign_bits,
)
from fcamine.engine.jit import inline, kernel
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets, item_at
from fcamine.engine.structs import Int64s, aligned

_BUCKET = 8
"""Slots in a cache line. A slot holds the low half of a key, and then a row number plus one."""
_LOW = 0xFFFFFFFF
AHEAD = 32
"""How many look-ups earlier a bucket is fetched."""


class SetIndex(NamedTuple):
    item_keys: Int64s
    keys: Int64s
    slots: Int64s


def item_keys(n_items: int, seed: int = 0) -> Int64s:
    """The stream of SplitMix64, which no version of NumPy can change."""
    keys = (np.arange(n_items, dtype=np.uint64) + np.uint64((seed << 32) + 1)) * 0x9E3779B97F4A7C15
    keys = (keys ^ (keys >> 30)) * 0xBF58476D1CE4E5B9
    keys = (keys ^ (keys >> 27)) * 0x94D049BB133111EB
    return (keys ^ (keys >> 31)).view(np.int64)


def index_sets(sets: Sets, n_items: int, run: Run) -> SetIndex:
    """Index distinct sets, under the first seed whose keys it can all tell apart."""
    run.charge(8 * len(sets))
    keys = np.empty(len(sets), np.int64)
    for seed in itertools.count():
        of_items = item_keys(n_items, seed)
        slots = _blank_slots(len(keys), run)
        insert = functools.partial(_insert_sets, slots, sets, of_items, keys)
        if all(run.map_range(insert, len(keys))):
            break
        run.charge(-slots.nbytes)
    return SetIndex(of_items, keys, slots)


def group_keys(keys: Int64s, run: Run) -> Int64s:
    """For each row, one row that stands for all with its key (and, rarely, for a few others)."""
    run.charge(keys.nbytes)
    leaders, slots = np.empty_like(keys), _blank_slots(len(keys), run)
    run.map_range(functools.partial(_insert_keys, slots, keys, leaders), len(keys))
    run.charge(-slots.nbytes)
    return leaders


def find_rows(index: SetIndex, keys: Int64s, run: Run) -> None:
    """Replace each key by the row that has it."""
    run.map_range(lambda start, stop: find_all(index.slots, keys[start:stop]), len(keys))


def _blank_slots(n_rows: int, run: Run) -> Int64s:
    if n_rows >= 2**31:
        raise run.too_large()
    n_slots = (n_rows * 2 // 9 + 1) * _BUCKET
    run.charge(8 * n_slots)
    return aligned(np.zeros(n_slots + _BUCKET, np.int64))[:n_slots]


@inline
def key_of(sets: Sets, row: int, of_items: Int64s) -> int:
    key, position, end = 0, sets.offsets[row], sets.offsets[row + 1]
    while position < end:
        key += of_items[item_at(sets, position)]
        position += 1
    return key


@inline
def _home(slots: Int64s, key: int) -> int:
    return shift_right(shift_right(key, 32) * (len(slots) >> 3), 32) * _BUCKET


@inline
def _scan(slots: Int64s, bucket: int, key: int) -> tuple[int, int]:
    """Two masks of the bucket's slots: those that match the key, and those that are empty."""
    matches = empty = 0
    for part in range(_BUCKET // BLOCK):
        block = load(slots, bucket + part * BLOCK)
        matches |= sign_bits(equal(block >> broadcast(32), broadcast(key & _LOW))) << part * BLOCK
        empty |= sign_bits(equal(block, broadcast(0))) << part * BLOCK
    return matches & ~empty, empty


@inline
def find(slots: Int64s, key: int) -> int:
    """The row that has this key, or -1."""
    bucket = _home(slots, key)
    while True:
        matches, empty = _scan(slots, bucket, key)
        if matches:
            return (slots[bucket + lowest_bit(matches)] & _LOW) - 1
        if empty:
            return -1
        bucket = bucket + _BUCKET if bucket + _BUCKET < len(slots) else 0


@inline
def fetch(slots: Int64s, key: int) -> None:
    """Start loading the bucket of a key that will soon be looked up."""
    prefetch(slots, _home(slots, key))


@kernel
def find_all(slots: Int64s, keys: Int64s) -> None:
    for i in range(len(keys)):
        fetch(slots, keys[min(i + AHEAD, len(keys) - 1)])
        keys[i] = find(slots, keys[i])


@inline
def _insert(slots: Int64s, key: int, row: int) -> int:
    """Insert a row, safely beside other threads. Returns it, or the row that matches instead."""
    bucket = _home(slots, key)
    while True:
        matches, empty = _scan(slots, bucket, key)
        if matches:
            return (slots[bucket + lowest_bit(matches)] & _LOW) - 1
        if not empty:
            bucket = bucket + _BUCKET if bucket + _BUCKET < len(slots) else 0
        elif claim(slots, bucket + lowest_bit(empty), (key & _LOW) << 32 | row + 1):
            return row


@kernel
def _insert_keys(slots: Int64s, keys: Int64s, leaders: Int64s, start: int, stop: int) -> None:
    for row in range(start, stop):
        fetch(slots, keys[min(row + AHEAD, stop - 1)])
        leaders[row] = _insert(slots, keys[row], row)


@kernel
def _insert_sets(
    slots: Int64s, sets: Sets, of_items: Int64s, keys: Int64s, start: int, stop: int
) -> bool:
    """Compute the keys and insert them. False if the index cannot tell two of them apart."""
    for row in range(start - AHEAD, stop):
        if row + AHEAD < stop:
            keys[row + AHEAD] = key_of(sets, row + AHEAD, of_items)
            fetch(slots, keys[row + AHEAD])
        if row >= start and _insert(slots, keys[row], row) != row:
            return False
    return True
