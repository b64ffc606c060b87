"""One call of a miner: its options checked, and turned into a question for the engine."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from fcamine import options
from fcamine.bridge import all_rows, codes_of, excluded_codes, itemset_frame
from fcamine.data import as_transactions
from fcamine.engine.database import Database, holding, keep_items, reweigh
from fcamine.engine.matching import count_each
from fcamine.engine.miners import (
    CHARM,
    CLOSED,
    FREQUENT,
    GENERATORS,
    MAXIMAL,
    RARE,
    UNLIMITED,
    Query,
    mine,
)
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, only_the_empty_set, take_itemsets, with_new_items
from fcamine.engine.structs import Int64s
from fcamine.engine.top_k import mine_top

_FEWER = "Raise min_support or min_count, set max_length, exclude the most common items"
_STREAM = "take them in batches from iter_itemsets"
_WORDING = {
    CLOSED: ("closed itemsets", f"{_FEWER}, ask for the top_k, or {_STREAM}."),
    CHARM: ("closed itemsets", f'{_FEWER}, ask for the top_k, or use algorithm="lcm".'),
    FREQUENT: ("frequent itemsets", f"{_FEWER}, use closed_itemsets instead, or {_STREAM}."),
    MAXIMAL: ("maximal itemsets", f"{_FEWER}, or {_STREAM}."),
    GENERATORS: ("generators", f"{_FEWER}, or raise max_memory."),
    RARE: ("rare itemsets", f"{_FEWER}, or raise max_memory."),
}


class Request:
    """The engine mines the rows that hold the included items, without those items."""

    def __init__(
        self,
        miner: int,
        data: Any,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        top_k: int | None = None,
        min_length: int | None = None,
        max_length: int | None = None,
        include: Any = None,
        exclude: Any = None,
        algorithm: str = "auto",
        n_jobs: int | None = None,
        executor: Any = None,
        progress: bool | None = None,
        max_memory: int | None = None,
    ) -> None:
        if options.choice("algorithm", algorithm, ("auto", "lcm", "charm")) == "charm":
            miner = CHARM
        self.resources = options.resources(n_jobs, executor, progress, max_memory)
        self.top_k = None if top_k is None else options.whole_number("top_k", top_k, 1)
        shortest, longest = _lengths(min_length, max_length)
        self.transactions = transactions = as_transactions(data)
        if self.top_k and min_support is None and min_count is None:
            min_count = 1
        count = options.threshold(transactions.n, min_support, min_count)

        excluded = excluded_codes(transactions, exclude)
        self.rows = self.all_rows = all_rows(transactions)
        self.included: list[int] = []
        if include is not None:
            self.included = codes_of(transactions.labels, options.item_list(include)).tolist()
        is_possible = {-1, *excluded}.isdisjoint(self.included)
        if not is_possible or len(self.included) > longest or transactions.n < count:
            self.included, shortest, longest = [], 1, 0
            self.rows = reweigh(self.rows, np.zeros_like(self.rows.weights))
        self.rows = holding(self.rows, self.included)
        wanted = self.rows.counts >= (0 if miner == RARE else count)
        if excluded or self.included:
            wanted[excluded + self.included] = False
        self.wanted = wanted.nonzero()[0]
        n_included = len(self.included)
        self.query = Query(miner, count, max(shortest - n_included, 0), longest - n_included)

    def run(self) -> Run:
        return Run(self.resources, *_WORDING[self.query.miner])

    def database(self, run: Run) -> tuple[Database, Int64s]:
        return keep_items(self.rows, self.wanted, run)

    def result(self) -> pd.DataFrame:
        with self.run() as run:
            if self.top_k:
                found, kept = mine_top(self.rows, self.wanted, self.query, self.top_k, run)
                return self.frame(found, kept, run)
            database, kept = self.database(run)
            found = mine(database, self.query, run)
            if self.included and self.query.miner in (GENERATORS, RARE):
                found = self._needing_each_included(found, kept, run)
            return self.frame(found, kept, run)

    def frame(self, found: Itemsets, kept: Int64s, run: Run) -> pd.DataFrame:
        """The engine's rows, with the included items put back."""
        if self.included:
            n_mined, kept = len(kept), np.append(kept, self.included)
            found = Itemsets(with_new_items(found.sets, n_mined, len(kept), run), found.counts)
        return itemset_frame(found, self.transactions.labels[kept], self.transactions.n, run)

    def _needing_each_included(self, found: Itemsets, kept: Int64s, run: Run) -> Itemsets:
        """Keep the sets that are minimal in the included items too, which the walk never saw."""
        min_count = self.query.min_count
        if self.rows.n < min_count and self.query.miner == RARE and self.query.min_length == 0:
            found = only_the_empty_set(self.rows.n, len(kept))
        for item in self.included:
            others = holding(self.all_rows, [code for code in self.included if code != item])
            counts = count_each(others, kept, found.sets, run)
            passing = np.flatnonzero((counts > found.counts) & (counts >= min_count))
            found = take_itemsets(found, passing, run)
        return found


def _lengths(min_length: int | None, max_length: int | None) -> tuple[int, int]:
    shortest = 1 if min_length is None else options.whole_number("min_length", min_length, 0)
    longest = UNLIMITED if max_length is None else options.whole_number("max_length", max_length, 1)
    if shortest > longest:
        raise ValueError(f"min_length={shortest} is above max_length={longest}.")
    return max(shortest, 1), longest
