"""Snow: between a concept's generators and its parents, in either direction.

Szathmary, Valtchev, Napoli and Godin, "Constructing Iceberg Lattices from Frequent Closures Using
Generators", 2008. A *face* is what a concept has beyond one of its parents. The faces of a concept
are the minimal transversals of its generators, and the other way round.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.bits import BLOCK, broadcast, less, load, store, total
from fcamine.engine.grouping import sort_pairs
from fcamine.engine.jit import kernel
from fcamine.engine.keys import SetIndex, find_all, key_of
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets, blank_sets, concatenate, item_at, offsets_of, put_item
from fcamine.engine.structs import Int32s, Int64s
from fcamine.engine.transversals import dualize

_FEW = 12


def parents_from_generators(
    index: SetIndex, generators: Sets, starts: Int64s, run: Run
) -> tuple[Int64s, Int64s]:
    """Where each concept's parents start, and the parents, ascending for each concept."""
    n_parents = np.zeros(len(index.keys), np.int64)

    def find_parents(start: int, stop: int) -> list[Int32s]:
        found = []
        for faces in dualize(generators, starts, range(start, stop), len(index.item_keys), run):
            run.charge(12 * len(faces.sets), len(faces.sets))
            keys = np.empty(len(faces.sets), np.int64)
            _subtract_faces(
                faces.sets, faces.starts, index.keys[faces.first :], index.item_keys, keys
            )
            find_all(index.slots, keys)
            found.append(keys.astype(np.int32))
            n_parents[faces.first : faces.first + len(faces.starts) - 1] += np.diff(faces.starts)
        return found

    parts = [part for found in run.map_range(find_parents, len(n_parents)) for part in found]
    parents = np.concatenate(parts, dtype=np.int64)
    run.charge(-4 * len(parents))
    parent_starts = offsets_of(n_parents)
    sort_parents(parent_starts, parents, run)
    return parent_starts, parents


def sort_parents(starts: Int64s, parents: Int64s, run: Run) -> None:
    def sort(start: int, stop: int) -> None:
        _sort_each(starts[start : stop + 1], parents, np.empty(_FEW, np.int64))

    run.map_range(sort, len(starts) - 1)


def generators_from_parents(
    concepts: Sets, lowest: int, parent_starts: Int64s, parents: Int64s, n_items: int, run: Run
) -> tuple[Sets, Int64s]:
    """The generators of the concepts from `lowest` on, in no fixed order, and their concepts."""
    lengths = np.diff(concepts.offsets)

    def find_generators(start: int, stop: int) -> list[tuple[Sets, Int64s]]:
        first, last = lowest + start, lowest + stop
        own = parents[parent_starts[first] : parent_starts[last]]
        starts = parent_starts[first : last + 1] - parent_starts[first]
        offsets = offsets_of(np.repeat(lengths[first:last], np.diff(starts)) - lengths[own])
        run.charge(int(offsets[-1]) * concepts.width)
        faces = blank_sets(offsets, offsets[-1], concepts.width)
        _write_faces(concepts, first, starts, own, np.full(n_items, -1), faces)
        found = []
        for part in dualize(faces, starts, range(last - first), n_items, run):
            run.charge(2 * (part.sets.nbytes + 8 * len(part.sets)), len(part.sets))
            owners = first + part.first + np.arange(len(part.starts) - 1)
            found.append((concatenate([part.sets]), np.repeat(owners, np.diff(part.starts))))
        run.charge(-int(offsets[-1]) * concepts.width)
        return found

    pieces = run.map_range(find_generators, len(concepts) - lowest, 512, 1 << 14)
    parts = [part for found in pieces for part in found]
    return concatenate([sets for sets, _ in parts]), np.concatenate([ids for _, ids in parts])


@kernel
def _subtract_faces(
    faces: Sets, starts: Int64s, concept_keys: Int64s, item_keys: Int64s, keys: Int64s
) -> None:
    for concept in range(len(starts) - 1):
        face = starts[concept]
        while face < starts[concept + 1]:
            keys[face] = concept_keys[concept] - key_of(faces, face, item_keys)
            face += 1


@kernel
def _sort_each(starts: Int64s, values: Int64s, few: Int64s) -> None:
    """Sort short lists of distinct values. Ranks need no branch that depends on the values."""
    for group in range(len(starts) - 1):
        own = values[starts[group] : starts[group + 1]]
        if len(own) > _FEW or starts[group] + _FEW > starts[len(starts) - 1]:
            sort_pairs(own, own)
            continue
        for part in range(_FEW // BLOCK):
            store(few, part * BLOCK, broadcast(1 << 62))
        for i in range(len(own)):
            few[i] = own[i]
        for i in range(len(own)):
            value, smaller = few[i], broadcast(0)
            for part in range(_FEW // BLOCK):
                smaller = smaller - less(load(few, part * BLOCK), broadcast(value))
            own[total(smaller)] = value


@kernel
def _write_faces(
    concepts: Sets, first: int, starts: Int64s, parents: Int64s, marks: Int64s, faces: Sets
) -> None:
    offsets, end = concepts.offsets, 0
    for group in range(len(starts) - 1):
        for edge in range(starts[group], starts[group + 1]):
            parent = parents[edge]
            for position in range(offsets[parent], offsets[parent + 1]):
                marks[item_at(concepts, position)] = parent
            for position in range(offsets[first + group], offsets[first + group + 1]):
                item = item_at(concepts, position)
                put_item(faces, end, item)
                end += marks[item] != parent
