"""Minimal rare itemsets: where Talky-G's tree runs out.

Szathmary, Valtchev, Napoli and Godin, "Efficient Vertical Mining of Minimal Rare Itemsets", 2012.
Every proper subset of a minimal rare itemset is a frequent generator, so it is the union of a node
and an earlier sibling. The walk reports each infrequent union, and `border` tests the other
subsets.
"""

from __future__ import annotations

from fcamine.engine.jit import helper
from fcamine.engine.sets import put_item
from fcamine.engine.walk.counting import count_at
from fcamine.engine.walk.tree import Node, Walk, emit


@helper
def report(walk: Walk, parent: Node, position: int, node: Node) -> None:
    if walk.min_length <= node.n_chosen + 1 <= walk.max_length:
        for i in range(position):
            count = count_at(walk, parent, node, i, parent.layout)
            if count < walk.min_count:
                put_item(walk.chosen, node.n_chosen, parent.items[i])
                emit(walk, node.n_chosen + 1, 0, count, 0)
