"""Closed patterns of any kind, known only through their meet.

This is prefix-preserving closure extension, with objects in the place of items. A child is the meet
of its parent and one later object. If it then lies below an earlier object that its parent does
not, it has another parent. Each meet is therefore reached once, and only the path is remembered.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fcamine import options
from fcamine.engine.run import Run
from fcamine.frames.labels import object_array

Binary = Callable[[Any, Any], Any]

_ROW_BYTES = 48


class _Node(NamedTuple):
    pattern: Any
    outside: list[int]
    """The objects that the pattern does not lie below."""
    turns: Iterator[int]
    """The places in `outside` of the objects that are still to be added."""


def closed_patterns(
    objects: Iterable[Any],
    meet: Binary,
    *,
    min_count: int,
    equal: Binary | None = None,
    progress: bool | None = None,
    max_memory: int | None = None,
) -> pd.DataFrame:
    """Each distinct meet of one or more objects, with the number of objects that it lies below.

    Parameters
    ----------
    objects : iterable
        Patterns of any type. They need not be hashable.
    meet : callable
        Gives the most specific pattern that two patterns share, and changes neither. It must be
        associative, commutative and idempotent. `p` lies below `q` if ``meet(p, q)`` equals `p`.
    min_count : int
        The least count.
    equal : callable, optional
        Compares two patterns. By default this is ``==``, or `numpy.array_equal` for arrays.
    progress, max_memory
        As in `closed_itemsets`. A pattern's memory is taken to be its `sys.getsizeof`.

    Returns
    -------
    DataFrame
        The columns `pattern, count`, by descending count.

    Examples
    --------
    >>> import math
    >>> closed_patterns([12, 18, 8], math.gcd, min_count=2)
      pattern  count
    0       2      3
    1       6      2
    2       4      2
    """
    min_count = options.whole_number("min_count", min_count, 1)
    resources = options.resources(1, None, progress, max_memory)
    if isinstance(objects, str | Mapping | pd.DataFrame) or not isinstance(objects, Iterable):
        raise TypeError(f"objects must be a list of patterns, not {type(objects).__name__}.")
    if not callable(meet):
        raise TypeError(f"meet must be a function of two patterns, not {meet!r}.")
    objects, equal = list(objects), equal or _equal
    for number, thing in enumerate(objects):
        if not equal(met := meet(thing, thing), thing):
            raise ValueError(
                f"meet(x, x) must equal x, but for object {number}, {thing!r}, it is {met!r}. Give "
                "objects in the form that meet returns and without NaN, or pass equal=."
            )
    patterns, counts = [], []
    with Run(resources, "closed patterns", "Raise min_count or max_memory.") as run:
        for pattern, count in _meets(objects, meet, equal, min_count):
            run.charge(sys.getsizeof(pattern) + _ROW_BYTES, 1)
            patterns.append(pattern)
            counts.append(count)
    columns = {
        "pattern": pd.Series(object_array(patterns), dtype=object),
        "count": np.array(counts, np.int64),
    }
    frame = pd.DataFrame(columns)
    return frame.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def _equal(a: Any, b: Any) -> bool:
    return np.array_equal(a, b) if isinstance(a, np.ndarray | pd.Series) else a == b


def _meets(
    objects: list[Any], meet: Binary, equal: Binary, min_count: int
) -> Iterator[tuple[Any, int]]:
    def lies_below(pattern: Any, number: int) -> bool:
        return equal(meet(pattern, objects[number]), pattern)

    def node(pattern: Any, outside: list[int], first: int) -> _Node:
        # The objects ahead of a turn stay outside its whole subtree, which bounds the count there.
        stop = min(len(outside), len(objects) - min_count + 1)
        return _Node(pattern, outside, iter(range(first, stop)))

    stack = [node(None, list(range(len(objects))), 0)]  # the root is the meet of no objects
    while stack:
        parent = stack[-1]
        turn = next(parent.turns, None)
        if turn is None:
            stack.pop()
            continue
        added, earlier = objects[parent.outside[turn]], parent.outside[:turn]
        pattern = meet(parent.pattern, added) if len(stack) > 1 else added
        if any(lies_below(pattern, number) for number in earlier):
            continue
        outside = earlier + [n for n in parent.outside[turn + 1 :] if not lies_below(pattern, n)]
        if len(objects) - len(outside) >= min_count:
            yield pattern, len(objects) - len(outside)
        stack.append(node(pattern, outside, turn))
