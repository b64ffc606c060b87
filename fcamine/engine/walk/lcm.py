"""LCM: closed itemsets by prefix-preserving closure extension.

Uno, Asai, Uchida and Arimura, "An Efficient Algorithm for Enumerating Closed Patterns in
Transaction Databases", 2004. A child is the closure of its parent and one candidate. If that
closure takes in a barred item, it belongs to another branch, and so does all below it. Each closed
itemset is therefore reached once, and nothing found has to be remembered.
"""

from __future__ import annotations

from fcamine.engine.jit import inline
from fcamine.engine.structs import Table
from fcamine.engine.walk.counting import implies_any
from fcamine.engine.walk.tree import Entry, Node, Walk, emit


@inline
def preserves_prefix(
    walk: Walk, parent: Node, node: Node, barred: Table[Entry], layout: int
) -> bool:
    return not implies_any(walk, parent, node, barred, layout)


@inline
def report(walk: Walk, node: Node) -> None:
    if walk.min_length <= node.n_chosen + node.n_implied <= walk.max_length:
        emit(walk, node.n_chosen, node.n_implied, node.count, 0)
