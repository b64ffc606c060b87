"""Snow: between a concept's generators and its parents, in either direction.

Szathmary, Valtchev, Napoli and Godin, "Constructing Iceberg Lattices from Frequent Closures Using
Generators", 2008. A *face* is what a concept has beyond one of its parents. The faces of a concept
are the minimal transversals of its generators, and the other way round.
"""

from __future__ import annotations

import numpy as np

from fcamine.engine.arrays import offsets_of
from fcamine.engine.bits import (
    BLOCK,
    LANES,
    broadcast,
    broadcast_lanes,
    less,
    load_lanes,
    popcount,
    sign_bits,
    store,
)
from fcamine.engine.grouping import sort_pairs
from fcamine.engine.jit import kernel
from fcamine.engine.keys import SetIndex, find_all
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets, blank_sets, concatenate, item_at, put_item
from fcamine.engine.structs import Int32s, Int64s, blank
from fcamine.engine.transversals import dualize

_FEW = 2 * LANES


def parents_from_generators(
    index: SetIndex, generators: Sets, starts: Int64s, run: Run
) -> tuple[Int64s, Int32s]:
    """Where each concept's parents start, and the parents, ascending for each concept."""
    n_parents = np.zeros(len(index.keys) + 1, np.int64)

    def find_parents(start: int, stop: int) -> tuple[int, int, Int32s]:
        # A concept with one generator has a parent for each of its items, so this is a good guess.
        size = generators.offsets[starts[stop]] - generators.offsets[starts[start]]
        ids, end = blank(size + _FEW, np.int32), 0
        for faces in dualize(generators, starts, range(start, stop), len(index.item_keys), run):
            n_faces, own = len(faces.sets), slice(faces.first, faces.first + len(faces.starts) - 1)
            run.charge(8 * n_faces, n_faces)
            if end + n_faces + _FEW > len(ids):
                ids = np.concatenate([ids, np.empty(len(ids) + n_faces, np.int32)])
            keys = np.empty(n_faces, np.int64)
            _subtract_faces(faces.sets, faces.starts, index.keys[own], index.item_keys, keys)
            find_all(index.slots, keys)
            ids[end : end + n_faces] = keys
            n_parents[1:][own] += np.diff(faces.starts)
            end += n_faces
        return start, stop, ids

    pieces = run.map_range(find_parents, len(index.keys))
    parent_starts = np.cumsum(n_parents, out=n_parents)
    parents = blank(parent_starts[-1], np.int32)
    run.each(lambda piece: _sort_each(parent_starts, parents, *piece), pieces)
    run.charge(-4 * len(parents))
    return parent_starts, parents


def sorted_parents(starts: Int64s, unsorted: Int64s, run: Run) -> Int32s:
    ids = np.concatenate([unsorted, np.zeros(_FEW, np.int32)], dtype=np.int32)
    parents = np.empty(len(unsorted), np.int32)
    run.map_range(lambda a, b: _sort_each(starts, parents, a, b, ids[starts[a] :]), len(starts) - 1)
    return parents


def generators_from_parents(
    concepts: Sets, lowest: int, parent_starts: Int64s, parents: Int32s, n_items: int, run: Run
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
        if face + 3 * BLOCK <= len(keys):  # the next concept writes over the excess
            for block in range(3):
                store(keys, face + block * BLOCK, broadcast(concept_keys[concept]))
            face += 3 * BLOCK
        while face < starts[concept + 1]:
            keys[face] = concept_keys[concept]
            face += 1
    offsets = faces.offsets
    for face in range(len(keys)):
        keys[face] -= item_keys[item_at(faces, offsets[face])]
        position = offsets[face] + 1
        while position < offsets[face + 1]:  # most faces are single items
            keys[face] -= item_keys[item_at(faces, position)]
            position += 1


def _sort_each(starts: Int64s, parents: Int32s, start: int, stop: int, ids: Int32s) -> None:
    """Copy the ids of these concepts, each list in order. `_FEW` spare ids follow the last."""
    _sort_lists(starts, parents, start, stop, ids, np.empty(len(starts), np.int64))


@kernel
def _sort_lists(
    starts: Int64s, parents: Int32s, start: int, stop: int, ids: Int32s, spare: Int64s
) -> None:
    for concept in range(start, stop):
        own = parents[starts[concept] : starts[concept + 1]]
        given = ids[starts[concept] - starts[start] :]
        if len(own) > _FEW:
            keys = spare[: len(own)]
            for i in range(len(own)):
                keys[i] = given[i]
            sort_pairs(keys, keys)
            for i in range(len(own)):
                own[i] = keys[i]
            continue
        low, high, present = load_lanes(given, 0), load_lanes(given, LANES), (1 << len(own)) - 1
        i = 0
        while i < len(own):  # by rank, which needs no branch on the ids
            value = broadcast_lanes(given[i])
            smaller = sign_bits(less(low, value)) | sign_bits(less(high, value)) << LANES
            own[popcount(smaller & present)] = given[i]
            i += 1


@kernel
def _write_faces(
    concepts: Sets, first: int, starts: Int64s, parents: Int32s, marks: Int64s, faces: Sets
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
