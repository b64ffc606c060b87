"""Merging equal rows before a walk, where there are many.

Bit columns merge rows as they go, but sparse rows would be read again and again, copy by copy.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.bits import GOLDEN, shift_right
from fcamine.engine.database import Database
from fcamine.engine.jit import kernel
from fcamine.engine.structs import Int32s, Int64s

SAMPLE_ROWS = 1 << 14
"""The most rows in the sample. It is a sixteenth of smaller data, to cost little beside it."""
_RECENT_BITS = 16
"""A row is compared with the last one of its hash only, in a table that stays in the cache."""


def merge_duplicates(database: Database) -> Database:
    """Weights slow some loops down, so a sample must show that merging saves half.

    It comes from the middle, since sorted data starts with its shortest and most repeated rows.
    """
    n_rows = len(database.weights)
    if n_rows < 2 * SAMPLE_ROWS:
        return database
    start, stop = n_rows // 2, n_rows // 2 + min(SAMPLE_ROWS, n_rows // 16)
    n_cells = database.offsets[stop] - database.offsets[start]
    if 2 * len(_merged(database, start, stop).items) > n_cells:
        return database
    return _merged(database, 0, n_rows)


def _merged(database: Database, start: int, stop: int) -> Database:
    old = database.offsets[start : stop + 1], database.items, database.weights[start:stop]
    offsets, weights = np.zeros(stop - start + 1, np.int64), np.empty(stop - start, np.int64)
    items = np.empty(database.offsets[stop] - database.offsets[start], np.int32)
    n_kept = _merge(*old, np.full(1 << _RECENT_BITS, -1), offsets, items, weights)
    return database._replace(
        offsets=offsets[: n_kept + 1], items=items[: offsets[n_kept]], weights=weights[:n_kept]
    )


@kernel
def _merge(
    offsets: Int64s,
    items: Int32s,
    weights: Int64s,
    recent: Int64s,
    new_offsets: Int64s,
    new_items: Int32s,
    new_weights: Int64s,
) -> int:
    n_kept = 0
    for row in range(len(new_weights)):
        own, end = items[offsets[row] : offsets[row + 1]], new_offsets[n_kept]
        code = i = 0
        while i < len(own):
            new_items[end + i] = own[i]
            code = (code + own[i] + 1) * GOLDEN
            i += 1
        slot = shift_right(code, 64 - _RECENT_BITS)
        twin, i = recent[slot], -1
        if twin >= 0 and new_offsets[twin + 1] - new_offsets[twin] == len(own):
            i = 0
            while i < len(own) and new_items[new_offsets[twin] + i] == own[i]:
                i += 1
        if i == len(own):
            new_weights[twin] += weights[row]
        else:
            recent[slot], new_weights[n_kept] = n_kept, weights[row]
            new_offsets[n_kept + 1] = end + len(own)
            n_kept += 1
    return n_kept
