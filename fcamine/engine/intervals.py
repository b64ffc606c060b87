"""From Eclat's intervals to the frequent itemsets in them.

A row of a chunk stands for its first `keys[row]` items with any choice of its other items. The size
of the result is known before any of it is written, so a hopeless one is refused at once.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from fcamine.engine.arrays import longest_row
from fcamine.engine.jit import kernel
from fcamine.engine.run import LIGHT, Run
from fcamine.engine.sets import (
    Itemsets,
    Sets,
    blank_sets,
    copy_blocks,
    copy_bytes,
    item_at,
    put_item,
)
from fcamine.engine.structs import Int64s, Struct, blank
from fcamine.engine.walk.tree import FREQUENT
from fcamine.engine.walk.walker import Chunk, Query

_SLICE = 1 << 20
N_RANGES = 4096
"""The intervals are shared out in up to so many ranges."""
_COUNTLESS = 2**80


class _Expansion(Struct):
    intervals: Sets
    counts: Int64s
    n_fixed: Int64s
    row: int
    stop: int
    min_length: int
    max_length: int
    current: Sets
    length: int
    """The items of `current`, or -1 before an interval's first set."""
    sources: Int64s
    """For each length, the position in the interval that the next item is taken from."""
    found: Sets
    found_counts: Int64s
    n_found: int
    end: int


def _shapes(chunk: Chunk) -> tuple[Int64s, int]:
    """A number for each interval, `n_fixed * base + longest`, and that base."""
    lengths = np.diff(chunk.sets.offsets)
    base = int(lengths.max(initial=0)) + 1
    return chunk.keys * base + lengths, base


def _by_length(shape: int, base: int, query: Query) -> Iterator[tuple[int, int]]:
    """Each length that the query allows, with the number of an interval's sets that have it."""
    n_fixed, longest = divmod(shape, base)
    shortest = max(n_fixed, query.min_length)
    n_sets = math.comb(longest - n_fixed, shortest - n_fixed)
    for length in range(shortest, min(longest, query.max_length) + 1):
        yield length, n_sets
        n_sets = n_sets * (longest - length) // (length + 1 - n_fixed)


def sizes(chunk: Chunk, query: Query) -> tuple[np.ndarray, np.ndarray]:
    """The sets and the items in each interval, as floats, which are exact below 2**53."""
    shapes, base = _shapes(chunk)
    if base < 1024:
        present = np.arange(base * base)
        needed = np.flatnonzero(np.bincount(shapes))
    else:
        present, shapes = np.unique(shapes, return_inverse=True)
        needed = np.arange(len(present))
    n_sets, n_items = np.zeros((2, len(present)))
    for i in needed:
        for length, n in _by_length(int(present[i]), base, query):
            n_sets[i] += min(n, _COUNTLESS)
            n_items[i] += min(n, _COUNTLESS) * length
            if n >= _COUNTLESS:
                break
    return n_sets[shapes], n_items[shapes]


def count_by_length(chunk: Chunk, query: Query) -> Counter[int]:
    """How many itemsets of each length a chunk of any miner stands for."""
    if query.miner != FREQUENT:
        return Counter(dict(enumerate(np.bincount(np.diff(chunk.sets.offsets)).tolist())))
    shapes, base = _shapes(chunk)
    tally: Counter[int] = Counter()
    for shape, n_intervals in np.column_stack(np.unique(shapes, return_counts=True)).tolist():
        tally.update({size: n * n_intervals for size, n in _by_length(shape, base, query)})
    return tally


