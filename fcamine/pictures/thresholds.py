"""The number of closed itemsets against the threshold, to help choose one."""

from __future__ import annotations

import math
from collections import Counter
from contextlib import closing
from numbers import Real
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fcamine.data import Transactions, as_transactions
from fcamine.extras import optional_library
from fcamine.itemsets import iter_itemsets

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHARE_FOR_MINING = 0.9


class Pass(NamedTuple):
    """How many closed itemsets one search found at each count."""

    min_count: int
    tally: Counter[int]
    is_complete: bool


def plot_thresholds(
    data: Any, seconds: float = 5.0, *, ax: Axes | None = None, **shared: Any
) -> Axes:
    """Plot the number of closed itemsets against `min_support`. Needs the extra `plot`.

    It mines at ever lower thresholds, keeping only counts, until the time is up. The curve is
    exact. A triangle marks how many the search that was cut short had found: a lower bound.

    Parameters
    ----------
    data
        As in `closed_itemsets`.
    seconds : float
        The time budget. Encoding the data counts towards it, but cannot be cut short; nor can
        the compilation in the first call after an installation.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, a new figure.
    **shared
        Options of `closed_itemsets`, such as `exclude`, `max_length` and `n_jobs`.

    Examples
    --------
    >>> ax = plot_thresholds([{"tea", "jam"}, {"tea"}, {"egg"}, {"tea"}], seconds=600)
    >>> ax.lines[0].get_xydata().tolist()
    [[0.75, 1.0], [0.25, 3.0]]
    """
    started = monotonic()
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) > 0:
        raise ValueError(f"seconds must be a number above 0, not {seconds!r}.")
    if fixed := sorted(shared.keys() & {"min_support", "min_count", "top_k", "kind"}):
        raise TypeError(f"plot_thresholds chooses the thresholds itself, and takes no {fixed[0]}.")
    pyplot = optional_library("matplotlib.pyplot", "plot")
    transactions = as_transactions(data)
    deadline = started + _SHARE_FOR_MINING * float(seconds)
    ax = ax or pyplot.subplots(layout="constrained")[1]
    exact, last = _descend(transactions, deadline, {"progress": False} | shared)

    n = max(transactions.n, 1)
    if exact.tally:
        counts = sorted({*exact.tally, exact.min_count}, reverse=True)
        totals = np.cumsum([exact.tally[count] for count in counts])
        marker = "o" if len(counts) < 30 else None
        ax.step(np.divide(counts, n), totals, where="post", marker=marker, markersize=3)
    title = f"{exact.tally.total():,} closed itemsets at min_count={exact.min_count:,}"
    if not last.is_complete:
        title += f"\nLower thresholds were not finished in {float(seconds):g} s"
        if last.tally.total() > exact.tally.total():
            label = f"at least {last.tally.total():,} at min_count={last.min_count:,}"
            point = last.min_count / n, last.tally.total()
            ax.plot(*point, "^", color="C3")
            ax.annotate(label, point, (8, 0), textcoords="offset points", va="center", color="C3")
    ax.set(xlabel="min_support", ylabel="closed itemsets", title=title)
    if ax.lines:
        is_wide = max(exact.tally, default=0) > 30 * last.min_count
        ax.set(xscale="log" if is_wide else "linear", yscale="log")
    ax.grid(alpha=0.3)
    return ax


def _descend(data: Transactions, deadline: float, shared: dict[str, Any]) -> tuple[Pass, Pass]:
    """The last complete pass, and the last pass."""
    highest = max(int(data.counts.max(initial=0)), 1)
    exact, min_count, step = Pass(highest + 1, Counter(), True), highest, 0.25
    while True:
        last = _count(data, min_count, deadline, shared)
        if not last.is_complete:
            return exact, last
        if min_count == 1:
            return last, last
        # About fourfold growth keeps both the repeated work and the lost last pass small.
        growth = (last.tally.total() + 1) / (exact.tally.total() + 1)
        step = step / 2 if growth > 6 else min(1.5 * step, 0.7) if growth < 3 else step
        exact, min_count = last, _lower(min_count, data.n, step)


def _lower(count: int, n: int, step: float) -> int:
    """A step in the log-odds, which is fine near 0 for sparse data and near n for dense data."""
    odds = count / (n + 1 - count) * math.exp(-step)
    return max(1, min(count - 1, int((n + 1) * odds / (1 + odds))))


def _count(data: Transactions, min_count: int, deadline: float, shared: dict[str, Any]) -> Pass:
    tally: Counter[int] = Counter()
    if monotonic() > deadline:
        return Pass(min_count, tally, False)
    batches: Any = iter_itemsets(data, min_count=min_count, **shared)
    with closing(batches):
        for batch in batches:
            counts, sizes = np.unique(batch["count"].to_numpy(), return_counts=True)
            tally.update(dict(zip(counts.tolist(), sizes.tolist(), strict=True)))
            if monotonic() > deadline:
                return Pass(min_count, tally, False)
    return Pass(min_count, tally, True)
