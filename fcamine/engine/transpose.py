"""From the columns of each row to the rows of each column."""

from __future__ import annotations

import itertools

import numpy as np

from fcamine.engine.bits import prefetch
from fcamine.engine.jit import kernel
from fcamine.engine.run import Run, even_cuts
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
    cuts = np.searchsorted(offsets, even_cuts(len(cells), n_parts))
    columns = even_cuts(n_columns, n_parts)
    run.charge(4 * len(cells) + 8 * n_columns * (n_parts + 1))
    ends = blank(n_parts * n_columns).reshape(n_parts, n_columns)
    starts, rows = blank(n_columns + 1), blank(len(cells), np.int32)

    def count(part: int) -> list[int]:
        own, ends[part] = cells[offsets[cuts[part]] : offsets[cuts[part + 1]]], 0
        run.call(_count, len(own), own, ends[part])
        return [ends[part, start:stop].sum() for start, stop in itertools.pairwise(columns[:-1])]

    def add_up(part: int) -> None:
        _add_up(ends, starts, columns[part], columns[part + 1], int(sizes[:, :part].sum()))

    def place(part: int) -> None:
        run.call(_place, len(cells), offsets, cells, *cuts[part : part + 2], ends[part], rows)

    starts[0], sizes = 0, np.array(run.each(count, range(n_parts)))
    run.each(add_up, range(n_parts))
    run.each(place, range(n_parts))
    run.charge(-ends.nbytes)
    return starts, rows


@kernel
def _count(cells: Int32s, counts: Int64s) -> None:
    for i in range(len(cells)):
        prefetch(counts, cells[min(i + 2 * _AHEAD, len(cells) - 1)])
        counts[cells[i]] += 1


@kernel
def _add_up(counts: Int64s, starts: Int64s, start: int, stop: int, end: int) -> None:
    """Turn each part's count of a column into where it ends. The earlier columns end at `end`."""
    for column in range(start, stop):
        i = column
        while i < len(counts):
            counts[i] = end = end + counts[i]
            i += len(starts) - 1
        starts[column + 1] = end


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
