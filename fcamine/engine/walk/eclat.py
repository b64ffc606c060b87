"""Eclat: all frequent itemsets, reported as intervals.

Zaki, Parthasarathy, Ogihara and Li, "New Algorithms for Fast Discovery of Association Rules", 1997.
Adding implied items never changes a node's count, so the walk does not branch on them. A node
stands for every set from its chosen items up to those and all implied ones, and `intervals` writes
these out.
"""

from __future__ import annotations

from fcamine.engine.jit import inline
from fcamine.engine.walk.tree import Node, Walk, emit


@inline
def report(walk: Walk, node: Node) -> None:
    """The row's key is the number of its first items, which each set of the interval holds."""
    if node.n_chosen + node.n_implied >= walk.min_length:
        emit(walk, node.n_chosen, node.n_implied, node.count, node.n_chosen)
