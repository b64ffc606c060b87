"""From the chunks of a walk to one list by descending count, in a single stable pass."""

from __future__ import annotations

import functools
import itertools
from collections import deque

import numpy as np

from fcamine.engine.bits import prefetch
from fcamine.engine.jit import kernel
from fcamine.engine.run import Run, even_cuts
from fcamine.engine.sets import Sets, blank_sets, copy_bytes
from fcamine.engine.structs import Int32s, Int64s, Struct, Table, blank, table
from fcamine.engine.walk.walker import Chunk

_ROWS_PER_THREAD = 1 << 16
_AHEAD = 24


class Bucket(Struct):
    """Where the next row of one count goes, and where that count's items end."""

    row: int
    position: int
    end: int


def sort_by_count(chunks: list[Chunk], run: Run) -> Chunk:
    """A counting sort, which empties the list. Each thread has its own place in each bucket."""
    width, has_keys = chunks[0].sets.width, any(len(chunk.keys) for chunk in chunks)
    has_leads = any(len(chunk.leads) for chunk in chunks)
    n_rows = sum(len(chunk.counts) for chunk in chunks)
    n_groups = min(run.n_jobs, n_rows // _ROWS_PER_THREAD) if n_rows > 2 * _ROWS_PER_THREAD else 1
    values, top, chunks[:] = _buckets([c for c in chunks if len(c.counts)], n_rows, n_groups, run)
    groups = _share_out(chunks, n_rows, n_groups)
    buckets = table(Bucket, (n_groups, len(values)), np.zeros)

    def measure(group: int) -> None:
        for chunk in groups[group]:
            _measure(chunk.sets.offsets, chunk.counts, top, buckets[group])

    run.each(measure, range(n_groups))
    starts = np.empty(len(values) + 1, np.int64)
    n_positions = _lay_out(buckets, starts)
    sets, keys = blank_sets(blank(n_rows + 1), n_positions, width), blank(n_rows * has_keys)
    sets.offsets[-1], leads = n_positions, blank(n_rows * has_leads, np.int32)

    def scatter(group: int) -> None:
        while groups[group]:  # a walker's buffer is freed as soon as it is read
            _scatter(*groups[group].popleft(), top, buckets[group], sets, keys, leads)
            run.charge(0)

    chunks.clear()
    run.each(scatter, range(n_groups))
    counts = blank(n_rows)
    run.map_evenly(functools.partial(_write_counts, values, starts, counts), n_rows, n_rows)
    return Chunk(sets, counts, keys, leads)


def _share_out(chunks: list[Chunk], n_rows: int, n_groups: int) -> list[deque[Chunk]]:
    """The chunks in groups of equally many rows. A chunk may be cut between groups."""
    groups: list[deque[Chunk]] = [deque() for _ in range(n_groups)]
    ends, group, n_shared = even_cuts(n_rows, n_groups)[1:], 0, 0
    for chunk in chunks:
        while (room := ends[group] - n_shared) < len(chunk.counts):
            groups[group].append(chunk.rows(0, room))
            chunk, group, n_shared = chunk.rows(room, len(chunk.counts)), group + 1, ends[group]
        groups[group].append(chunk)
        n_shared += len(chunk.counts)
    return groups


def _buckets(
    chunks: list[Chunk], n_rows: int, n_groups: int, run: Run
) -> tuple[Int64s, int, list[Chunk]]:
    """The count of each bucket, and `top` and chunks such that a row goes to `top - counts[row]`.

    Where the counts lie far apart, those chunks hold their ranks instead.
    """

    def extremes(start: int, stop: int) -> list[int]:
        return [extreme for chunk in chunks[start:stop] for extreme in _extremes(chunk.counts)]

    seen = list(itertools.chain(*run.map_evenly(extremes, len(chunks), n_rows)))
    low, high = min(seen, default=0), max(seen, default=0)
    if (high - low) * n_groups < 4096 + min(4 * n_rows, n_rows // 2 + (1 << 20)):
        return np.arange(high, low - 1, -1), high, chunks
    values = np.unique(np.concatenate(run.each(lambda c: np.unique(c.counts), chunks)))
    ranked = run.each(lambda c: c._replace(counts=np.searchsorted(values, c.counts)), chunks)
    return values[::-1].copy(), len(values) - 1, ranked


@kernel
def _extremes(counts: Int64s) -> tuple[int, int]:
    low = high = counts[0]
    for row in range(len(counts)):
        low, high = min(low, counts[row]), max(high, counts[row])
    return low, high


@kernel
def _measure(offsets: Int64s, counts: Int64s, top: int, buckets: Table[Bucket]) -> None:
    for row in range(len(counts)):
        bucket = buckets[top - counts[row]]
        bucket.row += 1
        bucket.position += offsets[row + 1] - offsets[row]


@kernel
def _lay_out(buckets: Table[Bucket], starts: Int64s) -> int:
    """Turn sizes into places, and note each count's first row. Returns the number of positions."""
    n_counts, row, position = len(starts) - 1, 0, 0
    for rank in range(n_counts):
        starts[rank], i = row, rank
        while i < len(buckets):
            bucket = buckets[i]
            row, bucket.row = row + bucket.row, row
            position, bucket.position = position + bucket.position, position
            bucket.end, i = position, i + n_counts
    starts[n_counts] = row
    return position


@kernel
def _write_counts(values: Int64s, starts: Int64s, counts: Int64s, start: int, stop: int) -> None:
    for rank in range(len(values)):
        for row in range(max(starts[rank], start), min(starts[rank + 1], stop)):
            counts[row] = values[rank]


@kernel
def _scatter(
    source: Sets,
    counts: Int64s,
    keys: Int64s,
    leads: Int32s,
    top: int,
    buckets: Table[Bucket],
    target: Sets,
    target_keys: Int64s,
    target_leads: Int32s,
) -> None:
    width, offsets, data = source.width, source.offsets, source.data
    new_offsets, new_data = target.offsets, target.data
    for row in range(len(counts)):
        if row + 2 * _AHEAD < len(counts):
            prefetch(buckets, top - counts[row + 2 * _AHEAD])
            soon = buckets[top - counts[row + _AHEAD]]
            prefetch(new_offsets, soon.row + 8)
            prefetch(new_data, soon.position * width + 96)
            if len(keys):
                prefetch(target_keys, soon.row + 8)
            if len(leads):
                prefetch(target_leads, soon.row + 8)
        bucket = buckets[top - counts[row]]
        place, position = bucket.row, bucket.position
        start, length = offsets[row], offsets[row + 1] - offsets[row]
        bucket.row, bucket.position = place + 1, position + length
        new_offsets[place] = position
        room = new_data[position * width : bucket.end * width]
        copy_bytes(data[start * width :], room, length * width)
        if len(keys):
            target_keys[place] = keys[row]
        if len(leads):
            target_leads[place] = leads[row]
