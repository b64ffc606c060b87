"""The k itemsets of highest count, by a threshold that rises as the walk finds them."""

from __future__ import annotations

import numpy as np

from fcamine.engine import intervals
from fcamine.engine.database import Database, keep_items
from fcamine.engine.miners import CHARM, CLOSED, FREQUENT, finish, gather, mine
from fcamine.engine.run import Run
from fcamine.engine.search import Part, open_search
from fcamine.engine.sets import Itemsets
from fcamine.engine.structs import Int64s
from fcamine.engine.tasks import LONG_SLICE, Search
from fcamine.engine.walk.walker import Query

FEW_CELLS = 1 << 18
"""Data this small is read more quickly than a guess is made."""


def mine_top(
    rows: Database, wanted: Int64s, query: Query, k: int, run: Run
) -> tuple[Itemsets, Int64s]:
    """The best k and all that tie with the last, and the old number of each of their items.

    Most of the time would go into reading items that prove too rare, so the walk starts on those
    above a guess, and is repeated with more if it finds too few.
    """
    counts = np.sort(rows.counts[wanted])[::-1]
    walked = query._replace(miner=CLOSED) if query.miner == CHARM else query
    n_expected = 2 * k
    while True:
        guess = _guess(counts, rows.n, n_expected) if len(rows.items) > FEW_CELLS else 0
        n_items = np.count_nonzero(counts >= guess)
        floor = int(counts[n_items]) + 1 if n_items < len(counts) else query.min_count
        database, kept = keep_items(rows, wanted[rows.counts[wanted] >= floor], run)
        with run.passing():
            job = open_search(database, walked._replace(min_count=floor), run)
            parts, n_found = _rise(job, k, run)
        run.found = 0
        if n_found >= k or floor == query.min_count:
            break
        n_expected *= 16

    if query.miner == CHARM:
        return mine(database, query._replace(min_count=job.query.min_count), run), kept
    found = gather(parts, run)
    n_rows = int(np.count_nonzero(found.counts >= job.query.min_count))
    return finish(found.rows(0, n_rows), query, run), kept


def _guess(counts: Int64s, n: int, k: int) -> float:
    """The k-th highest count of an itemset, if the items were independent and but few combined."""
    if k > 1 << 18:
        return 0.0
    losses, sums = -np.log(counts[:k] / n), np.zeros(1)
    for loss in losses[:24]:
        sums = np.concatenate([sums, sums + loss])
        if len(sums) > k:
            sums = np.partition(sums, k)[:k]
    sums = np.concatenate([sums, losses[24:]])
    return n * np.exp(-np.partition(sums, k - 1)[k - 1]) if len(sums) >= k else 0.0


def _rise(job: Search, k: int, run: Run) -> tuple[list[Part], float]:
    """Walk on one thread, raising the job's threshold. Returns the rows and how many pass."""
    parts: list[Part] = []
    counts: np.ndarray = np.empty(0, np.int64)
    sizes: np.ndarray = np.empty(0)
    chunk, tasks = job.root.take_rows(), job.first_tasks()
    while True:
        parts.append(((), chunk))
        is_interval = job.query.miner == FREQUENT
        new_sizes = (
            intervals.sizes(chunk, job.query)[0] if is_interval else np.ones(len(chunk.counts))
        )
        counts, sizes = np.append(counts, chunk.counts), np.append(sizes, new_sizes)
        # One entry for each count, so the work here does not grow with the rows.
        counts, where = np.unique(counts, return_inverse=True)
        sizes = np.bincount(where, sizes)
        n_below = np.count_nonzero(sizes[::-1].cumsum() >= k) - 1
        if n_below >= 0:
            counts, sizes = counts[n_below:], sizes[n_below:]
            job.query = job.query._replace(min_count=int(counts[0]))
        run.charge(2 * chunk.nbytes, len(chunk.counts))
        if not (tasks and tasks[0].ranges):
            break
        chunk = job.work(tasks[0], min(max(k, 256) * len(parts), LONG_SLICE))
    return parts, sizes.sum()
