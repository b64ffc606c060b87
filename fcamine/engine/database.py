"""The transactions as the miners see them: frequent items only, numbered by descending count."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fcamine.engine.jit import kernel
from fcamine.engine.structs import Int32s, Int64s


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


def keep_items(rows: Database, wanted: Int64s) -> tuple[Database, Int64s]:
    """Renumber the wanted items by descending count, and drop all others and weightless rows.

    Returns the new database and the old number of each of its items.
    """
    kept = wanted[(-rows.counts[wanted]).argsort(kind="stable")]
    numbers = np.full(len(rows.counts), -1, np.int32)
    numbers[kept] = np.arange(len(kept))
    counts = rows.counts[kept]
    offsets, weights = np.zeros(len(rows.offsets), np.int64), np.empty(len(rows.weights), np.int64)
    items = np.empty(min(len(rows.items), int(counts.sum(dtype=float))) + 1, np.int32)
    n_rows = _renumber(rows.offsets, rows.items, rows.weights, numbers, offsets, items, weights)
    items = items[: offsets[n_rows]]
    return Database(offsets[: n_rows + 1], items, weights[:n_rows], counts, rows.n), kept


def rows_at_once(database: Database) -> int:
    """How many itemsets take a few megabytes at most, even if each is as long as a row."""
    return 1 + (1 << 22) // int(database.lengths.max(initial=1))


def reweigh(rows: Database, weights: Int64s) -> Database:
    """The same rows under other weights. A weight of 0 removes a row."""
    counts = np.zeros_like(rows.counts)
    _count_items(rows.offsets, rows.items, weights, counts)
    return rows._replace(weights=weights, counts=counts, n=int(weights.sum()))


def n_held(rows: Database, items: Int64s) -> Int64s:
    """How many of the items each row holds."""
    marks = np.zeros(len(rows.counts), bool)
    marks[items] = True
    holders = np.searchsorted(rows.offsets, np.flatnonzero(marks[rows.items]), side="right") - 1
    return np.bincount(holders, minlength=len(rows.weights))


def holding(rows: Database, items: Int64s) -> Database:
    """The rows that hold all of the distinct items."""
    if len(items) == 0:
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
) -> int:
    n_rows = end = 0
    for row in range(len(weights)):
        if weights[row]:
            for position in range(offsets[row], offsets[row + 1]):
                number = numbers[items[position]]
                new_items[end] = number
                end += number >= 0
            new_weights[n_rows] = weights[row]
            new_offsets[n_rows + 1] = end
            n_rows += end > new_offsets[n_rows]
    return n_rows


@kernel
def _count_items(offsets: Int64s, items: Int32s, weights: Int64s, counts: Int64s) -> None:
    for row in range(len(weights)):
        if weights[row]:
            for position in range(offsets[row], offsets[row + 1]):
                counts[items[position]] += weights[row]
