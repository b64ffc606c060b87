"""Concepts and generators from the one walk of Touch (see `walk.touch`)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fcamine.engine import classes
from fcamine.engine.arrays import longest_row, offsets_of
from fcamine.engine.classes import Classes
from fcamine.engine.database import Database
from fcamine.engine.index import SetIndex, find_rows, index_keys
from fcamine.engine.jit import kernel
from fcamine.engine.keys import item_keys
from fcamine.engine.lattice.generators import Generators, check_number
from fcamine.engine.miners import gather
from fcamine.engine.run import Run
from fcamine.engine.search import Part, search
from fcamine.engine.sets import Itemsets, Sets, blank_sets, copy_bytes, take_beginnings
from fcamine.engine.structs import Int32s, Int64s, Struct, blank
from fcamine.engine.walk.tree import TOUCH
from fcamine.engine.walk.walker import Chunk, Query


class Touched(NamedTuple):
    """The rows of the walk: first the concepts, and then the spares."""

    found: Chunk
    n_concepts: int
    item_keys: Int64s

    @property
    def concepts(self) -> Itemsets:
        return self.found.itemsets.rows(0, self.n_concepts)

    def index_concepts(self, run: Run) -> SetIndex | None:
        return index_keys(self.item_keys, self.found.keys[: self.n_concepts], run)


class _Part(Struct):
    """Of the concepts `start:stop`, `shared[j]` keeps the rivals `kept[kept_starts[j]:...]`."""

    start: int
    stop: int
    shared: Int64s
    rivals: Sets
    kept: Int64s
    kept_starts: Int64s

    n_rows: int
    n_positions: int
    """The size of their generators."""


def walk(database: Database, min_count: int, run: Run) -> Touched:
    """Gives up with `TooManyGenerators` as soon as they are too many for the concepts so far.

    The first subtrees may not be typical, so the walk may always find as many sets as the data has
    cells, which takes about as long as reading them.
    """
    keys = item_keys(len(database.counts))

    def parts() -> Iterator[Part]:
        n_rows = n_concepts = 0
        for order, chunk in search(database, Query(TOUCH, min_count, item_keys=keys), run):
            n_rows += len(chunk.counts)
            n_concepts += int(np.count_nonzero(chunk.counts >= min_count))
            check_number(n_rows - len(database.items), n_concepts)
            yield order, chunk
            run.found = n_concepts

    found = gather(parts(), run)
    return Touched(found, run.found, keys)


def generators(touched: Touched, index: SetIndex, run: Run) -> Generators | None:
    """None if the index had to take other keys, or a class is too large to be sieved by itself."""
    if not np.array_equal(touched.item_keys, index.item_keys):
        return None
    found, n_concepts = touched.found, touched.n_concepts
    owners, spares = found.keys[n_concepts:].copy(), np.arange(n_concepts, len(found.keys))
    find_rows(index, owners, run)
    shared, (starts, rows) = classes.with_leaders(spares, owners, n_concepts, run)
    del owners, spares
    if longest_row(starts) > classes.LARGE_CLASS:
        return None

    def sieve(start: int, stop: int) -> _Part:
        first, last = np.searchsorted(shared, [start, stop])
        own = rows[starts[first] : starts[last]]
        rivals = take_beginnings(found.sets, own, offsets_of(found.leads.take(own)), run)
        all_tied = Itemsets(rivals, np.zeros(len(own), np.int64))
        in_order = Classes(starts[first : last + 1] - starts[first], np.arange(len(own)))
        kept = classes.sieve(all_tied, in_order, len(index.item_keys), classes.KEEP_MINIMAL, run)
        part = _Part(start=start, stop=stop, shared=np.append(shared[first:last], stop))
        part.rivals, (part.kept_starts, part.kept) = rivals, kept
        _measure(part, found.leads)
        return part

    def n_rivals(concepts: Int64s) -> Int64s:
        return starts[np.searchsorted(shared, concepts)]

    parts = run.map_range(sieve, n_concepts, 1 << 15, 1 << 18, n_rivals)
    return _join(parts, touched, run)


def _join(parts: list[_Part], touched: Touched, run: Run) -> Generators:
    rows = offsets_of(np.array([part.n_rows for part in parts]))
    positions = offsets_of(np.array([part.n_positions for part in parts]))
    found, width = touched.found, touched.found.sets.width
    run.charge(int(8 * touched.n_concepts + 16 * rows[-1] + positions[-1] * width))
    sets = blank_sets(blank(rows[-1] + 1), positions[-1], width)
    counts, starts = blank(rows[-1]), blank(touched.n_concepts + 1)
    sets.offsets[-1], starts[-1] = positions[-1], rows[-1]

    def write(i: int) -> None:
        source = found.sets, found.counts, found.leads
        _write(parts[i], *source, sets, counts, starts, rows[i], positions[i])

    run.each(write, range(len(parts)))
    return Generators(Itemsets(sets, counts), starts)


@kernel
def _measure(part: _Part, leads: Int32s) -> None:
    offsets, n_shared, n_positions = part.rivals.offsets, len(part.shared) - 1, 0
    for concept in range(part.start, part.stop):
        n_positions += leads[concept]
    for j in range(n_shared):
        n_positions -= leads[part.shared[j]]
    for i in range(len(part.kept)):
        n_positions += offsets[part.kept[i] + 1] - offsets[part.kept[i]]
    part.n_rows = part.stop - part.start - n_shared + len(part.kept)
    part.n_positions = n_positions


@kernel
def _write(
    part: _Part,
    concepts: Sets,
    concept_counts: Int64s,
    leads: Int32s,
    generators: Sets,
    counts: Int64s,
    starts: Int64s,
    row: int,
    position: int,
) -> None:
    """The lead of each concept or, for those that are shared, the rivals that were kept."""
    rivals, offsets, width, i, j = part.rivals, generators.offsets, concepts.width, 0, 0
    data = generators.data[: (position + part.n_positions) * width]
    for concept in range(part.start, part.stop):
        starts[concept], count = row, concept_counts[concept]
        if concept != part.shared[j]:
            first, length = concepts.offsets[concept], leads[concept]
            copy_bytes(concepts.data[first * width :], data[position * width :], length * width)
            offsets[row], counts[row] = position, count
            row, position = row + 1, position + length
            continue
        j += 1
        while i < part.kept_starts[j]:
            first = rivals.offsets[part.kept[i]]
            length = rivals.offsets[part.kept[i] + 1] - first
            copy_bytes(rivals.data[first * width :], data[position * width :], length * width)
            offsets[row], counts[row] = position, count
            row, position, i = row + 1, position + length, i + 1
