"""A hash table from keys to rows, with a cache line for each bucket."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from fcamine.engine.bits import (
    LANES,
    broadcast_lanes,
    claim_pair,
    equal,
    load_lanes,
    lowest_bit,
    prefetch,
    shift_right,
    sign_bits,
)
from fcamine.engine.jit import inline, kernel
from fcamine.engine.run import LIGHT, Run
from fcamine.engine.structs import Int32s, Int64s, aligned, blank

LINE = 2 * LANES
"""The lanes of a bucket. A slot takes two: a row plus one, and the low half of its key made odd."""
AHEAD = 64
"""How many look-ups earlier a bucket is fetched."""
_PER_BUCKET = 4.5

Repeats = tuple[Int64s, Int64s]


def hash_rows(keys: Int64s, rows: Int64s, run: Run) -> Int32s | None:
    """The table from each key to its row, or None if it cannot tell all keys apart."""
    table, (repeated, _) = _fill(keys, lambda start, stop: rows[start:stop].copy(), run)
    if len(repeated):
        run.charge(-table.nbytes)
        return None
    return table


def repeated_keys(keys: Int64s, run: Run) -> Repeats:
    """Of the rows with one key (and, rarely, a few others), all but one, and for each that one."""
    check_rows(len(keys), run)
    table, repeats = _fill(keys, np.arange, run)
    run.charge(-table.nbytes)
    return repeats


def _fill(keys: Int64s, rows_at: Callable[[int, int], Int64s], run: Run) -> tuple[Int32s, Repeats]:
    table = empty_buckets(len(keys) / _PER_BUCKET, run)

    def insert(start: int, stop: int) -> Repeats:
        rows, leaders = rows_at(start, stop), np.empty(stop - start, np.int64)
        n_repeats = _insert_all(table, keys[start:stop], rows, leaders)
        run.charge(16 * n_repeats)
        return rows[:n_repeats].copy(), leaders[:n_repeats].copy()

    rows, leaders = zip(*run.map_range(insert, len(keys), LIGHT // 2, 2 * LIGHT), strict=True)
    return table, (np.concatenate(rows), np.concatenate(leaders))


def check_rows(n_rows: int, run: Run) -> None:
    if n_rows >= 2**31:
        raise run.too_large()


def empty_buckets(n_buckets: float, run: Run) -> Int32s:
    size = int(n_buckets + 1) * LINE
    run.charge(4 * size)
    table: Int32s = aligned(blank(size + LINE, np.int32))[:size]
    # Threads that wrote at random would wait for each other's first touch of each page.
    run.map_evenly(lambda start, stop: table[start:stop].fill(0), size, size // 2)
    return table


@inline
def home(table: Int32s, key: int) -> int:
    """Where the key's bucket starts."""
    return shift_right(shift_right(key, 32) * (len(table) >> 4), 32) * LINE


@inline
def fetch(table: Int32s, key: int) -> None:
    """Start loading the key's bucket."""
    prefetch(table, home(table, key))


@inline
def lanes_with(table: Int32s, bucket: int, value: int) -> int:
    """A mask of the bucket's lanes that hold the low half of this value."""
    wanted = broadcast_lanes(value)
    first, second = load_lanes(table, bucket), load_lanes(table, bucket + LANES)
    return sign_bits(equal(first, wanted)) | sign_bits(equal(second, wanted)) << LANES


@inline
def _following(table: Int32s, bucket: int) -> int:
    return bucket + LINE if bucket + LINE < len(table) else 0


@inline
def row_of(table: Int32s, key: int) -> int:
    """The row that has this key, or -1."""
    bucket = home(table, key)
    while True:
        tags = lanes_with(table, bucket, key | 1) & 0xAAAA
        if tags:
            return table[bucket + lowest_bit(tags) - 1] - 1
        if table[bucket + LINE - 1] == 0:
            return -1
        bucket = _following(table, bucket)


@kernel
def _insert_all(table: Int32s, keys: Int64s, rows: Int64s, leaders: Int64s) -> int:
    """Rows whose key is already there move to the front. Returns how many. Safe beside threads."""
    n_repeats = 0
    for i in range(len(keys)):
        fetch(table, keys[min(i + AHEAD, len(keys) - 1)])
        leader = _insert(table, keys[i], rows[i])
        if leader != rows[i]:
            rows[n_repeats], leaders[n_repeats] = rows[i], leader
            n_repeats += 1
    return n_repeats


@inline
def _insert(table: Int32s, key: int, row: int) -> int:
    """Slots fill in order, so the search for a match ends where the claim of a slot begins."""
    bucket = home(table, key)
    while True:
        empty = lanes_with(table, bucket, 0) & 0xAAAA
        tags = lanes_with(table, bucket, key | 1) & 0xAAAA
        if tags:
            return table[bucket + lowest_bit(tags) - 1] - 1
        if not empty:
            bucket = _following(table, bucket)
        elif claim_pair(table, bucket + lowest_bit(empty) - 1, (key | 1) << 32 | row + 1):
            return row
