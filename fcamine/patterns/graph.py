"""A user's geometric graph, checked and brought to integer coordinates."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fcamine.frames.labels import object_array

_INT64_SAFE = 1 << 30
"""Below this, a sum of two products of coordinates fits in 64 bits."""


class Graph(NamedTuple):
    """Labels are numbered, and `ends` has the two vertex numbers of each edge."""

    names: np.ndarray
    x: np.ndarray
    y: np.ndarray
    vertex_labels: np.ndarray
    ends: np.ndarray
    edge_labels: np.ndarray


def as_graph(points: Any, edges: Any) -> Graph:
    rows = _triples(points, "points", ("x", "y"))
    if isinstance(points, pd.DataFrame | pd.Series):
        names = list(points.index)
    else:
        names = list(points if isinstance(points, Mapping) else range(len(rows)))
    numbers = {name: number for number, name in enumerate(names)}
    if len(numbers) < len(names):
        raise ValueError("Two points have the same name. Give points an index without repeats.")
    places: dict[tuple[Fraction, Fraction], Hashable] = {}
    for name, (x, y, _) in zip(names, rows, strict=True):
        place = _exact(x, name), _exact(y, name)
        if place in places:
            raise ValueError(f"The points {places[place]!r} and {name!r} coincide. Merge them.")
        places[place] = name
    links = _links(_triples(edges, "edges", ("source", "target")), numbers)
    ends = np.array([edge[:2] for edge in links], np.int64).reshape(-1, 2)
    x, y = _integers(list(places))
    return Graph(object_array(names), x, y, _label_numbers(rows), ends, _label_numbers(links))


def _triples(values: Any, name: str, columns: tuple[str, str]) -> list[tuple[Any, ...]]:
    """Rows of two values and a label, which is None where it is missing."""
    form = f"({', '.join(columns)}) or ({', '.join(columns)}, label)"
    if isinstance(values, pd.DataFrame):
        if not set(columns) <= set(values.columns):
            raise ValueError(f"{name} needs the columns {form}, not {list(values.columns)}.")
        values = zip(*(values[c] for c in (*columns, "label") if c in values), strict=True)
    elif isinstance(values, Mapping) and name == "points":
        values = values.values()
    elif isinstance(values, Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of {form}, not {type(values).__name__}.")
    rows = []
    for value in values:
        row = tuple(value) if isinstance(value, tuple | list | np.ndarray) else ()
        if len(row) not in (2, 3) or not isinstance((*row, None)[2], Hashable):
            raise ValueError(f"Each of the {name} is {form} with a hashable label, not {value!r}.")
        rows.append((*row[:2], None if len(row) == 2 or pd.isna(row[2]) is True else row[2]))
    return rows


def _exact(value: Any, name: Hashable) -> Fraction:
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal) and value.is_finite():
        return Fraction(value)
    if isinstance(value, Real) and float(value).is_integer() and abs(float(value)) <= 2**53:
        return Fraction(float(value))
    raise ValueError(
        f"The point {name!r} has the coordinate {value!r}, but shapes are compared exactly. Give "
        "integers, Fractions or Decimals, such as Fraction('0.1'), or scale and round the points."
    )


def _integers(places: list[tuple[Fraction, Fraction]]) -> np.ndarray:
    """The rows x and y, after a scaling and a translation. Large ones stay Python integers."""
    scale = math.lcm(*(value.denominator for place in places for value in place))
    table = np.array([[int(x * scale), int(y * scale)] for x, y in places], object).reshape(-1, 2)
    table = table - table[:1]
    return (table.astype(np.int64) if (abs(table) < _INT64_SAFE // 2).all() else table).T


def _links(edges: list[tuple[Any, ...]], numbers: dict[Any, int]) -> list[tuple[Any, ...]]:
    """The distinct edges, between vertex numbers."""
    links: dict[frozenset[int], tuple[Any, ...]] = {}
    for u, v, label in edges:
        if u not in numbers or v not in numbers:
            raise ValueError(f"The edge {(u, v)!r} has an end that is not among the points.")
        link = numbers[u], numbers[v], label
        if link[0] == link[1]:
            raise ValueError(f"The edge {(u, v)!r} is a loop. Put that in the point's label.")
        if links.setdefault(frozenset(link[:2]), link)[2] != label:
            raise ValueError(f"The edge {(u, v)!r} has two labels. Edges have no direction.")
    return list(links.values())


def _label_numbers(rows: list[tuple[Any, ...]]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for *_, label in rows], np.int64)
