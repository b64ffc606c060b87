"""LCM: closed itemsets by prefix-preserving closure extension.

Uno, Asai, Uchida and Arimura, "An Efficient Algorithm for Enumerating Closed Patterns in
Transaction Databases", 2004. A child is the closure of its parent and one candidate. If that
closure takes in a barred item, it belongs to another branch, and so does all below it. Each closed
itemset is therefore reached once, and nothing found has to be remembered.
"""

from __future__ import annotations

from fcamine.engine.jit import inline
from fcamine.engine.walk.counting import implies_behind
from fcamine.engine.walk.tree import Node, Walk, emit


@inline
def preserves_prefix(
    walk: Walk, parent: Node, node: Node, position: int, n_behind: int, layout: int
) -> bool:
    return not implies_behind(walk, parent, node, position, n_behind, layout)


@inline
def report(walk: Walk, node: Node) -> None:
    if walk.min_length <= node.n_chosen + node.n_implied <= walk.max_length:
        emit(walk, node.n_chosen, node.n_implied, node.count, 0)
