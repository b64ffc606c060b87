"""Keys of itemsets, and the hash index that finds a row by its key.

The key of a set is the sum of its items' random keys, so adding or removing items needs no look at
the others. Results never rest on luck: a user of the index either confirms each match, or looks up
only sets that are in it and has `index_sets` check that it tells all of those apart.
"""

from __future__ import annotations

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
_AHEAD = 24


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
        run.map_range(lambda a, b, k=of_items: _sum_keys(sets, k, keys, a, b), len(sets))
        slots, n_repeats = _build(keys, keys[:0], run)
        if not n_repeats:
            break
        run.charge(-slots.nbytes)
    return SetIndex(of_items, keys, slots)


def group_keys(keys: Int64s, run: Run) -> Int64s:
    """For each row, one row that stands for all with its key (and, rarely, for a few others)."""
    run.charge(keys.nbytes)
    leaders = np.empty_like(keys)
    run.charge(-_build(keys, leaders, run)[0].nbytes)
    return leaders


def find_rows(index: SetIndex, keys: Int64s, run: Run) -> None:
    """Replace each key by the row that has it."""
    run.map_range(lambda start, stop: find_all(index.slots, keys[start:stop]), len(keys))


def _build(keys: Int64s, leaders: Int64s, run: Run) -> tuple[Int64s, int]:
    if len(keys) >= 2**32 - 1:
        raise run.too_large()
    n_slots = (len(keys) * 2 // 9 + 1) * _BUCKET
    run.charge(8 * n_slots)
    slots = aligned(np.zeros(n_slots + _BUCKET, np.int64))[:n_slots]
    repeats = run.map_range(lambda a, b: _insert(slots, keys, leaders, a, b), len(keys))
    return slots, sum(repeats)


@inline
def key_of(sets: Sets, row: int, of_items: Int64s) -> int:
    key, position, end = 0, sets.offsets[row], sets.offsets[row + 1]
    while position < end:
        key += of_items[item_at(sets, position)]
        position += 1
    return key


@kernel
def _sum_keys(sets: Sets, of_items: Int64s, keys: Int64s, start: int, stop: int) -> None:
    for row in range(start, stop):
        keys[row] = key_of(sets, row, of_items)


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


@kernel
def find_all(slots: Int64s, keys: Int64s) -> None:
    for i in range(len(keys)):
        if i + _AHEAD < len(keys):
            prefetch(slots, _home(slots, keys[i + _AHEAD]))
        keys[i] = find(slots, keys[i])


@kernel
def _insert(slots: Int64s, keys: Int64s, leaders: Int64s, start: int, stop: int) -> int:
    """Insert rows, safely beside other threads. Returns how many met a match instead."""
    n_repeats = 0
    for row in range(start, stop):
        if row + _AHEAD < stop:
            prefetch(slots, _home(slots, keys[row + _AHEAD]))
        key, leader = keys[row], row
        bucket = _home(slots, key)
        while True:
            matches, empty = _scan(slots, bucket, key)
            if matches:
                leader = (slots[bucket + lowest_bit(matches)] & _LOW) - 1
                break
            if not empty:
                bucket = bucket + _BUCKET if bucket + _BUCKET < len(slots) else 0
            elif claim(slots, bucket + lowest_bit(empty), (key & _LOW) << 32 | row + 1):
                break
        n_repeats += leader != row
        if len(leaders):
            leaders[row] = leader
    return n_repeats
