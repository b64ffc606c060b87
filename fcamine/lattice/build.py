"""The functions that make a lattice from data."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from fcamine import options
from fcamine.bridge import all_but, all_rows
from fcamine.data import Transactions, as_transactions
from fcamine.engine.arrays import longest_row
from fcamine.engine.database import keep_items
from fcamine.engine.run import Resources, Run
from fcamine.lattice.iceberg import ADVICE, ALGORITHMS, Iceberg
from fcamine.lattice.lattice import Lattice
from fcamine.lattice.whole import WithBottom


def iceberg_lattice(
    data: Any,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    exclude: Iterable[Hashable] | None = None,
    algorithm: str = "auto",
    n_jobs: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
    max_memory: int | None = None,
) -> Lattice:
    """The frequent closed itemsets with their generators and their order.

    Parameters
    ----------
    data, min_support, min_count, exclude, n_jobs, executor, progress, max_memory
        As in `closed_itemsets`. Each part of the lattice has `max_memory` to itself.
    algorithm : {"auto", "snow-touch", "closed-first"}
        Whether the edges come from the generators, or the generators from the edges. The result
        is the same. "auto" starts on the generators, and turns back if they are many.
        "snow-touch" finds them all, however many.

    Returns
    -------
    Lattice
        Its parts are computed when first asked for.

    Examples
    --------
    >>> lattice = iceberg_lattice([set("ACDE"), set("ABCDE"), set("AB"), {"D"}, {"B"}], min_count=1)
    >>> len(lattice.concepts), len(lattice.generators), len(lattice.edges)
    (7, 11, 9)
    """
    resources = options.resources(n_jobs, executor, progress, max_memory)
    transactions = as_transactions(data)
    count = options.threshold(transactions.n, min_support, min_count)
    allowed = all_but(transactions, exclude)
    wanted = allowed & (transactions.counts >= count)
    return Lattice(_iceberg(transactions, wanted, count, algorithm, resources), allowed=allowed)


def concept_lattice(
    data: Any,
    *,
    exclude: Iterable[Hashable] | None = None,
    algorithm: str = "auto",
    n_jobs: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
    max_memory: int | None = None,
) -> Lattice:
    """The whole concept lattice, down to the concept of all items even where its count is 0.

    Parameters
    ----------
    data, exclude, algorithm, n_jobs, executor, progress, max_memory
        As in `iceberg_lattice`.

    Examples
    --------
    >>> concept_lattice([{"fish"}, {"fowl"}]).concepts
       support      itemsets  count
    0      1.0            {}      2
    1      0.5        {fish}      1
    2      0.5        {fowl}      1
    3      0.0  {fish, fowl}      0
    """
    resources = options.resources(n_jobs, executor, progress, max_memory)
    transactions = as_transactions(data)
    allowed = all_but(transactions, exclude)
    iceberg = _iceberg(transactions, allowed, 1, algorithm, resources)
    assert iceberg.database
    has_full_row = iceberg.n and longest_row(iceberg.database.offsets) == len(iceberg.labels)
    iceberg = iceberg if has_full_row else WithBottom(iceberg)
    return Lattice(iceberg, is_whole=True, allowed=allowed)


def _iceberg(
    transactions: Transactions,
    wanted: np.ndarray,
    min_count: int,
    algorithm: str,
    resources: Resources,
) -> Iceberg:
    options.choice("algorithm", algorithm, ALGORITHMS)
    with Run(resources, "concepts", ADVICE) as run:
        database, kept = keep_items(all_rows(transactions), np.flatnonzero(wanted), run)
    labels = transactions.labels[kept]
    return Iceberg(labels, transactions.n, min_count, resources, database, transactions, algorithm)
