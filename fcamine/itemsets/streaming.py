"""Itemsets that need not fit in memory: in batches, or only counted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fcamine import options
from fcamine.engine import intervals
from fcamine.engine.miners import CLOSED, FREQUENT, MAXIMAL, Chunk, Query, stream
from fcamine.engine.sets import Itemsets, concatenate
from fcamine.itemsets.request import Request

_KINDS = {"closed": CLOSED, "frequent": FREQUENT, "maximal": MAXIMAL}
BATCH_ROWS = 1 << 18


def iter_itemsets(
    data: Any, min_support: float | None = None, *, kind: str = "closed", **shared: Any
) -> Iterator[pd.DataFrame]:
    """Yield itemsets in batches, in bounded memory and in no particular order.

    Parameters
    ----------
    data, min_support, **shared
        As in `closed_itemsets`.
    kind : {"closed", "frequent", "maximal"}

    Yields
    ------
    DataFrame
        `support, itemsets, count`. No batch is empty.

    Examples
    --------
    >>> sum(len(batch) for batch in iter_itemsets([range(20)], min_count=1, kind="frequent"))
    1048575
    """
    return _batches(_request(kind, data, min_support, shared))


def count_itemsets(
    data: Any, min_support: float | None = None, *, kind: str = "closed", **shared: Any
) -> pd.Series:
    """Count itemsets by length, without keeping them.

    The parameters are those of `iter_itemsets`.

    Examples
    --------
    >>> count_itemsets([{"tea", "jam", "egg"}], min_count=1, kind="frequent").to_dict()
    {1: 3, 2: 3, 3: 1}
    """
    request = _request(kind, data, min_support, shared)
    tally: Counter[int] = Counter()
    if request.top_k:
        tally.update(request.result()["itemsets"].itemset.len().value_counts().to_dict())
    else:
        with request.run() as run:
            for chunk in stream(request.database(run)[0], request.query, run):
                by_length = intervals.count_by_length(chunk, request.query)
                tally.update({size + len(request.included): n for size, n in by_length.items()})
    lengths = sorted(+tally)
    dtype = np.int64 if tally.total() < 2**63 else object
    index = pd.Index(lengths, np.int64, name="length")
    return pd.Series([tally[length] for length in lengths], index, dtype, "count")


def _request(kind: str, data: Any, min_support: float | None, shared: dict[str, Any]) -> Request:
    miner = _KINDS[options.choice("kind", kind, _KINDS)]
    if shared.get("algorithm") == "charm":
        raise ValueError('Charm keeps all that it finds, so it cannot stream. Use algorithm="lcm".')
    if miner == MAXIMAL and shared.get("top_k") is not None:
        raise ValueError("top_k applies to closed and frequent itemsets, not to maximal ones.")
    return Request(miner, data, min_support, **shared)


def _batches(request: Request) -> Iterator[pd.DataFrame]:
    if request.top_k:
        yield from (frame for frame in [request.result()] if len(frame))
        return
    with request.run() as run:
        database, kept = request.database(run)
        for found in _pieces(stream(database, request.query, run), request.query):
            with run.passing():
                frame = request.frame(found, kept, run)
            yield frame


def _pieces(chunks: Iterator[Chunk], query: Query) -> Iterator[Itemsets]:
    for chunk in chunks:
        if query.miner == FREQUENT:
            yield from intervals.expand_in_batches(chunk, query, BATCH_ROWS)
        elif len(chunk.counts):
            # A copy, so that a batch that is kept does not keep a walker's whole buffer.
            yield Itemsets(concatenate([chunk.sets]), chunk.counts.copy())
