"""Seeded generators of data in shapes that the public data sets lack."""

from __future__ import annotations

import numpy as np

import fcamine as fm


def from_cells(rows: np.ndarray, items: np.ndarray, n_rows: int, n_items: int) -> fm.Transactions:
    cells = np.sort(rows.astype(np.int64) * n_items + items)
    cells = cells[np.append(True, cells[1:] != cells[:-1])]
    offsets = np.searchsorted(cells, np.arange(n_rows + 1) * n_items)
    return fm.Transactions(offsets, cells % n_items, range(n_items))


def baskets(n_rows: int, n_items: int, mean_length: float, skew: float = 1.0) -> fm.Transactions:
    """Item frequencies follow Zipf's law, and half of each basket comes from one aisle."""
    rng = np.random.default_rng(1)
    rows = np.repeat(np.arange(n_rows), 1 + rng.poisson(mean_length - 1, n_rows))
    popularity = np.cumsum(np.arange(1, n_items + 1.0) ** -skew)

    def draw(size: int) -> np.ndarray:
        return np.searchsorted(popularity, rng.random(size) * popularity[-1])

    nearby = (draw(n_rows)[rows] + rng.integers(0, 8, len(rows))) % n_items
    items = np.where(rng.random(len(rows)) < 0.5, nearby, draw(len(rows)))
    return from_cells(rows, items, n_rows, n_items)


def uniform(n_rows: int, n_items: int, density: float) -> fm.Transactions:
    return fm.Transactions.from_onehot(np.random.default_rng(2).random((n_rows, n_items)) < density)


def duplicated(n_rows: int, n_distinct: int) -> fm.Transactions:
    """Many copies of a few baskets."""
    distinct = baskets(n_distinct, 500, 12)
    picks = np.random.default_rng(3).integers(0, n_distinct, n_rows)
    return fm.Transactions.from_onehot(distinct.to_onehot().to_numpy()[picks])


def each_lacks_one(n: int) -> fm.Transactions:
    """The worst case: every set of items is closed."""
    return fm.Transactions.from_onehot(~np.eye(n, dtype=bool))


def genomes() -> fm.Transactions:
    """The shape of the Snow-Touch paper's gene matrix: 1,250 × 125,139, at a density of 0.55%.

    There are 5 phyla of 10 genera of 5 species of 5 genomes. Each gene belongs to one such clade,
    and each genome of the clade has it with some chance.
    """
    rng = np.random.default_rng(4)
    families = [  # genomes in the clade, genes, chance
        (1250, 16, 1.0),
        (1250, 60, 0.04),
        (250, 300, 1.0),
        (25, 13_000, 1.0),
        (25, 40_000, 0.16),
        (5, 50_000, 1.0),
        (1, 21_763, 1.0),
    ]
    rows, items, n_items = [], [], 0
    for size, n_genes, chance in families:
        gene, member = np.nonzero(rng.random((n_genes, size)) < chance)
        rows.append(rng.integers(0, 1250 // size, n_genes)[gene] * size + member)
        items.append(n_items + gene)
        n_items += n_genes
    return from_cells(np.concatenate(rows), np.concatenate(items), 1250, n_items)
