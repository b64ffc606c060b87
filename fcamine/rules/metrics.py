"""The measures of a rule X -> Y. Each comes straight from the counts, to keep roundings few."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fcamine.engine.rules.fisher import p_values
from fcamine.engine.structs import Floats, Int64s


class Counts(NamedTuple):
    """The counts of X, of Y, of X ∪ Y and of all transactions, as floats."""

    x: Floats
    y: Floats
    xy: Floats
    n: float

    @classmethod
    def of(cls, x: Int64s, y: Int64s, xy: Int64s, n: int) -> Counts:
        return cls(x.astype(float), y.astype(float), xy.astype(float), float(n))

    @property
    def excess(self) -> Floats:
        """`n` times the number of transactions by which X ∪ Y exceeds independence."""
        return self.xy * self.n - self.x * self.y


class Ratio(NamedTuple):
    """A measure before its last division, which can then write straight into the frame."""

    numerator: Floats
    denominator: Floats | float
    otherwise: float
    """The value where the denominator is 0."""

    def value(self, out: Floats | None = None) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = np.divide(self.numerator, self.denominator, out=out)
        if not np.all(self.denominator):
            ratios[self.denominator == 0] = self.otherwise
        return ratios


def confidence(c: Counts) -> Ratio:
    """An implication whose premise never occurs has no exception, so its confidence is 1."""
    return Ratio(c.xy, c.x, 1)


def lift(c: Counts) -> Ratio:
    return Ratio(c.xy * c.n, c.x * c.y, np.nan)


def zhangs_metric(c: Counts) -> Ratio:
    return Ratio(c.excess, np.maximum(c.xy * (c.n - c.x), c.x * (c.y - c.xy)), 0)


Metric = Callable[[Counts], Ratio]

STANDARD_METRICS: dict[str, Metric] = {
    "antecedent support": lambda c: Ratio(c.x, c.n, 0),
    "consequent support": lambda c: Ratio(c.y, c.n, 0),
    "support": lambda c: Ratio(c.xy, c.n, 0),
    "confidence": confidence,
    "lift": lift,
}
EXTRA_METRICS: dict[str, Metric] = {
    "leverage": lambda c: Ratio(c.excess, c.n**2, 0),
    "conviction": lambda c: Ratio((c.n - c.y) * c.x, (c.x - c.xy) * c.n, np.inf),
    "zhangs_metric": zhangs_metric,
    "jaccard": lambda c: Ratio(c.xy, c.x + c.y - c.xy, np.nan),
    "certainty": lambda c: Ratio(c.excess, c.x * (c.n - c.y), 0),
    "kulczynski": lambda c: Ratio(confidence(c).value() + Ratio(c.xy, c.y, 1).value(), 2, 0),
    "p_value": lambda c: Ratio(p_values(c.xy, c.x, c.y, c.n), 1, 0),
}
