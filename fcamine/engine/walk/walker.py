"""The Python side of a walk: it owns the buffers, and can stop and resume anywhere in the tree."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fcamine.engine.bits import BLOCK, BLOCK_BYTES
from fcamine.engine.columns import N_POWERS
from fcamine.engine.database import Database
from fcamine.engine.sets import Itemsets, Sets, blank_sets, width_for
from fcamine.engine.slicing import DONE, OUTPUT_FULL, SCRATCH_FULL
from fcamine.engine.structs import GAP, Int32s, Int64s, aligned, blank, record, table
from fcamine.engine.walk import cube
from fcamine.engine.walk.deliver import STRIDE, band_size
from fcamine.engine.walk.step import advance_kernel
from fcamine.engine.walk.tree import (
    CLOSED,
    MAXIMAL,
    RARE,
    SPARSE,
    TOUCH,
    Node,
    Walk,
)

UNLIMITED = 2**62

FIRST_ROWS, MOST_ROWS = 1 << 13, 1 << 20
"""The output buffers grow to a size that the system backs with huge pages."""
FIRST_SCRATCH = 1 << 14

Holders = tuple[Int64s, Int32s]
"""The rows of each item, as `transpose` gives them."""
Ranges = list[tuple[int, int]]
"""A place in the tree: `(next, stop)` of each node from the root down."""


class Query(NamedTuple):
    """What a walk looks for. Some miners need `item_keys` (see `keys`)."""

    miner: int
    min_count: int
    min_length: int = 0
    max_length: int = UNLIMITED
    item_keys: Int64s = np.empty(0, np.int64)


class Chunk(NamedTuple):
    """Rows in the order of the walk. `keys` and `leads` are empty for the miners that have none.

    Eclat and `covers` put the columns to uses of their own, which their `report` describes.
    """

    sets: Sets
    counts: Int64s
    keys: Int64s = np.empty(0, np.int64)
    leads: Int32s = np.empty(0, np.int32)

    @property
    def nbytes(self) -> int:
        return self.sets.nbytes + self.counts.nbytes + self.keys.nbytes + self.leads.nbytes

    @property
    def itemsets(self) -> Itemsets:
        return Itemsets(self.sets, self.counts)

    def rows(self, start: int, stop: int) -> Chunk:
        """A view of these rows."""
        own = slice(start, stop)
        return Chunk(self.sets.rows(start, stop), self.counts[own], self.keys[own], self.leads[own])


class Walker:
    """One thread's stack, scratch memory and output buffers."""

    def __init__(self, database: Database, query: Query, longest: int) -> None:
        """No row has more than `longest` items."""
        n_items = len(database.counts)
        size = max(n_items + 3 * BLOCK, N_POWERS * BLOCK)  # `spare` also holds sliced counters
        self._advance = advance_kernel(query.miner)
        self._width = width_for(n_items)
        n_path_bytes = (longest + 2) * self._width + BLOCK_BYTES + GAP
        self._miner = query.miner
        self._scratches = [np.empty(FIRST_SCRATCH, np.int64)]
        self.scratch_bytes = 0
        """The scratch that has been added, beyond a walker's fixed buffers."""
        self._n_taken = 0
        self._stack = table(Node, longest + 3)
        self.walk = Walk(
            min_count=query.min_count,
            min_length=query.min_length,
            max_length=query.max_length,
            item_keys=query.item_keys,
            stack=self._stack,
            chosen=Sets(data=np.empty(n_path_bytes, np.uint8), width=self._width),
            implied=Sets(data=np.empty(n_path_bytes, np.uint8), width=self._width),
            budget=np.empty(GAP // 8, np.int64),  # one word, and a gap
            scratch=aligned(self._scratches[0]),
            n_touched=-size,
            band_size=band_size(len(database.items), n_items),
            cube=cube.blank_cube(),
        )
        self.walk.allot(
            **dict.fromkeys(("band", "owners", "shares"), self.walk.band_size + longest + STRIDE),
            **dict.fromkeys(("tally", "slots", "measured", "ahead", "behind", "spare"), size),
        )
        self._new_output(FIRST_ROWS, 16)

    def open_root(self, database: Database, holders: Holders | None) -> None:
        """Visit the root, which other walkers can then share. Its rows are the first to take."""
        n_items, n_rows = len(database.counts), len(database.weights)
        if holders:
            self.walk.holder_starts, self.walk.holders = holders
            self.scratch_bytes += sum(part.nbytes for part in holders)
        entries, counts = np.arange(n_items + 1), np.empty(n_items + 1, np.int64)
        counts[:-1], counts[-1] = database.counts, database.n
        occurrence_starts = np.zeros(n_items + 2, np.int64)
        occurrence_starts[-1] = n_rows
        self._data = Node(
            layout=SPARSE,
            is_closed=True,
            items=entries,
            counts=counts,
            columns=entries,
            n_candidates=n_items + 1,
            next=n_items,
            stop=n_items + 1,
            row_starts=database.offsets,
            cells=database.items,
            weights=database.weights,
            occurrence_starts=occurrence_starts,
            occurrences=np.arange(n_rows, dtype=np.int32),
        )
        self._stack[0] = record(self._data)
        self.walk.depth = 0
        self._descend()

    def ranges(self) -> Ranges:
        nodes = self._stack[1 : self.walk.depth + 1]
        return list(zip(nodes["next"].tolist(), nodes["stop"].tolist(), strict=True))

    def set_stop(self, level: int, stop: int) -> None:
        self._stack["stop"][level + 1] = stop

    def go_to(self, root: Walker, ranges: Ranges) -> None:
        """Rebuild the path to a place in the tree, without reporting its nodes again."""
        walk, stack = self.walk, self._stack
        self.scratch_bytes -= sum(scratch.nbytes for scratch in self._scratches[:-1])
        del self._scratches[:-1]
        stack[1], walk.depth = root._stack[1], 1
        stack["top"][1] = 0
        walk.implied.data[:] = root.walk.implied.data
        for depth, (following, stop) in enumerate(ranges, 1):
            # Only large subtrees are ever split, so each node on the way deserves reduction.
            stack["last_subtree"][depth] = 1 << 20
            if depth < len(ranges):
                stack["next"][depth], stack["stop"][depth] = following - 1, following
                self._descend()
            stack["next"][depth], stack["stop"][depth] = following, stop
        self._n_taken = walk.n_found

    def advance(self, budget: int) -> bool:
        """Do about `budget` steps, or fill the output. Returns whether the walk is over."""
        return self._resume(budget, 0, UNLIMITED) == DONE

    def cut_short(self, budget: int) -> None:
        """Change the budget of the `advance` that another thread is in."""
        self.walk.budget[0] = budget

    def take_rows(self) -> Chunk:
        """The rows found since the last call."""
        walk, start, stop = self.walk, self._n_taken, self.walk.n_found
        self._n_taken = stop
        whole = Chunk(walk.found, walk.found_counts, walk.found_keys, walk.found_leads)
        return whole.rows(start, stop)

    def _descend(self) -> None:
        depth = self.walk.depth
        self._n_taken = self.walk.n_found
        self._resume(UNLIMITED, depth - 1, depth + 1)

    def _resume(self, budget: int, floor: int, ceiling: int) -> int:
        walk = self.walk
        walk.budget[0] = budget
        while True:
            status = self._advance(walk, floor, ceiling)
            if status == SCRATCH_FULL:
                self._grow_scratch()
            elif status == OUTPUT_FULL and self._n_taken == walk.n_found:
                mean_length = walk.found.offsets[walk.n_found] / max(walk.n_found, 1)
                self._new_output(min(8 * len(walk.found_counts), MOST_ROWS), mean_length + 2)
            else:
                return status

    def _grow_scratch(self) -> None:
        """Start a larger scratch. The nodes on the path still point into the earlier ones."""
        walk = self.walk
        size = max(walk.wanted * 5 // 4, len(self._scratches[-1]) * 2)
        self._scratches.append(np.empty(size, np.int64))
        walk.scratch = aligned(self._scratches[-1])
        self.scratch_bytes += 8 * size
        self._stack["top"][: walk.depth + 1] = walk.wanted = 0

    def _new_output(self, n_rows: int, mean_length: float) -> None:
        walk = self.walk
        n_rows = max(n_rows, 2 * walk.wanted_rows)
        n_positions = int(n_rows * min(mean_length, 64)) + 2 * walk.wanted_rows * walk.wanted_length
        walk.found = blank_sets(blank(n_rows + 1), n_positions, self._width)
        walk.found.offsets[0] = walk.n_found = self._n_taken = 0
        walk.found_counts = blank(n_rows)
        walk.found_keys = blank(0 if self._miner in (CLOSED, MAXIMAL, RARE) else n_rows)
        walk.found_leads = blank(n_rows if self._miner == TOUCH else 0, np.int32)
