"""Charm: closed itemsets by merging in the IT-tree, and subsumption by hash.

Zaki and Hsiao, "CHARM: An Efficient Algorithm for Closed Itemset Mining", 2002. Joining a node X
with a sibling Y has four cases:

1. t(X) = t(Y): Y joins X, and only one of the two is expanded (`has_twin`).
2. t(X) ⊂ t(Y): Y joins X. It is an implied item.
3. t(X) ⊃ t(Y): cannot occur, since X is joined with siblings of no lower count.
4. Otherwise XY is a child of X.

A set found this way may still lack an item of an earlier branch. It then has the rows, and so the
key, of its closure, and `touch.unsubsumed` drops it. The paper's key is the sum of the row numbers.
Merged rows have no numbers, so the key here sums over the items that the rows share.
"""

from __future__ import annotations

from fcamine.engine.jit import inline
from fcamine.engine.structs import Table
from fcamine.engine.walk.counting import implies_any
from fcamine.engine.walk.tree import Entry, Node, Walk, emit


@inline
def has_twin(walk: Walk, parent: Node, node: Node, behind: Table[Entry], layout: int) -> bool:
    for i in range(len(behind)):
        is_tie = behind[i].count == node.count
        if is_tie and implies_any(walk, parent, node, behind[i : i + 1], layout):
            return True
    return False


@inline
def report(walk: Walk, node: Node) -> None:
    emit(walk, node.n_chosen, node.n_implied, node.count, node.key)
