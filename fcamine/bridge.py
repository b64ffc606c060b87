"""Between the user's labels and the engine's numbers: transactions in, frames out."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fcamine.data import Transactions
from fcamine.engine.database import Database
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets
from fcamine.engine.structs import Int64s, blank
from fcamine.frames import ItemsetArray
from fcamine.options import item_list

IS_PANDAS_3 = int(pd.__version__.split(".")[0]) >= 3
if IS_PANDAS_3:
    from pandas.api.internals import create_dataframe_from_blocks


def all_rows(transactions: Transactions) -> Database:
    """The transactions under their own codes, without a copy. `keep_items` comes next."""
    weights = transactions.weights
    if weights is None:
        weights = np.empty(len(transactions), np.int64)
        weights.fill(1)  # a small call notices the cost of `np.ones`
    return Database(
        transactions.offsets, transactions.codes, weights, transactions.counts, transactions.n
    )


def codes_of(labels: np.ndarray, items: Sequence[Hashable]) -> Int64s:
    """The position of each item among the labels, or -1."""
    positions = dict(zip(labels, range(len(labels)), strict=True)) if items else {}
    return np.array([positions.get(item, -1) for item in items], np.int64)


def excluded_codes(transactions: Transactions, exclude: Any) -> list[int]:
    """The codes of those excluded items that the data has."""
    if exclude is None:
        return []
    return [
        code for code in codes_of(transactions.labels, item_list(exclude)).tolist() if code >= 0
    ]


def all_but(transactions: Transactions, exclude: Any) -> np.ndarray:
    """A mask of the items that are not excluded."""
    wanted = np.ones(len(transactions.labels), bool)
    wanted[excluded_codes(transactions, exclude)] = False
    return wanted


def itemset_column(sets: Sets, labels: np.ndarray) -> ItemsetArray:
    return ItemsetArray(sets.offsets, sets.items, labels)


def itemset_frame(
    found: Itemsets, labels: np.ndarray, n: int, run: Run, **more: np.ndarray
) -> pd.DataFrame:
    """The frame takes over the arrays."""
    columns = {
        "support": run.apply(np.divide, blank(len(found.counts), float), found.counts, max(n, 1)),
        "itemsets": itemset_column(found.sets, labels),
        "count": found.counts,
    }
    return frame_of(columns | more)


def frame_of(columns: dict[str, Any]) -> pd.DataFrame:
    """A frame that takes over the columns, which are arrays of one length."""
    if not IS_PANDAS_3:
        return pd.DataFrame(columns, copy=False)
    # Since pandas 3 infers a type for the header, its constructor is slow for small calls.
    blocks = [
        (column[None] if isinstance(column, np.ndarray) else column, np.array([place]))
        for place, column in enumerate(columns.values())
    ]
    index = pd.RangeIndex.from_range(range(blocks[0][0].shape[-1]))
    header = _header(tuple(columns)).copy(name="", deep=True)  # a name spares a slow deepcopy
    header.name = None
    return create_dataframe_from_blocks(blocks, index, header)


@functools.cache
def _header(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)
