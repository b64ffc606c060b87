"""Sorting what a walk found into classes of equal closure.

Rows with one key form a class. Its minimal members are the generators, and its largest member is
the closed set. Two rows count as subset and superset only if their items and counts say so, and
therefore a group that mixes two classes does no harm.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np

from fcamine.engine.arrays import join, offsets_of
from fcamine.engine.bits import (
    BLOCK,
    broadcast,
    equal,
    load,
    lowest_bit,
    popcount,
    shift_right,
    sign_bits,
)
from fcamine.engine.border import below_all_subsets
from fcamine.engine.grouping import group_rows, sort_pairs
from fcamine.engine.index import index_sets
from fcamine.engine.jit import inline, kernel
from fcamine.engine.keys import item_keys
from fcamine.engine.run import LIGHT, Run
from fcamine.engine.sets import Itemsets, Sets, item_at, take_itemsets
from fcamine.engine.slicing import WORK_BUDGET
from fcamine.engine.structs import Int64s, Struct, blank

LARGE_CLASS = 4096
"""Above this size, looking up a row's subsets is quicker than comparing it with its class."""

KEEP_ALL, KEEP_MINIMAL, KEEP_MAXIMAL = range(3)
_KEY_BITS = 57


class Classes(NamedTuple):
    """`rows[starts[c]:starts[c + 1]]` are the rows of class c."""

    starts: Int64s
    rows: Int64s


class _Sieve(Struct):
    sets: Sets
    counts: Int64s
    starts: Int64s
    rows: Int64s
    sizes: Int64s
    keep: int
    large: int
    item_keys: Int64s
    n_kept: int
    """The rows that stay move up, and so far end here."""

    # Items are numbered anew in each class, and the numbers never start again.
    numbers: Int64s
    n_numbers: int
    marks: Int64s

    # The class at hand
    members: Int64s
    signatures: Int64s
    ranks: Int64s
    order: Int64s
    kept_signatures: Int64s


def group(class_of: Int64s, n_classes: int, run: Run) -> Classes:
    return Classes(*group_rows(class_of, n_classes, run))


