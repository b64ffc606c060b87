"""The edges of a lattice from its closed sets alone (see `walk.covers`)."""

from __future__ import annotations

import numpy as np

from fcamine.engine.database import Database
from fcamine.engine.index import SetIndex, find_rows
from fcamine.engine.lattice.links import Links, link
from fcamine.engine.run import Run
from fcamine.engine.search import search
from fcamine.engine.twins import find_twins
from fcamine.engine.walk.tree import COVERS
from fcamine.engine.walk.walker import Query


def parents_by_walk(database: Database, min_count: int, index: SetIndex, run: Run) -> Links:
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
    return link(child, parent, len(index.keys), run)
