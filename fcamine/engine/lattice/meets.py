"""The edges of a lattice over few rows, from what each concept shares with each row.

Nourine and Raynaud, "A Fast Algorithm for Building Lattices", 1999. What a concept shares with a
row is a concept above it. That one is a parent if all of its further rows share just the same.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.arrays import offsets_of
from fcamine.engine.database import Database
from fcamine.engine.index import Directory, SetIndex, find
from fcamine.engine.jit import inline, kernel
from fcamine.engine.keys import keys_of
from fcamine.engine.lattice.links import Links, link
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, item_at
from fcamine.engine.slicing import WORK_BUDGET
from fcamine.engine.structs import Bytes, Int32s, Int64s, Struct
from fcamine.engine.transpose import transpose
from fcamine.engine.twins import find_twins

MOST_CELLS = 4096
"""With more to read for the mean concept, a walk is quicker."""
OUTPUT_EDGES = 1 << 16


class _Meeting(Struct):
    concepts: Sets
    counts: Int64s
    directory: Directory
    top_key: int

    # The rows of each item. Twins leave theirs to one of them, which has the key of all.
    starts: Int64s
    holders: Int32s
    item_keys: Int64s
    weights: Int64s

    # For the concept at hand. Between concepts, `shares`, `is_met` and `gains` are all 0.
    rows: Int64s
    shares: Int64s
    is_met: Bytes
    above: Int64s
    gains: Int64s

    parents: Int64s
    children: Int64s
    n_edges: int


def parents_by_rows(
    database: Database, concepts: Itemsets, index: SetIndex, run: Run
) -> Links | None:
    """None unless the concepts' items are in few rows."""
    if not len(concepts.counts):
        return None
    keys, is_read = index.item_keys.copy(), database.counts < database.n
    if twins := find_twins(database, run):
        leaders = twins.groups.items[twins.groups.offsets[:-1]]
        keys[leaders] = twins.fold_keys(keys)
        is_read &= np.bincount(leaders, minlength=len(keys)) > 0
    starts, holders = transpose(database.offsets, database.items, len(keys), run)
    lengths = np.diff(starts)
    holders, lengths = holders[np.repeat(is_read, lengths)], lengths * is_read
    if keys_of(concepts.sets, lengths).mean() > MOST_CELLS:
        return None
    starts, n_rows = offsets_of(lengths), len(database.weights)

    def find_edges(start: int, stop: int) -> list[Int64s]:
        state = _Meeting(concepts=concepts.sets, counts=concepts.counts, directory=index.directory)
        state.top_key, state.weights = int(index.keys[0]), database.weights
        state.starts, state.holders, state.item_keys = starts, holders, keys
        state.rows, state.above, state.shares = np.zeros((3, n_rows + 2), np.int64)
        state.is_met, state.gains = np.zeros(n_rows, np.uint8), np.zeros(stop, np.int64)
        state.parents, state.children = edges = np.empty((2, OUTPUT_EDGES + n_rows + 1), np.int64)
        found = []
        while start < stop:
            start = _find_parents(state, start, stop)
            run.charge(40 * state.n_edges, state.n_edges)
            found.append(edges[:, : state.n_edges].copy())
        return found

    parts = run.map_range(find_edges, len(concepts.counts), 1024)
    parents, children = np.concatenate([edges for found in parts for edges in found], axis=1)
    return link(children, parents, len(concepts.counts), run)


@kernel
def _find_parents(state: _Meeting, concept: int, stop: int) -> int:
    """Returns the concept to go on from."""
    counts, gains, n_edges, work = state.counts, state.gains, 0, 0
    most_edges = len(state.parents) - len(state.rows) + 1  # that leave room for one more concept
    while concept < stop and work < WORK_BUDGET and n_edges <= most_edges:
        n_rows, n_cells = _share_with_rows(state, concept)
        for i in range(_tally_above(state, n_rows)):
            state.parents[n_edges], state.children[n_edges] = state.above[i], concept
            n_edges += gains[state.above[i]] == counts[state.above[i]] - counts[concept]
            gains[state.above[i]] = 0
        concept, work = concept + 1, work + n_cells + 16
    state.n_edges = n_edges
    return concept


@inline
def _share_with_rows(state: _Meeting, concept: int) -> tuple[int, int]:
    """Sum the keys of the concept's items by row. Returns the rows met and the cells read."""
    concepts, starts, shares, is_met = state.concepts, state.starts, state.shares, state.is_met
    n_rows = n_cells = 0
    for position in range(concepts.offsets[concept], concepts.offsets[concept + 1]):
        item = item_at(concepts, position)
        cell, end, key = starts[item], starts[item + 1], state.item_keys[item]
        n_cells += end - cell + 1
        while cell < end:
            state.rows[n_rows] = row = state.holders[cell]
            n_rows, is_met[row] = n_rows + 1 - is_met[row], 1
            shares[row] += key
            cell += 1
    return n_rows, n_cells


@inline
def _tally_above(state: _Meeting, n_rows: int) -> int:
    """Weigh the rows by the concept that they share. The rows not met share concept 0."""
    above, gains, n_above = state.above, state.gains, 1
    above[0], gains[0] = 0, state.counts[0]
    for i in range(n_rows):
        row = state.rows[i]
        above[n_above] = shared = find(state.directory, state.top_key + state.shares[row])
        n_above += gains[shared] == 0
        gains[shared] += state.weights[row]
        gains[0] -= state.weights[row]
        state.shares[row] = state.is_met[row] = 0
    return n_above
