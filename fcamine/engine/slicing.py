"""Long jobs in short slices, between which a run can be cancelled."""

from __future__ import annotations

from collections.abc import Iterator

from fcamine.engine.run import Run

WORK_BUDGET = 1 << 19
"""The steps after which a kernel returns, where its rows differ too much to be counted instead."""

LONG = 1 << 17
"""A slice for plain NumPy operations. On shorter ones, threads would queue for the GIL."""

DONE, PAUSED, OUTPUT_FULL, SCRATCH_FULL = range(4)
"""Why a kernel returned."""


def slices(start: int, stop: int, run: Run, size: int = 1 << 15) -> Iterator[slice]:
    for first in range(start, stop, size):
        run.charge(0)
        yield slice(first, min(first + size, stop))
