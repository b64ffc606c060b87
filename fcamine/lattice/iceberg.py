"""The arrays behind a lattice. Each is computed when first asked for, by the cheaper route."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fcamine.data import Transactions
from fcamine.engine.database import Database
from fcamine.engine.index import SetIndex, index_sets
from fcamine.engine.lattice import covers, meets, snow, touch
from fcamine.engine.lattice.generators import Generators, TooManyGenerators, by_faces, by_walk
from fcamine.engine.lattice.links import Links, reverse
from fcamine.engine.miners import CLOSED, Query, mine
from fcamine.engine.run import Resources, Run
from fcamine.engine.sets import Itemsets
from fcamine.engine.twins import is_wide
from fcamine.errors import ResultTooLarge

ALGORITHMS = "auto", "snow-touch", "closed-first"
ADVICE = "Raise min_support or min_count, exclude the most common items, or raise max_memory."


@dataclass(eq=False)
class Iceberg:
    """Concepts by descending count, their generators and their links, over item numbers.

    The concepts always come in LCM's order, so every route gives them the same ids.
    """

    labels: np.ndarray
    n: int
    min_count: int
    resources: Resources
    database: Database | None
    transactions: Transactions | None
    algorithm: str = "auto"
    _touched: touch.Touched | None = None
    """What Touch found, from the concepts until the generators."""
    _has_touch_failed: bool = False

    def run(self, unit: str) -> Run:
        return Run(self.resources, unit, ADVICE)

    @cached_property
    def concepts(self) -> Itemsets:
        """Touch finds the generators on the way, unless they would hold up the concepts."""
        assert self.database
        if self.algorithm != "closed-first" and not is_wide(self.database):
            with suppress(TooManyGenerators, ResultTooLarge), self.run("concepts") as run:
                self._touched = touch.walk(self.database, self.min_count, run)
                return self._touched.concepts
            self._has_touch_failed = True
        with self.run("concepts") as run:
            return mine(self.database, Query(CLOSED, self.min_count), run)

    @cached_property
    def index(self) -> SetIndex:
        sets, touched = self.concepts.sets, self._touched
        with self.run("concepts") as run:
            known = touched and touched.index_concepts(run)
            return known or index_sets(sets, len(self.labels), run)

    @cached_property
    def _up_by_rows(self) -> Links | None:
        assert self.database
        if self.algorithm == "snow-touch" or not is_wide(self.database):
            return None
        concepts, index = self.concepts, self.index
        with self.run("edges") as run:
            return meets.parents_by_rows(self.database, concepts, index, run)

    @cached_property
    def _walked_generators(self) -> Generators | None:
        """The generators from Touch or Talky-G, or None where the edges are to come first."""
        if self.algorithm == "closed-first":
            return None
        assert self.database
        index, is_auto = self.index, self.algorithm == "auto"
        if is_auto and (self._has_touch_failed or self._up_by_rows):
            return None
        setbacks = (TooManyGenerators, ResultTooLarge) if is_auto else ()
        with suppress(*setbacks), self.run("generators") as run:
            found = self._touched and touch.generators(self._touched, index, run)
            self._touched = None
            return found or by_walk(self.database, self.min_count, index, is_auto, run)
        return None

    @cached_property
    def up(self) -> Links:
        """The parents of each concept."""
        assert self.database
        if self._up_by_rows:
            return self._up_by_rows
        index, found = self.index, self._walked_generators
        with self.run("edges") as run:
            if found is None or found.is_crowded:
                return covers.parents_by_walk(self.database, self.min_count, index, run)
            return snow.parents_from_generators(index, found.itemsets.sets, found.starts, run)

    @cached_property
    def down(self) -> Links:
        """The children of each concept."""
        up = self.up
        with self.run("edges") as run:
            return reverse(up, run)

    @cached_property
    def generators(self) -> Generators:
        if self._walked_generators:
            return self._walked_generators
        up = self.up
        with self.run("generators") as run:
            return by_faces(self.concepts, up, len(self.labels), run)

    @property
    def frequent(self) -> Iceberg:
        """The part without a concept of count 0."""
        return self
