"""The loop of the walk: visit the next child, report it, and descend into it or go back up."""

from __future__ import annotations

import functools
from collections.abc import Callable

from fcamine.engine.jit import inline, kernel
from fcamine.engine.slicing import DONE, OUTPUT_FULL, PAUSED, SCRATCH_FULL
from fcamine.engine.walk import (
    bit_rows,
    charm,
    covers,
    cube,
    eclat,
    lcm,
    maximal,
    rare,
    talky_g,
    touch,
)
from fcamine.engine.walk.child import expand
from fcamine.engine.walk.projection import project
from fcamine.engine.walk.tree import (
    BLOCKS,
    CHARM,
    CLOSED,
    FREQUENT,
    GENERATORS,
    MAXIMAL,
    RARE,
    SPARSE,
    TOUCH,
    WORD,
    Node,
    Walk,
    has_room,
)


@functools.cache
def advance_kernel(miner: int) -> Callable[[Walk, int, int], int]:
    """The walk with its miner as a constant, so that the other miners' code drops out."""

    def advance(walk: Walk, floor: int, ceiling: int) -> int:
        return _advance(walk, miner, floor, ceiling)

    advance.__qualname__ = f"advance_{miner}"
    return kernel(advance)


@inline
def _advance(walk: Walk, miner: int, floor: int, ceiling: int) -> int:
    """Walk on until the depth is `floor` or `ceiling`, or the budget is spent.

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
        if walk.work >= walk.budget[0]:
            return PAUSED

        if cube.is_used_by(miner) and position == 0:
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
    if node.count < walk.min_count:  # the threshold of a top-k search has risen
        return False
    if parent.layout == WORD:
        belongs = expand(walk, miner, parent, position, node, WORD)
    elif parent.layout == BLOCKS:
        belongs = expand(walk, miner, parent, position, node, BLOCKS)
    else:
        belongs = expand(walk, miner, parent, position, node, SPARSE)
    if not belongs:
        return False
    if node.stop:
        n_tabled = cube.n_frozen(node) if cube.is_used_by(miner) else 0
        project(walk, miner, parent, node, n_tabled)
        if walk.wanted:
            return False

    if miner == CLOSED:
        lcm.report(walk, node)
    elif miner == GENERATORS:
        talky_g.report(walk, node)
    elif miner == TOUCH:
        touch.report(walk, node)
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
    if node.next < node.stop and len(node.bit_rows):  # only now, for `maximal` reorders the entries
        bit_rows.write(walk, node)
    return node.next < node.stop
