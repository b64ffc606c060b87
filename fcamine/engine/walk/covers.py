"""The edges of the lattice from the closed sets alone, without generators.

The children of a concept are the minimal ones among the closures that one more item gives (Lindig,
"Fast Concept Analysis", 2000). So at each node of LCM's tree the walk tries all entries, the barred
too. The closure is minimal if each item that it takes in has just the same rows.
"""

from __future__ import annotations

from fcamine.engine.jit import inline
from fcamine.engine.walk.counting import implies
from fcamine.engine.walk.tree import SPARSE, Node, Walk, emit


@inline
def is_minimal(
    walk: Walk, parent: Node, node: Node, position: int, n_ahead: int, layout: int
) -> bool:
    """Whether no entry ahead has more than the node's rows.

    LCM's prefix test has seen to the entries behind, so of equal ones only the last gets here.
    """
    for i in range(n_ahead if layout == SPARSE else position):
        other = walk.ahead[i] if layout == SPARSE else i
        if implies(walk, parent, node, other, layout) & (parent.counts[other] > node.count):
            return False
    return True


@inline
def report(walk: Walk, parent: Node, node: Node) -> None:
    """Output an edge as an empty row, with the parent's key in the place of the count."""
    if node.is_cover and node.n_chosen:
        emit(walk, 0, 0, parent.key, node.key)
