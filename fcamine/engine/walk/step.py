"""The loop of the walk: visit the next child, report it, and descend into it or go back up."""

from __future__ import annotations

from fcamine.engine.bits import BLOCK
from fcamine.engine.jit import inline, kernel
from fcamine.engine.sets import put_item
from fcamine.engine.walk import charm, covers, eclat, lcm, maximal, rare, reduction, sparse, talky_g
from fcamine.engine.walk.counting import select_rows, sift, sort_candidates
from fcamine.engine.walk.tree import (
    BLOCKS,
    CHARM,
    CLOSED,
    COVERS,
    ENTRY_WORDS,
    FREQUENT,
    GENERATORS,
    MAXIMAL,
    RARE,
    SPARSE,
    WORD,
    Node,
    Walk,
    as_entries,
    carve,
    closure_key,
    has_room,
    has_scratch,
)

DONE, PAUSED, OUTPUT_FULL, SCRATCH_FULL = range(4)


@kernel
def advance(walk: Walk, budget: int, floor: int, ceiling: int) -> int:
    """Walk on until the depth is `floor` or `ceiling`, or about `budget` steps' work is done.

    A step that finds a buffer full changes nothing, and is taken again by the next call.
    """
    walk.work = 0
    while floor < walk.depth < ceiling:
        parent = walk.stack[walk.depth]
        position = parent.next
        if position >= parent.stop:
            walk.depth -= 1
            if walk.depth >= 0:
                walk.stack[walk.depth].last_subtree = walk.steps - parent.steps_before
            continue
        if walk.work >= budget:
            return PAUSED
        if walk.miner == RARE:
            n_rows, length = position, parent.n_chosen + 2
        else:
            n_rows, length = 1, parent.n_chosen + parent.n_implied + len(parent.entries)
        if not has_room(walk, n_rows, length):
            return OUTPUT_FULL
        node = walk.stack[walk.depth + 1]
        descend = _visit(walk, parent, position, node)
        if walk.wanted:
            return SCRATCH_FULL
        parent.next = position + 1
        walk.steps += 1
        walk.work += 1 + ((len(parent.entries) * (parent.layout != SPARSE)) >> 4)
        if descend:
            node.steps_before, node.last_subtree = walk.steps, 0
            walk.depth += 1
    return DONE


@inline
def _visit(walk: Walk, parent: Node, position: int, node: Node) -> bool:
    """Make `node` the child at `position` and report it. Returns whether it has children."""
    entry, miner = parent.entries[position], walk.miner
    if entry.count < walk.min_count:
        return False
    node.count, node.top = entry.count, parent.top
    node.n_chosen, node.n_implied = walk.depth, parent.n_implied
    if walk.depth:
        put_item(walk.chosen, walk.depth - 1, entry.item)

    if parent.layout == WORD:
        belongs = _expand(walk, parent, position, node, WORD)
    elif parent.layout == BLOCKS:
        belongs = _expand(walk, parent, position, node, BLOCKS)
    else:
        belongs = _expand(walk, parent, position, node, SPARSE)
    if not belongs:
        return False

    node.next, node.stop = 0, node.n_candidates
    if miner == COVERS:
        node.stop = len(node.entries) if position < parent.n_candidates else 0
    if node.stop:
        sort_candidates(node.entries[: node.n_candidates])
        _project(walk, parent, position, node)
        if walk.wanted:
            return False

    if miner == CLOSED:
        lcm.report(walk, node)
    elif miner == GENERATORS:
        talky_g.report(walk, node)
    elif miner == FREQUENT:
        eclat.report(walk, node)
    elif miner == MAXIMAL:
        maximal.report(walk, node)
    elif miner == CHARM:
        charm.report(walk, node)
    elif miner == RARE:
        rare.report(walk, parent, position, node)
    else:
        covers.report(walk, parent, node)
    return node.next < node.stop and _can_reach_length(walk, node)


@inline
def _can_reach_length(walk: Walk, node: Node) -> bool:
    """Whether the subtree can hold a set within the limits on length."""
    miner, shortest = walk.miner, node.n_chosen + 1
    longest = node.n_chosen + node.n_implied + node.n_candidates
    if miner == CLOSED or miner == MAXIMAL:
        shortest += node.n_implied
    return shortest <= walk.max_length and longest >= walk.min_length


@inline
def _expand(walk: Walk, parent: Node, position: int, node: Node, layout: int) -> bool:
    """Find the node's rows, implied items and entries, unless it belongs to another branch."""
    n_entries = len(parent.entries)
    if layout == SPARSE:
        sparse.deliver(walk, parent, position, node.count)
        n_entries = walk.n_seen + 1
    n_words = len(parent.tidset) if layout == BLOCKS else 0
    if not has_scratch(walk, node, 2 * ENTRY_WORDS * n_entries + n_words):
        return False
    if layout == SPARSE:
        ahead, behind = sparse.frequent_entries(walk, parent, position, node)
    else:
        select_rows(walk, parent, parent.entries[position], node, layout)
        ahead, behind = parent.entries[:position], parent.entries[position + 1 :]

    miner = walk.miner
    if miner == CLOSED or miner == MAXIMAL or miner == COVERS:
        if not lcm.preserves_prefix(walk, parent, node, behind, layout):
            return False
    elif miner == CHARM and charm.has_twin(walk, parent, node, behind, layout):
        return False

    node.entries = as_entries(walk.scratch[node.top :])
    n_entries = n_candidates = sift(walk, parent, node, ahead, 0, layout)
    n_implied = node.n_implied
    if (miner == GENERATORS or miner == RARE) and walk.depth:
        n_candidates = talky_g.bar_redundant(node, n_candidates)
    if miner == FREQUENT or miner == RARE:
        n_entries = n_candidates
    elif n_candidates or miner != CLOSED:
        n_entries = sift(walk, parent, node, behind, n_entries, layout)
    node.key = closure_key(walk, parent, node) if len(walk.item_keys) else 0
    node.entries = as_entries(carve(walk, node, ENTRY_WORDS * n_entries))
    node.n_candidates, node.n_implied = n_candidates, n_implied
    return True


@inline
def _project(walk: Walk, parent: Node, position: int, node: Node) -> None:
    """Choose the node's layout, and build it where it is not the parent's."""
    node.layout = parent.layout
    forecast = parent.last_subtree
    if parent.layout == SPARSE:
        sparse.project(walk, parent, position, node)
        forecast = 1 << min(node.n_candidates, 40)
    elif parent.layout == BLOCKS:
        node.shifts, node.matrix = parent.shifts, parent.matrix
        if node.count <= 64 and node.stop > 2:
            reduction.narrow(walk, node)
    if node.layout == BLOCKS and not walk.wanted:
        n_words = len(node.tidset)
        if n_words > 2 * BLOCK and node.n_candidates > 4 and forecast > 30:
            n_rows = reduction.n_rows_of(node)
            if forecast * (n_words - 2 * BLOCK) > walk.tune * (n_rows + 4 * n_words):
                counts_barred = walk.miner == MAXIMAL or walk.miner == COVERS
                n_distinguishing = len(node.entries) if counts_barred else node.n_candidates
                reduction.merge(walk, node, n_rows, n_distinguishing)
