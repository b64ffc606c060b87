"""Which rows are equal, and how they sort."""

from itertools import count

import numpy as np
import pandas as pd

from fcamine.frames.rows import Rows


def _hashes(rows: Rows, seed: int) -> np.ndarray:
    """Hash each row by a sum of random weights, which ignores the order of its codes."""
    weights = np.random.default_rng(seed).integers(1 << 64, size=len(rows.labels), dtype=np.uint64)
    return rows.sums(weights) + rows.missing


def _identical(a: Rows, b: Rows) -> bool:
    return (
        np.array_equal(a.offsets, b.offsets)
        and np.array_equal(a.missing, b.missing)
        and np.array_equal(a.with_sorted_codes().codes, b.with_sorted_codes().codes)
    )


def group_rows(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's group, numbered by first appearance, and each group's first row.

    Missing rows form one group. Every hash match is confirmed; a collision draws new hashes.
    """
    if len(rows.codes) < len(rows.labels):
        rows = rows.compact()
    seeds = count()
    while True:
        groups, _ = pd.factorize(_hashes(rows, next(seeds)))
        is_first = np.diff(np.maximum.accumulate(groups), prepend=-1) > 0
        firsts, repeats = np.flatnonzero(is_first), np.flatnonzero(~is_first)
        if _identical(rows.take(repeats), rows.take(firsts[groups[repeats]])):
            return groups, firsts


def rank_rows(rows: Rows) -> np.ndarray:
    """Return dense ranks by size, then by sorted items, so that a subset precedes its supersets."""
    ranks = np.empty(len(rows), dtype=np.int64)
    next_rank = 0
    for numbers, matrix in rows.canonical().by_length():
        order = np.lexsort(matrix.T[::-1]) if matrix.size else np.arange(len(numbers))
        matrix = matrix[order]
        steps = np.cumsum(np.append(False, (matrix[1:] != matrix[:-1]).any(axis=1)))
        ranks[numbers[order]] = next_rank + steps
        next_rank += steps[-1] + 1
    return ranks
