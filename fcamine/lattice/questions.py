"""Single questions to a lattice. They go to the rows where possible, and need no other part."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from fcamine.engine.arrays import offsets_of
from fcamine.engine.index import find_all
from fcamine.engine.lattice.context import Context, build_context
from fcamine.engine.lattice.extents import Extent, first_holders
from fcamine.engine.run import Run
from fcamine.engine.sets import make_sets
from fcamine.engine.structs import Int64s
from fcamine.lattice.iceberg import Iceberg
from fcamine.options import item_list


def context_of_concepts(iceberg: Iceberg, run: Run) -> Context:
    """The concepts as rows of weight 1: a frequent itemset has the same closure there."""
    sets, counts = iceberg.concepts
    return build_context(sets, np.ones_like(counts), len(iceberg.labels), run)


def needs_rows(what: str) -> ValueError:
    return ValueError(
        f"{what} needs the transactions, and a lattice from from_closed has none. "
        "Build it with iceberg_lattice or concept_lattice."
    )


def not_an_item(item: Hashable, labels: np.ndarray) -> str:
    hint = f" Its items look like {', '.join(map(repr, labels[:3]))}." if len(labels) else ""
    return f"{item!r} is not an item of the data.{hint}"


class Questions:
    """Answers over *codes*: the positions in `labels`, which has the infrequent items too.

    `allowed` masks the codes that were not excluded.
    """

    def __init__(self, iceberg: Iceberg, allowed: np.ndarray | None) -> None:
        self.iceberg, self.data = iceberg, iceberg.transactions
        self.labels = iceberg.labels if self.data is None else self.data.labels
        self.allowed = np.ones(len(self.labels), bool) if allowed is None else allowed
        self._code_of = dict(zip(self.labels, range(len(self.labels)), strict=True))
        self.item_codes = np.array([self._code_of[item] for item in iceberg.labels], np.int64)
        self._item_numbers = np.full(len(self.labels), -1)
        self._item_numbers[self.item_codes] = np.arange(len(self.item_codes))

    @cached_property
    def context(self) -> Context:
        with self.iceberg.run("columns") as run:
            if self.data is None:
                return context_of_concepts(self.iceberg, run)
            offsets, codes, weights = self.data.offsets, self.data.codes, self.data.weights
            if not self.allowed.all():
                kept = self.allowed[codes]
                offsets, codes = offsets_of(kept)[offsets], codes[kept]
            weights = np.ones(len(self.data), np.int64) if weights is None else weights
            rows = make_sets(offsets, codes, len(self.labels))
            return build_context(rows, weights, len(self.labels), run)

    def codes(self, items: Any) -> Int64s:
        """Encode a collection of items, or a single one."""
        is_label = isinstance(items, tuple) and items in self._code_of
        return np.array([self._code(i) for i in ([items] if is_label else item_list(items))], int)

    def _code(self, item: Hashable) -> int:
        code = self._code_of.get(item)
        if code is None and self.data is None:
            raise needs_rows(f"{item!r} is in no closed itemset of this lattice, so the answer")
        if code is None:
            raise ValueError(not_an_item(item, self.labels))
        if not self.allowed[code]:
            raise ValueError(f"{item!r} was excluded from this lattice. Build one that keeps it.")
        return code

    def checked_id(self, concept: Any) -> int:
        if isinstance(concept, bool) or not isinstance(concept, Integral):
            raise TypeError(
                f"A concept id is an integer, not {concept!r}. concept(items) finds an itemset's."
            )
        size = len(self.iceberg.concepts.counts)
        if not 0 <= int(concept) < size:
            ids = f"the ids run from 0 to {size - 1}" if size else "this lattice is empty"
            raise ValueError(f"There is no concept {concept}: {ids}.")
        return int(concept)

    def intent(self, concept: Any) -> Int64s:
        return self.item_codes[self.iceberg.concepts.sets.members(self.checked_id(concept))]

    def count(self, codes: Int64s) -> int:
        if self.data is None:
            return int(self.iceberg.concepts.counts[self.concept(codes)])
        return Extent(self.context, codes).count

    def closure(self, codes: Int64s) -> Int64s:
        if self.data is None:
            return self.intent(self.concept(codes))
        closure = Extent(self.context, codes).intent()
        return closure[self.allowed[closure]]

    def concept(self, codes: Int64s) -> int:
        if self.data is None:
            return self._first_concept_with(codes)
        extent, iceberg = Extent(self.context, codes), self.iceberg
        if extent.count >= iceberg.min_count:
            return self._find(extent.intent())
        if iceberg.frequent is not iceberg:  # a whole lattice ends with the bottom concept
            return len(iceberg.frequent.concepts.counts)
        raise ValueError(
            f"{self._shown(codes)} has a count of {extent.count}, below this lattice's "
            f"{iceberg.min_count}, so it has no concept here. Lower the threshold, or ask for its "
            "closure or support."
        )

    def extent(self, concept: Any) -> pd.Index:
        if self.data is None:
            raise needs_rows("extent")
        return self.data.index[Extent(self.context, self.intent(concept)).rows()]

    def meet(self, a: Any, b: Any) -> int:
        return self.concept(np.union1d(self.intent(a), self.intent(b)))

    def join(self, a: Any, b: Any) -> int:
        common = np.intersect1d(self.intent(a), self.intent(b), assume_unique=True)
        return int(a) if a == b else self._find(common)

    def _find(self, intent: Int64s) -> int:
        """The id of a frequent closed itemset."""
        index = self.iceberg.frequent.index
        found = index.item_keys[self._item_numbers[intent]].sum(keepdims=True)
        find_all(index.directory, found)
        return int(found[0])

    def _first_concept_with(self, codes: Int64s) -> int:
        """The concepts descend by count, so this is the closure."""
        sets = make_sets(np.array([0, len(codes)]), codes, len(self.labels))
        with self.iceberg.run("concepts") as run:
            concept = int(first_holders(self.context, sets, run)[0])
        if concept < 0:
            shown = self._shown(codes)
            raise needs_rows(f"{shown} is below the threshold of this lattice, so the answer")
        return concept

    def _shown(self, codes: Int64s) -> str:
        return "{" + ", ".join(map(repr, self.labels[codes])) + "}"
