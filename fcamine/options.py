"""Checks of the options that all miners share."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from concurrent.futures import Executor
from numbers import Integral, Real
from typing import Any, cast

from fcamine.engine.limits import usable_cores
from fcamine.engine.run import Resources

_LARGEST = 2**62


def whole_number(name: str, value: Any, least: int) -> int:
    """Check a count. A float such as 2e9 passes where it is whole."""
    if type(value) is int and least <= value <= _LARGEST:  # spares the slow tests below
        return value
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if not (isinstance(value, Integral) or float(value).is_integer()) or value < least:
        hint = " For a fraction, use min_support." if name == "min_count" and value < 1 else ""
        raise ValueError(f"{name} must be a whole number of {least} or more, not {value!r}.{hint}")
    return min(int(cast(int, value)), _LARGEST)


def threshold(n: int, min_support: Any, min_count: Any) -> int:
    """The least count that passes, out of `n` transactions."""
    if (min_support is None) == (min_count is None):
        raise ValueError(
            "Give exactly one of min_support (a fraction of the transactions, such as 0.1) "
            "and min_count (a number of transactions)."
        )
    if min_count is not None:
        return whole_number("min_count", min_count, 1)
    if isinstance(min_support, bool) or not isinstance(min_support, Real):
        raise TypeError(f"min_support must be a fraction in (0, 1], not {min_support!r}.")
    fraction = float(min_support)
    if not 0 < fraction <= 1:
        hint = " For a number of transactions, use min_count." if fraction > 1 else ""
        raise ValueError(f"min_support must be a fraction in (0, 1], not {min_support!r}.{hint}")
    # The product may be rounded either way, and only the quotient decides.
    count = max(1, math.floor(fraction * n) - 2)
    while count < n and count / n < fraction:
        count += 1
    return count


def resources(n_jobs: Any, executor: Any, progress: Any, max_memory: Any) -> Resources:
    if isinstance(n_jobs, int | Integral) and n_jobs < 0:  # as in joblib: -1 is all, -2 all but one
        n_jobs = max(1, usable_cores() + 1 + int(n_jobs))
    if progress not in (None, True, False):
        raise TypeError(f"progress must be True, False or None, not {progress!r}.")
    if not (executor is None or isinstance(executor, Executor) or hasattr(executor, "scatter")):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}."
        )
    return Resources(
        n_jobs=None if n_jobs is None else whole_number("n_jobs", n_jobs, 1),
        max_memory=None if max_memory is None else whole_number("max_memory", max_memory, 1),
        progress=progress,
        executor=executor,
    )


def choice(name: str, value: Any, allowed: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")
    return value


def item_list(items: Any) -> list[Hashable]:
    """The distinct items of a collection. A string or another single label is one item."""
    if items is None:
        return []
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        return [items]
    return list(dict.fromkeys(items))