def with_leaders(rows: Int64s, leaders: Int64s, n_rows: int, run: Run) -> tuple[Int64s, Classes]:
    """The distinct leaders, all below `n_rows`, and their classes: each with the rows it leads.

    Most classes of a walk have one row, and this spends no time on those.
    """
    class_of, distinct = blank(len(rows)), blank(len(rows))
    bits, ranks = np.zeros((2, n_rows // 64 + 1), np.int64)
    distinct = distinct[: run.call(_rank, len(rows), leaders, class_of, distinct, bits, ranks)]
    led = group(class_of, len(distinct), run)
    whole = Classes(blank(len(distinct) + 1), blank(len(rows) + len(distinct)))
    whole.starts[0] = 0
    run.map_range(
        functools.partial(_add_leaders, rows, distinct, *led, *whole), len(distinct), LIGHT
    )
    return distinct, whole


def sieve(found: Itemsets, classes: Classes, n_items: int, keep: int, run: Run) -> Classes:
    """Keep all, the minimal or the maximal rows of each class. This uses up `classes`.

    All or the minimal ones come by length and then by key, whatever order they were found in.
    """
    starts, rows = classes
    sizes = run.apply(np.subtract, blank(len(starts) - 1), starts[1:], starts[:-1])
    largest = int(sizes.max(initial=0))
    if largest <= 1:
        return classes
    keys = item_keys(n_items)
    if keep == KEEP_MINIMAL and largest > LARGE_CLASS:
        crowded = np.flatnonzero(np.repeat(sizes > LARGE_CLASS, sizes))
        tested = take_itemsets(found, rows[crowded], run)
        index = index_sets(found.sets, n_items, run)
        rows[crowded[~below_all_subsets(found, index, tested, run)]] = -1
        run.charge(-tested.nbytes - index.keys.nbytes - index.directory.nbytes)

    def work(start: int, stop: int) -> Int64s:
        state = _Sieve(sets=found.sets, counts=found.counts, starts=starts, rows=rows, sizes=sizes)
        state.keep, state.large, state.item_keys = keep, LARGE_CLASS, keys
        state.numbers, state.marks = np.full((2, n_items), -1)
        lists = np.empty((5, largest + BLOCK), np.int64)
        state.members, state.signatures, state.ranks, state.order, state.kept_signatures = lists
        state.n_kept = first = starts[start]
        while start < stop:
            start = _sieve_classes(state, start, stop)
            run.charge(0)
        return rows[first : state.n_kept]

    kept = run.map_range(work, len(sizes), effort_before=starts.take)
    if sum(map(len, kept)) == len(rows):
        return classes
    return Classes(offsets_of(sizes), join(kept, run))


@kernel
def _rank(values: Int64s, places: Int64s, distinct: Int64s, bits: Int64s, ranks: Int64s) -> int:
    """List the distinct values, and give each its place among them. Returns how many."""
    for i in range(len(values)):
        bits[values[i] >> 6] |= 1 << (values[i] & 63)
    n_distinct = 0
    for word in range(len(bits)):
        ranks[word], left = n_distinct, bits[word]
        while left:
            distinct[n_distinct] = 64 * word + lowest_bit(left)
            n_distinct, left = n_distinct + 1, left & (left - 1)
    for i in range(len(values)):
        word, below = values[i] >> 6, (1 << (values[i] & 63)) - 1
        places[i] = ranks[word] + popcount(bits[word] & below)
    return n_distinct


@kernel
def _add_leaders(
    rows: Int64s,
    leaders: Int64s,
    starts: Int64s,
    places: Int64s,
    new_starts: Int64s,
    members: Int64s,
    start: int,
    stop: int,
) -> None:
    """Class c has the rows at `places[starts[c]:starts[c + 1]]`, and then its leader."""
    i = starts[start]
    for c in range(start, stop):
        while i < starts[c + 1]:
            members[i + c] = rows[places[i]]
            i += 1
        members[i + c], new_starts[c + 1] = leaders[c], i + c + 1


@kernel
def _sieve_classes(state: _Sieve, start: int, stop: int) -> int:
    """Returns the class to go on from. A row of -1 has already been dropped."""
    starts, work = state.starts, 0
    while start < stop and work < WORK_BUDGET:
        rows, size = state.rows[starts[start] : starts[start + 1]], state.sizes[start]
        if size == 1:
            state.rows[state.n_kept] = rows[0]
        elif size:
            first_number = state.n_numbers
            size = _sort_by_length(state, rows)
            is_large = state.keep == KEEP_MINIMAL and len(rows) > state.large
            keeps_all = state.keep == KEEP_ALL or is_large
            size = _keep_extremes(state, size, keeps_all, state.n_numbers - first_number <= 64)
        state.sizes[start] = size
        state.n_kept += size
        start, work = start + 1, work + 4 * len(rows)
    return start


@inline
def _sort_by_length(state: _Sieve, rows: Int64s) -> int:
    """List the members, in the order in which they can oust each other. Returns how many.

    A member's signature has a bit for each of its items, which is exact up to 64 items in a class.
    """
    sets, numbers, size = state.sets, state.numbers, 0
    first_number = n_numbers = state.n_numbers
    for i in range(len(rows)):
        if rows[i] < 0:
            continue
        position, end = sets.offsets[rows[i]], sets.offsets[rows[i] + 1]
        length, key, signature = end - position, 0, 0
        while position < end:
            item = item_at(sets, position)
            is_new = numbers[item] < first_number
            numbers[item] = number = n_numbers if is_new else numbers[item]
            key, signature = key + state.item_keys[item], signature | 1 << (number & 63)
            position, n_numbers = position + 1, n_numbers + is_new
        # No generator has 63 items, for all of its subsets would be generators too.
        rank = min(length, 63) << _KEY_BITS | shift_right(key, 64 - _KEY_BITS)
        if state.keep == KEEP_MAXIMAL:
            rank, signature = -length, ~signature
        state.members[size], state.signatures[size] = rows[i], signature
        state.ranks[size], state.order[size] = rank, size
        size += 1
    state.n_numbers = n_numbers
    sort_pairs(state.ranks[:size], state.order)
    return size


@inline
def _keep_extremes(state: _Sieve, size: int, keeps_all: bool, is_exact: bool) -> int:
    """Keep each member that no kept one ousts. Returns how many."""
    kept, signatures, ranks = state.rows[state.n_kept :], state.kept_signatures, state.ranks
    n_kept = n_rivals = 0
    for i in range(size):
        row, signature = state.members[state.order[i]], state.signatures[state.order[i]]
        is_longer = ranks[i] >> _KEY_BITS > ranks[max(i - 1, 0)] >> _KEY_BITS
        if (is_longer or state.keep == KEEP_MAXIMAL) and not keeps_all:
            n_rivals = n_kept
        j = _next_within(signatures[: n_rivals + BLOCK], 0, signature)
        while j < n_rivals:
            small, large = (row, kept[j]) if state.keep == KEEP_MAXIMAL else (kept[j], row)
            is_tie = state.counts[small] == state.counts[large]
            if is_tie and (is_exact or _holds(state, large, small)):
                break
            j = _next_within(signatures[: n_rivals + BLOCK], j + 1, signature)
        kept[n_kept], signatures[n_kept] = row, signature
        n_kept += j >= n_rivals
    return n_kept


@inline
def _next_within(signatures: Int64s, start: int, own: int) -> int:
    """The first signature from `start` on that lies in this one, or a place in the spare block."""
    while start + BLOCK < len(signatures):
        hits = sign_bits(equal(load(signatures, start) & broadcast(~own), broadcast(0)))
        if hits:
            return start + lowest_bit(hits)
        start += BLOCK
    return start


@inline
def _holds(state: _Sieve, large: int, small: int) -> bool:
    sets, marks = state.sets, state.marks
    position, holds = sets.offsets[large], True
    while position < sets.offsets[large + 1]:
        marks[item_at(sets, position)] = large
        position += 1
    position = sets.offsets[small]
    while holds and position < sets.offsets[small + 1]:
        holds = marks[item_at(sets, position)] == large
        position += 1
    return holds
