"""The edges of the lattice from the closed sets alone, without generators.

The children of a concept are the minimal ones among the closures that one more item gives (Lindig,
"Fast Concept Analysis", 2000). So at each node of LCM's tree the walk tries all entries, the barred
too. The closure is minimal if each item that it takes in has just the same rows.
"""

from __future__ import annotations

from fcamine.engine.jit import inline
from fcamine.engine.walk.tree import Node, Walk, emit


@inline
def report(walk: Walk, parent: Node, node: Node) -> None:
    """Output an edge as an empty row, with the parent's key in the place of the count.

    LCM's prefix test has seen to the entries behind, so of equal ones only the last gets here.
    """
    if node.n_chosen == 0:
        return
    for i in range(parent.n_implied, node.n_implied):
        if walk.implied_before[i] != node.count:
            return
    emit(walk, 0, 0, parent.key, node.key)
