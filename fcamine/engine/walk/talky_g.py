"""Talky-G: frequent generators, each with the key of its closure.

Szathmary, Valtchev, Napoli and Godin, "Efficient Vertical Mining of Frequent Closures and
Generators", 2009. The chosen items of a node form a generator if no subset has their count. The
walk tests the two subsets at hand: the parent, and the sibling that lent the candidate. The few
others that slip through share their closure with a subset, and `touch` removes them. The paper
consults a table of all earlier generators instead, which would tie the subtrees to each other.
"""

from __future__ import annotations

from fcamine.engine.jit import inline
from fcamine.engine.walk.tree import Node, Walk, emit, swap


@inline
def bar_redundant(node: Node, n_candidates: int) -> int:
    """Bar the candidates whose count the node's own item did not lower. Returns how many remain."""
    entries, i = node.entries, 0
    while i < n_candidates:
        entry = entries[i]
        if entry.count == entry.before:
            n_candidates -= 1
            swap(entry, entries[n_candidates])
        else:
            i += 1
    return n_candidates


@inline
def report(walk: Walk, node: Node) -> None:
    emit(walk, node.n_chosen, 0, node.count, node.key)
