"""Closed subgraphs of a graph in the plane, up to translation, rotation and scaling."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from fcamine import options
from fcamine.bridge import itemset_column
from fcamine.engine.arrays import offsets_of
from fcamine.engine.patterns.geographs import mine_geographs
from fcamine.engine.run import Run
from fcamine.engine.sets import Itemsets, Sets, make_sets
from fcamine.engine.structs import Int32s, Int64s
from fcamine.frames.labels import object_array
from fcamine.patterns.graph import Graph, as_graph

MOST_CELLS = 10_000_000
"""The limit on frames times elements: n (n - 1) (n + m) for n vertices and m edges."""
_CELL_BYTES, _LARGE_CELL_BYTES = 80, 400


def closed_geographs(
    points: Any,
    edges: Any = (),
    *,
    min_count: int,
    n_jobs: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
    max_memory: int | None = None,
) -> pd.DataFrame:
    """The frequent subgraphs to which no vertex or edge can be added without losing an occurrence.

    A pattern has two or more vertices. An occurrence is a translation, rotation and scaling that
    embeds it with its labels, so a pattern that is symmetric under rotation occurs several times
    in one place. A graph of n vertices and m edges must have n (n - 1) (n + m) <= 10,000,000.

    Parameters
    ----------
    points : list or dict of (x, y) or (x, y, label), or DataFrame with those columns
        The vertices, named by their place in the list, their key or their index. Coordinates are
        integers, Fractions or Decimals.
    edges : list of (source, target) or (source, target, label), or DataFrame with those columns
        Undirected edges between named vertices.
    min_count : int
        The least number of occurrences.
    n_jobs, executor, progress, max_memory
        As in `closed_itemsets`.

    Returns
    -------
    DataFrame
        The columns `vertices, edges, count`, by descending count. Each pattern is shown once, by
        the sets of vertices and edges of its earliest occurrence.

    Examples
    --------
    >>> points = [(0, 0, "a"), (1, 0, "b"), (0, 1, "c"), (5, 5, "a"), (5, 7, "b"), (3, 5, "c")]
    >>> found = closed_geographs(points, [(0, 1), (3, 4)], min_count=2)
    >>> found[found["vertices"].itemset.len() == 3].reset_index(drop=True)
        vertices     edges  count
    0  {0, 1, 2}  {(0, 1)}      2
    """
    min_count = options.whole_number("min_count", min_count, 1)
    resources = options.resources(n_jobs, executor, progress, max_memory)
    graph = as_graph(points, edges)
    n, m = len(graph.names), len(graph.ends)
    n_cells = n * (n - 1) * (n + m)
    if n_cells > MOST_CELLS:
        raise ValueError(
            f"A graph of n = {n:,} vertices and m = {m:,} edges is too large: n (n - 1) (n + m) is "
            f"{n_cells:,}, and the limit is {MOST_CELLS:,}. Mine a part of the graph."
        )
    if n < 2:
        nothing = np.empty(0, np.int64)
        return _frame(graph, Itemsets(make_sets(np.zeros(1, np.int64), nothing, n), nothing))
    advice = "Raise min_count or max_memory, or mine a part of the graph."
    with Run(resources, "closed geographs", advice) as run:
        run.charge(n_cells * (_LARGE_CELL_BYTES if graph.x.dtype == object else _CELL_BYTES))
        origins, units = np.nonzero(~np.eye(n, dtype=bool))
        origins, units = origins.copy(), units.copy()
        items = _items(graph, origins, units)
        return _frame(graph, mine_geographs(items, origins, units, min_count, run))


def _items(graph: Graph, origins: Int64s, units: Int64s) -> Int32s:
    """What each frame sees of each vertex and edge, with its origin at 0 and its unit at 1.

    Every item also holds the labels of those two, so no pattern is without them.
    """
    x, y = graph.x - graph.x[origins, None], graph.y - graph.y[origins, None]
    frames, labels = np.arange(len(units)), graph.vertex_labels
    a, b = x[frames, units, None], y[frames, units, None]
    # As a complex number, a vertex is at (x + iy) / (a + ib) = (real + i imaginary) / norm.
    real, imaginary, norm = x * a + y * b, y * a - x * b, a * a + b * b
    del x, y
    divisor = np.gcd(np.gcd(real, imaginary), norm)
    kinds = (labels[origins, None] * len(labels) + labels[units, None]) * len(labels) + labels
    vertices = _number(kinds, *(part // divisor for part in (real, imaginary, norm)))
    u, v = vertices[:, graph.ends[:, 0]], vertices[:, graph.ends[:, 1]]
    edges = _number(np.minimum(u, v), np.maximum(u, v), np.broadcast_to(graph.edge_labels, u.shape))
    return np.ascontiguousarray(np.hstack([vertices, edges + vertices.max() + 1]), np.int32)


def _number(first: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """Number the distinct tuples across arrays of one shape. The first has small integers."""
    numbers = first.ravel()
    for other in others:
        codes, distinct = pd.factorize(other.ravel())
        numbers, _ = pd.factorize(numbers * len(distinct) + codes)
    return numbers.reshape(first.shape)


def _frame(graph: Graph, found: Itemsets) -> pd.DataFrame:
    def between(first: int, size: int) -> Sets:
        elements = found.sets.items.astype(np.int32) - first
        is_inside = (elements >= 0) & (elements < size)
        offsets = offsets_of(is_inside.view(np.uint8))[found.sets.offsets]
        return make_sets(offsets, elements[is_inside], size)

    names, n = graph.names, len(graph.names)
    pairs = object_array([(names[u], names[v]) for u, v in graph.ends])
    columns = {
        "vertices": itemset_column(between(0, n), names),
        "edges": itemset_column(between(n, len(pairs)), pairs),
        "count": found.counts,
    }
    return pd.DataFrame(columns, copy=False)
