"""Places for boxes and routes for edges, from the Graphviz library inside PyGraphviz's wheels.

Graphviz sees only numbers and sizes, never a label. All lengths are in points.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fcamine.extras import optional_library

POINTS_PER_INCH = 72


class Layout(NamedTuple):
    centres: np.ndarray
    routes: list[np.ndarray]
    """The control points of each edge's cubic Bézier curves, from its first node to its second."""


def layered(sizes: np.ndarray, edges: Sequence[tuple[int, int]], sideways: bool) -> Layout:
    """Lay out an acyclic graph so that its edges run down, or else to the right."""
    graph = optional_library("pygraphviz", "plot").AGraph(directed=True)
    # More edges to the box need more room between the layers to be told apart.
    gap = 0.35 + min(len(edges) / 150, 1.2)
    graph.graph_attr.update(rankdir="LR" if sideways else "TB", nodesep=0.16, ranksep=gap)
    graph.graph_attr.update(nslimit=5)  # bounds the rounds that straighten edges
    graph.node_attr.update(shape="box", fixedsize="true", label="")
    graph.edge_attr.update(dir="none")
    for node, (width, height) in enumerate(sizes / POINTS_PER_INCH):
        graph.add_node(node, width=f"{width:.4f}", height=f"{height:.4f}")
    graph.add_edges_from(edges)
    graph.layout("dot")
    centres = [_points(graph.get_node(node).attr["pos"])[0] for node in range(len(sizes))]
    routes = [_points(graph.get_edge(*edge).attr["pos"]) for edge in edges]
    graph.close()
    return Layout(np.reshape(centres, (-1, 2)), routes)


def _points(text: str) -> np.ndarray:
    return np.array([point.split(",") for point in text.split()], float)
