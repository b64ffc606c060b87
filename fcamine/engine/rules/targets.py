"""The generators g without an item t for which g ∪ {t} is frequent, with both counts.

Whether a set is a generator depends on all rows, but not on their weights. So the rows of the
target are made heavier than all the others together: the usual generator walk then prunes by the
count within those rows, and each count that it returns holds both numbers as two digits.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fcamine.engine.database import Database, keep_items, n_held, reweigh
from fcamine.engine.jit import kernel
from fcamine.engine.miners import GENERATORS, Query, mine
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, make_sets, take_itemsets
from fcamine.engine.structs import Int32s, Int64s

MOST_TRANSACTIONS = 1 << 30
"""Up to this total weight, the two digits fit in a word."""


class Predictors(NamedTuple):
    """A family that holds every subset of each member."""

    generators: Itemsets
    joint_counts: Int64s


def mine_predictors(
    database: Database, target: int, min_count: int, max_length: int | None, run: Run
) -> Predictors:
    """Search within the rows of a frequent target."""
    n_items, target_count = len(database.counts), int(database.counts[target])
    shift = (database.n - target_count).bit_length()
    weighted = reweigh(database, database.weights << shift * n_held(database, [target]))
    weighted = weighted._replace(n=(target_count << shift) + database.n - target_count)
    wanted = np.flatnonzero(weighted.counts >= min_count << shift)
    weighted, codes = keep_items(weighted, wanted[wanted != target], run)

    query = Query(GENERATORS, min_count << shift, max_length=max_length or n_items)
    sets, digits = mine(weighted, query, run)
    joint_counts = digits >> shift
    counts = joint_counts + (digits & ((1 << shift) - 1))
    sets = make_sets(sets.offsets, codes.astype(np.int32)[sets.items], n_items)
    return Predictors(Itemsets(sets, counts), joint_counts)


def read_predictors(
    concepts: Itemsets,
    parent_starts: Int64s,
    parents: Int32s,
    generators: Itemsets,
    generator_starts: Int64s,
    target: int,
    run: Run,
) -> Predictors:
    """Read them off the lattice: C ∪ {t} counts as the largest concept from C down that has t."""
    joint_counts = concepts.counts * _holds(concepts.sets, target)
    _pass_up(parent_starts, parents, joint_counts)
    joint_counts = np.repeat(joint_counts, np.diff(generator_starts))
    rows = np.flatnonzero((joint_counts > 0) & ~_holds(generators.sets, target))
    chosen = take_itemsets(generators, rows, run)
    return Predictors(chosen, joint_counts[rows])


def _holds(sets: Sets, item: int) -> np.ndarray:
    holds = np.zeros(len(sets), bool)
    holds[np.searchsorted(sets.offsets, np.flatnonzero(sets.items == item), "right") - 1] = True
    return holds


@kernel
def _pass_up(parent_starts: Int64s, parents: Int32s, counts: Int64s) -> None:
    for concept in range(len(counts) - 1, 0, -1):
        for edge in range(parent_starts[concept], parent_starts[concept + 1]):
            if counts[concept] > counts[parents[edge]]:
                counts[parents[edge]] = counts[concept]
