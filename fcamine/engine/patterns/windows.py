"""A text as transactions: each position starts a window of (first letter, offset, letter) items."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fcamine.engine.database import Database, keep_items
from fcamine.engine.jit import kernel
from fcamine.engine.patterns.occurrences import Text
from fcamine.engine.run import Run
from fcamine.engine.structs import Bytes, Int32s, Int64s, Struct

_BATCH_CELLS = 1 << 22
"""First letters share one walk while their windows hold no more than this."""
_CELL_BYTES, _WINDOW_BYTES, _ITEM_BYTES = 8, 48, 24


class MotifQuery(NamedTuple):
    min_count: int
    span: int
    min_letters: int
    by_sequence: bool


class Windows(Struct):
    """A database in the making. `ranks` numbers the frequent letters, and is -1 for the others."""

    starts: Int64s
    first_rank: int
    ranks: Int64s
    n_letters: int
    span: int
    offsets: Int64s
    items: Int32s
    counts: Int64s
    n_sequences: Int64s
    last_sequence: Int64s


def batches(totals: Int64s, span: int) -> Iterator[tuple[int, int]]:
    """Ranges of first letters, given how often each occurs."""
    first = size = 0
    for rank, total in enumerate(totals.tolist()):
        cells = (total + len(totals)) * span
        if size and size + cells > _BATCH_CELLS:
            yield first, rank
            first, size = rank, 0
        size += cells
    if size:
        yield first, len(totals)


def cut_windows(
    text: Text, alphabet: Int64s, first: int, stop: int, query: MotifQuery, run: Run
) -> tuple[Database, Int64s, Bytes]:
    """The windows that start with one of `alphabet[first:stop]`, over their frequent items.

    Also returns the offset and the letter of each item.
    """
    ranks = np.full(256, -1)
    ranks[alphabet] = np.arange(len(alphabet))
    starts = np.flatnonzero(((ranks >= first) & (ranks < stop))[text.letters])
    starts = starts[np.argsort(text.letters[starts], kind="stable")]
    n_cells = int(np.minimum(text.ends[text.owners[starts]] - starts, query.span).sum())
    n_items = (stop - first) * query.span * len(alphabet)
    run.charge(_CELL_BYTES * n_cells + _WINDOW_BYTES * len(starts) + _ITEM_BYTES * n_items)
    if n_items >= 1 << 31:
        raise ValueError(f"A span of {query.span:,} is too wide for this alphabet. Lower max_span.")
    windows = Windows(
        starts=starts,
        first_rank=first,
        ranks=ranks,
        n_letters=len(alphabet),
        span=query.span,
        offsets=np.zeros(len(starts) + 1, np.int64),
        items=np.empty(n_cells, np.int32),
        counts=np.zeros(n_items, np.int64),
        n_sequences=np.zeros(n_items * query.by_sequence, np.int64),
        last_sequence=np.full(n_items * query.by_sequence, -1),
    )
    _cut(text, windows)
    items, weights = windows.items[: windows.offsets[-1]], np.ones(len(starts), np.int64)
    rows = Database(windows.offsets, items, weights, windows.counts, len(starts))
    counts = windows.n_sequences if query.by_sequence else windows.counts
    database, kept = keep_items(rows, np.flatnonzero(counts >= query.min_count), run)
    cells, letters = np.divmod(kept, len(alphabet))
    return database, cells % query.span, alphabet[letters].astype(np.uint8)


@kernel
def _cut(text: Text, windows: Windows) -> None:
    ranks, items, counts = windows.ranks, windows.items, windows.counts
    n_letters, end = windows.n_letters, 0
    for row in range(len(windows.starts)):
        start = windows.starts[row]
        sequence = text.owners[start]
        letters = text.letters[start : text.ends[sequence]]
        base = (ranks[letters[0]] - windows.first_rank) * windows.span * n_letters
        for offset in range(min(len(letters), windows.span)):
            rank = ranks[letters[offset]]
            if rank >= 0:
                item = base + offset * n_letters + rank
                items[end] = item
                end += 1
                counts[item] += 1
                if len(windows.n_sequences):
                    windows.n_sequences[item] += windows.last_sequence[item] != sequence
                    windows.last_sequence[item] = sequence
        windows.offsets[row + 1] = end
