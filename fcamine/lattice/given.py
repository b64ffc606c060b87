"""A lattice from closed itemsets alone."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from fcamine.engine.database import Database, keep_items
from fcamine.engine.lattice import covers
from fcamine.engine.miners import CLOSED, Query
from fcamine.engine.run import Resources, Run
from fcamine.engine.search import search
from fcamine.engine.sets import Itemsets, make_sets, take_itemsets
from fcamine.engine.structs import Int64s
from fcamine.frames import ItemsetArray
from fcamine.lattice.iceberg import ADVICE, Iceberg

_WANTED = "from_closed needs all rows of one result of closed_itemsets, with no other filter."


def iceberg_from_closed(frame: pd.DataFrame, n: int, resources: Resources) -> Iceberg:
    """Take the closed sets as transactions: their intersections are those same sets again.

    The edges are found at once, since they show whether the frame is a lattice at all.
    """
    column, counts = _read(frame, n)
    offsets, codes, labels = column.to_csr()
    if n and n not in counts:
        offsets, counts = np.append(0, offsets), np.append(n, counts)

    frequencies = np.bincount(codes, minlength=len(labels))
    rows = Database(offsets, codes.astype(np.int32), np.ones_like(counts), frequencies, len(counts))
    with Run(resources, "concepts", ADVICE) as run:
        rows, kept = keep_items(rows, np.flatnonzero(frequencies), run)
    numbers = np.zeros(len(labels), np.int64)
    numbers[kept] = np.arange(len(kept))
    given = Itemsets(make_sets(offsets, numbers[codes], len(kept)), counts)

    iceberg = Iceberg(labels[kept], n, int(counts.min(initial=max(n, 1))), resources, None, None)
    iceberg.algorithm = "closed-first"
    with iceberg.run("edges") as run:
        if np.count_nonzero(np.diff(offsets) == 0) > 1:
            raise ValueError(f"The empty itemset must have a count of n_transactions. {_WANTED}")
        iceberg.concepts = take_itemsets(given, np.argsort(-counts, kind="stable"), run)
        n_closed = 0
        for _, chunk in search(rows, Query(CLOSED, 1), run):
            n_closed += len(chunk.counts)
            if n_closed > len(counts):
                raise ValueError(f"The intersection of two itemsets is missing. {_WANTED}")
        iceberg.up = up = covers.parents_by_walk(rows, 1, iceberg.index, run)
    counts = iceberg.concepts.counts
    if (counts[up.ids] <= np.repeat(counts, np.diff(up.starts))).any():
        raise ValueError(f"An itemset has no higher count than one of its supersets. {_WANTED}")
    return iceberg


def _read(frame: Any, n: int) -> tuple[ItemsetArray, Int64s]:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"from_closed needs a DataFrame, not {type(frame).__name__}.")
    if "itemsets" not in frame or not ("count" in frame or "support" in frame):
        raise ValueError('from_closed needs the column "itemsets", and "count" or "support".')
    if frame["itemsets"].isna().any():
        raise ValueError(f"An itemset is missing. {_WANTED}")
    column = frame["itemsets"].array
    if not isinstance(column, ItemsetArray):
        column = ItemsetArray.from_sets(column)
    if pd.Series(column).duplicated().any():
        raise ValueError(f"An itemset occurs twice. {_WANTED}")

    scaled = frame["support"].to_numpy(float) * n if "support" in frame else None
    counts = np.rint(frame["count"] if "count" in frame else frame["support"] * n).to_numpy(float)
    if not ((counts >= 1) & (counts <= n)).all():
        raise ValueError(f"Each count must lie between 1 and n_transactions={n}.")
    if scaled is not None and not np.allclose(scaled, counts, rtol=1e-5, atol=1e-6 * n):
        raise ValueError(f"The supports are not counts out of n_transactions={n}.")
    return column, counts.astype(np.int64)
