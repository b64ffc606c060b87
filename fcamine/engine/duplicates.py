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
    """Weights slow some loops down, so the first rows must show that merging saves half."""
    if len(database.weights) < 2 * SAMPLE_ROWS:
        return database
    n_sampled = min(SAMPLE_ROWS, len(database.weights) // 16)
    if len(_merged(database, n_sampled).items) > 0.5 * database.offsets[n_sampled]:
        return database
    return _merged(database, len(database.weights))


def _merged(database: Database, n_rows: int) -> Database:
    offsets, weights = np.zeros(n_rows + 1, np.int64), np.empty(n_rows, np.int64)
    items, recent = np.empty(database.offsets[n_rows], np.int32), np.full(1 << _RECENT_BITS, -1)
    n_kept = _merge(*database[:3], recent, offsets, items, weights)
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
