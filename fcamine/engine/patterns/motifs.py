"""Closed motifs with wildcards, as the closed itemsets of windows.

Each position of the text starts a window, whose items are (first letter, offset, letter). With the
first letter in every item, windows that start differently share nothing, so each closed itemset is
a motif that starts at offset 0, and the shifted copies of a motif are never walked. These motifs
take no further letter inside or to the right. `left_closed` settles the remaining side.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fcamine.engine.database import Database, keep_items
from fcamine.engine.jit import kernel
from fcamine.engine.miners import CLOSED, Query, gather
from fcamine.engine.patterns.left_closure import POSITIONS_SHIFT, left_closed
from fcamine.engine.patterns.occurrences import WILDCARD, Finder, Text
from fcamine.engine.run import Run
from fcamine.engine.search import Part, search
from fcamine.engine.sets import Sets, blank_sets, item_at, take
from fcamine.engine.structs import Bytes, Int32s, Int64s, Struct
from fcamine.engine.walk.walker import Chunk

_BATCH_CELLS = 1 << 22
"""First letters share one walk while their windows hold no more than this."""
_CELL_BYTES, _WINDOW_BYTES, _ITEM_BYTES = 8, 48, 24


class MotifQuery(NamedTuple):
    min_count: int
    span: int
    min_letters: int
    by_sequence: bool


class Motifs(NamedTuple):
    """Motifs, spelt in the bytes of the text, by descending count."""

    spellings: Sets
    counts: Int64s
    n_letters: Int64s
    n_positions: Int64s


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


def mine_motifs(text: Text, query: MotifQuery, run: Run) -> Motifs:
    found = gather(_right_closed(text, query, run), run)
    rows = left_closed(found, query.span, run)
    run.charge(3 * rows.nbytes)
    spellings, counts, keys = take(found.sets, rows, run), found.counts[rows], found.keys[rows]
    del found, rows
    if not query.by_sequence:
        return Motifs(spellings, counts, keys, counts)
    return Motifs(spellings, counts, keys & ((1 << POSITIONS_SHIFT) - 1), keys >> POSITIONS_SHIFT)


def _right_closed(text: Text, query: MotifQuery, run: Run) -> Iterator[Part]:
    """Chunks of spelt motifs. A key is the number of letters, plus any positions, shifted."""
    nothing = np.empty(0, np.int64)
    yield (), Chunk(blank_sets(np.zeros(1, np.int64), 0, 1), nothing, nothing)
    if query.by_sequence and query.min_count > len(text.ends):
        return
    totals = np.bincount(text.letters, minlength=256)
    totals[WILDCARD] = 0
    alphabet = np.flatnonzero(totals >= query.min_count)
    finder = Finder(text, run) if query.by_sequence else None
    for first, stop in _batches(totals[alphabet], query.span):
        used = run.used
        database, kept = _windows(text, alphabet, first, stop, query, run)
        held = run.used - used
        offsets = kept // len(alphabet) % query.span
        letters = alphabet[kept % len(alphabet)].astype(np.uint8)
        # A motif has at least as many positions as sequences, so this walk misses none.
        walk = search(database, Query(CLOSED, query.min_count, query.min_letters), run)
        for order, chunk in walk if len(kept) else ():
            spelt = _spell(chunk, offsets, letters, run)
            yield (first, *order), _by_sequence(spelt, finder, query, run) if finder else spelt
        del database, walk
        run.charge(-held)


def _batches(totals: Int64s, span: int) -> Iterator[tuple[int, int]]:
    first = size = 0
    for rank, total in enumerate(totals.tolist()):
        cells = (total + len(totals)) * span
        if size and size + cells > _BATCH_CELLS:
            yield first, rank
            first, size = rank, 0
        size += cells
    if size:
        yield first, len(totals)


def _windows(
    text: Text, alphabet: Int64s, first: int, stop: int, query: MotifQuery, run: Run
) -> tuple[Database, Int64s]:
    """The windows that start with one of `alphabet[first:stop]`, over their frequent items."""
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
    return keep_items(rows, np.flatnonzero(counts >= query.min_count))


def _spell(chunk: Chunk, offsets: Int64s, letters: Bytes, run: Run) -> Chunk:
    starts = np.zeros(len(chunk.counts) + 1, np.int64)
    _measure_spans(chunk.sets, offsets, starts)
    run.charge(int(starts[-1]))
    spellings = blank_sets(starts, starts[-1], 1)
    spellings.data.fill(WILDCARD)
    _put_letters(chunk.sets, offsets, letters, spellings)
    run.charge(-int(starts[-1]))
    return Chunk(spellings, chunk.counts, np.diff(chunk.sets.offsets))


def _by_sequence(chunk: Chunk, finder: Finder, query: MotifQuery, run: Run) -> Chunk:
    _, counts = finder.count(chunk.sets)
    rows = np.flatnonzero(counts >= query.min_count)
    keys = chunk.keys[rows] + (chunk.counts[rows] << POSITIONS_SHIFT)
    spellings = take(chunk.sets, rows, run)
    run.charge(-spellings.nbytes)
    return Chunk(spellings, counts[rows], keys)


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


@kernel
def _measure_spans(sets: Sets, offsets: Int64s, starts: Int64s) -> None:
    for row in range(len(starts) - 1):
        last = 0
        for position in range(sets.offsets[row], sets.offsets[row + 1]):
            last = max(last, offsets[item_at(sets, position)])
        starts[row + 1] = starts[row] + last + 1


@kernel
def _put_letters(sets: Sets, offsets: Int64s, letters: Bytes, spellings: Sets) -> None:
    for row in range(len(spellings.offsets) - 1):
        motif = spellings.data[spellings.offsets[row] :]
        for position in range(sets.offsets[row], sets.offsets[row + 1]):
            item = item_at(sets, position)
            motif[offsets[item]] = letters[item]
