"""The generators of each concept, from a walk of their own or from the faces."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fcamine.engine import classes
from fcamine.engine.database import Database
from fcamine.engine.index import SetIndex, find_rows
from fcamine.engine.lattice.faces import generators_from_parents
from fcamine.engine.lattice.links import Links
from fcamine.engine.miners import gather
from fcamine.engine.run import Run
from fcamine.engine.search import Part, search
from fcamine.engine.sets import Itemsets, take_itemsets
from fcamine.engine.structs import Int64s
from fcamine.engine.walk.tree import GENERATORS
from fcamine.engine.walk.walker import Query

PER_CONCEPT = 3
"""With more generators for each concept, the edges come sooner without them."""
FEW = 4096
"""So many further ones cost next to nothing."""
CROWD = 4096
"""More generators in one concept can stall Snow."""


class Generators(NamedTuple):
    """Rows `starts[c]:starts[c + 1]` generate concept c. They are in a fixed order, short first."""

    itemsets: Itemsets
    starts: Int64s

    @property
    def is_crowded(self) -> bool:
        """Only every `CROWD`th row is looked at, since each crowd has one of those."""
        ends = self.starts.searchsorted(np.arange(0, self.starts[-1], CROWD), "right")
        return bool((self.starts[ends] - self.starts[ends - 1]).max(initial=0) > CROWD)


class TooManyGenerators(Exception):
    pass


def check_number(n_generators: int, n_concepts: int) -> None:
    if n_generators > FEW + PER_CONCEPT * n_concepts:
        raise TooManyGenerators


def by_walk(
    database: Database, min_count: int, index: SetIndex, may_give_up: bool, run: Run
) -> Generators:
    """Talky-G, with each set sorted into the class of its closure."""
    n_concepts, n_items = len(index.keys), len(index.item_keys)

    def parts() -> Iterator[Part]:
        for part in search(database, Query(GENERATORS, min_count, item_keys=index.item_keys), run):
            yield part
            if may_give_up:
                check_number(run.found, n_concepts)

    found = gather(parts(), run)
    find_rows(index, found.keys, run)
    return _by_concept(found.itemsets, found.keys, n_concepts, n_items, classes.KEEP_MINIMAL, run)


def by_faces(concepts: Itemsets, up: Links, n_items: int, run: Run, first: int = 0) -> Generators:
    """The generators of the concepts from `first` on."""
    sets, owners = generators_from_parents(concepts.sets, first, up, n_items, run)
    found = Itemsets(sets, concepts.counts[owners])
    return _by_concept(found, owners, len(concepts.counts), n_items, classes.KEEP_ALL, run)


def _by_concept(
    found: Itemsets, owners: Int64s, n_concepts: int, n_items: int, keep: int, run: Run
) -> Generators:
    starts, rows = classes.sieve(found, classes.group(owners, n_concepts, run), n_items, keep, run)
    return Generators(take_itemsets(found, rows, run), starts)
