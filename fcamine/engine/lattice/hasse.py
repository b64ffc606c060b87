"""The two routes from the concepts to their generators and edges."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fcamine.engine import touch
from fcamine.engine.database import Database
from fcamine.engine.grouping import group_of_each, group_rows
from fcamine.engine.keys import SetIndex, find_rows
from fcamine.engine.lattice import snow
from fcamine.engine.miners import gather
from fcamine.engine.run import Run
from fcamine.engine.search import Part, search
from fcamine.engine.sets import Itemsets, take_itemsets
from fcamine.engine.structs import Int32s, Int64s
from fcamine.engine.twins import find_twins
from fcamine.engine.walk.tree import COVERS, GENERATORS
from fcamine.engine.walk.walker import Query


class Generators(NamedTuple):
    """Rows `starts[c]:starts[c + 1]` generate concept c. They are in a fixed order, short first."""

    itemsets: Itemsets
    starts: Int64s

    @property
    def most_in_one(self) -> int:
        return int(np.diff(self.starts).max(initial=0))


class Links(NamedTuple):
    """Concept c is linked to `ids[starts[c]:starts[c + 1]]`, which ascend."""

    starts: Int64s
    ids: Int32s

    def of(self, concept: int) -> Int32s:
        return self.ids[self.starts[concept] : self.starts[concept + 1]]


class TooManyGenerators(Exception):
    pass


def generators_by_walk(
    database: Database, min_count: int, index: SetIndex, most: float, run: Run
) -> Generators:
    """Talky-G and Touch. Gives up with `TooManyGenerators` after `most` rows."""

    def parts() -> Iterator[Part]:
        for part in search(database, Query(GENERATORS, min_count, item_keys=index.item_keys), run):
            yield part
            if run.found > most:
                raise TooManyGenerators

    found = gather(parts(), run)
    find_rows(index, found.keys, run)
    n_concepts, n_items = len(index.keys), len(index.item_keys)
    starts, rows = touch.sieve(
        found.itemsets, found.keys, n_concepts, n_items, touch.KEEP_MINIMAL, run
    )
    return Generators(take_itemsets(found.itemsets, rows, run), starts)


def parents_by_snow(index: SetIndex, generators: Generators, run: Run) -> Links:
    sets, starts = generators.itemsets.sets, generators.starts
    return Links(*snow.parents_from_generators(index, sets, starts, run))


def parents_by_walk(database: Database, min_count: int, index: SetIndex, run: Run) -> Links:
    """The edges from the closed sets alone."""
    parents, children = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    keys = index.item_keys
    if twins := find_twins(database, run):
        database, keys = twins.database, twins.fold_keys(keys)
    for _, chunk in search(database, Query(COVERS, min_count, item_keys=keys), run):
        run.charge(2 * chunk.nbytes, len(chunk.keys))
        parents.append(chunk.counts)
        children.append(chunk.keys)
    parent, child = np.concatenate(parents), np.concatenate(children)
    del parents, children
    find_rows(index, parent, run)
    find_rows(index, child, run)
    starts, edges = group_rows(child, len(index.keys), run)
    return Links(starts, snow.sorted_parents(starts, parent[edges], run))


def generators_by_snow(
    concepts: Itemsets, parents: Links, n_items: int, run: Run, first: int = 0
) -> Generators:
    """The generators of the concepts from `first` on."""
    sets, owners = snow.generators_from_parents(concepts.sets, first, *parents, n_items, run)
    found = Itemsets(sets, concepts.counts[owners])
    starts, rows = touch.sieve(found, owners, len(concepts.counts), n_items, touch.KEEP_ALL, run)
    return Generators(take_itemsets(found, rows, run), starts)


def reverse(links: Links, run: Run) -> Links:
    """The children of each concept, from the parents of each."""
    starts, edges = group_rows(links.ids.astype(np.int64), len(links.starts) - 1, run)
    return Links(starts, group_of_each(links.starts, run)[edges])
