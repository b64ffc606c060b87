"""All frequent itemsets from the closed ones, for a lattice that has no transactions.

The itemsets of a concept are what is left of it after removing items, from left to right, for as
long as the closure stays the same.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.arrays import longest_row, offsets_of
from fcamine.engine.rules.closures import Closures, closures_within, new_probe
from fcamine.engine.rules.differences import differences
from fcamine.engine.rules.pairs import batch_size
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, concatenate, make_sets, take, take_itemsets
from fcamine.engine.slicing import slices
from fcamine.engine.structs import Int64s


def expand(closures: Closures, run: Run) -> Itemsets:
    """The frequent itemsets by descending count, the empty set included."""
    n_items = len(closures.item_keys)
    singletons = make_sets(np.arange(n_items + 1), np.arange(n_items), n_items)
    probe = new_probe(closures)
    ids = np.arange(len(closures.counts))
    # Each part: itemsets, their concepts, and how many leading items each must keep.
    parts = [(closures.concepts, ids, np.zeros_like(ids))]
    for sets, concepts, n_fixed in parts:
        longest = max(longest_row(sets.offsets), 1)
        for part in slices(0, len(concepts), run, 1 + batch_size(sets) // longest):
            rows, places = _removals(sets, n_fixed, part)
            removed = sets.items[sets.offsets[rows] + places].astype(np.int64)
            smaller = differences(sets, rows, singletons, removed, n_items)
            within = concepts[rows]
            same = np.flatnonzero(closures_within(probe, smaller, within) == within)
            run.charge(2 * same.nbytes)
            parts.append((take(smaller, same, run), within[same], places[same]))

    owners = np.concatenate([concepts for _, concepts, _ in parts])
    order = np.argsort(owners, kind="stable")
    everything = Itemsets(concatenate([sets for sets, _, _ in parts]), closures.counts[owners])
    parts.clear()
    return take_itemsets(everything, order, run)


def _removals(sets: Sets, n_fixed: Int64s, part: slice) -> tuple[Int64s, Int64s]:
    """The row, and the place within it, of each item that may be removed."""
    n_free = np.diff(sets.offsets[part.start : part.stop + 1]) - n_fixed[part]
    rows = np.repeat(np.arange(part.start, part.stop), n_free)
    return rows, np.arange(len(rows)) + np.repeat(n_fixed[part] - offsets_of(n_free)[:-1], n_free)
