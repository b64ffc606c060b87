"""The loop of the walk: visit the next child, report it, and descend into it or go back up."""

from __future__ import annotations

import functools
from collections.abc import Callable

from fcamine.engine.bits import BLOCK
from fcamine.engine.jit import inline, kernel
from fcamine.engine.sets import put_item
from fcamine.engine.walk import (
    charm,
    counting,
    covers,
    cube,
    eclat,
    lcm,
    maximal,
    rare,
    reduction,
    sparse,
    talky_g,
)
from fcamine.engine.walk.tree import (
    BLOCKS,
    CHARM,
    CLOSED,
    COVERS,
    FREQUENT,
    GENERATORS,
    MAXIMAL,
    RARE,
    SPARSE,
    WORD,
    Node,
    Walk,
    closure_key,
    has_room,
    has_scratch,
)

DONE, PAUSED, OUTPUT_FULL, SCRATCH_FULL = range(4)


@functools.cache
def advance_kernel(miner: int) -> Callable[[Walk, int, int, int], int]:
    """The walk with its miner as a constant, so that the other miners' code drops out."""

    def advance(walk: Walk, budget: int, floor: int, ceiling: int) -> int:
        return _advance(walk, miner, budget, floor, ceiling)

    advance.__qualname__ = f"advance_{miner}"
    return kernel(advance)


@inline
def _advance(walk: Walk, miner: int, budget: int, floor: int, ceiling: int) -> int:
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

        if (miner == CLOSED or miner == GENERATORS) and position == 0:
            size, n_found = cube.useful_size(walk, parent), walk.n_found
            if size:
                if not cube.report(walk, parent, size, miner):
                    return SCRATCH_FULL if walk.wanted else OUTPUT_FULL
                parent.next, parent.last_subtree = size, (walk.n_found - n_found) >> 1
                walk.steps += walk.n_found - n_found
                continue

        if miner == RARE:
            n_rows, length = position, parent.n_chosen + 2
        else:
            n_rows, length = 1, parent.n_chosen + parent.n_implied + len(parent.items)
        if not has_room(walk, n_rows, length):
            return OUTPUT_FULL
        node = walk.stack[walk.depth + 1]
        descend = _visit(walk, miner, parent, position, node)
        if walk.wanted:
            return SCRATCH_FULL
        parent.next = position + 1
        walk.steps += 1
        walk.work += 1 + ((len(parent.items) * (parent.layout != SPARSE)) >> 5)
        if descend:
            node.steps_before, node.last_subtree = walk.steps, 0
            walk.depth += 1
    return DONE


@inline
def _visit(walk: Walk, miner: int, parent: Node, position: int, node: Node) -> bool:
    """Make `node` the child at `position` and report it. Returns whether it has children."""
    node.count, node.top = parent.counts[position], parent.top
    if node.count < walk.min_count:
        return False
    if parent.layout == WORD:
        belongs = _expand(walk, miner, parent, position, node, WORD)
    elif parent.layout == BLOCKS:
        belongs = _expand(walk, miner, parent, position, node, BLOCKS)
    else:
        belongs = _expand(walk, miner, parent, position, node, SPARSE)
    if not belongs:
        return False
    if node.stop:
        _project(walk, miner, parent, position, node)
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
    return node.next < node.stop


