"""The miners: a walk, and whatever each one does to the rows that it finds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from fcamine.engine import classes, intervals
from fcamine.engine.border import below_all_subsets
from fcamine.engine.by_rows import rows_are_quicker, search_rows
from fcamine.engine.database import Database, rows_at_once
from fcamine.engine.hashing import repeated_keys
from fcamine.engine.index import index_sets
from fcamine.engine.keys import item_keys
from fcamine.engine.ordering import sort_by_count
from fcamine.engine.run import Run
from fcamine.engine.search import Part, search
from fcamine.engine.sets import Itemsets, take_itemsets
from fcamine.engine.twins import Twins, find_twins
from fcamine.engine.walk.tree import CHARM, CLOSED, FREQUENT, GENERATORS, MAXIMAL, RARE
from fcamine.engine.walk.walker import UNLIMITED, Chunk, Query

__all__ = [
    "CHARM",
    "CLOSED",
    "FREQUENT",
    "GENERATORS",
    "MAXIMAL",
    "RARE",
    "UNLIMITED",
    "Chunk",
    "Query",
    "mine",
]


def mine(database: Database, query: Query, run: Run) -> Itemsets:
    """The itemsets of a query by descending count, the empty set among them if it qualifies."""
    if query.miner in (GENERATORS, CHARM):
        return _extremes_of_classes(database, query, run)
    if query.miner == RARE:
        return gather(_rare(database, query, run), run).itemsets
    if twins := _twins(database, query, run):
        folded = gather(_walk(twins.database, query._replace(min_length=0), run), run)
        return within_lengths(twins.unfold(folded.itemsets, run), query, run)
    return finish(gather(_walk(database, query, run), run), query, run)


def stream(database: Database, query: Query, run: Run) -> Iterator[Chunk]:
    """The chunks of LCM, Eclat or the maximal miner, which need nothing that was found before."""
    twins = _twins(database, query, run)
    walked = (twins.database, query._replace(min_length=0)) if twins else (database, query)
    step = rows_at_once(database)
    for _, chunk in _walk(*walked, run):
        run.charge(0, len(chunk.counts))
        if not twins:
            yield chunk
            continue
        for start in range(0, len(chunk.counts), step):
            part = chunk.itemsets.rows(start, start + step)
            with run.passing():
                found = within_lengths(twins.unfold(part, run), query, run)
            yield Chunk(*found)


def _twins(database: Database, query: Query, run: Run) -> Twins | None:
    return find_twins(database, run) if query.miner in (CLOSED, MAXIMAL) else None


def _walk(database: Database, query: Query, run: Run) -> Iterator[Part]:
    return (search_rows if rows_are_quicker(database, query) else search)(database, query, run)


def gather(parts: Iterable[Part], run: Run) -> Chunk:
    """Collect the chunks of a walk, and sort them by count. Both forms exist for a moment."""

    def charged(part: Part) -> Part:
        run.charge(2 * part[1].nbytes, len(part[1].counts))
        return part

    chunks = [chunk for _, chunk in sorted(map(charged, parts), key=lambda part: part[0])]
    found = sort_by_count(chunks, run)
    run.charge(-found.nbytes)
    return found


def finish(found: Chunk, query: Query, run: Run) -> Itemsets:
    return intervals.expand(found, query, run) if query.miner == FREQUENT else found.itemsets


def within_lengths(found: Itemsets, query: Query, run: Run) -> Itemsets:
    offsets, fits = found.sets.offsets, np.empty(len(found.counts), bool)

    def test(start: int, stop: int) -> None:
        lengths = np.diff(offsets[start : stop + 1])
        fits[start:stop] = (lengths >= query.min_length) & (lengths <= query.max_length)

    run.map_range(test, len(fits), 1 << 17, 1 << 17)
    if fits.all():
        return found
    if fits[1:].all() and offsets[0] == offsets[1]:
        return found.without_first()
    return take_itemsets(found, np.flatnonzero(fits), run)


def _extremes_of_classes(database: Database, query: Query, run: Run) -> Itemsets:
    """Talky-G and Charm. The set that ousts another must be found even if its length is barred."""
    n_items = len(database.counts)
    if query.miner == GENERATORS:
        wider, keep = query._replace(min_length=0), classes.KEEP_MINIMAL
    else:
        wider, keep = query._replace(max_length=UNLIMITED), classes.KEEP_MAXIMAL
    chunk = gather(search(database, wider._replace(item_keys=item_keys(n_items)), run), run)
    found, (led, leaders) = chunk.itemsets, repeated_keys(chunk.keys, run)
    del chunk
    _, shared = classes.with_leaders(led, leaders, len(found.counts), run)
    survives = np.ones(len(found.counts), bool)
    survives[shared.rows] = False
    survives[classes.sieve(found, shared, n_items, keep, run).rows] = True
    if not survives.all():
        found = take_itemsets(found, np.flatnonzero(survives), run)
    return within_lengths(found, query, run)


def _rare(database: Database, query: Query, run: Run) -> Iterator[Part]:
    """A first walk finds the frequent generators, so that the second keeps only minimal sets."""
    subsets = Query(
        GENERATORS, query.min_count, 0, query.max_length - 1, item_keys(len(database.counts))
    )
    known = gather(search(database, subsets, run), run).itemsets
    index = index_sets(known.sets, len(database.counts), run)
    run.found = 0
    for order, chunk in search(database, query, run):
        rows = np.flatnonzero(below_all_subsets(known, index, chunk.itemsets, run))
        minimal = take_itemsets(chunk.itemsets, rows, run)
        run.charge(-minimal.nbytes)
        yield order, Chunk(*minimal)
