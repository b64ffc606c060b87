"""The transactions as the miners see them: frequent items only, numbered by descending count."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fcamine.engine.arrays import longest_row
from fcamine.engine.jit import kernel
from fcamine.engine.run import Run
from fcamine.engine.structs import Int32s, Int64s, blank


class Database(NamedTuple):
    """Weighted rows in compressed sparse form. Empty rows may be left out, but count in `n`."""

    offsets: Int64s
    items: Int32s
    weights: Int64s
    counts: Int64s
    """The weighted count of each item."""
    n: int
    """The total weight."""

    @property
    def lengths(self) -> Int64s:
        return self.offsets[1:] - self.offsets[:-1]


def keep_items(rows: Database, wanted: Int64s, run: Run) -> tuple[Database, Int64s]:
    """Renumber the wanted items by descending count, and drop all others and weightless rows.

    Returns the new database and the old number of each of its items. Each thread writes its rows
    where they started before, and the gaps between the threads are then closed.
    """
    kept = wanted[(-rows.counts[wanted]).argsort(kind="stable")]
    numbers = np.zeros(len(rows.counts), np.int32)
    numbers[kept] = np.arange(1, len(kept) + 1, dtype=np.int32)
    is_plain = rows.n == len(rows.weights) == np.count_nonzero(rows.weights)  # all weights are 1
    offsets, weights = blank(len(rows.offsets)), blank(0 if is_plain else len(rows.weights))
    items = blank(len(rows.items), np.int32)

    def renumber(start: int, stop: int) -> tuple[int, int]:
        return start, _renumber(*rows[:3], numbers, offsets, items, weights, start, stop)

    (_, n_rows), *later = run.map_evenly(renumber, len(rows.weights), len(items))
    offsets[0] = 0
    for start, stop in later:
        if stop > start:
            own, end = items[rows.offsets[start] : offsets[stop]], offsets[n_rows]
            items[end:][: len(own)] = own
            weights[n_rows:][: stop - start] = weights[start:stop]
            offsets[start + 1 : stop + 1] += end - rows.offsets[start]
            offsets[n_rows + 1 :][: stop - start] = offsets[start + 1 : stop + 1]
            n_rows += stop - start
    items, offsets = _first(items, offsets[n_rows]), _first(offsets, n_rows + 1)
    weights = _first(rows.weights if is_plain else weights, n_rows)
    return Database(offsets, items, weights, rows.counts[kept], rows.n), kept


def _first(buffer: np.ndarray, size: int) -> np.ndarray:
    """A small part is copied, so that it does not keep the whole buffer alive."""
    return buffer[:size].copy() if 4 * size < len(buffer) else buffer[:size]


def rows_at_once(database: Database) -> int:
    """How many itemsets take a few megabytes at most, even if each is as long as a row."""
    return 1 + (1 << 22) // max(longest_row(database.offsets), 1)


def reweigh(rows: Database, weights: Int64s) -> Database:
    """The same rows under other weights. A weight of 0 removes a row."""
    counts = np.zeros_like(rows.counts)
    _count_items(rows.offsets, rows.items, weights, counts)
    return rows._replace(weights=weights, counts=counts, n=int(weights.sum()))


def n_held(rows: Database, items: list[int] | Int64s) -> Int64s:
    """How many of the items each row holds."""
    marks = np.zeros(len(rows.counts), bool)
    marks[items] = True
    holders = np.searchsorted(rows.offsets, np.flatnonzero(marks[rows.items]), side="right") - 1
    return np.bincount(holders, minlength=len(rows.weights))


def holding(rows: Database, items: list[int]) -> Database:
    """The rows that hold all of the distinct items."""
    if not items:
        return rows
    return reweigh(rows, rows.weights * (n_held(rows, items) == len(items)))


@kernel
def _renumber(
    offsets: Int64s,
    items: Int32s,
    weights: Int64s,
    numbers: Int32s,
    new_offsets: Int64s,
    new_items: Int32s,
    new_weights: Int64s,
    start: int,
    stop: int,
) -> int:
    """Returns the row where the new ones end. `numbers` has 0, or the new number plus one."""
    n_rows, end = start, offsets[start]
    for row in range(start, stop):
        if weights[row]:
            before = end
            for position in range(offsets[row], offsets[row + 1]):
                new_items[end] = number = numbers[items[position]] - 1
                end += number >= 0
            new_offsets[n_rows + 1] = end
            if len(new_weights):
                new_weights[n_rows] = weights[row]
            n_rows += end > before
    return n_rows


@kernel
def _count_items(offsets: Int64s, items: Int32s, weights: Int64s, counts: Int64s) -> None:
    for row in range(len(weights)):
        if weights[row]:
            for position in range(offsets[row], offsets[row + 1]):
                counts[items[position]] += weights[row]
