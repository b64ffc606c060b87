"""All rules: each frequent itemset is split into an antecedent and a consequent.

Items move to the consequent one at a time, and confidence only falls as they do (Agrawal and
Srikant, "Fast algorithms for mining association rules", 1994). An item that is passed over stays in
the antecedent for good, so a branch also ends once those items are in no allowed antecedent.
"""

from __future__ import annotations

from collections.abc import Iterator

from fcamine.engine.index import find
from fcamine.engine.jit import inline, kernel
from fcamine.engine.rules.index import Index
from fcamine.engine.rules.pairs import Batch, Pairs, batches
from fcamine.engine.run import Run
from fcamine.engine.sets import item_at
from fcamine.engine.slicing import WORK_BUDGET
from fcamine.engine.structs import Bytes, Struct, Table, table

_DEEPEST = 64  # an itemset of 64 items has more subsets than an index can hold


class Splitting(Struct):
    """What a walk reads."""

    index: Index
    allowed: Bytes  # as an antecedent
    may_stay: Bytes  # set for each non-empty subset of an allowed antecedent
    is_restricted: bool  # whether `may_stay` is worth a look
    max_antecedent_count: int
    min_confidence: float
    batch_size: int


class _Level(Struct):
    position: int  # of the next item to move
    antecedent: int  # the key of the items that have not moved
    staying: int  # the key of those among them that come before `position`


class _Walk(Struct):
    splitting: Splitting
    next_union: int
    stop: int
    levels: Table[_Level]
    depth: int


def split(splitting: Splitting, start: int, stop: int, run: Run) -> Iterator[Pairs]:
    """The pairs for a range of frequent itemsets, in their order."""
    levels = table(_Level, _DEEPEST + 1)
    walk = _Walk(splitting=splitting, next_union=start, stop=stop, levels=levels)
    return batches(_advance, walk, splitting.batch_size, run)


@inline
def _push(walk: _Walk, position: int, antecedent: int, staying: int) -> None:
    level = walk.levels[walk.depth]
    level.position, level.antecedent, level.staying = position, antecedent, staying
    walk.depth += 1


@inline
def _move_next_item(walk: _Walk, level: _Level, end: int, batch: Batch) -> None:
    splitting, index, union = walk.splitting, walk.splitting.index, walk.next_union - 1
    position, staying = level.position, level.staying
    key = index.item_keys[item_at(index.sets, position)]
    level.position, level.staying = position + 1, staying + key
    if splitting.is_restricted and not splitting.may_stay[find(index.directory, staying + key)]:
        level.position = end

    rest = level.antecedent - key
    antecedent = find(index.directory, rest)
    count = index.counts[antecedent]
    confident = index.counts[union] / count >= splitting.min_confidence
    if confident and count <= splitting.max_antecedent_count:
        if position + 1 < end:
            _push(walk, position + 1, rest, staying)
        if splitting.allowed[antecedent]:
            consequent = find(index.directory, index.keys[union] - rest)
            batch.antecedents[batch.size] = antecedent
            batch.unions[batch.size] = union
            batch.consequent_counts[batch.size] = index.counts[consequent]
            batch.size += 1


@kernel
def _advance(walk: _Walk, batch: Batch) -> bool:
    index, work = walk.splitting.index, 0
    offsets = index.sets.offsets
    while batch.size < len(batch.unions) and work < WORK_BUDGET:
        work += 1
        if walk.depth == 0:
            if walk.next_union == walk.stop:
                return True
            _push(walk, offsets[walk.next_union], index.keys[walk.next_union], 0)
            walk.next_union += 1
        level, end = walk.levels[walk.depth - 1], offsets[walk.next_union]
        if level.position == end:
            walk.depth -= 1
        else:
            _move_next_item(walk, level, end, batch)
    return False
