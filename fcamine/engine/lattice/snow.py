"""Snow: the parents of a concept, from its generators.

Szathmary, Valtchev, Napoli and Godin, "Constructing Iceberg Lattices from Frequent Closures Using
Generators", 2008. A *face* is what a concept has beyond one of its parents. The faces of a concept
are the minimal transversals of its generators, so each parent costs one look-up by key.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from fcamine.engine.arrays import offsets_of
from fcamine.engine.bits import BLOCK, LANES, broadcast, load, store
from fcamine.engine.index import OVERRUN, Directory, SetIndex, guess_block, settle
from fcamine.engine.jit import inline, kernel
from fcamine.engine.keys import keys_of
from fcamine.engine.lattice.links import Links, sort_into
from fcamine.engine.run import Run
from fcamine.engine.sets import Sets, item_at
from fcamine.engine.structs import Int32s, Int64s, Struct, blank
from fcamine.engine.transversals import dualize

_BAND = 1 << 13
"""The edges that go through each pass together."""
_STRIDE = 3 * BLOCK
"""The faces that are subtracted at once, which is all that most concepts have."""
_LONGEST = 64
"""No generator is as long, for each of its subsets would have a concept of its own."""


class _Faces(NamedTuple):
    """Of the concepts `start:stop`. A sole generator's items are the faces, and are not listed."""

    start: int
    stop: int
    keys: Int64s
    n_in_all: int
    most_in_one: int


class _Finder(Struct):
    generators: Sets
    generator_starts: Int64s
    concept_keys: Int64s
    item_keys: Int64s
    directory: Directory

    face_keys: Int64s
    n_listed: int
    """The `face_keys` that are used up."""

    # The band at hand
    generator_keys: Int64s
    """The key of the item at each position."""
    keys: Int64s
    found: Int32s
    spare: Int64s

    unsorted: Int32s
    """What was found for the band before."""

    ends: Int64s
    """The number of each concept's parents, which becomes the end of their list."""
    parents: Int32s


def parents_from_generators(index: SetIndex, generators: Sets, starts: Int64s, run: Run) -> Links:
    """The faces come first, so that the parents can be written straight to their places."""
    parent_starts, n_items = blank(len(starts)), len(index.item_keys)
    parent_starts[0], ends = 0, parent_starts[1:]

    def find_faces(start: int, stop: int) -> _Faces:
        own, sizes, shared = starts[start : stop + 1], ends[start:stop], blank(stop - start)
        n_shared, n_unlisted = _size_up(generators.offsets, own, sizes, shared)
        shared, n_listed, keys = shared[:n_shared], np.zeros(n_shared, np.int64), []
        for faces in dualize(generators, own.take(shared), own[1:].take(shared), n_items, run):
            run.charge(16 * len(faces.sets))
            keys.append(keys_of(faces.sets, index.item_keys))
            n_listed[faces.first :][: len(faces.starts) - 1] += np.diff(faces.starts)
        sizes[shared], n_faces = n_listed, n_unlisted + int(n_listed.sum())
        padded = np.concatenate([*keys, np.empty(_STRIDE, np.int64)])
        run.charge(4 * n_faces, n_faces)
        return _Faces(start, stop, padded, n_faces, int(n_listed.max(initial=_LONGEST)))

    def n_extra_generators(concepts: Int64s) -> Int64s:
        return starts[concepts] - concepts

    parts = run.map_range(find_faces, len(ends), most=1 << 18, effort_before=n_extra_generators)
    firsts = offsets_of(np.array([faces.n_in_all for faces in parts]))
    parents = blank(firsts[-1], np.int32)

    def find_parents(part: int) -> None:
        faces = parts[part]
        room = _BAND + faces.most_in_one + OVERRUN
        finder = _Finder(generators=generators, generator_starts=starts, face_keys=faces.keys)
        finder.item_keys, finder.concept_keys, finder.directory = index
        finder.generator_keys, finder.keys, finder.spare = np.empty((3, room), np.int64)
        finder.found, finder.unsorted = np.empty((2, room), np.int32)
        finder.ends, finder.parents = ends, parents[: firsts[part + 1]]
        _find_parents(finder, faces.start, faces.stop, firsts[part])
        run.charge(-2 * faces.keys.nbytes)

    run.each(find_parents, range(len(parts)), np.diff(firsts))
    return Links(parent_starts, parents)


@kernel
def _size_up(offsets: Int64s, starts: Int64s, sizes: Int64s, shared: Int64s) -> tuple[int, int]:
    """Count the faces of the concepts with one generator. List the others.

    Returns how many those are, and the faces counted.
    """
    n_shared = n_faces = 0
    for concept in range(len(sizes)):
        first, last = starts[concept], starts[concept + 1]
        sizes[concept] = size = (offsets[last] - offsets[first]) * (last - first == 1)
        shared[n_shared] = concept
        n_shared, n_faces = n_shared + (last - first > 1), n_faces + size
    return n_shared, n_faces


@kernel
def _find_parents(finder: _Finder, start: int, stop: int, edge: int) -> None:
    """A parent is the concept less a face.

    Look-ups wait on memory, so the band before is sorted meanwhile: a concept for each `step` keys.
    """
    ends, keys, directory = finder.ends, finder.keys, finder.directory
    found, unsorted, concept = finder.found, finder.unsorted, start
    while concept < stop:
        last, n_keys = _subtract_faces(finder, start, stop)
        step, i, place = n_keys // max(start - concept, 1) - 1, 0, 0
        while True:
            end = min(i + step, n_keys) if concept < start else n_keys
            while i < end:
                guess_block(directory, keys[i:], found[i:])
                i += LANES
            if concept == start:
                break
            size = ends[concept]
            sort_into(unsorted[place:], size, finder.parents[edge:], finder.spare)
            ends[concept] = edge = edge + size
            concept, place = concept + 1, place + size
        settle(directory, keys, found, n_keys, finder.spare)
        start, found, unsorted = last, unsorted, found


@inline
def _subtract_faces(finder: _Finder, concept: int, stop: int) -> tuple[int, int]:
    """Fill `keys` for a band of concepts. Returns the concept after it, and the number of keys."""
    generators, starts, keys = finder.generators, finder.generator_starts, finder.keys
    base, singles = generators.offsets[starts[concept]], finder.generator_keys
    n_positions = min(len(singles) - _STRIDE, generators.offsets[starts[stop]] - base)
    for i in range(n_positions):
        singles[i] = finder.item_keys[item_at(generators, base + i)]
    n_edges, n_listed = 0, finder.n_listed
    while concept < stop and n_edges < _BAND:
        position, size = generators.offsets[starts[concept]] - base, finder.ends[concept]
        if position > _BAND:
            break
        is_listed = starts[concept + 1] - starts[concept] > 1
        faces = finder.face_keys[n_listed:] if is_listed else singles[position:]
        own, i = broadcast(finder.concept_keys[concept]), 0
        while True:  # the next concept writes over the excess
            for block in range(_STRIDE // BLOCK):
                store(keys, n_edges + i + block * BLOCK, own - load(faces, i + block * BLOCK))
            i += _STRIDE
            if i >= size:
                break
        concept, n_edges, n_listed = concept + 1, n_edges + size, n_listed + size * is_listed
    finder.n_listed = n_listed
    return concept, n_edges