def expand(chunk: Chunk, query: Query, run: Run) -> Itemsets:
    """All sets of the intervals, in their order."""
    step = 1 + len(chunk.counts) // N_RANGES
    cuts = np.append(np.arange(0, len(chunk.counts), step), len(chunk.counts))

    def measure(start: int, stop: int) -> np.ndarray:
        first, last = cuts[start], cuts[stop]
        part = Chunk(*chunk.itemsets.rows(first, last), chunk.keys[first:last])
        firsts = cuts[start:stop] - first
        return np.array([np.add.reduceat(each, firsts) for each in sizes(part, query)])

    measures = run.map_evenly(measure, len(cuts) - 1, len(chunk.counts))
    n_sets, n_items = np.hstack([np.zeros((2, 1)), *measures]).cumsum(axis=1)
    run.charge(int(24 * n_sets[-1] + chunk.sets.width * n_items[-1]))
    result = _room(int(n_sets[-1]), int(n_items[-1]), chunk.sets.width)
    result.sets.offsets[-1] = n_items[-1]

    def write(start: int, stop: int) -> None:
        first, last = np.searchsorted(n_sets, [start, stop])
        state = _start(chunk, query, cuts[first], cuts[last])
        state.n_found, state.end = int(n_sets[first]), int(n_items[first])
        data = result.sets.data[: int(n_items[last]) * chunk.sets.width]
        state.found = Sets(offsets=result.sets.offsets, data=data, width=chunk.sets.width)
        state.found_counts = result.counts
        while not _expand(state, state.n_found + _SLICE):
            run.charge(0)

    run.map_range(write, len(result.counts), LIGHT)
    return result


def expand_in_batches(chunk: Chunk, query: Query, n_rows: int) -> Iterator[Itemsets]:
    longest = min(longest_row(chunk.sets.offsets), query.max_length)
    n_rows = int(min(n_rows, sizes(chunk, query)[0].sum(), max(1, 32 * n_rows // max(longest, 1))))
    state, is_done = _start(chunk, query, 0, len(chunk.counts)), n_rows == 0
    while not is_done:
        state.found, state.found_counts = _room(n_rows, n_rows * longest, chunk.sets.width)
        state.n_found = state.end = 0
        is_done = _expand(state, n_rows)
        state.found.offsets[state.n_found] = state.end
        yield Itemsets(state.found, state.found_counts).rows(0, state.n_found)


def _room(n_rows: int, n_positions: int, width: int) -> Itemsets:
    sets = blank_sets(blank(n_rows + 1), n_positions, width)
    return Itemsets(sets, blank(n_rows))


def _start(chunk: Chunk, query: Query, first: int, last: int) -> _Expansion:
    longest = longest_row(chunk.sets.offsets[first : last + 1])
    return _Expansion(
        intervals=chunk.sets,
        counts=chunk.counts,
        n_fixed=chunk.keys,
        row=first,
        stop=last,
        min_length=query.min_length,
        max_length=query.max_length,
        current=_room(0, longest + 1, chunk.sets.width).sets,
        length=-1,
        sources=np.empty(longest + 2, np.int64),
    )


@kernel
def _expand(state: _Expansion, limit: int) -> bool:
    """Write sets, depth first, until there are `limit` of them. Returns whether all are written."""
    intervals, current, sources, found = state.intervals, state.current, state.sources, state.found
    width, length, n_found, end = intervals.width, state.length, state.n_found, state.end
    while state.row < state.stop and n_found < limit:
        fixed, stop = state.n_fixed[state.row], intervals.offsets[state.row + 1]
        if length < 0:
            start = intervals.offsets[state.row]
            copy_blocks(intervals.data[start * width :], current.data, fixed * width)
            length = fixed
            sources[length] = start + fixed
        else:
            source = sources[length]
            put_item(current, length, item_at(intervals, source))
            sources[length] = sources[length + 1] = source + 1
            length += 1
        if state.min_length <= length <= state.max_length:
            found.offsets[n_found], state.found_counts[n_found] = end, state.counts[state.row]
            copy_bytes(current.data, found.data[end * width :], length * width)
            n_found, end = n_found + 1, end + length
        while length >= fixed and (
            length >= state.max_length or stop - sources[length] < max(state.min_length - length, 1)
        ):
            length -= 1
        if length < fixed:
            state.row, length = state.row + 1, -1
    state.length, state.n_found, state.end = length, n_found, end
    return state.row == state.stop
