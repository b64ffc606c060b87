"""Lists of itemsets in compressed sparse rows, as kernels read and write them."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcamine.engine.arrays import look_up, measured, offsets_of
from fcamine.engine.bits import BLOCK_BYTES, load, load_int32, prefetch, store, store_int32
from fcamine.engine.jit import inline, kernel
from fcamine.engine.run import LIGHT, Run
from fcamine.engine.structs import Bytes, Int64s, Struct, blank

_DTYPES = {1: np.uint8, 2: np.uint16, 4: np.int32}
_AHEAD = 24


class Sets(Struct):
    """Set `i` holds the items at the positions `offsets[i]:offsets[i + 1]`, in no fixed order.

    An item takes `width` bytes of `data`, so one compiled kernel serves every number of items.
    `data` ends in a spare block, which lets reads and copies run over the end of a set.
    """

    offsets: Int64s
    data: Bytes
    width: int

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def items(self) -> NDArray[np.integer]:
        """The items at all positions."""
        return self.data[: self.offsets.item(-1) * self.width].view(_DTYPES[self.width])

    @property
    def nbytes(self) -> int:
        return self.offsets.nbytes + (self.offsets.item(-1) - self.offsets.item(0)) * self.width

    def rows(self, start: int, stop: int) -> Sets:
        """A view of these rows."""
        return Sets(offsets=self.offsets[start : stop + 1], data=self.data, width=self.width)

    def members(self, row: int) -> NDArray[np.integer]:
        return self.items[self.offsets[row] : self.offsets[row + 1]]


class Itemsets(NamedTuple):
    """Sets with their counts."""

    sets: Sets
    counts: Int64s

    @property
    def nbytes(self) -> int:
        return self.sets.nbytes + self.counts.nbytes

    def rows(self, start: int, stop: int) -> Itemsets:
        return Itemsets(self.sets.rows(start, stop), self.counts[start:stop])

    def without_first(self) -> Itemsets:
        """Drop the first set, which is empty, so the offsets still start at 0."""
        return self.rows(1, len(self.counts))


def width_for(n_items: int) -> int:
    """The bytes that it takes to tell `n_items` items apart."""
    return 1 if n_items <= 1 << 8 else 2 if n_items <= 1 << 16 else 4


def blank_sets(offsets: Int64s, n_positions: int, width: int) -> Sets:
    """Sets with room for `n_positions` items, which are still to be written."""
    data = blank(n_positions * width + BLOCK_BYTES, np.uint8)
    return Sets(offsets=offsets, data=data, width=width)


def make_sets(offsets: Int64s, items: NDArray[np.integer], n_items: int) -> Sets:
    sets = blank_sets(offsets, len(items), width_for(n_items))
    sets.items[:] = items
    return sets


def only_the_empty_set(count: int, n_items: int) -> Itemsets:
    sets = blank_sets(np.zeros(2, np.int64), 0, width_for(n_items))
    return Itemsets(sets, np.array([count]))


def take(sets: Sets, rows: Int64s, run: Run) -> Sets:
    """The sets of the given rows, in that order."""
    offsets = measured(functools.partial(_measure_rows, sets, rows), len(rows), run)
    return take_beginnings(sets, rows, offsets, run)


def take_beginnings(sets: Sets, rows: Int64s, offsets: Int64s, run: Run) -> Sets:
    """As many of the first items of each row as the new offsets leave room for."""
    run.charge(offsets.nbytes + int(offsets[-1]) * sets.width)
    taken = blank_sets(offsets, offsets[-1], sets.width)
    run.map_range(lambda start, stop: _copy_rows(sets, rows, taken, start, stop), len(rows), LIGHT)
    return taken


def take_itemsets(itemsets: Itemsets, rows: Int64s, run: Run) -> Itemsets:
    run.charge(rows.nbytes)
    return Itemsets(take(itemsets.sets, rows, run), look_up(itemsets.counts, rows, run))


def concatenate(parts: Sequence[Sets]) -> Sets:
    """One list, in memory of its own, of one or more lists of the same width."""
    offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
    sets = blank_sets(offsets, offsets[-1], parts[0].width)
    np.concatenate([part.items[part.offsets[0] :] for part in parts], out=sets.items)
    return sets


def with_new_items(sets: Sets, first: int, stop: int, run: Run) -> Sets:
    """Each set with the items `first:stop` added, which are above all others."""
    offsets = sets.offsets - sets.offsets[0] + (stop - first) * np.arange(len(sets) + 1)
    run.charge(offsets.nbytes + int(offsets[-1]) * width_for(stop))
    larger = blank_sets(offsets, offsets[-1], width_for(stop))
    run.call(_add_items, int(offsets[-1]), sets, first, stop, larger)
    return larger


@inline
def item_at(sets: Sets, position: int) -> int:
    if sets.width == 1:  # lets the compiler make a tighter copy of the loop around
        return int(sets.data[position])
    return load_int32(sets.data, position * sets.width) & ((1 << 8 * sets.width) - 1)


@inline
def put_item(sets: Sets, position: int, item: int) -> None:
    """Write an item. This spoils up to three bytes after it, so write from left to right."""
    store_int32(sets.data, position * sets.width, item)


@inline
def fetch_ahead(sets: Sets, rows: Int64s, i: int, distance: int) -> None:
    """Start loading the sets that a loop over `rows`, now at `i`, will soon read."""
    if i + 2 * distance < len(rows):
        prefetch(sets.offsets, rows[i + 2 * distance])
        prefetch(sets.data, sets.offsets[rows[i + distance]] * sets.width)


@inline
def copy_blocks(source: Bytes, target: Bytes, n_bytes: int) -> None:
    """Copy between arrays that both have a spare block."""
    store(target, 0, load(source, 0))
    i = BLOCK_BYTES
    while i < n_bytes:
        store(target, i, load(source, i))
        i += BLOCK_BYTES


@inline
def copy_bytes(source: Bytes, target: Bytes, n_bytes: int) -> None:
    """Copy from a source with a spare block. The rest of `target` may be spoilt."""
    if n_bytes + BLOCK_BYTES <= len(target):
        copy_blocks(source, target, n_bytes)
    else:
        i = 0
        while i < n_bytes:
            target[i] = source[i]
            i += 1


@kernel
def _measure_rows(sets: Sets, rows: Int64s, offsets: Int64s, start: int, stop: int) -> None:
    end = 0
    for i in range(start, stop):
        end += sets.offsets[rows[i] + 1] - sets.offsets[rows[i]]
        offsets[i + 1] = end


@kernel
def _copy_rows(sets: Sets, rows: Int64s, taken: Sets, start: int, stop: int) -> None:
    width, offsets = sets.width, taken.offsets
    target = taken.data[: offsets[stop] * width]
    for i in range(start, stop):
        fetch_ahead(sets, rows, i, _AHEAD)
        source = sets.data[sets.offsets[rows[i]] * width :]
        copy_bytes(source, target[offsets[i] * width :], (offsets[i + 1] - offsets[i]) * width)


@kernel
def _add_items(sets: Sets, first: int, stop: int, larger: Sets) -> None:
    end = 0
    for row in range(len(sets.offsets) - 1):
        for position in range(sets.offsets[row], sets.offsets[row + 1]):
            put_item(larger, end, item_at(sets, position))
            end += 1
        for item in range(first, stop):
            put_item(larger, end, item)
            end += 1
