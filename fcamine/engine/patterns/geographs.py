"""Closed geometric subgraphs, as the closed itemsets of the views of a graph.

Arimura, Uno and Shimozono, "Time and Space Efficient Discovery of Maximal Geometric Graphs", 2007.
An ordered pair of vertices fixes a frame, and a frame sees each *element* (the vertices, then the
edges) as an item. A pattern is a closed itemset once for each way to put a frame on it. All those
have the same images in the graph, so the one kept is the earliest image as seen from its own first
two vertices, and nothing found has to be remembered.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from fcamine.engine.arrays import offsets_of
from fcamine.engine.bits import fill
from fcamine.engine.database import Database, keep_items
from fcamine.engine.jit import inline, kernel
from fcamine.engine.miners import CLOSED, Query, gather
from fcamine.engine.run import Run
from fcamine.engine.search import Part, search
from fcamine.engine.sets import Itemsets, Sets, item_at, make_sets
from fcamine.engine.structs import Bytes, Int32s, Int64s, Struct
from fcamine.engine.walk.walker import Chunk


class Views(Struct):
    """A cell is `frame * n_elements + element`. Item `i` is in `cells[starts[i]:stops[i]]`."""

    origins: Int64s
    units: Int64s
    """The two vertices of each frame."""
    n_elements: int
    cells: Int64s
    starts: Int64s
    stops: Int64s


def mine_geographs(
    items: Int32s, origins: Int64s, units: Int64s, min_count: int, run: Run
) -> Itemsets:
    """One image of each closed pattern, from the item of each frame (row) and element (column)."""
    return gather(_images(items, origins, units, min_count, run), run).itemsets


def _images(
    items: Int32s, origins: Int64s, units: Int64s, min_count: int, run: Run
) -> Iterator[Part]:
    (n_frames, n_elements), flat = items.shape, items.ravel()
    counts = np.bincount(flat)
    offsets, weights = np.arange(n_frames + 1) * n_elements, np.ones(n_frames, np.int64)
    # The one closed pattern that can have a count of 1 is the whole graph, which needs no walk.
    least = max(min_count, 2)
    rows = Database(offsets, flat, weights, counts, n_frames)
    database, kept = keep_items(rows, np.flatnonzero(counts >= least), run)
    bounds = offsets_of(counts)
    views = Views(
        origins=origins,
        units=units,
        n_elements=n_elements,
        cells=np.argsort(flat, kind="stable"),
        starts=bounds[kept],
        stops=bounds[kept + 1],
    )
    has_whole = False
    for order, chunk in search(database, Query(CLOSED, least, 2), run):
        images = _keep_earliest(views, chunk, run)
        has_whole |= bool((np.diff(images.sets.offsets) == n_elements).any())
        yield order, Chunk(*images)
    if min_count == 1 and not has_whole:
        whole = make_sets(np.array([0, n_elements]), np.arange(n_elements), n_elements)
        yield (), Chunk(whole, np.ones(1, np.int64))


def _keep_earliest(views: Views, chunk: Chunk, run: Run) -> Itemsets:
    offsets = chunk.sets.offsets
    lengths = np.diff(offsets)
    elements = np.empty(offsets[-1] - offsets[0], np.int64)
    is_kept = np.zeros(len(lengths), np.uint8)

    def choose(start: int, stop: int) -> None:
        masks = np.empty((2, (views.n_elements + 63) // 64), np.int64)
        _choose(views, chunk.sets, start, is_kept[start:stop], elements, *masks)
        run.charge(0)

    run.map_range(choose, len(lengths), 512, 2048)
    rows = is_kept.view(bool)
    images = elements[np.repeat(rows, lengths)]
    sets = make_sets(offsets_of(lengths[rows]), images, views.n_elements)
    return Itemsets(sets, chunk.counts[rows])


@inline
def _element(views: Views, item: int, frame: int) -> int:
    """The element that a frame sees as that item, or -1."""
    low, high, first = views.starts[item], views.stops[item] - 1, frame * views.n_elements
    while low < high:
        middle = (low + high) >> 1
        if views.cells[middle] < first:
            low = middle + 1
        else:
            high = middle
    element = views.cells[low] - first
    return element if 0 <= element < views.n_elements else -1


@inline
def _embed(views: Views, sets: Sets, row: int, frame: int, image: Int64s) -> int:
    """Mark a set's image. Returns its elements up to the frame's unit, or 0 if it has no image."""
    fill(image, 0)
    n_early = 0
    for position in range(sets.offsets[row], sets.offsets[row + 1]):
        element = _element(views, item_at(sets, position), frame)
        if element < 0:
            return 0
        image[element >> 6] |= 1 << (element & 63)
        n_early += element <= views.units[frame]
    return n_early


@inline
def _compare(image: Int64s, other: Int64s) -> int:
    """Negative if the first element that tells two images apart is in `image`, and 0 if none."""
    for word in range(len(image)):
        difference = image[word] ^ other[word]
        if difference:
            return -1 if image[word] & difference & -difference else 1
    return 0


@kernel
def _choose(
    views: Views,
    sets: Sets,
    first: int,
    is_kept: Bytes,
    elements: Int64s,
    image: Int64s,
    earliest: Int64s,
) -> None:
    for row in range(first, first + len(is_kept)):
        rarest = 0  # items are numbered by descending count
        for position in range(sets.offsets[row], sets.offsets[row + 1]):
            rarest = max(rarest, item_at(sets, position))
        fill(earliest, 0)
        chosen = -1
        for cell in range(views.starts[rarest], views.stops[rarest]):
            frame = views.cells[cell] // views.n_elements
            n_early = _embed(views, sets, row, frame, image)
            order = _compare(image, earliest) if n_early else 1
            if order < 0:
                image, earliest, chosen = earliest, image, -1
            if order <= 0 and n_early == 2 and views.origins[frame] < views.units[frame]:
                chosen = frame
        if chosen >= 0:
            is_kept[row - first] = 1
            for position in range(sets.offsets[row], sets.offsets[row + 1]):
                item = item_at(sets, position)
                elements[position - sets.offsets[0]] = _element(views, item, chosen)
