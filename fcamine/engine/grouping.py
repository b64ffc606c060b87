"""Rows grouped by a number, and the sorting of short lists inside kernels."""

from __future__ import annotations

import functools

import numpy as np

from fcamine.engine.bits import (
    BLOCK,
    LANES,
    broadcast,
    broadcast_lanes,
    less,
    load,
    prefetch,
    store,
    total,
)
from fcamine.engine.jit import helper, inline, kernel
from fcamine.engine.run import LIGHT, Run
from fcamine.engine.structs import Int32s, Int64s, blank

_FEW = 400
_AHEAD = 16


def group_rows(groups: Int64s, n_groups: int, run: Run) -> tuple[Int64s, Int64s]:
    """`starts` and `rows` such that `rows[starts[g]:starts[g + 1]]` are, ascending, those of g."""
    run.charge(8 * (n_groups + len(groups)))
    starts, rows = blank(n_groups + 1, np.int64, np.zeros), blank(len(groups))
    starts[-1] = len(groups)
    run.map_evenly(functools.partial(_counting_sort, groups, starts, rows), n_groups, len(groups))
    return starts, rows


def group_of_each(starts: Int64s, run: Run) -> Int32s:
    """The group of each position, given where the groups start."""
    run.charge(4 * int(starts[-1]))
    groups = blank(starts[-1], np.int32)
    run.map_range(lambda start, stop: _number(starts, groups, start, stop), len(starts) - 1, LIGHT)
    return groups


@kernel
def _counting_sort(groups: Int64s, starts: Int64s, rows: Int64s, low: int, high: int) -> None:
    """Place the rows of the groups `low:high`. Each thread reads all rows, and picks its own."""
    end = 0
    for row in range(len(groups)):
        end += groups[row] < low
        if low <= groups[row] < high:
            starts[groups[row]] += 1
    for group in range(low, high):
        end += starts[group]
        starts[group] = end
    for back in range(1, len(groups) + 1):
        group = groups[len(groups) - back]
        if back + 2 * _AHEAD <= len(groups):
            prefetch(starts, groups[len(groups) - back - 2 * _AHEAD])
            prefetch(rows, starts[groups[len(groups) - back - _AHEAD]] - 1)
        if low <= group < high:
            starts[group] -= 1
            rows[starts[group]] = len(groups) - back


@kernel
def _number(starts: Int64s, groups: Int32s, start: int, stop: int) -> None:
    """A short group is written as whole blocks, and the next one writes over the excess."""
    for group in range(start, stop):
        position = starts[group]
        if position + 2 * LANES <= starts[stop]:
            store(groups, position, broadcast_lanes(group))
            store(groups, position + LANES, broadcast_lanes(group))
            position += 2 * LANES
        while position < starts[group + 1]:
            groups[position] = group
            position += 1


@inline
def sort_distinct(keys: Int64s, spare: Int64s) -> None:
    """Sort distinct keys. A short list goes by ranks, which need no branch on the values.

    `spare` has room for the keys and one more block.
    """
    if len(keys) > _FEW:
        sort_pairs(keys, keys)
        return
    store(spare, len(keys), broadcast(2**63 - 1))
    i = 0
    while i < len(keys):
        spare[i] = keys[i]
        i += 1
    i = 0
    while i < len(keys):
        key, n_smaller, j = spare[i], broadcast(0), 0
        while j < len(keys):
            n_smaller = n_smaller - less(load(spare, j), broadcast(key))
            j += BLOCK
        keys[total(n_smaller)] = key
        i += 1


@helper
def sort_pairs(keys: Int64s, values: Int64s) -> None:
    """Sort both by ascending key, with Shell's method."""
    gap = 1
    while 9 * gap < len(keys):
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(keys)):
            key, value = keys[i], values[i]
            j = i
            while j >= gap and keys[j - gap] > key:
                keys[j], values[j] = keys[j - gap], values[j - gap]
                j -= gap
            keys[j], values[j] = key, value
        gap //= 3