@inline
def _expand(walk: Walk, miner: int, parent: Node, position: int, node: Node, layout: int) -> bool:
    """Find the node's rows, implied items and entries, unless it belongs to another branch."""
    n_ahead = n_behind = 0
    if layout == SPARSE:
        n_ahead, n_behind = sparse.deliver(walk, parent, position, node.count)
    elif layout == BLOCKS and not has_scratch(walk, node, len(parent.tidset)):
        return False
    counting.select_rows(walk, parent, position, node, layout)

    if miner == CLOSED or miner == MAXIMAL or miner == COVERS:
        if not lcm.preserves_prefix(walk, parent, node, position, n_behind, layout):
            return False
    elif miner == CHARM and charm.has_twin(walk, parent, node, position, n_behind, layout):
        return False
    if miner == COVERS:
        node.is_cover = covers.is_minimal(walk, parent, node, position, n_ahead, layout)
        if not node.is_cover and position >= parent.n_candidates:
            return False

    node.n_chosen, node.n_implied = walk.depth, parent.n_implied
    if walk.depth:
        put_item(walk.chosen, walk.depth - 1, parent.items[position])
    ahead, behind = walk.ahead, walk.behind
    if layout != SPARSE:
        n_ahead = counting.frequent_among(walk, parent, node, 0, position, ahead, layout)
    n_ahead = counting.take_implied(walk, parent, node, ahead[:n_ahead], layout)
    is_open = _can_reach_length(walk, miner, node, n_ahead)
    if miner == COVERS:
        is_open = position < parent.n_candidates

    needs_closure = miner == GENERATORS or miner == CHARM
    if miner == FREQUENT or miner == RARE or not (is_open or needs_closure or miner == MAXIMAL):
        n_behind = 0
    elif layout != SPARSE:
        n_entries = len(parent.items)
        n_behind = counting.frequent_among(
            walk, parent, node, position + 1, n_entries, behind, layout
        )
    n_own = node.n_implied
    if needs_closure:
        n_behind = counting.take_implied(walk, parent, node, behind[:n_behind], layout)
    if needs_closure or miner == COVERS:
        node.key = closure_key(walk, parent, node)
    node.n_implied = n_own
    if (miner == GENERATORS or miner == RARE) and walk.depth:
        n_barred = talky_g.bar_redundant(
            walk, parent, node, ahead[:n_ahead], behind[n_behind:], layout
        )
        n_ahead -= n_barred
        n_behind += n_barred * (miner == GENERATORS)

    node.n_candidates, node.next = n_ahead, 0
    node.stop = (n_ahead + n_behind * (miner == COVERS)) * is_open
    if miner == MAXIMAL:
        node.is_extensible = n_ahead + n_behind > 0
    if node.stop:
        if not has_scratch(walk, node, 3 * (n_ahead + n_behind)):
            return False
        node.is_frozen = False
        if layout != SPARSE and (miner == CLOSED or needs_closure):
            node.is_frozen = parent.is_frozen or position < cube.n_frozen(parent)
        if not node.is_frozen and n_ahead > 1:
            counting.sort_candidates(walk, parent, node, ahead[:n_ahead], layout)
        counting.make_entries(walk, parent, node, ahead[:n_ahead], behind[:n_behind], layout)
    return True


@inline
def _can_reach_length(walk: Walk, miner: int, node: Node, n_candidates: int) -> bool:
    """Whether the node has children that can lead to a set within the limits on length."""
    shortest = node.n_chosen + 1 + node.n_implied * (miner == CLOSED or miner == MAXIMAL)
    longest = node.n_chosen + node.n_implied + n_candidates
    return (n_candidates > 0) & (shortest <= walk.max_length) & (longest >= walk.min_length)


@inline
def _project(walk: Walk, miner: int, parent: Node, position: int, node: Node) -> None:
    """Choose the node's layout, and build it where it is not the parent's."""
    node.layout = parent.layout
    forecast = parent.last_subtree
    if parent.layout == SPARSE:
        sparse.project(walk, parent, position, node)
        forecast = 1 << min(node.stop, 40)
    elif parent.layout == BLOCKS:
        node.shifts, node.matrix = parent.shifts, parent.matrix
    if node.layout != BLOCKS or walk.wanted:
        return
    n_words, n_tabled = len(node.tidset), 0
    if miner == CLOSED or miner == GENERATORS:
        n_tabled = cube.useful_size(walk, node)
    if node.stop <= max(n_tabled, 2):
        return
    if node.count <= 64:
        reduction.narrow(walk, node)
    elif n_words > 2 * BLOCK and node.stop > 4 and forecast > 30:
        n_rows = reduction.n_rows_of(node)
        if forecast * (n_words - 2 * BLOCK) > 10 * (n_rows + 4 * n_words):
            counts_barred = miner == MAXIMAL or miner == COVERS
            reduction.merge(walk, node, n_rows, len(node.items) if counts_barred else node.stop)
