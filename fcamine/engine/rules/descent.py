"""The walk behind every basis that is read off the lattice.

Each antecedent is paired with its own concept and with the concepts below it. Confidence only falls
on the way down, so the walk never leaves the passing concepts, and the antecedents of one concept
share one search. (Bastide et al., "Mining minimal non-redundant association rules using frequent
closed itemsets", 2000.)
"""

from __future__ import annotations

import threading
from collections.abc import Iterator

import numpy as np

from fcamine.engine.jit import inline, kernel
from fcamine.engine.rules.pairs import Batch, Pairs, batches
from fcamine.engine.run import Run
from fcamine.engine.slicing import WORK_BUDGET
from fcamine.engine.structs import Bytes, Int32s, Int64s, Struct


class Descent(Struct):
    """What a walk reads. The antecedents of concept `c` are the rows `starts[c]:starts[c + 1]`."""

    antecedent_offsets: Int64s
    allowed: Bytes
    starts: Int64s
    concept_offsets: Int64s
    counts: Int64s
    child_starts: Int64s
    children: Int32s
    min_confidence: float
    to_own: bool
    to_children: bool
    to_descendants: bool
    batch_size: int


class _Walk(Struct):
    descent: Descent
    concept: int
    stop: int
    count: int  # of the concept that the limit was found for
    limit: int  # concepts descend by count, so those that pass are exactly those before this one
    seen_from: Int32s  # one more than the last concept whose search came by
    reached: Int32s  # the concept itself, then the passing concepts below it
    n_reached: int
    next_antecedent: int
    next_reached: int


class Descender(threading.local):
    """Each thread has its own marks, which stay valid from one range to the next."""

    def __init__(self, descent: Descent) -> None:
        n_concepts = len(descent.counts)
        self._walk = _Walk(
            descent=descent,
            seen_from=np.zeros(n_concepts, np.int32),
            reached=np.empty(n_concepts + 1, np.int32),
        )

    def pairs(self, start: int, stop: int, run: Run) -> Iterator[Pairs]:
        """Those of a new range of concepts, in order. The consequents are not yet counted."""
        walk = self._walk
        walk.concept, walk.stop = start, stop
        walk.next_antecedent = walk.descent.starts[start]
        return batches(_advance, walk, walk.descent.batch_size, run)


@inline
def _find_limit(walk: _Walk) -> int:
    """By bisection, once for each count."""
    counts, least = walk.descent.counts, walk.descent.min_confidence
    count = counts[walk.concept]
    if count != walk.count:
        low, high = walk.concept, len(counts)
        while low < high:
            middle = (low + high) >> 1
            if counts[middle] / count >= least:
                low = middle + 1
            else:
                high = middle
        walk.count, walk.limit = count, low
    return walk.limit


@inline
def _search(walk: _Walk) -> int:
    """Fill `reached`, breadth first, and return the number of edges that it took."""
    descent, reached, seen_from = walk.descent, walk.reached, walk.seen_from
    child_starts, children = descent.child_starts, descent.children
    limit, stamp = _find_limit(walk), walk.concept + 1
    reached[0] = walk.concept
    size, expanded, work = 1, 0, 0
    while expanded < size and (descent.to_descendants if expanded else descent.to_children):
        edge, end = child_starts[reached[expanded]], child_starts[reached[expanded] + 1]
        work += end - edge
        while edge < end and children[edge] < limit:  # children ascend
            child = children[edge]
            reached[size] = child
            size += seen_from[child] != stamp
            seen_from[child] = stamp
            edge += 1
        expanded += 1
    walk.n_reached = size
    return work


@kernel
def _advance(walk: _Walk, batch: Batch) -> bool:
    descent, work = walk.descent, 0
    antecedents, concepts = descent.antecedent_offsets, descent.concept_offsets
    while walk.concept < walk.stop and work < WORK_BUDGET:
        work += 1
        if walk.next_antecedent == descent.starts[walk.concept + 1]:
            walk.concept += 1
            walk.n_reached = 0
            continue
        antecedent, position = walk.next_antecedent, walk.next_reached
        if not descent.allowed[antecedent]:
            walk.next_antecedent += 1
            continue
        if walk.n_reached == 0:
            work += _search(walk)
        length = antecedents[antecedent + 1] - antecedents[antecedent]
        is_closed = length == concepts[walk.concept + 1] - concepts[walk.concept]
        if position == 0 and (is_closed or not descent.to_own):
            position = 1
        size = batch.size
        while position < walk.n_reached and size < len(batch.unions):
            batch.antecedents[size] = antecedent
            batch.unions[size] = walk.reached[position]
            size += 1
            position += 1
        batch.size = size
        if position < walk.n_reached:
            walk.next_reached = position
            break
        walk.next_antecedent += 1
        walk.next_reached = 0
    return walk.concept == walk.stop
