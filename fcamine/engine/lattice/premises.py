"""Proper premises: the generators that imply an item which none of their subsets does.

Ganter and Wille, "Formal Concept Analysis", 1999. The subsets of a generator are generators, so
their closures are found by look-up.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.arrays import longest_row, offsets_of
from fcamine.engine.grouping import group_of_each
from fcamine.engine.index import Directory, find, index_sets
from fcamine.engine.jit import inline, kernel
from fcamine.engine.lattice.generators import Generators
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, item_at, make_sets, take_itemsets
from fcamine.engine.slicing import slices
from fcamine.engine.structs import Int32s, Int64s, Struct

_ITEMS_PER_SLICE = 1 << 19


class Classes(Struct):
    """The closure of generator g is row `owners[g]` of `intents`."""

    generators: Sets
    item_keys: Int64s
    keys: Int64s
    directory: Directory
    owners: Int32s
    intents: Sets


def proper_premises(
    generators: Generators, intents: Sets, n_items: int, run: Run
) -> tuple[Itemsets, Sets]:
    """The proper premises, and what each is the first to imply."""
    classes = Classes(
        generators=generators.itemsets.sets,
        **index_sets(generators.itemsets.sets, n_items, run)._asdict(),
        owners=group_of_each(generators.starts, run),
        intents=intents,
    )
    longest = longest_row(intents.offsets) + 1
    step = 1 + _ITEMS_PER_SLICE // longest
    lengths = np.empty(len(classes.owners), np.int64)

    def conclude(start: int, stop: int) -> list[Int32s]:
        marks, found = np.full(n_items, -1), np.empty(min(step, stop - start) * longest, np.int32)
        parts = [found[:0].copy()]
        for part in slices(start, stop, run, step):
            size = _conclude(classes, part.start, lengths[part], marks, found)
            run.charge(8 * size, int(np.count_nonzero(lengths[part])))
            parts.append(found[:size].copy())
        return parts

    items = np.concatenate([p for parts in run.map_range(conclude, len(lengths)) for p in parts])
    proper = np.flatnonzero(lengths)
    conclusions = make_sets(offsets_of(lengths[proper]), items, n_items)
    return take_itemsets(generators.itemsets, proper, run), conclusions


@inline
def _mark_known(classes: Classes, row: int, n_closed: int, marks: Int64s) -> bool:
    """Mark a generator and the closures of its subsets. False once one leaves nothing to imply."""
    generators, intents = classes.generators, classes.intents
    for position in range(generators.offsets[row], generators.offsets[row + 1]):
        item = item_at(generators, position)
        marks[item] = row
        subset = find(classes.directory, classes.keys[row] - classes.item_keys[item])
        smaller = classes.owners[subset]
        if intents.offsets[smaller + 1] - intents.offsets[smaller] == n_closed - 1:
            return False
        for inner in range(intents.offsets[smaller], intents.offsets[smaller + 1]):
            marks[item_at(intents, inner)] = row
    return True


@kernel
def _conclude(classes: Classes, first: int, lengths: Int64s, marks: Int64s, found: Int32s) -> int:
    offsets, intents, size = classes.generators.offsets, classes.intents, 0
    for i in range(len(lengths)):
        row, before = first + i, size
        start, end = intents.offsets[classes.owners[row]], intents.offsets[classes.owners[row] + 1]
        is_closed = end - start == offsets[row + 1] - offsets[row]
        if not is_closed and _mark_known(classes, row, end - start, marks):
            for position in range(start, end):
                found[size] = item_at(intents, position)
                size += marks[found[size]] != row
        lengths[i] = size - before
    return size
