"""The edges of a lattice, as a sorted list of neighbours for each concept."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fcamine.engine.bits import LANES, sort_block, sort_two_blocks
from fcamine.engine.grouping import group_rows, sort_pairs
from fcamine.engine.jit import inline, kernel
from fcamine.engine.run import Run
from fcamine.engine.structs import Int32s, Int64s, blank
from fcamine.engine.transpose import transpose

FEW = 2 * LANES
"""So many ids are sorted without a branch."""


class Links(NamedTuple):
    """Concept c is linked to `ids[starts[c]:starts[c + 1]]`, which ascend."""

    starts: Int64s
    ids: Int32s

    def of(self, concept: int) -> Int32s:
        return self.ids[self.starts[concept] : self.starts[concept + 1]]


def link(sources: Int64s, targets: Int64s, n_concepts: int, run: Run) -> Links:
    """From pairs in any order."""
    starts, edges = group_rows(sources, n_concepts, run)
    given = np.concatenate([targets[edges], np.zeros(FEW, np.int32)], dtype=np.int32)
    ids = blank(len(edges), np.int32)

    def sort(start: int, stop: int) -> None:
        _sort_lists(starts[start : stop + 1], given, ids, np.empty(n_concepts, np.int64))

    run.map_range(sort, n_concepts)
    return Links(starts, ids)


def reverse(links: Links, run: Run) -> Links:
    """The children of each concept, from the parents of each."""
    return Links(*transpose(*links, len(links.starts) - 1, run))


@kernel
def _sort_lists(starts: Int64s, given: Int32s, ids: Int32s, spare: Int64s) -> None:
    ids = ids[: starts[len(starts) - 1]]
    for i in range(len(starts) - 1):
        sort_into(given[starts[i] :], starts[i + 1] - starts[i], ids[starts[i] :], spare)


@inline
def sort_into(given: Int32s, size: int, ids: Int32s, spare: Int64s) -> None:
    """Copy `size` ids in order. `FEW` of `given` can be read, and the rest of `ids` be spoilt."""
    if size <= LANES <= len(ids):
        sort_block(given, size, ids)
    elif size <= FEW <= len(ids):
        sort_two_blocks(given, size, ids)
    else:
        for i in range(size):
            spare[i] = given[i]
        sort_pairs(spare[:size], spare)
        for i in range(size):
            ids[i] = spare[i]
