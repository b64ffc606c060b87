"""Concepts and generators from the one walk of Touch (see `walk.touch`)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fcamine.engine import classes
from fcamine.engine.arrays import look_up, offsets_of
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


class _Merger(Struct):
    """The concept `shared[j]` has the rivals `kept[kept_starts[j]:kept_starts[j + 1]]`."""

    concepts: Sets
    counts: Int64s
    lengths: Int32s
    shared: Int64s
    rivals: Sets
    kept: Int64s
    kept_starts: Int64s

    generators: Sets
    generator_counts: Int64s
    starts: Int64s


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
    shared, (starts, rows) = _shared_classes(touched, index, run)
    if np.diff(starts).max(initial=0) > classes.LARGE_CLASS:
        return None
    offsets = offsets_of(look_up(touched.found.leads, rows, run))
    rivals = take_beginnings(touched.found.sets, rows, offsets, run)
    all_tied = Itemsets(rivals, np.zeros(len(rows), np.int64))
    in_order = Classes(starts, np.arange(len(rows)))
    kept = classes.sieve(all_tied, in_order, len(index.item_keys), classes.KEEP_MINIMAL, run)
    return _merge(touched, shared, rivals, kept, run)


def _shared_classes(touched: Touched, index: SetIndex, run: Run) -> tuple[Int64s, Classes]:
    """The concepts that have spares, and for each its own row and theirs."""
    n_concepts = touched.n_concepts
    owners = touched.found.keys[n_concepts:].copy()
    find_rows(index, owners, run)
    is_shared = np.zeros(n_concepts, bool)
    is_shared[owners] = True
    shared, ranks = np.flatnonzero(is_shared), blank(n_concepts, np.int32)
    class_of = blank(len(shared) + len(owners))
    ranks[shared] = class_of[: len(shared)] = np.arange(len(shared))
    look_up(ranks, owners, run, out=class_of[len(shared) :])
    starts, places = classes.group(class_of, len(shared), run)
    places += n_concepts - len(shared)
    places[starts[:-1]] = shared
    return shared, Classes(starts, places)


def _merge(touched: Touched, shared: Int64s, rivals: Sets, kept: Classes, run: Run) -> Generators:
    """The lead of each concept or, for those that are shared, the rivals that were kept."""
    (concepts, counts), lengths = touched.concepts, touched.found.leads

    def measure(start: int, stop: int) -> tuple[int, int, int, int]:
        first, last = np.searchsorted(shared, [start, stop])
        rows = kept.rows[kept.starts[first] : kept.starts[last]]
        of_rivals = (rivals.offsets[1:].take(rows) - rivals.offsets.take(rows)).sum()
        of_leads = lengths[start:stop].sum() - lengths.take(shared[first:last]).sum()
        return start, stop, first, of_rivals + of_leads

    parts = run.map_range(measure, len(counts))
    positions = offsets_of(np.array([length for *_, length in parts]))
    n_rows = len(counts) - len(shared) + len(kept.rows)
    run.charge(int(counts.nbytes + 16 * n_rows + positions[-1] * concepts.width))
    merger = _Merger(concepts=concepts, counts=counts, lengths=lengths, rivals=rivals)
    merger.shared, (merger.kept_starts, merger.kept) = np.append(shared, len(counts)), kept
    merger.generators = sets = blank_sets(blank(n_rows + 1), positions[-1], concepts.width)
    merger.generator_counts, merger.starts = blank(n_rows), blank(len(counts) + 1)
    sets.offsets[-1], merger.starts[-1] = positions[-1], n_rows
    run.each(lambda i: _write(merger, *parts[i][:3], *positions[i : i + 2]), range(len(parts)))
    return Generators(Itemsets(sets, merger.generator_counts), merger.starts)


@kernel
def _write(merger: _Merger, start: int, stop: int, j: int, position: int, end: int) -> None:
    """The concepts `start:stop`, of which `shared[j]` is the first shared, go to `position:end`."""
    concepts, rivals, counts = merger.concepts, merger.rivals, merger.generator_counts
    offsets, width, i = merger.generators.offsets, concepts.width, merger.kept_starts[j]
    data, row = merger.generators.data[: end * width], start + i - j
    for concept in range(start, stop):
        merger.starts[concept], count = row, merger.counts[concept]
        if concept != merger.shared[j]:
            first, length = concepts.offsets[concept], merger.lengths[concept]
            copy_bytes(concepts.data[first * width :], data[position * width :], length * width)
            offsets[row], counts[row] = position, count
            row, position = row + 1, position + length
            continue
        j += 1
        while i < merger.kept_starts[j]:
            first = rivals.offsets[merger.kept[i]]
            length = rivals.offsets[merger.kept[i] + 1] - first
            copy_bytes(rivals.data[first * width :], data[position * width :], length * width)
            offsets[row], counts[row] = position, count
            row, position, i = row + 1, position + length, i + 1
