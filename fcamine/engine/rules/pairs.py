"""Rules as pairs of rows, and the batches in which a walk hands them over."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcamine.engine.arrays import longest_row
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets
from fcamine.engine.structs import Int64s, Struct

BATCH_SIZE = 1 << 15
_BATCH_ITEMS = 1 << 21


class Pairs(NamedTuple):
    """Rules X -> Z \\ X: the row of each X, the row of each Z, and the count of each Z \\ X."""

    antecedents: Int64s
    unions: Int64s
    consequent_counts: Int64s

    def select(self, which: NDArray[Any]) -> Pairs:
        return Pairs(*(column[which] for column in self))


class Batch(Struct):
    """The buffer that a walk fills with `Pairs`."""

    antecedents: Int64s
    unions: Int64s
    consequent_counts: Int64s
    size: int


def batch_size(sets: Sets) -> int:
    """How many of these sets can be written out in little time and memory, were all the longest."""
    return min(BATCH_SIZE, 1 + _BATCH_ITEMS // max(longest_row(sets.offsets), 1))


def batches(
    advance: Callable[[Any, Batch], bool], walk: Struct, size: int, run: Run
) -> Iterator[Pairs]:
    """Resume a walk until it is done. Each batch is overwritten by the next."""
    buffers = Pairs(*np.empty((len(Pairs._fields), size), np.int64))
    batch = Batch(**buffers._asdict())
    done = False
    while not done:
        run.charge(0)
        batch.size = 0
        done = advance(walk, batch)
        yield Pairs(*(column[: batch.size] for column in buffers))
