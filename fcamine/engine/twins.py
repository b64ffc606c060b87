"""Folding items that have the same rows. Gene matrices are full of them.

A closed set has all of a group of twins or none, so the walk needs only one of each group.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fcamine.engine.database import Database, keep_items
from fcamine.engine.grouping import group_rows
from fcamine.engine.jit import kernel
from fcamine.engine.keys import item_keys
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, blank_sets, copy_bytes, item_at, make_sets
from fcamine.engine.structs import Int32s, Int64s

FEWEST_ITEMS = 128


class Twins(NamedTuple):
    """A database with one item for each group, and the original items in each."""

    database: Database
    groups: Sets

    def fold_keys(self, keys: Int64s) -> Int64s:
        return np.add.reduceat(keys[self.groups.items], self.groups.offsets[:-1])

    def unfold(self, found: Itemsets, run: Run) -> Itemsets:
        offsets = np.zeros(len(found.counts) + 1, np.int64)
        _measure(found.sets, self.groups.offsets, offsets)
        run.charge(offsets.nbytes + int(offsets[-1]) * self.groups.width)
        sets = blank_sets(offsets, offsets[-1], self.groups.width)
        run.map_range(
            lambda start, stop: _unfold(found.sets, self.groups, sets, start, stop),
            len(found.counts),
            most=1 << 14,
        )
        return Itemsets(sets, found.counts)


def is_wide(database: Database) -> bool:
    return len(database.counts) >= max(len(database.weights), FEWEST_ITEMS)


def find_twins(database: Database, run: Run) -> Twins | None:
    """None unless the data is wide, and has twins."""
    if not is_wide(database):
        return None
    n_items, n_rows = len(database.counts), len(database.weights)
    column_keys = np.zeros(n_items, np.int64)
    np.add.at(column_keys, database.items, np.repeat(item_keys(n_rows), database.lengths))
    _, firsts, group_of = np.unique(column_keys, return_index=True, return_inverse=True)
    leaders = firsts[group_of]
    if len(firsts) == n_items or (database.counts[leaders] != database.counts).any():
        return None
    if not _lie_in_leaders(database.offsets, database.items, leaders, np.full(n_items, -1)):
        return None
    folded, kept = keep_items(database, np.sort(firsts), run)
    starts, members = group_rows(np.searchsorted(kept, leaders), len(kept), run)
    return Twins(folded, make_sets(starts, members, n_items))


@kernel
def _lie_in_leaders(offsets: Int64s, items: Int32s, leaders: Int64s, last_row: Int64s) -> bool:
    """Confirm the keys: each row that has an item has its leader. Their counts are equal."""
    for row in range(len(offsets) - 1):
        for position in range(offsets[row], offsets[row + 1]):
            last_row[items[position]] = row
        for position in range(offsets[row], offsets[row + 1]):
            if last_row[leaders[items[position]]] != row:
                return False
    return True


@kernel
def _measure(sets: Sets, starts: Int64s, offsets: Int64s) -> None:
    end = 0
    for row in range(len(offsets) - 1):
        for position in range(sets.offsets[row], sets.offsets[row + 1]):
            end += starts[item_at(sets, position) + 1] - starts[item_at(sets, position)]
        offsets[row + 1] = end


@kernel
def _unfold(sets: Sets, groups: Sets, unfolded: Sets, start: int, stop: int) -> None:
    width = groups.width
    target, end = unfolded.data[: unfolded.offsets[stop] * width], unfolded.offsets[start] * width
    for position in range(sets.offsets[start], sets.offsets[stop]):
        group = item_at(sets, position)
        first, last = groups.offsets[group] * width, groups.offsets[group + 1] * width
        copy_bytes(groups.data[first:], target[end:], last - first)
        end += last - first
