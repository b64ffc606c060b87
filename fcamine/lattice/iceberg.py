"""The arrays behind a lattice. Each is computed when first asked for, by the cheaper route."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fcamine.data import Transactions
from fcamine.engine.database import Database
from fcamine.engine.keys import SetIndex, index_sets
from fcamine.engine.lattice import hasse
from fcamine.engine.lattice.hasse import Generators, Links
from fcamine.engine.miners import CLOSED, Query, mine
from fcamine.engine.run import Resources, Run
from fcamine.engine.sets import Itemsets
from fcamine.errors import ResultTooLarge

ALGORITHMS = "auto", "snow-touch", "closed-first"
ADVICE = "Raise min_support or min_count, exclude the most common items, or raise max_memory."

GENERATORS_PER_CONCEPT = 3
"""Beyond this, "auto" stops looking for generators and takes the edges from the closed sets."""
FEW_GENERATORS = 4096
"""So many cost next to nothing in all. In one concept, more can stall Snow."""


@dataclass(eq=False)
class Iceberg:
    """Concepts by descending count, their generators and their links, over item numbers.

    The concepts always come from LCM, so every route gives them the same ids.
    """

    labels: np.ndarray
    n: int
    min_count: int
    resources: Resources
    database: Database | None
    transactions: Transactions | None
    algorithm: str = "auto"

    def run(self, unit: str) -> Run:
        return Run(self.resources, unit, ADVICE)

    @cached_property
    def concepts(self) -> Itemsets:
        assert self.database
        with self.run("concepts") as run:
            return mine(self.database, Query(CLOSED, self.min_count), run)

    @cached_property
    def index(self) -> SetIndex:
        sets = self.concepts.sets
        with self.run("concepts") as run:
            return index_sets(sets, len(self.labels), run)

    @cached_property
    def _walked_generators(self) -> Generators | None:
        """The generators from Talky-G, or None on the closed-first route."""
        if self.algorithm == "closed-first":
            return None
        assert self.database
        index = self.index
        most: float = FEW_GENERATORS + GENERATORS_PER_CONCEPT * len(index.keys)
        most = most if self.algorithm == "auto" else math.inf
        try:
            with self.run("generators") as run:
                return hasse.generators_by_walk(self.database, self.min_count, index, most, run)
        except hasse.TooManyGenerators:
            return None
        except ResultTooLarge:
            if self.algorithm == "auto":
                return None
            raise

    @cached_property
    def up(self) -> Links:
        """The parents of each concept."""
        assert self.database
        index, generators = self.index, self._walked_generators
        if generators and self.algorithm == "auto" and generators.most_in_one > FEW_GENERATORS:
            generators = None
        with self.run("edges") as run:
            if generators:
                return hasse.parents_by_snow(index, generators, run)
            return hasse.parents_by_walk(self.database, self.min_count, index, run)

    @cached_property
    def down(self) -> Links:
        """The children of each concept."""
        up = self.up
        with self.run("edges") as run:
            return hasse.reverse(up, run)

    @cached_property
    def classes(self) -> Generators:
        if self._walked_generators:
            return self._walked_generators
        up = self.up
        with self.run("generators") as run:
            return hasse.generators_by_snow(self.concepts, up, len(self.labels), run)

    @property
    def frequent(self) -> Iceberg:
        """The part without a concept of count 0."""
        return self
