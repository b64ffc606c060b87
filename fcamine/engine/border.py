"""Which sets lose count against each of their immediate subsets.

Among frequent sets those are the generators, and among infrequent ones the minimal rare itemsets.
Either way all such subsets are frequent generators, so a table that holds these gives the answer.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.bits import prefetch
from fcamine.engine.index import SetIndex, find_all
from fcamine.engine.jit import inline, kernel
from fcamine.engine.keys import key_of
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, item_at
from fcamine.engine.slicing import slices
from fcamine.engine.structs import Bytes, Int64s

_BATCH = 1 << 13
_AHEAD = 12


def below_all_subsets(known: Itemsets, index: SetIndex, tested: Itemsets, run: Run) -> np.ndarray:
    """For each tested set, whether all its immediate subsets are known, with a higher count."""
    verdicts = np.ones(len(tested.counts), np.uint8)

    def judge(start: int, stop: int) -> None:
        marks = np.full(len(index.item_keys), -1)
        for part in slices(start, stop, run, _BATCH):
            first, last = part.start, part.stop
            subsets = np.empty(tested.sets.offsets[last] - tested.sets.offsets[first], np.int64)
            _subset_keys(tested.sets, first, last, index.item_keys, subsets)
            find_all(index.directory, subsets)
            _judge(*known, *tested, first, subsets, marks, verdicts[part])

    run.map_range(judge, len(verdicts))
    return verdicts.view(bool)


@kernel
def _subset_keys(sets: Sets, first: int, last: int, item_keys: Int64s, keys: Int64s) -> None:
    base = sets.offsets[first]
    for row in range(first, last):
        key = key_of(sets, row, item_keys)
        for position in range(sets.offsets[row], sets.offsets[row + 1]):
            keys[position - base] = key - item_keys[item_at(sets, position)]


@kernel
def _judge(
    known: Sets,
    known_counts: Int64s,
    tested: Sets,
    counts: Int64s,
    first: int,
    subsets: Int64s,
    marks: Int64s,
    verdicts: Bytes,
) -> None:
    base = tested.offsets[first]
    for row in range(first, first + len(verdicts)):
        start, stop = tested.offsets[row], tested.offsets[row + 1]
        for position in range(start, stop):
            marks[item_at(tested, position)] = position
        for position in range(start, stop):
            if position - base + 2 * _AHEAD < len(subsets):
                soon = subsets[position - base + _AHEAD]
                later = subsets[position - base + 2 * _AHEAD]
                prefetch(known.offsets, later)
                prefetch(known_counts, later)
                prefetch(known.data, known.offsets[max(soon, 0)] * known.width)
            subset = subsets[position - base]
            verdicts[row - first] &= (
                subset >= 0
                and known_counts[subset] > counts[row]
                and _is_all_but(known, subset, marks, start, stop, position)
            )


@inline
def _is_all_but(known: Sets, row: int, marks: Int64s, start: int, stop: int, gap: int) -> bool:
    """Confirm a match: the row holds the items at the positions `start:stop`, except `gap`."""
    agrees = known.offsets[row + 1] - known.offsets[row] == stop - start - 1
    position = known.offsets[row]
    while position < known.offsets[row + 1]:
        mark = marks[item_at(known, position)]
        agrees &= (mark >= start) & (mark != gap)
        position += 1
    return agrees
