"""From the columns of each row to the rows of each column."""

from __future__ import annotations

import functools

import numpy as np

from fcamine.engine.arrays import measured
from fcamine.engine.bits import prefetch
from fcamine.engine.jit import kernel
from fcamine.engine.run import Run
from fcamine.engine.structs import Int32s, Int64s, blank

FEWEST_CELLS = 1 << 17
"""For each thread."""
_AHEAD = 16


def transpose(offsets: Int64s, cells: Int32s, n_columns: int, run: Run) -> tuple[Int64s, Int32s]:
    """`starts` and `rows` such that `rows[starts[c]:starts[c + 1]]` hold c, in ascending order.

    A counting sort. Each thread takes a range of rows, and has its own place in each column.
    """
    n_parts = len(cells) // max(n_columns, FEWEST_CELLS)
    n_parts = min(n_parts, run.n_jobs) if n_parts > 1 else 1
    cuts = np.searchsorted(offsets, np.arange(n_parts + 1) * len(cells) // n_parts)
    run.charge(4 * len(cells) + 8 * n_columns * (n_parts + 1))
    ends, rows = np.zeros((n_parts, n_columns), np.int64), blank(len(cells), np.int32)

    def count(part: int) -> None:
        own = cells[offsets[cuts[part]] : offsets[cuts[part + 1]]]
        run.call(_count, len(own), own, ends[part])

    def place(part: int) -> None:
        ends[part] += starts[:-1]
        run.call(_place, len(cells), offsets, cells, *cuts[part : part + 2], ends[part], rows)

    run.each(count, range(n_parts))
    starts = measured(functools.partial(_add_up, ends), n_columns, run)
    run.each(place, range(n_parts))
    run.charge(-ends.nbytes)
    return starts, rows


@kernel
def _count(cells: Int32s, counts: Int64s) -> None:
    for i in range(len(cells)):
        prefetch(counts, cells[min(i + 2 * _AHEAD, len(cells) - 1)])
        counts[cells[i]] += 1


@kernel
def _add_up(counts: Int64s, offsets: Int64s, start: int, stop: int) -> None:
    """Turn each part's count of a column into where that part ends in the column."""
    end = 0
    for column in range(start, stop):
        size, i = 0, column
        while i < len(counts):
            counts[i] = size = size + counts[i]
            i += len(offsets) - 1
        offsets[column + 1] = end = end + size


@kernel
def _place(
    offsets: Int64s, cells: Int32s, start: int, row: int, ends: Int64s, rows: Int32s
) -> None:
    """Fill each column from its end, with the rows `start:row`."""
    cell = offsets[row]
    while row > start:
        row -= 1
        while cell > offsets[row]:
            cell -= 1
            prefetch(ends, cells[max(cell - 2 * _AHEAD, 0)])
            prefetch(rows, ends[cells[max(cell - _AHEAD, 0)]] - 1)
            ends[cells[cell]] = place = ends[cells[cell]] - 1
            rows[place] = row
