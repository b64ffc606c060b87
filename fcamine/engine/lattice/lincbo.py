"""The Duquenne-Guigues basis.

Janostik, Konecny and Krajca, "LinCbO: fast algorithm for computation of the Duquenne-Guigues
basis", 2021. Close-by-One walks the sets that are closed under the implications found so far, every
subset before its supersets. Each is an intent, or a pseudo-intent that gives the next implication.

Items are numbered by descending count, so the paper's order is reversed: a node made by adding item
i may still gain items below i only. LinClosure's counters are not copied from node to node, as they
are in the paper, but counted back up when the walk retreats.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from fcamine.engine.arrays import offsets_of
from fcamine.engine.jit import helper, inline, kernel
from fcamine.engine.lattice.context import (
    Context,
    Word,
    deliver,
    delivery_cost,
    implied,
    restrict,
    weigh,
)
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, make_sets, take
from fcamine.engine.structs import Bytes, Int32s, Int64s, Struct, Table, table

WORK_BUDGET = 1 << 21
_CANONICAL = -1


class Node(Struct):
    """An intent on the path: `members[:n_members]`, with the rows `extents[start:end]`."""

    n_members: int
    start: int
    end: int
    next_item: int
    limit: int
    trail_size: int


class Change(Struct):
    item: int
    old_blocker: int


class Basis(Struct):
    """Implication k has the sides 2k and 2k + 1 of `offsets` and `items`.

    `missing[k]` is how many items of its premise the current set lacks. The implications with item
    i in their premise are `users[user_starts[i]:user_ends[i]]`.
    """

    size: int
    offsets: Int64s
    items: Int64s
    counts: Int64s
    missing: Int32s
    users: Int32s
    user_starts: Int64s
    user_ends: Int64s
    is_crowded: bool


class Walk(Struct):
    """The current set is `members[:n_members]`; the counters know of the first `n_counted`.

    Adding item i brings in `blockers[i]`, out of turn unless that is present already. Two further
    items stand for the other cases: `n_items` is never present, and the one after it always.
    """

    context: Context
    min_count: int
    basis: Basis
    members: Int64s
    n_members: int
    n_counted: int
    present: Bytes
    blockers: Int64s
    trail: Table[Change]
    trail_size: int
    path: Table[Node]
    depth: int
    extents: Table[Word]
    tally: Int64s
    work: int


def canonical_basis(context: Context, min_count: int, run: Run) -> tuple[Itemsets, Sets]:
    """The pseudo-intents with a count of `min_count` or more, and what each one implies."""
    n_items, n_words = context.n_items, len(context.shifts)
    basis = Basis(
        offsets=np.zeros(1, np.int64),
        items=np.zeros(0, np.int64),
        counts=np.zeros(0, np.int64),
        missing=np.zeros(0, np.int32),
        users=np.zeros(n_items, np.int32),
        user_starts=np.arange(n_items + 1),
        user_ends=np.arange(n_items),
    )
    walk = Walk(
        context=context,
        min_count=min_count,
        basis=basis,
        members=np.empty(n_items, np.int64),
        present=(np.arange(n_items + 2) > n_items).view(np.uint8),
        blockers=np.full(n_items, n_items + 1),
        trail=table(Change, 0),
        path=table(Node, n_items + 2),
        depth=-1,
        tally=np.zeros(n_items, np.int64),
        extents=np.array(context.everything),
    )
    done, used = False, run.used
    while not done:
        _make_room(walk, n_words, run)
        n_before = basis.size
        done = _advance(walk)
        run.charge(0, basis.size - n_before)
    offsets = basis.offsets[: 2 * basis.size + 1]
    sides = make_sets(offsets, basis.items[: offsets[-1]], n_items)
    run.charge(used - run.used)
    premises, conclusions = (take(sides, np.arange(i, len(sides), 2), run) for i in (0, 1))
    return Itemsets(premises, basis.counts[: basis.size]), conclusions


def _make_room(walk: Walk, n_words: int, run: Run) -> None:
    """Grow whatever the next step could overrun."""

    def at_least(array: Any, size: int) -> Any:
        if len(array) >= size:
            return array
        run.charge((2 * size - len(array)) * array.itemsize)
        return np.append(array, np.empty(2 * size - len(array), array.dtype))

    basis, path = walk.basis, np.asarray(walk.path)
    walk.trail = at_least(walk.trail, walk.trail_size + len(walk.members))
    if walk.depth >= 0:
        walk.extents = at_least(walk.extents, int(path["end"][walk.depth]) + n_words)
    basis.items = at_least(basis.items, basis.offsets[2 * basis.size] + len(walk.members))
    basis.counts = at_least(basis.counts, basis.size + 1)
    basis.missing = at_least(basis.missing, len(basis.counts))
    basis.offsets = at_least(basis.offsets, 2 * len(basis.counts) + 1)
    if basis.is_crowded:
        old = basis.user_starts
        sizes = basis.user_ends - old[:-1]
        starts = offsets_of(np.maximum(np.diff(old), 2 * sizes + 8))
        run.charge(4 * int(starts[-1] - old[-1]))
        users = np.empty(starts[-1], np.int32)
        users[np.arange(old[-1]) + np.repeat((starts - old)[:-1], np.diff(old))] = basis.users
        basis.users, basis.user_starts, basis.user_ends = users, starts, starts[:-1] + sizes
        basis.is_crowded = False


@inline
def _has_room(walk: Walk, node: Node) -> bool:
    basis = walk.basis
    return (
        (walk.trail_size + len(walk.members) <= len(walk.trail))
        & (2 * node.end - node.start <= len(walk.extents))
        & (basis.offsets[2 * basis.size] + len(walk.members) <= len(basis.items))
        & (basis.size < len(basis.counts))
        & (not basis.is_crowded)
    )


@inline
def _add(walk: Walk, item: int) -> None:
    walk.present[item] = 1
    walk.members[walk.n_members] = item
    walk.n_members += 1


@inline
def _fire(walk: Walk, implication: int, limit: int) -> int:
    """Add a conclusion, as far as its first absent item above `limit`, which is returned."""
    basis = walk.basis
    for position in range(basis.offsets[2 * implication + 1], basis.offsets[2 * implication + 2]):
        item = basis.items[position]
        if not walk.present[item]:
            if item > limit:
                return item
            _add(walk, item)
    return _CANONICAL


@helper
def _saturate(walk: Walk, limit: int) -> int:
    """LinClosure. It stops at an item above `limit`, and returns that blocker."""
    basis, blocker = walk.basis, _CANONICAL
    missing = basis.missing
    while walk.n_counted < walk.n_members and blocker == _CANONICAL:
        item = walk.members[walk.n_counted]
        walk.n_counted += 1
        users = basis.users[basis.user_starts[item] : basis.user_ends[item]]
        walk.work += len(users)
        for i in range(len(users)):
            missing[users[i]] -= 1
            if missing[users[i]] == 0:
                blocker = max(blocker, _fire(walk, users[i], limit))
    return blocker


@helper
def _retreat(walk: Walk, n_members: int) -> None:
    basis = walk.basis
    missing = basis.missing
    for position in range(n_members, walk.n_members):
        item = walk.members[position]
        walk.present[item] = 0
        if position < walk.n_counted:
            users = basis.users[basis.user_starts[item] : basis.user_ends[item]]
            for i in range(len(users)):
                missing[users[i]] += 1
    walk.n_members = walk.n_counted = n_members


@inline
def _record(walk: Walk, n_implied: int, count: int) -> None:
    """Make the current set the premise of a conclusion that is already written."""
    basis = walk.basis
    new = basis.size
    start = basis.offsets[2 * new]
    for position in range(walk.n_members):
        item = walk.members[position]
        basis.items[start + position] = item
        basis.users[basis.user_ends[item]] = new
        basis.user_ends[item] += 1
        if basis.user_ends[item] == basis.user_starts[item + 1]:
            basis.is_crowded = True
    basis.offsets[2 * new + 1] = start + walk.n_members
    basis.offsets[2 * new + 2] = start + walk.n_members + n_implied
    basis.counts[new] = count
    basis.missing[new] = 0
    basis.size += 1


@inline
def _block(walk: Walk, item: int, blocker: int) -> None:
    change = walk.trail[walk.trail_size]
    change.item, change.old_blocker = item, walk.blockers[item]
    walk.trail_size += 1
    walk.blockers[item] = blocker


@inline
def _block_infrequent(walk: Walk, extent: Table[Word], limit: int) -> None:
    """In sparse rows, one pass finds the infrequent extensions sooner than trying each would."""
    context, present, tally = walk.context, walk.present, walk.tally
    cost = delivery_cost(context, extent)
    if cost < limit * len(extent):
        walk.work += cost + limit
        deliver(context, extent, 1, present, tally)
        for item in range(limit):
            if walk.blockers[item] != context.n_items and tally[item] < walk.min_count:
                _block(walk, item, context.n_items)
        deliver(context, extent, -1, present, tally)


@helper
def _descend(walk: Walk, start: int, end: int, count: int, limit: int) -> int:
    """Go on to the intent of the current set, or return the item that puts it out of turn."""
    basis = walk.basis
    blocker = _saturate(walk, limit)
    if blocker != _CANONICAL:
        return blocker
    conclusion = basis.items[basis.offsets[2 * basis.size] + walk.n_members :]
    n_implied = implied(walk.context, walk.extents[start:end], walk.present, conclusion)
    if n_implied:
        _record(walk, n_implied, count)
        blocker = _fire(walk, basis.size - 1, limit)
        if blocker != _CANONICAL:
            return blocker
        _saturate(walk, limit)  # an intent gains nothing, but the counters must follow
    walk.depth += 1
    node = walk.path[walk.depth]
    node.n_members, node.start, node.end = walk.n_members, start, end
    node.next_item, node.limit, node.trail_size = 0, limit, walk.trail_size
    if walk.min_count:
        _block_infrequent(walk, walk.extents[start:end], limit)
    return _CANONICAL


@inline
def _extend(walk: Walk, node: Node, item: int) -> None:
    """Try one more item. A failure holds for all the later subtrees of this node."""
    context, extents = walk.context, walk.extents
    end = node.end + restrict(context, extents[node.start : node.end], item, extents[node.end :])
    count, blocker = weigh(context, extents[node.end : end]), context.n_items
    if count >= walk.min_count:
        _add(walk, item)
        blocker = _descend(walk, node.end, end, count, item)
    if blocker != _CANONICAL:
        _retreat(walk, node.n_members)
        _block(walk, item, blocker)


@inline
def _leave(walk: Walk, node: Node) -> None:
    for position in range(node.trail_size, walk.trail_size):
        walk.blockers[walk.trail[position].item] = walk.trail[position].old_blocker
    walk.trail_size = node.trail_size
    walk.depth -= 1
    if walk.depth >= 0:
        _retreat(walk, walk.path[walk.depth].n_members)


@kernel
def _advance(walk: Walk) -> bool:
    """Walk on until the budget is spent or a buffer is full. Returns whether all is done."""
    context, present, blockers = walk.context, walk.present, walk.blockers
    if walk.depth < 0:
        count = weigh(context, context.everything)
        if count >= walk.min_count:
            _descend(walk, 0, len(context.everything), count, context.n_items)
    walk.work = 0
    while walk.depth >= 0:
        node = walk.path[walk.depth]
        if walk.work > WORK_BUDGET or not _has_room(walk, node):
            return False
        item = node.next_item
        while item < node.limit and (present[item] or not present[blockers[item]]):
            item += 1
        walk.work += 16 + item - node.next_item + node.end - node.start
        node.next_item = item + 1
        if item < node.limit:
            _extend(walk, node, item)
        else:
            _leave(walk, node)
    return True
