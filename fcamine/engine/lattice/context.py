"""A formal context for single questions: the extent of an itemset, its weight and its intent.

A set of rows is the list of its words that are not 0, so a small extent is cheap however many rows
there are. As in `columns`, a row has one bit for each power of two in its weight.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.arrays import offsets_of
from fcamine.engine.bits import lowest_bit, popcount
from fcamine.engine.jit import helper, inline, kernel
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets, item_at
from fcamine.engine.structs import Bytes, Int64s, Struct, Table, table

_SMALL_MATRIX = 1 << 18
_MATRIX_WORDS_PER_LISTED = 4


class Word(Struct):
    index: int
    bits: int


class Context(Struct):
    """Item i is held by `words[starts[i]:starts[i + 1]]`, and bit b stands for `row_at[b]`.

    The most common items, as many as keeps memory linear in the data, also have all their words
    in `matrix`, from `slots[i]` on. For the others that is -1.
    """

    rows: Sets
    row_length: int
    n_items: int
    row_at: Int64s
    shifts: Int64s
    everything: Table[Word]
    starts: Int64s
    words: Table[Word]
    slots: Int64s
    matrix: Int64s


def build_context(rows: Sets, weights: Int64s, n_items: int, run: Run) -> Context:
    powers = np.arange(int(weights.max(initial=0)).bit_length())
    groups = [np.flatnonzero(weights >> power & 1) for power in powers]
    padded = [np.append(group, np.full(-len(group) % 64, -1)) for group in groups]
    row_at = np.concatenate([np.empty(0, np.int64), *padded])
    shifts = np.repeat(powers, np.array([len(group) // 64 for group in padded], np.int64))
    everything = table(Word, len(shifts))
    everything["index"] = np.arange(len(shifts))
    everything["bits"] = np.packbits(row_at >= 0, bitorder="little").view(np.int64)
    context = Context(
        rows=rows, n_items=n_items, row_at=row_at, shifts=shifts, everything=everything
    )
    context.row_length = 1 + len(rows.items) // max(len(rows), 1)

    sizes = np.zeros(n_items, np.int64)
    _list_words(context, sizes, np.full(n_items, -1))
    room = max(_SMALL_MATRIX, _MATRIX_WORDS_PER_LISTED * int(sizes.sum()))
    common = np.argsort(-sizes, kind="stable")[: room // max(len(shifts), 1)]
    run.charge(row_at.nbytes + 16 * int(sizes.sum()) + 8 * len(common) * len(shifts))
    context.starts = offsets_of(sizes)
    context.slots = np.full(n_items, -1)
    context.slots[common] = np.arange(len(common)) * len(shifts)
    context.matrix = np.zeros(len(common) * len(shifts), np.int64)
    context.words = table(Word, int(sizes.sum()))
    _list_words(context, context.starts[:-1].copy(), np.full(n_items, -1))
    return context


class Extent:
    """The rows that hold some items, and their total weight `count`."""

    def __init__(self, context: Context, items: Int64s) -> None:
        words = table(Word, len(context.shifts))
        size, self.count = _select(context, items, words)
        self._context, self._items, self._words = context, items, words[:size]

    def rows(self) -> Int64s:
        """The rows, ascending."""
        words = self._words
        is_set = np.unpackbits(words["bits"].copy().view(np.uint8), bitorder="little")
        places = np.flatnonzero(is_set)
        return np.unique(self._context.row_at[64 * words["index"][places >> 6] + (places & 63)])

    def first_row(self) -> int:
        """The lowest row, where there is one and all weights are equal."""
        index, bits = self._words[0].item()
        return int(self._context.row_at[64 * index + (bits & -bits).bit_length() - 1])

    def intent(self) -> Int64s:
        """The items that all the rows hold."""
        n_items = self._context.n_items
        present, found = np.zeros(n_items, np.uint8), np.empty(n_items, np.int64)
        present[self._items] = 1
        return np.append(self._items, found[: _imply(self._context, self._words, present, found)])


@kernel
def _list_words(context: Context, ends: Int64s, last_index: Int64s) -> None:
    """Advance the end of each item's list over its words. Write them too, once there is room."""
    rows, words = context.rows, context.words
    for place in range(len(context.row_at)):
        row, index, bit = context.row_at[place], place >> 6, 1 << (place & 63)
        if row < 0:
            continue
        for position in range(rows.offsets[row], rows.offsets[row + 1]):
            item = item_at(rows, position)
            is_new = last_index[item] != index
            last_index[item] = index
            ends[item] += is_new
            if len(words):
                word = words[ends[item] - 1]
                word.index, word.bits = index, bit if is_new else word.bits | bit
                if context.slots[item] >= 0:
                    context.matrix[context.slots[item] + index] = word.bits


