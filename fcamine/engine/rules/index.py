"""Look-up in a family of itemsets that holds every subset of each member.

Only members are ever looked up, so a match of keys is exact.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.index import Directory, find, index_sets
from fcamine.engine.jit import kernel
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, item_at
from fcamine.engine.slicing import slices
from fcamine.engine.structs import Floats, Int64s, Struct, blank


class Index(Struct):
    sets: Sets
    counts: Int64s
    item_keys: Int64s
    keys: Int64s
    directory: Directory


def build_index(family: Itemsets, n_items: int, run: Run) -> Index:
    return Index(**family._asdict(), **index_sets(family.sets, n_items, run)._asdict())


def best_subsets(index: Index, scores: Floats, run: Run) -> Int64s:
    """For each member, the row of its proper subset of highest score; -1 for the empty set."""
    lengths = np.diff(index.sets.offsets).astype(np.uint8)  # all 2 ** length subsets are members
    shortest_first = np.argsort(lengths, kind="stable")
    best = blank(len(lengths))
    for part in slices(0, len(lengths), run):
        _pass_best_on(index, scores, shortest_first[part], best)
    return best


def least_subset_counts(index: Index, run: Run) -> Floats:
    """For each member, the least count of a proper subset; NaN for the empty set."""
    rarest = best_subsets(index, -index.counts.astype(float), run)
    return np.where(rarest >= 0, index.counts[rarest], np.nan)


@kernel
def _pass_best_on(index: Index, scores: Floats, rows: Int64s, best: Int64s) -> None:
    sets = index.sets
    for i in range(len(rows)):
        row, winner = rows[i], -1
        for position in range(sets.offsets[row], sets.offsets[row + 1]):
            key = index.keys[row] - index.item_keys[item_at(sets, position)]
            subset = find(index.directory, key)
            if best[subset] >= 0 and scores[best[subset]] > scores[subset]:
                subset = best[subset]
            if winner < 0 or scores[subset] > scores[winner]:
                winner = subset
        best[row] = winner
