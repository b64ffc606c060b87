"""One child of a node: whether it belongs to the miner's tree, and what it inherits."""

from __future__ import annotations

from fcamine.engine.jit import inline
from fcamine.engine.sets import put_item
from fcamine.engine.walk import charm, counting, covers, cube, lcm, talky_g, thinning
from fcamine.engine.walk.deliver import deliver, open_rows
from fcamine.engine.walk.tree import (
    BLOCKS,
    CHARM,
    CLOSED,
    COVERS,
    GENERATORS,
    MAXIMAL,
    RARE,
    SPARSE,
    TOUCH,
    Node,
    Walk,
    closure_key,
    has_scratch,
    needs_barred_counts,
)


@inline
def expand(walk: Walk, miner: int, parent: Node, position: int, node: Node, layout: int) -> bool:
    """Find the node's rows, implied items and entries, unless it belongs to another branch.

    A sparse parent counts all entries in one pass. With bit columns, each is counted only when it
    is sure to be needed.
    """
    ahead, behind, n_ahead, n_behind = walk.ahead, walk.behind, 0, 0
    if layout == SPARSE:
        open_rows(walk, parent, position)
        if not needs_barred_counts(miner) and thinning.suits(walk, parent, position):
            thinning.thin_out(walk, parent, position, node)
            if walk.wanted:
                return False
        n_ahead, n_behind = deliver(walk, parent, position, node.count)
    elif layout == BLOCKS and not has_scratch(walk, node, len(parent.tidset)):
        return False
    counting.select_rows(walk, parent, position, node, layout)
    if not _belongs(walk, miner, parent, position, node, n_ahead, n_behind, layout):
        return False

    node.n_chosen, node.n_implied = walk.depth, parent.n_implied
    if walk.depth:
        put_item(walk.chosen, walk.depth - 1, parent.items[position])
    if layout != SPARSE:
        n_ahead = counting.frequent_among(walk, parent, node, 0, position, ahead, layout)
    n_ahead = counting.take_implied(walk, parent, node, ahead[:n_ahead], layout)
    is_open = _is_open(walk, miner, parent, position, node, n_ahead)

    acting = miner  # Touch is LCM on LCM's tree, and Talky-G beside it
    if miner == TOUCH:
        acting = CLOSED if node.is_closed else GENERATORS
    if not _needs_barred(acting, is_open):
        n_behind = 0
    elif layout != SPARSE:
        end = len(parent.items)
        n_behind = counting.frequent_among(walk, parent, node, position + 1, end, behind, layout)
    n_own = node.n_implied
    if acting == GENERATORS or miner == CHARM:  # with no prefix test, barred items can be implied
        n_behind = counting.take_implied(walk, parent, node, behind[:n_behind], layout)
    if miner == GENERATORS or miner == TOUCH or miner == CHARM or miner == COVERS:
        node.key = closure_key(walk, parent, node)
    node.n_implied = n_own

    if (acting == GENERATORS or miner == RARE) and walk.depth:
        barred = behind[n_behind:]
        n_redundant = talky_g.bar_redundant(walk, parent, node, ahead[:n_ahead], barred, layout)
        n_ahead -= n_redundant
        n_behind += n_redundant * (miner != RARE)
    if miner == MAXIMAL:
        node.is_extensible = n_ahead + n_behind > 0
    node.n_candidates, node.next = n_ahead, 0
    node.stop = (n_ahead + n_behind * (miner == COVERS)) * is_open
    if node.stop and has_scratch(walk, node, 3 * (n_ahead + n_behind)):
        node.is_frozen = _is_frozen(miner, parent, position)
        if not node.is_frozen and n_ahead > 1:
            counting.sort_candidates(walk, parent, node, ahead[:n_ahead], layout)
        counting.make_entries(walk, parent, node, ahead[:n_ahead], behind[:n_behind], layout)
    return not walk.wanted


@inline
def _belongs(
    walk: Walk,
    miner: int,
    parent: Node,
    position: int,
    node: Node,
    n_ahead: int,
    n_behind: int,
    layout: int,
) -> bool:
    if miner == CHARM:
        return not charm.has_twin(walk, parent, node, position, n_behind, layout)
    if miner == TOUCH:
        node.is_closed = parent.is_closed and lcm.preserves_prefix(
            walk, parent, node, position, n_behind, layout
        )
    if miner != CLOSED and miner != MAXIMAL and miner != COVERS:
        return True
    if not lcm.preserves_prefix(walk, parent, node, position, n_behind, layout):
        return False
    if miner == COVERS:
        node.is_cover = covers.is_minimal(walk, parent, node, position, n_ahead, layout)
        return node.is_cover or position < parent.n_candidates
    return True


@inline
def _is_open(walk: Walk, miner: int, parent: Node, position: int, node: Node, n_ahead: int) -> bool:
    """Whether the node has children that can lead to a set within the limits on length."""
    if miner == COVERS:
        return position < parent.n_candidates
    shortest = node.n_chosen + 1 + node.n_implied * (miner == CLOSED or miner == MAXIMAL)
    longest = node.n_chosen + node.n_implied + n_ahead
    return (n_ahead > 0) & (shortest <= walk.max_length) & (longest >= walk.min_length)


@inline
def _needs_barred(miner: int, is_open: bool) -> bool:
    if miner == CLOSED or miner == COVERS:
        return is_open
    return miner == GENERATORS or miner == CHARM or miner == MAXIMAL


@inline
def _is_frozen(miner: int, parent: Node, position: int) -> bool:
    """Charm takes nothing from tables, but keeps the order of LCM."""
    if parent.layout == SPARSE or not (cube.is_used_by(miner) or miner == CHARM):
        return False
    return parent.is_frozen or position < cube.n_frozen(parent)
