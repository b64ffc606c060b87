"""Maximal frequent itemsets: LCM's tree, pruned by a pivot.

Uno, Kiyomi and Arimura, "LCM ver. 2", 2004. At each node, candidates are added greedily until no
more fit. Any other maximal set of the subtree holds a candidate that was left out, so the walk
branches on those alone. Where all candidates fit, the whole subtree is settled at once.
"""

from __future__ import annotations

from fcamine.engine.bits import popcount
from fcamine.engine.columns import count_both, intersect
from fcamine.engine.jit import helper, inline
from fcamine.engine.sets import put_item
from fcamine.engine.structs import Int64s
from fcamine.engine.walk.tree import SPARSE, WORD, Node, Walk, emit, has_scratch


@helper
def report(walk: Walk, node: Node) -> None:
    count, n_pivots = node.count, 0
    if node.stop == 0:
        if node.is_extensible:
            return
    elif node.layout == SPARSE:  # too few items go together for a pivot to pay
        return
    else:
        n_words = 1 if node.layout == WORD else len(node.tidset)
        if not has_scratch(walk, node, n_words):
            return
        rows = walk.scratch[node.top : node.top + n_words]
        if node.layout == WORD:
            rows[0] = node.word
        else:
            intersect(node.tidset, node.tidset, rows)
        for i in range(node.n_candidates):
            left = _count(node, rows, node.columns[i])
            if left >= walk.min_count:
                _restrict(node, rows, node.columns[i])
                put_item(walk.implied, node.n_implied + n_pivots, node.items[i])
                _swap(node, i, n_pivots)
                count, n_pivots = left, n_pivots + 1
        node.next = n_pivots
        for i in range(node.n_candidates, len(node.items)):
            if _count(node, rows, node.columns[i]) >= walk.min_count:
                return
    if walk.min_length <= node.n_chosen + node.n_implied + n_pivots <= walk.max_length:
        emit(walk, node.n_chosen, node.n_implied + n_pivots, count, 0)


@inline
def _count(node: Node, rows: Int64s, column: int) -> int:
    if node.layout == WORD:
        return popcount(rows[0] & column)
    return count_both(rows, node.matrix[column:], node.shifts)


@inline
def _restrict(node: Node, rows: Int64s, column: int) -> None:
    if node.layout == WORD:
        rows[0] &= column
    else:
        intersect(rows, node.matrix[column:], rows)


@inline
def _swap(node: Node, i: int, j: int) -> None:
    node.items[i], node.items[j] = node.items[j], node.items[i]
    node.counts[i], node.counts[j] = node.counts[j], node.counts[i]
    node.columns[i], node.columns[j] = node.columns[j], node.columns[i]
