"""Closed itemsets by a search over the rows, for data with few rows and many items.

The closed sets of the transposed data are the extents of the concepts, so LCM finds them with a few
candidates in place of thousands. But it starts from the rarest concepts, and the threshold prunes
little, so it wins only if most concepts are frequent.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np

from fcamine.engine.arrays import offsets_of
from fcamine.engine.bits import BLOCK, lowest_bit
from fcamine.engine.columns import intersect
from fcamine.engine.database import Database, keep_items, rows_at_once
from fcamine.engine.jit import kernel
from fcamine.engine.run import Run
from fcamine.engine.search import Part, search
from fcamine.engine.sets import Sets, blank_sets, item_at, only_the_empty_set, put_item, width_for
from fcamine.engine.structs import Int64s
from fcamine.engine.transpose import transpose
from fcamine.engine.twins import is_wide
from fcamine.engine.walk.tree import CLOSED
from fcamine.engine.walk.walker import UNLIMITED, Chunk, Query
from fcamine.engine.walk.words import find_frequent

MOST_ROWS = 512
ITEMS_PER_ROW = 16


def rows_are_quicker(database: Database, query: Query) -> bool:
    """Were items spread at random, most extents would have the size at which one item is common."""
    n_items, n_rows = len(database.counts), len(database.weights)
    is_short = is_wide(database) and 1 < n_rows <= min(MOST_ROWS, n_items // ITEMS_PER_ROW)
    if query.miner != CLOSED or query.max_length < UNLIMITED // 2 or not is_short:
        return False
    density = min(len(database.items) / (n_items * n_rows), 0.99)
    usual_extent = math.log(n_items) / -math.log(density)
    return query.min_count <= 0.85 * usual_extent * database.n / n_rows


def search_rows(database: Database, query: Query, run: Run) -> Iterator[Part]:
    """The closed sets of `query`. A count in the transposed data is the length of an itemset."""
    n_items, n_rows = len(database.counts), len(database.weights)
    ones = np.ones(n_items, np.int64)
    turned = Database(*transpose(*database[:2], n_items, run), ones, database.lengths, n_items)
    turned, rows = keep_items(turned, np.arange(n_rows), run)
    weights = database.weights[rows]

    n_words = -(-n_items // (64 * BLOCK)) * BLOCK
    run.charge(8 * n_rows * n_words)
    matrix = np.zeros((n_rows, n_words), np.int64)
    places = np.repeat(np.argsort(rows), database.lengths), database.items >> 6
    np.bitwise_or.at(matrix, places, 1 << (database.items & 63).astype(np.int64))

    if query.min_length == 0 and database.counts[0] < database.n >= query.min_count:
        yield (), Chunk(*only_the_empty_set(database.n, n_items))
    fewest_rows, step = -(-query.min_count // int(weights.max())), rows_at_once(database)
    for order, extents in search(turned, Query(CLOSED, max(query.min_length, 1), fewest_rows), run):
        offsets = extents.sets.offsets
        sums = offsets_of(weights[extents.sets.items[offsets[0] :]])
        counts = np.diff(sums[offsets - offsets[0]])
        frequent = np.flatnonzero(counts >= query.min_count)
        batches = [frequent[start : start + step] for start in range(0, len(frequent), step)]
        write = functools.partial(_intents, matrix, n_items, extents)
        for first in range(0, len(batches), run.n_jobs):
            own = batches[first : first + run.n_jobs]
            for batch, intents in zip(own, run.each(write, own), strict=True):
                yield order, Chunk(intents, counts[batch])


def _intents(matrix: Int64s, n_items: int, extents: Chunk, rows: Int64s) -> Sets:
    offsets = offsets_of(extents.counts[rows])
    intents = blank_sets(offsets, offsets[-1], width_for(n_items))
    common, filled = np.empty((2, matrix.shape[1]), np.int64)
    _intersect_rows(matrix.ravel(), extents.sets, rows, intents, common, filled)
    return intents


@kernel
def _intersect_rows(
    matrix: Int64s, extents: Sets, which: Int64s, intents: Sets, common: Int64s, filled: Int64s
) -> None:
    n_words = len(common)
    for i in range(len(which)):
        first, last = extents.offsets[which[i]], extents.offsets[which[i] + 1] - 1
        so_far = matrix[item_at(extents, last) * n_words :]
        for position in range(first, max(last, first + 1)):  # a lone row meets itself
            intersect(so_far[:n_words], matrix[item_at(extents, position) * n_words :], common)
            so_far = common
        end = intents.offsets[i]
        for j in range(find_frequent(common, 0, n_words, -1, 1, filled)):
            bits = common[filled[j]]
            while bits:
                put_item(intents, end, 64 * filled[j] + lowest_bit(bits))
                end += 1
                bits &= bits - 1
