"""The index that finds a set's row by its key.

Look-ups wait for memory, and a small index fits the caches better. So a slot is one 32-bit lane: a
row plus one in its low bits, and in the others a *tag* from the key. A few rows in a hundred find
their bucket full, or share their tag with another there. They are *spilled* to a table of
`hashing`. A key that is not in the index may lead to any row.
"""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np

from fcamine.engine.arrays import look_up
from fcamine.engine.bits import (
    LANES,
    broadcast_lanes,
    claim,
    equal,
    least,
    least_of_each,
    load_lanes,
    lower,
    lowest_bit,
    sign_bits,
    store,
)
from fcamine.engine.hashing import (
    AHEAD,
    check_rows,
    empty_buckets,
    fetch,
    hash_rows,
    home,
    lanes_with,
    row_of,
)
from fcamine.engine.jit import inline, kernel
from fcamine.engine.keys import item_keys, sum_keys
from fcamine.engine.run import LIGHT, Run
from fcamine.engine.sets import Sets
from fcamine.engine.structs import Int32s, Int64s, Struct, blank

MOST_TAG_BITS = 31
_PER_BUCKET = 12.5
OVERRUN = AHEAD + 64
"""How far `guess_block` and `settle` may read beyond the keys and rows that count."""


class Directory(Struct):
    slots: Int32s
    row_mask: int
    spill_table: Int32s

    @property
    def nbytes(self) -> int:
        return self.slots.nbytes + self.spill_table.nbytes


class SetIndex(NamedTuple):
    item_keys: Int64s
    keys: Int64s
    directory: Directory


def index_sets(sets: Sets, n_items: int, run: Run) -> SetIndex:
    """Index distinct sets, under the first seed whose keys it can all tell apart."""
    run.charge(8 * len(sets))
    keys, seed = blank(len(sets)), 0
    while True:
        of_items = item_keys(n_items, seed)
        run.map_range(functools.partial(sum_keys, sets, of_items, keys), len(keys))
        if index := index_keys(of_items, keys, run):
            return index
        seed += 1


def index_keys(of_items: Int64s, keys: Int64s, run: Run) -> SetIndex | None:
    """Index sets whose keys are known. None if it cannot tell them all apart."""
    check_rows(len(keys), run)
    row_bits = max(len(keys).bit_length(), 32 - MOST_TAG_BITS)
    slots = empty_buckets(len(keys) / _PER_BUCKET, run)
    directory = Directory(slots=slots, row_mask=(1 << row_bits) - 1)

    def enter(start: int, stop: int) -> Int64s:
        spilled = np.empty(2 * (stop - start), np.int64)
        return spilled[: _enter_all(directory, keys, start, stop, spilled)].copy()

    spilled = np.concatenate(run.map_range(enter, len(keys), LIGHT))
    table = hash_rows(look_up(keys, spilled, run), spilled, run)
    if table is None:
        run.charge(-slots.nbytes)
        return None
    directory.spill_table = table
    return SetIndex(of_items, keys, directory)


def find_rows(index: SetIndex, keys: Int64s, run: Run) -> None:
    """Replace each key by the row that has it."""
    run.map_range(lambda start, stop: find_all(index.directory, keys[start:stop]), len(keys), LIGHT)


@kernel
def find_all(directory: Directory, keys: Int64s) -> None:
    """Replace each key by what `find` gives."""
    for i in range(len(keys)):
        fetch(directory.slots, keys[min(i + AHEAD, len(keys) - 1)])
        keys[i] = find(directory, keys[i])


@inline
def find(directory: Directory, key: int) -> int:
    """The row that has this key. If there is none, this is -1 or any row."""
    match = least(_without_tag(directory, key))
    return match - 1 if 0 < match <= directory.row_mask else row_of(directory.spill_table, key)


@inline
def guess_block(directory: Directory, keys: Int64s, rows: Int32s) -> None:
    """Find the first `LANES` keys without a branch, but leave -1 for those that were spilled."""
    for i in range(LANES):
        fetch(directory.slots, keys[i + AHEAD])
    matches = least_of_each(
        _without_tag(directory, keys[0]),
        _without_tag(directory, keys[1]),
        _without_tag(directory, keys[2]),
        _without_tag(directory, keys[3]),
        _without_tag(directory, keys[4]),
        _without_tag(directory, keys[5]),
        _without_tag(directory, keys[6]),
        _without_tag(directory, keys[7]),
    )
    is_match = equal(matches & broadcast_lanes(~directory.row_mask), broadcast_lanes(0))
    store(rows, 0, (matches & is_match) - broadcast_lanes(1))


@inline
def settle(directory: Directory, keys: Int64s, rows: Int32s, n_keys: int, spare: Int64s) -> None:
    """Find the keys that `guess_block` left."""
    n_left = first = 0
    while first < n_keys:
        left = 0
        for block in range(64 // LANES):
            left |= sign_bits(load_lanes(rows, first + block * LANES)) << block * LANES
        while left:
            spare[n_left] = i = first + lowest_bit(left)
            fetch(directory.spill_table, keys[i])
            n_left, left = n_left + (i < n_keys), left & (left - 1)
        first += 64
    for j in range(n_left):
        rows[spare[j]] = row_of(directory.spill_table, keys[spare[j]])


@inline
def _without_tag(directory: Directory, key: int) -> Any:
    """A block whose least lane is the rest of the slot with the key's tag, or above the mask."""
    slots, bucket = directory.slots, home(directory.slots, key)
    tag = broadcast_lanes(key) & broadcast_lanes(~directory.row_mask)
    return lower(load_lanes(slots, bucket) ^ tag, load_lanes(slots, bucket + LANES) ^ tag)


@kernel
def _enter_all(directory: Directory, keys: Int64s, row: int, stop: int, spilled: Int64s) -> int:
    """Enter the rows `row:stop`, safely beside other threads. Returns how many are spilled.

    A slot whose row is spilled keeps its tag. Slots fill in order, so a claim fails if another
    thread has added to the bucket since it was read.
    """
    slots, mask, n_spilled = directory.slots, directory.row_mask, 0
    while row < stop:
        fetch(slots, keys[min(row + AHEAD, stop - 1)])
        bucket, tag = home(slots, keys[row]), keys[row] & ~mask
        empty, match = lanes_with(slots, bucket, 0), least(_without_tag(directory, tag))
        if empty and match > mask:
            if claim(slots, bucket + lowest_bit(empty), 0, tag | row + 1):
                row += 1
            continue
        rival = lanes_with(slots, bucket, tag | match) if 0 < match <= mask else 0
        if rival and claim(slots, bucket + lowest_bit(rival), tag | match, tag):
            spilled[n_spilled], n_spilled = match - 1, n_spilled + 1
        spilled[n_spilled], n_spilled, row = row, n_spilled + 1, row + 1
    return n_spilled
