"""Plain array operations, shared out over the threads of a run."""

from __future__ import annotations

import itertools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fcamine.engine.jit import kernel
from fcamine.engine.run import LIGHT, Run
from fcamine.engine.slicing import LONG, slices
from fcamine.engine.structs import Int64s, blank


def offsets_of(lengths: NDArray[np.integer]) -> Int64s:
    offsets = blank(len(lengths) + 1)
    offsets[0] = 0
    np.cumsum(lengths, out=offsets[1:])
    return offsets


@kernel
def longest_row(offsets: Int64s) -> int:
    """The largest step from one offset to the next, or 0."""
    longest = 0
    for row in range(len(offsets) - 1):
        longest = max(longest, offsets[row + 1] - offsets[row])
    return longest


def measured(measure: Callable[[Int64s, int, int], None], size: int, run: Run) -> Int64s:
    """Offsets from a kernel that writes where each of some rows would end, were they the first."""
    offsets = blank(size + 1)
    offsets[0] = 0

    def measure_part(start: int, stop: int) -> tuple[int, int]:
        measure(offsets, start, stop)
        return start, stop

    parts = run.map_evenly(measure_part, size, size)
    bases = list(itertools.accumulate(offsets[stop] for _, stop in parts))
    later = [offsets[start + 1 : stop + 1] for start, stop in parts[1:]]
    run.each(lambda i: np.add(later[i], bases[i], out=later[i]), range(len(later)))
    return offsets


def look_up(
    values: NDArray[np.integer], rows: Int64s, run: Run, out: Int64s | None = None
) -> Int64s:
    """`values[rows]`, on the threads. `out` may be `rows` itself."""
    found = blank(len(rows)) if out is None else out

    def gather(start: int, stop: int) -> None:
        for part in slices(start, stop, run, LONG):
            found[part] = values.take(rows[part])

    run.map_range(gather, len(rows), LIGHT)
    return found


def join(parts: list[Int64s], run: Run) -> Int64s:
    """`np.concatenate` on the threads."""
    if len(parts) == 1:
        return parts[0]
    starts = offsets_of(np.array([len(part) for part in parts]))
    whole = blank(starts[-1])

    def copy(start: int, stop: int) -> None:
        for i in range(start, stop):
            whole[starts[i] : starts[i + 1]] = parts[i]

    run.map_evenly(copy, len(parts), len(whole))
    return whole