@helper
def _look_up(context: Context, item: int, index: int) -> int:
    low, high = context.starts[item], context.starts[item + 1]
    while low < high:
        middle = (low + high) >> 1
        word = context.words[middle]
        if word.index == index:
            return word.bits
        if word.index < index:
            low = middle + 1
        else:
            high = middle
    return 0


@inline
def word_of(context: Context, item: int, index: int) -> int:
    """One word of an item's column."""
    slot = context.slots[item]
    return context.matrix[slot + index] if slot >= 0 else _look_up(context, item, index)


@inline
def restrict(context: Context, extent: Table[Word], item: int, kept: Table[Word]) -> int:
    """Keep the rows that hold an item, maybe in place. Returns the number of words."""
    size = 0
    for i in range(len(extent)):
        index = extent[i].index
        bits = extent[i].bits & word_of(context, item, index)
        word = kept[size]
        word.index, word.bits = index, bits
        size += bits != 0
    return size


@inline
def weigh(context: Context, extent: Table[Word]) -> int:
    count = 0
    for i in range(len(extent)):
        count += popcount(extent[i].bits) << context.shifts[extent[i].index]
    return count


@inline
def weight_lost(context: Context, extent: Table[Word], item: int, enough: int) -> int:
    """The weight of the rows without an item, counted only until it reaches `enough`."""
    lost = i = 0
    while i < len(extent) and lost < enough:
        index = extent[i].index
        lost += popcount(extent[i].bits & ~word_of(context, item, index)) << context.shifts[index]
        i += 1
    return lost


@helper
def find_extent(context: Context, items: Int64s, extent: Table[Word]) -> int:
    """Write the rows that hold all the items, from the rarest one's. Returns how many words."""
    source = context.everything
    for i in range(len(items)):
        start, end = context.starts[items[i]], context.starts[items[i] + 1]
        if end - start < len(source):
            source = context.words[start:end]
    for i in range(len(items)):
        source = extent[: restrict(context, source, items[i], extent)]
    if len(items) == 0:
        for i in range(len(source)):
            extent[i] = source[i]
    return len(source)


@helper
def implied(context: Context, extent: Table[Word], present: Bytes, found: Int64s) -> int:
    """Write the absent items that all the rows hold: for no rows all, descending. Says how many."""
    size, rows = 0, context.rows
    if len(extent) == 0:
        for item in range(context.n_items - 1, -1, -1):
            if not present[item]:
                found[size] = item
                size += 1
        return size
    row = context.row_at[64 * extent[0].index + lowest_bit(extent[0].bits)]
    for position in range(rows.offsets[row], rows.offsets[row + 1]):
        item = item_at(rows, position)
        if not present[item] and weight_lost(context, extent, item, 1) == 0:
            found[size] = item
            size += 1
    return size


@helper
def deliver(context: Context, extent: Table[Word], sign: int, present: Bytes, tally: Int64s) -> int:
    """Add the rows to the tally of the absent items, or take them off it. Returns the highest."""
    rows, highest = context.rows, 0
    for i in range(len(extent)):
        index, bits = extent[i].index, extent[i].bits
        weight = sign << context.shifts[index]
        while bits:
            row = context.row_at[64 * index + lowest_bit(bits)]
            for position in range(rows.offsets[row], rows.offsets[row + 1]):
                item = item_at(rows, position)
                tally[item] += 0 if present[item] else weight
                highest = max(highest, tally[item])
            bits &= bits - 1
    return highest


@inline
def delivery_cost(context: Context, extent: Table[Word]) -> int:
    """About the steps to deliver rows and take them off again. A column takes one for each word."""
    n_rows = 0
    for i in range(len(extent)):
        n_rows += popcount(extent[i].bits)
    return 2 * n_rows * context.row_length


@kernel
def _select(context: Context, items: Int64s, extent: Table[Word]) -> tuple[int, int]:
    size = find_extent(context, items, extent)
    return size, weigh(context, extent[:size])


@kernel
def _imply(context: Context, extent: Table[Word], present: Bytes, found: Int64s) -> int:
    return implied(context, extent, present, found)
